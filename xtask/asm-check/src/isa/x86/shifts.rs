//! Shifts and rotations. Intel SDM, volume 2.

use super::operands::{Operand, Sized};
use super::registers::ODD_PARITY;
use super::status;
use crate::isa::flags::{CARRY, NEGATIVE, OVERFLOW, ZERO};
use crate::isa::{Expr, T};

pub fn decode(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let (bits, once) = (sized.bits, &Operand::Immediate(1));
    let (by, to) = match (name, operands) {
        ("shl" | "sal" | "shr" | "sar" | "rol" | "ror" | "rcl" | "rcr", [to]) => (once, to),
        ("shl" | "sal" | "shr" | "sar" | "rol" | "ror", [by, to]) => (by, to),
        ("rcl" | "rcr", [by, to]) if by == once => (by, to),
        ("shld" | "shrd", [by, filler, to]) if bits >= 32 => {
            sized.keep(filler);
            (by, to)
        }
        ("shlx" | "shrx" | "sarx" | "rorx", [by, from, to]) => {
            let count = sized.read(by) & i64::from(bits - 1);
            let value = shifted(&name[..3], sized.read(from), count, bits)?;
            return sized.write(to, value);
        }
        _ => return None,
    };
    let [_, _, count, result, ..] = T;
    let given = sized.read(by);
    sized.out.set(count, given & if bits == 64 { 63 } else { 31 });
    let old = sized.modify(to, |old| shifted(name, old, count.get(), bits))?;
    sized.out.set(result, shifted(name, old.clone(), count.get(), bits)?.low(bits));

    let (count, result, width) = (count.get(), result.get(), Expr::from(i64::from(bits)));
    let top = result.clone().bit(bits - 1);
    let last_out = match name {
        "rol" => result.clone(),
        "ror" => top.clone(),
        "shl" | "sal" | "shld" | "rcl" => old.clone() >> (width.clone() - count.clone()),
        "sar" => old.clone().signed(bits) >> (count.clone() - 1),
        _ => old.clone() >> (count.clone() - 1),
    };
    let carry = match name {
        "shl" | "sal" | "shr" => count.clone().below(width).select(last_out, Expr::Unknown),
        _ => last_out,
    };
    let changes_sign = top.clone() ^ old.bit(bits - 1);
    let mut flags = vec![
        (CARRY, !carry & 1),
        (OVERFLOW, count.clone().equals(1).select(changes_sign, status::undefined())),
    ];
    if name.starts_with('s') {
        let (zero, parity) = (result.clone().equals_zero(), status::odd_parity(result));
        flags.extend([(NEGATIVE, top), (ZERO, zero), (ODD_PARITY, parity)]);
    }
    // A count of 0 changes no flag.
    let always_shifts = matches!(by, Operand::Immediate(count) if count & 31 != 0);
    for (flag, value) in flags {
        let value =
            if always_shifts { value } else { count.clone().equals_zero().select(flag, value) };
        sized.out.set(flag, value);
    }
    Some(())
}

/// `T[1]` holds what a double shift brings in.
fn shifted(name: &str, value: Expr, count: Expr, bits: u32) -> Option<Expr> {
    let rest = Expr::from(i64::from(bits)) - count.clone();
    Some(match name {
        "shl" | "sal" => value << count,
        "shr" => value >> count,
        "sar" => value.signed(bits).shr_signed(count),
        "rol" => value.rotate_left(count, bits),
        "ror" => value.rotate_left(rest, bits),
        "rcl" => (value << 1) | status::carry(),
        "rcr" => (value >> 1) | (status::carry() << rest),
        "shld" => (value << count) | (T[1].get() >> rest),
        "shrd" => (value >> count) | (T[1].get() << rest),
        _ => return None,
    })
}
