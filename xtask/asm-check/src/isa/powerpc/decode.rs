//! Hands each instruction to its family, and decodes those that belong to none: barriers, hints,
//! traps, system calls and special registers. Power ISA books I and II.

use super::abi::FAILED;
use super::registers::{
    BRANCH_TARGET, CARRY, COUNT, Field, LINK, SUMMARY_OVERFLOW, general, value,
};
use super::{branches, conditions, floats, integers, memory, vectors};
use crate::isa::{Decoded, Expr, Op, Parts, Reg};
use crate::memory_model::Orders;

type Family = fn(&Parts, &mut Decoded) -> Option<()>;

const FAMILIES: [Family; 11] = [
    barrier,
    hint,
    trap,
    system_call,
    special_register,
    branches::decode,
    conditions::decode,
    memory::decode,
    integers::decode,
    floats::decode,
    vectors::decode,
];

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    FAMILIES.iter().find_map(|family| {
        out.ops.clear();
        family(parts, out)
    })
}

/// The store-only forms of `sync` are left out, as the e6500 gives their encodings other meanings.
fn barrier(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match (parts.mnemonic, &parts.operands[..]) {
        ("isync", []) => out.push(Op::Refetch),
        ("sync" | "hwsync" | "msync" | "ptesync" | "phwsync", [])
        | ("sync", ["0" | "2" | "4"] | ["0" | "2" | "4", "0"]) => out.fence(Orders::all()),
        ("lwsync" | "plwsync", []) | ("sync", ["1" | "5"] | ["1" | "5", "0"]) => {
            out.fence(Orders::ALL_BUT_STORE_LOAD);
        }
        ("eieio", []) | ("mbar", [] | ["0" | "1"]) => out.fence(Orders::STORE_STORE),
        _ => return None,
    }
    Some(())
}

fn hint(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match (parts.mnemonic, &parts.operands[..]) {
        ("nop" | "xnop" | "pnop" | "exser" | "yield" | "mdoio" | "mdoom" | "miso", [])
        | ("cctpl" | "cctpm" | "cctph" | "db8cyc" | "db10cyc" | "db12cyc" | "db16cyc", [])
        | ("pause_short", [])
        | ("mtppr" | "mtppr32", [_]) => {}
        // Thread priorities, and the ends of dispatch groups.
        ("mr", [to, from]) | ("ori", [to, from, "0"]) if to == from => {}
        ("or", [to, left, right]) if to == left && to == right => {}
        ("dcbt" | "dcbtct" | "dcbtds" | "dcbtt" | "dcbna", _)
        | ("dcbtst" | "dcbtstct" | "dcbtstds" | "dcbtstt", _)
        | ("dcbf" | "dcbfl" | "dcbflp" | "dcbfps" | "dcbst" | "dcbstps" | "icbi" | "icbt", _)
        | ("dst" | "dstt" | "dstst" | "dststt" | "dss" | "dssall", _) => out.push(Op::Prefetch),
        _ => return None,
    }
    Some(())
}

/// The TO field that each extended mnemonic stands for.
const TRAP_CONDITIONS: [(&str, i64); 15] = [
    ("lgt", 1),
    ("llt", 2),
    ("eq", 4),
    ("lge", 5),
    ("lnl", 5),
    ("lle", 6),
    ("lng", 6),
    ("gt", 8),
    ("ge", 12),
    ("nl", 12),
    ("lt", 16),
    ("le", 20),
    ("ng", 20),
    ("ne", 24),
    ("u", 31),
];

fn trap(parts: &Parts, out: &mut Decoded) -> Option<()> {
    // A word of zeros is always illegal, and C libraries abort with it.
    if parts.mnemonic == "trap" || parts.mnemonic == ".long" && parts.number(0)? == 0 {
        out.push(Op::Trap);
        return Some(());
    }
    let (bits, name) = match parts.mnemonic.split_at_checked(2)? {
        ("tw", name) => (32, name),
        ("td", name) => (64, name),
        _ => return None,
    };
    let (wanted, left, right) = match (name.strip_suffix('i').unwrap_or(name), &parts.operands[..])
    {
        ("", [_, left, right]) => (parts.number(0)?, left, right),
        (name, [left, right]) => (TRAP_CONDITIONS.iter().find(|c| c.0 == name)?.1, left, right),
        _ => return None,
    };
    let is_certain = wanted & 0b11100 == 0b11100 || wanted & 0b00111 == 0b00111;
    if !(is_certain || left == right && wanted & 0b00100 != 0) {
        let (a, b) = (value(left)?.signed(bits), value(right)?.signed(bits));
        let outcomes = [
            b.clone().below(a.clone()),
            a.clone().below(b.clone()),
            a.clone().equals(b.clone()),
            b.clone().less(a.clone()),
            a.less(b),
        ];
        let chosen = (0..).zip(outcomes).filter(|(bit, _)| wanted >> bit & 1 == 1);
        match chosen.map(|(_, outcome)| outcome).reduce(|any, outcome| any | outcome) {
            Some(condition) => out.only(condition),
            None => return Some(()),
        }
    }
    out.push(Op::Trap);
    Some(())
}

fn system_call(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match (parts.mnemonic, &parts.operands[..]) {
        ("sc", [] | ["0"]) => out.push(Op::SystemCall),
        // This one returns an error as a negative number, and preserves less.
        ("scv", ["0"]) => {
            out.push(Op::SystemCall);
            out.set(Reg(3), FAILED.get().select(Expr::from(0) - Reg(3), Reg(3)));
            for field in [0, 1, 5, 6, 7] {
                conditions::forget(out, Field(field));
            }
            out.set(LINK, Expr::Unknown);
        }
        _ => return None,
    }
    Some(())
}

/// Where XER has them, counted from its lowest bit.
const SUMMARY_OVERFLOW_BIT: u32 = 31;
const CARRY_BIT: u32 = 29;

fn special_register(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let register = || general(parts.operand(0)?);
    match parts.mnemonic {
        "mflr" => out.set(register()?, LINK),
        "mfctr" => out.set(register()?, COUNT),
        "mftar" => out.set(register()?, BRANCH_TARGET),
        "mtlr" => out.set(LINK, register()?),
        "mtctr" => out.set(COUNT, register()?),
        "mttar" => out.set(BRANCH_TARGET, register()?),
        "mfxer" => {
            let place = |all: Expr, (bit, flag): (u32, Reg)| {
                all.with(1 << bit, flag.get() << i64::from(bit))
            };
            let flags = [(SUMMARY_OVERFLOW_BIT, SUMMARY_OVERFLOW), (CARRY_BIT, CARRY)];
            out.set(register()?, flags.into_iter().fold(Expr::Unknown, place));
        }
        "mtxer" => {
            out.set(SUMMARY_OVERFLOW, register()?.get().bit(SUMMARY_OVERFLOW_BIT));
            out.set(CARRY, register()?.get().bit(CARRY_BIT));
        }
        "mftb" | "mftbl" | "mftbu" | "mfppr" | "mfppr32" | "mfusprg3" | "mfvrsave" | "darn" => {
            out.set(register()?, Expr::Unknown);
        }
        // The alternate time base.
        "mfspr" if matches!(parts.number(1)?, 526 | 527) => out.set(register()?, Expr::Unknown),
        // It only tells a kernel which vector registers are in use.
        "mtvrsave" => {}
        _ => return None,
    }
    Some(())
}
