//! Multiplication and division. Arm ARM for ARMv7-A (DDI 0406), A4.4.3 and A4.4.8.
//!
//! The Q flag, which some of these set, is not followed: it reads as any value.

use super::operand::{forbid_pc, register, source, write};
use crate::isa::{Decoded, Expr, Parts, Sign, T, flags};

pub(super) fn decode(name: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    forbid_pc(parts, out);
    let (name, sets_flags) = match name {
        "muls" | "mlas" | "umulls" | "umlals" | "smulls" | "smlals" => {
            (name.strip_suffix('s')?, true)
        }
        _ => (name, false),
    };
    let (result, bits) = match word(name, parts) {
        Some(result) => (result, 32),
        None => (long(name, parts)?, 64),
    };
    out.set(T[2], result);
    if sets_flags {
        flags::of_result(out, T[2].get(), bits);
    }
    if bits == 64 {
        if register(parts, 0) == register(parts, 1) {
            out.illegal("both halves of the product go to one register, which is unpredictable");
        }
        write(parts, 1, T[2].get() >> 32, out)?;
    }
    write(parts, 0, T[2].get(), out)
}

fn word(name: &str, parts: &Parts) -> Option<Expr> {
    // Thumb leaves out the source that is the destination.
    let (left, right) = (source(parts, 1)?, source(parts, 2).or_else(|| source(parts, 0))?);
    let addend = || source(parts, 3);
    let signed = || product(Sign::Signed, &left, &right);
    let rounding = if name.ends_with('r') { 1 << 31 } else { 0 };
    let quotient = |sign| {
        let quotient = left.clone().divide(right.clone(), sign, 32);
        right.clone().low(32).equals_zero().select(0, quotient)
    };
    Some(match name {
        "mul" => left * right,
        "mla" => addend()? + left * right,
        "mls" => addend()? - left * right,
        "sdiv" => quotient(Sign::Signed),
        "udiv" => quotient(Sign::Unsigned),
        "smmul" | "smmulr" => (signed() + rounding) >> 32,
        "smmla" | "smmlar" => ((addend()? << 32) + signed() + rounding) >> 32,
        "smmls" | "smmlsr" => ((addend()? << 32) - signed() + rounding) >> 32,
        _ => match name.split_at_checked(4)? {
            ("smul", halves) => of_halves(halves, left, right)?,
            ("smla", halves) => addend()? + of_halves(halves, left, right)?,
            _ => return None,
        },
    })
}

fn long(name: &str, parts: &Parts) -> Option<Expr> {
    let (low, high) = (source(parts, 0)?.low(32), source(parts, 1)?.low(32));
    let (left, right) = (source(parts, 2)?, source(parts, 3)?);
    let addend = low.clone() | (high.clone() << 32);
    Some(match name {
        "umull" => product(Sign::Unsigned, &left, &right),
        "smull" => product(Sign::Signed, &left, &right),
        "umlal" => addend + product(Sign::Unsigned, &left, &right),
        "smlal" => addend + product(Sign::Signed, &left, &right),
        "umaal" => low + high + product(Sign::Unsigned, &left, &right),
        "smlalbb" | "smlalbt" | "smlaltb" | "smlaltt" => {
            addend + of_halves(name.strip_prefix("smlal")?, left, right)?
        }
        _ => return None,
    })
}

fn product(sign: Sign, left: &Expr, right: &Expr) -> Expr {
    left.clone().extended(sign, 32) * right.clone().extended(sign, 32)
}

/// The signed product of a bottom or top half, or of a whole word, and another half.
fn of_halves(halves: &str, left: Expr, right: Expr) -> Option<Expr> {
    let half = |which, value: Expr| match which {
        "b" => Some(value.signed(16)),
        "t" => Some((value >> 16).signed(16)),
        _ => None,
    };
    Some(match halves.split_at_checked(1)? {
        ("w", second) => (left.signed(32) * half(second, right)?) >> 16,
        (first, second) => half(first, left)? * half(second, right)?,
    })
}
