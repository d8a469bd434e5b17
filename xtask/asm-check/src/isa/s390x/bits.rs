//! Shifts, rotations, selected bits and bit counts. Principles of Operation, chapter 7.

use super::conditions::of_sign;
use super::operands::{
    CODE, Field, HIGH, WHOLE, WORD, address_at, general_at, joined, pair_at, set_joined,
};
use crate::isa::{Decoded, Expr, Parts, T, mask};

/// In a bit position's operand: only test, in the first; clear the other bits, in the last.
const FLAG: i64 = 128;

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "sll" | "srl" | "sla" | "sra" | "sllk" | "srlk" | "slak" | "srak" | "rll" => {
            shift(parts, WORD, out)
        }
        "sllg" | "srlg" | "slag" | "srag" | "rllg" => shift(parts, WHOLE, out),
        "sldl" | "srdl" | "slda" | "srda" => {
            let (pair, kind) = (pair_at(parts, 0, out)?, parts.mnemonic.replace('d', ""));
            let result = shifted(&kind, joined(pair), address_at(parts, 1)?, 64, out)?;
            set_joined(out, pair, result);
            Some(())
        }
        "risbg" | "risbgz" | "risbgn" | "risbgnz" => insert(parts, WHOLE, out),
        "risbhg" | "risbhgz" => insert(parts, HIGH, out),
        "risblg" | "risblgz" => insert(parts, WORD, out),
        "rnsbg" => combine(parts, |a, b| a & b, out),
        "rosbg" => combine(parts, |a, b| a | b, out),
        "rxsbg" => combine(parts, |a, b| a ^ b, out),
        "flogr" => find_leftmost_one(parts, out),
        "popcnt" => count_ones(parts, out),
        _ => None,
    }
}

fn shift(parts: &Parts, field: Field, out: &mut Decoded) -> Option<()> {
    let from = parts.operands.len().checked_sub(2)?;
    let (value, by) = (field.of(general_at(parts, from)?), address_at(parts, from + 1)?);
    let result = shifted(&parts.mnemonic[..3], value, by, field.bits, out)?;
    field.write(parts, 0, result, out)
}

/// The arithmetic ones set the condition code.
fn shifted(kind: &str, value: Expr, by: Expr, bits: u32, out: &mut Decoded) -> Option<Expr> {
    let (by, signed) = (by.low(6), value.clone().signed(bits));
    let result = match kind {
        "sll" => value << by.clone(),
        "srl" => value >> by.clone(),
        "rll" => value.rotate_left(by.clone(), bits),
        "sla" => value.clone().with(mask(bits - 1), value << by.clone()),
        "sra" => signed.clone().shr_signed(by.clone()),
        _ => return None,
    };
    out.set(T[2], result);
    if kind == "sra" {
        out.set(CODE, of_sign(T[2].get(), bits));
    } else if kind == "sla" {
        let restored = (signed.clone() << by.clone()).signed(bits).shr_signed(by);
        out.set(CODE, restored.equals(signed).select(of_sign(T[2].get(), bits), 3));
    }
    Some(T[2].get())
}

/// The second operand rotated, and the bits of `field` that the next two choose. These count from
/// the left, and may wrap round.
fn selection(parts: &Parts, field: Field) -> Option<(Expr, u64)> {
    let position = |index| Some(u32::try_from(parts.number(index)?).ok()? % field.bits);
    let (first, last) = (position(2)?, position(3)?);
    let (from_first, after_last) = (mask(field.bits - first), mask(field.bits - 1 - last));
    let chosen = if first <= last { from_first & !after_last } else { from_first | !after_last };
    let rotated = general_at(parts, 1)?.get().rotate_left(parts.number(4).unwrap_or(0), 64);
    Some((rotated, (chosen & mask(field.bits)) << field.shift))
}

fn has_flag(parts: &Parts, index: usize) -> Option<bool> {
    Some(parts.number(index)? & FLAG != 0)
}

fn insert(parts: &Parts, field: Field, out: &mut Decoded) -> Option<()> {
    let (to, (rotated, chosen)) = (general_at(parts, 0)?, selection(parts, field)?);
    let clears = parts.mnemonic.ends_with('z') || has_flag(parts, 3)?;
    let changed = if clears { mask(field.bits) << field.shift } else { chosen };
    out.set(to, to.get().with(changed, rotated & Expr::Const(chosen)));
    if matches!(parts.mnemonic, "risbg" | "risbgz") {
        out.set(CODE, of_sign(to.get(), 64));
    }
    Some(())
}

fn combine(parts: &Parts, operator: fn(Expr, Expr) -> Expr, out: &mut Decoded) -> Option<()> {
    let (to, (rotated, chosen)) = (general_at(parts, 0)?, selection(parts, WHOLE)?);
    out.set(T[2], operator(to.get(), rotated) & Expr::Const(chosen));
    out.set(CODE, T[2].get().differs(0));
    if !has_flag(parts, 2)? {
        out.set(to, to.get().with(chosen, T[2].get()));
    }
    Some(())
}

fn find_leftmost_one(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let [even, odd] = pair_at(parts, 0, out)?;
    out.set(T[2], general_at(parts, 1)?);
    out.set(even, T[2].get().leading_zeros(64));
    out.set(odd, T[2].get() & !(Expr::from(i64::MIN) >> even));
    out.set(CODE, T[2].get().differs(0) << 1);
    Some(())
}

/// Of each byte by itself, unless a mask asks for the total.
fn count_ones(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (to, value) = (general_at(parts, 0)?, general_at(parts, 1)?.get());
    let of_byte = |byte: i64| (value.clone() >> (8 * byte)).count_ones(8) << (8 * byte);
    let counts = match parts.number(2) {
        None | Some(0) => (0..8).map(of_byte).reduce(|all, byte| all | byte)?,
        Some(8) => value.count_ones(64),
        Some(_) => return None,
    };
    out.set(to, counts);
    out.set(CODE, to.get().differs(0));
    Some(())
}
