//! The LWLock's fast paths see a thread that is about to sleep. These are run with the slow paths
//! cut off, so a thread that gets to its end has woken nobody. That is cheap enough for `mutate`.

use std::ffi::c_void;

use lock_core::atomic::AtomicU32;

use super::lw_lock::{LOCK, VARIABLE};
use super::{beside, require};
use crate::atomics::{probe_u32_or, probe_u64_read};
use crate::lw_lock::*;

// Bits of the state, from the lock's documented layout.
const HELD: usize = (1 << 26) - 1;
const EXCLUSIVE: usize = 1 << 25;
const WRITERS_ASLEEP: u32 = 1 << 28;
const WATCHERS_ASLEEP: u32 = 1 << 29;

/// Sets `bit` as a thread does before it sleeps, and returns the state that it found.
pub fn announce(bit: u32) -> usize {
    // SAFETY: by its documented layout, the lock starts with its state, which is such an atomic.
    probe_u32_or(unsafe { &*std::ptr::from_ref(LOCK).cast::<AtomicU32>() }, bit) as usize
}

extern "C-unwind" fn sleeper(_: *mut c_void) -> usize {
    announce(WRITERS_ASLEEP)
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_writer_wakes() {
    probe_lw_write(LOCK);
    // SAFETY: this thread has just taken it for writing.
    let found = beside(sleeper, || unsafe { probe_lw_unlock_write(LOCK) });
    require(found & HELD == 0, c"a thread finds the lock held and will sleep, and is not woken");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_reader_wakes() {
    probe_lw_read(LOCK);
    // SAFETY: this thread has just taken it for reading.
    let found = beside(sleeper, || unsafe { probe_lw_unlock_read(LOCK) });
    require(found & HELD == 0, c"a thread finds the lock read and will sleep, and is not woken");
}

/// After a downgrade the lock is still held, by a reader whose own release will wake.
#[unsafe(no_mangle)]
extern "C-unwind" fn client_downgrade_wakes() {
    probe_lw_write(LOCK);
    // SAFETY: this thread has just taken it for writing.
    let found = beside(sleeper, || unsafe { probe_lw_downgrade(LOCK) });
    require(found & EXCLUSIVE == 0, c"a thread finds a writer and will sleep, and is not woken");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_update_wakes() {
    extern "C-unwind" fn watcher(_: *mut c_void) -> usize {
        announce(WATCHERS_ASLEEP);
        probe_u64_read(&VARIABLE) as usize
    }
    probe_lw_write(LOCK);
    let seen = beside(watcher, || probe_lw_update_variable(LOCK, &VARIABLE));
    require(seen == 1, c"a watcher sees the old value and will sleep, and is not woken");
}
