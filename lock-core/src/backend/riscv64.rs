//! RV64 with the A extension.
//!
//! RISC-V Unprivileged ISA, the chapters on the A extension and on RVWMO.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub const NAME: &str = "riscv64";
pub const TAS_SPIN_READS_FIRST: bool = true;

#[inline]
pub fn tas(word: &AtomicU32) -> bool {
    let old: usize;
    // SAFETY: the AMO touches only `word`.
    unsafe {
        asm!(
            "amoswap.w.aq {old}, {held}, ({word})",
            word = in(reg) word.as_ptr(),
            held = in(reg) 1usize,
            old = lateout(reg) old,
            options(nostack, preserves_flags),
        );
    }
    old == 0
}

#[inline]
pub fn tas_cas(word: &AtomicU32) -> bool {
    let old: usize;
    // SAFETY: the reservation pair updates `word` atomically.
    unsafe {
        asm!(
            "2: lr.w.aq {old}, ({word})",
            "bnez {old}, 3f",
            "sc.w {failed}, {held}, ({word})",
            "bnez {failed}, 2b",
            "3:",
            word = in(reg) word.as_ptr(),
            held = in(reg) 1usize,
            old = out(reg) old,
            failed = out(reg) _,
            options(nostack, preserves_flags),
        );
    }
    old == 0
}

#[inline]
pub fn is_locked(word: &AtomicU32) -> bool {
    word.load(Relaxed) != 0
}

#[inline]
pub fn unlock(word: &AtomicU32) {
    // SAFETY: an aligned store to `word` is single-copy atomic.
    unsafe {
        asm!(
            "fence rw, w",
            "sw zero, 0({word})",
            word = in(reg) word.as_ptr(),
            options(nostack, preserves_flags),
        );
    }
}

/// `pause`, by its encoding, so that the target need not have Zihintpause.
#[inline]
pub fn spin_delay() {
    // SAFETY: without the extension this is a `fence` that orders nothing.
    unsafe { asm!(".insn i 0x0f, 0, x0, x0, 0x010", options(nomem, nostack, preserves_flags)) }
}

#[inline]
pub fn fence_full() {
    // SAFETY: `fence` only orders accesses.
    unsafe { asm!("fence rw, rw", options(nostack, preserves_flags)) }
}

#[inline]
pub fn fence_read() {
    // SAFETY: as in `fence_full`.
    unsafe { asm!("fence r, r", options(nostack, preserves_flags)) }
}

#[inline]
pub fn fence_write() {
    // SAFETY: as in `fence_full`.
    unsafe { asm!("fence w, w", options(nostack, preserves_flags)) }
}

#[inline]
pub fn fence_compiler() {
    // SAFETY: no instruction is emitted.
    unsafe { asm!("", options(nostack, preserves_flags)) }
}
