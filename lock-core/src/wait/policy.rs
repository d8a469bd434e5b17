use core::time::Duration;

/// The numbers that shape a wait.
///
/// A waiter makes some *quick* attempts, then up to its *spin limit* of attempts with growing
/// pauses, then sleeps, and repeats. Before its first sleep it may [yield](Self::yields). The limit
/// adapts: a wait that never slept raises it by 100, since spinning paid, and one that slept lowers
/// it by 1. A waiter that [loses a race](super::Backoff::lost_race) for the lock skips to the
/// longest pause.
///
/// ```
/// use lock_core::wait::Policy;
///
/// const PATIENT: Policy = Policy::POSTGRES.spins(10, 10_000);
/// assert_ne!(PATIENT, Policy::POSTGRES);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    pub(super) quick_spins: u32,
    pub(super) most_quick_spins: u32,
    pub(super) min_spins: u32,
    pub(super) max_spins: u32,
    pub(super) first_pause: u32,
    pub(super) longest_pause: u32,
    pub(super) yields: u32,
    pub(super) first_sleep_micros: u32,
    pub(super) longest_sleep_micros: u32,
    pub(super) crowded_sleep_micros: u32,
    pub(super) stuck_after_micros: u64,
}

impl Policy {
    /// What [`lock`](crate::SpinLock::lock) uses unless told otherwise. A lock is stuck after two
    /// minutes; the other numbers are tuning, and may change between releases. Nobody wakes a
    /// sleeper, so after a long hold it can be late by as long as it has waited, up to half a second.
    pub const DEFAULT: Self = Self::POSTGRES
        .quick_spins(16, 1024)
        .spins(5, 5)
        .pauses(2, 256)
        .yields(4)
        .sleeps(Duration::from_micros(50), Duration::from_millis(500));

    /// PostgreSQL's: 10 to 1,000 spins of one delay each, and sleeps from 1 ms to 1 s. A lock is
    /// stuck after two minutes, which is about the 1,000 sleeps that PostgreSQL allows.
    pub const POSTGRES: Self = Self {
        quick_spins: 0,
        most_quick_spins: 0,
        min_spins: 10,
        max_spins: 1000,
        first_pause: 1,
        longest_pause: 1,
        yields: 0,
        first_sleep_micros: 1000,
        longest_sleep_micros: 1_000_000,
        crowded_sleep_micros: 0,
        stuck_after_micros: 120_000_000,
    };

    /// Starts with `first` attempts that are one spin delay apart. After a sleep there is one more
    /// for each 8 µs that the wait has slept, up to `most`: a holder that comes straight back
    /// leaves only a tiny gap, and an old waiter must not miss it for ever.
    ///
    /// # Panics
    ///
    /// If `first > most`.
    #[must_use]
    pub const fn quick_spins(self, first: u32, most: u32) -> Self {
        assert!(first <= most, "the first number of quick spins is above the most");
        Self { quick_spins: first, most_quick_spins: most, ..self }
    }

    /// Keeps the spin limit within `min..=max`. It starts at 100, or as near as that allows.
    ///
    /// # Panics
    ///
    /// If `min > max`.
    #[must_use]
    pub const fn spins(self, min: u32, max: u32) -> Self {
        assert!(min <= max, "the least spin limit is above the greatest");
        Self { min_spins: min, max_spins: max, ..self }
    }

    /// Pauses for `first` spin delays, and doubles that after each attempt, up to `longest`.
    ///
    /// # Panics
    ///
    /// If `first > longest`.
    #[must_use]
    pub const fn pauses(self, first: u32, longest: u32) -> Self {
        assert!(first <= longest, "the first pause is above the longest");
        Self { first_pause: first, longest_pause: longest, ..self }
    }

    /// Offers the CPU to other threads `count` times before a wait's first sleep, with an attempt
    /// after each. That lets a preempted holder run, for much less than a sleep costs. A wait with
    /// a timeout only makes the attempts.
    #[must_use]
    pub const fn yields(self, count: u32) -> Self {
        Self { yields: count, ..self }
    }

    /// Sleeps for `first`, then each time for a random 1 to 2 times as long. A sleep that would
    /// pass `longest` is `first` again. Both are rounded down to microseconds.
    ///
    /// # Panics
    ///
    /// Unless `1 µs <= first <= longest <= 1 hour`.
    #[must_use]
    pub const fn sleeps(self, first: Duration, longest: Duration) -> Self {
        let (first, longest) = (first.as_micros(), longest.as_micros());
        assert!(first >= 1, "the first sleep is under a microsecond");
        assert!(first <= longest, "the first sleep is above the longest");
        assert!(longest <= 3_600_000_000, "the longest sleep is over an hour");
        Self { first_sleep_micros: first as u32, longest_sleep_micros: longest as u32, ..self }
    }

    /// Lets a wait's first sleep grow by a quarter each time, up to `longest`, while the thread has
    /// to sleep again within twice that. The lock is then saturated, and each wake-up slows its
    /// holder. No sleep passes the longest of [`sleeps`](Self::sleeps).
    #[must_use]
    pub const fn crowded_sleep(self, longest: Duration) -> Self {
        let micros = longest.as_micros();
        let crowded_sleep_micros = if micros > u32::MAX as u128 { u32::MAX } else { micros as u32 };
        Self { crowded_sleep_micros, ..self }
    }

    /// Calls a lock stuck once the sleeps of one wait add up to `limit`. Spinning does not count,
    /// nor does oversleeping, so a busy machine makes the report later and never earlier.
    /// [`Duration::MAX`] waits for ever.
    #[must_use]
    pub const fn stuck_after(self, limit: Duration) -> Self {
        let micros = limit.as_micros();
        let stuck_after_micros = if micros > u64::MAX as u128 { u64::MAX } else { micros as u64 };
        Self { stuck_after_micros, ..self }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::DEFAULT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_that_is_too_long_to_count_does_not_wrap() {
        let too_long = Duration::from_micros(u64::MAX) + Duration::from_micros(1);
        let policy = Policy::DEFAULT.crowded_sleep(too_long).stuck_after(too_long);
        assert_eq!((policy.crowded_sleep_micros, policy.stuck_after_micros), (u32::MAX, u64::MAX));
    }
}
