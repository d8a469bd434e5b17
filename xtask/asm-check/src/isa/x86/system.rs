//! Fences, hints, traps, system calls, and what reads the state of the CPU. Intel SDM, volume 2,
//! and volume 3, chapter 9.

use super::operands::{Operand, Sized};
use super::registers::{AX, BX, CX, DX, THREAD_POINTER};
use super::status;
use crate::isa::{Decoded, Expr, Op, Parts, Reg};
use crate::memory_model::Orders;

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match parts.mnemonic {
        "nop" | "nopw" | "nopl" | "nopq" | "pause" | "endbr32" | "endbr64" => {}
        // Under total store order these add nothing. What they do order is not decoded.
        "lfence" | "sfence" => {}
        "mfence" | "serialize" => out.fence(Orders::all()),
        "cpuid" => {
            out.fence(Orders::all());
            read_unknown(out, &[AX, BX, CX, DX]);
        }
        "prefetch" | "prefetchw" | "prefetchwt1" | "prefetchnta" | "prefetcht0" | "prefetcht1"
        | "prefetcht2" | "prefetchit0" | "prefetchit1" | "cldemote" | "clflush" | "clflushopt"
        | "clwb" | "umonitor" => out.push(Op::Prefetch),
        // Each ends by a deadline, and CF says whose.
        "tpause" | "umwait" => status::only_zero_and_carry(out, 0.into(), status::undefined()),
        "ud0" | "ud1" | "ud2" | "int1" | "int3" | "hlt" => out.push(Op::Trap),
        "int" if parts.number(0)? == 3 => out.push(Op::Trap),
        // In the other mode, each takes the other mode's numbers and registers.
        "int" if parts.number(0)? == 0x80 && parts.bits == 32 => out.push(Op::SystemCall),
        "syscall" if parts.bits == 64 => out.push(Op::SystemCall),
        "rdtsc" | "xgetbv" => read_unknown(out, &[AX, DX]),
        "rdtscp" => read_unknown(out, &[AX, CX, DX]),
        "rdpid" => write_operand(parts, out, Expr::Unknown)?,
        "rdrand" | "rdseed" => {
            write_operand(parts, out, Expr::Unknown)?;
            status::only_zero_and_carry(out, 0.into(), status::undefined());
        }
        "rdfsbase" if parts.bits == 64 => write_operand(parts, out, THREAD_POINTER.get())?,
        _ => return None,
    }
    Some(())
}

fn read_unknown(out: &mut Decoded, registers: &[Reg]) {
    registers.iter().for_each(|&register| out.set(register, Expr::Unknown.low(32)));
}

fn write_operand(parts: &Parts, out: &mut Decoded, value: Expr) -> Option<()> {
    Sized::new(parts, out).write(&Operand::parse(parts.operand(0)?, parts)?, value)
}
