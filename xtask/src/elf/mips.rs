//! A linked MIPS file calls through a table that `gp` points into, and objdump does not say whom.

use std::collections::BTreeMap;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

/// How far into the table `gp` points, unless that is too large for one `gp`.
const GP_OFFSET: i64 = 0x7ff0;

/// Functions, by offset from `gp`.
#[derive(Default)]
pub struct Callees(BTreeMap<i64, String>);

impl Callees {
    /// An entry holds the address of its function, or of that function's stub.
    pub fn read(file: &object::File) -> Option<Self> {
        let table =
            file.section_by_name(".got")?.data().ok().filter(|table| table.len() < 0xfff0)?;
        let functions = file.dynamic_symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let names: BTreeMap<_, _> =
            functions.map(|symbol| (symbol.address(), symbol.name())).collect();
        let size = if file.is_64() { 8 } else { 4 };
        let entry = |(offset, bytes): (i64, &[u8])| {
            let join = |word, &byte| word << 8 | u64::from(byte);
            let address = if file.is_little_endian() {
                bytes.iter().rfold(0, join)
            } else {
                bytes.iter().fold(0, join)
            };
            Some((offset, names.get(&address).filter(|_| address != 0)?.ok()?.to_owned()))
        };
        let entries = (-GP_OFFSET..).step_by(size).zip(table.chunks_exact(size));
        Some(Self(entries.filter_map(entry).collect()))
    }

    /// Gives a line of objdump's back the relocation that it had before linking.
    pub fn annotate(&self, line: &str) -> String {
        let annotated = || {
            let (address, instruction) = line.split_once(":\t")?;
            let ("lw" | "ld", operands) = instruction.split_once('\t')? else { return None };
            let offset = operands.split_once(',')?.1.strip_suffix("(gp)")?;
            let callee = self.0.get(&offset.parse().ok()?)?;
            Some(format!("{line}\t{}: R_MIPS_CALL16\t{callee}", address.trim()))
        };
        annotated().unwrap_or_else(|| line.to_owned())
    }
}
