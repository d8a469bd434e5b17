use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use lock_core::{RawSpinLock, SpinLock};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{Guarded, ROUNDS, check, more_threads_than_cores, on_threads};

#[test]
fn raw_steps_follow_a_boolean_and_leave_neighbours_alone() {
    let attempts = [RawSpinLock::tas, RawSpinLock::tas_cas, RawSpinLock::tas_spin];
    check(32, (any::<[u8; 8]>(), vec(0..5usize, 1..24)), |(guard, steps)| {
        let guarded = Guarded::new(RawSpinLock::new(), guard);
        let (lock, mut held) = (&guarded.value, false);
        for step in steps {
            if let Some(attempt) = attempts.get(step) {
                prop_assert_eq!(attempt(lock), !held);
            } else if held {
                // SAFETY: an earlier step took it.
                unsafe { lock.unlock() };
            } else {
                lock.lock();
            }
            held = step < attempts.len() || !held;
            prop_assert_eq!(lock.is_locked(), held);
            prop_assert_eq!(guarded.guards(), [guard; 2]);
        }
        Ok(())
    });
}

#[test]
fn guards_follow_a_plain_value() {
    check(32, (any::<u64>(), vec((0..4u8, any::<u64>()), 1..16)), |(mut model, steps)| {
        let mut lock = SpinLock::new(model);
        let mut guard = None;
        for (step, operand) in steps {
            match (step, guard.is_some()) {
                (0, false) => guard = Some(lock.lock()),
                (1, false) => guard = Some(lock.lock_checked().unwrap()),
                (2, false) => guard = Some(lock.try_lock().expect("it is free")),
                (0 | 1, true) => prop_assert!(lock.try_lock().is_none()),
                _ => guard = None,
            }
            prop_assert_eq!(lock.is_locked(), guard.is_some());
            if let Some(value) = guard.as_deref_mut() {
                prop_assert_eq!(*value, model);
                (*value, model) = (operand, operand);
            }
        }
        drop(guard);
        prop_assert_eq!(*lock.get_mut(), model);
        prop_assert_eq!(lock.into_inner(), model);
        Ok(())
    });
}

/// Several words that are only ever equal outside the critical section.
type Tally = SpinLock<[u32; 4]>;

fn count_up(tally: &Tally, rounds: u32, eager: bool) {
    for _ in 0..rounds {
        // Eager workers never back off, so that attempts really collide.
        let mut words = eager.then(|| (0..50).find_map(|_| tally.try_lock())).flatten();
        let words = words.get_or_insert_with(|| tally.lock());
        let seen = words[0];
        for word in words.iter_mut() {
            assert_eq!(*black_box(&*word), seen, "saw another holder's work half done");
            *word = seen + 1;
        }
    }
}

fn no_update_is_lost_between(threads: usize, rounds: u32) -> Result<(), TestCaseError> {
    let tally = Tally::default();
    on_threads(threads, |index| count_up(&tally, rounds, index % 3 != 2));
    prop_assert_eq!(tally.into_inner(), [threads as u32 * rounds; 4]);
    Ok(())
}

#[test]
fn threads_exclude_and_see_each_other() {
    check(4, (2..5usize, ROUNDS..2 * ROUNDS), |(threads, rounds)| {
        no_update_is_lost_between(threads, rounds)
    });
}

#[test]
fn more_threads_than_cores_exclude_each_other() {
    check(2, ROUNDS / 2..ROUNDS, |rounds| {
        no_update_is_lost_between(more_threads_than_cores(), rounds)
    });
}

#[cfg(all(unix, not(miri)))]
#[test]
fn processes_exclude_each_other_in_zeroed_memory() {
    use crate::support::processes::{Shared, on_processes};
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    check(2, (2..5usize, ROUNDS..2 * ROUNDS), |(processes, rounds)| {
        // SAFETY: a zeroed lock is free, and the rest is integers.
        let shared = unsafe { Shared::<(Tally, AtomicUsize)>::zeroed() };
        let (tally, ready) = &*shared;
        on_processes(processes, |index| {
            ready.fetch_add(1, SeqCst);
            while ready.load(SeqCst) < processes {
                std::thread::yield_now();
            }
            count_up(tally, rounds, index % 3 != 2);
        });
        prop_assert_eq!(*tally.lock(), [processes as u32 * rounds; 4]);
        Ok(())
    });
}

#[test]
fn a_panic_unlocks_and_does_not_poison() {
    check(4, any::<u32>(), |written| {
        let lock = SpinLock::new(!written);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut guard = lock.lock();
            *guard = written;
            resume_unwind(Box::new(()));
        }));
        prop_assert!(outcome.is_err());
        prop_assert_eq!(lock.try_lock().map(|guard| *guard), Some(written));
        Ok(())
    });
}

#[test]
fn the_layout_is_one_word_then_the_value() {
    assert_eq!((size_of::<RawSpinLock>(), align_of::<RawSpinLock>()), (4, 4));
    let lock = SpinLock::new(0x0102_0304_u32);
    // SAFETY: no other thread has the lock, and it has no padding.
    let words = || unsafe { std::ptr::from_ref(&lock).cast::<[u32; 2]>().read_volatile() };
    assert_eq!(words(), [0, 0x0102_0304]);
    let guard = lock.lock();
    assert_ne!(words()[0], 0);
    drop(guard);
    assert_eq!(words(), [0, 0x0102_0304]);
}

#[test]
fn debug_never_waits() {
    let lock = SpinLock::new(5);
    assert_eq!(format!("{lock:?}"), "SpinLock(5)");
    let guard = lock.lock();
    assert_eq!(format!("{lock:?} {guard}"), "SpinLock(<locked>) 5");
}

#[cfg(feature = "lock_api")]
#[test]
fn lock_api_mutex_excludes() {
    let mutex = lock_api::Mutex::<RawSpinLock, u32>::new(0);
    on_threads(3, |_| (0..1000).for_each(|_| *mutex.lock() += 1));
    let guard = mutex.lock();
    assert!(mutex.is_locked() && mutex.try_lock().is_none());
    assert_eq!(*guard, 3000);
}

/// Processes that were built with different backends may share a lock.
#[test]
fn a_word_of_1_is_held_on_every_backend() {
    let lock = RawSpinLock::new();
    // SAFETY: the lock is documented as one aligned word, and no other thread has it.
    unsafe { std::ptr::from_ref(&lock).cast::<u32>().cast_mut().write(1) };
    assert!(lock.is_locked() && !lock.tas() && !lock.tas_cas());
}
