//! A32 and Thumb. Arm ARM for ARMv7-A (DDI 0406), chapter A8.
//!
//! objdump spells out the condition of each instruction in an IT block, so `it` itself does nothing.

use super::operands::{self, number, numbered, position_in};
use super::{Abi, Architecture, Parts, flags, owned};
use crate::listing::Instruction;
use crate::ops::{Access, Decoded, Expr, Marks, Op, Orders, Reg, T, mask};

const STACK: Reg = Reg(13);
const LINK: Reg = Reg(14);
const PC: Reg = Reg(15);

pub static ARM: Architecture = Architecture {
    word_bytes: 4,
    elf_machine: 40,
    decode,
    register,
    weaken,
    misuse,
    abi: Abi {
        arguments: &[0, 1, 2],
        result: Reg(0),
        stack_pointer: STACK,
        link: Some(LINK),
        is_scratch: |number| !matches!(number, 4..=11 | 13),
    },
};

fn register(name: &str) -> Option<Reg> {
    let named = position_in("sb sl fp ip sp lr pc", name).map(|position| position + 9);
    numbered(name, "r", 16).or(named).map(Reg)
}

fn value(operand: &str) -> Option<Expr> {
    match register(operand) {
        Some(PC) => Some(Expr::Unknown),
        Some(register) => Some(register.get()),
        None => number(operand).map(|number| Expr::from(number).low(32)),
    }
}

fn shifted(kind: &str, value: Expr, by: Expr) -> Option<Expr> {
    let by = by.low(8);
    Some(match kind {
        "lsl" => value << by,
        "lsr" => value >> by,
        "asr" => value.signed(32).shr_signed(by),
        "ror" => value.rotate_left(Expr::from(0) - by, 32),
        _ => return None,
    })
}

/// A value, and the shift that may follow it.
fn flexible(operands: &[&str]) -> Option<Expr> {
    match operands {
        [only] => value(only),
        [first, shift] => {
            let (kind, by) = shift.split_once(' ')?;
            shifted(kind, value(first)?, value(by)?)
        }
        _ => None,
    }
}

fn write(out: &mut Decoded, name: &str, value: Expr) -> Option<()> {
    match register(name)? {
        PC => out.jump(value.low(32)),
        register => out.set(register, value.low(32)),
    }
    Some(())
}

/// A mnemonic may end in a condition, and so may look like another: `bls` is `b` if `ls`.
fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let mnemonic = parts.mnemonic.trim_end_matches(".w").trim_end_matches(".n");
    if unconditional(mnemonic, parts, out).is_some() {
        return Some(());
    }
    let (mnemonic, condition) = mnemonic.split_at_checked(mnemonic.len().checked_sub(2)?)?;
    *out = Decoded::default();
    out.only(flags::condition(condition)?);
    unconditional(mnemonic, parts, out)
}

fn unconditional(mnemonic: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let first = || value(parts.operand(0)?);
    match mnemonic {
        "nop" | "yield" | "wfe" | "sev" | "clrex" | "pld" | "pldw" => {}
        _ if mnemonic.starts_with("it") => {}
        "udf" | "bkpt" => out.push(Op::Trap),
        "isb" => out.push(Op::Refetch),
        "dmb" | "dsb" => out.fence(match parts.operand(0).unwrap_or("sy") {
            "sy" | "ish" | "osh" => Orders::all(),
            "st" | "ishst" | "oshst" => Orders::STORE_STORE,
            "ld" | "ishld" | "oshld" => Orders::AFTER_LOADS,
            "un" | "unst" | "nsh" | "nshst" | "nshld" => Orders::empty(),
            _ => return None,
        }),
        "mcr" => out.push(cp15(&parts.operands)?),
        "b" => out.jump(Expr::Target),
        "bx" => out.jump(first()?),
        "bl" | "blx" => out.call(parts.known_target_or(first)?, LINK),
        "cbz" => out.branch(first()?.equals_zero()),
        "cbnz" => out.branch(first()?.differs(0)),
        "push" => return multiple("stmdb", "sp!", parts.operand(0)?, out),
        "pop" => return multiple("ldm", "sp!", parts.operand(0)?, out),
        "stmdb" | "stmfd" | "stm" | "stmia" | "ldm" | "ldmia" | "ldmfd" => {
            return multiple(mnemonic, parts.operand(0)?, parts.operand(1)?, out);
        }
        _ if mnemonic.starts_with("ldr") || mnemonic.starts_with("str") => {
            return load_or_store(mnemonic, parts, out);
        }
        _ => return compare(mnemonic, parts, out).or_else(|| arithmetic(mnemonic, parts, out)),
    }
    Some(())
}

/// ARMv6's barriers.
fn cp15(operands: &[&str]) -> Option<Op> {
    let ["15", "0", _, "cr7", operation, option] = *operands else { return None };
    match (operation, option) {
        ("cr10", "{5}" | "{4}") => Some(Op::Fence(Orders::all())),
        ("cr5", "{4}") => Some(Op::Refetch),
        _ => None,
    }
}

fn compare(mnemonic: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (left, right) = (value(parts.operand(0)?)?, flexible(&parts.operands[1..])?);
    match mnemonic {
        "cmp" => flags::subtract(out, left, right, 32),
        "cmn" => flags::add(out, left, right, 0, 32),
        "tst" => logic_flags(out, left & right),
        "teq" => logic_flags(out, left ^ right),
        _ => return None,
    };
    Some(())
}

/// The carry may come from the shifter, which is not followed.
fn logic_flags(out: &mut Decoded, result: Expr) -> Expr {
    let result = flags::of_result(out, result, 32);
    out.set(flags::CARRY, Expr::Unknown);
    result
}

fn arithmetic(mnemonic: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (to, sources) = parts.operands.split_first()?;
    // Thumb leaves out the first source when it is the destination.
    let (left, right) = match sources {
        [_] => (value(to), flexible(sources)),
        _ => (value(sources.first()?), flexible(&sources[1..])),
    };
    let (name, sets_flags) =
        mnemonic.strip_suffix('s').map_or((mnemonic, false), |name| (name, true));
    let sum = match name {
        "add" | "addw" => Some((left.clone()?, right.clone()?, 0.into())),
        "adc" => Some((left.clone()?, right.clone()?, flags::CARRY.get())),
        "sub" | "subw" => Some((left.clone()?, !right.clone()?, 1.into())),
        "sbc" => Some((left.clone()?, !right.clone()?, flags::CARRY.get())),
        "rsb" => Some((right.clone()?, !left.clone()?, 1.into())),
        "neg" => Some((0.into(), !right.clone()?, 1.into())),
        _ => None,
    };
    if let Some((left, right, carry)) = sum {
        let result =
            if sets_flags { flags::add(out, left, right, carry, 32) } else { left + right + carry };
        return write(out, to, result);
    }
    let result = match name {
        "adr" => Expr::Unknown,
        "mov" | "movw" => flexible(sources)?,
        "mvn" => !flexible(sources)?,
        "movt" => value(to)?.low(16) | (right? << 16),
        "and" => left? & right?,
        "bic" => left? & !right?,
        "orr" => left? | right?,
        "orn" => left? | !right?,
        "eor" => left? ^ right?,
        "mul" => left? * right?,
        "clz" => flexible(sources)?.leading_zeros(32),
        "uxtb" => flexible(sources)?.low(8),
        "uxth" => flexible(sources)?.low(16),
        "sxtb" => flexible(sources)?.signed(8),
        "sxth" => flexible(sources)?.signed(16),
        "ubfx" => (left? >> parts.number(2)?).low(parts.position(3)?),
        "bfi" => value(to)?.with(
            mask(parts.position(3)?).checked_shl(parts.position(2)?)?,
            left? << parts.number(2)?,
        ),
        "bfc" => value(to)? & !(Expr::Const(mask(parts.position(2)?)) << parts.number(1)?),
        _ => shifted(name, left?, right?)?,
    };
    let result = if sets_flags { logic_flags(out, result) } else { result };
    write(out, to, result)
}

/// `[base, offset]`, `[base, offset]!` or `[base], offset`.
fn address(operands: &[&str], out: &mut Decoded) -> Option<Expr> {
    let first = operands.first()?;
    let inner = operands::split(first.trim_end_matches('!').trim_matches(['[', ']']));
    let base = value(inner.first()?)?;
    let address =
        if inner.len() > 1 { base.clone() + flexible(&inner[1..])? } else { base.clone() };
    let written_back = match &operands[1..] {
        [] if first.ends_with('!') => address.clone(),
        [] => return Some(address),
        step => base + flexible(step)?,
    };
    out.set(T[2], address);
    write(out, inner[0], written_back)?;
    Some(T[2].get())
}

fn load_or_store(mnemonic: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (is_load, suffix) = (mnemonic.starts_with("ldr"), &mnemonic[3..]);
    let (is_exclusive, suffix) =
        suffix.strip_prefix("ex").map_or((false, suffix), |rest| (true, rest));
    let bytes = match suffix {
        "" => 4,
        "b" | "h" | "d" | "sb" | "sh" => operands::width(suffix.trim_start_matches('s'))?,
        _ => return None,
    };
    // Old litmus tests leave the brackets out.
    let place = parts.operands.iter().position(|operand| operand.starts_with('[')).unwrap_or(1);
    let (names, place) = parts.operands.split_at_checked(place)?;
    let (status, names) = names.split_at_checked(usize::from(is_exclusive && !is_load))?;
    let low = names.first()?;
    let next = format!("r{}", register(low)?.0 + 1);
    let high = names.get(1).copied().unwrap_or(&next);
    let marks = if is_exclusive { Marks::EXCLUSIVE } else { Marks::empty() };
    let access = Access::marked(address(place, out)?, bytes, marks);
    if bytes == 8 && !is_exclusive {
        // Two accesses, which another thread can come between.
        out.set(T[2], access.address);
        return consecutive(!is_load, &[low, high], out);
    }
    if is_load {
        let loaded = out.load(access);
        if bytes == 8 {
            write(out, high, loaded.clone() >> 32)?;
        }
        return write(
            out,
            low,
            if suffix.starts_with('s') { loaded.signed(8 * bytes) } else { loaded },
        );
    }
    let stored = if bytes == 8 { value(low)?.low(32) | (value(high)? << 32) } else { value(low)? };
    match status {
        [status] => {
            let failed = out.store_conditional(stored, access);
            write(out, status, failed)
        }
        _ => {
            out.store(stored, access);
            Some(())
        }
    }
}

fn multiple(mnemonic: &str, base: &str, list: &str, out: &mut Decoded) -> Option<()> {
    let names = operands::split(list.strip_prefix('{')?.strip_suffix('}')?);
    let (size, base_name) = (4 * names.len() as i64, base.trim_end_matches('!'));
    let descends = ["stmdb", "stmfd"].contains(&mnemonic);
    out.set(T[2], value(base_name)? - if descends { size } else { 0 });
    if base.ends_with('!') {
        write(out, base_name, T[2].get() + if descends { 0 } else { size })?;
    }
    consecutive(mnemonic.starts_with("st"), &names, out)
}

/// Words, from the address in `T[2]` upwards.
fn consecutive(is_store: bool, names: &[&str], out: &mut Decoded) -> Option<()> {
    for (index, name) in (0..).zip(names) {
        let access = Access::plain(T[2].get() + 4 * index, 4);
        if is_store {
            out.store(value(name)?, access);
        } else {
            let loaded = out.load(access);
            write(out, name, loaded)?;
        }
    }
    Some(())
}

fn weaken(instruction: &Instruction) -> Vec<String> {
    match instruction.parts() {
        ("dmb" | "dsb", "ish" | "sy") => owned(&["nop", "isb", "dmb ishst"]),
        ("dmb" | "dsb" | "isb", _) => owned(&["nop"]),
        ("mcr", operands) if cp15(&operands::split(operands)).is_some() => owned(&["nop"]),
        _ => Vec::new(),
    }
}

fn misuse(instruction: &Instruction, _: Option<&Instruction>) -> Option<&'static str> {
    let (mnemonic, operands) = instruction.parts();
    let mut names = operands.split(',').map(|name| name.trim_matches([' ', '[', ']']));
    let status = names.next()?;
    (mnemonic.starts_with("strex") && names.any(|other| other == status))
        .then_some("the status register is also the value or the address, which is unpredictable")
}
