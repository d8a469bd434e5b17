//! The registers, and operands that name a general one. Arm ARM (DDI 0487), sections B1.2 and C1.2.
//!
//! x0 to x30 keep their numbers. The lower halves of v0 to v31 follow the stack pointer, and their
//! upper halves follow the flags.

use crate::isa::operands::{number, numbered};
use crate::isa::{Decoded, Expr, Reg, flags};

pub const LINK: Reg = Reg(30);
pub const STACK: Reg = Reg(31);
/// `tpidr_el0`.
pub const THREAD: Reg = Reg(100);

/// From the lowest bit of an `nzcv` field.
pub const FLAGS: [Reg; 4] = [flags::OVERFLOW, flags::CARRY, flags::ZERO, flags::NEGATIVE];

/// The lower and upper halves of a vector register.
pub fn halves(number: u8) -> [Reg; 2] {
    [Reg(32 + number), Reg(68 + number)]
}

pub fn general(name: &str) -> Option<Reg> {
    match name {
        "sp" | "wsp" => Some(STACK),
        "xzr" | "wzr" => Some(Reg::SINK),
        _ => numbered(name, "x", 31).or_else(|| numbered(name, "w", 31)).map(Reg),
    }
}

pub fn bits_of(name: &str) -> u32 {
    if name.starts_with('w') { 32 } else { 64 }
}

/// A general register or an immediate.
pub fn value(operand: &str) -> Option<Expr> {
    match general(operand) {
        Some(Reg::SINK) => Some(0.into()),
        Some(register) => Some(register.get().low(bits_of(operand))),
        None => number(operand).map(Expr::from),
    }
}

/// A value, and the shift or extension that may follow it. The caller cuts it to size.
pub fn modified(operands: &[&str]) -> Option<Expr> {
    let (operand, modifier) = match *operands {
        [operand] => return value(operand),
        [operand, modifier] => (operand, modifier),
        _ => return None,
    };
    let (first, bits) = (value(operand)?, bits_of(operand));
    let (name, by) = modifier.split_once([' ', '#']).unwrap_or((modifier, "0"));
    let by = number(by).filter(|by| (0..64).contains(by))?;
    Some(match name {
        "lsl" => first << by,
        "lsr" => first >> by,
        "asr" => first.signed(bits).shr_signed(by),
        "ror" => first.rotate_left(-by, bits),
        // It shifts ones in.
        "msl" => !(!first << by),
        _ => extended(name, first)? << by,
    })
}

/// `value` after an extension such as `sxtw`.
pub fn extended(name: &str, value: Expr) -> Option<Expr> {
    let (kind, size) = name.split_at_checked(3)?;
    let bits = match size {
        "b" => 8,
        "h" => 16,
        "w" => 32,
        "x" => 64,
        _ => return None,
    };
    match kind {
        "uxt" => Some(value.low(bits)),
        "sxt" => Some(value.signed(bits)),
        _ => None,
    }
}

/// A write to a 32-bit name clears the upper half.
pub fn write(out: &mut Decoded, name: &str, value: Expr) -> Option<()> {
    out.set(general(name)?, value.low(bits_of(name)));
    Some(())
}

pub fn condition(name: &str) -> Option<Expr> {
    match name {
        "al" | "nv" => Some(1.into()),
        _ => flags::condition(name),
    }
}
