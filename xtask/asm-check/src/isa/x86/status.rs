//! The status flags. Intel SDM, volume 1, appendices A and B.
//!
//! The shared flags follow Arm, where a subtraction sets the carry when there is no borrow. So
//! `CARRY` holds the opposite of x86's CF. AF is not kept, and what reads it is not decoded.

use super::registers::ODD_PARITY;
use crate::isa::flags::{self, CARRY, NEGATIVE, OVERFLOW, ZERO};
use crate::isa::{Decoded, Expr, Reg};

pub const ALL: [Reg; 5] = [NEGATIVE, ZERO, ODD_PARITY, CARRY, OVERFLOW];

pub fn undefined() -> Expr {
    Expr::Unknown.low(1)
}

pub fn leave_undefined(out: &mut Decoded, flags: &[Reg]) {
    flags.iter().for_each(|&flag| out.set(flag, undefined()));
}

/// CF.
pub fn carry() -> Expr {
    CARRY.get() ^ 1
}

pub fn set_carry(out: &mut Decoded, carry: Expr) {
    out.set(CARRY, carry ^ 1);
}

pub fn odd_parity(result: Expr) -> Expr {
    result.count_ones(8) & 1
}

pub fn of_sum(out: &mut Decoded, left: Expr, right: Expr, carry_in: Expr, bits: u32) {
    let sum = flags::add(out, left, right, carry_in, bits);
    out.set(CARRY, CARRY.get() ^ 1);
    out.set(ODD_PARITY, odd_parity(sum));
}

pub fn of_difference(out: &mut Decoded, left: Expr, right: Expr, bits: u32) {
    let difference = flags::subtract(out, left, right, bits);
    out.set(ODD_PARITY, odd_parity(difference));
}

/// Of `left - right - CF`.
pub fn of_borrowing(out: &mut Decoded, left: Expr, right: Expr, bits: u32) {
    let difference = flags::add(out, left, !right, CARRY, bits);
    out.set(ODD_PARITY, odd_parity(difference));
}

/// Clears CF and OF.
pub fn of_logic(out: &mut Decoded, result: Expr, bits: u32) {
    let result = flags::of_logic(out, result, bits);
    out.set(CARRY, 1);
    out.set(ODD_PARITY, odd_parity(result));
}

/// Sets ZF and CF, and clears the rest.
pub fn only_zero_and_carry(out: &mut Decoded, zero: Expr, carry: Expr) {
    of_logic(out, 1.into(), 8);
    out.set(ZERO, zero);
    set_carry(out, carry);
}

/// What follows `j`, `set` or `cmov`.
pub fn condition(suffix: &str) -> Option<Expr> {
    flags::condition(match suffix {
        "p" | "pe" => return Some(ODD_PARITY.get().equals_zero()),
        "np" | "po" => return Some(ODD_PARITY.get()),
        "e" | "z" => "eq",
        "ne" | "nz" => "ne",
        "b" | "c" | "nae" => "lo",
        "ae" | "nc" | "nb" => "hs",
        "a" | "nbe" => "hi",
        "be" | "na" => "ls",
        "l" | "nge" => "lt",
        "ge" | "nl" => "ge",
        "g" | "nle" => "gt",
        "le" | "ng" => "le",
        "s" => "mi",
        "ns" => "pl",
        "o" => "vs",
        "no" => "vc",
        _ => return None,
    })
}
