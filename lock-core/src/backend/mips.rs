//! MIPS II and later, 32- and 64-bit, before release 6. Only `sync` orders anything.
//!
//! MIPS Architecture for Programmers, volume II: LL, SC and SYNC. The assembler fills the delay
//! slots.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub const NAME: &str = "mips";
/// `ll` is itself the read, and `tas` does not write to a held lock.
pub const TAS_SPIN_READS_FIRST: bool = false;

#[inline]
pub fn tas(word: &AtomicU32) -> bool {
    let old: usize;
    // SAFETY: the linked pair updates `word` atomically.
    unsafe {
        asm!(
            "2: ll {old}, 0({word})",
            "bnez {old}, 3f",
            "li {stored}, 1", // on every try: `sc` overwrites it with the outcome
            "sc {stored}, 0({word})",
            "beqz {stored}, 2b",
            "sync", // the acquire
            "3:",
            word = in(reg) word.as_ptr(),
            old = out(reg) old,
            stored = out(reg) _,
            options(nostack, preserves_flags),
        );
    }
    old == 0
}

// `tas` already leaves a held lock unwritten.
pub use tas as tas_cas;

#[inline]
pub fn is_locked(word: &AtomicU32) -> bool {
    word.load(Relaxed) != 0
}

#[inline]
pub fn unlock(word: &AtomicU32) {
    // SAFETY: an aligned store to `word` is single-copy atomic.
    unsafe {
        asm!(
            "sync",
            "sw $0, 0({word})",
            word = in(reg) word.as_ptr(),
            options(nostack, preserves_flags),
        );
    }
}

#[inline]
pub fn spin_delay() {}

#[inline]
pub fn fence_full() {
    // SAFETY: `sync` only orders accesses.
    unsafe { asm!("sync", options(nostack, preserves_flags)) }
}

pub use {fence_full as fence_read, fence_full as fence_write};

#[inline]
pub fn fence_compiler() {
    // SAFETY: no instruction is emitted.
    unsafe { asm!("", options(nostack, preserves_flags)) }
}
