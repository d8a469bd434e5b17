//! The C library's locks, with their default attributes.

use std::cell::UnsafeCell;

use super::{Data, Lock, Waiter};

pub type SpinLock = Pthread<libc::pthread_spinlock_t>;
pub type Mutex = Pthread<libc::pthread_mutex_t>;
pub type RwLock = Pthread<libc::pthread_rwlock_t>;

type Operation<T> = unsafe extern "C" fn(*mut T) -> libc::c_int;

#[repr(C)]
pub struct Pthread<T> {
    lock: UnsafeCell<T>,
    data: UnsafeCell<Data>,
}

// SAFETY: `data` is reached only while `lock` is held.
unsafe impl<T> Sync for Pthread<T> {}

impl<T> Pthread<T> {
    fn new(lock: T) -> Self {
        Self { lock: lock.into(), data: UnsafeCell::default() }
    }

    /// `take` must be exclusive.
    #[inline(always)]
    fn exclusively(&self, take: Operation<T>, free: Operation<T>, section: impl FnOnce(&mut Data)) {
        // SAFETY: the lock is initialised, and between the two calls only this thread has the data.
        unsafe {
            take(self.lock.get());
            section(&mut *self.data.get());
            free(self.lock.get());
        }
    }
}

impl Default for SpinLock {
    fn default() -> Self {
        let mut word = 0;
        // SAFETY: the lock is one integer, so it may be moved once it is initialised.
        unsafe { libc::pthread_spin_init(&mut word, libc::PTHREAD_PROCESS_PRIVATE) };
        Self::new(word)
    }
}

impl Lock for SpinLock {
    #[inline]
    fn write(&self, _: &mut Waiter, section: impl FnOnce(&mut Data)) {
        self.exclusively(libc::pthread_spin_lock, libc::pthread_spin_unlock, section);
    }
}

impl Default for Mutex {
    fn default() -> Self {
        Self::new(libc::PTHREAD_MUTEX_INITIALIZER)
    }
}

impl Lock for Mutex {
    #[inline]
    fn write(&self, _: &mut Waiter, section: impl FnOnce(&mut Data)) {
        self.exclusively(libc::pthread_mutex_lock, libc::pthread_mutex_unlock, section);
    }
}

impl Default for RwLock {
    fn default() -> Self {
        Self::new(libc::PTHREAD_RWLOCK_INITIALIZER)
    }
}

impl Lock for RwLock {
    const HAS_READERS: bool = true;

    #[inline]
    fn write(&self, _: &mut Waiter, section: impl FnOnce(&mut Data)) {
        self.exclusively(libc::pthread_rwlock_wrlock, libc::pthread_rwlock_unlock, section);
    }

    #[inline]
    fn read(&self, _: &mut Waiter, section: impl FnOnce(&Data)) {
        // SAFETY: the lock is initialised, and between the two calls nobody writes the data.
        unsafe {
            libc::pthread_rwlock_rdlock(self.lock.get());
            section(&*self.data.get());
            libc::pthread_rwlock_unlock(self.lock.get());
        }
    }
}
