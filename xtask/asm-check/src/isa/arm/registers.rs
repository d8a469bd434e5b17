//! The registers that a program sees, and their numbers here. Arm ARM for ARMv7-A (DDI 0406), A2.
//!
//! The floating-point bank is kept as words, so that `s0` never depends on `s1`.

use std::ops::{Range, RangeInclusive};

use crate::isa::Reg;
use crate::isa::operands::{numbered, position_in};

/// `ip`.
pub const VENEER_SCRATCH: Reg = Reg(12);
pub const STACK: Reg = Reg(13);
pub const LINK: Reg = Reg(14);
/// Only a name: the decoder knows its value.
pub const PC: Reg = Reg(15);
/// `s0` to `s31`, which are also `d0` to `d15`.
const LOWER_BANK: u8 = 16;
/// `d8` to `d15`.
pub const SAVED_BANK: RangeInclusive<u8> = LOWER_BANK + 16..=LOWER_BANK + 31;
/// TPIDRURO.
pub const THREAD: Reg = Reg(48);
/// The GE flags, each spread over the byte that it selects.
pub const GREATER_OR_EQUAL: Reg = Reg(49);
/// FPSCR, of which only the control bits are kept.
pub const FLOAT_CONTROL: Reg = Reg(50);
/// How many instructions of an IT block are still to come.
pub const LEFT_IN_BLOCK: Reg = Reg(51);
/// `d16` to `d31`, after the shared flags.
const UPPER_BANK: u8 = 68;
pub const COUNT: u8 = UPPER_BANK + 32;

pub fn core(name: &str) -> Option<Reg> {
    let named = position_in("sb sl fp ip sp lr pc", name).map(|position| position + 9);
    numbered(name, "r", 16).or(named).map(Reg)
}

/// A core register, FPSCR, or the first word of one in the floating-point bank.
pub fn named(name: &str) -> Option<Reg> {
    let control = (name == "fpscr").then_some(FLOAT_CONTROL);
    core(name).or(control).or_else(|| Some(bank_word(bank_words(name)?.start)))
}

/// Which of the bank's words `s3`, `d3` or `q3` takes.
pub fn bank_words(name: &str) -> Option<Range<u8>> {
    let sized = |(prefix, count, words): (&str, u8, u8)| {
        numbered(name, prefix, count).map(|number| number * words..(number + 1) * words)
    };
    [("s", 32, 1), ("d", 32, 2), ("q", 16, 4)].into_iter().find_map(sized)
}

pub fn bank_word(word: u8) -> Reg {
    Reg(if word < 32 { LOWER_BANK + word } else { UPPER_BANK + word - 32 })
}

pub fn is_scratch(number: u8) -> bool {
    !matches!(Reg(number), Reg(4..=11) | STACK | THREAD | FLOAT_CONTROL)
        && !SAVED_BANK.contains(&number)
}
