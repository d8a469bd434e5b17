//! MIPS32 and MIPS64, release 2. A 32-bit result is kept sign-extended, as MIPS64 does.

use super::operands::{self, number, offset_and_base, position_in};
use super::{Abi, Architecture, Parts, no_misuse, owned};
use crate::listing::Instruction;
use crate::ops::{Access, Decoded, DelaySlot, Expr, Marks, Op, Orders, Reg, mask};

const LINK: Reg = Reg(31);

pub static MIPS: Architecture = architecture(4);
pub static MIPS64: Architecture = architecture(8);

const fn architecture(word_bytes: u32) -> Architecture {
    let abi = Abi {
        arguments: &[4, 5, 6],
        result: Reg(2),
        stack_pointer: Reg(29),
        link: Some(LINK),
        is_scratch: |number| !matches!(number, 16..=23 | 28..=30),
    };
    Architecture { word_bytes, elf_machine: 8, decode, register, weaken, misuse: no_misuse, abi }
}

/// The 64-bit ABI renames 8 to 11 as `a4` to `a7`, and 12 to 15 as `t0` to `t3`. They are all
/// scratch registers, so it is enough that each name has a number of its own.
fn register(name: &str) -> Option<Reg> {
    let names = "zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 \
                 t8 t9 k0 k1 gp sp s8 ra a4 a5 a6 a7";
    position_in(names, name).map(|number| if number == 0 { Reg::SINK } else { Reg(number) })
}

fn value(operand: &str) -> Option<Expr> {
    match register(operand) {
        Some(Reg::SINK) => Some(0.into()),
        Some(register) => Some(register.get()),
        None => number(operand).map(Expr::from),
    }
}

fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "nop" | "ssnop" | "ehb" | "pause" | "pref" => {}
        "break" => out.push(Op::Trap),
        "sync" if parts.operands.is_empty() => out.fence(Orders::all()),
        "sync_mb" => out.fence(Orders::all()),
        "sync_wmb" => out.fence(Orders::STORE_STORE),
        "sync_rmb" => out.fence(Orders::LOAD_LOAD),
        "sync_acquire" => out.fence(Orders::AFTER_LOADS),
        "sync_release" => out.fence(Orders::LOAD_STORE | Orders::STORE_STORE),
        other if other.starts_with(['b', 'j']) => return jump(parts, out),
        _ if parts.operands.last()?.ends_with(')') => return access(parts, out),
        _ => out.set(register(parts.operand(0)?)?, arithmetic(parts)?),
    }
    Some(())
}

fn jump(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (a, b) = (|| value(parts.operand(0)?), || value(parts.operand(1)?));
    let likely = parts.mnemonic.strip_suffix('l').filter(|name| name.len() > 2);
    out.delay_slot = Some(if likely.is_some() { DelaySlot::IfTaken } else { DelaySlot::Always });
    match likely.unwrap_or(parts.mnemonic) {
        "b" | "j" => out.jump(Expr::Target),
        "bal" | "jal" => out.call(Expr::Target, LINK),
        "jr" => out.jump(parts.known_target_or(a)?),
        "jalr" if parts.operands.len() == 1 => out.call(parts.known_target_or(a)?, LINK),
        "beq" => out.branch(a()?.equals(b()?)),
        "bne" => out.branch(a()?.differs(b()?)),
        "beqz" => out.branch(a()?.equals_zero()),
        "bnez" => out.branch(a()?.differs(0)),
        "bltz" => out.branch(a()?.less(0)),
        "blez" => out.branch(a()?.less(1)),
        "bgez" => out.branch(a()?.less(0).equals_zero()),
        "bgtz" => out.branch(a()?.less(1).equals_zero()),
        _ => return None,
    }
    Some(())
}

fn access(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (offset, base) = offset_and_base(parts.operand(1)?)?;
    let (data, address) = (parts.operands[0], value(base)? + offset);
    let (kind, size) = parts.mnemonic.split_at_checked(1)?;
    let (bytes, marks) = match parts.mnemonic {
        "ll" | "sc" => (4, Marks::EXCLUSIVE),
        "lld" | "scd" => (8, Marks::EXCLUSIVE),
        _ => (operands::width(size.trim_end_matches('u'))?, Marks::empty()),
    };
    let access = Access::marked(address, bytes, marks);
    let result = match kind {
        "l" if size.ends_with('u') => out.load(access),
        "l" => out.load(access).signed(8 * bytes),
        "s" if !marks.is_empty() => out.store_conditional(value(data)?, access) ^ 1,
        "s" => {
            out.store(value(data)?, access);
            return Some(());
        }
        _ => return None,
    };
    out.set(register(data)?, result);
    Some(())
}

fn arithmetic(parts: &Parts) -> Option<Expr> {
    let (a, b) = (value(parts.operand(1)?)?, || value(parts.operand(2)?));
    let old = value(parts.operands[0])?;
    Some(match parts.mnemonic {
        "move" | "li" => a,
        "lui" => (a << 16).signed(32),
        "and" | "andi" => a & b()?,
        "or" | "ori" => a | b()?,
        "xor" | "xori" => a ^ b()?,
        "nor" => !(a | b()?),
        "slt" | "slti" => a.less(b()?),
        "sltu" | "sltiu" => a.below(b()?),
        "seb" => a.signed(8),
        "seh" => a.signed(16),
        "movz" => b()?.select(old, a),
        "movn" => b()?.select(a, old),
        "dsll32" => a << (b()? + 32),
        "dsrl32" => a >> (b()? + 32),
        "dsra32" => a.shr_signed(b()? + 32),
        other => {
            let (name, bits) = other.strip_prefix('d').map_or((other, 32), |name| (name, 64));
            let count = || Some(b()? & i64::from(bits - 1));
            let result = match name {
                "addu" | "addiu" => a + b()?,
                "subu" => a - b()?,
                "negu" => Expr::from(0) - a,
                "mul" => a * b()?,
                "clz" => a.leading_zeros(bits),
                "sll" | "sllv" => a << count()?,
                "srl" | "srlv" => a.low(bits) >> count()?,
                "sra" | "srav" => a.signed(bits).shr_signed(count()?),
                "ext" => (a >> b()?).low(parts.position(3)?),
                "ins" => {
                    old.with(mask(parts.position(3)?).checked_shl(parts.position(2)?)?, a << b()?)
                }
                _ => return None,
            };
            result.signed(bits)
        }
    })
}

/// The lighter kinds of `sync` are optional hardware, and are not proposed.
fn weaken(instruction: &Instruction) -> Vec<String> {
    let is_fence = instruction.mnemonic() == "sync" || instruction.mnemonic().starts_with("sync_");
    owned(if is_fence { &["nop"] } else { &[] })
}
