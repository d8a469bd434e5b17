//! x86 and x86-64: total store order, so only a store followed by a load needs a fence.
//!
//! Intel SDM volume 3A, "Memory Ordering"; AMD APM volume 2, "Memory System".

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub const NAME: &str = "x86";
pub const TAS_SPIN_READS_FIRST: bool = true;

#[inline]
pub fn tas(word: &AtomicU32) -> bool {
    let old: u32;
    // SAFETY: `xchg` with memory is always locked, and touches only `word`.
    unsafe {
        asm!(
            "xchg dword ptr [{word}], {old:e}",
            word = in(reg) word.as_ptr(),
            old = inout(reg) 1u32 => old,
            options(nostack, preserves_flags),
        );
    }
    old == 0
}

#[inline]
pub fn tas_cas(word: &AtomicU32) -> bool {
    let old: u32;
    // SAFETY: the locked `cmpxchg` touches only `word`, `eax` and the flags.
    unsafe {
        asm!(
            "lock cmpxchg dword ptr [{word}], {held:e}",
            word = in(reg) word.as_ptr(),
            held = in(reg) 1u32,
            inout("eax") 0u32 => old,
            options(nostack),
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
            "mov dword ptr [{word}], 0", // no earlier access can pass a store
            word = in(reg) word.as_ptr(),
            options(nostack, preserves_flags),
        );
    }
}

#[inline]
pub fn spin_delay() {
    // SAFETY: `pause` is `rep nop` to CPUs that predate it.
    unsafe { asm!("pause", options(nomem, nostack, preserves_flags)) }
}

/// A locked add is cheaper than `mfence`, and needs no SSE2.
#[inline]
pub fn fence_full() {
    // SAFETY: adding 0 leaves the top of the stack as it was.
    unsafe {
        #[cfg(target_arch = "x86")]
        asm!("lock add dword ptr [esp], 0", options(nostack));
        #[cfg(target_arch = "x86_64")]
        asm!("lock add dword ptr [rsp], 0", options(nostack));
    }
}

pub use {fence_compiler as fence_read, fence_compiler as fence_write};

#[inline]
pub fn fence_compiler() {
    // SAFETY: no instruction is emitted.
    unsafe { asm!("", options(nostack, preserves_flags)) }
}
