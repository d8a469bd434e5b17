//! Operands of Rust's `asm!`.

use super::operands::CODE;
use crate::isa::operands::numbered;
use crate::isa::{InlineAsm, Reg};

pub const ASM: InlineAsm = InlineAsm {
    prelude: "",
    pool: &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
    spell: |number, class, _| ["reg", "reg_addr"].contains(&class).then(|| format!("%r{number}")),
    named: |name| Vec::from_iter(numbered(name, "r", 16).map(Reg)),
    flags: &[CODE],
    free: &[],
    quiet_barriers: &[],
    zero_as_base: Some(Reg(0)),
};
