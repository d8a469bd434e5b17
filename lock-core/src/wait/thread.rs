//! The backoff that a plain `lock` uses: the thread's own, or without `std` a new one each time.

use super::{Backoff, Policy, Waiter};

#[cfg(feature = "std")]
std::thread_local! {
    static BACKOFF: core::cell::RefCell<Backoff> =
        const { core::cell::RefCell::new(Backoff::new(Policy::DEFAULT)) };
}

/// Sets how this thread waits for every spinlock from now on.
///
/// ```
/// use lock_core::wait::{Policy, set_thread_policy};
/// use std::time::Duration;
///
/// set_thread_policy(Policy::DEFAULT.stuck_after(Duration::from_millis(1)));
/// let lock = lock_core::SpinLock::new(());
/// let _held = lock.lock();
/// assert!(lock.lock_checked().is_err());
/// ```
#[cfg(feature = "std")]
pub fn set_thread_policy(policy: Policy) {
    BACKOFF.set(Backoff::new(policy));
}

/// A copy of the thread's backoff, written back when the wait succeeds. Its methods are never
/// inlined: the model checker knows them by name as the calls that only wait.
pub(crate) struct ThreadBackoff(Backoff);

impl ThreadBackoff {
    #[inline(never)]
    pub(crate) fn load() -> Self {
        #[cfg(feature = "std")]
        return Self(BACKOFF.with_borrow(Backoff::clone));
        #[cfg(not(feature = "std"))]
        Self(Backoff::new(Policy::DEFAULT))
    }

    pub(super) fn policy() -> Policy {
        Self::load().0.policy
    }
}

impl Waiter for ThreadBackoff {
    #[inline(never)]
    fn wait(&mut self) -> bool {
        self.0.wait().is_ok()
    }

    #[inline(never)]
    fn lost_race(&mut self) {
        self.0.lost_race();
    }

    /// The lock is held by now, so this does as little as it can.
    #[inline(never)]
    fn acquired(&mut self) {
        #[cfg(feature = "std")]
        if self.0.has_learnt() {
            self.0.acquired();
            BACKOFF.set(self.0.clone());
        }
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;

    #[test]
    fn a_thread_keeps_its_policy_and_what_a_wait_has_learnt() {
        let fixed = Policy::POSTGRES.spins(1, 1).pauses(1, 9);
        let state = |backoff: &Backoff| std::format!("{backoff:?}");
        for (policy, waits) in [(Policy::POSTGRES, 1), (fixed, 1), (fixed, 2)] {
            set_thread_policy(policy);
            assert_eq!(ThreadBackoff::policy(), policy);
            let mut own = ThreadBackoff::load();
            own.lost_race();
            assert!((0..waits).all(|_| own.wait()));
            let mut expected = own.0.clone();
            own.acquired();
            expected.acquired();
            assert_eq!(state(&ThreadBackoff::load().0), state(&expected));
        }
    }

    #[test]
    fn a_lost_race_reaches_the_backoff() {
        let policy = Policy::POSTGRES.pauses(1, 9);
        let (mut own, mut expected) = (ThreadBackoff(Backoff::new(policy)), Backoff::new(policy));
        own.lost_race();
        expected.lost_race();
        assert_eq!(std::format!("{:?}", own.0), std::format!("{expected:?}"));
    }
}
