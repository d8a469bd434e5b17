use std::time::Duration;

use lock_core::RawSpinLock;
use lock_core::wait::{Backoff, Clock, Policy};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::check;

/// Records each sleep with the pauses that came before it, and takes no time.
#[derive(Default)]
struct FakeClock {
    pauses: Vec<u32>,
    sleeps: Vec<(Vec<u32>, Duration)>,
    /// How many sleeps and how many pauses since the last had come before each.
    yields: Vec<(usize, usize)>,
    is_crowded: bool,
    asked_about: Duration,
}

impl Clock for FakeClock {
    fn pause(&mut self, delays: u32) {
        self.pauses.push(delays);
    }

    fn yield_now(&mut self) {
        self.yields.push((self.sleeps.len(), self.pauses.len()));
    }

    fn sleep(&mut self, duration: Duration) {
        self.sleeps.push((std::mem::take(&mut self.pauses), duration));
    }

    fn woke_within(&mut self, duration: Duration) -> bool {
        self.asked_about = duration;
        self.is_crowded
    }
}

fn held_lock() -> RawSpinLock {
    let lock = RawSpinLock::new();
    lock.lock();
    lock
}

/// Waits until the next sleep, and returns how many spins that took.
fn spin_limit(backoff: &mut Backoff<FakeClock>) -> u32 {
    let (sleeps, mut spins) = (backoff.clock().sleeps.len(), 0);
    loop {
        backoff.wait().unwrap();
        if backoff.clock().sleeps.len() > sleeps {
            return spins;
        }
        spins += 1;
    }
}

#[test]
fn a_lost_race_skips_to_the_longest_pause_until_the_wait_has_slept() {
    let policy = Policy::DEFAULT.quick_spins(3, 3).spins(2, 2).pauses(4, 64);
    let mut backoff = Backoff::with_clock(policy, FakeClock::default());
    for _ in 0..2 {
        backoff.wait().unwrap();
        backoff.lost_race();
        spin_limit(&mut backoff);
    }
    assert_eq!(backoff.clock().sleeps[0].0, [1, 64, 64]);
    assert_eq!(backoff.clock().sleeps[1].0, [1, 1, 1, 4, 8]);
}

#[test]
fn each_wait_yields_between_its_spins_and_its_first_sleep_only() {
    check(8, (0..4u32, 0..6u32), |(spins, yields)| {
        let policy = Policy::POSTGRES.spins(spins, spins).yields(yields);
        let mut backoff = Backoff::with_clock(policy, FakeClock::default());
        for _ in 0..2 {
            prop_assert_eq!([(); 2].map(|()| spin_limit(&mut backoff)), [spins + yields, spins]);
            backoff.acquired();
        }
        let expected = [0, 2].map(|sleeps| vec![(sleeps, spins as usize); yields as usize]);
        prop_assert_eq!(&backoff.clock().yields, &expected.concat());
        Ok(())
    });
}

#[test]
fn a_wait_stays_within_its_policy_and_ends_as_stuck() {
    let policies = (0..8u32, 0..5u32, 0..40u32, 1..500u64, 1..40u64, 0..60u64);
    check(32, policies, |(spins, pause, extra_pause, first, longest_factor, limit_factor)| {
        let [first, longest, limit] =
            [first, first * longest_factor, first * limit_factor].map(Duration::from_micros);
        let policy = Policy::DEFAULT
            .quick_spins(spins, 20)
            .spins(spins, spins)
            .pauses(pause, pause + extra_pause)
            .sleeps(first, longest)
            .stuck_after(limit);
        let mut backoff = Backoff::with_clock(policy, FakeClock::default());
        prop_assert!(held_lock().lock_with(&mut backoff).is_err());

        let doubling: Vec<_> = (0..spins).map(|n| (pause << n).min(pause + extra_pause)).collect();
        let (mut slept, mut previous) = (Duration::ZERO, None);
        for (pauses, sleep) in &backoff.clock().sleeps {
            let quick = (spins as usize + slept.as_micros() as usize / 8).min(20);
            prop_assert_eq!(pauses, &[vec![1; quick], doubling.clone()].concat());
            prop_assert!(slept < limit, "slept on past the limit");
            let allowed = match previous {
                None => *sleep == first,
                Some(previous) if *sleep == first => 2 * previous > longest,
                Some(previous) => previous < *sleep && *sleep <= longest.min(2 * previous),
            };
            prop_assert!(allowed, "{sleep:?} after {previous:?}");
            (slept, previous) = (slept + *sleep, Some(*sleep));
        }
        prop_assert!(slept >= limit, "gave up early");
        Ok(())
    });
}

#[test]
fn the_spin_limit_gains_100_without_a_sleep_and_loses_1_with_one() {
    check(12, (0..150u32, 0..300u32, vec(any::<bool>(), 1..12)), |(min, range, waits)| {
        let policy = Policy::POSTGRES.spins(min, min + range);
        let mut backoff = Backoff::with_clock(policy, FakeClock::default());
        let mut model = 100.clamp(min, min + range);
        for sleeps in waits {
            if sleeps {
                prop_assert_eq!(spin_limit(&mut backoff), model);
            }
            backoff.acquired();
            model = if sleeps { model.saturating_sub(1) } else { model + 100 };
            model = model.clamp(min, min + range);
        }
        prop_assert_eq!(spin_limit(&mut backoff), model);
        Ok(())
    });
}

#[test]
fn first_sleeps_grow_only_in_a_crowd_and_within_their_limits() {
    check(16, (1..300u64, 1..3000u64, any::<bool>()), |(first, crowded, is_crowded)| {
        let [first, crowded, longest] = [first, crowded, 2000].map(Duration::from_micros);
        let policy = Policy::POSTGRES.spins(0, 0).sleeps(first, longest).crowded_sleep(crowded);
        let mut backoff =
            Backoff::with_clock(policy, FakeClock { is_crowded, ..FakeClock::default() });
        for _ in 0..50 {
            backoff.wait().unwrap();
            backoff.acquired();
        }
        let most = if is_crowded { crowded.clamp(first, longest) } else { first };
        let sleeps: Vec<_> = backoff.clock().sleeps.iter().map(|(_, sleep)| *sleep).collect();
        prop_assert!(sleeps.iter().all(|sleep| (first..=most).contains(sleep)), "{sleeps:?}");
        prop_assert!(sleeps[40..].iter().all(|sleep| *sleep >= most / 2), "{sleeps:?}");
        Ok(())
    });
}

/// Or sleepers would wake in step.
#[test]
fn first_sleeps_in_a_crowd_and_second_sleeps_are_spread_over_their_ranges() {
    let [first, crowded, longest] = [1, 10, 100].map(Duration::from_millis);
    let policy = Policy::POSTGRES.spins(0, 0).sleeps(first, longest).crowded_sleep(crowded);
    let mut backoff =
        Backoff::with_clock(policy, FakeClock { is_crowded: true, ..FakeClock::default() });
    for _ in 0..300 {
        backoff.wait().and_then(|()| backoff.wait()).unwrap();
        backoff.acquired();
    }
    assert_eq!(backoff.clock().asked_about, 2 * crowded);
    let pairs = backoff.clock().sleeps[100..].chunks(2);
    let spans = |percents: Vec<u128>, low, high| {
        percents.iter().any(|&it| it < low) && percents.iter().any(|&it| it > high)
    };
    let percent = |part: Duration, whole: Duration| 100 * part.as_micros() / whole.as_micros();
    assert!(spans(pairs.clone().map(|it| percent(it[0].1, crowded)).collect(), 70, 90));
    assert!(spans(pairs.map(|it| percent(it[1].1, it[0].1)).collect(), 120, 180));
}

#[test]
fn a_wait_is_stuck_as_soon_as_its_sleeps_reach_the_limit() {
    let sleep = Duration::from_millis(1);
    let policy = Policy::POSTGRES.sleeps(sleep, sleep).stuck_after(3 * sleep);
    let mut backoff = Backoff::with_clock(policy, FakeClock::default());
    assert!(held_lock().lock_with(&mut backoff).is_err());
    assert_eq!(backoff.clock().sleeps.len(), 3);
}

#[test]
fn the_built_in_policies_give_up_after_two_minutes() {
    for policy in [Policy::DEFAULT, Policy::POSTGRES] {
        let mut backoff =
            Backoff::with_clock(policy.quick_spins(0, 0).spins(0, 0), FakeClock::default());
        assert!(held_lock().lock_with(&mut backoff).is_err());
        let slept: Duration = backoff.clock().sleeps.iter().map(|(_, sleep)| sleep).sum();
        assert_eq!(slept.as_secs(), 120);
    }
}

#[test]
fn a_lock_freed_during_a_sleep_is_taken() {
    struct Releasing<'a>(&'a RawSpinLock);
    impl Clock for Releasing<'_> {
        fn sleep(&mut self, _: Duration) {
            // SAFETY: the test took the lock, and has no other use for it.
            unsafe { self.0.unlock() }
        }
    }
    let lock = held_lock();
    assert_eq!(lock.lock_with(&mut Backoff::with_clock(Policy::DEFAULT, Releasing(&lock))), Ok(()));
    assert!(lock.is_locked());
}

#[cfg(feature = "std")]
#[test]
fn a_stuck_lock_names_its_caller() {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    lock_core::wait::set_thread_policy(Policy::DEFAULT.stuck_after(Duration::ZERO));
    let lock = lock_core::SpinLock::new(());
    let _held = lock.lock();

    let (stuck, line) = (lock.lock_checked().unwrap_err(), line!());
    assert_eq!((stuck.location().file(), stuck.location().line()), (file!(), line));

    let (panic, line) = (catch_unwind(AssertUnwindSafe(|| drop(lock.lock()))), line!());
    let message = panic.unwrap_err().downcast::<String>().unwrap();
    assert!(message.starts_with(&format!("stuck spinlock at {}:{line}:", file!())), "{message}");
}

#[test]
#[should_panic = "the least spin limit is above the greatest"]
fn a_policy_that_contradicts_itself_is_refused() {
    let _ = Policy::DEFAULT.spins(2, 1);
}
