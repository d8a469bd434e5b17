//! A timed wait never ends early, takes a lock that is freed, and leaves no trace when it fails.

use std::thread;
use std::time::Duration;

use lock_core::{LwLock, SpinLock};
use proptest::prelude::*;

use crate::support::{check, ends_within};

#[derive(Default)]
struct Locks {
    spin: SpinLock<()>,
    lw: LwLock<()>,
}

type Attempt = fn(&Locks, Duration) -> bool;

const ATTEMPTS: [Attempt; 3] = [
    |locks, timeout| locks.spin.try_lock_for(timeout).is_some(),
    |locks, timeout| locks.lw.try_read_for(timeout).is_some(),
    |locks, timeout| locks.lw.try_write_for(timeout).is_some(),
];

#[test]
fn a_held_lock_is_given_up_and_a_free_one_taken() {
    check(4, prop_oneof![Just(0), 1..8000u64], |micros| {
        let (locks, timeout) = (Locks::default(), Duration::from_micros(micros));
        for attempt in ATTEMPTS {
            let (held, start) = ((locks.spin.lock(), locks.lw.write()), std::time::Instant::now());
            prop_assert!(!attempt(&locks, timeout));
            prop_assert!(!cfg!(lock_core_clock) || start.elapsed() >= timeout, "it gave up early");
            drop(held);
            prop_assert!(locks.lw.try_read().is_some() && attempt(&locks, Duration::ZERO));
        }
        Ok(())
    });
}

#[test]
fn a_lock_that_is_freed_in_time_is_taken() {
    for timeout in [Duration::from_secs(60), Duration::MAX] {
        let locks = &Locks::default();
        thread::scope(|scope| {
            let _held = (locks.spin.lock(), locks.lw.write());
            let waiters =
                ATTEMPTS.map(|attempt| scope.spawn(move || assert!(attempt(locks, timeout))));
            thread::sleep(Duration::from_millis(10));
            assert!(!waiters.iter().any(|waiter| waiter.is_finished()), "one did not wait");
        });
    }
}

#[test]
fn a_timeout_is_not_rounded_up_to_a_nap() {
    let (locks, timeout) = (Locks::default(), Duration::from_millis(4));
    let _held = (locks.spin.lock(), locks.lw.write());
    for attempt in ATTEMPTS {
        assert!(ends_within(20 * timeout, || assert!(!attempt(&locks, timeout))));
    }
}

#[test]
fn a_timed_reader_shares_and_a_timed_writer_does_not() {
    let lock = LwLock::new(());
    let reader = lock.try_read_for(Duration::ZERO);
    assert!(reader.is_some() && lock.try_read_for(Duration::ZERO).is_some());
    assert!(lock.try_write_for(Duration::from_millis(1)).is_none());
    assert!(lock.try_read().is_some(), "the writer that gave up still keeps readers out");
}

#[cfg(feature = "std")]
#[test]
fn a_timeout_outlasts_the_stuck_limit_and_cuts_a_long_sleep_short() {
    use lock_core::wait::{Policy, set_thread_policy};

    let (lock, hour) = (SpinLock::new(()), Duration::from_secs(3600));
    let (_held, timeout) = (lock.lock(), Duration::from_millis(5));
    for policy in [Policy::DEFAULT.stuck_after(Duration::ZERO), Policy::DEFAULT.sleeps(hour, hour)]
    {
        set_thread_policy(policy);
        let start = std::time::Instant::now();
        assert!(lock.try_lock_for(timeout).is_none() && start.elapsed() >= timeout);
    }
    set_thread_policy(Policy::DEFAULT);
}

#[cfg(all(feature = "lock_api", feature = "std"))]
#[test]
fn lock_api_waits_for_a_time_and_until_one() {
    use std::time::Instant;

    let mutex = lock_api::Mutex::<lock_core::RawSpinLock, _>::new(());
    let rwlock = lock_api::RwLock::<lock_core::RawLwLock, _>::new(());
    let timeout = Duration::from_millis(2);
    let attempts: [&dyn Fn() -> bool; 6] = [
        &|| mutex.try_lock_for(timeout).is_some(),
        &|| mutex.try_lock_until(Instant::now() + timeout).is_some(),
        &|| rwlock.try_write_for(timeout).is_some(),
        &|| rwlock.try_write_until(Instant::now() + timeout).is_some(),
        &|| rwlock.try_read_for(timeout).is_some(),
        &|| rwlock.try_read_until(Instant::now() + timeout).is_some(),
    ];
    let held = (mutex.lock(), rwlock.write());
    for attempt in attempts {
        let start = Instant::now();
        assert!(!attempt() && start.elapsed() >= timeout);
    }
    drop(held);
    assert_eq!(attempts.map(|attempt| attempt()), [true; 6]);
    let _reader = rwlock.read();
    assert_eq!(attempts.map(|attempt| attempt()), [true, true, false, false, true, true]);
}
