//! Addresses, and the general registers' loads, stores and atomics. Power ISA book I, section 3.3,
//! and book II, chapter 4.

use super::registers::{Field, SUMMARY_OVERFLOW, base, general, value};
use crate::isa::operands::{offset_and_base, width};
use crate::isa::{Access, Decoded, Expr, Op, Parts, Reg, T, number};
use crate::memory_model::Marks;

const INVALID_UPDATE: &str = "the base that it updates must not be r0, or the register it loads";
const LOADS_ITS_BASE: &str = "its base must not be among the registers that it loads";

/// How an instruction gives its address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Displaced,
    Indexed,
    /// POWER10's, with 34 bits of displacement from a base or from itself.
    Prefixed,
}

/// Where an instruction accesses memory.
pub struct Place {
    pub address: Expr,
    updated: Option<Reg>,
}

impl Place {
    /// Reads the operands after the first.
    pub fn new(parts: &Parts, form: Form, out: &mut Decoded) -> Option<Self> {
        let address = match (form, parts.operands.get(1..)?) {
            (Form::Prefixed, [distance]) if number(distance).is_some() => {
                Expr::Const(parts.instruction.address.wrapping_add_signed(number(distance)?))
            }
            // A fourth operand is the EH hint.
            (Form::Indexed, [name, index] | [name, index, "0" | "1"]) => {
                base(name)? + value(index)?
            }
            _ => {
                let (offset, name) = offset_and_name(parts)?;
                if matches!(name, "0" | "r0") {
                    out.illegal("r0 as a base means the address 0");
                }
                base(name)? + offset
            }
        };
        Some(Self { address, updated: None })
    }

    /// For a mnemonic that may start with `p`, and ends with `ending`: `u` to update the base, and
    /// `x` for an index. `loaded` is the general register that it loads, if any.
    pub fn of_ending(
        parts: &Parts,
        ending: &str,
        loaded: Option<Reg>,
        out: &mut Decoded,
    ) -> Option<Self> {
        let (form, base_name) = match (parts.mnemonic.starts_with('p'), ending) {
            (true, "") => return Self::new(parts, Form::Prefixed, out),
            (false, "") => return Self::new(parts, Form::Displaced, out),
            (false, "x") => return Self::new(parts, Form::Indexed, out),
            (false, "u") => (Form::Displaced, offset_and_name(parts)?.1),
            (false, "ux") => (Form::Indexed, parts.operand(1)?),
            _ => return None,
        };
        let address = Self::new(parts, form, out)?.address;
        let updated = general(base_name).filter(|&base| base != Reg(0) && Some(base) != loaded);
        if updated.is_none() {
            out.illegal(INVALID_UPDATE);
        }
        Some(Self { address, updated })
    }

    pub fn access(&self, bytes: u32) -> Access {
        Access::plain(self.address.clone(), bytes)
    }

    /// To follow the access, and to come before any other general register is written.
    pub fn update(self, out: &mut Decoded) {
        if let Some(base) = self.updated {
            out.set(base, self.address);
        }
    }
}

/// Litmus tests may write `0(r2)` as `0,r2`.
fn offset_and_name<'a>(parts: &Parts<'a>) -> Option<(i64, &'a str)> {
    match parts.operands[..] {
        [_, place] => offset_and_base(place),
        [_, offset, name] => Some((number(offset)?, name)),
        _ => None,
    }
}

/// Whether a mnemonic is a store's, and what follows its `st` or `l`.
pub fn direction(mnemonic: &str) -> Option<(bool, &str)> {
    let name = mnemonic.strip_prefix('p').unwrap_or(mnemonic);
    match name.strip_prefix("st") {
        Some(rest) => Some((true, rest)),
        None => Some((false, name.strip_prefix('l')?)),
    }
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        // objdump shows an invalid form under its name on the first POWER, or else as data.
        "lu" | "lux" | "stu" | "stux" => out.illegal(INVALID_UPDATE),
        ".long" if is_update(parts.number(0)?) => out.illegal(INVALID_UPDATE),
        "lm" => out.illegal(LOADS_ITS_BASE),
        "lmw" | "stmw" => multiple_words(parts, out)?,
        "lwat" | "ldat" | "stwat" | "stdat" => atomic_operation(parts, out)?,
        // It zeroes a cache block, whose size only the CPU knows, and is at least this.
        "dcbz" | "dcbzl" => {
            let address = base(parts.operand(0)?)? + value(parts.operand(1)?)?;
            out.store(0, Access::plain(address & -16, 16));
        }
        _ => load_or_store(parts, out)?,
    }
    Some(())
}

/// Whether `word` has the opcode of a load or store with update.
fn is_update(word: i64) -> bool {
    match word >> 26 {
        33 | 35 | 37 | 39 | 41 | 43 | 45 | 49 | 51 | 53 | 55 => true,
        58 | 62 => word & 3 == 1,
        31 => [53, 55, 119, 181, 183, 247, 311, 373, 375, 439, 567, 631, 695, 759]
            .map(|extended| extended << 1)
            .contains(&(word & 0x7ff)),
        _ => false,
    }
}

fn load_or_store(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (is_store, rest) = direction(parts.mnemonic)?;
    let (letter, ending) = rest.split_at_checked(1)?;
    let bytes = if letter == "q" { 16 } else { width(letter)? };
    let data = general(parts.operand(0)?)?;
    match (is_store, ending) {
        (false, "arx") => {
            let address = Place::new(parts, Form::Indexed, out)?.address;
            let loaded = out.load(Access::marked(address, bytes, Marks::EXCLUSIVE));
            set_loaded(data, bytes, loaded, out);
        }
        (true, "cx.") => {
            let access = Place::new(parts, Form::Indexed, out)?.access(bytes);
            let failed = out.store_conditional(data.get(), access);
            let [less, greater, equal, overflow] = Field(0).bits();
            out.set(less, 0);
            out.set(greater, 0);
            out.set(equal, failed ^ 1);
            out.set(overflow, SUMMARY_OVERFLOW.get().low(1));
        }
        (false, "brx") if bytes <= 8 => {
            let access = Place::new(parts, Form::Indexed, out)?.access(bytes);
            let loaded = out.load(access);
            out.set(data, loaded.swap_bytes(8 * bytes));
        }
        (true, "brx") if bytes <= 8 => {
            let access = Place::new(parts, Form::Indexed, out)?.access(bytes);
            out.store(data.get().swap_bytes(8 * bytes), access);
        }
        (true, _) => {
            let place = Place::of_ending(parts, ending, None, out)?;
            out.store(data, place.access(bytes));
            place.update(out);
        }
        (false, _) => {
            let (bits, ending) = match bytes {
                8.. => (64, ending),
                2.. if ending.starts_with('a') => (8 * bytes, &ending[1..]),
                _ => (64, ending.strip_prefix('z')?),
            };
            let place = Place::of_ending(parts, ending, Some(data), out)?;
            let loaded = out.load(place.access(bytes));
            place.update(out);
            set_loaded(data, bytes, loaded.signed(bits), out);
        }
    }
    Some(())
}

/// A quadword fills two registers, and is never run.
fn set_loaded(register: Reg, bytes: u32, loaded: Expr, out: &mut Decoded) {
    out.set(register, loaded);
    if bytes == 16 {
        out.set(Reg(register.0 | 1), Expr::Unknown);
    }
}

/// From one register to r31.
fn multiple_words(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (first, is_load) = (general(parts.operand(0)?)?, parts.mnemonic == "lmw");
    let start = Place::new(parts, Form::Displaced, out)?.address;
    if is_load && (first.0..32).any(|number| start.reads(Reg(number))) {
        out.illegal(LOADS_ITS_BASE);
    }
    for (index, number) in (0..).zip(first.0..32) {
        let access = Access::plain(start.clone() + 4 * index, 4);
        out.push(match is_load {
            true => Op::Load(Reg(number), access),
            false => Op::Store(Reg(number).get(), access),
        });
    }
    Some(())
}

/// POWER9's. A load takes its operand from the register after its own.
fn atomic_operation(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (is_store, rest) = direction(parts.mnemonic)?;
    let (bytes, data) = (width(&rest[..1])?, general(parts.operand(0)?)?);
    let (bits, function) = (8 * bytes, parts.number(2)?);
    let operand = if is_store { data } else { Reg((data.0 + 1) % 32) }.get();
    let is_below = T[0].get().below(operand.clone().low(bits));
    let is_less = T[0].get().signed(bits).less(operand.clone().signed(bits));
    let old = out.update(Access::plain(base(parts.operand(1)?)?, bytes), |old| {
        Some(match function {
            0 => old + operand,
            1 => old ^ operand,
            2 => old | operand,
            3 => old & operand,
            4 => is_below.select(operand, old),
            5 => is_less.select(operand, old),
            6 => is_below.select(old, operand),
            7 => is_less.select(old, operand),
            8 if !is_store => operand,
            _ => return None,
        })
    })?;
    if !is_store {
        out.set(data, old);
    }
    Some(())
}
