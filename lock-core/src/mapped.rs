//! Guards of a part of a lock's value. Each points at its part, since a reference would have to
//! stay valid after the unlock.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use crate::atomic::{Mode, Native};
use crate::guard_fmt::format_as_target;
use crate::{LwReadGuard, LwWriteGuard, RawLwLock, RawSpinLock, SpinLockGuard};

/// Access to a part of a [`SpinLock`](crate::SpinLock)'s value, from [`SpinLockGuard::map`].
///
/// ```
/// use lock_core::{SpinLock, SpinLockGuard};
///
/// let lock = SpinLock::new(("hits", 0));
/// *SpinLockGuard::map(lock.lock(), |(_, count)| count) += 1;
/// assert_eq!(*lock.lock(), ("hits", 1));
/// ```
///
/// Dropping it unlocks.
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct MappedSpinLockGuard<'a, T: ?Sized> {
    raw: &'a RawSpinLock,
    part: NonNull<T>,
    access: PhantomData<&'a mut T>,
}

// SAFETY: it is a `&mut T` and a hold, which any thread may end.
unsafe impl<T: ?Sized + Send> Send for MappedSpinLockGuard<'_, T> {}
// SAFETY: a shared guard gives only `&T`.
unsafe impl<T: ?Sized + Sync> Sync for MappedSpinLockGuard<'_, T> {}

impl<T: ?Sized> Drop for MappedSpinLockGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this guard took over the hold.
        unsafe { self.raw.unlock() }
    }
}

/// Shared access to a part of an [`LwLock`](crate::LwLock)'s value, from [`LwReadGuard::map`].
/// Dropping it unlocks.
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct MappedLwReadGuard<'a, T: ?Sized, M: Mode = Native> {
    raw: &'a RawLwLock<M>,
    part: NonNull<T>,
    access: PhantomData<&'a T>,
}

// SAFETY: it is a `&T` and a hold, which any thread may end.
unsafe impl<T: ?Sized + Sync, M: Mode> Send for MappedLwReadGuard<'_, T, M> {}
// SAFETY: a shared guard gives only `&T`.
unsafe impl<T: ?Sized + Sync, M: Mode> Sync for MappedLwReadGuard<'_, T, M> {}

impl<T: ?Sized, M: Mode> Drop for MappedLwReadGuard<'_, T, M> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this guard took over one shared hold.
        unsafe { self.raw.unlock_read() }
    }
}

/// Exclusive access to a part of an [`LwLock`](crate::LwLock)'s value, from [`LwWriteGuard::map`].
/// Dropping it unlocks.
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct MappedLwWriteGuard<'a, T: ?Sized, M: Mode = Native> {
    raw: &'a RawLwLock<M>,
    part: NonNull<T>,
    access: PhantomData<&'a mut T>,
}

// SAFETY: it is a `&mut T` and a hold, which any thread may end.
unsafe impl<T: ?Sized + Send, M: Mode> Send for MappedLwWriteGuard<'_, T, M> {}
// SAFETY: a shared guard gives only `&T`.
unsafe impl<T: ?Sized + Sync, M: Mode> Sync for MappedLwWriteGuard<'_, T, M> {}

impl<T: ?Sized, M: Mode> Drop for MappedLwWriteGuard<'_, T, M> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this guard took over the exclusive hold.
        unsafe { self.raw.unlock_write() }
    }
}

/// Gives `$guard` its `map` and `try_map`.
macro_rules! maps_to {
    ($guard:ident => $mapped:ident $(<$mode:ident>)?, &$($mut:ident)?) => {
        impl<'a, T: ?Sized $(, $mode: Mode)?> $guard<'a, T $(, $mode)?> {
            /// Keeps the lock, and narrows the guard to a part of its value. It is not a method, so
            /// that it cannot hide one of `T`'s.
            #[inline]
            pub fn map<U: ?Sized>(
                $($mut)? guard: Self,
                part: impl FnOnce(&$($mut)? T) -> &$($mut)? U,
            ) -> $mapped<'a, U $(, $mode)?> {
                let part = NonNull::from(part(&$($mut)? *guard));
                $mapped { raw: Self::raw(&ManuallyDrop::new(guard)), part, access: PhantomData }
            }

            /// [`map`](Self::map), or the same guard back if there is no such part.
            #[inline]
            pub fn try_map<U: ?Sized>(
                $($mut)? guard: Self,
                part: impl FnOnce(&$($mut)? T) -> Option<&$($mut)? U>,
            ) -> Result<$mapped<'a, U $(, $mode)?>, Self> {
                let Some(part) = part(&$($mut)? *guard).map(NonNull::from) else { return Err(guard) };
                Ok($mapped { raw: Self::raw(&ManuallyDrop::new(guard)), part, access: PhantomData })
            }
        }
    };
}

/// What all mapped guards do alike.
macro_rules! mapped_guard {
    ($guard:ident => $mapped:ident of $raw:ty $(, $mode:ident)?; &$($mut:ident)?) => {
        maps_to!($guard => $mapped $(<$mode>)?, &$($mut)?);
        maps_to!($mapped => $mapped $(<$mode>)?, &$($mut)?);
        format_as_target!($mapped $(, $mode: Mode)?);

        impl<'a, T: ?Sized $(, $mode: Mode)?> $mapped<'a, T $(, $mode)?> {
            #[inline]
            fn raw(guard: &Self) -> &'a $raw {
                guard.raw
            }
        }

        impl<T: ?Sized $(, $mode: Mode)?> Deref for $mapped<'_, T $(, $mode)?> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                // SAFETY: the part was borrowed under the hold that this guard keeps.
                unsafe { self.part.as_ref() }
            }
        }
    };
}

mapped_guard!(SpinLockGuard => MappedSpinLockGuard of RawSpinLock; &mut);
mapped_guard!(LwReadGuard => MappedLwReadGuard of RawLwLock<M>, M; &);
mapped_guard!(LwWriteGuard => MappedLwWriteGuard of RawLwLock<M>, M; &mut);

impl<T: ?Sized> DerefMut for MappedSpinLockGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the part was borrowed mutably, and this is the lock's only guard.
        unsafe { self.part.as_mut() }
    }
}

impl<T: ?Sized, M: Mode> DerefMut for MappedLwWriteGuard<'_, T, M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the part was borrowed mutably, under the exclusive hold that this guard keeps.
        unsafe { self.part.as_mut() }
    }
}
