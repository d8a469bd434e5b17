use lock_core::RawLwLock;
use lock_core::atomic::AtomicU64;

/// What a watcher gives if there is no exclusive holder.
pub const NO_HOLDER: u64 = 2;

probes! {
    probe_lw_read(lock: &RawLwLock) { lock.read() }
    probe_lw_write(lock: &RawLwLock) { lock.write() }
    probe_lw_try_read(lock: &RawLwLock) -> bool { lock.try_read() }
    probe_lw_try_write(lock: &RawLwLock) -> bool { lock.try_write() }
    probe_lw_update_variable(lock: &RawLwLock, variable: &AtomicU64) {
        lock.update_variable(variable, 1)
    }
    probe_lw_wait_for_variable(lock: &RawLwLock, variable: &AtomicU64, old: u32) -> u32 {
        lock.wait_for_variable(variable, old.into()).unwrap_or(NO_HOLDER) as u32
    }
}

probes! {
    unsafe:
    probe_lw_unlock_read(lock: &RawLwLock) { lock.unlock_read() }
    probe_lw_unlock_write(lock: &RawLwLock) { lock.unlock_write() }
    probe_lw_downgrade(lock: &RawLwLock) { lock.downgrade() }
}
