//! What a backend supplies for each width of atomic.

use core::cell::UnsafeCell;
use core::ops::{BitAnd, BitOr};
use core::sync::atomic::{self, Ordering::Relaxed};

/// Only `compare_exchange` is required; a backend replaces the rest where its CPU does better.
/// All but `read` and `write` return the old value, and are full barriers unless named otherwise.
pub trait Word: Number + Unordered {
    /// Strong, and a full barrier also when it fails.
    fn compare_exchange(cell: &Cell<Self>, expected: Self, new: Self) -> Self;

    #[inline]
    fn read(cell: &Cell<Self>) -> Self {
        Self::load(cell)
    }

    #[inline]
    fn write(cell: &Cell<Self>, new: Self) {
        Self::store(cell, new);
    }

    #[inline]
    fn swap(cell: &Cell<Self>, new: Self) -> Self {
        Self::update(cell, |_| new)
    }

    #[inline]
    fn fetch_add(cell: &Cell<Self>, addend: Self) -> Self {
        Self::update(cell, |old| old.plus(addend))
    }

    #[inline]
    fn fetch_and(cell: &Cell<Self>, bits: Self) -> Self {
        Self::update(cell, |old| old & bits)
    }

    #[inline]
    fn fetch_or(cell: &Cell<Self>, bits: Self) -> Self {
        Self::update(cell, |old| old | bits)
    }

    #[inline]
    fn fetch_mask_add(cell: &Cell<Self>, mask: Self, addend: Self) -> Self {
        Self::update(cell, |old| old.plus_unless(mask, addend))
    }

    // The LWLock's three, on `u32`. An acquire need order nothing unless it stores.

    #[inline]
    fn compare_exchange_acquire(cell: &Cell<Self>, expected: Self, new: Self) -> Self {
        Self::compare_exchange(cell, expected, new)
    }

    /// An LL/SC backend tests the mask inside its pair.
    #[inline]
    fn fetch_mask_add_acquire(cell: &Cell<Self>, mask: Self, addend: Self) -> Self {
        let guess = Self::read(cell);
        if guess & mask != Self::default() {
            return guess;
        }
        let old = Self::compare_exchange_acquire(cell, guess, guess.plus(addend));
        if old == guess { old } else { Self::retry_mask_add_acquire(cell, mask, addend, old) }
    }

    #[cold]
    #[inline(never)]
    fn retry_mask_add_acquire(
        cell: &Cell<Self>,
        mask: Self,
        addend: Self,
        mut guess: Self,
    ) -> Self {
        while guess & mask == Self::default()
            && Self::compare_exchange_acquire(cell, guess, guess.plus(addend)) != guess
        {
            // To lose twice means that others do little else. They go faster if left the line.
            super::spin_delays(32);
            guess = Self::read(cell);
        }
        guess
    }

    #[inline]
    fn fetch_add_release(cell: &Cell<Self>, addend: Self) -> Self {
        Self::fetch_add(cell, addend)
    }

    /// It swaps even when nothing changes, because that is the barrier.
    #[inline]
    fn update(cell: &Cell<Self>, new: impl Fn(Self) -> Self) -> Self {
        let mut guess = Self::read(cell);
        loop {
            let old = Self::compare_exchange(cell, guess, new(guess));
            if old == guess {
                return old;
            }
            guess = old;
        }
    }
}

/// A value that threads share, aligned to its size.
#[repr(C)]
pub struct Cell<T: Number> {
    alignment: [T::Aligned; 0],
    value: UnsafeCell<T>,
}

impl<T: Number> Cell<T> {
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { alignment: [], value: UnsafeCell::new(value) }
    }

    #[inline]
    pub const fn as_ptr(&self) -> *mut T {
        self.value.get()
    }
}

/// `u32` or `u64`.
pub trait Number: Copy + Ord + Default + BitAnd<Output = Self> + BitOr<Output = Self> {
    type Aligned: Copy;

    /// Wraps.
    fn plus(self, addend: Self) -> Self;
    fn negated(self) -> Self;

    #[inline]
    fn plus_unless(self, mask: Self, addend: Self) -> Self {
        if self & mask == Self::default() { self.plus(addend) } else { self }
    }
}

/// A `u64` is only 4-aligned on i686.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct EightAligned;

impl Number for u32 {
    type Aligned = Self;

    #[inline]
    fn plus(self, addend: Self) -> Self {
        self.wrapping_add(addend)
    }

    #[inline]
    fn negated(self) -> Self {
        self.wrapping_neg()
    }
}

impl Number for u64 {
    type Aligned = EightAligned;

    #[inline]
    fn plus(self, addend: Self) -> Self {
        self.wrapping_add(addend)
    }

    #[inline]
    fn negated(self) -> Self {
        self.wrapping_neg()
    }
}

/// The widths that `core` can load and store whole.
pub trait Unordered: Number {
    type Atomic;

    fn load(cell: &Cell<Self>) -> Self;
    fn store(cell: &Cell<Self>, new: Self);
}

impl<T: Unordered> Cell<T> {
    #[inline]
    pub fn as_atomic(&self) -> &T::Atomic {
        // SAFETY: it has the atomic's size and alignment, and is only accessed atomically.
        unsafe { &*self.as_ptr().cast() }
    }
}

impl Unordered for u32 {
    type Atomic = atomic::AtomicU32;

    #[inline]
    fn load(cell: &Cell<Self>) -> Self {
        cell.as_atomic().load(Relaxed)
    }

    #[inline]
    fn store(cell: &Cell<Self>, new: Self) {
        cell.as_atomic().store(new, Relaxed);
    }
}

#[cfg(target_has_atomic = "64")]
impl Unordered for u64 {
    type Atomic = atomic::AtomicU64;

    #[inline]
    fn load(cell: &Cell<Self>) -> Self {
        cell.as_atomic().load(Relaxed)
    }

    #[inline]
    fn store(cell: &Cell<Self>, new: Self) {
        cell.as_atomic().store(new, Relaxed);
    }
}
