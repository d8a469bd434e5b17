//! MIPS's barriers, traps and system instructions, and the way to the rest. See "MIPS Architecture
//! for Programmers, Volume II-A".

use super::registers::{KERNELS, Operands, THREAD_POINTER};
use super::{access, arithmetic, cpus, floating, jumps, multiply};
use crate::isa::{Decoded, Expr, Op, Parts, Reg};
use crate::memory_model::Orders;

/// Decodes one group of instructions, or says `None` for any other.
type Group = fn(&Operands, &mut Decoded) -> Option<()>;

const GROUPS: [Group; 7] = [
    system,
    trap,
    jumps::decode,
    access::decode,
    multiply::decode,
    arithmetic::decode,
    floating::decode,
];

pub(super) fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    // MIPS16 and microMIPS are not read, and o32 keeps only 32 bits of each register.
    if parts.instruction.is_second_set || parts.bits == 32 && cpus::is_64_bit(parts.instruction) {
        return None;
    }
    *out = GROUPS.iter().find_map(|group| {
        let mut decoded = Decoded::default();
        group(&Operands(parts), &mut decoded).map(|()| decoded)
    })?;
    // What is written to the kernel's registers is lost, so they always read as never set.
    for op in &mut out.ops {
        if let Op::Set(register, _) | Op::Load(register, _) = op
            && KERNELS.contains(register)
        {
            *register = Reg::SINK;
        }
    }
    Some(())
}

fn system(operands: &Operands, out: &mut Decoded) -> Option<()> {
    match (operands.0.mnemonic, &operands.0.operands[..]) {
        ("nop" | "ssnop" | "ehb" | "pause", []) => {}
        ("pref" | "prefx" | "synci", _) => return prefetch(operands.0, out),
        ("break" | "sdbbp" | "sigrie", _) => out.push(Op::Trap),
        ("syscall", _) => out.push(Op::SystemCall),
        // The types that have only a number mean what each vendor likes.
        ("sync" | "sync_mb", []) => out.fence(Orders::all()),
        ("sync_wmb" | "syncw", []) => out.fence(Orders::STORE_STORE),
        ("sync_rmb", []) => out.fence(Orders::LOAD_LOAD),
        ("sync_acquire", []) => out.fence(Orders::AFTER_LOADS),
        ("sync_release", []) => out.fence(Orders::LOAD_STORE | Orders::STORE_STORE),
        ("rdhwr", [_, "$29"]) => operands.set(0, THREAD_POINTER.get(), out)?,
        ("rdhwr", [_, source]) if cpus::is_open_register(source) => {
            operands.set(0, Expr::Unknown, out)?
        }
        _ => return None,
    }
    Some(())
}

fn prefetch(parts: &Parts, out: &mut Decoded) -> Option<()> {
    // This hint may fill the whole cache line with zeros.
    const PREPARE_FOR_STORE: i64 = 30;
    (parts.number(0) != Some(PREPARE_FOR_STORE)).then(|| out.push(Op::Prefetch))
}

fn trap(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let (a, b) = (operands.compared(0)?, operands.compared(1)?);
    out.only(match operands.0.mnemonic {
        "teq" | "teqi" => a.equals(b),
        "tne" | "tnei" => a.differs(b),
        "tlt" | "tlti" => a.less(b),
        "tltu" | "tltiu" => a.below(b),
        "tge" | "tgei" => a.less(b).equals_zero(),
        "tgeu" | "tgeiu" => a.below(b).equals_zero(),
        _ => return None,
    });
    out.push(Op::Trap);
    Some(())
}
