//! Bit fields, extension, packing, saturation and parallel sums. Arm ARM for ARMv7-A (DDI 0406),
//! A4.4.4 to A4.4.9.

use super::operand::{flexible, forbid_pc, source, write};
use crate::isa::arm::registers::GREATER_OR_EQUAL;
use crate::isa::{Decoded, Expr, Parts, Sign, mask};

pub(super) fn decode(name: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    forbid_pc(parts, out);
    let result = bits(name, parts)
        .or_else(|| extension(name, parts))
        .or_else(|| saturation(name, parts))
        .or_else(|| parallel(name, parts, out))?;
    write(parts, 0, result, out)
}

/// The operands from `index` on, as a register and its shift.
fn shifted(parts: &Parts, index: usize) -> Option<Expr> {
    Some(flexible(parts, parts.operands.get(index..)?)?.value)
}

fn bits(name: &str, parts: &Parts) -> Option<Expr> {
    let (old, first) = (source(parts, 0)?, source(parts, 1));
    // Where a field starts, and its width.
    let field = |index| {
        let (start, width) = (parts.position(index)?, parts.position(index + 1)?);
        (width > 0 && start + width <= 32).then_some((i64::from(start), width))
    };
    let in_place = |(start, width): (i64, u32)| mask(width) << start;
    Some(match name {
        "clz" => first?.leading_zeros(32),
        "rbit" => first?.reverse_bits(32),
        "rev" => first?.swap_bytes(32),
        "rev16" => first?.swap_bytes(32).rotate_left(16, 32),
        "revsh" => first?.swap_bytes(16).signed(16),
        "ubfx" => (first? >> field(2)?.0).low(field(2)?.1),
        "sbfx" => (first? >> field(2)?.0).signed(field(2)?.1),
        "bfi" => old.with(in_place(field(2)?), first? << field(2)?.0),
        "bfc" => old & Expr::Const(!in_place(field(1)?)),
        "pkhbt" => shifted(parts, 2)?.with(0xffff, first?),
        "pkhtb" => first?.with(0xffff, shifted(parts, 2)?),
        "sel" => (first? & GREATER_OR_EQUAL) | (source(parts, 2)? & !GREATER_OR_EQUAL.get()),
        _ => return None,
    })
}

/// What an `s` or a `u` in front of a name stands for, and the rest of the name.
fn signedness(name: &str) -> Option<(Sign, &str)> {
    let signed = name.strip_prefix('s').map(|rest| (Sign::Signed, rest));
    signed.or_else(|| Some((Sign::Unsigned, name.strip_prefix('u')?)))
}

fn extension(name: &str, parts: &Parts) -> Option<Expr> {
    let (sign, rest) = signedness(name)?;
    let size = rest.strip_prefix("xt")?;
    let (size, addend, value) = match size.strip_prefix('a') {
        Some(size) => (size, source(parts, 1)?, shifted(parts, 2)?),
        None => (size, 0.into(), shifted(parts, 1)?),
    };
    let sum = |start: i64, bits| {
        (addend.clone() >> start) + (value.clone() >> start).extended(sign, bits)
    };
    match size {
        "b" => Some(sum(0, 8)),
        "h" => Some(sum(0, 16)),
        "b16" => Some(sum(0, 8).low(16) | (sum(16, 8) << 16)),
        _ => None,
    }
}

fn saturation(name: &str, parts: &Parts) -> Option<Expr> {
    let signed = |index| Some(source(parts, index)?.signed(32));
    let to_word = |value| saturated(value, Sign::Signed, 32);
    let width =
        |widths: std::ops::Range<u32>| parts.position(1).filter(|bits| widths.contains(bits));
    Some(match name {
        "ssat" => saturated(shifted(parts, 2)?.signed(32), Sign::Signed, width(1..33)?),
        "usat" => saturated(shifted(parts, 2)?.signed(32), Sign::Unsigned, width(0..32)?),
        "qadd" => to_word(signed(1)? + signed(2)?),
        "qsub" => to_word(signed(1)? - signed(2)?),
        "qdadd" => to_word(signed(1)? + to_word(signed(2)? << 1)),
        "qdsub" => to_word(signed(1)? - to_word(signed(2)? << 1)),
        _ => return None,
    })
}

/// The nearest to a signed `value` that fits so many bits.
fn saturated(value: Expr, sign: Sign, bits: u32) -> Expr {
    let (least, most): (i64, i64) = match sign {
        Sign::Signed => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
        Sign::Unsigned => (0, (1 << bits) - 1),
    };
    let capped = Expr::from(most).less(value.clone()).select(most, value.clone());
    value.less(least).select(least, capped)
}

/// What becomes of a lane's sum that does not fit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Overflow {
    Wraps,
    Saturates,
    Halves,
}

/// Sums or differences of bytes or halfwords, such as `uqsub8`.
fn parallel(name: &str, parts: &Parts, out: &mut Decoded) -> Option<Expr> {
    let sized = |(digits, bits)| Some((name.strip_suffix(digits)?, bits));
    let (name, bits): (_, u32) = [("8", 8), ("16", 16)].into_iter().find_map(sized)?;
    let (prefix, adds) = name
        .strip_suffix("add")
        .map(|prefix| (prefix, true))
        .or_else(|| Some((name.strip_suffix("sub")?, false)))?;
    let (sign, overflow) = match prefix {
        "s" => (Sign::Signed, Overflow::Wraps),
        "u" => (Sign::Unsigned, Overflow::Wraps),
        "q" => (Sign::Signed, Overflow::Saturates),
        "uq" => (Sign::Unsigned, Overflow::Saturates),
        "sh" => (Sign::Signed, Overflow::Halves),
        "uh" => (Sign::Unsigned, Overflow::Halves),
        _ => return None,
    };
    // GE is the carry of an unsigned sum, and otherwise says that a lane is not negative.
    let threshold: i64 = if adds && sign == Sign::Unsigned { 1 << bits } else { 0 };
    let (mut result, mut flags) = (Expr::from(0), Expr::from(0));
    for start in (0..32).step_by(bits as usize) {
        let lane = |index| Some((source(parts, index)? >> start).extended(sign, bits));
        let exact = if adds { lane(1)? + lane(2)? } else { lane(1)? - lane(2)? };
        flags = flags | (((exact.clone().less(threshold) - 1).low(bits)) << start);
        let fitted = match overflow {
            Overflow::Wraps => exact,
            Overflow::Saturates => saturated(exact, sign, bits),
            Overflow::Halves => exact >> 1,
        };
        result = result | (fitted.low(bits) << start);
    }
    if overflow == Overflow::Wraps {
        out.set(GREATER_OR_EQUAL, flags);
    }
    Some(result)
}
