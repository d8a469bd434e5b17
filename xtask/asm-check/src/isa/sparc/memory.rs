//! Loads, stores and atomic updates. The SPARC Architecture Manual, version 9, section 6.3.1 and
//! appendices A and L.

use super::floating;
use super::registers::{destination, register, value, value_at};
use crate::isa::{Access, Decoded, Expr, Instruction, Op, Parts, Reg, Sign};

/// The address spaces below this one are the kernel's.
pub const FIRST_UNRESTRICTED_SPACE: u8 = 0x80;

/// The address space that an instruction's encoding names, unless it leaves that to `%asi`.
pub fn named_space(instruction: &Instruction) -> Option<u8> {
    let word = instruction.word()?;
    let (is_access, is_alternate) = (word >> 30 == 3, word & 1 << 23 != 0);
    (is_access && is_alternate && word & 1 << 13 == 0).then_some((word >> 5) as u8)
}

/// An address, and the order of the bytes there.
struct Place {
    address: Expr,
    is_little_endian: bool,
}

impl Place {
    fn access(&self, bytes: u32) -> Access {
        Access::plain(self.address.clone(), bytes)
    }

    /// A register's value as memory has it, or the reverse.
    fn ordered(&self, value: Expr, bytes: u32) -> Expr {
        if self.is_little_endian { value.swap_bytes(8 * bytes) } else { value }
    }

    fn load(&self, out: &mut Decoded, bytes: u32) -> Expr {
        self.ordered(out.load(self.access(bytes)), bytes)
    }

    fn store(&self, out: &mut Decoded, value: Expr, bytes: u32) {
        out.store(self.ordered(value, bytes), self.access(bytes));
    }
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if let "prefetch" | "prefetcha" | "flush" = parts.mnemonic {
        out.push(Op::Prefetch);
        return Some(());
    }
    if named_space(parts.instruction).is_some_and(|space| space < FIRST_UNRESTRICTED_SPACE) {
        out.illegal("only the kernel may use this address space");
        return Some(());
    }
    let bracketed = parts.operands.iter().find_map(|operand| operand.strip_prefix('['))?;
    let (address, space) = bracketed.split_once(']')?;
    // The other spaces have rules of their own, and `%asi` could name any.
    let (name, is_little_endian) = match (parts.mnemonic, space.trim()) {
        ("casl", "") => ("cas", true),
        ("casxl", "") => ("casx", true),
        (name, "") => (name, false),
        (name, "#ASI_P") => (name.strip_suffix('a')?, false),
        (name, "#ASI_P_L") => (name.strip_suffix('a')?, true),
        _ => return None,
    };
    let place = Place { address: value(address)?, is_little_endian };
    match name {
        "ldstub" | "swap" | "cas" | "casx" => update(parts, name, &place, out),
        "ldtw" | "sttw" => twin_words(parts, name, &place, out),
        _ if name.starts_with("ld") => load(parts, name, &place, out),
        _ => store(parts, name, &place, out),
    }
}

fn update(parts: &Parts, name: &str, place: &Place, out: &mut Decoded) -> Option<()> {
    let bytes = match name {
        "ldstub" => 1,
        "casx" => 8,
        _ => 4,
    };
    let given = |index| Some(place.ordered(value_at(parts, index)?, bytes));
    let old = match name {
        "ldstub" => out.update(place.access(bytes), |_| Some(0xff.into()))?,
        "swap" => out.update(place.access(bytes), |_| given(1))?,
        _ => out.compare_and_swap(place.access(bytes), given(1)?, given(2)?),
    };
    out.set(destination(parts)?, place.ordered(old, bytes));
    Some(())
}

fn load(parts: &Parts, name: &str, place: &Place, out: &mut Decoded) -> Option<()> {
    let Some(to) = destination(parts) else {
        let bytes = floating_bytes(name.strip_prefix("ld")?)?;
        let loaded = place.load(out, bytes);
        return floating::write(out, parts.operand(1)?, bytes, loaded);
    };
    let (bytes, sign) = match name {
        "ldub" => (1, Sign::Unsigned),
        "ldsb" => (1, Sign::Signed),
        "lduh" => (2, Sign::Unsigned),
        "ldsh" => (2, Sign::Signed),
        "ld" | "lduw" => (4, Sign::Unsigned),
        "ldsw" => (4, Sign::Signed),
        "ldx" => (8, Sign::Unsigned),
        _ => return None,
    };
    let loaded = place.load(out, bytes);
    out.set(to, loaded.extended(sign, 8 * bytes));
    Some(())
}

fn store(parts: &Parts, name: &str, place: &Place, out: &mut Decoded) -> Option<()> {
    let (stored, size) = match name.strip_prefix("clr") {
        Some(size) => (Some(0.into()), size),
        None => (value_at(parts, 0), name.strip_prefix("st")?),
    };
    let (stored, bytes) = match (stored, size) {
        (Some(stored), "b") => (stored, 1),
        (Some(stored), "h") => (stored, 2),
        (Some(stored), "" | "w") => (stored, 4),
        (Some(stored), "x") => (stored, 8),
        _ => {
            let bytes = floating_bytes(size)?;
            (floating::read(parts.operand(0)?, bytes)?, bytes)
        }
    };
    place.store(out, stored, bytes);
    Some(())
}

fn floating_bytes(size: &str) -> Option<u32> {
    match size {
        "" => Some(4),
        "d" => Some(8),
        _ => None,
    }
}

/// One access of 8 bytes, for the low halves of an even register and the next.
fn twin_words(parts: &Parts, name: &str, place: &Place, out: &mut Decoded) -> Option<()> {
    let named = parts.operand(usize::from(name == "ldtw"))?;
    let even = register(named)?;
    let odd = if even == Reg::SINK { Reg(1) } else { Reg(even.0 + 1) };
    if odd.0.is_multiple_of(2) {
        out.illegal("a pair of registers must start with an even one");
    } else if name == "ldtw" {
        let both = out.load(place.access(8));
        out.set(even, place.ordered(both.clone() >> 32, 4));
        out.set(odd, place.ordered(both.low(32), 4));
    } else {
        let (first, second) = (place.ordered(value(named)?, 4), place.ordered(odd.get(), 4));
        out.store((first << 32) | second.low(32), place.access(8));
    }
    Some(())
}
