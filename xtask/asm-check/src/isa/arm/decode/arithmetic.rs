//! Standard data processing, and shifts. Arm ARM for ARMv7-A (DDI 0406), A4.4.1 and A4.4.2.

use super::operand::{
    Shifted, flexible, forbid_pc, interworking, literal_base, register, shift, source,
};
use super::system::RETURNS_FROM_EXCEPTION;
use crate::isa::arm::registers::{PC, core};
use crate::isa::flags::{self, CARRY};
use crate::isa::{Decoded, Expr, Parts};

/// What an instruction computes, in the form that its flags come from.
enum Computed {
    /// Two values and a carry.
    Sum(Expr, Expr, Expr),
    Difference(Expr, Expr),
    Logic(Shifted),
}

impl Computed {
    fn value(self) -> Expr {
        match self {
            Self::Sum(left, right, Expr::Const(0)) => left + right,
            Self::Sum(left, right, carry) => left + right + carry,
            Self::Difference(left, right) => left - right,
            Self::Logic(Shifted { value, .. }) => value,
        }
    }

    fn setting_flags(self, out: &mut Decoded) -> Expr {
        match self {
            Self::Sum(left, right, carry) => flags::add(out, left, right, carry, 32),
            Self::Difference(left, right) => flags::subtract(out, left, right, 32),
            Self::Logic(Shifted { value, carry }) => {
                let result = flags::of_result(out, value, 32);
                if let Some(carry) = carry {
                    out.set(CARRY, carry);
                }
                result
            }
        }
    }
}

pub(super) fn decode(name: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (name, sets_flags) = name.strip_suffix('s').map_or((name, false), |name| (name, true));
    if forbids_pc(name, parts) {
        forbid_pc(parts, out);
    }
    let compared_by = [("cmp", "sub"), ("cmn", "add"), ("tst", "and"), ("teq", "eor")];
    if let Some((_, operation)) = compared_by.iter().find(|(known, _)| *known == name) {
        let right = flexible(parts, parts.operands.get(1..)?).filter(|_| !sets_flags)?;
        binary(operation, source(parts, 0)?, right)?.setting_flags(out);
        return Some(());
    }
    let (to, computed) = (register(parts, 0)?, compute(name, parts)?);
    let result = if sets_flags { computed.setting_flags(out) } else { computed.value() }.low(32);
    match to {
        PC if sets_flags => out.illegal(RETURNS_FROM_EXCEPTION),
        PC if parts.instruction.is_second_set => out.jump(result | 1),
        // As since ARMv7. Before, an odd address did not change the instruction set.
        PC => {
            let to = interworking(result, out);
            out.jump(to);
        }
        _ => out.set(to, result),
    }
    Some(())
}

/// `pc` cannot be in an instruction that shifts by a register, nor in most of Thumb's wide ones.
fn forbids_pc(name: &str, parts: &Parts) -> bool {
    let last = parts.operands.last().copied().unwrap_or_default();
    let count = match name {
        "lsl" | "lsr" | "asr" | "ror" => Some(last),
        _ => last.split_once(' ').map(|(_, count)| count),
    };
    let is_wide = parts.instruction.is_second_set && parts.instruction.encoding.len() == 4;
    match name {
        "addw" | "subw" => register(parts, 0) == Some(PC),
        "movw" | "movt" => true,
        _ => is_wide || count.and_then(core).is_some(),
    }
}

fn compute(name: &str, parts: &Parts) -> Option<Computed> {
    let sources = parts.operands.get(1..)?;
    let only = || flexible(parts, sources);
    // Thumb leaves out the first source when it is the destination.
    let first = usize::from(sources.len() > 1);
    let (left, right) = (source(parts, first), sources.get(first..)?);
    let half = || parts.number(1).filter(|half| (0..=0xffff).contains(half));
    Some(match (name, right) {
        ("mov", _) => Computed::Logic(only()?),
        ("mvn", _) => Computed::Logic(only().map(|it| Shifted { value: !it.value, ..it })?),
        ("neg", _) => Computed::Difference(0.into(), only()?.value),
        ("rrx", _) => Computed::Logic(Shifted::extended_rotation(only()?.value)),
        ("movw", _) => Computed::Logic(Shifted::plain(half()?.into())),
        ("movt", _) => Computed::Logic(Shifted::plain(left?.low(16) | half()? << 16)),
        ("lsl" | "lsr" | "asr" | "ror", [count]) => {
            Computed::Logic(shift(parts, name, left?, count)?)
        }
        // objdump prints `adr` so.
        ("add" | "addw" | "sub" | "subw", [offset])
            if register(parts, first) == Some(PC) && core(offset).is_none() =>
        {
            binary(name, literal_base(parts), flexible(parts, right)?)?
        }
        _ => binary(name, left?, flexible(parts, right)?)?,
    })
}

fn binary(name: &str, left: Expr, Shifted { value: right, carry }: Shifted) -> Option<Computed> {
    let logic = |value| Computed::Logic(Shifted { value, carry });
    Some(match name {
        "add" | "addw" => Computed::Sum(left, right, 0.into()),
        "adc" => Computed::Sum(left, right, CARRY.get()),
        "sub" | "subw" => Computed::Difference(left, right),
        // A mask of the carry, whatever the register holds. It still depends on the register.
        "sbc" | "rsc" if left == right => Computed::Sum(left.low(0), (-1).into(), CARRY.get()),
        "sbc" => Computed::Sum(left, !right, CARRY.get()),
        "rsb" => Computed::Difference(right, left),
        "rsc" => Computed::Sum(right, !left, CARRY.get()),
        "and" => logic(left & right),
        "bic" => logic(left & !right),
        "orr" => logic(left | right),
        "orn" => logic(left | !right),
        "eor" => logic(left ^ right),
        _ => return None,
    })
}
