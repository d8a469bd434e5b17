//! MIPS's multiplication and division, which use HI and LO before release 6. See "MIPS Architecture
//! for Programmers, Volume II-A".

use super::flags::is_release_6;
use super::registers::{HI, LO, Operands};
use crate::isa::{Decoded, Expr, Reg, Sign, T};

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
    let set = |results: &[(Reg, Expr)], out: &mut Decoded| match bits {
        32 => operands.set_words(results, &sources, out),
        _ => results.iter().for_each(|(register, value)| out.set(*register, value.clone())),
    };
    let low = || a.clone() * b.clone();
    let high = || a.clone().multiply_high(b.clone(), sign, bits);
    let quotient = || a.clone().divide(b.clone(), sign, bits);
    let remainder = || a.clone().remainder(b.clone(), sign, bits);
    let is_release_6 = is_release_6(operands.0.instruction);
    let results = match (name, count) {
        ("mult", 2) => vec![(HI, high()), (LO, low())],
        ("div", 3) if !is_release_6 && operands.0.operands[0] == "zero" => {
            vec![(HI, remainder()), (LO, quotient())]
        }
        ("madd" | "msub", 2) => {
            let sum = (HI.get() << 32) | LO.get().low(32);
            let product = a.clone().extended(sign, 32) * b.clone().extended(sign, 32);
            out.set(T[2], if name == "madd" { sum + product } else { sum - product });
            vec![(HI, T[2].get() >> 32), (LO, T[2].get())]
        }
        ("mul", 3) => {
            // It leaves them unpredictable, where there are any.
            out.set(HI, Expr::Unknown);
            out.set(LO, Expr::Unknown);
            vec![(operands.register(0)?, low())]
        }
        ("muh", 3) => vec![(operands.register(0)?, high())],
        ("div", 3) => vec![(operands.register(0)?, quotient())],
        ("mod", 3) => vec![(operands.register(0)?, remainder())],
        _ => return None,
    };
    set(&results, out);
    Some(())
}
