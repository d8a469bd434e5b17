//! A fair spinlock: threads take numbered tickets, and go in as their number is served.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use lock_api::{GuardSend, RawMutex};

pub type Mutex<T> = lock_api::Mutex<Tickets, T>;

#[repr(C)]
pub struct Tickets {
    next: AtomicU32,
    serving: AtomicU32,
}

// SAFETY: no two threads hold one ticket, and one ticket is served at a time.
unsafe impl RawMutex for Tickets {
    const INIT: Self = Self { next: AtomicU32::new(0), serving: AtomicU32::new(0) };
    type GuardMarker = GuardSend;

    fn lock(&self) {
        let own = self.next.fetch_add(1, Relaxed);
        while self.serving.load(Acquire) != own {
            std::hint::spin_loop();
        }
    }

    fn try_lock(&self) -> bool {
        let served = self.serving.load(Acquire);
        self.next.compare_exchange(served, served.wrapping_add(1), Relaxed, Relaxed).is_ok()
    }

    unsafe fn unlock(&self) {
        self.serving.store(self.serving.load(Relaxed).wrapping_add(1), Release);
    }
}

#[cfg(feature = "probes")]
mod probes {
    use super::*;

    #[unsafe(no_mangle)]
    extern "C" fn take(lock: &Tickets) {
        lock.lock();
    }

    #[unsafe(no_mangle)]
    extern "C" fn try_take(lock: &Tickets) -> bool {
        lock.try_lock()
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn give(lock: &Tickets) {
        // SAFETY: the checker calls it only while it holds the lock.
        unsafe { lock.unlock() }
    }
}
