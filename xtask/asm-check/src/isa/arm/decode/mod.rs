//! A32 and Thumb. Arm ARM for ARMv7-A (DDI 0406), chapter A8.
//!
//! objdump spells out the condition of each instruction in an IT block, so `it` only starts a count.

mod arithmetic;
mod block;
mod branch;
mod media;
mod memory;
mod multiply;
mod operand;
mod system;
mod vector;

use super::syntax::{self, Mnemonic};
use crate::isa::{Decoded, Parts, flags};

/// Decodes the instructions of one kind, by their names, and gives `None` for any other.
type Table = fn(&str, &Parts, &mut Decoded) -> Option<()>;

const TABLES: [Table; 6] = [
    branch::decode,
    memory::decode,
    arithmetic::decode,
    system::decode,
    multiply::decode,
    media::decode,
];

pub(super) fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    // No row is big-endian, where pairs of words would lie the other way round.
    if parts.instruction.is_big_endian {
        return None;
    }
    let read = |mnemonic| Some((mnemonic, read_as(mnemonic, parts)?));
    let (mnemonic, decoded) = syntax::readings(parts.mnemonic).find_map(read)?;
    *out = decoded;
    if parts.instruction.is_second_set {
        let first = block::keep_place(mnemonic, parts.instruction, out.jumps());
        out.ops.splice(..0, first);
    }
    Some(())
}

fn read_as(Mnemonic { name, condition, types }: Mnemonic, parts: &Parts) -> Option<Decoded> {
    if syntax::is_misprinted(parts.instruction, name) {
        return None;
    }
    let attempt = |decode: &dyn Fn(&mut Decoded) -> Option<()>| {
        let mut out = Decoded::default();
        if let Some(condition) = condition.filter(|&condition| condition != "al") {
            out.only(flags::condition(condition)?);
        }
        decode(&mut out).map(|()| out)
    };
    match (name.starts_with('v'), types) {
        (true, _) => attempt(&|out| vector::decode(name, types, parts, out)),
        (false, "") => TABLES.iter().find_map(|table| attempt(&|out| table(name, parts, out))),
        (false, _) => None,
    }
}
