//! Operands of Rust's `asm!`.

use super::registers::{CARRY, COUNT, Field, LINK, SUMMARY_OVERFLOW, general};
use crate::isa::{InlineAsm, Reg};

/// The condition register is no flag here: a block must name each field that it changes.
pub const ASM: InlineAsm = InlineAsm {
    prelude: "",
    pool: &[3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
    spell: |number, class, _| ["reg", "reg_nonzero"].contains(&class).then(|| number.to_string()),
    named,
    flags: &[],
    free: &[],
    quiet_barriers: &["isync"],
    zero_as_base: Some(Reg(0)),
};

fn named(name: &str) -> Vec<Reg> {
    match (name, Field::named(name)) {
        (_, Some(field)) => field.bits().to_vec(),
        ("cr", _) => (0..8).flat_map(|number| Field(number).bits()).collect(),
        ("xer", _) => vec![CARRY, SUMMARY_OVERFLOW],
        ("ctr", _) => vec![COUNT],
        ("lr", _) => vec![LINK],
        _ => Vec::from_iter(general(name)),
    }
}
