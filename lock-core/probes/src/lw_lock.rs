//! The clients call these, and must not get a copy of their own.

use lock_core::RawLwLock;
use lock_core::atomic::AtomicU64;

#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C-unwind" fn probe_lw_read(lock: &RawLwLock) {
    lock.read();
}

#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C-unwind" fn probe_lw_write(lock: &RawLwLock) {
    lock.write();
}

#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn probe_lw_try_read(lock: &RawLwLock) -> bool {
    lock.try_read()
}

#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn probe_lw_try_write(lock: &RawLwLock) -> bool {
    lock.try_write()
}

#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C-unwind" fn probe_lw_unlock_read(lock: &RawLwLock) {
    // SAFETY: the caller holds it shared.
    unsafe { lock.unlock_read() }
}

#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C-unwind" fn probe_lw_unlock_write(lock: &RawLwLock) {
    // SAFETY: the caller holds it exclusively.
    unsafe { lock.unlock_write() }
}

#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C-unwind" fn probe_lw_downgrade(lock: &RawLwLock) {
    // SAFETY: the caller holds it exclusively.
    unsafe { lock.downgrade() }
}

#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C-unwind" fn probe_lw_update_variable(lock: &RawLwLock, variable: &AtomicU64) {
    lock.update_variable(variable, 1);
}

/// 2 if there is no exclusive holder.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C-unwind" fn probe_lw_wait_for_variable(
    lock: &RawLwLock,
    variable: &AtomicU64,
    old: u32,
) -> u32 {
    lock.wait_for_variable(variable, old.into()).map_or(2, |value| value as u32)
}
