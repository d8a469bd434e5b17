//! Operands of Rust's `asm!`.

use crate::isa::operands::numbered;
use crate::isa::{InlineAsm, Reg};

/// The assembler keeps it for itself.
const TEMPORARY: Reg = Reg(1);

pub const ASM: InlineAsm = InlineAsm {
    prelude: "",
    pool: &[8, 9, 10, 11, 12, 13, 14, 15, 16, 17],
    spell: |number, class, _| (class == "reg").then(|| format!("${number}")),
    named: |name| Vec::from_iter(numbered(name, "$", 32).map(Reg)),
    flags: &[],
    free: &[TEMPORARY],
    quiet_barriers: &[],
    zero_as_base: None,
};
