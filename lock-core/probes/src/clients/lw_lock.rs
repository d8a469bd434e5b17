//! What the LWLock's fast paths promise beyond exclusion. A thread that reaches a slow path is not
//! followed, so one that gets to its end has neither slept nor woken anyone.

use core::ffi::c_void;

use lock_core::RawLwLock;
use lock_core::atomic::{AtomicU32, AtomicU64};

use super::{beside, require};
use crate::atomics::{probe_u32_or, probe_u64_read};
use crate::lw_lock::*;

// Bits of the state, from the lock's documented layout.
const HELD: usize = (1 << 26) - 1;
const EXCLUSIVE: usize = 1 << 25;
const WRITERS_ASLEEP: u32 = 1 << 28;
const WATCHERS_ASLEEP: u32 = 1 << 29;

static LOCK: RawLwLock = RawLwLock::new();
static VARIABLE: AtomicU64 = AtomicU64::new(0);
static DATA: [AtomicU32; 3] = [const { AtomicU32::new(0) }; 3];

/// Sets `bit` as a thread does before it sleeps, and returns the state that it found.
fn announce(bit: u32) -> usize {
    // SAFETY: by its documented layout, the lock starts with its state, which is such an atomic.
    probe_u32_or(unsafe { &*(&raw const LOCK).cast::<AtomicU32>() }, bit) as usize
}

extern "C-unwind" fn sleeper(_: *mut c_void) -> usize {
    announce(WRITERS_ASLEEP)
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_downgrade_releases() {
    extern "C-unwind" fn reader(_: *mut c_void) -> usize {
        probe_lw_read(&LOCK);
        DATA[1].write(2);
        DATA[2].write(2);
        DATA[0].read() as usize
    }
    let mut own = 0;
    probe_lw_write(&LOCK);
    let readers = beside(reader, || {
        DATA[0].write(1);
        DATA[1].write(1);
        own = DATA[2].read();
        // SAFETY: this thread took it for writing above.
        unsafe { probe_lw_downgrade(&LOCK) };
    });
    require(readers == 1, c"the reader misses a store from before the downgrade");
    require(DATA[1].read() == 2, c"a store from before the downgrade lands after the reader's");
    require(own == 0, c"a load from before the downgrade sees the reader's store");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_downgrade_keeps_writers_out() {
    extern "C-unwind" fn writer(_: *mut c_void) -> usize {
        probe_lw_try_write(&LOCK).into()
    }
    probe_lw_write(&LOCK);
    // SAFETY: this thread has just taken it for writing.
    let is_in = beside(writer, || unsafe { probe_lw_downgrade(&LOCK) });
    require(is_in == 0, c"a writer gets in while the lock is read");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_writer_wakes() {
    probe_lw_write(&LOCK);
    // SAFETY: this thread has just taken it for writing.
    let found = beside(sleeper, || unsafe { probe_lw_unlock_write(&LOCK) });
    require(found & HELD == 0, c"a thread finds the lock held and will sleep, and is not woken");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_reader_wakes() {
    probe_lw_read(&LOCK);
    // SAFETY: this thread has just taken it for reading.
    let found = beside(sleeper, || unsafe { probe_lw_unlock_read(&LOCK) });
    require(found & HELD == 0, c"a thread finds the lock read and will sleep, and is not woken");
}

/// After a downgrade the lock is still held, by a reader whose own release will wake.
#[unsafe(no_mangle)]
extern "C-unwind" fn client_downgrade_wakes() {
    probe_lw_write(&LOCK);
    // SAFETY: this thread has just taken it for writing.
    let found = beside(sleeper, || unsafe { probe_lw_downgrade(&LOCK) });
    require(found & EXCLUSIVE == 0, c"a thread finds a writer and will sleep, and is not woken");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_update_wakes() {
    extern "C-unwind" fn watcher(_: *mut c_void) -> usize {
        announce(WATCHERS_ASLEEP);
        probe_u64_read(&VARIABLE) as usize
    }
    probe_lw_write(&LOCK);
    let seen = beside(watcher, || probe_lw_update_variable(&LOCK, &VARIABLE));
    require(seen == 1, c"a watcher sees the old value and will sleep, and is not woken");
}

/// It returns only once the value has changed, or the holder has left.
extern "C-unwind" fn watch_then_load(_: *mut c_void) -> usize {
    probe_lw_wait_for_variable(&LOCK, &VARIABLE, 0);
    DATA[0].read() as usize
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_watcher_sees_what_preceded_an_update() {
    probe_lw_write(&LOCK);
    let seen = beside(watch_then_load, || {
        DATA[0].write(1);
        probe_lw_update_variable(&LOCK, &VARIABLE);
    });
    require(seen == 1, c"a watcher sees the new value, and misses an earlier store");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_watcher_sees_what_preceded_a_release() {
    probe_lw_write(&LOCK);
    let seen = beside(watch_then_load, || {
        DATA[0].write(1);
        // SAFETY: this thread took it for writing above.
        unsafe { probe_lw_unlock_write(&LOCK) };
    });
    require(seen == 1, c"a watcher sees that the holder has left, and misses its store");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_watcher_sees_no_value_from_before_the_hold() {
    extern "C-unwind" fn watcher(_: *mut c_void) -> usize {
        probe_lw_wait_for_variable(&LOCK, &VARIABLE, 2) as usize
    }
    let seen = beside(watcher, || {
        probe_lw_update_variable(&LOCK, &VARIABLE);
        probe_lw_write(&LOCK);
    });
    require(seen != 0, c"a watcher finds the lock held, and a value that was replaced before");
}
