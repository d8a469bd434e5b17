use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};

use super::{LwLock, RawLwLock};
use crate::atomic::{Atomic, Mode, Native};
use crate::guard_fmt::format_as_target;

/// Shared access to an [`LwLock`]'s value. Dropping it unlocks.
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct LwReadGuard<'a, T: ?Sized, M: Mode = Native> {
    lock: &'a LwLock<T, M>,
}

/// Exclusive access to an [`LwLock`]'s value. Dropping it unlocks.
///
/// Its functions are not methods, so that they cannot hide those of `T`.
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct LwWriteGuard<'a, T: ?Sized, M: Mode = Native> {
    lock: &'a LwLock<T, M>,
}

impl<'a, T: ?Sized, M: Mode> LwReadGuard<'a, T, M> {
    #[inline]
    pub(super) fn of_held(lock: &'a LwLock<T, M>) -> Self {
        Self { lock }
    }

    #[inline]
    pub(crate) fn raw(guard: &Self) -> &'a RawLwLock<M> {
        &guard.lock.raw
    }
}

impl<'a, T: ?Sized, M: Mode> LwWriteGuard<'a, T, M> {
    #[inline]
    pub(super) fn of_held(lock: &'a LwLock<T, M>) -> Self {
        Self { lock }
    }

    #[inline]
    pub(crate) fn raw(guard: &Self) -> &'a RawLwLock<M> {
        &guard.lock.raw
    }

    /// Lets other readers in, with no writer in between.
    #[inline]
    pub fn downgrade(guard: Self) -> LwReadGuard<'a, T, M> {
        let lock = ManuallyDrop::new(guard).lock;
        // SAFETY: the guard stood for the exclusive hold, and will not be dropped.
        unsafe { lock.raw.downgrade() };
        LwReadGuard::of_held(lock)
    }

    /// Sets `variable`, and wakes those in [`LwLock::wait_for_variable`].
    #[inline]
    pub fn update_variable<V: Mode>(guard: &Self, variable: &Atomic<u64, V>, new: u64) {
        guard.lock.raw.update_variable(variable, new);
    }
}

impl<T: ?Sized, M: Mode> Deref for LwReadGuard<'_, T, M> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: while a read guard exists, no write guard does.
        unsafe { &*self.lock.data.get() }
    }
}

impl<T: ?Sized, M: Mode> Deref for LwWriteGuard<'_, T, M> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: while a write guard exists, no other guard does.
        unsafe { &*self.lock.data.get() }
    }
}

impl<T: ?Sized, M: Mode> DerefMut for LwWriteGuard<'_, T, M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the only guard, and it is borrowed mutably.
        unsafe { &mut *self.lock.data.get() }
    }
}

impl<T: ?Sized, M: Mode> Drop for LwReadGuard<'_, T, M> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this guard stands for one shared hold.
        unsafe { self.lock.raw.unlock_read() }
    }
}

impl<T: ?Sized, M: Mode> Drop for LwWriteGuard<'_, T, M> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this guard stands for the exclusive hold.
        unsafe { self.lock.raw.unlock_write() }
    }
}

format_as_target!(LwReadGuard, M: Mode);
format_as_target!(LwWriteGuard, M: Mode);
