//! When a timed wait ends.

use core::time::Duration;
#[cfg(lock_core_clock)]
use std::time::Instant;

/// `None` is later than the clock can tell.
#[cfg(lock_core_clock)]
pub struct Deadline(Option<Instant>);

#[cfg(lock_core_clock)]
impl Deadline {
    /// Never inlined: the model checker knows it by name as a call that only tells the time.
    #[inline(never)]
    pub fn after(timeout: Duration) -> Self {
        Self(Instant::now().checked_add(timeout))
    }

    pub fn left(&self) -> Duration {
        self.0.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()))
    }

    /// As much of `sleep` as there is time for.
    pub fn allow(&mut self, sleep: Duration) -> Duration {
        sleep.min(self.left())
    }
}

/// With no clock, only the sleeps count.
#[cfg(not(lock_core_clock))]
pub struct Deadline(Duration);

#[cfg(not(lock_core_clock))]
impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        Self(timeout)
    }

    pub fn left(&self) -> Duration {
        self.0
    }

    pub fn allow(&mut self, sleep: Duration) -> Duration {
        let allowed = sleep.min(self.0);
        self.0 -= allowed;
        allowed
    }
}

/// For `lock_api`, whose traits also take the end itself.
#[cfg(all(feature = "lock_api", feature = "std"))]
#[allow(clippy::disallowed_methods, reason = "whoever has an `Instant` has a clock")]
#[inline(never)]
pub fn time_until(end: std::time::Instant) -> Duration {
    end.saturating_duration_since(std::time::Instant::now())
}

#[cfg(all(test, not(lock_core_clock)))]
mod tests {
    use super::*;

    #[test]
    fn with_no_clock_the_sleeps_add_up_to_the_timeout() {
        let mut deadline = Deadline::after(Duration::from_secs(5));
        let mut sleep =
            || (deadline.allow(Duration::from_secs(3)).as_secs(), deadline.left().as_secs());
        assert_eq!([sleep(), sleep(), sleep()], [(3, 2), (2, 0), (0, 0)]);
    }
}
