//! The condition code, and the comparisons that set it. Principles of Operation, chapter 7 and
//! appendices C and J.

use super::operands::Source::{Immediate, Signed, Unsigned};
use super::operands::{BYTE, CODE, Field, HALF, HIGH, WHOLE, WORD};
use crate::isa::{Decoded, Expr, Parts, Sign, T};

/// A set of condition codes. Its bits, from the highest of four, stand for 0 to 3.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mask(pub i64);

impl Mask {
    pub const ALWAYS: Self = Self(15);

    /// That of a suffix such as `ne`.
    pub fn named(suffix: &str) -> Option<Self> {
        Some(Self(match suffix {
            "o" => 1,
            "h" | "p" => 2,
            "nle" => 3,
            "l" | "m" => 4,
            "nhe" => 5,
            "lh" => 6,
            "ne" | "nz" => 7,
            "e" | "z" => 8,
            "nlh" => 9,
            "he" => 10,
            "nl" | "nm" => 11,
            "le" => 12,
            "nh" | "np" => 13,
            "no" => 14,
            "" => 15,
            _ => return None,
        }))
    }

    /// With no suffix, the mask is this operand.
    pub fn named_or_at(suffix: &str, parts: &Parts, index: usize) -> Option<Self> {
        if suffix.is_empty() { parts.number(index).map(Self) } else { Self::named(suffix) }
    }

    pub fn holds(self, code: Expr) -> Expr {
        match self {
            Self(0) => 0.into(),
            Self::ALWAYS => 1.into(),
            Self(mask) => (Expr::from(mask) << code.low(2)).bit(3),
        }
    }
}

/// 0 if equal, 1 if low, 2 if high.
pub fn compared(left: Expr, right: Expr, sign: Sign, bits: u32) -> Expr {
    let (left, right) = (left.extended(sign, bits), right.extended(sign, bits));
    let less = |a: Expr, b: Expr| if sign == Sign::Signed { a.less(b) } else { a.below(b) };
    less(left.clone(), right.clone()) | (less(right, left) << 1)
}

/// 0 if zero, 1 if negative, 2 if positive.
pub fn of_sign(value: Expr, bits: u32) -> Expr {
    value.clone().bit(bits - 1).select(1, value.low(bits).differs(0) << 1)
}

pub fn compare(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (first, second) = match parts.mnemonic {
        "c" | "cy" | "cr" | "crl" | "cl" | "cly" | "clr" | "clrl" => (WORD, Unsigned(WORD)),
        "ch" | "chy" | "chrl" => (WORD, Signed(HALF)),
        "clhrl" => (WORD, Unsigned(HALF)),
        "chi" | "cfi" | "chsi" | "clfi" | "clfhsi" => (WORD, Immediate),
        "cg" | "cgr" | "cgrl" | "clg" | "clgr" | "clgrl" => (WHOLE, Unsigned(WHOLE)),
        "cgf" | "cgfr" | "cgfrl" => (WHOLE, Signed(WORD)),
        "clgf" | "clgfr" | "clgfrl" => (WHOLE, Unsigned(WORD)),
        "cgh" | "cghrl" => (WHOLE, Signed(HALF)),
        "clghrl" => (WHOLE, Unsigned(HALF)),
        "cghi" | "cgfi" | "cghsi" | "clgfi" | "clghsi" => (WHOLE, Immediate),
        "chhsi" | "clhhsi" => (HALF, Immediate),
        "cli" | "cliy" => (BYTE, Immediate),
        "chf" | "chlr" | "clhf" | "clhlr" => (HIGH, Unsigned(WORD)),
        "chhr" | "clhhr" => (HIGH, Unsigned(HIGH)),
        "cih" | "clih" => (HIGH, Immediate),
        _ => return test_under_mask(parts, out),
    };
    let sign = if parts.mnemonic.starts_with("cl") { Sign::Unsigned } else { Sign::Signed };
    let (left, right) = (first.read(parts, 0, out)?, second.read(parts, 1, out)?);
    out.set(CODE, compared(left, right, sign, first.bits));
    Some(())
}

/// 0 if no tested bit is set, and 3 if all are. In a register, the leftmost chooses 1 or 2.
fn test_under_mask(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let field = match parts.mnemonic.strip_prefix("tm")? {
        "" | "y" => BYTE,
        letters => Field::named(letters)?,
    };
    let (value, tested) = (field.read(parts, 0, out)?, parts.number(1)?);
    out.set(T[2], value & tested);
    let mixed = match tested.checked_ilog2() {
        Some(leftmost) if field != BYTE => T[2].get().bit(leftmost) + 1,
        _ => 1.into(),
    };
    out.set(CODE, T[2].get().select(T[2].get().equals(tested).select(3, mixed), 0));
    Some(())
}
