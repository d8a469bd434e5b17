//! Comparisons, and all else that moves or combines the condition register's bits. Power ISA
//! book I, sections 2.5 and 3.3.

use super::registers::{
    CARRY, CONDITIONS, Field, SUMMARY_OVERFLOW, base, condition_bit, general, value,
};
use crate::isa::{Decoded, Expr, Parts, Reg, Sign};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "cmpw" | "cmpwi" => compare(parts, Sign::Signed, 32, out),
        "cmplw" | "cmplwi" => compare(parts, Sign::Unsigned, 32, out),
        "cmpd" | "cmpdi" => compare(parts, Sign::Signed, 64, out),
        "cmpld" | "cmpldi" => compare(parts, Sign::Unsigned, 64, out),
        "mcrf" | "mcrxr" | "mtcr" | "mtcrf" | "mtocrf" => move_fields(parts, out),
        other if other.starts_with("cr") => combine_bits(parts, out),
        _ => {
            out.set(general(parts.operand(0)?)?, read(parts)?);
            Some(())
        }
    }
}

/// What a mnemonic's final dot does with the result.
pub fn record(out: &mut Decoded, result: Reg, bits: u32) {
    set_field(out, Field(0), result.get().signed(bits), 0.into(), Expr::less);
}

pub fn forget(out: &mut Decoded, field: Field) {
    for bit in field.bits() {
        out.set(bit, Expr::Unknown.low(1));
    }
}

fn set_field(out: &mut Decoded, field: Field, a: Expr, b: Expr, is_less: fn(Expr, Expr) -> Expr) {
    let [less, greater, equal, overflow] = field.bits();
    out.set(less, is_less(a.clone(), b.clone()));
    out.set(greater, is_less(b.clone(), a.clone()));
    out.set(equal, a.equals(b));
    out.set(overflow, SUMMARY_OVERFLOW.get().low(1));
}

fn compare(parts: &Parts, sign: Sign, bits: u32, out: &mut Decoded) -> Option<()> {
    let (field, [left, right]) = Field::leading(&parts.operands) else { return None };
    let (left, right) = (value(left)?.extended(sign, bits), value(right)?.extended(sign, bits));
    set_field(out, field, left, right, if sign == Sign::Signed { Expr::less } else { Expr::below });
    Some(())
}

fn combine_bits(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let bit = |index| condition_bit(parts.operand(index)?);
    let (a, b) = (|| bit(1).map(Reg::get), || bit(2).map(Reg::get));
    let result = match parts.mnemonic {
        "crset" => 1.into(),
        "crclr" => 0.into(),
        "crmove" => a()?,
        "crnot" => !a()?,
        "crand" => a()? & b()?,
        "crandc" => a()? & !b()?,
        "crnand" => !(a()? & b()?),
        "cror" => a()? | b()?,
        "crorc" => a()? | !b()?,
        "crnor" => !(a()? | b()?),
        "crxor" => a()? ^ b()?,
        "creqv" => !(a()? ^ b()?),
        _ => return None,
    };
    out.set(bit(0)?, result.low(1));
    Some(())
}

/// The fields that an FXM operand names.
fn chosen(mask: i64) -> impl Iterator<Item = Field> {
    (0..8).filter(move |field| mask & 0x80 >> field != 0).map(Field)
}

/// Where a general register holds a condition bit, counted from its lowest.
fn position(bit: Reg) -> u32 {
    31 - u32::from(bit.0 - CONDITIONS)
}

fn move_fields(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let field = |index| Field::named(parts.operand(index)?);
    let (mask, from) = match parts.mnemonic {
        "mcrf" => {
            for (to, from) in field(0)?.bits().into_iter().zip(field(1)?.bits()) {
                out.set(to, from);
            }
            return Some(());
        }
        "mcrxr" => {
            let flags = [SUMMARY_OVERFLOW.get(), Expr::Unknown, CARRY.get(), 0.into()];
            for (to, flag) in field(0)?.bits().into_iter().zip(flags) {
                out.set(to, flag.low(1));
            }
            out.set(SUMMARY_OVERFLOW, 0);
            out.set(CARRY, 0);
            return Some(());
        }
        "mtcr" => (0xff, parts.operand(0)?),
        "mtocrf" if parts.number(0)?.count_ones() != 1 => return None,
        _ => (parts.number(0)?, parts.operand(1)?),
    };
    for bit in chosen(mask).flat_map(Field::bits) {
        out.set(bit, general(from)?.get().bit(position(bit)));
    }
    Some(())
}

/// Those fields in their places, and zeros elsewhere.
fn gathered(mask: i64) -> Option<Expr> {
    let placed = |bit: Reg| bit.get().low(1) << i64::from(position(bit));
    chosen(mask).flat_map(Field::bits).map(placed).reduce(|all, next| all | next)
}

/// What an instruction that reads the condition register gives a general one.
fn read(parts: &Parts) -> Option<Expr> {
    let bit = |index| Some(condition_bit(parts.operand(index)?)?.get().low(1));
    let select = |bit: Expr| Some(bit.select(base(parts.operand(1)?)?, value(parts.operand(2)?)?));
    let [less, greater, equal, _] = Field(0).bits().map(|bit| bit.get().low(1));
    Some(match parts.mnemonic {
        "mfcr" if parts.operands.len() == 1 => gathered(0xff)?,
        "mfocrf" => {
            let mask = parts.number(1).filter(|mask| mask.count_ones() == 1)?;
            Expr::Unknown.with(0xf << (4 * mask.trailing_zeros().min(7)), gathered(mask)?)
        }
        "isel" => select(bit(3)?)?,
        "isellt" => select(less)?,
        "iselgt" => select(greater)?,
        "iseleq" => select(equal)?,
        "setb" => {
            let [less, greater, ..] = Field::named(parts.operand(1)?)?.bits();
            less.get().low(1).select(-1, greater.get().low(1))
        }
        "setbc" => bit(1)?,
        "setbcr" => bit(1)? ^ 1,
        "setnbc" => Expr::from(0) - bit(1)?,
        "setnbcr" => bit(1)? - 1,
        _ => return None,
    })
}
