//! Moves, the stack and strings. Intel SDM, volume 2.
//!
//! Non-temporal stores are left out, since they are not in total store order. So is `std`: the
//! direction flag stays clear, as the psABIs have it at each call.

use super::decode::suffix_bits;
use super::operands::{Operand, Sized, effective_address};
use super::registers::{AX, BP, CX, DI, General, ODD_PARITY, SI, SP};
use super::{arithmetic, status};
use crate::isa::flags::{NEGATIVE, ZERO};
use crate::isa::{Decoded, Expr, Parts};

pub fn copy(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let value = match (name, operands) {
        ("mov" | "movabs", [from, _]) => sized.read(from),
        ("movbe", [from, _]) => sized.read(from).swap_bytes(sized.bits),
        ("bswap", [place]) if sized.bits >= 32 => sized.read(place).swap_bytes(sized.bits),
        ("pop", [_]) => sized.pop(),
        ("push", [from]) => {
            let value = sized.read(from);
            sized.push(value);
            return Some(());
        }
        (_, [_]) => {
            sized.bits = 8;
            status::condition(name.strip_prefix("set")?)?
        }
        // It loads, and clears the upper half, whether or not the condition is met.
        (_, [from, to]) if name.starts_with("cmov") => {
            status::condition(&name[4..])?.select(sized.read(from), sized.read(to))
        }
        (_, [from, Operand::Register(_)]) => {
            let sizes = name.strip_prefix("movz").or(name.strip_prefix("movs"))?;
            let (from_size, to_size) = sizes.split_at_checked(1)?;
            sized.bits = suffix_bits(to_size).and(suffix_bits(from_size))?;
            let value = sized.read(from);
            if name.starts_with("movs") { value.signed(sized.bits) } else { value }
        }
        _ => return None,
    };
    sized.write(operands.last()?, value)
}

/// Those with no operand to read.
pub fn implicit(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let widen =
        |out: &mut Decoded, bits| General::low(AX, 2 * bits).set(out, AX.get().signed(bits));
    let spread_sign = |out: &mut Decoded, bits| {
        General::upper_half(bits).set(out, AX.get().signed(bits).shr_signed(63));
    };
    match parts.mnemonic {
        "lea" | "leal" | "leaq" => {
            // It ignores any segment.
            let address = effective_address(parts.operand(0)?.rsplit(':').next()?, parts)?;
            Sized::new(parts, out).write(&Operand::parse(parts.operand(1)?, parts)?, address)?;
        }
        "leave" => {
            out.set(SP, BP);
            let saved = Sized::new(parts, out).pop();
            out.set(BP, saved);
        }
        "cbtw" => widen(out, 8),
        "cwtl" => widen(out, 16),
        "cltq" => widen(out, 32),
        "cwtd" => spread_sign(out, 16),
        "cltd" => spread_sign(out, 32),
        "cqto" => spread_sign(out, 64),
        "clc" => status::set_carry(out, 0.into()),
        "stc" => status::set_carry(out, 1.into()),
        "cmc" => status::set_carry(out, status::carry() ^ 1),
        "cld" => {}
        "lahf" => {
            let (auxiliary, parity) = (status::undefined(), ODD_PARITY.get() ^ 1);
            let upper = (NEGATIVE.get() << 7) | (ZERO.get() << 6) | (auxiliary << 4);
            General::upper_half(8).set(out, upper | (parity << 2) | 2 | status::carry());
        }
        "sahf" => {
            out.set(NEGATIVE, AX.get().bit(15));
            out.set(ZERO, AX.get().bit(14));
            out.set(ODD_PARITY, AX.get().bit(10) ^ 1);
            status::set_carry(out, AX.get().bit(8));
        }
        _ => return None,
    }
    Some(())
}

/// One element of a string. With a `rep` prefix it then jumps to itself, as after an interrupt.
pub fn string(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (name, suffix) = parts.mnemonic.split_at_checked(4)?;
    let (pointers, compares): (&[_], _) = match name {
        "stos" => (&[DI], false),
        "lods" => (&[SI], false),
        "movs" => (&[SI, DI], false),
        "scas" => (&[DI], true),
        "cmps" => (&[SI, DI], true),
        _ => return None,
    };
    let operands = Operand::all(parts)?;
    let [from, to] = operands.as_slice() else { return None };
    let bits = match suffix {
        "" => from.register_bits().or(to.register_bits())?,
        _ => suffix_bits(suffix)?,
    };
    let letter = if parts.bits == 64 { 'r' } else { 'e' };
    let endings = [format!(":(%{letter}si)"), format!(":(%{letter}di)")];
    let is_pointer = |text: &&&str| endings.iter().any(|ending| text.ends_with(ending));
    if parts.operands.iter().filter(is_pointer).count() != pointers.len() {
        return None;
    }
    let again = match (parts.instruction.prefixes().collect::<Vec<_>>().as_slice(), compares) {
        ([], _) => None,
        (["rep"], false) => Some(1.into()),
        (["repz"], true) => Some(ZERO.get()),
        (["repnz"], true) => Some(ZERO.get().equals_zero()),
        _ => return None,
    };

    let count = General::low(CX, parts.bits);
    if again.is_some() {
        out.only(count.get().differs(0));
    }
    let mut sized = Sized { bits, ..Sized::new(parts, out) };
    if compares {
        arithmetic::basic("cmp", &operands, &mut sized)?;
    } else {
        copy("mov", &operands, &mut sized)?;
    }
    for &pointer in pointers {
        General::low(pointer, parts.bits).set(out, pointer.get() + i64::from(bits / 8));
    }
    if let Some(again) = again {
        count.set(out, count.get() - 1);
        out.branch(count.get().differs(0) & again, Expr::Const(parts.instruction.address));
    }
    Some(())
}
