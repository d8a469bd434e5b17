//! The vector instructions with which compilers zero, fill and copy. Power ISA book I, chapters 6
//! and 7. An access is two of a doubleword each, as no more is promised to be atomic.

use super::integers::lanes;
use super::memory::{Form, Place, direction};
use super::registers::{base, general, halves};
use crate::isa::{Access, Decoded, Expr, Op, Parts, T};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if let Some((is_store, rest)) = direction(parts.mnemonic) {
        return load_or_store(parts, is_store, rest, out);
    }
    if parts.mnemonic == "mfvsrld" {
        out.set(general(parts.operand(0)?)?, halves(parts.operand(1)?)?[1]);
        return Some(());
    }
    let [upper, lower] = halves(parts.operand(0)?)?;
    out.set(T[3], result(parts, 0)?);
    out.set(lower, result(parts, 1)?);
    out.set(upper, T[3]);
    Some(())
}

/// The upper doubleword of the result if `half` is 0, and the lower if it is 1.
fn result(parts: &Parts, half: usize) -> Option<Expr> {
    let part = |index, half: usize| Some(halves(parts.operand(index)?)?.get(half)?.get());
    let (a, b) = (|| part(1, half), || part(2, half));
    let integer = |index| Some(general(parts.operand(index)?)?.get());
    let repeated = |bits, value: Expr| lanes(bits, |_| value.clone());
    let element = |bits: u32| {
        let start = parts.position(2)? * bits;
        Some(repeated(bits, part(1, start as usize / 64)? >> i64::from(64 - bits - start % 64)))
    };
    let each = |bits, operation: fn(Expr, Expr) -> Expr| {
        let (a, b) = (a()?, b()?);
        Some(lanes(bits, |at| operation((a.clone() >> at).low(bits), (b.clone() >> at).low(bits))))
    };
    // From both sources, one after the other.
    let shifted = |bytes: u32| {
        let doubleword = |index: usize| part(1 + index / 2, index % 2);
        let (first, by) = (bytes as usize / 8 + half, i64::from(8 * (bytes % 8)));
        Some(doubleword(first)? << by | doubleword(first + 1)? >> (64 - by))
    };
    Some(match parts.mnemonic {
        "vmr" | "xxmr" => a()?,
        "vnot" | "xxlnot" => !a()?,
        "vxor" | "xxlxor" if a()? == b()? => 0.into(),
        "veqv" | "xxleqv" | "vorc" | "xxlorc" if a()? == b()? => (-1).into(),
        "vxor" | "xxlxor" => a()? ^ b()?,
        "veqv" | "xxleqv" => !(a()? ^ b()?),
        "vand" | "xxland" => a()? & b()?,
        "vandc" | "xxlandc" => a()? & !b()?,
        "vnand" | "xxlnand" => !(a()? & b()?),
        "vor" | "xxlor" => a()? | b()?,
        "vorc" | "xxlorc" => a()? | !b()?,
        "vnor" | "xxlnor" => !(a()? | b()?),
        "vaddubm" => each(8, |a, b| a + b)?,
        "vadduhm" => each(16, |a, b| a + b)?,
        "vadduwm" => each(32, |a, b| a + b)?,
        "vaddudm" => a()? + b()?,
        "vsububm" => each(8, |a, b| a - b)?,
        "vsubuhm" => each(16, |a, b| a - b)?,
        "vsubuwm" => each(32, |a, b| a - b)?,
        "vsubudm" => a()? - b()?,
        "vspltisb" | "xxspltib" => repeated(8, parts.number(1)?.into()),
        "vspltish" => repeated(16, parts.number(1)?.into()),
        "vspltisw" | "xxspltiw" => repeated(32, parts.number(1)?.into()),
        "vspltb" => element(8)?,
        "vsplth" => element(16)?,
        "vspltw" | "xxspltw" => element(32)?,
        "xxspltd" => element(64)?,
        "mtvsrws" => repeated(32, integer(1)?),
        "mtvsrdd" if half == 0 => base(parts.operand(1)?)?,
        "mtvsrdd" => integer(2)?,
        "xxswapd" => part(1, 1 - half)?,
        "xxmrghd" => part(1 + half, 0)?,
        "xxmrgld" => part(1 + half, 1)?,
        "xxpermdi" => part(1 + half, parts.position(3)? as usize >> (1 - half) & 1)?,
        "vsldoi" => shifted(parts.position(3)?)?,
        "xxsldwi" => shifted(4 * parts.position(3)?)?,
        _ => return None,
    })
}

fn load_or_store(parts: &Parts, is_store: bool, rest: &str, out: &mut Decoded) -> Option<()> {
    // The bytes of each element, which come in order whatever the endianness.
    let (element, form) = match rest {
        "xv" if parts.mnemonic.starts_with('p') => (16, Form::Prefixed),
        "xv" => (16, Form::Displaced),
        "vx" | "vxl" | "xvx" => (16, Form::Indexed),
        "xvd2x" | "xvdsx" => (8, Form::Indexed),
        "xvw4x" => (4, Form::Indexed),
        _ => return None,
    };
    let mut data = halves(parts.operand(0)?)?;
    let address = Place::new(parts, form, out)?.address;
    if rest == "xvdsx" {
        out.push(Op::Load(data[0], Access::plain(address, 8)));
        out.set(data[1], data[0]);
        return Some(());
    }
    // AltiVec ignores the low bits.
    let address = if rest.starts_with('v') { address & -16 } else { address };
    let is_little_endian = !parts.instruction.is_big_endian;
    if is_little_endian && element == 16 {
        data.reverse();
    }
    let ordered = |value: Expr| match is_little_endian && element == 4 {
        true => value.rotate_left(32, 64),
        false => value,
    };
    for (offset, half) in [0, 8].into_iter().zip(data) {
        let access = Access::plain(address.clone() + offset, 8);
        if is_store {
            out.store(ordered(half.get()), access);
        } else {
            let loaded = out.load(access);
            out.set(half, ordered(loaded));
        }
    }
    Some(())
}
