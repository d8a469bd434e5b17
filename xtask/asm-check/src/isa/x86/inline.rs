//! Operands of Rust's `asm!`.

use super::registers::{ODD_PARITY, named};
use crate::isa::InlineAsm;
use crate::isa::flags::{CARRY, NEGATIVE, OVERFLOW, ZERO};

pub const ASM_32: InlineAsm = InlineAsm {
    prelude: ".intel_syntax noprefix",
    pool: &[3, 1, 2, 0, 6, 7, 5],
    spell: |number, class, modifier| spell(number, class, modifier.unwrap_or('e')),
    named: |name| Vec::from_iter(named(name)),
    flags: &[NEGATIVE, ZERO, CARRY, OVERFLOW, ODD_PARITY],
    free: &[],
    quiet_barriers: &["lfence", "sfence"],
    zero_as_base: None,
};

pub const ASM_64: InlineAsm = InlineAsm {
    spell: |number, class, modifier| spell(number, class, modifier.unwrap_or('r')),
    ..ASM_32
};

fn spell(number: u8, class: &str, modifier: char) -> Option<String> {
    let word = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"][usize::from(number)];
    match (class, modifier) {
        ("reg_byte", _) | ("reg" | "reg_abcd", 'l') => {
            Some(format!("{}l", word.trim_end_matches('x')))
        }
        ("reg" | "reg_abcd", 'x') => Some(word.to_owned()),
        ("reg" | "reg_abcd", 'e' | 'r') => Some(format!("{modifier}{word}")),
        _ => None,
    }
}
