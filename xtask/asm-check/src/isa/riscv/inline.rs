//! Operands of Rust's `asm!`.

use super::registers::general;
use crate::isa::InlineAsm;

pub const ASM: InlineAsm = InlineAsm {
    prelude: "",
    pool: &[10, 11, 12, 13, 14, 15, 16, 17, 18, 19],
    spell: |number, class, _| (class == "reg").then(|| format!("x{number}")),
    named: |name| Vec::from_iter(general(name)),
    flags: &[],
    free: &[],
    quiet_barriers: &[],
    zero_as_base: None,
};
