//! Reading and writing operands, and the shifter. Arm ARM for ARMv7-A (DDI 0406), A2.3 and A8.4.

use crate::isa::arm::registers::{PC, core};
use crate::isa::arm::syntax;
use crate::isa::flags::CARRY;
use crate::isa::{Decoded, Expr, Op, Parts, Reg, number};

pub(super) const MISUSED_PC: &str = "pc is unpredictable as this operand";

/// What an instruction reads as `pc`.
pub(super) fn program_counter(parts: &Parts) -> u64 {
    parts.instruction.address.wrapping_add(if parts.instruction.is_second_set { 4 } else { 8 })
}

/// What a literal's or `adr`'s offset counts from.
pub(super) fn literal_base(parts: &Parts) -> Expr {
    Expr::Const(program_counter(parts) & !3)
}

pub(super) fn read(parts: &Parts, register: Reg) -> Expr {
    if register == PC { Expr::Const(program_counter(parts)) } else { register.get() }
}

pub(super) fn register(parts: &Parts, index: usize) -> Option<Reg> {
    core(parts.operand(index)?)
}

pub(super) fn source(parts: &Parts, index: usize) -> Option<Expr> {
    Some(read(parts, register(parts, index)?))
}

/// For the many instructions that may name `pc` nowhere.
pub(super) fn forbid_pc(parts: &Parts, out: &mut Decoded) {
    if syntax::words(parts.instruction.parts().1).any(|word| core(word) == Some(PC)) {
        out.illegal(MISUSED_PC);
    }
}

/// Sets the register that an operand names, in an instruction that cannot jump.
pub(super) fn write(parts: &Parts, index: usize, value: Expr, out: &mut Decoded) -> Option<()> {
    out.set(register(parts, index)?, value.low(32));
    Some(())
}

/// Checks an address whose lowest bit chooses the instruction set, and returns it.
pub(super) fn interworking(to: Expr, out: &mut Decoded) -> Expr {
    let reason = "a jump to A32 code that is not aligned is unpredictable";
    out.push(Op::Require((to.clone() & 3).differs(2), reason));
    to
}

/// What the shifter gives.
pub(super) struct Shifted {
    pub value: Expr,
    /// With none, the flag stays as it is.
    pub carry: Option<Expr>,
}

impl Shifted {
    pub fn plain(value: Expr) -> Self {
        Self { value, carry: None }
    }

    fn rotated(constant: u32) -> Self {
        Self { value: i64::from(constant).into(), carry: Some(i64::from(constant >> 31).into()) }
    }

    /// Any constant is encoded by a rotation, except a byte and Thumb's repeated bytes.
    fn constant(constant: u32) -> Self {
        let [low, second, ..] = constant.to_le_bytes().map(u32::from);
        match [low, low * 0x0001_0001, second * 0x0100_0100, low * 0x0101_0101].contains(&constant)
        {
            true => Self::plain(i64::from(constant).into()),
            false => Self::rotated(constant),
        }
    }

    /// One place to the right, through the carry.
    pub fn extended_rotation(value: Expr) -> Self {
        Self { value: (value.clone().low(32) >> 1) | (CARRY.get() << 31), carry: Some(value & 1) }
    }
}

/// `value`, shifted by a constant or by a register's low byte.
pub(super) fn shift(parts: &Parts, kind: &str, value: Expr, by: &str) -> Option<Shifted> {
    let count = match core(by) {
        Some(register) => read(parts, register).low(8),
        None => number(by).filter(|count| (0..=32).contains(count))?.into(),
    };
    let by = || count.clone();
    let (unsigned, signed) = (value.clone().low(32), value.signed(32));
    let (value, carry) = match kind {
        "lsl" => (unsigned.clone() << by(), (unsigned << by()).bit(32)),
        "lsr" => (unsigned.clone() >> by(), ((unsigned << 1) >> by()) & 1),
        "asr" => (signed.clone().shr_signed(by()), (signed << 1).shr_signed(by()) & 1),
        "ror" | "ROR" => {
            let rotated = unsigned.rotate_left(Expr::from(0) - by(), 32);
            (rotated.clone(), rotated.bit(31))
        }
        _ => return None,
    };
    let carry = match count {
        Expr::Const(0) => None,
        Expr::Const(_) => Some(carry),
        _ => Some(count.equals_zero().select(CARRY, carry)),
    };
    Some(Shifted { value, carry })
}

/// A constant or a register, with the rotation or shift that may follow it.
pub(super) fn flexible(parts: &Parts, operands: &[&str]) -> Option<Shifted> {
    let (first, rest) = operands.split_first()?;
    let Some(value) = core(first).map(|register| read(parts, register)) else {
        let constant = number(first)? as u32;
        return match rest {
            [] => Some(Shifted::constant(constant)),
            [by] => match u32::try_from(number(by)?).ok()? {
                0 => Some(Shifted::plain(i64::from(constant).into())),
                by => Some(Shifted::rotated(constant.rotate_right(by))),
            },
            _ => None,
        };
    };
    match rest {
        [] => Some(Shifted::plain(value)),
        ["rrx"] => Some(Shifted::extended_rotation(value)),
        [shifted] => {
            let (kind, by) = shifted.split_once(' ')?;
            shift(parts, kind, value, by.trim())
        }
        _ => None,
    }
}
