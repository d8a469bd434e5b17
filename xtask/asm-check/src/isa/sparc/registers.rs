//! Registers and operands. The SPARC Architecture Manual, version 9, chapter 5 and appendix G.

use crate::isa::operands::{number, numbered};
use crate::isa::{Expr, Parts, Reg};

pub const THREAD: Reg = Reg(7);
pub const STACK: Reg = Reg(14);
pub const LINK: Reg = Reg(15);
pub const CALLERS_LINK: Reg = Reg(31);
/// The three words from which `%icc` and `%xcc` follow.
pub const FLAGS: [Reg; 3] = [Reg(32), Reg(33), Reg(34)];
/// The upper half of a 32-bit product or dividend.
pub const Y: Reg = Reg(35);
/// What Linux puts in both carries.
pub const CALL_FAILED: Reg = Reg(36);
/// Nothing sets it, so it stands for what a new window's registers hold.
pub const UNSET: Reg = Reg(37);
/// Each of the 64 holds 32 bits, and a double takes two.
const FIRST_FLOATING: u8 = 38;
pub const COUNT: u8 = FIRST_FLOATING + 64;

/// An integer register.
pub fn register(name: &str) -> Option<Reg> {
    let mut banks = ["%g", "%o", "%l", "%i"].into_iter().zip([0, 8, 16, 24]);
    match name {
        "%g0" => Some(Reg::SINK),
        "%sp" => Some(STACK),
        "%fp" => Some(Reg(30)),
        _ => banks.find_map(|(bank, first)| Some(Reg(first + numbered(name, bank, 8)?))),
    }
}

/// The registers that make up a floating-point operand of so many bytes, the highest bits first.
pub fn floating(name: &str, bytes: u32) -> Option<Vec<Reg>> {
    let count = (bytes / 4) as u8;
    let first = numbered(name, "%f", 64).filter(|first| first.is_multiple_of(count))?;
    Some((first..first + count).map(|number| Reg(FIRST_FLOATING + number)).collect())
}

/// A register, a number, or the sum of two.
pub fn value(operand: &str) -> Option<Expr> {
    let single = |text: &str| match register(text.trim()) {
        Some(Reg::SINK) => Some(0.into()),
        Some(register) => Some(register.get()),
        None => number(text).map(Expr::from),
    };
    match operand.split_once('+') {
        Some((left, right)) => Some(single(left)? + single(right)?),
        None => single(operand),
    }
}

pub fn value_at(parts: &Parts, index: usize) -> Option<Expr> {
    value(parts.operand(index)?)
}

/// The destination comes last.
pub fn destination(parts: &Parts) -> Option<Reg> {
    register(parts.operands.last()?)
}
