//! AArch64's outline atomics, which use LSE only if a global says that the CPU has it.

use crate::explore::Code;
use crate::listing::Target;
use crate::ops::{Marks, Op};

/// The one-instruction atomics of `reached` that a CPU which fails the test never gets to.
pub fn guarded(code: &Code, entries: Vec<usize>, reached: &[usize]) -> Vec<usize> {
    let on_old_cpu = code.reachable_but(entries, |index| fallback(code, index));
    let is_guarded = |index: &usize| {
        on_old_cpu.binary_search(index).is_err()
            && code.ops(*index).iter().any(|op| matches!(op, Op::Update { .. }))
    };
    reached.iter().copied().filter(is_guarded).collect()
}

/// If `branch` tests a global for 0 and has an LL/SC loop on that side, where that side starts.
fn fallback(code: &Code, branch: usize) -> Option<usize> {
    let instructions = &code.listing.instructions;
    let start = match (instructions[branch].mnemonic(), &instructions[branch].target) {
        ("cbz" | "tbz", Some(Target::Code(target))) => *target,
        ("cbnz" | "tbnz", _) if !instructions[branch].is_last => branch + 1,
        _ => return None,
    };
    let is_linked =
        |op: &Op| op.access().is_some_and(|access| access.marks.contains(Marks::EXCLUSIVE));
    let has_pair =
        || code.reachable([start]).iter().any(|&index| code.ops(index).iter().any(is_linked));
    (tests_a_global(code, branch) && has_pair()).then_some(start)
}

/// Follows the tested register back, through one or two loads, to an `adrp`.
fn tests_a_global(code: &Code, branch: usize) -> bool {
    let register = |index: usize, position: usize| {
        let operand = code.listing.instructions[index].parts().1.split(',').nth(position)?;
        (code.architecture.register)(operand.trim_matches([' ', '[', ']']))
    };
    let mut wanted = register(branch, 0);
    for index in (code.listing.function_at(branch).body.start..branch).rev().take(8) {
        if code.ops(index).iter().any(|op| op.written().is_some() && op.written() == wanted) {
            match code.listing.instructions[index].mnemonic() {
                "adrp" => return true,
                "ldr" | "ldrb" | "add" => wanted = register(index, 1),
                _ => return false,
            }
        }
    }
    false
}
