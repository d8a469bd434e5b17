//! ARMv8.1 and later, with the Large System Extensions. The rest is as on ARMv8.0.
//!
//! Arm ARM (DDI 0487), chapter B2. An LSE instruction whose result goes to the zero register is
//! not ordered as a load, so every result here has a real register.

use core::arch::asm;
use core::sync::atomic::AtomicU32;

#[path = "aarch64.rs"]
#[allow(dead_code, unused_imports, reason = "its exclusive pairs are replaced here")]
mod armv8;
pub use armv8::{
    fence_compiler, fence_full, fence_read, fence_write, is_locked, spin_delay, unlock,
};

pub const NAME: &str = "aarch64-lse";
pub const TAS_SPIN_READS_FIRST: bool = true;

#[inline]
pub fn tas(word: &AtomicU32) -> bool {
    let old: u32;
    // SAFETY: this file is only chosen when the target has LSE; `swpa` touches only `word`.
    unsafe {
        asm!(
            "swpa {held:w}, {old:w}, [{word}]",
            word = in(reg) word.as_ptr(),
            held = in(reg) 1u32,
            old = lateout(reg) old,
            options(nostack, preserves_flags),
        );
    }
    old == 0
}

#[inline]
pub fn tas_cas(word: &AtomicU32) -> bool {
    let old: u32;
    // SAFETY: as in `tas`, with `casa`.
    unsafe {
        asm!(
            "casa {old:w}, {held:w}, [{word}]",
            word = in(reg) word.as_ptr(),
            held = in(reg) 1u32,
            old = inout(reg) 0u32 => old,
            options(nostack, preserves_flags),
        );
    }
    old == 0
}
