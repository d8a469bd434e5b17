//! The C library's locks, with their default attributes.

use std::cell::UnsafeCell;

use super::{Data, Lock, Value, Waiter};

pub type SpinLock<T = ()> = Pthread<libc::pthread_spinlock_t, T>;
pub type Mutex<T = ()> = Pthread<libc::pthread_mutex_t, T>;
pub type RwLock<T = ()> = Pthread<libc::pthread_rwlock_t, T>;

type Operation<L> = unsafe extern "C" fn(*mut L) -> libc::c_int;

#[repr(C)]
pub struct Pthread<L, T> {
    lock: UnsafeCell<L>,
    data: UnsafeCell<Data<T>>,
}

// SAFETY: `data` is reached only while `lock` is held, and any thread may have a `Value`.
unsafe impl<L, T: Value> Sync for Pthread<L, T> {}

impl<L, T: Value> Pthread<L, T> {
    fn new(lock: L) -> Self {
        Self { lock: lock.into(), data: UnsafeCell::default() }
    }

    /// `take` must be exclusive.
    #[inline(always)]
    fn exclusively<R>(
        &self,
        take: Operation<L>,
        free: Operation<L>,
        section: impl FnOnce(&mut Data<T>) -> R,
    ) -> R {
        // SAFETY: the lock is initialised, and between the two calls only this thread has the data.
        unsafe {
            take(self.lock.get());
            let result = section(&mut *self.data.get());
            free(self.lock.get());
            result
        }
    }
}

impl<T: Value> Default for SpinLock<T> {
    fn default() -> Self {
        let mut word = 0;
        // SAFETY: the lock is one integer, so it may be moved once it is initialised.
        unsafe { libc::pthread_spin_init(&mut word, libc::PTHREAD_PROCESS_PRIVATE) };
        Self::new(word)
    }
}

impl<T: Value> Lock<T> for SpinLock<T> {
    type Around<U: Value> = SpinLock<U>;

    #[inline]
    fn write<R>(&self, _: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
        self.exclusively(libc::pthread_spin_lock, libc::pthread_spin_unlock, section)
    }
}

impl<T: Value> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(libc::PTHREAD_MUTEX_INITIALIZER)
    }
}

impl<T: Value> Lock<T> for Mutex<T> {
    type Around<U: Value> = Mutex<U>;

    #[inline]
    fn write<R>(&self, _: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
        self.exclusively(libc::pthread_mutex_lock, libc::pthread_mutex_unlock, section)
    }
}

impl<T: Value> Default for RwLock<T> {
    fn default() -> Self {
        Self::new(libc::PTHREAD_RWLOCK_INITIALIZER)
    }
}

impl<T: Value> Lock<T> for RwLock<T> {
    const HAS_READERS: bool = true;
    type Around<U: Value> = RwLock<U>;

    #[inline]
    fn write<R>(&self, _: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
        self.exclusively(libc::pthread_rwlock_wrlock, libc::pthread_rwlock_unlock, section)
    }

    #[inline]
    fn read<R>(&self, _: &mut Waiter, section: impl FnOnce(&Data<T>) -> R) -> R {
        // SAFETY: the lock is initialised, and between the two calls nobody writes the data.
        unsafe {
            libc::pthread_rwlock_rdlock(self.lock.get());
            let result = section(&*self.data.get());
            libc::pthread_rwlock_unlock(self.lock.get());
            result
        }
    }
}
