//! Branches, calls and register windows. The SPARC Architecture Manual, version 9, section 6.3.4
//! and appendix A; `cwb` and `cxb` are from Oracle SPARC Architecture 2011.

use super::conditions::{Flags, on_codes, on_floating_codes, on_register};
use super::registers::{CALLERS_LINK, LINK, STACK, UNSET, destination, register, value, value_at};
use super::{RETURN_OFFSET, STACK_BIAS};
use crate::isa::{Access, Decoded, DelaySlot, Expr, Op, Parts, Reg, T, TARGET};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic.split_at_checked(3) {
        Some(("cwb", condition)) => compare_and_branch(parts, condition, 32, out),
        Some(("cxb", condition)) => compare_and_branch(parts, condition, 64, out),
        _ if matches!(parts.mnemonic, "save" | "restore") => change_window(parts, out),
        _ => jump(parts, out).or_else(|| branch(parts, out)),
    }
}

fn jump(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let here = parts.instruction.address;
    let to = || if parts.operand(0)? == TARGET { parts.target() } else { value_at(parts, 0) };
    match parts.mnemonic {
        "call" => out.call(to()?, LINK, here),
        "jmp" => out.jump(to()?),
        // It links through some other register than a call's, so its callee is not a function.
        "jmpl" => {
            out.set(T[1], to()?);
            out.set(destination(parts)?, Expr::Const(here));
            out.jump(T[1]);
        }
        "retl" => out.jump(LINK.get() + Expr::Const(RETURN_OFFSET)),
        "ret" => out.jump(CALLERS_LINK.get() + Expr::Const(RETURN_OFFSET)),
        "return" | "rett" => {
            out.set(T[1], to()?);
            restore(out);
            out.jump(T[1]);
        }
        _ => return None,
    }
    out.delay_slot = Some(DelaySlot::Always);
    Some(())
}

fn branch(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let mnemonic = if parts.mnemonic == "iprefetch" { "bn" } else { parts.mnemonic };
    let (name, options) = mnemonic.split_once(',').unwrap_or((mnemonic, ""));
    let is_always = matches!(name, "b" | "ba" | "fb" | "fba");
    if is_always {
        out.jump(parts.target()?);
    } else {
        let is_taken = match (name.strip_prefix("br"), name.strip_prefix("fb")) {
            (Some(condition), _) => on_register(condition, value_at(parts, 0)?),
            (_, Some(condition)) => on_floating_codes(condition),
            _ => on_codes(name.strip_prefix('b')?, parts.operand(0)?),
        };
        out.branch(is_taken?, parts.target()?);
    }
    out.delay_slot = Some(match (options.starts_with('a'), is_always) {
        (false, _) => DelaySlot::Always,
        (true, true) => DelaySlot::Never,
        (true, false) => DelaySlot::IfTaken,
    });
    Some(())
}

/// It has no delay slot.
fn compare_and_branch(parts: &Parts, condition: &str, bits: u32, out: &mut Decoded) -> Option<()> {
    // objdump prints the five bits of an immediate with no sign.
    let right = value_at(parts, 1)?;
    let right = if parts.number(1).is_some() { right.signed(5) } else { right };
    Flags::PASSING.subtract(out, value_at(parts, 0)?, right, 0.into());
    out.branch(Flags::PASSING.meet(condition, bits)?, parts.target()?);
    Some(())
}

/// The sum is of the old window's registers, and goes to one of the new window's.
fn change_window(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (sum, to) = match parts.operands[..] {
        [left, right, to] => (value(left)? + value(right)?, register(to)?),
        [] => (0.into(), Reg::SINK),
        _ => return None,
    };
    out.set(T[2], sum);
    if parts.mnemonic == "save" {
        save(out, to);
    } else {
        restore(out);
    }
    out.set(to, T[2]);
    Some(())
}

/// Where a local or an in is spilled.
fn slot(number: u8) -> Access {
    Access::plain(STACK.get() + (STACK_BIAS + 8 * i64::from(number - 16)), 8)
}

/// As if every window overflowed. The new outs and locals, but for `kept`, may hold anything.
fn save(out: &mut Decoded, kept: Reg) {
    (16..32).for_each(|number| out.store(Reg(number), slot(number)));
    (8..16).for_each(|number| out.set(Reg(number + 16), Reg(number)));
    (8..24).map(Reg).filter(|&new| new != kept).for_each(|new| out.set(new, UNSET));
}

fn restore(out: &mut Decoded) {
    (8..16).for_each(|number| out.set(Reg(number), Reg(number + 16)));
    (16..32).for_each(|number| out.push(Op::Load(Reg(number), slot(number))));
}
