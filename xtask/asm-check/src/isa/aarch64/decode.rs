//! Branches, and the way to each other class of instruction. Arm ARM (DDI 0487), section C3.1.

use super::registers::{LINK, condition, general, value};
use super::{atomic, integer, memory, signing, system, vector};
use crate::isa::{Decoded, Op, Parts};

type Class = fn(&Parts, &mut Decoded) -> Option<()>;

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    const CLASSES: [Class; 7] = [
        signing::decode,
        branch,
        system::decode,
        atomic::decode,
        memory::decode,
        integer::decode,
        vector::decode,
    ];
    // Classes share mnemonics, so one may give up halfway.
    *out = CLASSES.into_iter().find_map(|class| {
        let mut decoded = Decoded::default();
        class(parts, &mut decoded).map(|()| decoded)
    })?;
    if atomic::lacks_ones(&parts.instruction.encoding) {
        let reason = "a field that should be all ones is not, which is unpredictable";
        out.ops.insert(0, Op::Require(0.into(), reason));
    }
    Some(())
}

/// Pointers to functions are never signed, as under Linux's usual ABI.
fn branch(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let first = || parts.operand(0).filter(|name| general(name).is_some()).and_then(value);
    let tested = || Some(first()?.bit(parts.position(1)?));
    let next = parts.instruction.end();
    match parts.mnemonic {
        "b" | "b.al" | "b.nv" | "bc.al" | "bc.nv" => out.jump(parts.target()?),
        "bl" => out.call(parts.target()?, LINK, next),
        "ret" | "br" | "braa" | "brab" | "braaz" | "brabz" => out.jump(first()?),
        "blr" | "blraa" | "blrab" | "blraaz" | "blrabz" => out.call(first()?, LINK, next),
        "cbz" => out.branch(first()?.equals_zero(), parts.target()?),
        "cbnz" => out.branch(first()?.differs(0), parts.target()?),
        "tbz" => out.branch(tested()?.equals_zero(), parts.target()?),
        "tbnz" => out.branch(tested()?, parts.target()?),
        other => {
            let name = other.strip_prefix("b.").or_else(|| other.strip_prefix("bc."))?;
            out.branch(condition(name)?, parts.target()?);
        }
    }
    Some(())
}
