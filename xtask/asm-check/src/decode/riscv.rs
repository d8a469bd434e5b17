//! RV64GC. objdump prints compressed instructions under their full names.

use super::operands::{self, number, numbered, offset_and_base, position_in};
use super::{Abi, Architecture, Parts, no_misuse, renamed};
use crate::listing::Instruction;
use crate::ops::{Access, Decoded, Expr, Marks, Op, Orders, Reg};

const LINK: Reg = Reg(1);

pub static RISCV64: Architecture = Architecture {
    word_bytes: 8,
    elf_machine: 243,
    decode,
    register,
    weaken,
    misuse: no_misuse,
    abi: Abi {
        arguments: &[10, 11, 12],
        result: Reg(10),
        stack_pointer: Reg(2),
        link: Some(LINK),
        is_scratch: |number| matches!(number, 5..=7 | 10..=17 | 28..),
    },
};

fn register(name: &str) -> Option<Reg> {
    let names = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 \
                 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6";
    let name = if name == "fp" { "s0" } else { name };
    let number = numbered(name, "x", 32).or_else(|| position_in(names, name))?;
    Some(if number == 0 { Reg::SINK } else { Reg(number) })
}

fn value(operand: &str) -> Option<Expr> {
    match register(operand) {
        Some(Reg::SINK) => Some(0.into()),
        Some(register) => Some(register.get()),
        None => number(operand).map(Expr::from),
    }
}

fn address(operand: &str) -> Option<Expr> {
    let (offset, base) = offset_and_base(operand).unwrap_or((0, operand));
    Some(value(base)? + offset)
}

fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let indirect = || parts.known_target_or(|| address(parts.operands.last()?));
    let link = || if parts.operands.len() > 1 { register(parts.operands[0]) } else { Some(LINK) };
    match parts.mnemonic {
        "nop" | "pause" | "fence.i" => {}
        "unimp" | "ebreak" => out.push(Op::Trap),
        "fence.tso" => out.fence(Orders::ALL_BUT_STORE_LOAD),
        "fence" => {
            out.fence(fence(parts.operand(0).unwrap_or("rw"), parts.operand(1).unwrap_or("rw"))?)
        }
        "j" => out.jump(Expr::Target),
        "ret" => out.jump(LINK),
        "jr" => out.jump(indirect()?),
        "jal" | "jalr" => out.call(indirect()?, link()?),
        other if other.starts_with('b') => out.branch(condition(parts)?),
        _ if parts.operands.last()?.ends_with(')') => return access(parts, out),
        _ => out.set(register(parts.operand(0)?)?, arithmetic(parts)?),
    }
    Some(())
}

fn fence(earlier: &str, later: &str) -> Option<Orders> {
    let kinds = |set: &str| {
        let is_known = set.chars().all(|letter| "iorw".contains(letter));
        is_known.then(|| {
            set.chars().filter(|c| "rw".contains(*c)).map(|c| c == 'w').collect::<Vec<_>>()
        })
    };
    let (earlier, later) = (kinds(earlier)?, kinds(later)?);
    Some(earlier.iter().flat_map(|&a| later.iter().map(move |&b| Orders::between(a, b))).collect())
}

fn condition(parts: &Parts) -> Option<Expr> {
    let left = value(parts.operand(0)?)?;
    let (name, right) = match parts.mnemonic.strip_suffix('z') {
        Some(name) => (name, 0.into()),
        None => (parts.mnemonic, value(parts.operand(1)?)?),
    };
    Some(match name {
        "beq" => left.equals(right),
        "bne" => left.differs(right),
        "blt" => left.less(right),
        "bge" => left.less(right).equals_zero(),
        "bgt" => right.less(left),
        "ble" => right.less(left).equals_zero(),
        "bltu" => left.below(right),
        "bgeu" => left.below(right).equals_zero(),
        _ => return None,
    })
}

fn access(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let mut pieces = parts.mnemonic.split('.');
    let name = pieces.next()?;
    let is_atomic = name.starts_with("amo") || name == "lr" || name == "sc";
    let letter = if is_atomic { pieces.next()? } else { name.get(1..)?.trim_end_matches('u') };
    let bytes = operands::width(letter)?;
    let marks = match (name, &*pieces.collect::<String>()) {
        // The manual promises nothing for these two.
        (_, "") | ("lr", "rl") | ("sc", "aq") => Marks::empty(),
        (_, "aq") => Marks::ACQUIRE,
        (_, "rl") => Marks::RELEASE,
        (_, "aqrl") => Marks::ACQUIRE | Marks::RELEASE,
        _ => return None,
    };
    let mut access = Access::marked(address(parts.operands.last()?)?, bytes, marks);
    let given = || Some(value(parts.operand(1)?)?.signed(8 * bytes));
    let result = match name {
        "sc" => out.store_conditional(given()?, access),
        _ if name.starts_with('s') => {
            out.store(value(parts.operand(0)?)?, access);
            return Some(());
        }
        _ if name.starts_with('l') => {
            access.marks.set(Marks::EXCLUSIVE, name == "lr");
            out.load(access)
        }
        _ => out.update(access, |old| combine(name, old.signed(8 * bytes), given()?))?,
    };
    let is_unsigned = !is_atomic && name.ends_with('u');
    out.set(
        register(parts.operand(0)?)?,
        if is_unsigned { result } else { result.signed(8 * bytes) },
    );
    Some(())
}

fn combine(name: &str, old: Expr, given: Expr) -> Option<Expr> {
    Some(match name.strip_prefix("amo")? {
        "swap" => given,
        "add" => old + given,
        "and" => old & given,
        "or" => old | given,
        "xor" => old ^ given,
        "max" => old.clone().less(given.clone()).select(given, old),
        "min" => old.clone().less(given.clone()).select(old, given),
        "maxu" => old.clone().below(given.clone()).select(given, old),
        "minu" => old.clone().below(given.clone()).select(old, given),
        _ => return None,
    })
}

fn arithmetic(parts: &Parts) -> Option<Expr> {
    let (a, b) = (value(parts.operand(1)?)?, || value(parts.operand(2)?));
    let (name, bits) = match parts.mnemonic.strip_suffix('w') {
        Some(name) => (name, 32),
        None => (parts.mnemonic, 64),
    };
    let count = || Some(b()? & i64::from(bits - 1));
    let result = match name {
        "auipc" => Expr::Unknown,
        "li" | "mv" | "sext." => a,
        "lui" => (a << 12).signed(32),
        "zext.b" => a.low(8),
        "not" => !a,
        "neg" => Expr::from(0) - a,
        "seqz" => a.equals_zero(),
        "snez" => a.differs(0),
        "sltz" => a.less(0),
        "sgtz" => Expr::from(0).less(a),
        "add" | "addi" => a + b()?,
        "sub" => a - b()?,
        "mul" => a * b()?,
        "and" | "andi" => a & b()?,
        "or" | "ori" => a | b()?,
        "xor" | "xori" => a ^ b()?,
        "slt" | "slti" => a.less(b()?),
        "sltu" | "sltiu" => a.below(b()?),
        "sll" | "slli" => a << count()?,
        "srl" | "srli" => a.low(bits) >> count()?,
        "sra" | "srai" => a.signed(bits).shr_signed(count()?),
        _ => return None,
    };
    Some(result.signed(bits))
}

fn weaken(instruction: &Instruction) -> Vec<String> {
    let (mnemonic, operands) = instruction.parts();
    if let Some(plain) = mnemonic.strip_suffix(".aqrl") {
        return renamed(instruction, [format!("{plain}.rl"), format!("{plain}.aq")]);
    }
    if let Some(plain) = mnemonic.strip_suffix(".aq").or(mnemonic.strip_suffix(".rl")) {
        return renamed(instruction, [plain]);
    }
    if !["fence", "fence.tso"].contains(&mnemonic) {
        return Vec::new();
    }
    let mut weaker = vec!["nop".to_owned()];
    if mnemonic == "fence" {
        let (earlier, later) = operands.split_once(',').unwrap_or(("rw", "rw"));
        for half in ["r", "w"] {
            weaker.extend(earlier.ends_with("rw").then(|| format!("fence {half},{later}")));
            weaker.extend(later.ends_with("rw").then(|| format!("fence {earlier},{half}")));
        }
    }
    weaker
}
