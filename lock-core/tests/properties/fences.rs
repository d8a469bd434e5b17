//! An emulator on an x86 host can only show a store passing a later load. The `model` stage
//! checks the other orderings; here those fences at least run.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use lock_core::fence;

use crate::support::{ROUNDS, on_threads};

/// QEMU runs the ARMv6 barrier as a no-op, so there this fails however right the code is.
#[cfg(not(lock_core_arm = "v6"))]
#[test]
fn a_full_fence_keeps_a_store_before_a_load() {
    let counters = [AtomicU32::new(0), AtomicU32::new(0)];
    let seen = on_threads(2, |me| {
        let round = |count| {
            counters[me].store(count, Relaxed);
            fence::full();
            counters[1 - me].load(Relaxed)
        };
        (1..=ROUNDS).map(round).collect::<Vec<_>>()
    });
    // The other thread's first store that a round missed comes later, so its load sees that round.
    for (count, &last_seen) in (1..).zip(&seen[0]) {
        let reply = seen[1].get(last_seen as usize);
        assert!(reply.is_none_or(|&reply| reply >= count), "both missed the other at {count}");
    }
}

#[test]
fn write_and_read_fences_pass_a_message() {
    let (data, flag) = (AtomicU32::new(0), AtomicU32::new(0));
    on_threads(2, |me| {
        for count in 1..=ROUNDS {
            if me == 0 {
                data.store(count, Relaxed);
                fence::write();
                flag.store(count, Relaxed);
            } else {
                let announced = flag.load(Relaxed);
                fence::read();
                assert!(data.load(Relaxed) >= announced);
                lock_core::spin_delay();
            }
        }
    });
}
