//! Integer arithmetic. The SPARC Architecture Manual, version 9, appendices A and G, and Oracle
//! SPARC Architecture 2015 for what VIS 3 and 4 add.

use super::conditions::{Flags, of_move};
use super::registers::{Y, destination, value, value_at};
use crate::isa::{Decoded, Expr, Op, Parts, Sign, T, number};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let zero = || Expr::from(0);
    let (first, last) = (|| value_at(parts, 0), || value(parts.operands.last()?));
    let result = match (parts.mnemonic, &parts.operands[..]) {
        ("cmp", [_, _]) => return operate("subcc", first()?, last()?, out).map(drop),
        ("btst", [_, _]) => return operate("andcc", first()?, last()?, out).map(drop),
        ("tst", [_]) => return operate("orcc", first()?, zero(), out).map(drop),
        ("inc", [_]) => first()? + 1,
        ("dec", [_]) => first()? - 1,
        ("inccc", [_]) => operate("addcc", first()?, 1.into(), out)?,
        ("deccc", [_]) => operate("subcc", first()?, 1.into(), out)?,
        ("mov", [_, _]) => first()?,
        ("clr", [_]) => zero(),
        ("neg", _) => zero() - first()?,
        ("signx", _) => first()?.signed(32),
        ("clruw", _) => first()?.low(32),
        ("popc", _) => first()?.count_ones(64),
        ("lzcnt" | "lzd", _) => first()?.leading_zeros(64),
        ("sethi", [high, _]) => number(high.strip_prefix("%hi(")?.strip_suffix(')')?)?.into(),
        (name, [tested, moved, _]) if name.starts_with("mov") => {
            of_move(&name[3..], tested)?.select(value(moved)?, last()?)
        }
        (name, [left, right, _]) => operate(name, value(left)?, value(right)?, out)?,
        _ => return None,
    };
    out.set(destination(parts)?, result);
    Some(())
}

/// The result of an instruction with two sources. One whose name ends in `cc` sets the codes.
fn operate(name: &str, a: Expr, b: Expr, out: &mut Decoded) -> Option<Expr> {
    let (name, sets_codes) = name.strip_suffix("cc").map_or((name, false), |name| (name, true));
    let carry = |suffix| match suffix {
        "" => Some(0.into()),
        "c" => Some(Flags::KEPT.carry(32)),
        "xc" => Some(Flags::KEPT.carry(64)),
        _ => None,
    };
    Some(match (name.split_at_checked(3), sets_codes) {
        (Some(("add", suffix)), false) => a + b + carry(suffix)?,
        (Some(("sub", suffix)), false) => a - b - carry(suffix)?,
        (Some(("add", suffix)), true) => Flags::KEPT.add(out, a, b, carry(suffix)?),
        (Some(("sub", suffix)), true) => Flags::KEPT.subtract(out, a, b, carry(suffix)?),
        (_, true) => {
            let result = with_plain_codes(name, a, b, out)?;
            Flags::KEPT.of_logic(out, result)
        }
        (_, false) => with_plain_codes(name, a.clone(), b.clone(), out)
            .or_else(|| with_no_codes(name, a, b, out))?,
    })
}

/// Those that clear the carries and the overflows, if they set the codes at all.
fn with_plain_codes(name: &str, a: Expr, b: Expr, out: &mut Decoded) -> Option<Expr> {
    let mut multiply = |sign| {
        out.set(T[2], a.clone().extended(sign, 32) * b.clone().extended(sign, 32));
        out.set(Y, T[2].get() >> 32);
        T[2].get()
    };
    Some(match name {
        "umul" => multiply(Sign::Unsigned),
        "smul" => multiply(Sign::Signed),
        "and" => a & b,
        "andn" => a & !b,
        "or" => a | b,
        "orn" => a | !b,
        "xor" => a ^ b,
        "xnor" => !(a ^ b),
        _ => return None,
    })
}

fn with_no_codes(name: &str, a: Expr, b: Expr, out: &mut Decoded) -> Option<Expr> {
    Some(match name {
        "sll" => a << b.low(5),
        "srl" => a.low(32) >> b.low(5),
        "sra" => a.signed(32).shr_signed(b.low(5)),
        "sllx" => a << b.low(6),
        "srlx" => a >> b.low(6),
        "srax" => a.shr_signed(b.low(6)),
        "mulx" => a * b,
        "umulxhi" => a.multiply_high(b, Sign::Unsigned, 64),
        "udivx" => divide(a, b, Sign::Unsigned, out),
        "sdivx" => divide(a, b, Sign::Signed, out),
        "udiv" => divide_words(a, b, Sign::Unsigned, out),
        "sdiv" => divide_words(a, b, Sign::Signed, out),
        _ => return None,
    })
}

fn divide(dividend: Expr, divisor: Expr, sign: Sign, out: &mut Decoded) -> Expr {
    out.push(Op::Require(divisor.clone(), "a division by zero"));
    dividend.divide(divisor, sign, 64)
}

/// `%y` holds the dividend's upper half, and the quotient saturates at 32 bits.
fn divide_words(low: Expr, divisor: Expr, sign: Sign, out: &mut Decoded) -> Expr {
    let (dividend, divisor) = ((Y.get() << 32) | low.low(32), divisor.extended(sign, 32));
    let limit = match sign {
        Sign::Unsigned => Expr::Const(u32::MAX.into()),
        Sign::Signed => (dividend.clone() ^ divisor.clone())
            .bit(63)
            .select(i64::from(i32::MIN), i64::from(i32::MAX)),
    };
    let quotient = divide(dividend, divisor, sign, out);
    out.set(T[2], quotient);
    T[2].get().extended(sign, 32).equals(T[2]).select(T[2], limit)
}
