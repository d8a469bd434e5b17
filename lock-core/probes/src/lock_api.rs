//! The raw locks, through `lock_api`'s traits.

use std::time::Instant;

use lock_api::{RawMutex, RawMutexTimed, RawRwLock, RawRwLockDowngrade, RawRwLockTimed};
use lock_core::{RawLwLock, RawSpinLock};

use crate::waits::any_timeout;

/// Never inlined: the checker knows it by name as a call that only tells the time.
#[inline(never)]
fn any_time() -> Instant {
    Instant::now()
}

probes! {
    probe_api_lock(lock: &RawSpinLock) { RawMutex::lock(lock) }
    probe_api_try_lock(lock: &RawSpinLock) -> bool { RawMutex::try_lock(lock) }
    probe_api_lock_for(lock: &RawSpinLock) { while !RawMutexTimed::try_lock_for(lock, any_timeout()) {} }
    probe_api_lock_until(lock: &RawSpinLock) { while !lock.try_lock_until(any_time()) {} }

    probe_api_read(lock: &RawLwLock) { lock.lock_shared() }
    probe_api_write(lock: &RawLwLock) { lock.lock_exclusive() }
    probe_api_try_read(lock: &RawLwLock) -> bool { lock.try_lock_shared() }
    probe_api_try_write(lock: &RawLwLock) -> bool { lock.try_lock_exclusive() }
    probe_api_read_for(lock: &RawLwLock) -> bool { lock.try_lock_shared_for(any_timeout()) }
    probe_api_write_for(lock: &RawLwLock) -> bool { lock.try_lock_exclusive_for(any_timeout()) }
    probe_api_read_until(lock: &RawLwLock) -> bool { lock.try_lock_shared_until(any_time()) }
    probe_api_write_until(lock: &RawLwLock) -> bool { lock.try_lock_exclusive_until(any_time()) }
}

probes! {
    unsafe:
    probe_api_unlock(lock: &RawSpinLock) { RawMutex::unlock(lock) }
    probe_api_unlock_read(lock: &RawLwLock) { lock.unlock_shared() }
    probe_api_unlock_write(lock: &RawLwLock) { lock.unlock_exclusive() }
    probe_api_downgrade(lock: &RawLwLock) { RawRwLockDowngrade::downgrade(lock) }
}
