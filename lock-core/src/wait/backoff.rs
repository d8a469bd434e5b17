use core::panic::Location;
use core::time::Duration;

use super::{Clock, Policy, Stuck, SystemClock, Waiter};

const FIRST_SPIN_LIMIT: u32 = 100;
const SPIN_LIMIT_GAIN: u32 = 100;
const MICROS_PER_QUICK_SPIN: u64 = 8;

/// Follows a [`Policy`] through one wait after another. Keep it, and it remembers how long
/// spinning pays.
///
/// ```
/// let lock = lock_core::RawSpinLock::new();
/// let mut backoff = lock_core::wait::Backoff::new(Default::default());
/// if !lock.tas() {
///     while !lock.tas_spin() {
///         backoff.wait()?;
///     }
///     backoff.acquired();
/// }
/// # Ok::<(), lock_core::wait::Stuck>(())
/// ```
#[derive(Clone, Debug)]
pub struct Backoff<C = SystemClock> {
    pub(super) policy: Policy,
    clock: C,
    spin_limit: u32,
    /// How the last wait that slept began.
    first_sleep_micros: u32,
    /// Xorshift state; 0 until the first sleep seeds it.
    random: u32,
    wait: Progress,
}

/// How far the current wait has come.
#[derive(Clone, Copy, Debug)]
struct Progress {
    quick_spins_left: u32,
    spins: u32,
    pause: u32,
    yields_left: u32,
    sleep_micros: u32,
    slept_micros: u64,
}

impl Progress {
    const fn start(policy: &Policy) -> Self {
        Self {
            quick_spins_left: policy.quick_spins,
            spins: 0,
            pause: policy.first_pause,
            yields_left: policy.yields,
            sleep_micros: policy.first_sleep_micros,
            slept_micros: 0,
        }
    }
}

impl Backoff {
    /// A backoff on the real clock.
    pub const fn new(policy: Policy) -> Self {
        Self::with_clock(policy, SystemClock)
    }
}

impl<C: Clock> Backoff<C> {
    /// A backoff that waits through `clock`.
    pub const fn with_clock(policy: Policy, clock: C) -> Self {
        let spin_limit = if FIRST_SPIN_LIMIT < policy.min_spins {
            policy.min_spins
        } else if FIRST_SPIN_LIMIT > policy.max_spins {
            policy.max_spins
        } else {
            FIRST_SPIN_LIMIT
        };
        let first_sleep_micros = policy.first_sleep_micros;
        Self {
            policy,
            clock,
            spin_limit,
            first_sleep_micros,
            random: 0,
            wait: Progress::start(&policy),
        }
    }

    /// Pauses, yields or sleeps once, after a failed attempt. An error ends the wait: the next call
    /// starts a new one.
    #[track_caller]
    pub fn wait(&mut self) -> Result<(), Stuck> {
        if self.wait.quick_spins_left > 0 {
            self.wait.quick_spins_left -= 1;
            self.clock.pause(1);
        } else if self.wait.spins < self.spin_limit {
            self.wait.spins += 1;
            self.clock.pause(self.wait.pause);
            self.wait.pause = self.wait.pause.saturating_mul(2).min(self.policy.longest_pause);
        } else if self.wait.yields_left > 0 {
            self.wait.yields_left -= 1;
            self.clock.yield_now();
        } else if self.wait.slept_micros < self.policy.stuck_after_micros {
            self.sleep();
        } else {
            self.wait = Progress::start(&self.policy);
            return Err(Stuck::at(Location::caller()));
        }
        Ok(())
    }

    /// Says that the lock looked free and another thread took it first. It is then saturated, and
    /// more quick attempts would only slow its holder, so the next pause is the longest. A wait
    /// that has slept does not give way again.
    pub fn lost_race(&mut self) {
        if self.wait.slept_micros == 0 {
            self.wait.quick_spins_left = 0;
            self.wait.pause = self.policy.longest_pause;
        }
    }

    /// Ends a wait that got the lock, and adapts the spin limit.
    pub fn acquired(&mut self) {
        self.spin_limit = if self.wait.slept_micros == 0 {
            self.spin_limit.saturating_add(SPIN_LIMIT_GAIN).min(self.policy.max_spins)
        } else {
            self.spin_limit.saturating_sub(1).max(self.policy.min_spins)
        };
        self.wait = Progress::start(&self.policy);
    }

    /// Whether ending this wait would change how the next one goes.
    #[cfg(feature = "std")]
    pub(super) fn has_learnt(&self) -> bool {
        self.wait.slept_micros > 0 || self.spin_limit < self.policy.max_spins
    }

    /// The clock, to read what it recorded.
    pub fn clock(&self) -> &C {
        &self.clock
    }

    fn sleep(&mut self) {
        if self.wait.slept_micros == 0 {
            self.first_sleep_micros = self.next_first_sleep();
            // Or the same thread would wake just ahead of another each time, and get no turn.
            let spread = self.first_sleep_micros - self.policy.first_sleep_micros;
            let cut = (u64::from(spread) * u64::from(self.next_random())) >> 33;
            self.wait.sleep_micros = self.first_sleep_micros - cut as u32;
        }
        let micros = u64::from(self.wait.sleep_micros);
        self.clock.sleep(Duration::from_micros(micros));
        // Rounded up, or a sleep of 1 µs could never grow. Integers only: the e500 has no FPU.
        let grown = micros + (micros * u64::from(self.next_random())).div_ceil(1 << 32);
        let slept_micros = self.wait.slept_micros.saturating_add(micros);
        let quick_spins = u64::from(self.policy.quick_spins) + slept_micros / MICROS_PER_QUICK_SPIN;
        self.wait = Progress {
            quick_spins_left: quick_spins.min(self.policy.most_quick_spins.into()) as u32,
            sleep_micros: match u32::try_from(grown) {
                Ok(grown) if grown <= self.policy.longest_sleep_micros => grown,
                _ => self.policy.first_sleep_micros,
            },
            slept_micros,
            // A thread that yields after each sleep is passed over for ever.
            yields_left: 0,
            ..Progress::start(&self.policy)
        };
    }

    fn next_first_sleep(&mut self) -> u32 {
        let Policy { first_sleep_micros: first, longest_sleep_micros: longest, .. } = self.policy;
        let crowded = self.policy.crowded_sleep_micros.min(longest);
        if crowded > first && self.clock.woke_within(Duration::from_micros(2 * u64::from(crowded)))
        {
            self.first_sleep_micros.saturating_add(self.first_sleep_micros.div_ceil(4)).min(crowded)
        } else {
            first
        }
    }

    /// Keeps sleepers from waking in step. The address differs between threads.
    fn next_random(&mut self) -> u32 {
        if self.random == 0 {
            self.random = (core::ptr::from_mut(self).addr() as u32).wrapping_mul(0x9e37_79b9) | 1;
        }
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        self.random
    }
}

impl<C: Clock> Waiter for Backoff<C> {
    fn wait(&mut self) -> bool {
        self.wait().is_ok()
    }

    fn lost_race(&mut self) {
        self.lost_race();
    }

    fn acquired(&mut self) {
        self.acquired();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_is_xorshift32() {
        let mut backoff = Backoff { random: 1, ..Backoff::new(Policy::DEFAULT) };
        assert_eq!([(); 3].map(|()| backoff.next_random()), [270_369, 67_634_689, 2_647_435_461]);
    }

    #[test]
    fn a_wait_loop_can_report_a_lost_race_and_its_end() {
        let mut backoff = Backoff::new(Policy::DEFAULT.pauses(1, 9).spins(0, 500));
        Waiter::lost_race(&mut backoff);
        assert_eq!(backoff.wait.pause, 9);
        Waiter::acquired(&mut backoff);
        assert_eq!((backoff.wait.pause, backoff.spin_limit), (1, 200));
    }
}
