//! z/Architecture. Principles of Operation, chapter 7.
//!
//! Most instructions work on the low half of a register and leave the rest; a `g` in the name
//! means all 64 bits.

use super::operands::{number, numbered, offset_and_base};
use super::{Abi, Architecture, Parts, no_misuse, owned};
use crate::listing::{Instruction, TARGET};
use crate::ops::{Access, Decoded, Expr, Op, Orders, Reg, T, mask};

const LINK: Reg = Reg(14);
/// The condition code, 0 to 3.
const CODE: Reg = Reg(16);

pub static S390X: Architecture = Architecture {
    word_bytes: 8,
    elf_machine: 22,
    decode,
    register,
    weaken,
    misuse: no_misuse,
    abi: Abi {
        arguments: &[2, 3, 4],
        result: Reg(2),
        stack_pointer: Reg(15),
        link: Some(LINK),
        is_scratch: |number| !matches!(number, 6..=13 | 15 | 28..=35),
    },
};

/// Compilers park general registers in the floating-point ones.
fn register(name: &str) -> Option<Reg> {
    numbered(name, "%r", 16).or_else(|| Some(20 + numbered(name, "%f", 16)?)).map(Reg)
}

/// `8(%r1,%r2)`, or a bare number. `%r0` here means none.
fn address(operand: &str) -> Option<Expr> {
    let (offset, registers) = offset_and_base(operand).or_else(|| Some((number(operand)?, "")))?;
    let mut names = registers.split(',').filter(|name| !["", "0", "%r0"].contains(name));
    names.try_fold(Expr::from(offset), |sum, name| Some(sum + register(name)?))
}

/// A register, an immediate, or `bytes` of memory.
fn source(operand: &str, bytes: u32, out: &mut Decoded) -> Option<Expr> {
    match (register(operand), number(operand)) {
        (Some(register), _) => Some(register.get().low(8 * bytes)),
        (_, Some(number)) => Some(number.into()),
        _ if operand == TARGET => Some(Expr::Unknown),
        _ => Some(out.load(Access::plain(address(operand)?, bytes))),
    }
}

fn write(out: &mut Decoded, operand: &str, bytes: u32, value: Expr) -> Option<()> {
    match register(operand) {
        Some(register) => out.set(register, register.get().with(mask(8 * bytes), value)),
        None => out.store(value, Access::plain(address(operand)?, bytes)),
    }
    Some(())
}

/// Whether `code` is one of those that a suffix such as `ne` stands for.
fn condition(suffix: &str, code: Expr) -> Option<Expr> {
    let masks = [
        ("o", 1),
        ("h p", 2),
        ("nle", 3),
        ("l m", 4),
        ("nhe", 5),
        ("lh", 6),
        ("ne nz", 7),
        ("e z", 8),
        ("nlh", 9),
        ("he", 10),
        ("nl nm", 11),
        ("le", 12),
        ("nh np", 13),
        ("no", 14),
        ("", 15),
    ];
    let (_, mask) = masks.iter().find(|(names, _)| names.split(' ').any(|name| name == suffix))?;
    Some(if suffix.is_empty() { 1.into() } else { (Expr::from(*mask) << code).bit(3) })
}

/// 0 if equal, 1 if low, 2 if high.
fn compared(left: Expr, right: Expr, is_logical: bool, bits: u32) -> Expr {
    let less = |a: Expr, b: Expr| {
        if is_logical {
            a.low(bits).below(b.low(bits))
        } else {
            a.signed(bits).less(b.signed(bits))
        }
    };
    less(left.clone(), right.clone()) | (less(right, left) << 1)
}

/// What `table` has for the list of names that holds `mnemonic`.
fn look_up<V: Copy>(table: &[(&str, V)], mnemonic: &str) -> Option<V> {
    table
        .iter()
        .find(|(names, _)| names.split(' ').any(|name| name == mnemonic))
        .map(|(_, value)| *value)
}

fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let groups = [
        jump,
        compare_and_jump,
        copy,
        compare,
        arithmetic,
        bit_fields,
        interlocked,
        between_fields,
    ];
    groups.iter().find_map(|group| {
        *out = Decoded::default();
        group(parts, out)
    })
}

fn jump(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let first = || register(parts.operand(0)?);
    match parts.mnemonic {
        "nop" | "nopr" | "jnop" | "jgnop" | "niai" | "pfd" => {}
        // `bcr 15,0` and `bcr 14,0` serialize. With any other mask, a branch to register 0 is a no-op.
        "br" | "bnor" if first()? == Reg(0) => out.fence(Orders::all()),
        "j" | "jg" => out.jump(Expr::Target),
        "brasl" | "bras" => out.call(Expr::Target, first()?),
        "basr" => out.call(register(parts.operand(1)?)?, first()?),
        "brct" | "brctg" => {
            let bytes = if parts.mnemonic == "brct" { 4 } else { 8 };
            write(out, parts.operand(0)?, bytes, first()?.get() - 1)?;
            out.branch(first()?.get().low(8 * bytes).differs(0));
        }
        other if other.starts_with('j') => {
            out.branch(condition(other[1..].trim_start_matches('g'), CODE.get())?)
        }
        other => {
            let is_taken = condition(other.strip_prefix('b')?.strip_suffix('r')?, CODE.get())?;
            if first()? != Reg(0) {
                if other != "br" {
                    out.only(is_taken);
                }
                out.jump(first()?);
            }
        }
    }
    Some(())
}

/// Such as `cijne` and `clgrbe`.
fn compare_and_jump(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (kind, suffix) = parts.mnemonic.split_once(['j', 'b'])?;
    look_up(&[("cr ci cgr cgi clr cli clgr clgi", ())], kind)?;
    let (left, right) = (source(parts.operand(0)?, 8, out)?, source(parts.operand(1)?, 8, out)?);
    let bits = if kind.contains('g') { 64 } else { 32 };
    out.only(
        condition(suffix, compared(left, right, kind.contains('l'), bits))
            .filter(|_| !suffix.is_empty())?,
    );
    out.jump(parts.known_target_or(|| address(parts.operand(2)?))?);
    Some(())
}

fn copy(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (first, second) = (parts.operand(0)?, parts.operand(1).unwrap_or_default());
    // The bytes read, whether they are sign-extended, and the bytes written.
    let loads = [
        ("l ly lr lhi iilf lt ltr lrl", (4, false, 4)),
        ("lg lgr lghi lgfi llill llilf ltg ltgr lgrl larl ldgr lgdr mvghi", (8, false, 8)),
        ("lgf lgfr ltgf ltgfr", (4, true, 8)),
        ("llgf llgfr", (4, false, 8)),
        ("lh lhr", (2, true, 4)),
        ("llh llhr", (2, false, 4)),
        ("llgh llghr", (2, false, 8)),
        ("lb lbr", (1, true, 4)),
        ("llc llcr", (1, false, 4)),
        ("llgc llgcr", (1, false, 8)),
        ("ic icy mvi mviy", (1, false, 1)),
        ("mvhhi", (2, false, 2)),
        ("mvhi", (4, false, 4)),
    ];
    if let Some((from, is_signed, to)) = look_up(&loads, parts.mnemonic) {
        let value = source(second, from, out)?;
        let value = if is_signed { value.signed(8 * from) } else { value };
        if parts.mnemonic.starts_with("lt") {
            out.set(CODE, compared(value.clone(), 0.into(), false, 8 * to));
        }
        return write(out, first, to, value);
    }
    if let Some(bytes) =
        look_up(&[("stc stcy", 1), ("sth sthy", 2), ("st sty", 4), ("stg", 8)], parts.mnemonic)
    {
        return write(out, second, bytes, register(first)?.get());
    }
    let to = register(first)?;
    match parts.mnemonic {
        "la" | "lay" => out.set(to, address(second)?),
        "llilh" => out.set(to, parts.number(1)? << 16),
        "llihf" => out.set(to, parts.number(1)? << 32),
        "llihh" => out.set(to, parts.number(1)? << 48),
        "ear" => out.set(to, Expr::Unknown),
        "ipm" => out.set(to, to.get().with(0xff00_0000, CODE.get().low(2) << 28)),
        "stmg" | "lmg" => {
            out.set(T[2], address(parts.operand(2)?)?);
            let numbers = to.0..=register(second).filter(|last| last.0 >= to.0)?.0;
            for (index, number) in (0..).zip(numbers) {
                let access = Access::plain(T[2].get() + 8 * index, 8);
                let is_store = parts.mnemonic == "stmg";
                out.push(if is_store {
                    Op::Store(Reg(number).get(), access)
                } else {
                    Op::Load(Reg(number), access)
                });
            }
        }
        other => {
            let forms = [("locghi", 8), ("lochi", 4), ("locgr", 8), ("locr", 4)];
            let (suffix, bytes) =
                forms.iter().find_map(|(form, bytes)| Some((other.strip_prefix(form)?, *bytes)))?;
            let chosen = condition(suffix, CODE.get())?.select(source(second, bytes, out)?, to);
            write(out, first, bytes, chosen)?;
        }
    }
    Some(())
}

fn compare(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let sizes = [
        ("cli cliy tm", 1),
        ("chhsi clhhsi tmll", 2),
        ("c cy cr chi cfi chsi cl cly clr clfi clfhsi tmlh", 4),
        ("cg cgr cghi cgfi cghsi clg clgr clgfi clghsi", 8),
    ];
    let bytes = look_up(&sizes, parts.mnemonic)?;
    let (left, right) =
        (source(parts.operand(0)?, bytes, out)?, source(parts.operand(1)?, bytes, out)?);
    if !parts.mnemonic.starts_with("tm") {
        out.set(CODE, compared(left, right, parts.mnemonic.starts_with("cl"), 8 * bytes));
        return Some(());
    }
    // Test under mask: 0 if none is set, 3 if all are, and else by the leftmost one.
    let tested = parts.number(1)? << if parts.mnemonic == "tmlh" { 16 } else { 0 };
    let leftmost = left.clone().bit(tested.checked_ilog2()?);
    let mixed = if parts.mnemonic == "tm" { 1.into() } else { leftmost + 1 };
    let set = left & tested;
    out.set(CODE, set.clone().select(set.equals(tested).select(3, mixed), 0));
    Some(())
}

fn arithmetic(parts: &Parts, out: &mut Decoded) -> Option<()> {
    // The operator, and the bytes that it works on.
    let forms = [
        ("a ay ar ark ahi ahik afi asi", ('+', 4)),
        ("ag agr agrk aghi aghik agfi agsi", ('+', 8)),
        ("s sy sr srk", ('-', 4)),
        ("sg sgr sgrk", ('-', 8)),
        ("ni", ('&', 1)),
        ("nill", ('&', 2)),
        ("n ny nr nrk nilf", ('&', 4)),
        ("ng ngr ngrk", ('&', 8)),
        ("oi", ('|', 1)),
        ("oill", ('|', 2)),
        ("o oy or ork oilf", ('|', 4)),
        ("og ogr ogrk", ('|', 8)),
        ("x xy xr xrk xilf", ('^', 4)),
        ("xg xgr xgrk", ('^', 8)),
        ("nilh", ('N', 4)),
        ("oilh", ('O', 4)),
        ("lcr", ('~', 4)),
        ("lcgr", ('~', 8)),
        ("lpr", ('a', 4)),
        ("lpgr", ('a', 8)),
    ];
    let (operator, bytes) = look_up(&forms, parts.mnemonic)?;
    let [.., left, right] = parts.operands[..] else { return None };
    let (left, right, bits) = (source(left, bytes, out)?, source(right, bytes, out)?, 8 * bytes);
    let negated = Expr::from(0) - right.clone();
    let result = match operator {
        '+' => left + right,
        '-' => left - right,
        '&' => left & right,
        '|' => left | right,
        '^' => left ^ right,
        'N' => left & ((right << 16) | 0xffff),
        'O' => left | (right << 16),
        '~' => negated,
        _ => right.clone().bit(bits - 1).select(negated, right),
    };
    out.set(T[2], result);
    // Overflow, which gives code 3, is not followed.
    out.set(
        CODE,
        match operator {
            '&' | '|' | '^' => T[2].get().low(bits).differs(0),
            'N' | 'O' => (T[2].get() >> 16).low(16).differs(0),
            _ => compared(T[2].get(), 0.into(), false, bits),
        },
    );
    write(out, parts.operands[0], bytes, T[2].get())
}

fn bit_fields(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let to = register(parts.operand(0)?)?;
    if let "risbg" | "risbgz" | "risbgn" | "risbgnz" | "rosbg" = parts.mnemonic {
        let (first, last) = (parts.number(2)? as u32 & 63, parts.number(3)? as u32);
        let (from_first, after_last) = (mask(64 - first), mask(63 - (last & 63)));
        let field =
            if first <= last & 63 { from_first & !after_last } else { from_first | !after_last };
        let rotated =
            register(parts.operands[1])?.get().rotate_left(parts.number(4).unwrap_or(0), 64);
        let clears = parts.mnemonic.ends_with('z') || last & 128 != 0;
        let kept = if clears { 0.into() } else { to.get() };
        let is_or = parts.mnemonic == "rosbg";
        out.set(to, kept.with(field, if is_or { rotated | to } else { rotated }));
        if !parts.mnemonic.contains('n') {
            out.set(
                CODE,
                if is_or { Expr::Unknown } else { compared(to.get(), 0.into(), false, 64) },
            );
        }
        return Some(());
    }
    let [.., shifted, by] = parts.operands[..] else { return None };
    let bits = if parts.mnemonic.ends_with('g') { 64 } else { 32 };
    let (shifted, by) = (register(shifted)?.get(), address(by)?.low(6));
    let result = match parts.mnemonic.trim_end_matches(['g', 'k']) {
        "sll" => shifted << by,
        "srl" => shifted.low(bits) >> by,
        "rll" => shifted.rotate_left(by, bits),
        "sra" => {
            out.set(CODE, Expr::Unknown);
            shifted.signed(bits).shr_signed(by)
        }
        _ => return None,
    };
    write(out, parts.operands[0], bits / 8, result)
}

/// Memory to memory, such as `mvc 160(8,%r15),40(%r4)`, with which a stack protector is kept.
fn between_fields(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (offset, inner) = offset_and_base(parts.operand(0)?)?;
    let (length, base) = inner.split_once(',')?;
    let bytes = length.parse().ok().filter(|bytes| [1, 2, 4, 8].contains(bytes))?;
    let first = Access::plain(register(base)?.get() + offset, bytes);
    let second = out.load(Access::plain(address(parts.operand(1)?)?, bytes));
    out.set(T[2], second);
    match parts.mnemonic {
        "mvc" => out.store(T[2], first),
        "clc" => {
            let first = out.load(first);
            out.set(CODE, compared(first, T[2].get(), true, 8 * bytes));
        }
        _ => return None,
    }
    Some(())
}

fn interlocked(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let [to, given, place] = parts.operands[..] else { return None };
    let bytes = if parts.mnemonic.ends_with('g') { 8 } else { 4 };
    let (access, given) = (Access::plain(address(place)?, bytes), register(given)?.get());
    let (old, code) = match parts.mnemonic.trim_end_matches(['g', 'y']) {
        "cs" => {
            let expected = register(to)?.get().low(8 * bytes);
            let old = out.compare_and_swap(access, expected.clone(), given);
            (old.clone(), old.differs(expected))
        }
        "laa" | "laal" => (out.update(access, |old| Some(old + given))?, Expr::Unknown),
        "lan" => (out.update(access, |old| Some(old & given))?, Expr::Unknown),
        "lao" => (out.update(access, |old| Some(old | given))?, Expr::Unknown),
        "lax" => (out.update(access, |old| Some(old ^ given))?, Expr::Unknown),
        _ => return None,
    };
    out.set(CODE, code);
    write(out, to, bytes, old)
}

fn weaken(instruction: &Instruction) -> Vec<String> {
    owned(if ["br %r0", "bnor %r0"].contains(&&*instruction.text) { &["nop"] } else { &[] })
}
