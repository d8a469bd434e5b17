//! Integer arithmetic and logic. Intel SDM, volume 2.

use super::operands::{Operand, Sized};
use super::registers::{AX, General, ODD_PARITY};
use super::status;
use crate::isa::flags::{CARRY, NEGATIVE, OVERFLOW, ZERO};
use crate::isa::{Expr, Op, Sign, T};

pub fn basic(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let (to, bits) = (operands.last()?, sized.bits);
    let is_unary = matches!(name, "inc" | "dec" | "neg" | "not");
    let given = match operands {
        // The result is the same, whatever the register held.
        [from, _] if from == to && matches!(name, "xor" | "sub" | "sbb") => {
            sized.write(to, 0.into())?;
            0.into()
        }
        [from, _] if !is_unary => sized.keep(from),
        [_] if is_unary => 1.into(),
        _ => return None,
    };
    let result = |old: Expr| {
        let given = given.clone();
        Some(match name {
            "add" | "inc" => old + given,
            "adc" => old + given + status::carry(),
            "sub" | "dec" => old - given,
            "sbb" => old - given - status::carry(),
            "neg" => Expr::from(0) - old,
            "not" => !old,
            "and" | "test" => old & given,
            "or" => old | given,
            "xor" => old ^ given,
            _ => return None,
        })
    };
    let old = match name {
        "cmp" | "test" => sized.read(to),
        _ => sized.modify(to, result)?,
    };
    let (out, keeps_carry) = (&mut *sized.out, matches!(name, "inc" | "dec"));
    if keeps_carry {
        out.set(T[2], CARRY);
    }
    match name {
        "not" => {}
        "add" | "inc" => status::of_sum(out, old, given, 0.into(), bits),
        "adc" => status::of_sum(out, old, given, status::carry(), bits),
        "sub" | "dec" | "cmp" => status::of_difference(out, old, given, bits),
        "sbb" => status::of_borrowing(out, old, given, bits),
        "neg" => status::of_difference(out, 0.into(), old, bits),
        _ => status::of_logic(out, result(old)?, bits),
    }
    if keeps_carry {
        out.set(CARRY, T[2]);
    }
    Some(())
}

pub fn multiply(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let bits = sized.bits;
    let accumulator = &Operand::Register(General::low(AX, bits));
    let upper = &Operand::Register(General::upper_half(bits));
    let (sign, left, right, low_to, high_to) = match (name, operands) {
        ("mul", [by]) => (Sign::Unsigned, by, accumulator, accumulator, Some(upper)),
        ("imul", [by]) => (Sign::Signed, by, accumulator, accumulator, Some(upper)),
        ("imul", [by, to]) => (Sign::Signed, by, to, to, None),
        ("imul", [by, from, to]) => (Sign::Signed, by, from, to, None),
        ("mulx", [by, low, high]) => (Sign::Unsigned, by, upper, low, Some(high)),
        _ => return None,
    };
    let (left, right) = (sized.keep(left), sized.read(right));
    let [_, _, low, high, ..] = T;
    sized.out.set(low, left.clone() * right.clone());
    sized.out.set(high, left.multiply_high(right, sign, bits));
    sized.write(low_to, low.get())?;
    if let Some(high_to) = high_to {
        sized.write(high_to, high.get())?;
    }
    if name != "mulx" {
        sized.out.set(OVERFLOW, high.get().differs(extension(low.get(), sign, bits)));
        status::set_carry(sized.out, OVERFLOW.get());
        status::leave_undefined(sized.out, &[NEGATIVE, ZERO, ODD_PARITY]);
    }
    Some(())
}

/// The upper half that goes with `low` in a value that fits `low` alone.
fn extension(low: Expr, sign: Sign, bits: u32) -> Expr {
    if sign == Sign::Signed { low.signed(bits).shr_signed(63) } else { 0.into() }
}

pub fn divide(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let (sign, divisor) = match (name, operands) {
        ("div", [by]) => (Sign::Unsigned, sized.keep(by)),
        ("idiv", [by]) => (Sign::Signed, sized.keep(by)),
        _ => return None,
    };
    let (bits, out) = (sized.bits, &mut *sized.out);
    let (low, high) = (General::low(AX, bits), General::upper_half(bits));
    let [_, _, dividend, quotient, ..] = T;
    let divisor = divisor.extended(sign, bits);
    out.push(Op::Require(divisor.clone().differs(0), "it divides by zero"));
    let is_narrow = high.get().equals(extension(low.get(), sign, bits).low(bits));
    if bits == 64 {
        out.set(dividend, is_narrow.select(low.get(), Expr::Unknown));
    } else {
        out.set(dividend, ((high.get() << i64::from(bits)) | low.get()).extended(sign, 2 * bits));
    }
    out.set(quotient, dividend.get().divide(divisor.clone(), sign, 64));
    let fits = match (sign, bits) {
        (Sign::Unsigned, _) => high.get().below(divisor.clone()),
        (Sign::Signed, 64) => dividend.get().differs(i64::MIN) | divisor.clone().differs(-1),
        (Sign::Signed, _) => quotient.get().signed(bits).equals(quotient),
    };
    out.push(Op::Require(fits, "the quotient does not fit"));
    high.set(out, dividend.get() - quotient.get() * divisor);
    low.set(out, quotient.get());
    status::leave_undefined(out, &status::ALL);
    Some(())
}
