//! The floating-point registers: moves and VIS's integer operations exactly, and arithmetic as any
//! value. Oracle SPARC Architecture 2015, chapter 7.

use super::conditions::of_move;
use super::registers::{destination, floating, value_at};
use crate::isa::{Decoded, Expr, Parts, T};

/// An operand of 4 or 8 bytes.
pub fn read(name: &str, bytes: u32) -> Option<Expr> {
    let words = floating(name, bytes)?.into_iter().map(|word| word.get().low(32));
    words.reduce(|high, low| (high << 32) | low)
}

pub fn write(out: &mut Decoded, name: &str, bytes: u32, value: Expr) -> Option<()> {
    out.set(T[2], value);
    for (shift, word) in [0, 32].into_iter().zip(floating(name, bytes)?.into_iter().rev()) {
        out.set(word, (T[2].get() >> shift).low(32));
    }
    Some(())
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (first, last) = (parts.operand(0)?, parts.operands.last()?);
    match parts.mnemonic {
        "movdtox" => out.set(destination(parts)?, read(first, 8)?),
        "movstouw" => out.set(destination(parts)?, read(first, 4)?),
        "movstosw" => out.set(destination(parts)?, read(first, 4)?.signed(32)),
        "movxtod" => write(out, last, 8, value_at(parts, 0)?)?,
        "movwtos" => write(out, last, 4, value_at(parts, 0)?)?,
        "fcmps" | "fcmpd" | "fcmpes" | "fcmped" => {}
        "fitos" | "fxtos" | "fdtos" | "fstoi" | "fdtoi" => write(out, last, 4, Expr::Unknown)?,
        "fitod" | "fxtod" | "fstod" | "fstox" | "fdtox" => write(out, last, 8, Expr::Unknown)?,
        _ => {
            let (bytes, result) = bitwise_or_arithmetic(parts)
                .or_else(|| partitioned(parts))
                .or_else(|| conditional_move(parts))?;
            write(out, last, bytes, result)?;
        }
    }
    Some(())
}

fn bytes_of(letter: &str) -> Option<u32> {
    match letter {
        "s" => Some(4),
        "d" => Some(8),
        _ => None,
    }
}

/// Like the next two, it gives the result's size and its value.
fn bitwise_or_arithmetic(parts: &Parts) -> Option<(u32, Expr)> {
    let (name, letter) = parts.mnemonic.split_at_checked(parts.mnemonic.len().checked_sub(1)?)?;
    let bytes = bytes_of(letter)?;
    let (a, b) = (|| read(parts.operand(0)?, bytes), || read(parts.operand(1)?, bytes));
    let sign = Expr::Const(1 << (8 * bytes - 1));
    let result = match name {
        "fzero" => 0.into(),
        "fone" => (-1).into(),
        "fmov" | "fsrc1" | "fsrc2" => a()?,
        "fnot1" | "fnot2" => !a()?,
        "fneg" => a()? ^ sign,
        "fabs" => a()? & !sign,
        "fand" => a()? & b()?,
        "fnand" => !(a()? & b()?),
        "fandnot1" => !a()? & b()?,
        "fandnot2" => a()? & !b()?,
        "for" => a()? | b()?,
        "fnor" => !(a()? | b()?),
        "fornot1" => !a()? | b()?,
        "fornot2" => a()? | !b()?,
        "fxor" => a()? ^ b()?,
        "fxnor" => !(a()? ^ b()?),
        "fadd" | "fsub" | "fmul" | "fdiv" | "fsqrt" | "fmadd" | "fmsub" => Expr::Unknown,
        _ => return None,
    };
    Some((bytes, result))
}

/// Such as `fpadd16s`.
fn partitioned(parts: &Parts) -> Option<(u32, Expr)> {
    let (name, shape) = parts.mnemonic.split_at_checked(5)?;
    let (bits, bytes) = match shape {
        "8" => (8, 8),
        "16" => (16, 8),
        "16s" => (16, 4),
        "32" => (32, 8),
        "32s" => (32, 4),
        "64" => (64, 8),
        _ => return None,
    };
    let combine: fn(Expr, Expr) -> Expr = match name {
        "fpadd" => |a, b| a + b,
        "fpsub" => |a, b| a - b,
        _ => return None,
    };
    let (a, b) = (read(parts.operand(0)?, bytes)?, read(parts.operand(1)?, bytes)?);
    let lane = |shift: i64| combine(a.clone() >> shift, b.clone() >> shift).low(bits) << shift;
    let lanes = (0..i64::from(8 * bytes)).step_by(bits as usize).map(lane);
    Some((bytes, lanes.reduce(|all, lane| all | lane)?))
}

/// Such as `fmovdne` and `fmovrslz`.
fn conditional_move(parts: &Parts) -> Option<(u32, Expr)> {
    let [tested, moved, kept] = parts.operands[..] else { return None };
    let rest = parts.mnemonic.strip_prefix("fmov")?;
    let (kind, rest) = rest.split_at(usize::from(rest.starts_with('r')));
    let (letter, condition) = rest.split_at_checked(1)?;
    let (bytes, is_met) = (bytes_of(letter)?, of_move(&format!("{kind}{condition}"), tested)?);
    Some((bytes, is_met.select(read(moved, bytes)?, read(kept, bytes)?)))
}
