//! Generic and inlined code exists only where it is used. These uses put the rest of lock-core in
//! front of the `rules` stage; they have no snapshot.

use lock_core::SpinLock;
use lock_core::wait::Backoff;

#[unsafe(no_mangle)]
fn instantiate_spin_lock(lock: &SpinLock<u32>, backoff: &mut Backoff) -> bool {
    *lock.lock() += 1;
    lock.try_lock().is_some()
        && lock.lock_checked().is_ok()
        && lock.lock_with(backoff).is_ok()
        && lock.is_locked()
}
