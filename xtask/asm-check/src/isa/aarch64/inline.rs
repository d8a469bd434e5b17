//! Operands of Rust's `asm!`.

use super::registers::{FLAGS, general};
use crate::isa::InlineAsm;

pub const ASM: InlineAsm = InlineAsm {
    prelude: "",
    pool: &[8, 9, 10, 11, 12, 13, 14, 15, 16, 17],
    spell: |number, class, modifier| {
        (class == "reg").then(|| format!("{}{number}", modifier.unwrap_or('x')))
    },
    named: |name| Vec::from_iter(general(name)),
    flags: &FLAGS,
    free: &[],
    quiet_barriers: &[],
    zero_as_base: None,
};
