//! Operands of Rust's `asm!`.

use super::registers::{FLOAT_CONTROL, GREATER_OR_EQUAL, core};
use crate::isa::InlineAsm;
use crate::isa::flags::{CARRY, NEGATIVE, OVERFLOW, ZERO};

pub const ASM: InlineAsm = InlineAsm {
    prelude: ".syntax unified\n.arm",
    pool: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
    spell: |number, class, _| (class == "reg").then(|| format!("r{number}")),
    named: |name| Vec::from_iter(core(name)),
    flags: &[NEGATIVE, ZERO, CARRY, OVERFLOW, GREATER_OR_EQUAL, FLOAT_CONTROL],
    free: &[],
    quiet_barriers: &[],
    zero_as_base: None,
};
