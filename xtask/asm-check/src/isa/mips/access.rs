//! MIPS's loads, stores and atomics. See "MIPS Architecture for Programmers, Volume II-A", and
//! for `laa` and its kin Cavium's "OCTEON II Hardware Reference Manual".

use super::flags::is_release_6;
use super::registers::Operands;
use crate::isa::operands::width;
use crate::isa::{Access, Decoded, Expr, Op, Sign, T, mask};
use crate::memory_model::Marks;

pub(super) fn decode(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let mnemonic = operands.0.mnemonic;
    let size = || width(mnemonic.get(1..2)?);
    let exclusive = || {
        let bytes = if mnemonic.ends_with('d') { 8 } else { 4 };
        Some(Access::marked(operands.address(1)?, bytes, Marks::EXCLUSIVE))
    };
    match mnemonic {
        "lb" | "lh" | "lw" | "ld" | "lbx" | "lhx" | "lwx" | "ldx" => {
            load(operands, operands.address(1)?, size()?, Sign::Signed, out)
        }
        "lbu" | "lhu" | "lwu" | "lbux" | "lhux" | "lwux" => {
            load(operands, operands.address(1)?, size()?, Sign::Unsigned, out)
        }
        "lwpc" | "ldpc" => load(operands, operands.0.target()?, size()?, Sign::Signed, out),
        "lwupc" => load(operands, operands.0.target()?, 4, Sign::Unsigned, out),
        "sb" | "sh" | "sw" | "sd" => {
            let access = plain(operands, operands.address(1)?, size()?, out);
            out.store(operands.value(0)?, access);
            Some(())
        }
        "ll" | "lld" => {
            let access = exclusive()?;
            let bits = 8 * access.bytes;
            operands.set(0, out.load(access).signed(bits), out)
        }
        "sc" | "scd" => {
            operands.set(0, out.store_conditional(operands.value(0)?, exclusive()?) ^ 1, out)
        }
        "lwl" | "ldl" => load_part(operands, size()?, Side::Left, out),
        "lwr" | "ldr" => load_part(operands, size()?, Side::Right, out),
        "swl" | "sdl" => store_part(operands, size()?, Side::Left, out),
        "swr" | "sdr" => store_part(operands, size()?, Side::Right, out),
        _ => update(operands, out),
    }
}

/// An ordinary access, which must be aligned before release 6.
pub(super) fn plain(operands: &Operands, address: Expr, bytes: u32, out: &mut Decoded) -> Access {
    if bytes > 1 && !is_release_6(operands.0.instruction) {
        let is_aligned = (address.clone() & i64::from(bytes - 1)).equals_zero();
        out.push(Op::Require(is_aligned, "the address is misaligned"));
    }
    Access::plain(address, bytes)
}

fn load(operands: &Operands, from: Expr, bytes: u32, sign: Sign, out: &mut Decoded) -> Option<()> {
    let access = plain(operands, from, bytes, out);
    operands.set(0, out.load(access).extended(sign, 8 * bytes), out)
}

/// Which end of a register goes with the addressed byte. The access runs from there to the edge of
/// the aligned word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

impl Side {
    fn runs_upwards(self, operands: &Operands) -> bool {
        (self == Self::Left) == operands.0.instruction.is_big_endian
    }

    /// How many of a word's `bytes` the access leaves out.
    fn left_out(self, operands: &Operands, address: Expr, bytes: u32) -> Expr {
        (if self.runs_upwards(operands) { address } else { !address }) & i64::from(bytes - 1)
    }
}

fn load_part(operands: &Operands, bytes: u32, side: Side, out: &mut Decoded) -> Option<()> {
    let (address, bits) = (operands.address(1)?, 8 * bytes);
    let shift = side.left_out(operands, address.clone(), bytes) << 3;
    let moved =
        |value| if side == Side::Left { value << shift.clone() } else { value >> shift.clone() };
    let word = out.load(Access::plain(address & -i64::from(bytes), bytes));
    let merged = (operands.value(0)? & !moved(Expr::Const(mask(bits)))) | moved(word);
    operands.set(0, merged.signed(bits), out)
}

/// A byte at a time, since the rest of the word is not written.
fn store_part(operands: &Operands, bytes: u32, side: Side, out: &mut Decoded) -> Option<()> {
    let (address, data) = (operands.address(1)?, operands.value(0)?);
    let step = if side.runs_upwards(operands) { 1 } else { -1 };
    out.set(T[2], side.left_out(operands, address.clone(), bytes));
    for done in 0..i64::from(bytes) {
        let remaining = i64::from(bytes) - done;
        if done > 0 {
            out.only(T[2].get().below(remaining));
        }
        let position = if side == Side::Left { remaining - 1 } else { done };
        out.store(data.clone() >> (8 * position), Access::plain(address.clone() + step * done, 1));
    }
    Some(())
}

/// Octeon's one-instruction atomics, which order nothing.
fn update(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let (name, bytes) = match operands.0.mnemonic.split_at_checked(3)? {
        (name, "") => (name, 4),
        (name, "d") => (name, 8),
        _ => return None,
    };
    let old = out.update(Access::plain(operands.address(1)?, bytes), |old| {
        Some(match name {
            "saa" => old + operands.value(0)?,
            "laa" => old + operands.value(2)?,
            "lai" => old + 1,
            "lad" => old - 1,
            "law" => operands.value(2)?,
            "las" => (-1).into(),
            "lac" => 0.into(),
            _ => return None,
        })
    })?;
    if name == "saa" { Some(()) } else { operands.set(0, old.signed(8 * bytes), out) }
}
