//! The same instruction with less ordering. Arm ARM (DDI 0487), section B2.3.

use super::atomic::Lse;
use crate::isa::{Instruction, owned, renamed};

pub fn weaken(instruction: &Instruction) -> Vec<String> {
    const UNMARKED: [(&str, &str); 5] =
        [("ldaxr", "ldxr"), ("ldar", "ldr"), ("ldapr", "ldr"), ("stlxr", "stxr"), ("stlr", "str")];
    let mnemonic = instruction.mnemonic();
    if let Some(Lse { operation, ordering, size }) = Lse::new(mnemonic) {
        let without = |mark| format!("{operation}{}{size}", ordering.replace(mark, ""));
        return renamed(instruction, ordering.chars().map(without));
    }
    if let Some((marked, plain)) = UNMARKED.iter().find(|(marked, _)| mnemonic.starts_with(marked))
    {
        return renamed(instruction, [mnemonic.replace(marked, plain)]);
    }
    match instruction.parts() {
        ("dmb" | "dsb", "ish" | "sy") => owned(&["nop", "dmb ishst", "dmb ishld"]),
        ("dmb" | "dsb", _) => owned(&["nop"]),
        _ => Vec::new(),
    }
}
