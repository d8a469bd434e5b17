//! Arithmetic, logic, shifts and rotations. Power ISA book I, section 3.3, and appendix C for the
//! extended mnemonics. Results have 64 bits in either mode, which only decides the flags.

use super::conditions;
use super::registers::{CARRY, SUMMARY_OVERFLOW, base, general, value};
use crate::isa::Sign::{Signed, Unsigned};
use crate::isa::{Decoded, Expr, Parts, Sign, T, mask};

/// The mnemonics that take an `o`, to record an overflow.
const OVERFLOWING: &str = "add addc adde addme addze subf subfc subfe subfme subfze neg \
    mullw mulld divw divwu divd divdu";

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let to = general(parts.operand(0)?)?;
    let undotted = parts.mnemonic.strip_suffix('.');
    let mut name = undotted.unwrap_or(parts.mnemonic);
    if let Some(plain) = name.strip_suffix('o')
        && OVERFLOWING.split_whitespace().any(|known| known == plain)
    {
        out.set(SUMMARY_OVERFLOW, (SUMMARY_OVERFLOW.get() | Expr::Unknown).low(1));
        name = plain;
    }
    let result = sum(name, parts)
        .or_else(|| product(name, parts))
        .or_else(|| logic(name, parts))
        .or_else(|| rotation(name, parts))
        .or_else(|| carrying_sum(name, parts, out))
        .or_else(|| carrying_shift(name, parts, out))?;
    out.set(to, result);
    if undotted.is_some() {
        conditions::record(out, to, parts.bits);
    }
    Some(())
}

fn source(parts: &Parts, index: usize) -> Option<Expr> {
    value(parts.operand(index)?)
}

/// It is known even if `value` is not, and still depends on the same loads.
fn dependent_zero(value: Expr) -> Expr {
    value.low(0)
}

fn sum(name: &str, parts: &Parts) -> Option<Expr> {
    let (a, b) = (|| source(parts, 1), || source(parts, 2));
    let upper = |index| Some(i64::from(parts.number(index)? as i16) << 16);
    let (here, next) = (parts.instruction.address, parts.instruction.end());
    Some(match (name, parts.operands.len()) {
        ("li" | "pli", 2) => a()?,
        ("lis", 2) => upper(1)?.into(),
        ("addi" | "paddi", 3) => base(parts.operand(1)?)? + b()?,
        ("subi", 3) => base(parts.operand(1)?)? - b()?,
        ("addis", 3) => base(parts.operand(1)?)? + upper(2)?,
        ("pla", 2) => Expr::Const(here.wrapping_add_signed(parts.number(1)?)),
        ("lnia", 1) => Expr::Const(next),
        ("addpcis", 2) => Expr::Const(next.wrapping_add_signed(upper(1)?)),
        ("add", 3) => a()? + b()?,
        ("sub", 3) => a()? - b()?,
        ("subf", 3) => b()? - a()?,
        ("neg", 2) => Expr::from(0) - a()?,
        _ => return None,
    })
}

fn carrying_sum(name: &str, parts: &Parts, out: &mut Decoded) -> Option<Expr> {
    let (a, b, carry) = (|| source(parts, 1), || source(parts, 2), CARRY.get().low(1));
    let (left, right, carry): (Expr, Expr, Expr) = match name {
        "addc" | "addic" => (a()?, b()?, 0.into()),
        "adde" => (a()?, b()?, carry),
        "addze" => (a()?, 0.into(), carry),
        "addme" => (a()?, (-1).into(), carry),
        "subfc" | "subfic" => (!a()?, b()?, 1.into()),
        // Compilers spread the carry over a register in this way, whatever that held.
        "subfe" if a()? == b()? => (!dependent_zero(a()?), 0.into(), carry),
        "subfe" => (!a()?, b()?, carry),
        "subfze" => (!a()?, 0.into(), carry),
        "subfme" => (!a()?, (-1).into(), carry),
        _ => return None,
    };
    out.set(T[3], left);
    out.set(T[4], carry);
    out.set(T[5], T[3].get() + right + T[4]);
    let (before, after) = (T[3].get().low(parts.bits), T[5].get().low(parts.bits));
    out.set(CARRY, after.clone().below(before.clone()) | (after.equals(before) & T[4]));
    Some(T[5].get())
}

/// The carry says that a negative value lost a bit that was set.
fn carrying_shift(name: &str, parts: &Parts, out: &mut Decoded) -> Option<Expr> {
    let (bits, count_bits) = match name {
        "sraw" | "srawi" => (32, 6),
        "srad" | "sradi" => (64, 7),
        _ => return None,
    };
    let (shifted, count) = (source(parts, 1)?.signed(bits), source(parts, 2)?.low(count_bits));
    out.set(T[3], shifted.clone().shr_signed(count.clone()));
    out.set(CARRY, shifted.clone().bit(63) & (T[3].get() << count).differs(shifted));
    Some(T[3].get())
}

fn product(name: &str, parts: &Parts) -> Option<Expr> {
    let (a, b) = (source(parts, 1)?, source(parts, 2)?);
    // The upper half is undefined, where a program has one.
    let word = |result: Expr| match parts.bits {
        32 => result,
        _ => Expr::Unknown.with(mask(32), result),
    };
    Some(match name {
        "mulli" | "mulld" => a * b,
        "mullw" => a.signed(32) * b.signed(32),
        "maddld" => a * b + source(parts, 3)?,
        "mulhw" => word(a.multiply_high(b, Signed, 32)),
        "mulhwu" => word(a.multiply_high(b, Unsigned, 32)),
        "mulhd" => a.multiply_high(b, Signed, 64),
        "mulhdu" => a.multiply_high(b, Unsigned, 64),
        "divw" => word(division(a, b, Signed, 32, Expr::divide)),
        "divwu" => word(division(a, b, Unsigned, 32, Expr::divide)),
        "divd" => division(a, b, Signed, 64, Expr::divide),
        "divdu" => division(a, b, Unsigned, 64, Expr::divide),
        "modsw" => word(division(a, b, Signed, 32, Expr::remainder)),
        "moduw" => word(division(a, b, Unsigned, 32, Expr::remainder)),
        "modsd" => division(a, b, Signed, 64, Expr::remainder),
        "modud" => division(a, b, Unsigned, 64, Expr::remainder),
        _ => return None,
    })
}

/// The result is undefined if the quotient does not fit.
fn division(
    a: Expr,
    b: Expr,
    sign: Sign,
    bits: u32,
    operation: fn(Expr, Expr, Sign, u32) -> Expr,
) -> Expr {
    let result = operation(a.clone(), b.clone(), sign, bits);
    match sign {
        Unsigned => result,
        Signed => (a.signed(bits).equals(-1 << (bits - 1)) & b.signed(bits).equals(-1))
            .select(Expr::Unknown, result),
    }
}

/// Puts `lane` of each group of so many bits, given the position of its lowest, in its place.
pub fn lanes(bits: u32, lane: impl Fn(i64) -> Expr) -> Expr {
    let placed = |at| lane(at).low(bits) << at;
    (1..64 / bits).fold(placed(0), |all, index| all | placed(i64::from(index * bits)))
}

fn logic(name: &str, parts: &Parts) -> Option<Expr> {
    let (a, b) = (source(parts, 1)?, || source(parts, 2));
    let each =
        |bits, operation: fn(Expr, u32) -> Expr| lanes(bits, |at| operation(a.clone() >> at, bits));
    let parity = |group: Expr, bits| (group & 0x0101_0101_0101_0101).count_ones(bits) & 1;
    Some(match name {
        "mr" => a,
        "not" => !a,
        "and" | "andi" => a & b()?,
        "or" | "ori" => a | b()?,
        "xor" if a == b()? => dependent_zero(a),
        "xor" | "xori" => a ^ b()?,
        "andis" => a & (b()? << 16),
        "oris" => a | (b()? << 16),
        "xoris" => a ^ (b()? << 16),
        "andc" => a & !b()?,
        "orc" => a | !b()?,
        "nand" => !(a & b()?),
        "nor" => !(a | b()?),
        "eqv" => !(a ^ b()?),
        "extsb" => a.signed(8),
        "extsh" => a.signed(16),
        "extsw" => a.signed(32),
        "extswsli" => a.signed(32) << b()?,
        "cntlzw" => a.leading_zeros(32),
        "cntlzd" => a.leading_zeros(64),
        "cnttzw" => a.trailing_zeros(32),
        "cnttzd" => a.trailing_zeros(64),
        "popcntb" => each(8, Expr::count_ones),
        "popcntw" => each(32, Expr::count_ones),
        "popcntd" => a.count_ones(64),
        "prtyw" => each(32, parity),
        "prtyd" => parity(a, 64),
        "brh" => each(16, Expr::swap_bytes),
        "brw" => each(32, Expr::swap_bytes),
        "brd" => a.swap_bytes(64),
        "cmpb" => {
            let difference = a ^ b()?;
            lanes(8, |at| (difference.clone() >> at).low(8).differs(0) - 1)
        }
        "slw" | "slwi" => (a << b()?.low(6)).low(32),
        "srw" | "srwi" => a.low(32) >> b()?.low(6),
        "sld" | "sldi" => a << b()?.low(7),
        "srd" | "srdi" => a >> b()?.low(7),
        _ => return None,
    })
}

/// The manual's MASK: bits `first` to `last`, counted from the top of 64 and wrapping round.
fn ones(first: u32, last: u32) -> Option<u64> {
    let (from_first, after_last) =
        (mask(64u32.checked_sub(first)?), mask(63u32.checked_sub(last)?));
    Some(if first <= last { from_first & !after_last } else { from_first | !after_last })
}

fn rotation(name: &str, parts: &Parts) -> Option<Expr> {
    let (a, b, at) = (source(parts, 1)?, source(parts, 2)?, |index| parts.position(index));
    let (word, doubleword) = (a.clone().rotate_left(b.clone(), 32), a.clone().rotate_left(b, 64));
    let old = || source(parts, 0);
    let up_to = |index| 63u32.checked_sub(at(index)?);
    let (bits, field) = match name {
        "rotlw" | "rotlwi" => return Some(word),
        "rotld" | "rotldi" => return Some(doubleword),
        "clrlwi" => (a, ones(32 + at(2)?, 63)?),
        "clrldi" => (a, ones(at(2)?, 63)?),
        "clrrwi" => (a, ones(32, up_to(2)?)?),
        "clrrdi" => (a, ones(0, up_to(2)?)?),
        "rlwinm" | "rlwnm" | "rlwimi" => {
            let field = ones(32 + at(3)?, 32 + at(4)?)?;
            // A mask that wraps takes in the upper half, where the rotated word comes again.
            (if field >> 32 == 0 { word } else { word.clone() << 32 | word }, field)
        }
        "rldicl" | "rldcl" => (doubleword, ones(at(3)?, 63)?),
        "rldicr" | "rldcr" => (doubleword, ones(0, at(3)?)?),
        "rldic" | "rldimi" => (doubleword, ones(at(3)?, up_to(2)?)?),
        _ => return None,
    };
    let inserts = matches!(name, "rlwimi" | "rldimi");
    Some(if inserts { old()?.with(field, bits) } else { bits & Expr::Const(field) })
}
