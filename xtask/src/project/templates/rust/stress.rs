//! Runs on each row's CPU, under QEMU. That finds wrong logic and illegal instructions.
//! A missing barrier is for the `model` stage to find.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const THREADS: u32 = 2;
const ROUNDS: u32 = 10_000;

#[test]
fn no_update_is_lost() {
    let (lock, count) = (AtomicU32::new(0), AtomicU32::new(0));
    let work = || {
        for _ in 0..ROUNDS {
            probes::take(&lock);
            count.store(count.load(Relaxed) + 1, Relaxed);
            probes::give(&lock);
        }
    };
    std::thread::scope(|scope| (0..THREADS).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(count.into_inner(), THREADS * ROUNDS);
}
