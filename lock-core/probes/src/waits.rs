//! The ways in that wait and may still fail. The spinlock's are repeated until they succeed, which
//! makes each a lock: a false success lets two threads in, and a false failure leaves one waiting
//! for itself. That would take too long to search for the LWLock's, which have their own clients.

use std::time::Duration;

use lock_core::wait::{Backoff, Clock, Policy};

use crate::guards::{Lw, Spin, kept};

/// The checker knows it by name, and takes it to return anything.
#[inline(never)]
pub fn any_timeout() -> Duration {
    std::hint::black_box(Duration::ZERO)
}

/// Two more attempts, so that one can follow a lost race.
const BRIEF: Policy = Policy::POSTGRES.spins(2, 2).stuck_after(Duration::ZERO);

struct Timeless;

impl Clock for Timeless {
    fn pause(&mut self, _: u32) {}

    fn sleep(&mut self, _: Duration) {}
}

probes! {
    probe_lock_checked(lock: &Spin) { while !kept(lock.lock_checked().ok()) {} }
    probe_lock_with(lock: &Spin) {
        while !kept(lock.lock_with(&mut Backoff::with_clock(BRIEF, Timeless)).ok()) {}
    }
    probe_lock_for(lock: &Spin) { while !kept(lock.try_lock_for(any_timeout())) {} }

    probe_lw_read_for(lock: &Lw) -> bool { kept(lock.try_read_for(any_timeout())) }
    probe_lw_write_for(lock: &Lw) -> bool { kept(lock.try_write_for(any_timeout())) }
    probe_lw_write_or_wait(lock: &Lw) -> bool { kept(lock.write_or_wait()) }
}
