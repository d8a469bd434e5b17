//! Exchanges, which are atomic on memory when they are locked. Intel SDM, volume 2.

use super::operands::{Operand, Sized};
use super::registers::{AX, BX, CX, DX, General};
use super::status;
use crate::isa::flags::ZERO;
use crate::isa::{Access, Expr, Op, Reg};

pub fn decode(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let bits = sized.bits;
    match (name, operands) {
        ("xchg", [place @ Operand::Memory(_), register] | [register, place]) => {
            sized.is_locked = true;
            let given = sized.keep(register);
            let old = sized.modify(place, |_| Some(given))?;
            sized.write(register, old)?;
        }
        ("xadd", [register, place]) => {
            let given = sized.keep(register);
            let old = sized.modify(place, |old| Some(old + given.clone()))?;
            status::of_sum(sized.out, old.clone(), given, 0.into(), bits);
            if register != place {
                sized.write(register, old)?;
            }
        }
        ("cmpxchg", [register, place @ Operand::Memory(_)]) => {
            let given = sized.keep(register);
            let old = compare_and_swap(sized, place, AX.get().low(bits), given)?;
            status::of_difference(sized.out, AX.get(), old.clone(), bits);
            report(sized, General::low(AX, bits), old);
        }
        ("cmpxchg8b", [place @ Operand::Memory(_)]) => {
            let pair = |high: Reg, low: Reg| (high.get() << 32) | low.get().low(32);
            sized.bits = 64;
            let old = compare_and_swap(sized, place, pair(DX, AX), pair(CX, BX))?;
            sized.out.set(ZERO, old.clone().equals(pair(DX, AX)));
            report(sized, General::low(DX, 32), old.clone() >> 32);
            report(sized, General::low(AX, 32), old);
        }
        // Too wide to be run, but the rules can see what it is.
        ("cmpxchg16b", [Operand::Memory(address)]) => {
            let is_aligned = address.clone().low(4).equals_zero();
            sized.out.push(Op::Require(is_aligned, "`cmpxchg16b` needs 16-byte alignment"));
            let access = Access::plain(address.clone(), 16);
            if sized.is_locked {
                sized.out.update(access, |_| Some(Expr::Unknown))?;
            } else {
                sized.out.load(access.clone());
                sized.out.store(Expr::Unknown, access);
            }
            sized.out.set(AX, Expr::Unknown);
            sized.out.set(DX, Expr::Unknown);
            status::leave_undefined(sized.out, &[ZERO]);
        }
        _ => return None,
    }
    Some(())
}

/// A compare that fails writes the old value back. That can be seen only if it is not locked.
fn compare_and_swap(sized: &mut Sized, place: &Operand, expected: Expr, new: Expr) -> Option<Expr> {
    match place {
        Operand::Memory(address) if sized.is_locked => {
            let access = Access::plain(address.clone(), sized.bits / 8);
            Some(sized.out.compare_and_swap(access, expected, new))
        }
        _ => sized.modify(place, |old| Some(old.clone().equals(expected).select(new, old))),
    }
}

/// Only a failure writes the register, so a success does not clear its upper half.
fn report(sized: &mut Sized, to: General, found: Expr) {
    if (to.bits, sized.word_bits) == (32, 64) {
        let upper = ZERO.get().select(to.register, 0) & !Expr::from(-1).low(32);
        sized.out.set(to.register, upper | found.low(32));
    } else {
        to.set(sized.out, found);
    }
}
