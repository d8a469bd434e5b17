//! A64. Arm ARM (DDI 0487), part C.

use super::operands::{self, number, numbered};
use super::{Abi, Architecture, Parts, flags, owned, renamed};
use crate::listing::Instruction;
use crate::ops::{Access, Decoded, Expr, Marks, Op, Orders, Reg, T, mask};

const LINK: Reg = Reg(30);
const STACK: Reg = Reg(31);

pub static AARCH64: Architecture = Architecture {
    word_bytes: 8,
    elf_machine: 183,
    decode,
    register,
    weaken,
    misuse,
    abi: Abi {
        arguments: &[0, 1, 2],
        result: Reg(0),
        stack_pointer: STACK,
        link: Some(LINK),
        is_scratch: |number| !(19..=31).contains(&number),
    },
};

fn register(name: &str) -> Option<Reg> {
    match name {
        "sp" | "wsp" => Some(STACK),
        "xzr" | "wzr" => Some(Reg::SINK),
        _ => numbered(name, "x", 31).or_else(|| numbered(name, "w", 31)).map(Reg),
    }
}

fn bits_of(name: &str) -> u32 {
    if name.starts_with('w') { 32 } else { 64 }
}

/// A register or an immediate.
fn value(operand: &str) -> Option<Expr> {
    match register(operand) {
        Some(Reg::SINK) => Some(0.into()),
        Some(register) => Some(register.get().low(bits_of(operand))),
        None => number(operand).map(Expr::from),
    }
}

/// A value, and the shift or extension that may follow it.
fn modified(operands: &[&str]) -> Option<Expr> {
    let (first, bits) = (value(operands.first()?)?, bits_of(operands[0]));
    let Some(modifier) = operands.get(1) else { return Some(first) };
    let (name, by) = modifier.split_once(' ').unwrap_or((modifier, "0"));
    let by = number(by)?;
    Some(match name {
        "lsl" => first << by,
        "lsr" => first >> by,
        "asr" => first.signed(bits).shr_signed(by),
        _ => extended(name, first)? << by,
    })
}

fn extended(name: &str, value: Expr) -> Option<Expr> {
    let bits = |letter: &str| Some(8 * operands::width(&letter.replace('x', "d"))?);
    match name.split_at_checked(3)? {
        ("uxt", letter) => Some(value.low(bits(letter)?)),
        ("sxt", letter) => Some(value.signed(bits(letter)?)),
        _ => None,
    }
}

/// `[base, offset]`, `[base, offset]!` or `[base], offset`.
fn address(operands: &[&str], out: &mut Decoded) -> Option<Expr> {
    let first = operands.first()?;
    let inner = operands::split(first.trim_end_matches('!').strip_prefix('[')?.strip_suffix(']')?);
    let base = register(inner.first()?)?;
    let address = if inner.len() > 1 { base.get() + modified(&inner[1..])? } else { base.get() };
    let written_back = match operands.get(1) {
        Some(step) => base.get() + value(step)?,
        None if first.ends_with('!') => address.clone(),
        None => return Some(address),
    };
    out.set(T[2], address);
    out.set(base, written_back);
    Some(T[2].get())
}

fn write(out: &mut Decoded, name: &str, value: Expr) -> Option<()> {
    out.set(register(name)?, value.low(bits_of(name)));
    Some(())
}

fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if parts.operands.iter().any(|operand| operand.starts_with('[')) {
        return update(parts, out).or_else(|| load_or_store(parts, out));
    }
    let first = || value(parts.operand(0)?);
    match parts.mnemonic {
        "nop" | "yield" | "wfe" | "sev" | "sevl" | "clrex" | "bti" | "paciasp" | "autiasp" => {}
        "brk" | "udf" => out.push(Op::Trap),
        "isb" => out.push(Op::Refetch),
        "dmb" | "dsb" => out.fence(match parts.operand(0)? {
            "sy" | "ish" | "osh" => Orders::all(),
            "ld" | "ishld" | "oshld" => Orders::AFTER_LOADS,
            "st" | "ishst" | "oshst" if parts.mnemonic == "dmb" => Orders::STORE_STORE,
            "st" | "ishst" | "oshst" => Orders::STORE_STORE | Orders::STORE_LOAD,
            "nsh" | "nshld" | "nshst" => Orders::empty(),
            _ => return None,
        }),
        "b" => out.jump(Expr::Target),
        "bl" => out.call(Expr::Target, LINK),
        "br" => out.jump(first()?),
        "blr" => out.call(first()?, LINK),
        "ret" => out.jump(first().unwrap_or(LINK.get())),
        "cbz" => out.branch(first()?.equals_zero()),
        "cbnz" => out.branch(first()?.differs(0)),
        "tbz" => out.branch(first()?.bit(parts.position(1)?).equals_zero()),
        "tbnz" => out.branch(first()?.bit(parts.position(1)?)),
        other => match other.strip_prefix("b.") {
            Some(name) => out.branch(flags::condition(name)?),
            None => return compare(parts, out).or_else(|| arithmetic(parts, out)),
        },
    }
    Some(())
}

fn compare(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (left, bits) = (value(parts.operand(0)?)?, bits_of(parts.operands[0]));
    let right = || modified(&parts.operands[1..]);
    match parts.mnemonic {
        "cmp" => flags::subtract(out, left, right()?, bits),
        "cmn" => flags::add(out, left, right()?, 0, bits),
        "tst" => flags::of_logic(out, left & right()?, bits),
        "ccmp" => {
            out.set(T[1], flags::condition(parts.operand(3)?)?);
            let difference = flags::subtract(out, left, value(parts.operands[1])?, bits);
            let all = [flags::OVERFLOW, flags::CARRY, flags::ZERO, flags::NEGATIVE];
            for (position, flag) in all.into_iter().enumerate() {
                out.set(flag, T[1].get().select(flag, (parts.number(2)? >> position) & 1));
            }
            difference
        }
        _ => return None,
    };
    Some(())
}

fn arithmetic(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (to, sources) = parts.operands.split_first()?;
    let bits = bits_of(to);
    let only = || modified(sources);
    let left = || value(sources.first()?);
    let right = || modified(sources.get(1..)?);
    let count = || Some(right()? & i64::from(bits - 1));
    let condition = || flags::condition(sources.last()?);
    let second = || value(sources.get(1)?);
    let field = || Some((i64::from(parts.position(2)?), parts.position(3)?));
    let result = match parts.mnemonic {
        "adr" | "adrp" | "ldr" => Expr::Unknown,
        "mov" | "movz" => only()?,
        "mvn" | "movn" => !only()?,
        "neg" => Expr::from(0) - only()?,
        "movk" => {
            let field = modified(&[&["0xffff"], sources.get(1..)?].concat())?;
            (value(to)? & !field) | only()?
        }
        "add" => left()? + right()?,
        "sub" => left()? - right()?,
        "mul" => left()? * right()?,
        "and" => left()? & right()?,
        "bic" => left()? & !right()?,
        "orr" => left()? | right()?,
        "orn" => left()? | !right()?,
        "eor" => left()? ^ right()?,
        "adds" => flags::add(out, left()?, right()?, 0, bits),
        "subs" => flags::subtract(out, left()?, right()?, bits),
        "ands" => flags::of_logic(out, left()? & right()?, bits),
        "bics" => flags::of_logic(out, left()? & !right()?, bits),
        "lsl" => left()? << count()?,
        "lsr" => left()? >> count()?,
        "asr" => left()?.signed(bits).shr_signed(count()?),
        "ror" => left()?.rotate_left(Expr::from(0) - count()?, bits),
        "clz" => left()?.leading_zeros(bits),
        "ubfx" => (left()? >> field()?.0).low(field()?.1),
        "ubfiz" => left()?.low(field()?.1) << field()?.0,
        "bfi" => value(to)?
            .with(mask(field()?.1).checked_shl(parts.position(2)?)?, left()? << field()?.0),
        "bfxil" => value(to)?.with(mask(field()?.1), left()? >> field()?.0),
        "cset" => condition()?.select(1, 0),
        "csetm" => condition()?.select(-1, 0),
        "cinc" => condition()?.select(left()? + 1, left()?),
        "csel" => condition()?.select(left()?, second()?),
        "csinc" => condition()?.select(left()?, second()? + 1),
        "csinv" => condition()?.select(left()?, !second()?),
        other => extended(other, left()?)?,
    };
    write(out, to, result)
}

fn load_or_store(parts: &Parts, out: &mut Decoded) -> Option<()> {
    const FORMS: [(&str, Marks); 14] = [
        ("ldaxr", Marks::ACQUIRE.union(Marks::EXCLUSIVE)),
        ("ldxr", Marks::EXCLUSIVE),
        ("ldapr", Marks::WEAK_ACQUIRE),
        ("ldar", Marks::ACQUIRE),
        ("ldur", Marks::empty()),
        ("ldr", Marks::empty()),
        ("ldp", Marks::empty()),
        ("stlxr", Marks::RELEASE.union(Marks::EXCLUSIVE)),
        ("stxr", Marks::EXCLUSIVE),
        ("stlr", Marks::RELEASE),
        ("stur", Marks::empty()),
        ("str", Marks::empty()),
        ("stp", Marks::empty()),
        ("prfm", Marks::empty()),
    ];
    let (form, marks) = FORMS.into_iter().find(|(form, _)| parts.mnemonic.starts_with(form))?;
    if form == "prfm" {
        return Some(());
    }
    let suffix = &parts.mnemonic[form.len()..];
    let (names, place) =
        parts.operands.split_at(parts.operands.iter().position(|o| o.starts_with('['))?);
    let bytes = match suffix.trim_start_matches('s') {
        "" => bits_of(names.last()?) / 8,
        letter => operands::width(letter)?,
    };
    let mut address = address(place, out)?;
    if form.starts_with("st") && marks.contains(Marks::EXCLUSIVE) {
        let failed =
            out.store_conditional(value(names.get(1)?)?, Access::marked(address, bytes, marks));
        return write(out, names[0], failed);
    }
    if names.len() > 1 {
        // The first of a pair may overwrite the base.
        out.set(T[2], address);
        address = T[2].get();
    }
    for (index, name) in (0..).zip(names) {
        let access = Access::marked(address.clone() + index * i64::from(bytes), bytes, marks);
        if form.starts_with("st") {
            out.store(value(name)?, access);
        } else {
            let loaded = out.load(access);
            write(
                out,
                name,
                if suffix.starts_with('s') { loaded.signed(8 * bytes) } else { loaded },
            )?;
        }
    }
    Some(())
}

/// An LSE mnemonic as its operation, its ordering letters and its size letter.
fn lse(mnemonic: &str) -> Option<(&str, &str, &str)> {
    let operations = "swp cas ldadd ldclr ldeor ldset ldsmax ldsmin ldumax ldumin \
                      stadd stclr steor stset stsmax stsmin stumax stumin";
    let operation = operations.split(' ').find(|operation| mnemonic.starts_with(operation))?;
    let rest = &mnemonic[operation.len()..];
    let (ordering, size) = rest.split_at(rest.trim_end_matches(['b', 'h']).len());
    ["", "a", "l", "al"].contains(&ordering).then_some((operation, ordering, size))
}

fn update(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (operation, ordering, size) = lse(parts.mnemonic)?;
    let (place, names) = parts.operands.split_last()?;
    let to = match operation {
        "cas" => names.first()?,
        _ if operation.starts_with("st") => "xzr",
        _ => names.get(1)?,
    };
    let mut marks = Marks::empty();
    marks.set(Marks::NO_RETURN, register(to)? == Reg::SINK);
    marks.set(Marks::ACQUIRE, ordering.contains('a') && !marks.contains(Marks::NO_RETURN));
    marks.set(Marks::RELEASE, ordering.contains('l'));
    let bits = operands::width(size).map_or(bits_of(names.first()?), |bytes| 8 * bytes);
    let access = Access::marked(address(&[place], out)?, bits / 8, marks);
    let given = value(names[0])?.low(bits);
    let old = match operation {
        "cas" => out.compare_and_swap(access, given, value(names.get(1)?)?),
        "swp" => out.update(access, |_| Some(given))?,
        _ => out.update(access, |old| {
            let is_less = match &operation[2..3] {
                "s" => old.clone().signed(bits).less(given.clone().signed(bits)),
                _ => old.clone().below(given.clone()),
            };
            Some(match &operation[2..] {
                "add" => old + given,
                "clr" => old & !given,
                "eor" => old ^ given,
                "set" => old | given,
                "smax" | "umax" => is_less.select(given, old),
                _ => is_less.select(old, given),
            })
        })?,
    };
    write(out, to, old)
}

fn weaken(instruction: &Instruction) -> Vec<String> {
    let mnemonic = instruction.mnemonic();
    if let Some((operation, ordering, size)) = lse(mnemonic) {
        let without = |mark| format!("{operation}{}{size}", ordering.replace(mark, ""));
        return renamed(instruction, ordering.chars().map(without));
    }
    let unmarked =
        [("ldaxr", "ldxr"), ("ldar", "ldr"), ("ldapr", "ldr"), ("stlxr", "stxr"), ("stlr", "str")];
    if let Some((marked, plain)) = unmarked.iter().find(|(marked, _)| mnemonic.starts_with(marked))
    {
        return renamed(instruction, [mnemonic.replace(marked, plain)]);
    }
    match instruction.parts() {
        ("dmb" | "dsb", "ish" | "sy") => owned(&["nop", "dmb ishst", "dmb ishld"]),
        ("dmb" | "dsb", _) => owned(&["nop"]),
        _ => Vec::new(),
    }
}

fn misuse(instruction: &Instruction, _: Option<&Instruction>) -> Option<&'static str> {
    let (mnemonic, operands) = instruction.parts();
    let mut registers =
        operands.split(',').map(|name| register(name.trim_matches([' ', '[', ']'])));
    let status = registers.next()??;
    let is_exclusive_store = mnemonic.starts_with("stx") || mnemonic.starts_with("stlx");
    (is_exclusive_store && registers.any(|other| other == Some(status)))
        .then_some("the status register is also the value or the address, which is unpredictable")
}
