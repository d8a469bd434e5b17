//! MIPS's floating-point registers: moves are exact, and arithmetic gives any value. See "MIPS
//! Architecture for Programmers, Volume I-A", on the FPU's register models.

use super::access::plain;
use super::registers::Operands;
use crate::isa::{Decoded, Expr};

pub(super) fn decode(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let single = |index| Some(operands.floating(index)?.low.get());
    match operands.0.mnemonic {
        "lwc1" | "lwxc1" => {
            let access = plain(operands, operands.address(1)?, 4, out);
            set_single(operands, 0, out.load(access), out)?
        }
        "ldc1" | "ldxc1" => {
            let access = plain(operands, operands.address(1)?, 8, out);
            set_double(operands, 0, out.load(access), out)?
        }
        "swc1" | "swxc1" => {
            let access = plain(operands, operands.address(1)?, 4, out);
            out.store(single(0)?, access)
        }
        "sdc1" | "sdxc1" => {
            let access = plain(operands, operands.address(1)?, 8, out);
            out.store(double(operands, 0)?, access)
        }
        "mfc1" => operands.set(0, single(1)?.signed(32), out)?,
        "mfhc1" => operands.set(0, operands.floating(1)?.high?.get().signed(32), out)?,
        "dmfc1" => operands.set(0, double(operands, 1)?, out)?,
        "cfc1" => operands.set(0, Expr::Unknown, out)?,
        "mtc1" => set_single(operands, 1, operands.value(0)?, out)?,
        "mthc1" => out.set(operands.floating(1)?.high?, operands.value(0)?.low(32)),
        "dmtc1" => set_double(operands, 1, operands.value(0)?, out)?,
        "mov.s" => set_single(operands, 0, single(1)?, out)?,
        "mov.d" => set_double(operands, 0, double(operands, 1)?, out)?,
        _ => arithmetic(operands, out)?,
    }
    Some(())
}

const ARITHMETIC: &str = "add sub mul div abs neg sqrt recip rsqrt madd msub nmadd nmsub \
    cvt round trunc ceil floor movf movt movn movz \
    maddf msubf min max mina maxa rint class sel seleqz selnez";

fn arithmetic(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let format = match operands.0.mnemonic.split('.').collect::<Vec<_>>()[..] {
        // It writes only a condition, and whatever reads one goes both ways.
        ["c", _, "s" | "d"] => return Some(()),
        ["cmp", _, format] => format,
        [name, format, ..] if ARITHMETIC.split(' ').any(|known| known == name) => format,
        _ => return None,
    };
    match format {
        "s" | "w" => set_single(operands, 0, Expr::Unknown, out),
        "d" | "l" => set_double(operands, 0, Expr::Unknown, out),
        _ => None,
    }
}

fn double(operands: &Operands, index: usize) -> Option<Expr> {
    let register = operands.floating(index)?;
    Some((register.high?.get() << 32) | register.low.get().low(32))
}

/// The high half of a 64-bit register is left unpredictable.
fn set_single(operands: &Operands, index: usize, value: Expr, out: &mut Decoded) -> Option<()> {
    let register = operands.floating(index)?;
    out.set(register.low, value.low(32));
    if !operands.pairs_floats() {
        out.set(register.high?, Expr::Unknown);
    }
    Some(())
}

fn set_double(operands: &Operands, index: usize, value: Expr, out: &mut Decoded) -> Option<()> {
    let register = operands.floating(index)?;
    out.set(register.low, value.clone().low(32));
    out.set(register.high?, value >> 32);
    Some(())
}
