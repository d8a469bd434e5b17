//! Hints, clocks and system calls, and the way to the other instructions. Principles of Operation,
//! chapter 7.

use super::operands::{CALL_NUMBER, CODE, Field, HALF, HIGH, THREAD, WORD, address_at, general_at};
use super::{arithmetic, bits, conditions, floating, interlocked, jumps, moves, strings};
use crate::isa::{Access, Decoded, Expr, Op, Parts, Reg};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let groups = [
        system,
        moves::decode,
        jumps::decode,
        conditions::compare,
        arithmetic::decode,
        bits::decode,
        interlocked::decode,
        strings::decode,
        floating::decode,
    ];
    groups.iter().find_map(|group| {
        *out = Decoded::default();
        group(parts, out)
    })
}

fn system(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "nop" | "nopr" | "jnop" | "jgnop" | "niai" | "bpp" | "bprp" | "ppa" => {}
        _ if super::is_trap(parts.instruction) => out.push(Op::Trap),
        "pfd" | "pfdrl" => out.push(Op::Prefetch),
        "svc" => {
            let number = parts.number(0)?;
            out.set(CALL_NUMBER, if number == 0 { HALF.of(Reg(1)) } else { number.into() });
            out.push(Op::SystemCall);
        }
        "ear" => WORD.set(out, general_at(parts, 0)?, thread_half(parts, 1)?.of(THREAD)),
        "sar" => thread_half(parts, 0)?.set(out, THREAD, general_at(parts, 1)?.get()),
        // The program mask, which goes beside the code, is 0 on Linux.
        "ipm" => {
            let top_byte = Field { bits: 8, shift: 24 };
            top_byte.set(out, general_at(parts, 0)?, CODE.get().low(2) << 4);
        }
        "efpc" => WORD.set(out, general_at(parts, 0)?, Expr::Unknown),
        "stck" | "stckf" | "stcke" => {
            let offsets: &[i64] = if parts.mnemonic == "stcke" { &[0, 8] } else { &[0] };
            for &offset in offsets {
                out.store(Expr::Unknown, Access::plain(address_at(parts, 0)? + offset, 8));
            }
            // The clock is set and running.
            out.set(CODE, 0);
        }
        _ => return None,
    }
    Some(())
}

fn thread_half(parts: &Parts, index: usize) -> Option<Field> {
    match parts.operand(index)? {
        "%a0" => Some(HIGH),
        "%a1" => Some(WORD),
        _ => None,
    }
}
