//! MIPS's multiplication and division, which use HI and LO before release 6. See "MIPS Architecture
//! for Programmers, Volume II-A".

use super::flags::is_release_6;
use super::registers::{HI, LO, Operands};
use crate::isa::{Decoded, Expr, Sign, T};

pub(super) fn decode(operands: &Operands, out: &mut Decoded) -> Option<()> {
    // One more operand would name an accumulator of the DSP unit.
    match (operands.0.mnemonic, operands.0.operands.len()) {
        ("mfhi", 1) => operands.set(0, HI.get(), out)?,
        ("mflo", 1) => operands.set(0, LO.get(), out)?,
        ("mthi", 1) => out.set(HI, operands.value(0)?),
        ("mtlo", 1) => out.set(LO, operands.value(0)?),
        _ => return compute(operands, out),
    }
    Some(())
}

fn compute(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let (mnemonic, count) = (operands.0.mnemonic, operands.0.operands.len());
    let (name, sign) = match mnemonic.strip_suffix('u') {
        Some(name) => (name, Sign::Unsigned),
        None => (mnemonic, Sign::Signed),
    };
    let (name, bits) = match name {
        "dmult" | "ddiv" | "dmul" | "dmuh" | "dmod" => (&name[1..], 64),
        _ => (name, 32),
    };
    let sources = [count.checked_sub(2)?, count - 1];
    let (a, b) = (operands.value(sources[0])?, operands.value(sources[1])?);
    let sized = |result: Expr| match bits {
        32 => operands.of_words(&sources, result.signed(32)),
        _ => result,
    };
    let low = || a.clone() * b.clone();
    let high = || a.clone().multiply_high(b.clone(), sign, bits);
    let quotient = || a.clone().divide(b.clone(), sign, bits);
    let remainder = || a.clone().remainder(b.clone(), sign, bits);
    let is_release_6 = is_release_6(operands.0.instruction);
    let (hi, lo) = match (name, count) {
        ("mult", 2) => (high(), low()),
        ("div", 3) if !is_release_6 && operands.0.operands[0] == "zero" => {
            (remainder(), quotient())
        }
        ("madd" | "msub", 2) => {
            let sum = (HI.get() << 32) | LO.get().low(32);
            let product = a.clone().extended(sign, 32) * b.clone().extended(sign, 32);
            out.set(T[2], if name == "madd" { sum + product } else { sum - product });
            (T[2].get() >> 32, T[2].get())
        }
        ("mul", 3) => {
            // It leaves them unpredictable, where there are any.
            out.set(HI, Expr::Unknown);
            out.set(LO, Expr::Unknown);
            return operands.set(0, sized(low()), out);
        }
        ("muh", 3) => return operands.set(0, sized(high()), out),
        ("div", 3) => return operands.set(0, sized(quotient()), out),
        ("mod", 3) => return operands.set(0, sized(remainder()), out),
        _ => return None,
    };
    out.set(HI, sized(hi));
    out.set(LO, sized(lo));
    Some(())
}
