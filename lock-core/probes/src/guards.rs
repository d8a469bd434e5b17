//! The locks that own their data. A check takes and frees a lock in separate calls, so a guard is
//! forgotten by the first and made anew by the second.

use std::mem::{ManuallyDrop, forget, transmute};

use lock_core::atomic::AtomicU64;
use lock_core::{
    LwLock, LwReadGuard, LwWriteGuard, MappedLwReadGuard, MappedLwWriteGuard, MappedSpinLockGuard,
    SpinLock, SpinLockGuard,
};

use crate::lw_lock::NO_HOLDER;

pub type Spin = SpinLock<()>;
pub type Lw = LwLock<()>;

/// Whether there was a guard. Its hold goes on.
#[inline(always)]
pub fn kept<G>(guard: Option<G>) -> bool {
    guard.map(forget).is_some()
}

/// The guard of a hold that the caller has. It is nothing but a reference to its lock.
macro_rules! held {
    ($guard:ident, $lock:expr) => {
        transmute::<&_, $guard<()>>($lock)
    };
}

/// Through each way to map a guard, and back from each that fails.
macro_rules! mapped {
    ($guard:ident => $mapped:ident, $lock:expr) => {{
        let whole = $guard::try_map::<()>(held!($guard, $lock), |_| None).unwrap_err();
        let part = $mapped::map($guard::map(whole, |all| all), |all| all);
        let part = $mapped::try_map::<()>(part, |_| None).unwrap_err();
        forget($mapped::try_map(part, |all| Some(all)));
        drop($guard::try_map(held!($guard, $lock), |all| Some(all)));
    }};
}

probes! {
    probe_guard_lock(lock: &Spin) { forget(lock.lock()) }
    probe_guard_try_lock(lock: &Spin) -> bool { kept(lock.try_lock()) }

    probe_guard_read(lock: &Lw) { forget(lock.read()) }
    probe_guard_write(lock: &Lw) { forget(lock.write()) }
    probe_guard_try_read(lock: &Lw) -> bool { kept(lock.try_read()) }
    probe_guard_try_write(lock: &Lw) -> bool { kept(lock.try_write()) }
    probe_guard_wait_for_variable(lock: &Lw, variable: &AtomicU64, old: u32) -> u32 {
        lock.wait_for_variable(variable, old.into()).unwrap_or(NO_HOLDER) as u32
    }
}

probes! {
    unsafe:
    probe_guard_unlock(lock: &Spin) { drop(held!(SpinLockGuard, lock)) }
    probe_guard_unlock_read(lock: &Lw) { drop(held!(LwReadGuard, lock)) }
    probe_guard_unlock_write(lock: &Lw) { drop(held!(LwWriteGuard, lock)) }
    probe_guard_downgrade(lock: &Lw) { forget(LwWriteGuard::downgrade(held!(LwWriteGuard, lock))) }
    probe_guard_update_variable(lock: &Lw, variable: &AtomicU64) {
        LwWriteGuard::update_variable(&ManuallyDrop::new(held!(LwWriteGuard, lock)), variable, 1)
    }

    probe_mapped_unlock(lock: &Spin) { mapped!(SpinLockGuard => MappedSpinLockGuard, lock) }
    probe_mapped_unlock_read(lock: &Lw) { mapped!(LwReadGuard => MappedLwReadGuard, lock) }
    probe_mapped_unlock_write(lock: &Lw) { mapped!(LwWriteGuard => MappedLwWriteGuard, lock) }
}
