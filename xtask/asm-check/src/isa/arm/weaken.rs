//! Each barrier, with less ordering. Arm ARM for ARMv7-A (DDI 0406), A3.8.3.

use super::syntax::SystemControl;
use crate::isa::{Instruction, operands, owned};

pub fn weaken(instruction: &Instruction) -> Vec<String> {
    match instruction.parts() {
        ("dmb" | "dsb", "ish" | "sy") => owned(&["nop", "isb", "dmb ishst"]),
        ("dmb" | "dsb" | "isb", _) => owned(&["nop"]),
        (name, operands) => match SystemControl::of(name, &operands::split(operands)) {
            Some(SystemControl::Barrier | SystemControl::Complete | SystemControl::Refetch) => {
                owned(&["nop"])
            }
            _ => Vec::new(),
        },
    }
}
