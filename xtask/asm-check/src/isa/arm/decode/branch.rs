//! Branches and calls. Arm ARM for ARMv7-A (DDI 0406), A4.3.

use super::operand::{
    MISUSED_PC, forbid_pc, interworking, program_counter, read, register, source,
};
use crate::isa::arm::registers::{LINK, PC, core};
use crate::isa::{Access, Decoded, Expr, Parts, operands};

pub(super) fn decode(name: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let own_set = u64::from(parts.instruction.is_second_set);
    let target = |set: u64| parts.instruction.target.map(|address| Expr::Const(address | set));
    let after = parts.instruction.end() | own_set;
    match name {
        "b" => out.jump(target(own_set)?),
        "bl" => out.call(target(own_set)?, LINK, after),
        "blx" if register(parts, 0).is_none() => out.call(target(own_set ^ 1)?, LINK, after),
        "blx" => {
            forbid_pc(parts, out);
            let to = interworking(source(parts, 0)?, out);
            out.call(to, LINK, after);
        }
        // With Jazelle off, as it is under Linux, `bxj` is `bx`.
        "bx" | "bxj" => {
            let to = interworking(source(parts, 0)?, out);
            out.jump(to);
        }
        "cbz" => out.branch(source(parts, 0)?.low(32).equals_zero(), target(own_set)?),
        "cbnz" => out.branch(source(parts, 0)?.low(32).differs(0), target(own_set)?),
        "tbb" => return through_table(1, parts, out),
        "tbh" => return through_table(2, parts, out),
        _ => return None,
    }
    Some(())
}

/// A table of distances, in halfwords, with entries of so many bytes.
fn through_table(bytes: u32, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let inner = operands::split(parts.operand(0)?.strip_prefix('[')?.strip_suffix(']')?);
    let (table, index) = (core(inner.first()?)?, core(inner.get(1)?)?);
    if index == PC {
        out.illegal(MISUSED_PC);
    }
    let entry = read(parts, table) + index.get() * i64::from(bytes);
    let distance = out.load(Access::plain(entry, bytes));
    out.jump(Expr::Const(program_counter(parts) | 1) + (distance << 1));
    Some(())
}
