//! Branches, calls and conditional traps. Principles of Operation, chapter 7 and appendix J.

use super::conditions::{Mask, compared};
use super::operands::Source::{Immediate, Unsigned};
use super::operands::{CODE, Field, HIGH, LINK, WHOLE, WORD, address_at, general_at};
use crate::isa::{Decoded, Expr, Op, Parts, Reg, Sign, T};
use crate::memory_model::Orders;

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "bras" | "brasl" | "bas" | "basr" | "bal" | "balr" => link(parts, out),
        "brct" | "bct" | "bctr" => on_count(parts, WORD, out),
        "brctg" | "bctg" | "bctgr" => on_count(parts, WHOLE, out),
        "brcth" => on_count(parts, HIGH, out),
        "brxh" | "bxh" => on_index(parts, WORD, "h", out),
        "brxhg" | "bxhg" => on_index(parts, WHOLE, "h", out),
        "brxle" | "bxle" => on_index(parts, WORD, "le", out),
        "brxlg" | "bxleg" => on_index(parts, WHOLE, "le", out),
        name if name.starts_with('c') => on_comparison(parts, out),
        _ => on_code(parts, out),
    }
}

/// Where the last operand leads.
enum Destination {
    At(Expr),
    /// What a branch to `%r0` means.
    Nowhere,
}

fn destination(parts: &Parts) -> Option<Destination> {
    let last = parts.operands.len().checked_sub(1)?;
    Some(match general_at(parts, last) {
        Some(Reg(0)) => Destination::Nowhere,
        Some(register) => Destination::At(register.get()),
        None => Destination::At(address_at(parts, last)?),
    })
}

fn link(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (link, back) = (general_at(parts, 0)?, parts.instruction.end());
    match destination(parts)? {
        Destination::Nowhere => out.set(link, Expr::Const(back)),
        Destination::At(to) if link == LINK => out.call(to, link, back),
        // This is how code steps over its constants, and keeps their address.
        Destination::At(to) => {
            out.set(T[1], to);
            out.set(link, Expr::Const(back));
            out.jump(T[1]);
        }
    }
    Some(())
}

fn on_code(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let name = parts.mnemonic;
    let suffix = ["jg", "j", "bi", "b"].iter().find_map(|kind| name.strip_prefix(kind))?;
    let has_register = general_at(parts, 0).is_some();
    let mask = Mask::named(if has_register { suffix.strip_suffix('r')? } else { suffix })?;
    let Destination::At(to) = destination(parts)? else {
        // `bcr 15,0` and `bcr 14,0` serialize. With any other mask it does nothing.
        if matches!(mask, Mask(14 | 15)) {
            out.fence(Orders::all());
        }
        return Some(());
    };
    if mask != Mask::ALWAYS {
        out.only(mask.holds(CODE.get()));
    }
    if name.starts_with("bi") {
        let to = WHOLE.read(parts, 0, out)?;
        out.jump(to);
    } else if to == Expr::Const(parts.instruction.address.wrapping_add(2)) {
        // Compilers trap by jumping into the jump's own offset, which is no instruction.
        out.push(Op::Trap);
    } else {
        out.jump(to);
    }
    Some(())
}

fn on_count(parts: &Parts, field: Field, out: &mut Decoded) -> Option<()> {
    let counter = general_at(parts, 0)?;
    let Destination::At(to) = destination(parts)? else {
        field.set(out, counter, field.of(counter) - 1);
        return Some(());
    };
    out.set(T[1], to);
    field.set(out, counter, field.of(counter) - 1);
    out.branch(field.of(counter).differs(0), T[1]);
    Some(())
}

/// The second operand is the step, and the odd register of its pair is the limit.
fn on_index(parts: &Parts, field: Field, condition: &str, out: &mut Decoded) -> Option<()> {
    let (index, step) = (general_at(parts, 0)?, general_at(parts, 1)?);
    out.set(T[1], address_at(parts, 2)?);
    out.set(T[2], Reg(step.0 | 1));
    field.set(out, index, index.get() + step);
    let code = compared(index.get(), T[2].get(), Sign::Signed, field.bits);
    out.branch(Mask::named(condition)?.holds(code), T[1]);
    Some(())
}

/// Such as `cijne`, `clgrbe` and `cgitl`. They leave the condition code alone.
fn on_comparison(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (kind, suffix) = parts.mnemonic.split_once(['j', 'b', 't'])?;
    let is_trap = parts.mnemonic[kind.len()..].starts_with('t');
    let (field, second) = match kind {
        "cr" | "clr" => (WORD, Unsigned(WORD)),
        "cgr" | "clgr" => (WHOLE, Unsigned(WHOLE)),
        "ci" | "cli" | "clfi" => (WORD, Immediate),
        "cgi" | "clgi" => (WHOLE, Immediate),
        "cl" if is_trap => (WORD, Unsigned(WORD)),
        "clg" if is_trap => (WHOLE, Unsigned(WHOLE)),
        _ => return None,
    };
    // Where the second operand is in memory, a mask comes before it.
    let has_mask_first = suffix.is_empty() && matches!(kind, "cl" | "clg");
    let (second_at, mask_at) = if has_mask_first { (2, 1) } else { (1, 2) };
    let mask = Mask::named_or_at(suffix, parts, mask_at)?;
    let sign = if kind.starts_with("cl") { Sign::Unsigned } else { Sign::Signed };
    let (left, right) = (general_at(parts, 0)?.get(), second.read(parts, second_at, out)?);
    out.only(mask.holds(compared(left, right, sign, field.bits)));
    if is_trap {
        out.push(Op::Trap);
    } else {
        out.jump(address_at(parts, parts.operands.len() - 1)?);
    }
    Some(())
}
