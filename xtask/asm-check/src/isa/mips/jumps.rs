//! MIPS's branches and jumps. See "MIPS Architecture for Programmers, Volume II-A".

use super::registers::{LINK, Operands};
use crate::isa::{Decoded, DelaySlot, Expr, Reg, T};

pub(super) fn decode(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let parts = operands.0;
    let (mnemonic, count) = (parts.mnemonic, parts.operands.len());
    let next = parts.instruction.end();
    let after_slot = next.wrapping_add(4);
    let indexed = || Some(operands.value(0)? + parts.number(1)?);
    out.delay_slot = match mnemonic {
        "bc" | "balc" | "jrc" | "jalrc" | "jic" | "jialc" | "nal" => None,
        _ => Some(DelaySlot::Always),
    };
    match mnemonic {
        "b" | "j" | "bc" => out.jump(parts.target()?),
        "bal" | "jal" => out.call(parts.target()?, LINK, after_slot),
        "balc" => out.call(parts.target()?, LINK, next),
        "jalx" => out.call(parts.target()? | 1, LINK, after_slot),
        "nal" => out.set(LINK, Expr::Const(after_slot)),
        "jr" | "jr.hb" | "jrc" => out.jump(operands.value(0)?),
        "jic" => out.jump(indexed()?),
        "jalrc" => out.call(operands.value(0)?, LINK, next),
        "jialc" => out.call(indexed()?, LINK, next),
        "jalr" | "jalr.hb" => {
            let link = if count == 1 { LINK } else { operands.register(0)? };
            let to = operands.value(count.checked_sub(1)?)?;
            if to.reads(link) {
                out.illegal("the link register is also the target, which is unpredictable");
            }
            if link == Reg::SINK { out.jump(to) } else { out.call(to, link, after_slot) }
        }
        _ => return conditional(operands, out),
    }
    Some(())
}

fn conditional(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let parts = operands.0;
    let endings = [
        ("", Some(DelaySlot::Always), false),
        ("l", Some(DelaySlot::IfTaken), false),
        ("c", None, false),
        ("al", Some(DelaySlot::Always), true),
        ("all", Some(DelaySlot::IfTaken), true),
        ("alc", None, true),
    ];
    let (condition, slot, links) = endings.into_iter().find_map(|(ending, slot, links)| {
        Some((condition(parts.mnemonic.strip_suffix(ending)?, operands)?, slot, links))
    })?;
    (out.delay_slot, out.has_forbidden_slot) = (slot, slot.is_none());
    if !links {
        out.branch(condition, parts.target()?);
        return Some(());
    }
    if slot.is_some() && condition.reads(LINK) {
        out.illegal("the link register is also the one tested, which is unpredictable");
    }
    // It links whether or not it branches.
    let linked = parts.instruction.end().wrapping_add(if slot.is_some() { 4 } else { 0 });
    out.set(T[2], condition);
    out.set(LINK, Expr::Const(linked));
    if parts.mnemonic != "bltzal" || operands.register(0)? != Reg::SINK {
        out.only(T[2].get());
        out.call(parts.target()?, LINK, linked);
    } else {
        // This is `nal`, which never does.
        out.delay_slot = None;
    }
    Some(())
}

fn condition(name: &str, operands: &Operands) -> Option<Expr> {
    let (a, b) = (|| operands.compared(0), || operands.compared(1));
    Some(match name {
        "beq" => a()?.equals(b()?),
        "bne" => a()?.differs(b()?),
        "blt" => a()?.less(b()?),
        "bge" => a()?.less(b()?).equals_zero(),
        "bltu" => a()?.below(b()?),
        "bgeu" => a()?.below(b()?).equals_zero(),
        "beqz" => a()?.equals_zero(),
        "bnez" => a()?.differs(0),
        "bltz" => a()?.less(0),
        "blez" => a()?.less(1),
        "bgez" => a()?.less(0).equals_zero(),
        "bgtz" => a()?.less(1).equals_zero(),
        "bov" => adds_as_words(a()?, b()?).equals_zero(),
        "bnv" => adds_as_words(a()?, b()?),
        // Octeon's.
        "bbit0" => a()?.bit(operands.0.position(1)?).equals_zero(),
        "bbit1" => a()?.bit(operands.0.position(1)?),
        "bbit032" => a()?.bit(32 + operands.0.position(1)?).equals_zero(),
        "bbit132" => a()?.bit(32 + operands.0.position(1)?),
        "bc1eqz" => operands.floating(0)?.low.get().bit(0).equals_zero(),
        "bc1nez" => operands.floating(0)?.low.get().bit(0),
        // The state of the coprocessors and of the DSP and SIMD units is not kept.
        "bc1f" | "bc1t" | "bc1any2f" | "bc1any2t" | "bc1any4f" | "bc1any4t" | "bc2f" | "bc2t"
        | "bc2eqz" | "bc2nez" | "bposge32" | "bposge64" | "bz.v" | "bz.b" | "bz.h" | "bz.w"
        | "bz.d" | "bnz.v" | "bnz.b" | "bnz.h" | "bnz.w" | "bnz.d" => Expr::Unknown,
        _ => return None,
    })
}

/// Whether both and their sum are sign-extended words.
fn adds_as_words(a: Expr, b: Expr) -> Expr {
    let is_word = |value: Expr| value.clone().signed(32).equals(value);
    is_word(a.clone() + b.clone()) & is_word(a) & is_word(b)
}
