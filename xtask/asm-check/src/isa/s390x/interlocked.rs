//! Atomic updates and quadword accesses. Principles of Operation, "Interlocked-Update References"
//! in chapter 5, and chapter 7.

use super::arithmetic::{AND, OR, Operation, XOR};
use super::operands::{
    BYTE, CODE, Field, WHOLE, WORD, address_at, general_at, joined, pair_at, set_joined,
};
use crate::isa::{Access, Decoded, Expr, Op, Parts, Reg, Sign};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "ts" => {
            let access = BYTE.access(parts, 0, out)?;
            let old = out.update(access, |_| Some(0xff.into()))?;
            out.set(CODE, old.bit(7));
        }
        "cs" | "csy" => compare_and_swap(parts, WORD, out)?,
        "csg" => compare_and_swap(parts, WHOLE, out)?,
        "cds" | "cdsy" => {
            let (expected, new) = (pair_at(parts, 0, out)?, pair_at(parts, 1, out)?);
            let access = WHOLE.access(parts, 2, out)?;
            let old = out.compare_and_swap(access, joined(expected), joined(new));
            out.set(CODE, Reg::MISMATCH);
            set_joined(out, expected, old);
        }
        "cdsg" | "lpq" | "stpq" => quadword(parts, out)?,
        _ => load_and_operate(parts, out)?,
    }
    Some(())
}

fn compare_and_swap(parts: &Parts, field: Field, out: &mut Decoded) -> Option<()> {
    let (expected, new) = (general_at(parts, 0)?, general_at(parts, 1)?);
    let access = field.access(parts, 2, out)?;
    let old = out.compare_and_swap(access, expected.get(), field.of(new));
    out.set(CODE, Reg::MISMATCH);
    field.set(out, expected, old);
    Some(())
}

/// No value here has 16 bytes, so only the access itself is stated.
fn quadword(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let pair = pair_at(parts, 0, out)?;
    let address = address_at(parts, parts.operands.len() - 1)?;
    out.push(Op::Require(address.clone().low(4).equals_zero(), "a quadword must be aligned"));
    let access = Access::plain(address, 16);
    match parts.mnemonic {
        "stpq" => {
            out.store(Expr::Unknown, access);
            return Some(());
        }
        "lpq" => drop(out.load(access)),
        _ => {
            pair_at(parts, 1, out)?;
            out.compare_and_swap(access, Expr::Unknown, Expr::Unknown);
            out.set(CODE, Expr::Unknown.low(1));
        }
    }
    pair.into_iter().for_each(|register| out.set(register, Expr::Unknown));
    Some(())
}

/// Such as `laag`. The condition code is that of the new value.
fn load_and_operate(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let name = parts.mnemonic;
    let (name, field) = name.strip_suffix('g').map_or((name, WORD), |name| (name, WHOLE));
    let operation = match name {
        "laa" => Operation::Add(Sign::Signed),
        "laal" => Operation::Add(Sign::Unsigned),
        "lan" => AND,
        "lao" => OR,
        "lax" => XOR,
        _ => return None,
    };
    let (given, access) = (field.of(general_at(parts, 1)?), field.access(parts, 2, out)?);
    let old = out.update(access, |old| Some(operation.result(old, given.clone())))?;
    operation.apply(old.clone(), given, field.bits, out);
    field.set(out, general_at(parts, 0)?, old);
    Some(())
}
