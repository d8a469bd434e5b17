//! The floating-point and vector registers: moves exactly, and arithmetic as any value. Principles
//! of Operation, chapters 9, 19 and 21.

use super::operands::{
    CODE, FIRST_FLOATING, Field, HIGH, VECTORS, WHOLE, WORD, address_at, general_at,
};
use crate::isa::operands::numbered;
use crate::isa::{Access, Decoded, Expr, Parts, Reg, T, mask};

/// The left and right halves of a vector register.
fn halves(number: u8) -> [Reg; 2] {
    [0, VECTORS].map(|half| Reg(FIRST_FLOATING + half + number))
}

fn vector_at(parts: &Parts, index: usize) -> Option<[Reg; 2]> {
    numbered(parts.operand(index)?, "%v", VECTORS).map(halves)
}

fn floating_at(parts: &Parts, index: usize) -> Option<[Reg; 2]> {
    numbered(parts.operand(index)?, "%f", 16).map(halves)
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if parts.mnemonic.starts_with('v') { vector(parts, out) } else { floating(parts, out) }
}

/// A short number lies in the left half of its register.
fn floating(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let register = |index| Some(floating_at(parts, index)?[0]);
    let (field, value) = match parts.mnemonic {
        "std" | "stdy" => return WHOLE.write(parts, 1, register(0)?.get(), out),
        "ste" | "stey" => return HIGH.write(parts, 1, HIGH.of(register(0)?), out),
        "lgdr" => return WHOLE.write(parts, 0, register(1)?.get(), out),
        "ld" | "ldy" | "ldgr" => (WHOLE, WHOLE.read(parts, 1, out)?),
        "le" | "ley" => (HIGH, HIGH.read(parts, 1, out)?),
        "lde" => (WHOLE, HIGH.read(parts, 1, out)? << 32),
        "ldr" => (WHOLE, register(1)?.get()),
        "ler" => (HIGH, HIGH.of(register(1)?)),
        "lzdr" => (WHOLE, 0.into()),
        "lzer" => (HIGH, 0.into()),
        _ => return arithmetic(parts, out),
    };
    set_floating(parts, field, value, out)
}

/// The rest of the vector register is then unpredictable.
fn set_floating(parts: &Parts, field: Field, value: Expr, out: &mut Decoded) -> Option<()> {
    let [left, right] = floating_at(parts, 0)?;
    field.set(out, left, value);
    out.set(right, Expr::Unknown);
    Some(())
}

fn arithmetic(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let name = parts.mnemonic;
    match name {
        "adb" | "sdb" | "mdb" | "ddb" | "cdb" | "kdb" => drop(WHOLE.read(parts, 1, out)?),
        "aeb" | "seb" | "meeb" | "deb" | "ceb" | "keb" | "ldeb" => drop(HIGH.read(parts, 1, out)?),
        _ => {}
    }
    // Whether it sets the condition code, and whether it has a result.
    let (sets_code, has_result) = match name.trim_end_matches('r') {
        "adb" | "aeb" | "sdb" | "seb" | "ltdb" | "lteb" | "lcdb" | "lceb" | "lpdb" | "lpeb" => {
            (true, true)
        }
        "cdb" | "ceb" | "kdb" | "keb" => (true, false),
        "mdb" | "meeb" | "ddb" | "deb" | "ldeb" | "ledb" | "cdfb" | "cdgb" | "cefb" | "cegb"
        | "cdlfb" | "cdlgb" | "celfb" | "celgb" | "lcdf" | "lpdf" | "lndf" => (false, true),
        "cfdb" | "cfeb" | "clfdb" | "clfeb" => return to_integer(parts, WORD, out),
        "cgdb" | "cgeb" | "clgdb" | "clgeb" => return to_integer(parts, WHOLE, out),
        _ => return None,
    };
    if sets_code {
        out.set(CODE, Expr::Unknown.low(2));
    }
    if has_result { set_floating(parts, WHOLE, Expr::Unknown, out) } else { Some(()) }
}

fn to_integer(parts: &Parts, field: Field, out: &mut Decoded) -> Option<()> {
    out.set(CODE, Expr::Unknown.low(2));
    field.write(parts, 0, Expr::Unknown, out)
}

/// A vector is moved as two doublewords: the manual promises no more.
fn vector(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let both = |operator: fn(Expr, Expr) -> Expr| {
        let (a, b) = (vector_at(parts, 1)?, vector_at(parts, 2)?);
        Some([0, 1].map(|half| operator(a[half].get(), b[half].get())))
    };
    let values = match parts.mnemonic {
        "vl" | "vst" => return transfer(parts, 0, 1, out),
        "vlm" | "vstm" => return transfer(parts, 1, 2, out),
        "vlr" => vector_at(parts, 1)?.map(Reg::get),
        "vzero" => [0.into(), 0.into()],
        "vone" => [(-1).into(), (-1).into()],
        "vgbm" => {
            let chosen = parts.number(1)?;
            let byte = |half: i64, at: i64| (half >> at & 1) * (0xff << (8 * at));
            [chosen >> 8, chosen].map(|half| (0..8).fold(0, |all, at| all | byte(half, at)).into())
        }
        "vlvgp" => [general_at(parts, 1)?.get(), general_at(parts, 2)?.get()],
        "vn" => both(|a, b| a & b)?,
        "vo" => both(|a, b| a | b)?,
        "vx" => both(|a, b| a ^ b)?,
        _ => return elements(parts, out),
    };
    for (half, value) in vector_at(parts, 0)?.into_iter().zip(values) {
        out.set(half, value);
    }
    Some(())
}

/// From the first operand's register to that of the one at `last_at`.
fn transfer(parts: &Parts, last_at: usize, address: usize, out: &mut Decoded) -> Option<()> {
    let number = |index| numbered(parts.operand(index)?, "%v", VECTORS);
    let (numbers, address) = (number(0)?..=number(last_at)?, address_at(parts, address)?);
    if !(1..=16).contains(&numbers.len()) {
        out.illegal("it must name from 1 to 16 vector registers, in order");
    }
    for (offset, half) in (0..).step_by(8).zip(numbers.flat_map(halves)) {
        let access = Access::plain(address.clone() + offset, 8);
        if parts.mnemonic.starts_with("vst") {
            out.store(half, access);
        } else {
            let loaded = out.load(access);
            out.set(half, loaded);
        }
    }
    Some(())
}

/// Those whose last letter gives the size of an element.
fn elements(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (name, letter) = parts.mnemonic.split_at_checked(parts.mnemonic.len() - 1)?;
    let bits = 8 << ["b", "h", "f", "g"].iter().position(|&size| size == letter)?;
    let size = Field { bits, shift: 0 };
    // The third operand counts from the left.
    let element = |vector_index| {
        let start = u32::try_from(parts.number(2)?).ok()?.checked_mul(bits)?;
        let half = *vector_at(parts, vector_index)?.get(start as usize / 64)?;
        Some((half, Field { bits, shift: 64 - bits - start % 64 }))
    };
    let of_element = |vector_index| element(vector_index).map(|(half, field)| field.of(half));
    let value = match name {
        "vlgv" => return WHOLE.write(parts, 0, of_element(1)?, out),
        "vste" => return size.write(parts, 1, of_element(0)?, out),
        "vle" | "vlvg" | "vlrep" => size.read(parts, 1, out)?,
        "vlei" | "vrepi" => parts.number(1)?.into(),
        "vrep" => of_element(1)?,
        _ => return None,
    };
    if name.contains("rep") {
        out.set(T[2], value.low(bits) * Expr::Const(u64::MAX / mask(bits)));
        vector_at(parts, 0)?.into_iter().for_each(|half| out.set(half, T[2]));
    } else {
        let (half, field) = element(0)?;
        field.set(out, half, value);
    }
    Some(())
}
