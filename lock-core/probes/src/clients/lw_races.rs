//! Races for an LWLock that clients which start from a new lock, and take it once, do not meet.

use std::ffi::c_void;

use super::lw_announcements::announce;
use super::lw_lock::{DATA, LOCK};
use super::{Start, beside, require};
use crate::lw_lock::*;

// Bits of the state, from the lock's documented layout.
const READERS: usize = (1 << 25) - 1;
const CLAIMED: u32 = 1 << 26;
const ALL_ASLEEP: u32 = 0xf << 27;

#[unsafe(no_mangle)]
extern "C-unwind" fn client_readers_do_not_fail_each_other() {
    extern "C-unwind" fn reader(_: *mut c_void) -> usize {
        probe_lw_try_read(LOCK).into()
    }
    let mut own = false;
    let other = beside(reader, || own = probe_lw_try_read(LOCK));
    require(own && other == 1, c"an attempt to read fails, and there is no writer");
}

/// Its first attempt loses to a reader that came after the writer.
#[unsafe(no_mangle)]
extern "C-unwind" fn client_reader_acquires_when_it_retries() {
    extern "C-unwind" fn reader(_: *mut c_void) -> usize {
        probe_lw_read(LOCK);
        DATA[0].read() as usize
    }
    let seen = beside(reader, || {
        probe_lw_write(LOCK);
        DATA[0].write(1);
        // SAFETY: this thread has just taken it for writing.
        unsafe { probe_lw_unlock_write(LOCK) };
        probe_lw_read(LOCK);
    });
    require(seen == 1, c"a reader that follows a writer and a reader misses the writer's store");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_writer_acquires_among_sleepers() {
    extern "C-unwind" fn writer(_: *mut c_void) -> usize {
        (probe_lw_try_write(LOCK) && DATA[0].read() == 0).into()
    }
    hands_over(ALL_ASLEEP | CLAIMED, writer);
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_reader_acquires_among_sleepers() {
    extern "C-unwind" fn reader(_: *mut c_void) -> usize {
        (probe_lw_try_read(LOCK) && DATA[0].read() == 0).into()
    }
    hands_over(ALL_ASLEEP, reader);
}

#[inline(always)]
fn hands_over(flags: u32, misses_the_store: Start) {
    probe_lw_write(LOCK);
    announce(flags);
    let missed = beside(misses_the_store, || {
        DATA[0].write(1);
        // SAFETY: this thread took it for writing above.
        unsafe { probe_lw_unlock_write(LOCK) };
    });
    require(missed == 0, c"with the sleepers' flags set, a new holder misses the last one's store");
}

/// The reader's slow path sees the lock free, and it is taken again before the attempt.
#[unsafe(no_mangle)]
extern "C-unwind" fn client_waiting_reader_stays_out_of_a_second_hold() {
    extern "C-unwind" fn reader(_: *mut c_void) -> usize {
        probe_lw_read(LOCK);
        0
    }
    probe_lw_write(LOCK);
    beside(reader, || {
        // SAFETY: this thread took it for writing above, and each later unlock follows its attempt.
        unsafe {
            probe_lw_unlock_write(LOCK);
            if probe_lw_try_write(LOCK) {
                require(announce(0) & READERS == 0, c"a reader gets in beside a writer");
                probe_lw_unlock_write(LOCK);
            }
        }
    });
}
