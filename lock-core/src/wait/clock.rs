use core::time::Duration;
#[cfg(lock_core_clock)]
use std::{cell::Cell, time::Instant};

use crate::backend::spin_delays;

/// The ways to let time pass. Implement it to count waits, to fake them in a test, or to
/// sleep on a kernel that `std` does not know.
pub trait Clock {
    /// Stays on the CPU for `delays` spin delays.
    #[inline]
    fn pause(&mut self, delays: u32) {
        spin_delays(delays);
    }

    /// Lets another thread have the CPU, if one is ready. A clock that cannot does nothing.
    fn yield_now(&mut self) {}

    /// Leaves the CPU for at least `duration`.
    fn sleep(&mut self, duration: Duration);

    /// Whether its last sleep ended at most `duration` ago. A clock that cannot tell says no.
    fn woke_within(&mut self, duration: Duration) -> bool {
        let _ = duration;
        false
    }
}

/// Sleeps with `std::thread::sleep`. A spin delay takes from nothing to 60 ns, by the CPU, so a
/// pause of 16 or more is timed instead, at 50 ns each.
///
/// Without `std`, and on `wasm32-unknown-unknown`, there is no clock. Pauses are counted, a sleep
/// is one spin delay per nanosecond, and each limit and timeout is only as exact as that guess.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

#[cfg(lock_core_clock)]
std::thread_local! {
    static WOKE: Cell<Option<Instant>> = const { Cell::new(None) };
}

#[cfg(lock_core_clock)]
impl Clock for SystemClock {
    fn pause(&mut self, delays: u32) {
        if delays < 16 {
            return spin_delays(delays);
        }
        let end = Instant::now() + Duration::from_nanos(50 * u64::from(delays));
        while Instant::now() < end {
            spin_delays(2);
        }
    }

    fn yield_now(&mut self) {
        std::thread::yield_now();
    }

    fn sleep(&mut self, duration: Duration) {
        super::keeping_errno(|| std::thread::sleep(duration));
        WOKE.set(Some(Instant::now()));
    }

    fn woke_within(&mut self, duration: Duration) -> bool {
        WOKE.get().is_some_and(|woke| woke.elapsed() <= duration)
    }
}

#[cfg(not(lock_core_clock))]
impl Clock for SystemClock {
    fn sleep(&mut self, duration: Duration) {
        for _ in 0..duration.as_micros() {
            spin_delays(1000);
        }
    }
}

#[cfg(all(test, lock_core_clock))]
mod tests {
    use super::*;

    #[test]
    fn a_timed_pause_and_a_sleep_are_never_short() {
        let start = Instant::now();
        SystemClock.pause(40_000);
        assert!(start.elapsed() >= Duration::from_millis(2));
        SystemClock.sleep(Duration::from_millis(3));
        assert!(start.elapsed() >= Duration::from_millis(5));
    }

    #[test]
    fn only_a_clock_that_has_slept_has_woken() {
        struct Own;
        impl Clock for Own {
            fn sleep(&mut self, _: Duration) {}
        }
        assert!(!Own.woke_within(Duration::MAX) && !SystemClock.woke_within(Duration::MAX));
        SystemClock.sleep(Duration::ZERO);
        assert!(SystemClock.woke_within(Duration::MAX));
    }
}
