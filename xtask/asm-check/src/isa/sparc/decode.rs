//! Barriers, traps and state registers, and the way to the other instructions. The SPARC
//! Architecture Manual, version 9, appendices A and G, and Oracle SPARC Architecture 2015.

use super::conditions::{Flags, on_codes};
use super::registers::{CALL_FAILED, Y, destination, value, value_at};
use super::{arithmetic, floating, jumps, memory};
use crate::isa::{Decoded, Expr, Op, Parts, mask};
use crate::memory_model::Orders;

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if parts.operands.iter().any(|operand| operand.starts_with('[')) {
        return memory::decode(parts, out);
    }
    [system, trap, jumps::decode, arithmetic::decode, floating::decode].iter().find_map(|group| {
        *out = Decoded::default();
        group(parts, out)
    })
}

fn system(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        // Both waits end by themselves, and `save` has already spilled every window.
        "nop" | "pause" | "mwait" | "flushw" => {}
        "unimp" | "illtrap" => out.push(Op::Trap),
        "membar" => out.fence(membar(parts.operand(0)?)?),
        "stbar" => out.fence(Orders::STORE_STORE),
        "rd" => out.set(destination(parts)?, state(parts)?),
        "wr" => match parts.operands[..] {
            [source, "%y"] => out.set(Y, value(source)?.low(32)),
            [left, right, "%y"] => out.set(Y, (value(left)? ^ value(right)?).low(32)),
            // No instruction that is decoded depends on these.
            [.., "%asi" | "%gsr" | "%pause" | "%asr27" | "%mwait"] => {}
            _ => return None,
        },
        _ => return None,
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

fn state(parts: &Parts) -> Option<Expr> {
    Some(match parts.operand(0)? {
        "%y" => Y.get().low(32),
        "%ccr" => Flags::KEPT.packed(),
        "%pc" => Expr::Const(parts.instruction.address),
        "%tick" | "%stick" | "%asi" | "%fprs" | "%gsr" | "%cfr" => Expr::Unknown,
        _ => return None,
    })
}

/// The numbers are those of Linux's trap table, `arch/sparc/kernel/ttable_64.S`.
fn trap(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let condition = parts.mnemonic.strip_prefix('t')?;
    let is_taken = on_codes(condition, parts.operand(0)?)?;
    if condition != "a" {
        out.only(is_taken);
    }
    let Expr::Const(number) = value_at(parts, parts.operands.len() - 1)? else { return None };
    // objdump takes the bits that choose `%xcc` for the top of the number.
    match number & mask(11) {
        0x6d => {
            out.push(Op::SystemCall);
            Flags::KEPT.set_carries(out, CALL_FAILED.get());
        }
        // As `flushw`.
        3 => {}
        // These return too: older system calls, and those that get and set the codes or a context.
        // Above 0x7f, CPUs differ in how many bits they read.
        0x10 | 0x11 | 0x20..=0x22 | 0x6e | 0x6f | 0x80.. => return None,
        _ => out.push(Op::Trap),
    }
    Some(())
}
