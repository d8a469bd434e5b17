//! Testing, counting and picking out bits. Intel SDM, volume 2.

use super::operands::{Operand, Sized};
use super::registers::ODD_PARITY;
use super::status;
use crate::isa::flags::{CARRY, NEGATIVE, OVERFLOW, ZERO};
use crate::isa::{Expr, T};

pub fn test(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let ("bt" | "bts" | "btr" | "btc", [index, place]) = (name, operands) else { return None };
    let (bits, position) = (sized.bits, sized.keep(index));
    let place = &match (index, place) {
        // A register's index has a sign, and reaches any word. An immediate wraps round.
        (Operand::Register(_), Operand::Memory(address)) => {
            let words = position.clone().signed(bits).shr_signed(i64::from(bits.ilog2()));
            Operand::Memory(address.clone() + words * i64::from(bits / 8))
        }
        _ => place.clone(),
    };
    let chosen = Expr::from(1) << (position & i64::from(bits - 1));
    let old = match name {
        "bts" => sized.modify(place, |old| Some(old | chosen.clone()))?,
        "btr" => sized.modify(place, |old| Some(old & !chosen.clone()))?,
        "btc" => sized.modify(place, |old| Some(old ^ chosen.clone()))?,
        _ => sized.read(place),
    };
    status::set_carry(sized.out, (old & chosen).differs(0));
    status::leave_undefined(sized.out, &[NEGATIVE, ODD_PARITY, OVERFLOW]);
    Some(())
}

pub fn count(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let [from, Operand::Register(to)] = operands else { return None };
    let (bits, value) = (sized.bits, sized.keep(from));
    let (out, is_zero) = (&mut *sized.out, value.clone().equals_zero());
    match name {
        "popcnt" => {
            to.set(out, value.count_ones(bits));
            status::only_zero_and_carry(out, is_zero, 0.into());
        }
        "lzcnt" => {
            to.set(out, value.leading_zeros(bits));
            status::only_zero_and_carry(out, to.get().equals_zero(), is_zero);
            status::leave_undefined(out, &[NEGATIVE, ODD_PARITY, OVERFLOW]);
        }
        // It is `rep bsf` to a CPU without BMI1, so only what the two agree on is known.
        "tzcnt" => {
            let width = i64::from(bits);
            let of_zero = to.get().equals(width).select(width, Expr::Unknown);
            to.set(out, is_zero.select(of_zero, value.trailing_zeros(bits)));
            status::leave_undefined(out, &status::ALL);
        }
        // With no bit to find, the register keeps its value, though some CPUs clear its upper half.
        "bsf" | "bsr" => {
            let position = match name {
                "bsf" => value.trailing_zeros(bits),
                _ => Expr::from(i64::from(bits - 1)) - value.leading_zeros(bits),
            };
            out.set(T[2], is_zero.clone().select(to.register.get() >> 32, 0));
            to.set(out, is_zero.clone().select(to.get(), position));
            if (bits, sized.word_bits) == (32, 64) {
                let upper = T[2].get().equals_zero().select(0, Expr::Unknown) << 32;
                out.set(to.register, upper | to.register);
            }
            out.set(ZERO, is_zero);
            status::leave_undefined(out, &[NEGATIVE, ODD_PARITY, CARRY, OVERFLOW]);
        }
        _ => return None,
    }
    Some(())
}

/// BMI1 and BMI2.
pub fn manipulate(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let bits = sized.bits;
    let below = |position: Expr| (Expr::from(1) << position) - 1;
    let (result, carry) = match (name, operands) {
        ("andn", [from, inverted, _]) => (sized.keep(from) & !sized.read(inverted), 0.into()),
        ("blsi" | "blsr" | "blsmsk", [from, _]) => {
            let value = sized.keep(from);
            let (less, is_zero) = (value.clone() - 1, value.clone().equals_zero());
            match name {
                "blsi" => (value & !less, is_zero ^ 1),
                "blsr" => (value & less, is_zero),
                _ => (value ^ less, is_zero),
            }
        }
        ("bzhi", [index, from, _]) => {
            let index = sized.keep(index).low(8);
            (sized.read(from) & below(index.clone()), index.below(i64::from(bits)) ^ 1)
        }
        ("bextr", [field, from, _]) => {
            let field = sized.keep(field);
            let (start, length) = (field.clone().low(8), (field >> 8).low(8));
            ((sized.read(from) >> start) & below(length), 0.into())
        }
        _ => return None,
    };
    sized.out.set(T[2], result);
    sized.write(operands.last()?, T[2].get())?;
    status::of_logic(sized.out, T[2].get(), bits);
    status::set_carry(sized.out, carry);
    let undefined: &[_] = if name == "bextr" { &[ODD_PARITY, NEGATIVE] } else { &[ODD_PARITY] };
    status::leave_undefined(sized.out, undefined);
    Some(())
}
