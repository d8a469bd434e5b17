//! Any target with compare-and-swap, through `core::sync::atomic`.

use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicU32, compiler_fence, fence};

use crate::backend::word::{Cell, Word};

#[cfg(not(target_has_atomic = "32"))]
compile_error!("lock-core needs a target with 32-bit compare-and-swap");

pub const NAME: &str = "portable";
pub const TAS_SPIN_READS_FIRST: bool = true;

#[inline]
pub fn tas(word: &AtomicU32) -> bool {
    word.swap(1, Acquire) == 0
}

#[inline]
pub fn tas_cas(word: &AtomicU32) -> bool {
    word.compare_exchange(0, 1, Acquire, Relaxed).is_ok()
}

#[inline]
pub fn is_locked(word: &AtomicU32) -> bool {
    word.load(Relaxed) != 0
}

#[inline]
pub fn unlock(word: &AtomicU32) {
    word.store(0, Release);
}

#[inline]
pub fn spin_delay() {
    core::hint::spin_loop();
}

#[inline]
pub fn fence_full() {
    fence(SeqCst);
}

#[inline]
pub fn fence_read() {
    fence(Acquire);
}

pub use fence_read as fence_acquire;

#[inline]
pub fn fence_write() {
    fence(Release);
}

#[inline]
pub fn fence_compiler() {
    compiler_fence(SeqCst);
}

#[cfg(target_has_atomic = "64")]
pub type Storage64 = crate::atomic::Hardware;
#[cfg(not(target_has_atomic = "64"))]
pub type Storage64 = crate::atomic::Locked;

/// The fences order each update, but ThreadSanitizer ignores them.
const UPDATE: Ordering = if cfg!(lock_core_sanitizer) { SeqCst } else { Relaxed };

/// A `SeqCst` operation alone does not order the relaxed accesses around it.
#[inline]
fn fenced<R>(operation: impl FnOnce() -> R) -> R {
    fence(SeqCst);
    let result = operation();
    fence(SeqCst);
    result
}

impl Word for u32 {
    #[inline]
    fn compare_exchange(cell: &Cell<Self>, expected: Self, new: Self) -> Self {
        fenced(|| cell.as_atomic().compare_exchange(expected, new, UPDATE, UPDATE))
            .unwrap_or_else(|old| old)
    }

    #[inline]
    fn swap(cell: &Cell<Self>, new: Self) -> Self {
        fenced(|| cell.as_atomic().swap(new, UPDATE))
    }

    #[inline]
    fn fetch_add(cell: &Cell<Self>, addend: Self) -> Self {
        fenced(|| cell.as_atomic().fetch_add(addend, UPDATE))
    }

    #[inline]
    fn compare_exchange_acquire(cell: &Cell<Self>, expected: Self, new: Self) -> Self {
        cell.as_atomic().compare_exchange(expected, new, Acquire, Relaxed).unwrap_or_else(|old| old)
    }

    #[inline]
    fn fetch_add_release(cell: &Cell<Self>, addend: Self) -> Self {
        cell.as_atomic().fetch_add(addend, Release)
    }
}

#[cfg(target_has_atomic = "64")]
impl Word for u64 {
    #[inline]
    fn compare_exchange(cell: &Cell<Self>, expected: Self, new: Self) -> Self {
        fenced(|| cell.as_atomic().compare_exchange(expected, new, UPDATE, UPDATE))
            .unwrap_or_else(|old| old)
    }

    #[inline]
    fn swap(cell: &Cell<Self>, new: Self) -> Self {
        fenced(|| cell.as_atomic().swap(new, UPDATE))
    }

    #[inline]
    fn fetch_add(cell: &Cell<Self>, addend: Self) -> Self {
        fenced(|| cell.as_atomic().fetch_add(addend, UPDATE))
    }
}
