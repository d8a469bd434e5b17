//! ARMv6 and ARMv7-A. Plain ARMv6 has no `dmb`, `yield` or `clrex`, and only word-sized exclusives.
//!
//! Arm ARM for ARMv7-A (DDI 0406), section A3.4, A3.8 and the appendix on ARMv6. Branches stand in
//! for conditional execution, so that the code also assembles as Thumb.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub const NAME: &str = if cfg!(lock_core_arm = "v7") { "armv7" } else { "armv6" };

/// `ldrex` is itself the read, and `tas` does not write to a held lock.
pub const TAS_SPIN_READS_FIRST: bool = false;

#[inline]
pub fn tas(word: &AtomicU32) -> bool {
    let old: u32;
    // SAFETY: the exclusive pair updates `word` atomically. `out` keeps `failed` apart from the
    // address and the value, as `strex` requires.
    unsafe {
        asm!(
            "2: ldrex {old}, [{word}]",
            "cmp {old}, #0",
            "bne 3f",
            "strex {failed}, {held}, [{word}]",
            "cmp {failed}, #0",
            "bne 2b",
            "3:",
            word = in(reg) word.as_ptr(),
            held = in(reg) 1u32,
            old = out(reg) old,
            failed = out(reg) _,
            options(nostack),
        );
    }
    if old != 0 {
        return false;
    }
    fence_full();
    true
}

// `tas` already leaves a held lock unwritten.
pub use tas as tas_cas;

#[inline]
pub fn is_locked(word: &AtomicU32) -> bool {
    word.load(Relaxed) != 0
}

#[inline]
pub fn unlock(word: &AtomicU32) {
    fence_full();
    word.store(0, Relaxed);
}

#[inline]
pub fn spin_delay() {
    #[cfg(lock_core_arm = "v7")]
    // SAFETY: `yield` is a hint.
    unsafe {
        asm!("yield", options(nomem, nostack, preserves_flags));
    }
}

#[inline]
pub fn fence_full() {
    // SAFETY: both are the data memory barrier. User code may write this CP15 register, with 0.
    unsafe {
        #[cfg(lock_core_arm = "v7")]
        asm!("dmb ish", options(nostack, preserves_flags));
        #[cfg(lock_core_arm = "v6")]
        asm!("mcr p15, 0, {}, c7, c10, 5", in(reg) 0u32, options(nostack, preserves_flags));
    }
}

// `dmb ishld` came with ARMv8.
pub use fence_full as fence_read;

#[inline]
pub fn fence_write() {
    #[cfg(lock_core_arm = "v7")]
    // SAFETY: `dmb` only orders accesses.
    unsafe {
        asm!("dmb ishst", options(nostack, preserves_flags));
    }
    #[cfg(lock_core_arm = "v6")]
    fence_full();
}

#[inline]
pub fn fence_compiler() {
    // SAFETY: no instruction is emitted.
    unsafe { asm!("", options(nostack, preserves_flags)) }
}
