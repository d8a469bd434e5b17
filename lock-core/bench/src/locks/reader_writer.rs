//! Other ways to build a reader-writer lock from lock-core's public parts.

use std::cell::UnsafeCell;
use std::thread::{self, Thread};

use lock_core::SpinLock;
use lock_core::atomic::AtomicU32;

use super::{Data, Lock, Value, Waiter};

const READER: u32 = 1;
const WRITER: u32 = 1 << 24;

/// A count of holders. Whoever enters as `WRITER` is alone; whoever enters as `READER` has no writer.
pub trait Holders: Default + Sync {
    /// Adds `holder` once the count has no `blocking` bit.
    fn enter(&self, waiter: &mut Waiter, blocking: u32, holder: u32);
    fn leave(&self, holder: u32);
}

#[derive(Default)]
#[repr(C)]
pub struct Guarded<H, T = ()> {
    holders: H,
    data: UnsafeCell<Data<T>>,
}

// SAFETY: `data` is written only by a lone holder, and read only while there is no writer.
unsafe impl<H: Holders, T: Value> Sync for Guarded<H, T> {}

impl<H: Holders, T: Value> Lock<T> for Guarded<H, T> {
    const HAS_READERS: bool = true;
    type Around<U: Value> = Guarded<H, U>;

    #[inline]
    fn write<R>(&self, waiter: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
        self.holders.enter(waiter, !0, WRITER);
        // SAFETY: it entered a count of 0, and the count now blocks everyone.
        let result = section(unsafe { &mut *self.data.get() });
        self.holders.leave(WRITER);
        result
    }

    #[inline]
    fn read<R>(&self, waiter: &mut Waiter, section: impl FnOnce(&Data<T>) -> R) -> R {
        self.holders.enter(waiter, WRITER, READER);
        // SAFETY: there was no writer, and the count now blocks any.
        let result = section(unsafe { &*self.data.get() });
        self.holders.leave(READER);
        result
    }
}

/// The count is one atomic, entered by `fetch_mask_add` or by a CAS loop.
pub type Counting<const BY_MASK_ADD: bool> = Guarded<AtomicCount<BY_MASK_ADD>>;

#[derive(Default)]
pub struct AtomicCount<const BY_MASK_ADD: bool>(AtomicU32);

impl<const BY_MASK_ADD: bool> AtomicCount<BY_MASK_ADD> {
    #[inline]
    fn try_enter(&self, waiter: &mut Waiter, blocking: u32, holder: u32) -> bool {
        if BY_MASK_ADD {
            // Its retries are inside, where they cannot be counted.
            return self.0.fetch_mask_add(blocking, holder) & blocking == 0;
        }
        let mut count = self.0.read();
        while count & blocking == 0 {
            waiter.attempts += 1;
            match self.0.compare_exchange(count, count + holder) {
                Ok(_) => return true,
                Err(changed) => count = changed,
            }
        }
        false
    }
}

impl<const BY_MASK_ADD: bool> Holders for AtomicCount<BY_MASK_ADD> {
    #[inline]
    fn enter(&self, waiter: &mut Waiter, blocking: u32, holder: u32) {
        if !self.try_enter(waiter, blocking, holder) {
            waiter.wait_until(|waiter| self.try_enter(waiter, blocking, holder));
        }
    }

    #[inline]
    fn leave(&self, holder: u32) {
        self.0.fetch_sub(holder);
    }
}

/// A spinlock guards the count and a list of sleepers, as in PostgreSQL before it had atomics.
pub type SpinGuarded = Guarded<SpinLock<(u32, Vec<Thread>)>>;

impl Holders for SpinLock<(u32, Vec<Thread>)> {
    #[inline]
    fn enter(&self, _: &mut Waiter, blocking: u32, holder: u32) {
        loop {
            let mut state = self.lock();
            let (count, sleepers) = &mut *state;
            if *count & blocking == 0 {
                return *count += holder;
            }
            sleepers.push(thread::current());
            drop(state);
            thread::park();
        }
    }

    #[inline]
    fn leave(&self, holder: u32) {
        let mut state = self.lock();
        state.0 -= holder;
        if state.0 == 0 && !state.1.is_empty() {
            let sleepers = std::mem::take(&mut state.1);
            drop(state);
            sleepers.iter().for_each(Thread::unpark);
        }
    }
}
