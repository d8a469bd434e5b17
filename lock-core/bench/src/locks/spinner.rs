//! A spinlock put together from lock-core's public steps, which counts its atomic attempts.

use std::cell::UnsafeCell;
use std::time::Duration;

use lock_core::RawSpinLock;
use lock_core::wait::{self, Backoff, Clock, Policy, SystemClock};

use super::{Data, Lock, Value};

/// How a thread takes a spinlock.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub policy: Policy,
    pub test: UnlockedTest,
    pub attempt: Attempt,
    pub has_spin_delay: bool,
}

impl Recipe {
    pub const DEFAULT: Self = Self { policy: Policy::DEFAULT, ..Self::POSTGRES };
    pub const POSTGRES: Self = Self {
        policy: Policy::POSTGRES,
        test: UnlockedTest::WhenSpinning,
        attempt: Attempt::Tas,
        has_spin_delay: true,
    };
}

/// When a plain read comes before the atomic instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnlockedTest {
    Never,
    Always,
    WhenSpinning,
}

#[derive(Clone, Copy)]
pub enum Attempt {
    Tas,
    Cas,
    #[cfg(target_arch = "powerpc64")]
    WithoutHint,
}

/// One thread's way of waiting.
pub struct Waiter {
    recipe: Recipe,
    pub(super) backoff: Backoff<Delays>,
    pub attempts: u64,
}

impl Waiter {
    /// Also sets the policy of this thread's plain `lock`.
    pub fn new(recipe: Recipe) -> Self {
        wait::set_thread_policy(recipe.policy);
        let backoff = Backoff::with_clock(recipe.policy, Delays(recipe.has_spin_delay));
        Self { recipe, backoff, attempts: 0 }
    }

    #[inline]
    fn attempt(&mut self, lock: &RawSpinLock, reads_first: bool) -> bool {
        if reads_first && lock.is_locked() {
            return false;
        }
        self.attempts += 1;
        let is_taken = match self.recipe.attempt {
            Attempt::Tas => lock.tas(),
            Attempt::Cas => lock.tas_cas(),
            #[cfg(target_arch = "powerpc64")]
            Attempt::WithoutHint => tas_without_hint(lock),
        };
        if reads_first && !is_taken {
            self.backoff.lost_race();
        }
        is_taken
    }

    /// Backs off before each `attempt`, until one succeeds.
    #[cold]
    pub(super) fn wait_until(&mut self, mut attempt: impl FnMut(&mut Self) -> bool) {
        loop {
            self.backoff.wait().expect("no holder stops");
            if attempt(self) {
                return self.backoff.acquired();
            }
        }
    }
}

/// The system's clock, with or without its spin delays.
pub(super) struct Delays(bool);

impl Clock for Delays {
    fn pause(&mut self, delays: u32) {
        SystemClock.pause(if self.0 { delays } else { 0 });
    }

    fn yield_now(&mut self) {
        SystemClock.yield_now();
    }

    fn sleep(&mut self, duration: Duration) {
        SystemClock.sleep(duration);
    }

    fn woke_within(&mut self, duration: Duration) -> bool {
        SystemClock.woke_within(duration)
    }
}

#[derive(Default)]
#[repr(C)]
pub struct Spinner<T = ()> {
    lock: RawSpinLock,
    data: UnsafeCell<Data<T>>,
}

// SAFETY: `data` is reached only while `lock` is held.
unsafe impl<T: Value> Sync for Spinner<T> {}

impl<T: Value> Lock<T> for Spinner<T> {
    type Around<U: Value> = Spinner<U>;

    #[inline]
    fn write<R>(&self, waiter: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
        let test = waiter.recipe.test;
        if !waiter.attempt(&self.lock, test == UnlockedTest::Always) {
            waiter.wait_until(|waiter| waiter.attempt(&self.lock, test != UnlockedTest::Never));
        }
        // SAFETY: an attempt has just taken the lock.
        unsafe {
            let result = section(&mut *self.data.get());
            self.lock.unlock();
            result
        }
    }
}

/// The backend's TAS, with EH=0.
#[cfg(target_arch = "powerpc64")]
#[inline]
fn tas_without_hint(lock: &RawSpinLock) -> bool {
    let old: u32;
    // SAFETY: the lock is documented as one aligned word that is 0 when free.
    unsafe {
        std::arch::asm!(
            "2: lwarx {old}, 0, {word}; cmpwi {old}, 0; bne 3f",
            "stwcx. {held}, 0, {word}; bne- 2b; lwsync; 3:",
            word = in(reg_nonzero) lock,
            held = in(reg) 1u32,
            old = out(reg) old,
            out("cr0") _,
        );
    }
    old == 0
}
