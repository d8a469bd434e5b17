use core::fmt;
use core::panic::RefUnwindSafe;

use super::storage::{Integer, Mode, Native, Storage};
use crate::backend::word::Cell;

/// An atomic `u32` or `u64`. Arithmetic wraps, and each `fetch_` method returns the old value.
///
/// The layout is `repr(C)`: the value, aligned to its size, and then a
/// [`RawSpinLock`](crate::RawSpinLock) if it is emulated. All zeros is the value 0.
#[repr(C)]
pub struct Atomic<T: Integer, M: Mode = Native> {
    cell: Cell<T>,
    storage: M::Storage<T>,
}

// SAFETY: the cell is reached only through its storage, which makes each access atomic.
unsafe impl<T: Integer, M: Mode> Sync for Atomic<T, M> {}
// SAFETY: it is an integer, and at most a spinlock.
unsafe impl<T: Integer, M: Mode> Send for Atomic<T, M> {}
impl<T: Integer, M: Mode> RefUnwindSafe for Atomic<T, M> {}

impl<T: Integer, M: Mode> Atomic<T, M> {
    /// Whether this type uses a spinlock on this target.
    ///
    /// ```
    /// use lock_core::atomic::{AtomicU32, EmulatedU32};
    /// assert!(EmulatedU32::IS_EMULATED && !AtomicU32::IS_EMULATED);
    /// ```
    pub const IS_EMULATED: bool = M::Storage::<T>::IS_EMULATED;

    /// An atomic that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { cell: Cell::new(value), storage: M::Storage::<T>::NEW }
    }

    /// The value, never torn. It orders nothing.
    #[inline]
    pub fn read(&self) -> T {
        self.storage.read(&self.cell)
    }

    /// A read that a fence will make an acquire. ThreadSanitizer ignores fences, so it gets an
    /// update that changes nothing.
    #[inline]
    pub(crate) fn read_before_fence(&self) -> T {
        if cfg!(lock_core_sanitizer) { self.fetch_add(T::default()) } else { self.read() }
    }

    /// Replaces the value. It orders nothing.
    #[inline]
    pub fn write(&self, new: T) {
        self.storage.write(&self.cell, new);
    }

    /// Replaces the value, and returns the old one.
    #[inline]
    pub fn exchange(&self, new: T) -> T {
        self.storage.swap(&self.cell, new)
    }

    /// Stores `new` if the value is `expected`. Either way it returns the old value, and is a full
    /// barrier. It never fails spuriously.
    #[inline]
    pub fn compare_exchange(&self, expected: T, new: T) -> Result<T, T> {
        let old = self.storage.compare_exchange(&self.cell, expected, new);
        if old == expected { Ok(old) } else { Err(old) }
    }

    /// Adds.
    #[inline]
    pub fn fetch_add(&self, addend: T) -> T {
        self.storage.fetch_add(&self.cell, addend)
    }

    /// Subtracts.
    #[inline]
    pub fn fetch_sub(&self, subtrahend: T) -> T {
        self.fetch_add(subtrahend.negated())
    }

    /// Keeps only `bits`.
    #[inline]
    pub fn fetch_and(&self, bits: T) -> T {
        self.storage.fetch_and(&self.cell, bits)
    }

    /// Sets `bits`.
    #[inline]
    pub fn fetch_or(&self, bits: T) -> T {
        self.storage.fetch_or(&self.cell, bits)
    }

    /// Raises the value to `floor`, if it is below. A full barrier either way.
    #[inline]
    pub fn fetch_max(&self, floor: T) -> T {
        self.storage.update(&self.cell, |old| old.max(floor))
    }

    /// Adds, unless the value has a bit of `mask` set. A full barrier either way.
    ///
    /// ```
    /// const CLOSED: u32 = 1 << 31;
    /// let visitors = lock_core::atomic::AtomicU32::new(0);
    /// assert_eq!(visitors.fetch_mask_add(CLOSED, 1), 0);
    /// visitors.fetch_or(CLOSED);
    /// assert_eq!(visitors.fetch_mask_add(CLOSED, 1), CLOSED | 1);
    /// assert_eq!(visitors.read(), CLOSED | 1);
    /// ```
    #[inline]
    pub fn fetch_mask_add(&self, mask: T, addend: T) -> T {
        self.storage.fetch_mask_add(&self.cell, mask, addend)
    }
}

/// What the LWLock is taken and freed with. These are not full barriers.
impl<M: Mode> Atomic<u32, M> {
    #[inline]
    pub(crate) fn compare_exchange_acquire(&self, expected: u32, new: u32) -> u32 {
        self.storage.compare_exchange_acquire(&self.cell, expected, new)
    }

    #[inline]
    pub(crate) fn fetch_mask_add_acquire(&self, mask: u32, addend: u32) -> u32 {
        self.storage.fetch_mask_add_acquire(&self.cell, mask, addend)
    }

    #[inline]
    pub(crate) fn fetch_add_release(&self, addend: u32) -> u32 {
        self.storage.fetch_add_release(&self.cell, addend)
    }
}

impl<T: Integer, M: Mode> Default for Atomic<T, M> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Integer, M: Mode> From<T> for Atomic<T, M> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Integer, M: Mode> fmt::Debug for Atomic<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.read().fmt(f)
    }
}
