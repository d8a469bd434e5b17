//! Finds an instruction's operand size, and the table that knows it. Intel SDM, volume 2.

use super::operands::{Operand, Sized};
use super::{
    arithmetic, bits, control, exchanges, floats, moves, prefixes, shifts, system, vectors,
};
use crate::isa::operands::position_in;
use crate::isa::{Decoded, Parts};

/// Instructions that are known by their whole mnemonic.
type Table = fn(&Parts, &mut Decoded) -> Option<()>;

/// Those that take a size, from a register or from a last letter.
type SizedTable = fn(&str, &[Operand], &mut Sized) -> Option<()>;

const TABLES: [Table; 7] = [
    sized,
    control::decode,
    moves::implicit,
    system::decode,
    vectors::decode,
    floats::scalar,
    floats::x87,
];

const SIZED_TABLES: [SizedTable; 9] = [
    moves::copy,
    arithmetic::basic,
    exchanges::decode,
    shifts::decode,
    arithmetic::multiply,
    arithmetic::divide,
    bits::test,
    bits::count,
    bits::manipulate,
];

pub(in crate::isa) fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if prefixes::is_prefix(parts.mnemonic) {
        return None;
    }
    if prefixes::clash_with_vex(parts) {
        out.illegal("its prefix is an invalid opcode before a VEX or EVEX encoding");
        return Some(());
    }
    if prefixes::has(parts, "lock") && !prefixes::can_lock(parts) {
        out.illegal("`lock` is an invalid opcode here: it needs an update of memory");
        return Some(());
    }
    if moves::string(parts, out).is_some() {
        return Some(());
    }
    if !prefixes::are_understood(parts) {
        return None;
    }
    TABLES.into_iter().find_map(|table| {
        *out = Decoded::default();
        table(parts, out)
    })
}

pub fn suffix_bits(suffix: &str) -> Option<u32> {
    position_in("b w l q", suffix).map(|position| 8 << position)
}

fn sized(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let operands = Operand::all(parts)?;
    if operands.iter().any(|operand| matches!(operand, Operand::Vector(_))) {
        return None;
    }
    let register_bits = operands.iter().rev().find_map(Operand::register_bits);
    let is_locked = prefixes::has(parts, "lock");
    let (stem, suffix) = parts.mnemonic.split_at_checked(parts.mnemonic.len().checked_sub(1)?)?;
    // A last letter may be a size, as in `addl`, or not, as in `shl`.
    let readings =
        [(parts.mnemonic, Some(register_bits.unwrap_or(parts.bits))), (stem, suffix_bits(suffix))];
    readings.into_iter().find_map(|(name, bits)| {
        SIZED_TABLES.into_iter().find_map(|table| {
            *out = Decoded::default();
            table(name, &operands, &mut Sized { bits: bits?, is_locked, ..Sized::new(parts, out) })
        })
    })
}
