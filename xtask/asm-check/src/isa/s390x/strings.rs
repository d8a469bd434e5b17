//! Operations from memory to memory, such as `mvc 160(8,%r15),40(%r4)`. Principles of Operation,
//! "Storage-Operand Consistency" in chapter 5, and chapter 7.

use super::conditions::compared;
use super::operands::{CODE, address_at, indexed};
use crate::isa::operands::offset_and_base;
use crate::isa::{Access, Decoded, Expr, Parts, Reg, Sign, T};

const FIRST: Reg = T[1];
const SECOND: Reg = T[2];
/// From the second operand to the first, less one.
const GAP: Reg = T[3];
const FETCHED: Reg = T[4];
const RESULT: Reg = T[5];

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let operator: fn(Expr, Expr) -> Expr = match parts.mnemonic {
        "mvc" | "clc" => |_, second| second,
        "nc" => |first, second| first & second,
        "oc" => |first, second| first | second,
        "xc" => |first, second| first ^ second,
        _ => return None,
    };
    let (offset, inner) = offset_and_base(parts.operand(0)?)?;
    let (length, base) = inner.split_once(',').unwrap_or((inner, ""));
    let length = length.parse().ok().filter(|length| (1..=256).contains(length))?;
    let (first, second) = (indexed(offset, [base])?, address_at(parts, 1)?);
    let clears = parts.mnemonic == "xc" && first == second;
    out.set(FIRST, first);
    out.set(SECOND, second);
    out.set(GAP, FIRST.get() - SECOND - 1);
    if parts.mnemonic != "mvc" {
        out.set(CODE, 0);
    }
    for (offset, bytes) in pieces(length) {
        let [first, second] = [FIRST, SECOND].map(|at| Access::plain(at.get() + offset, bytes));
        if clears {
            out.store(0, first);
            continue;
        }
        let fetched = out.load(second);
        out.set(FETCHED, fetched);
        if parts.mnemonic == "clc" {
            let left = out.load(first);
            let code = compared(left, FETCHED.get(), Sign::Unsigned, 8 * bytes);
            out.set(CODE, CODE.get().select(CODE, code));
        } else if parts.mnemonic == "mvc" {
            let result = combined(0.into(), bytes, operator, out);
            out.store(result, first);
        } else {
            let left = out.load(first.clone());
            let result = combined(left, bytes, operator, out);
            out.set(CODE, result.clone().differs(0) | CODE);
            out.store(result, first);
        }
    }
    Some(())
}

/// Offsets and sizes: doublewords, and then what is left.
fn pieces(length: u32) -> impl Iterator<Item = (i64, u32)> {
    let piece = move |offset: u32| Some((offset, 1 << (length - offset).min(8).checked_ilog2()?));
    let pieces = std::iter::successors(piece(0), move |(offset, bytes)| piece(offset + bytes));
    pieces.map(|(offset, bytes)| (offset.into(), bytes))
}

/// The result is as if each byte were stored before the next is fetched. So where the first operand
/// starts just after the second, bytes are read that were just written: that is how memory is filled.
fn combined(first: Expr, bytes: u32, operator: fn(Expr, Expr) -> Expr, out: &mut Decoded) -> Expr {
    let last = i64::from(bytes) - 1;
    out.set(RESULT, 0);
    for position in 0..=last {
        let byte = |piece: Expr| (piece >> (8 * (last - position))).low(8);
        let just_written = (RESULT.get() >> (GAP.get() << 3)).low(8);
        let second = GAP.get().below(position).select(just_written, byte(FETCHED.get()));
        out.set(RESULT, (RESULT.get() << 8) | operator(byte(first.clone()), second));
    }
    GAP.get().below(last).select(RESULT, operator(first, FETCHED.get()))
}
