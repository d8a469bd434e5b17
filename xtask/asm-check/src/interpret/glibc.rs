//! What glibc's own code expects to find, once a process has started its threads.

use std::collections::BTreeMap;

use crate::image::{Code, Image, Read};
use crate::isa::Op;

/// What glibc keeps of a thread, near its thread pointer.
#[derive(Clone, Copy)]
pub enum ThreadField {
    Id,
    /// `multiple_threads`.
    HasCompany,
}

/// Those that glibc itself calls to stop the program.
const FATAL: [&str; 7] = [
    "abort",
    "__assert_fail",
    "__assert_perror_fail",
    "__libc_fatal",
    "__stack_chk_fail",
    "__fortify_fail",
    "__chk_fail",
];

/// Whether `function` only stops the program, because the file is glibc or is linked with it.
pub fn is_fatal_in_glibc(image: &Image, function: &str) -> bool {
    FATAL.contains(&function) && image.entry("__libc_start_main").is_ok()
}

fn variable(image: &Image, wanted: &str) -> Option<u64> {
    let is_wanted = |name: &str| name.split('@').next() == Some(wanted);
    image.variables().find(|(name, _)| is_wanted(name)).map(|(_, bytes)| bytes.start)
}

/// The flag that lets a library leave out its atomic instructions.
pub fn single_threaded(image: &Image) -> Option<u64> {
    const NAME: &str = "__libc_single_threaded";
    variable(image, NAME).or_else(|| image.outside_address(NAME))
}

/// By offset from the thread pointer.
pub fn thread_fields(code: &Code) -> Vec<(u64, ThreadField)> {
    // For a debugger: the field's bits, how many there are, and its offset.
    let description = variable(code.image, "_thread_db_pthread_tid");
    let id = description.map(|address| code.image.read(address + 8, 4));
    let (Some(Read::Constant(id)), Some(start)) = (id, id.and_then(|_| descriptor(code))) else {
        return Vec::new();
    };
    // A descriptor that lies at the thread pointer starts with three pointers.
    let flag = if start == 0 { 3 * u64::from(code.architecture.word_bytes) } else { start };
    vec![(start.wrapping_add(id), ThreadField::Id), (flag, ThreadField::HasCompany)]
}

/// From the thread pointer to what `pthread_self` returns.
fn descriptor(code: &Code) -> Option<u64> {
    const POINTER: u64 = 0x1000_0000;
    let abi = &code.architecture.abi;
    let mut registers = BTreeMap::from([(abi.thread_storage.pointer, Some(POINTER))]);
    let (mut pc, mut has_returned) = (code.image.entry("pthread_self").ok()?, false);
    loop {
        let step = code.step(pc).ok()??;
        let decoded = step.decoded.as_ref().ok()?;
        for op in &decoded.ops {
            let value = match op {
                Op::Set(_, value) => value.constant(&|register| *registers.get(&register)?),
                // Where the thread pointer cannot be read, the descriptor points at itself.
                Op::Load(..) if !abi.thread_storage.self_pointers.is_empty() => Some(POINTER),
                _ => None,
            };
            registers.extend(op.written().map(|register| (register, value)));
        }
        if has_returned || decoded.jumps() && decoded.delay_slot.is_none() {
            return Some((*registers.get(&abi.result)?)?.wrapping_sub(POINTER));
        }
        (pc, has_returned) = (step.next, decoded.jumps());
    }
}
