//! Hints, barriers, exceptions and system registers. Arm ARM (DDI 0487), section C3.1 and chapter C5.

use super::registers::{FLAGS, THREAD, value, write};
use crate::isa::{Decoded, Expr, Op, Parts, flags};
use crate::memory_model::Orders;

/// Where the flags start in `nzcv`.
const FIRST_FLAG: u32 = 28;

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match (parts.mnemonic, parts.operands.as_slice()) {
        ("nop" | "yield" | "hint" | "bti" | "dgh" | "esb" | "psb" | "tsb", _) => {}
        // An interrupt or a deadline ends each, with no help from another thread.
        ("wfi" | "wfet" | "wfit", _) => {}
        ("wfe", _) => out.push(Op::WaitForEvent { wakes_on_store: true }),
        ("sev", _) => out.push(Op::SendEvent),
        ("sevl", _) => out.push(Op::SendLocalEvent),
        // These hold back speculation, which no memory model sees.
        ("csdb" | "sb" | "ssbb" | "pssbb" | "clearbhb" | "clrbhb", _) => {}
        ("clrex", _) => out.push(Op::ClearReservation),
        ("isb", _) => out.push(Op::Refetch),
        ("dmb" | "dsb", [option]) => {
            let orders = barrier(parts.mnemonic, option)?;
            out.fence(orders);
            if parts.mnemonic == "dsb" && orders.contains(Orders::STORE_STORE) {
                out.push(Op::Complete);
            }
        }
        ("prfm" | "prfum" | "rprfm", _)
        | ("dc", ["cvau" | "cvac" | "cvap" | "cvadp" | "civac", _])
        | ("ic", ["ivau", _]) => out.push(Op::Prefetch),
        // Linux ignores the immediate.
        ("svc", _) => out.push(Op::SystemCall),
        ("brk" | "udf" | "hlt", _) => out.push(Op::Trap),
        ("eret" | "eretaa" | "eretab" | "drps" | "hvc" | "smc", _) => {
            out.illegal("only a kernel may run it");
        }
        ("cfinv", []) => out.set(flags::CARRY, flags::CARRY.get() ^ 1),
        ("mrs", [to, name]) => write(out, to, system_register(name)?)?,
        ("msr", ["tpidr_el0", from]) => out.set(THREAD, value(from)?),
        ("msr", ["nzcv", from]) => {
            for (position, flag) in (FIRST_FLAG..).zip(FLAGS) {
                out.set(flag, value(from)?.bit(position));
            }
        }
        // Reading it gives any value.
        ("msr", ["fpsr", _]) => {}
        _ => return None,
    }
    Some(())
}

fn barrier(mnemonic: &str, option: &str) -> Option<Orders> {
    Some(match option {
        "sy" | "ish" | "osh" | "synxs" | "ishnxs" | "oshnxs" => Orders::all(),
        "ld" | "ishld" | "oshld" => Orders::AFTER_LOADS,
        "st" | "ishst" | "oshst" if mnemonic == "dmb" => Orders::STORE_STORE,
        "st" | "ishst" | "oshst" => Orders::STORE_STORE | Orders::STORE_LOAD,
        // Other CPUs are outside that domain.
        "nsh" | "nshld" | "nshst" | "nshnxs" => Orders::empty(),
        _ => return None,
    })
}

fn system_register(name: &str) -> Option<Expr> {
    match name {
        "tpidr_el0" => Some(THREAD.get()),
        "nzcv" => (i64::from(FIRST_FLAG)..)
            .zip(FLAGS)
            .map(|(position, flag)| (flag.get() & 1) << position)
            .reduce(|all, flag| all | flag),
        "cntvct_el0" | "cntvctss_el0" | "cntfrq_el0" | "ctr_el0" | "dczid_el0" | "tpidrro_el0"
        | "fpcr" | "fpsr" => Some(Expr::Unknown),
        _ => None,
    }
}
