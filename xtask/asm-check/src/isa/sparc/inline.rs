//! Operands of Rust's `asm!`.

use super::registers::FLAGS;
use crate::isa::operands::numbered;
use crate::isa::{InlineAsm, Reg};

pub const ASM: InlineAsm = InlineAsm {
    prelude: "",
    pool: &[16, 17, 18, 19, 20, 21, 22, 23, 24, 25],
    spell: |number, class, _| (class == "reg").then(|| format!("%r{number}")),
    named: |name| Vec::from_iter(numbered(name, "r", 32).map(Reg)),
    flags: &FLAGS,
    free: &[],
    quiet_barriers: &[],
    zero_as_base: None,
};
