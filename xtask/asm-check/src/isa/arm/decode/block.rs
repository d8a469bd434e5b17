//! What may stand where in an IT block. Arm ARM for ARMv7-A (DDI 0406), A8.8.54.

use crate::isa::arm::registers::LEFT_IN_BLOCK;
use crate::isa::arm::syntax::{self, Mnemonic};
use crate::isa::{Expr, Instruction, Op};

/// What a Thumb instruction does before its condition is tested.
pub(super) fn keep_place(mnemonic: Mnemonic, instruction: &Instruction, jumps: bool) -> Vec<Op> {
    let none_left = |reason| Op::Require(LEFT_IN_BLOCK.get().equals_zero(), reason);
    let outside = || none_left("it is unpredictable inside an IT block");
    let count_down = || Op::Set(LEFT_IN_BLOCK, LEFT_IN_BLOCK.get() - 1);
    match syntax::governs(instruction) {
        count @ 1.. => vec![outside(), Op::Set(LEFT_IN_BLOCK, Expr::Const(count as u64))],
        _ if has_own_condition(mnemonic.name, &instruction.encoding) => vec![outside()],
        _ if mnemonic.condition.is_none() => Vec::new(),
        _ if jumps => {
            vec![count_down(), none_left("a jump is unpredictable before the end of its IT block")]
        }
        _ => vec![count_down()],
    }
}

fn has_own_condition(name: &str, encoding: &[u8]) -> bool {
    match (name, encoding) {
        ("cbz" | "cbnz", _) => true,
        // Encodings T1 and T3.
        ("b", [_, high]) => high & 0xf0 == 0xd0,
        ("b", [_, _, _, high]) => high & 0x10 == 0,
        _ => false,
    }
}
