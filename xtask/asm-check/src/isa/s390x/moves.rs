//! Loads, stores and moves of integers. Principles of Operation, chapter 7.

use super::conditions::{Mask, compared, of_sign};
use super::operands::Source::{Immediate, Signed, Unsigned};
use super::operands::{BYTE, CODE, Field, HALF, HIGH, Source, WHOLE, WORD, address_at, general_at};
use crate::isa::{Access, Decoded, Op, Parts, Reg, Sign, T};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if let Some((to, from)) = load_form(parts.mnemonic) {
        let value = from.read(parts, 1, out)?;
        return to.write(parts, 0, value, out);
    }
    if let Some(from) = store_form(parts.mnemonic) {
        return from.write(parts, 1, from.of(general_at(parts, 0)?), out);
    }
    let first = general_at(parts, 0)?;
    match parts.mnemonic {
        "la" | "lay" | "larl" => out.set(first, address_at(parts, 1)?),
        "lrvh" => reversed(parts, HALF, [1, 0], out)?,
        "lrv" | "lrvr" => reversed(parts, WORD, [1, 0], out)?,
        "lrvg" | "lrvgr" => reversed(parts, WHOLE, [1, 0], out)?,
        "strvh" => reversed(parts, HALF, [0, 1], out)?,
        "strv" => reversed(parts, WORD, [0, 1], out)?,
        "strvg" => reversed(parts, WHOLE, [0, 1], out)?,
        "lm" | "lmy" | "stm" | "stmy" => multiple(parts, WORD, out)?,
        "lmh" | "stmh" => multiple(parts, HIGH, out)?,
        "lmg" | "stmg" => multiple(parts, WHOLE, out)?,
        "icm" | "icmy" | "stcm" | "stcmy" | "clm" | "clmy" => under_mask(parts, WORD, out)?,
        "icmh" | "stcmh" | "clmh" => under_mask(parts, HIGH, out)?,
        name => match name.strip_prefix("lli") {
            Some(letters) => out.set(first, parts.number(1)? << Field::named(letters)?.shift),
            None => load_and_more(parts, first, out).or_else(|| on_condition(parts, first, out))?,
        },
    }
    Some(())
}

/// What is written of the first operand, and what is read of the second.
fn load_form(name: &str) -> Option<(Field, Source)> {
    Some(match name {
        "l" | "ly" | "lr" | "lrl" => (WORD, Unsigned(WORD)),
        "lh" | "lhy" | "lhr" | "lhrl" => (WORD, Signed(HALF)),
        "llh" | "llhr" | "llhrl" => (WORD, Unsigned(HALF)),
        "lb" | "lbr" => (WORD, Signed(BYTE)),
        "llc" | "llcr" => (WORD, Unsigned(BYTE)),
        "lg" | "lgr" | "lgrl" => (WHOLE, Unsigned(WHOLE)),
        "lgf" | "lgfr" | "lgfrl" => (WHOLE, Signed(WORD)),
        "llgf" | "llgfr" | "llgfrl" => (WHOLE, Unsigned(WORD)),
        "lgh" | "lghr" | "lghrl" => (WHOLE, Signed(HALF)),
        "llgh" | "llghr" | "llghrl" => (WHOLE, Unsigned(HALF)),
        "lgb" | "lgbr" => (WHOLE, Signed(BYTE)),
        "llgc" | "llgcr" => (WHOLE, Unsigned(BYTE)),
        "lfh" => (HIGH, Unsigned(WORD)),
        "lhh" => (HIGH, Signed(HALF)),
        "llhh" => (HIGH, Unsigned(HALF)),
        "lbh" => (HIGH, Signed(BYTE)),
        "llch" => (HIGH, Unsigned(BYTE)),
        "ic" | "icy" => (BYTE, Unsigned(BYTE)),
        "mvi" | "mviy" => (BYTE, Immediate),
        "mvhhi" => (HALF, Immediate),
        "lhi" | "mvhi" => (WORD, Immediate),
        "lghi" | "lgfi" | "mvghi" => (WHOLE, Immediate),
        _ => (Field::named(name.strip_prefix("ii")?)?, Immediate),
    })
}

fn store_form(name: &str) -> Option<Field> {
    Some(match name {
        "stc" | "stcy" => BYTE,
        "sth" | "sthy" | "sthrl" => HALF,
        "st" | "sty" | "strl" => WORD,
        "stg" | "stgrl" => WHOLE,
        "stch" => Field { bits: 8, shift: 32 },
        "sthh" => Field { bits: 16, shift: 32 },
        "stfh" => HIGH,
        _ => return None,
    })
}

/// A load that also clears bits, tests, or traps on zero.
fn load_and_more(parts: &Parts, first: Reg, out: &mut Decoded) -> Option<()> {
    let name = parts.mnemonic;
    let (plain, kept) = match name {
        "lt" | "ltr" | "lat" => ("l", -1),
        "ltg" | "ltgr" | "lgat" => ("lg", -1),
        "ltgf" | "ltgfr" => ("lgf", -1),
        "llgfat" => ("llgf", -1),
        "lfhat" => ("lfh", -1),
        "llgt" | "llgtr" | "llgtat" => ("llgf", 0x7fff_ffff),
        "lzrf" => ("l", !0xff),
        "lzrg" => ("lg", !0xff),
        "llzrgf" => ("llgf", !0xff),
        _ => return None,
    };
    let (to, from) = load_form(plain)?;
    let value = from.read(parts, 1, out)?;
    to.set(out, first, value & kept);
    if name.starts_with("lt") {
        out.set(CODE, of_sign(first.get(), to.bits));
    } else if name.ends_with("at") {
        out.only(to.of(first).equals_zero());
        out.push(Op::Trap);
    }
    Some(())
}

fn reversed(parts: &Parts, field: Field, [from, to]: [usize; 2], out: &mut Decoded) -> Option<()> {
    let value = field.read(parts, from, out)?;
    field.write(parts, to, value.swap_bytes(field.bits), out)
}

/// The numbers wrap round from 15 to 0.
fn multiple(parts: &Parts, field: Field, out: &mut Decoded) -> Option<()> {
    let (Reg(first), Reg(last)) = (general_at(parts, 0)?, general_at(parts, 1)?);
    out.set(T[2], address_at(parts, 2)?);
    for step in 0..=last.wrapping_sub(first) % 16 {
        let (register, bytes) = (Reg((first + step) % 16), field.bytes());
        let access = Access::plain(T[2].get() + i64::from(step) * i64::from(bytes), bytes);
        if parts.mnemonic.starts_with("st") {
            out.store(field.of(register), access);
        } else {
            let loaded = out.load(access);
            field.set(out, register, loaded);
        }
    }
    Some(())
}

/// The mask chooses bytes of half a register, which lie side by side in memory.
fn under_mask(parts: &Parts, half: Field, out: &mut Decoded) -> Option<()> {
    let (register, mask) = (general_at(parts, 0)?, parts.number(1)?);
    let positions = (0..4).rev().filter(|position| mask >> position & 1 == 1);
    let chosen: Vec<_> =
        positions.map(|at| Field { bits: 8, shift: half.shift + 8 * at }).collect();
    let gathered =
        chosen.iter().map(|byte| byte.of(register)).reduce(|all, byte| all << 8 | byte)?;
    let (address, bytes) = (address_at(parts, 2)?, chosen.len() as u32);
    // Each with its offset, and how far its bits are from the low end.
    let pieces = if bytes == 3 { vec![(2, 0, 8), (1, 2, 0)] } else { vec![(bytes, 0, 0)] };
    out.set(T[2], 0);
    for (size, offset, shift) in pieces {
        let access = Access::plain(address.clone() + offset, size);
        if parts.mnemonic.starts_with("st") {
            out.store(gathered.clone() >> shift, access);
        } else {
            let loaded = out.load(access);
            out.set(T[2], (loaded << shift) | T[2]);
        }
    }
    if parts.mnemonic.starts_with("cl") {
        out.set(CODE, compared(gathered, T[2].get(), Sign::Unsigned, 8 * bytes));
    } else if parts.mnemonic.starts_with("ic") {
        for (position, byte) in (0..).zip(chosen.iter().rev()) {
            byte.set(out, register, T[2].get() >> (8 * position));
        }
        out.set(CODE, of_sign(T[2].get(), 8 * bytes));
    }
    Some(())
}

/// Such as `locgrne`, `stoce` and `selrh`.
fn on_condition(parts: &Parts, first: Reg, out: &mut Decoded) -> Option<()> {
    let forms = [
        ("loc", WORD, Unsigned(WORD)),
        ("locr", WORD, Unsigned(WORD)),
        ("lochi", WORD, Immediate),
        ("locg", WHOLE, Unsigned(WHOLE)),
        ("locgr", WHOLE, Unsigned(WHOLE)),
        ("locghi", WHOLE, Immediate),
        ("locfh", HIGH, Unsigned(WORD)),
        ("locfhr", HIGH, Unsigned(HIGH)),
        ("lochhi", HIGH, Immediate),
        ("selr", WORD, Unsigned(WORD)),
        ("selgr", WHOLE, Unsigned(WHOLE)),
        ("selfhr", HIGH, Unsigned(HIGH)),
        ("stoc", WORD, Unsigned(WORD)),
        ("stocg", WHOLE, Unsigned(WHOLE)),
        ("stocfh", HIGH, Unsigned(HIGH)),
    ];
    let (mask, field, second) = forms.into_iter().find_map(|(name, field, second)| {
        let suffix = parts.mnemonic.strip_prefix(name)?;
        Some((Mask::named_or_at(suffix, parts, parts.operands.len() - 1)?, field, second))
    })?;
    let is_met = mask.holds(CODE.get());
    if matches!(second, Immediate) || general_at(parts, 1).is_some() {
        let other = if parts.mnemonic.starts_with("sel") { general_at(parts, 2)? } else { first };
        let chosen = is_met.select(second.read(parts, 1, out)?, field.of(other));
        field.set(out, first, chosen);
        return Some(());
    }
    out.only(is_met);
    if parts.mnemonic.starts_with("st") {
        return field.write(parts, 1, field.of(first), out);
    }
    let loaded = second.read(parts, 1, out)?;
    field.set(out, first, loaded);
    Some(())
}
