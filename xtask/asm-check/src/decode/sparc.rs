//! SPARC V9. The SPARC Architecture Manual, version 9, appendices A and G.

use super::operands::{number, numbered};
use super::{Abi, Architecture, Parts, flags, no_misuse};
use crate::listing::Instruction;
use crate::ops::{Access, Decoded, DelaySlot, Expr, Op, Orders, Reg, T};

const STACK: Reg = Reg(14);
const LINK: Reg = Reg(15);
const CALLERS_LINK: Reg = Reg(31);
const STACK_BIAS: i64 = 2047;
/// The operands of the last instruction that set the flags, from which `%icc` and `%xcc` follow.
const COMPARED: [Reg; 2] = [Reg(32), Reg(33)];
/// 1 if they were added, and 0 if one was subtracted.
const IS_SUM: Reg = Reg(34);

pub static SPARC64: Architecture = Architecture {
    word_bytes: 8,
    elf_machine: 43,
    decode,
    register,
    weaken,
    misuse: no_misuse,
    abi: Abi {
        arguments: &[8, 9, 10],
        result: Reg(8),
        stack_pointer: STACK,
        link: Some(LINK),
        is_scratch: |number| !(14..32).contains(&number),
    },
};

fn register(name: &str) -> Option<Reg> {
    let banks = ["%g", "%o", "%l", "%i"].into_iter().zip([0, 8, 16, 24]);
    match name {
        "%g0" => Some(Reg::SINK),
        "%sp" => Some(STACK),
        "%fp" => Some(Reg(30)),
        _ => {
            banks.into_iter().find_map(|(bank, first)| Some(Reg(first + numbered(name, bank, 8)?)))
        }
    }
}

/// A register, a number, or the sum of two.
fn value(operand: &str) -> Option<Expr> {
    let single = |text: &str| match register(text.trim()) {
        Some(Reg::SINK) => Some(0.into()),
        Some(register) => Some(register.get()),
        None => number(text).map(Expr::from),
    };
    match operand.split_once('+') {
        Some((left, right)) => Some(single(left)? + single(right)?),
        None => single(operand),
    }
}

fn address(operand: &str) -> Option<Expr> {
    value(operand.strip_prefix('[')?.strip_suffix(']')?)
}

fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "nop" => {}
        "unimp" | "illtrap" | "ta" => out.push(Op::Trap),
        "membar" => out.fence(membar(parts.operand(0)?)?),
        "stbar" => out.fence(Orders::STORE_STORE),
        "save" | "restore" => return change_window(parts, out),
        // Reading the flags into %g0 is how a wait loop pauses.
        "rd" => out.set(register(parts.operand(1)?)?, Expr::Unknown),
        _ if parts.operands.iter().any(|operand| operand.starts_with('[')) => {
            return access(parts, out);
        }
        _ => return jump(parts, out).or_else(|| arithmetic(parts, out)),
    }
    Some(())
}

fn membar(masks: &str) -> Option<Orders> {
    let orders = |name| match name {
        "#LoadLoad" => Some(Orders::LOAD_LOAD),
        "#LoadStore" => Some(Orders::LOAD_STORE),
        "#StoreLoad" => Some(Orders::STORE_LOAD),
        "#StoreStore" => Some(Orders::STORE_STORE),
        "#Sync" | "#MemIssue" => Some(Orders::all()),
        "#Lookaside" | "0" => Some(Orders::empty()),
        _ => None,
    };
    masks.split('|').map(orders).collect()
}

/// As if every window overflowed: the locals and ins go to their place on the stack.
fn change_window(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let sum = match parts.operands[..] {
        [left, right, to] => Some((register(to)?, value(left)? + value(right)?)),
        _ => None,
    };
    out.set(T[2], sum.clone().map_or(0.into(), |(_, sum)| sum));
    let slot =
        |number: u8| Access::plain(STACK.get() + (STACK_BIAS + 8 * i64::from(number - 16)), 8);
    if parts.mnemonic == "save" {
        (16..32).for_each(|number| out.store(Reg(number), slot(number)));
        (8..16).for_each(|number| out.set(Reg(number + 16), Reg(number)));
    } else {
        (8..16).for_each(|number| out.set(Reg(number), Reg(number + 16)));
        (16..32).for_each(|number| out.push(Op::Load(Reg(number), slot(number))));
    }
    out.set(sum.map_or(Reg::SINK, |(to, _)| to), T[2]);
    Some(())
}

fn flag_condition(name: &str, which: Option<&str>, out: &mut Decoded) -> Option<Expr> {
    let names = [
        ("e", "eq"),
        ("g", "gt"),
        ("l", "lt"),
        ("gu", "hi"),
        ("leu", "ls"),
        ("cc", "hs"),
        ("cs", "lo"),
        ("neg", "mi"),
        ("pos", "pl"),
    ];
    let condition =
        flags::condition(names.iter().find(|(own, _)| *own == name).map_or(name, |(_, arm)| arm))?;
    let (right, bits) = (COMPARED[1].get(), if which == Some("%xcc") { 64 } else { 32 });
    let addend = IS_SUM.get().select(right.clone(), !right);
    flags::add(out, COMPARED[0].get(), addend, IS_SUM.get() ^ 1, bits);
    // The conditions take SPARC's carry to be the opposite of Arm's, as it is after a subtraction.
    out.set(flags::CARRY, flags::CARRY.get() ^ IS_SUM);
    Some(condition)
}

fn register_condition(name: &str, value: Expr) -> Option<Expr> {
    Some(match name {
        "z" | "e" => value.equals_zero(),
        "nz" | "ne" => value.differs(0),
        "lz" => value.less(0),
        "lez" => value.less(1),
        "gez" => value.less(0).equals_zero(),
        "gz" => value.less(1).equals_zero(),
        _ => return None,
    })
}

fn jump(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (name, options) = parts.mnemonic.split_once(',').unwrap_or((parts.mnemonic, ""));
    let first = || value(parts.operand(0)?);
    match name {
        "b" | "ba" => out.jump(Expr::Target),
        "call" => out.call(parts.known_target_or(first)?, LINK),
        "jmp" => out.jump(first()?),
        "retl" => out.jump(LINK),
        "ret" => out.jump(CALLERS_LINK),
        "return" | "rett" if parts.operand(0)? == "%i7 + 8" => {
            change_window(parts, out)?;
            out.jump(LINK);
        }
        _ => {
            let condition = match name.strip_prefix("br") {
                Some(name) => register_condition(name, first()?)?,
                None => flag_condition(name.strip_prefix('b')?, parts.operand(0), out)?,
            };
            out.branch(condition);
        }
    }
    out.delay_slot = Some(match name {
        _ if !options.starts_with('a') => DelaySlot::Always,
        "b" | "ba" => DelaySlot::Never,
        _ => DelaySlot::IfTaken,
    });
    Some(())
}

fn access(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let place = address(parts.operands.iter().find(|operand| operand.starts_with('['))?)?;
    let sized = |letters: &str| {
        let sizes = [("b", 1), ("h", 2), ("w", 4), ("", 4), ("x", 8)];
        sizes
            .iter()
            .find(|(name, _)| *name == letters)
            .map(|&(_, bytes)| Access::plain(place.clone(), bytes))
    };
    let last = parts.operands.last()?;
    let result = match parts.mnemonic.split_at_checked(2)? {
        ("ld", "stub") => out.update(sized("b")?, |_| Some(0xff.into()))?,
        ("sw", "ap") => out.update(sized("w")?, |_| value(last))?,
        ("ca", "s" | "sx") => out.compare_and_swap(
            sized(&parts.mnemonic[3..])?,
            value(parts.operand(1)?)?,
            value(last)?,
        ),
        ("ld", rest) => {
            let access = sized(rest.trim_start_matches(['u', 's']))?;
            let bits = if rest.starts_with('s') { 8 * access.bytes } else { 64 };
            out.load(access).signed(bits)
        }
        ("st", letters) => {
            out.store(value(parts.operands[0])?, sized(letters)?);
            return Some(());
        }
        _ => {
            out.store(0, sized(parts.mnemonic.strip_prefix("clr")?)?);
            return Some(());
        }
    };
    out.set(register(last)?, result);
    Some(())
}

/// The destination comes last.
fn arithmetic(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (a, b) = (|| value(parts.operand(0)?), || value(parts.operand(1)?));
    let last = parts.operands.last()?;
    let mut set_flags = |left: Expr, right: Expr, is_sum: bool| {
        out.set(COMPARED[0], left);
        out.set(COMPARED[1], right);
        out.set(IS_SUM, i64::from(is_sum));
        if is_sum { COMPARED[0].get() + COMPARED[1] } else { COMPARED[0].get() - COMPARED[1] }
    };
    let step = || if parts.operands.len() > 1 { a() } else { Some(1.into()) };
    let result = match parts.mnemonic {
        "cmp" | "subcc" => set_flags(a()?, b()?, false),
        "addcc" => set_flags(a()?, b()?, true),
        "inccc" => set_flags(value(last)?, step()?, true),
        "deccc" => set_flags(value(last)?, step()?, false),
        "tst" => set_flags(a()?, 0.into(), false),
        "btst" | "andcc" => set_flags(a()? & b()?, 0.into(), false),
        "andncc" => set_flags(a()? & !b()?, 0.into(), false),
        "orcc" => set_flags(a()? | b()?, 0.into(), false),
        "mov" => a()?,
        "clr" => 0.into(),
        "sethi" => number(parts.operands[0].strip_prefix("%hi(")?.strip_suffix(')')?)?.into(),
        "inc" => value(last)? + step()?,
        "dec" => value(last)? - step()?,
        "neg" => Expr::from(0) - a()?,
        "add" => a()? + b()?,
        "sub" => a()? - b()?,
        "addc" => a()? + b()? + flag_condition("cs", None, out)?,
        "subc" => a()? - b()? - flag_condition("cs", None, out)?,
        "mulx" => a()? * b()?,
        "and" => a()? & b()?,
        "andn" => a()? & !b()?,
        "or" => a()? | b()?,
        "orn" => a()? | !b()?,
        "xor" => a()? ^ b()?,
        "xnor" => !(a()? ^ b()?),
        "sll" => a()? << b()?.low(5),
        "srl" => a()?.low(32) >> b()?.low(5),
        "sra" => a()?.signed(32).shr_signed(b()?.low(5)),
        "sllx" => a()? << b()?.low(6),
        "srlx" => a()? >> b()?.low(6),
        "srax" => a()?.shr_signed(b()?.low(6)),
        other => {
            let condition = match other.strip_prefix("movr") {
                Some(name) => register_condition(name, a()?)?,
                None => flag_condition(other.strip_prefix("mov")?, parts.operand(0), out)?,
            };
            condition.select(b()?, value(last)?)
        }
    };
    if !["cmp", "tst", "btst"].contains(&parts.mnemonic) {
        out.set(register(last)?, result);
    }
    Some(())
}

fn weaken(instruction: &Instruction) -> Vec<String> {
    let ("membar", masks) = instruction.parts() else { return Vec::new() };
    let without = |dropped| {
        let kept: Vec<_> = masks.split('|').filter(|mask| *mask != dropped).collect();
        (!kept.is_empty()).then(|| format!("membar {}", kept.join("|")))
    };
    ["nop".to_owned()].into_iter().chain(masks.split('|').filter_map(without)).collect()
}
