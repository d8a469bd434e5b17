//! Arithmetic on the general registers. Arm ARM (DDI 0487), sections C3.5 to C3.7.

use super::registers::{FLAGS, bits_of, condition, extended, general, modified, value, write};
use crate::isa::{Decoded, Expr, Parts, Sign, T, flags, mask};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (to, sources) = parts.operands.split_first()?;
    general(to)?;
    let bits = bits_of(to);
    if matches!(parts.mnemonic, "cmp" | "cmn" | "tst" | "ccmp" | "ccmn") {
        return compare(parts, bits, out);
    }
    let result = arithmetic(parts, sources, bits)
        .or_else(|| product(parts.mnemonic, sources, bits))
        .or_else(|| bit_field(parts, bits))
        .or_else(|| selection(parts.mnemonic, sources))
        .or_else(|| setting_flags(parts.mnemonic, sources, bits, out))?;
    write(out, to, result)
}

fn compare(parts: &Parts, bits: u32, out: &mut Decoded) -> Option<()> {
    let left = value(parts.operand(0)?)?;
    let right = || modified(&parts.operands[1..]);
    match parts.mnemonic {
        "cmp" => _ = flags::subtract(out, left, right()?, bits),
        "cmn" => _ = flags::add(out, left, right()?, 0, bits),
        "tst" => _ = flags::of_logic(out, left & right()?, bits),
        conditional => {
            let (right, otherwise) = (value(parts.operand(1)?)?, parts.number(2)?);
            out.set(T[1], condition(parts.operand(3)?)?);
            match conditional {
                "ccmp" => flags::subtract(out, left, right, bits),
                _ => flags::add(out, left, right, 0, bits),
            };
            for (position, flag) in FLAGS.into_iter().enumerate() {
                out.set(flag, T[1].get().select(flag, (otherwise >> position) & 1));
            }
        }
    }
    Some(())
}

fn arithmetic(parts: &Parts, sources: &[&str], bits: u32) -> Option<Expr> {
    let only = || modified(sources);
    let left = || value(sources.first()?);
    let right = || modified(sources.get(1..)?);
    let count = || Some(right()? & i64::from(bits - 1));
    Some(match parts.mnemonic {
        "adr" | "adrp" => parts.target()?,
        "mov" | "movz" => only()?,
        "mvn" | "movn" => !only()?,
        "movk" => {
            let field = modified(&[&["0xffff"], sources.get(1..)?].concat())?;
            (value(parts.operand(0)?)? & !field) | only()?
        }
        "add" => left()? + right()?,
        "sub" => left()? - right()?,
        "neg" => Expr::from(0) - only()?,
        "adc" => left()? + right()? + flags::CARRY,
        "sbc" => left()? + !right()? + flags::CARRY,
        "ngc" => !only()? + flags::CARRY,
        "and" => left()? & right()?,
        "bic" => left()? & !right()?,
        "orr" => left()? | right()?,
        "orn" => left()? | !right()?,
        "eor" => left()? ^ right()?,
        "eon" => left()? ^ !right()?,
        "lsl" => left()? << count()?,
        "lsr" => left()? >> count()?,
        "asr" => left()?.signed(bits).shr_signed(count()?),
        "ror" => left()?.rotate_left(Expr::from(0) - count()?, bits),
        "clz" => only()?.leading_zeros(bits),
        "cls" => (only()? ^ only()?.signed(bits).shr_signed(63)).leading_zeros(bits) - 1,
        "ctz" => only()?.trailing_zeros(bits),
        "cnt" => only()?.count_ones(bits),
        "rbit" => only()?.reverse_bits(bits),
        "rev" => only()?.swap_bytes(bits),
        "rev32" => only()?.swap_bytes(64).rotate_left(32, 64),
        "rev16" => (only()? >> 8).with(0xff00_ff00_ff00_ff00, only()? << 8),
        other => extended(other, only()?)?,
    })
}

fn setting_flags(mnemonic: &str, sources: &[&str], bits: u32, out: &mut Decoded) -> Option<Expr> {
    let (left, right) = match mnemonic {
        "negs" | "ngcs" => (0.into(), modified(sources)?),
        _ => (value(sources.first()?)?, modified(&sources[1..])?),
    };
    Some(match mnemonic {
        "adds" => flags::add(out, left, right, 0, bits),
        "subs" | "negs" => flags::subtract(out, left, right, bits),
        "adcs" => flags::add(out, left, right, flags::CARRY, bits),
        "sbcs" | "ngcs" => flags::add(out, left, !right, flags::CARRY, bits),
        "ands" => flags::of_logic(out, left & right, bits),
        "bics" => flags::of_logic(out, left & !right, bits),
        _ => return None,
    })
}

fn product(mnemonic: &str, sources: &[&str], bits: u32) -> Option<Expr> {
    let source = |index: usize| value(sources.get(index)?);
    let (left, right) = (source(0)?, source(1)?);
    let sign = if mnemonic.starts_with('s') { Sign::Signed } else { Sign::Unsigned };
    let from_bits = bits_of(sources[0]);
    let product = left.clone().extended(sign, from_bits) * right.clone().extended(sign, from_bits);
    Some(match mnemonic {
        "mul" | "smull" | "umull" => product,
        "madd" | "smaddl" | "umaddl" => source(2)? + product,
        "msub" | "smsubl" | "umsubl" => source(2)? - product,
        "mneg" | "smnegl" | "umnegl" => Expr::from(0) - product,
        "smulh" | "umulh" => left.multiply_high(right, sign, 64),
        // A division by 0 gives 0. A selection would lose the dependency on the dividend.
        "sdiv" | "udiv" => {
            let is_by_zero = right.clone().equals_zero();
            left.divide(right | is_by_zero.clone(), sign, bits) & (is_by_zero - 1)
        }
        _ => return None,
    })
}

fn bit_field(parts: &Parts, bits: u32) -> Option<Expr> {
    let operand = |index| value(parts.operand(index)?);
    if parts.mnemonic == "extr" {
        let lowest = i64::from(parts.position(3)?);
        return Some((operand(2)? >> lowest) | (operand(1)? << (i64::from(bits) - lowest)));
    }
    let last = parts.operands.len() - 1;
    let (lowest, width) = (parts.position(last.checked_sub(1)?)?, parts.position(last)?);
    if width == 0 || lowest + width > bits {
        return None;
    }
    let (field, lowest) = (mask(width) << lowest, i64::from(lowest));
    Some(match parts.mnemonic {
        "ubfx" => (operand(1)? >> lowest).low(width),
        "sbfx" => (operand(1)? >> lowest).signed(width),
        "ubfiz" => operand(1)?.low(width) << lowest,
        "sbfiz" => operand(1)?.signed(width) << lowest,
        "bfi" => operand(0)?.with(field, operand(1)? << lowest),
        "bfc" => operand(0)?.with(field, 0.into()),
        "bfxil" => operand(0)?.with(mask(width), operand(1)? >> lowest),
        _ => return None,
    })
}

fn selection(mnemonic: &str, sources: &[&str]) -> Option<Expr> {
    let (name, sources) = sources.split_last()?;
    let is_met = condition(name)?;
    let source = |index: usize| value(sources.get(index)?);
    Some(match mnemonic {
        "cset" => is_met.select(1, 0),
        "csetm" => is_met.select(-1, 0),
        "cinc" => is_met.select(source(0)? + 1, source(0)?),
        "cinv" => is_met.select(!source(0)?, source(0)?),
        "cneg" => is_met.select(Expr::from(0) - source(0)?, source(0)?),
        "csel" => is_met.select(source(0)?, source(1)?),
        "csinc" => is_met.select(source(0)?, source(1)? + 1),
        "csinv" => is_met.select(source(0)?, !source(1)?),
        "csneg" => is_met.select(source(0)?, Expr::from(0) - source(1)?),
        _ => return None,
    })
}
