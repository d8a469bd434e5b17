//! Jumps, calls and returns. Intel SDM, volume 2. Far ones and transactions are not decoded.

use super::operands::{Operand, Sized};
use super::registers::{CX, General, SP};
use super::status;
use crate::isa::{Decoded, Expr, Op, Parts};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let mut sized = Sized::new(parts, out);
    let next = parts.instruction.end();
    // `,pt` and `,pn` are hints to the predictor.
    match parts.mnemonic.trim_end_matches(",pt").trim_end_matches(",pn") {
        // The C library keeps the kernel's entry point there, which acts as `int $0x80`.
        "call" if parts.bits == 32 && parts.operands == ["*%gs:0x10"] => {
            out.push(Op::SystemCall);
            status::leave_undefined(out, &status::ALL);
        }
        // How i386 learns its own address: nothing returns there.
        "call" if parts.bits == 32 && parts.instruction.target == Some(next) => {
            sized.push(Expr::Const(next));
        }
        "call" => {
            let to = destination(parts, &mut sized)?;
            sized.push(Expr::Const(next));
            out.push(Op::Jump { to, is_call: true });
        }
        "jmp" => {
            let to = destination(parts, &mut sized)?;
            out.jump(to);
        }
        "ret" => {
            let to = sized.pop();
            if !parts.operands.is_empty() {
                out.set(SP, SP.get() + (parts.number(0)? & 0xffff));
            }
            out.jump(to);
        }
        "jcxz" => out.branch(CX.get().low(16).equals_zero(), parts.target()?),
        "jecxz" => out.branch(CX.get().low(32).equals_zero(), parts.target()?),
        "jrcxz" => out.branch(CX.get().equals_zero(), parts.target()?),
        name @ ("loop" | "loope" | "loopne") => {
            let count = General::low(CX, parts.bits);
            count.set(out, count.get() - 1);
            let also = status::condition(&name[4..]).unwrap_or(1.into());
            out.branch(count.get().differs(0) & also, parts.target()?);
        }
        other => out.branch(status::condition(other.strip_prefix('j')?)?, parts.target()?),
    }
    Some(())
}

fn destination(parts: &Parts, sized: &mut Sized) -> Option<Expr> {
    let Some(pointer) = parts.operand(0)?.strip_prefix('*') else { return parts.target() };
    let pointer = Operand::parse(pointer, parts)?;
    if pointer.register_bits().is_some_and(|bits| bits != parts.bits) {
        return None;
    }
    Some(sized.keep(&pointer))
}
