//! PowerPC, 32- and 64-bit. Power ISA, books I and II.

use super::operands::{self, number, numbered, offset_and_base, position_in};
use super::{Abi, Architecture, Parts, owned};
use crate::listing::{Instruction, TARGET};
use crate::ops::{Access, Decoded, Expr, Marks, Op, Orders, Reg, T};

/// The condition register's 32 bits follow the general registers.
const CONDITIONS: u8 = 32;
const LINK: Reg = Reg(64);
const COUNT: Reg = Reg(65);
const CARRY: Reg = Reg(66);

pub static POWERPC: Architecture = architecture(4);
pub static POWERPC64: Architecture = architecture(8);

const fn architecture(word_bytes: u32) -> Architecture {
    let abi = Abi {
        arguments: &[3, 4, 5],
        result: Reg(3),
        stack_pointer: Reg(1),
        link: Some(LINK),
        is_scratch: |number| !matches!(number, 1 | 2 | 13..=31 | 40..=51),
    };
    let elf_machine = if word_bytes == 4 { 20 } else { 21 };
    Architecture { word_bytes, elf_machine, decode, register, weaken, misuse, abi }
}

fn register(name: &str) -> Option<Reg> {
    numbered(name, "r", 32).map(Reg)
}

fn value(operand: &str) -> Option<Expr> {
    register(operand).map(Reg::get).or_else(|| number(operand).map(Expr::from))
}

/// As a base, or the source of `addi`, r0 means 0.
fn base(operand: &str) -> Option<Expr> {
    if operand == "r0" { Some(0.into()) } else { value(operand) }
}

/// `eq`, or `4*cr7+eq`.
fn condition_bit(operand: &str) -> Option<Reg> {
    let (field, bit) = operand.split_once('+').unwrap_or(("4*cr0", operand));
    Some(Reg(CONDITIONS + 4 * numbered(field, "4*cr", 8)? + position_in("lt gt eq so", bit)?))
}

/// A leading `cr7`, or else field 0, and the other operands.
fn condition_field<'a>(operands: &'a [&'a str]) -> (u8, &'a [&'a str]) {
    match operands.first().and_then(|first| numbered(first, "cr", 8)) {
        Some(field) => (CONDITIONS + 4 * field, &operands[1..]),
        None => (CONDITIONS, operands),
    }
}

fn set_field(out: &mut Decoded, field: u8, left: Expr, right: Expr, less: fn(Expr, Expr) -> Expr) {
    out.set(Reg(field), less(left.clone(), right.clone()));
    out.set(Reg(field + 1), less(right.clone(), left.clone()));
    out.set(Reg(field + 2), left.equals(right));
}

fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let bit = |index| condition_bit(parts.operand(index)?);
    match parts.mnemonic {
        "nop" | "yield" | "mdoio" | "mdoom" | "miso" | "cctpl" | "cctpm" | "dcbt" | "dcbtst" => {}
        "trap" => out.push(Op::Trap),
        // Always illegal. It starts the table that follows a function.
        ".long" if parts.number(0)? == 0 => out.push(Op::Trap),
        "lmw" | "stmw" => return multiple_words(parts, out),
        "isync" => out.push(Op::Refetch),
        "sync" | "hwsync" | "msync" if parts.operands.is_empty() => out.fence(Orders::all()),
        "lwsync" => out.fence(Orders::ALL_BUT_STORE_LOAD),
        "eieio" | "mbar" => out.fence(Orders::STORE_STORE),
        "mtlr" => out.set(LINK, value(parts.operand(0)?)?),
        "mtctr" => out.set(COUNT, value(parts.operand(0)?)?),
        "crset" => out.set(bit(0)?, 1),
        "crclr" => out.set(bit(0)?, 0),
        "crmove" => out.set(bit(0)?, bit(1)?),
        "crnot" => out.set(bit(0)?, bit(1)?.get() ^ 1),
        "crand" => out.set(bit(0)?, bit(1)?.get() & bit(2)?),
        "crandc" => out.set(bit(0)?, bit(1)?.get() & (bit(2)?.get() ^ 1)),
        "crorc" => out.set(bit(0)?, bit(1)?.get() | (bit(2)?.get() ^ 1)),
        "crnor" => out.set(bit(0)?, (bit(1)?.get() | bit(2)?) ^ 1),
        "crnand" => out.set(bit(0)?, (bit(1)?.get() & bit(2)?) ^ 1),
        "cror" => out.set(bit(0)?, bit(1)?.get() | bit(2)?),
        "mcrf" => {
            let (to, rest) = condition_field(&parts.operands);
            let (from, []) = condition_field(rest) else { return None };
            (0..4).for_each(|bit| out.set(Reg(to + bit), Reg(from + bit)));
        }
        other if other.starts_with("cmp") => return compare(parts, out),
        other if other.starts_with('b') => return branch(parts, out),
        _ => return load_or_store(parts, out).or_else(|| arithmetic(parts, out)),
    }
    Some(())
}

fn compare(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (field, [left, right]) = condition_field(&parts.operands) else { return None };
    let (left, right) = (value(left)?, value(right)?);
    match parts.mnemonic.trim_end_matches('i') {
        "cmpw" => set_field(out, field, left.signed(32), right.signed(32), Expr::less),
        "cmplw" => set_field(out, field, left.low(32), right.low(32), Expr::below),
        "cmpd" => set_field(out, field, left, right, Expr::less),
        "cmpld" => set_field(out, field, left, right, Expr::below),
        _ => return None,
    }
    Some(())
}

fn branch(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let name = parts.mnemonic[1..].trim_end_matches(['+', '-']);
    let conditions =
        [("lt", 0, 1), ("ge", 0, 0), ("gt", 1, 1), ("le", 1, 0), ("eq", 2, 1), ("ne", 2, 0)];
    let rest =
        if let Some((prefix, bit, wanted)) = conditions.iter().find(|c| name.starts_with(c.0)) {
            out.only(Reg(condition_field(&parts.operands).0 + bit).get().equals(*wanted));
            &name[prefix.len()..]
        } else if let Some(rest) = name.strip_prefix("dnz") {
            out.set(COUNT, COUNT.get() - 1);
            out.only(COUNT.get().low(parts.bits).differs(0));
            rest
        } else {
            name
        };
    match rest {
        "" => out.jump(Expr::Target),
        "l" => out.call(Expr::Target, LINK),
        // Position-independent code reads its own address with this.
        "cl" if parts.operand(0)? == "20" => out.call(Expr::Target, LINK),
        "lr" => out.jump(LINK),
        "ctr" => out.jump(COUNT),
        "ctrl" => out.call(COUNT, LINK),
        _ => return None,
    }
    Some(())
}

/// From one register to r31.
fn multiple_words(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (first, (offset, name)) =
        (register(parts.operand(0)?)?, offset_and_base(parts.operand(1)?)?);
    for (index, number) in (0..).zip(first.0..32) {
        let access = Access::plain(base(name)? + offset + 4 * index, 4);
        out.push(match parts.mnemonic {
            "lmw" => Op::Load(Reg(number), access),
            _ => Op::Store(Reg(number).get(), access),
        });
    }
    Some(())
}

fn load_or_store(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let is_store = parts.mnemonic.starts_with("st");
    let rest = parts.mnemonic.strip_prefix(if is_store { "st" } else { "l" })?;
    let (letter, form) = rest.split_at_checked(1)?;
    let (bytes, data) = (operands::width(letter)?, register(parts.operand(0)?)?);
    let (base_name, offset) = match parts.operands[1..] {
        [place] => offset_and_base(place).map(|(offset, name)| (name, offset.into()))?,
        // Litmus tests may write `0(r2)` as `0,r2`.
        [offset, name] if !form.contains('x') => (name, value(offset)?),
        [name, index, ..] => (name, value(index)?),
        _ => return None,
    };
    let address = base(base_name)? + offset;
    match form {
        "arx" if !is_store => {
            let loaded = out.load(Access::marked(address, bytes, Marks::EXCLUSIVE));
            out.set(data, loaded);
        }
        "cx." if is_store => {
            let failed = out.store_conditional(data.get(), Access::plain(address, bytes));
            out.set(Reg(CONDITIONS), 0);
            out.set(Reg(CONDITIONS + 1), 0);
            out.set(Reg(CONDITIONS + 2), failed ^ 1);
        }
        _ if ["", "u", "x", "ux"].contains(&form.trim_start_matches(['z', 'a'])) => {
            out.set(T[2], address);
            if is_store {
                out.store(data, Access::plain(T[2], bytes));
            } else {
                let loaded = out.load(Access::plain(T[2], bytes));
                out.set(
                    data,
                    if form.starts_with('a') { loaded.signed(8 * bytes) } else { loaded },
                );
            }
            if form.contains('u') {
                out.set(register(base_name)?, T[2]);
            }
        }
        _ => return None,
    }
    Some(())
}

/// Bits `first` to `last` of `bits`, counted from the top and wrapping round.
fn ones(first: u32, last: u32, bits: u32) -> Option<u64> {
    let from = |position| bits.checked_sub(position).map(crate::ops::mask);
    let (after_first, after_last) = (from(first)?, from(last + 1)?);
    Some(if first <= last {
        after_first & !after_last
    } else {
        (after_first | !after_last) & from(0)?
    })
}

fn arithmetic(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let to = register(parts.operand(0)?)?;
    let (a, b) = (|| value(parts.operand(1)?), || value(parts.operand(2)?));
    let at = |index| parts.position(index);
    let rotated =
        |bits, field: Option<u64>| Some(a()?.rotate_left(b()?, bits) & Expr::Const(field?));
    let isel = |bit: Reg| Some(bit.get().select(base(parts.operand(1)?)?, b()?));
    let mut carrying = |left: Expr, right: Expr, carry: Expr| {
        out.set(T[3], left.low(parts.bits));
        out.set(T[4], carry);
        out.set(T[5], (T[3].get() + right + T[4]).low(parts.bits));
        out.set(CARRY, T[5].get().below(T[3]) | (T[5].get().equals(T[3]) & T[4]));
        T[5].get()
    };
    let result = match parts.mnemonic.trim_end_matches('.') {
        "li" | "mr" => a()?,
        "lis" => a()? << 16,
        "mflr" => LINK.get(),
        "mfctr" => COUNT.get(),
        "mfcr" | "mfocrf" => {
            (0..32).fold(0.into(), |all: Expr, bit| (all << 1) | (Reg(CONDITIONS + bit).get() & 1))
        }
        "addi" => base(parts.operand(1)?)? + b()?,
        "addis" => base(parts.operand(1)?)? + (b()? << 16),
        "add" => a()? + b()?,
        "sub" | "subi" => a()? - b()?,
        "subf" => b()? - a()?,
        "neg" => Expr::from(0) - a()?,
        "mulli" | "mulld" => a()? * b()?,
        "mullw" => a()?.signed(32) * b()?.signed(32),
        "addc" | "addic" => carrying(a()?, b()?, 0.into()),
        "adde" => carrying(a()?, b()?, CARRY.get()),
        "addze" => carrying(a()?, 0.into(), CARRY.get()),
        "addme" => carrying(a()?, (-1).into(), CARRY.get()),
        "subfc" | "subfic" => carrying(!a()?, b()?, 1.into()),
        "subfe" => carrying(!a()?, b()?, CARRY.get()),
        "and" | "andi" => a()? & b()?,
        "or" | "ori" => a()? | b()?,
        "xor" | "xori" => a()? ^ b()?,
        "andis" => a()? & (b()? << 16),
        "oris" => a()? | (b()? << 16),
        "xoris" => a()? ^ (b()? << 16),
        "andc" => a()? & !b()?,
        "orc" => a()? | !b()?,
        "nor" => !(a()? | b()?),
        "not" => !a()?,
        "extsb" => a()?.signed(8),
        "extsh" => a()?.signed(16),
        "extsw" => a()?.signed(32),
        "cntlzw" => a()?.leading_zeros(32),
        "cntlzd" => a()?.leading_zeros(64),
        "slw" | "slwi" => (a()? << b()?.low(6)).low(32),
        "srw" | "srwi" => a()?.low(32) >> b()?.low(6),
        "sld" | "sldi" => a()? << b()?.low(7),
        "srd" | "srdi" => a()? >> b()?.low(7),
        "rotlw" | "rotlwi" => a()?.rotate_left(b()?, 32),
        "rotld" | "rotldi" => a()?.rotate_left(b()?, 64),
        "clrlwi" => a()? & Expr::Const(ones(at(2)?, 31, 32)?),
        "clrldi" => a()? & Expr::Const(ones(at(2)?, 63, 64)?),
        "clrrwi" => (a()?.low(32) >> b()?) << b()?,
        "clrrdi" => (a()? >> b()?) << b()?,
        "rlwinm" | "rlwnm" => rotated(32, ones(at(3)?, at(4)?, 32))?,
        "rldicl" => rotated(64, ones(at(3)?, 63, 64))?,
        "rldicr" => rotated(64, ones(0, at(3)?, 64))?,
        "rldic" => rotated(64, ones(at(3)?, 63u32.checked_sub(at(2)?)?, 64))?,
        "rlwimi" => to.get().with(ones(at(3)?, at(4)?, 32)?, a()?.rotate_left(b()?, 32)),
        "isellt" => isel(Reg(CONDITIONS))?,
        "iselgt" => isel(Reg(CONDITIONS + 1))?,
        "iseleq" => isel(Reg(CONDITIONS + 2))?,
        "isel" => isel(condition_bit(parts.operand(3)?)?)?,
        _ => return None,
    };
    out.set(to, result);
    if parts.mnemonic.ends_with('.') {
        set_field(out, CONDITIONS, to.get().signed(parts.bits), 0.into(), Expr::less);
    }
    Some(())
}

fn weaken(instruction: &Instruction) -> Vec<String> {
    match instruction.mnemonic() {
        "sync" | "hwsync" | "msync" => owned(&["nop", "isync", "eieio", "lwsync"]),
        "lwsync" => owned(&["nop", "isync", "eieio"]),
        "isync" | "eieio" => owned(&["nop"]),
        _ => Vec::new(),
    }
}

/// What `reg` instead of `reg_nonzero` leads to.
fn misuse(instruction: &Instruction, open: Option<&Instruction>) -> Option<&'static str> {
    let (mnemonic, operands) = instruction.parts();
    if (operands.ends_with("(0)") || operands.ends_with("(r0)")) && !operands.contains(TARGET) {
        Some("r0 as a base means the address 0")
    } else if mnemonic == "li" && open?.parts().1.starts_with("r0,") {
        Some("this is how `addi` from r0 is shown, and it adds to 0, not to the loaded value")
    } else {
        None
    }
}
