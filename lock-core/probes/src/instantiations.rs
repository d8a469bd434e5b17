//! Generic code exists only where it is used. This puts the LWLock and the flag over emulated
//! atomics in front of the `rules` stage; they have no snapshot.

use lock_core::atomic::{Atomic, AtomicFlag, Emulated};
use lock_core::wait::Backoff;
use lock_core::{LwLock, LwWriteGuard, SpinLock};

#[unsafe(no_mangle)]
fn instantiate_backoff(lock: &SpinLock<u32>, backoff: &mut Backoff) -> bool {
    lock.lock_with(backoff).is_ok()
}

#[unsafe(no_mangle)]
fn instantiate_emulated(
    lock: &LwLock<u32, Emulated>,
    variable: &Atomic<u64, Emulated>,
    flag: &AtomicFlag<Emulated>,
) -> bool {
    let guard = lock.write();
    LwWriteGuard::update_variable(&guard, variable, variable.fetch_sub(1));
    flag.clear();
    *LwWriteGuard::downgrade(guard) == *lock.read()
        && lock.try_read().is_some()
        && lock.write_or_wait().is_some()
        && lock.wait_for_variable(variable, variable.fetch_max(2)).is_some()
        && flag.try_set() == flag.is_set()
}
