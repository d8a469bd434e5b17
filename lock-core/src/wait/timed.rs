//! The backoff of `try_lock_for`: the thread's policy, with a deadline for its stuck limit.

use core::time::Duration;

use super::{Backoff, Clock, Deadline, SystemClock, ThreadBackoff, Waiter};

/// Never sleeps past its deadline. Nor does it yield, since that may take a whole time slice.
struct TimedClock(Deadline);

impl Clock for TimedClock {
    fn pause(&mut self, delays: u32) {
        SystemClock.pause(delays);
    }

    fn sleep(&mut self, duration: Duration) {
        SystemClock.sleep(self.0.allow(duration));
    }
}

/// As with [`ThreadBackoff`], the model checker knows its methods by name.
pub(crate) struct TimedBackoff(Backoff<TimedClock>);

impl TimedBackoff {
    #[inline(never)]
    pub(crate) fn new(timeout: Duration) -> Self {
        let policy = ThreadBackoff::policy().stuck_after(Duration::MAX);
        Self(Backoff::with_clock(policy, TimedClock(Deadline::after(timeout))))
    }
}

impl Waiter for TimedBackoff {
    #[inline(never)]
    fn wait(&mut self) -> bool {
        !self.0.clock().0.left().is_zero() && self.0.wait().is_ok()
    }

    #[inline(never)]
    fn lost_race(&mut self) {
        self.0.lost_race();
    }

    /// It serves one wait, and so has nothing to remember.
    #[inline]
    fn acquired(&mut self) {}
}

#[cfg(all(test, lock_core_clock))]
mod tests {
    use super::*;

    #[test]
    fn it_pauses_for_longest_after_a_lost_race_and_then_sleeps() {
        let sleep = Duration::from_millis(3);
        let policy =
            crate::wait::Policy::POSTGRES.spins(1, 1).pauses(0, 40_000).sleeps(sleep, sleep);
        crate::wait::set_thread_policy(policy);
        let (mut backoff, start) = (TimedBackoff::new(Duration::MAX), std::time::Instant::now());
        backoff.lost_race();
        assert!(backoff.wait() && backoff.wait() && start.elapsed() >= Duration::from_millis(5));
    }
}
