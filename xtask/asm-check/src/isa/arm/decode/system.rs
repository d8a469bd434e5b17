//! Barriers, hints, traps and system registers. Arm ARM for ARMv7-A (DDI 0406), A4.5, A4.8 to A4.10.

use super::operand::{flexible, forbid_pc, write};
use crate::isa::arm::registers::{GREATER_OR_EQUAL, THREAD};
use crate::isa::arm::syntax::{self, SystemControl};
use crate::isa::flags::{CARRY, NEGATIVE, OVERFLOW, ZERO};
use crate::isa::{Decoded, Expr, Op, Parts, Reg};
use crate::memory_model::Orders;

pub(super) const ONLY_FOR_KERNELS: &str = "only a kernel may run this";
pub(super) const RETURNS_FROM_EXCEPTION: &str = "only a kernel may return from an exception";

/// Each flag, and its bit in the status register.
pub(super) const FLAGS: [(Reg, u32); 4] = [(NEGATIVE, 31), (ZERO, 30), (CARRY, 29), (OVERFLOW, 28)];

pub(super) fn decode(name: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    match name {
        "nop" | "yield" | "wfi" | "dbg" | "esb" => {}
        // Before ARMv8, losing a reservation is no event.
        "wfe" => out.push(Op::WaitForEvent { wakes_on_store: false }),
        "sev" => out.push(Op::SendEvent),
        "sevl" => out.push(Op::SendLocalEvent),
        // These hold back only speculation, which no other thread can see.
        "csdb" | "ssbb" | "pssbb" | "sb" => {}
        _ if syntax::governs(parts.instruction) > 0 => {}
        "pld" | "pldw" | "pli" => out.push(Op::Prefetch),
        "clrex" => out.push(Op::ClearReservation),
        "udf" | "bkpt" => out.push(Op::Trap),
        // Another number is a call of the old ABI, on kernels that still have it.
        "svc" if parts.number(0)? == 0 => out.push(Op::SystemCall),
        "isb" => out.push(Op::Refetch),
        "dmb" | "dsb" => return barrier(name, parts.operand(0).unwrap_or("sy"), out),
        "mcr" | "mrc" | "mrrc" => return system_control(name, parts, out),
        "mrs" => return read_status(parts, out),
        "msr" => return write_status(parts, out),
        "eret" | "rfeia" | "rfeib" | "rfeda" | "rfedb" => out.illegal(RETURNS_FROM_EXCEPTION),
        "hvc" | "smc" => out.illegal(ONLY_FOR_KERNELS),
        _ => return None,
    }
    Some(())
}

fn barrier(name: &str, option: &str, out: &mut Decoded) -> Option<()> {
    let orders = match option {
        "sy" | "ish" | "osh" => Orders::all(),
        "st" | "ishst" | "oshst" => Orders::STORE_STORE,
        "ld" | "ishld" | "oshld" => Orders::AFTER_LOADS,
        "un" | "unst" | "nsh" | "nshst" | "nshld" => Orders::empty(),
        _ => return None,
    };
    out.fence(orders);
    if name == "dsb" && orders.contains(Orders::STORE_STORE) {
        out.push(Op::Complete);
    }
    Some(())
}

fn system_control(name: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    forbid_pc(parts, out);
    match SystemControl::of(name, &parts.operands)? {
        SystemControl::Barrier => barrier("dmb", "sy", out)?,
        SystemControl::Complete => barrier("dsb", "sy", out)?,
        SystemControl::Refetch => out.push(Op::Refetch),
        SystemControl::ReadThreadPointer => write(parts, 2, THREAD.get(), out)?,
        SystemControl::ThreadWord => return None,
        SystemControl::ReadTimer | SystemControl::ReadCycles => {
            write(parts, 2, Expr::Unknown, out)?;
            if name == "mrrc" {
                write(parts, 3, Expr::Unknown, out)?;
            }
        }
    }
    Some(())
}

fn read_status(parts: &Parts, out: &mut Decoded) -> Option<()> {
    syntax::status_fields(parts.operand(1)?)?;
    forbid_pc(parts, out);
    let with_flag =
        |status, &(flag, bit): &(Reg, u32)| status | ((flag.get() & 1) << i64::from(bit));
    write(parts, 0, FLAGS.iter().fold(Expr::Unknown.low(28), with_flag), out)
}

fn write_status(parts: &Parts, out: &mut Decoded) -> Option<()> {
    forbid_pc(parts, out);
    let status = flexible(parts, parts.operands.get(1..)?)?.value;
    for field in syntax::status_fields(parts.operand(0)?)?.chars() {
        match field {
            'f' => FLAGS.iter().for_each(|&(flag, bit)| out.set(flag, status.clone().bit(bit))),
            's' => {
                let spread = |byte: u32| status.clone().bit(16 + byte) * (0xff << (8 * byte));
                out.set(GREATER_OR_EQUAL, spread(0) | spread(1) | spread(2) | spread(3));
            }
            // A program's writes to the control bits are ignored.
            'c' => {}
            // The last field holds the byte order.
            _ => return None,
        }
    }
    Some(())
}
