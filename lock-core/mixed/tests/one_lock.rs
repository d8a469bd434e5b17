//! Processes on different builds of lock-core, on one lock. A released process never looks again
//! by itself, so a wake-up that today's code loses is a hang, which the alarm ends.

#[path = "../../tests/properties/support/processes.rs"]
#[expect(dead_code, reason = "nobody is interrupted here")]
mod processes;

use std::hint::black_box;
use std::thread;
use std::time::Duration;

use processes::{Shared, on_processes};

const ROUNDS: u64 = 200_000;
const ALARM_SECONDS: u32 = 120;

/// What one build does with the memory.
type Work = fn(*const u8);

macro_rules! build {
    ($name:ident) => {
        pub mod $name {
            use ::$name::atomic::AtomicU64;
            use ::$name::{LwLock, LwWriteGuard, SpinLock};

            use super::super::{ROUNDS, add_slowly};

            #[repr(C)]
            pub struct Memory {
                pub rounds: SpinLock<[u64; 2]>,
                pub writes: LwLock<[u64; 2]>,
                progress: AtomicU64,
            }

            pub fn memory<'a>(start: *const u8) -> &'a Memory {
                // SAFETY: it outlives the process, and every build promises this layout.
                unsafe { &*start.cast() }
            }

            pub fn work(start: *const u8) {
                let Memory { rounds, writes, progress } = memory(start);
                for round in 0..ROUNDS {
                    add_slowly(&mut rounds.lock());
                    let mut writer = match round % 4 {
                        0 => std::iter::repeat_with(|| writes.write_or_wait()).flatten().next(),
                        _ => Some(writes.write()),
                    }
                    .unwrap();
                    add_slowly(&mut writer);
                    LwWriteGuard::update_variable(&writer, progress, writer[0]);
                    let reader = if round % 3 == 0 {
                        LwWriteGuard::downgrade(writer)
                    } else {
                        drop(writer);
                        writes.wait_for_variable(progress, progress.read());
                        writes.read()
                    };
                    assert_eq!(reader[0], reader[1], "a reader saw a write half done");
                }
            }
        }
    };
}

mod builds {
    build!(released);
    build!(released_bare);
    build!(today);
    build!(today_bare);
}

/// Now and then it keeps the lock long enough that others must sleep.
fn add_slowly(counts: &mut [u64; 2]) {
    *black_box(&mut counts[0]) += 1;
    if counts[0].is_multiple_of(1000) {
        thread::sleep(Duration::from_micros(500));
    }
    *black_box(&mut counts[1]) += 1;
}

/// Only today's code can give up, and it does so all the time.
fn impatient(start: *const u8) {
    let memory = builds::today::memory(start);
    for round in 0..ROUNDS {
        let timeout = Duration::from_micros(round % 200);
        while memory.rounds.try_lock_for(timeout).map(|mut it| add_slowly(&mut it)).is_none() {}
        while memory.writes.try_write_for(timeout).map(|mut it| add_slowly(&mut it)).is_none() {}
        if let Some(reader) = memory.writes.try_read_for(timeout) {
            assert_eq!(reader[0], reader[1], "a reader saw a write half done");
        }
    }
}

fn share_one_lock(workers: &[Work]) {
    // SAFETY: zeroed locks are free, and the rest is integers.
    let memory = unsafe { Shared::<builds::today::Memory>::zeroed() };
    on_processes(workers.len(), |index| {
        // SAFETY: it takes no pointer.
        unsafe { libc::alarm(ALARM_SECONDS) };
        workers[index](std::ptr::from_ref(&*memory).cast());
    });
    let all = [workers.len() as u64 * ROUNDS; 2];
    assert_eq!((*memory.rounds.lock(), *memory.writes.read()), (all, all));
}

#[test]
fn released_processes_share_with_todays() {
    // More writers than one release wakes.
    let released = [builds::released::work as Work; 6];
    share_one_lock(&[&released[..], &[builds::today::work, impatient, impatient]].concat());
}

/// A released process with `std` is left out: it is the one that sleeps for ever behind these.
#[test]
fn todays_processes_share_with_those_that_wake_nobody() {
    use builds::{released_bare, today, today_bare};

    share_one_lock(&[released_bare::work, today_bare::work, today::work, impatient]);
}

/// Nobody else comes, so only the writer that gives up can wake the reader.
#[test]
fn a_released_reader_is_let_in_by_a_writer_that_times_out() {
    // SAFETY: zeroed locks are free, and the rest is integers.
    let memory = unsafe { Shared::<builds::today::Memory>::zeroed() };
    let released = builds::released::memory(std::ptr::from_ref(&*memory).cast());
    let _first = released.writes.read();
    on_processes(2, |index| {
        // SAFETY: it takes no pointer.
        unsafe { libc::alarm(ALARM_SECONDS) };
        if index == 0 {
            assert!(memory.writes.try_write_for(Duration::from_millis(200)).is_none());
            *memory.rounds.lock() = [1; 2];
            return;
        }
        while *released.rounds.lock() == [0; 2] {
            drop(released.writes.read());
        }
    });
}
