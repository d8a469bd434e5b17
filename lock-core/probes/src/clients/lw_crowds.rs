//! Two threads wait for an LWLock that a third holds. Only the deep run has the time for these.

use std::ffi::c_void;

use super::lw_lock::{DATA, LOCK, OWNING, VARIABLE};
use super::{Start, beside, require};
use crate::lw_lock::*;
use crate::waits::{probe_lw_write_for, probe_lw_write_or_wait};

/// Returns how much it added to the count.
#[inline(always)]
fn finish_write() -> usize {
    DATA[0].write(DATA[0].read() + 1);
    // SAFETY: each caller has just taken it for writing.
    unsafe { probe_lw_unlock_write(LOCK) };
    1
}

#[inline(always)]
fn finish_read() -> usize {
    require(DATA[0].read() == DATA[0].read(), c"the count changes under a reader");
    // SAFETY: each caller has just taken it for reading.
    unsafe { probe_lw_unlock_read(LOCK) };
    0
}

extern "C-unwind" fn writer(_: *mut c_void) -> usize {
    probe_lw_write(LOCK);
    finish_write()
}

extern "C-unwind" fn timed_writer(_: *mut c_void) -> usize {
    if probe_lw_write_for(&OWNING) { finish_write() } else { 0 }
}

extern "C-unwind" fn reader(_: *mut c_void) -> usize {
    probe_lw_read(LOCK);
    finish_read()
}

extern "C-unwind" fn committer(_: *mut c_void) -> usize {
    if probe_lw_write_or_wait(&OWNING) { finish_write() } else { 0 }
}

extern "C-unwind" fn watcher(_: *mut c_void) -> usize {
    probe_lw_wait_for_variable(LOCK, &VARIABLE, 0);
    0
}

#[inline(always)]
fn both_get_a_turn([first, second]: [Start; 2], finish: fn() -> usize) {
    let (mut own, mut seconds) = (0, 0);
    let firsts = beside(first, || seconds = beside(second, || own = finish()));
    require(DATA[0].read() as usize == own + firsts + seconds, c"an update is lost");
    require(probe_lw_try_read(LOCK), c"all have left, and readers are still kept out");
}

macro_rules! crowds {
    ($($name:ident: $take:ident, $finish:ident, $waiters:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $name() {
            $take(LOCK);
            both_get_a_turn($waiters, $finish);
        }
    )*};
}

crowds! {
    client_readers_behind_a_writer: probe_lw_write, finish_write, [reader, reader];
    client_writers_behind_a_writer: probe_lw_write, finish_write, [writer, writer];
    client_writers_behind_a_reader: probe_lw_read, finish_read, [writer, writer];
    client_both_behind_a_writer: probe_lw_write, finish_write, [writer, reader];
    client_both_behind_a_reader: probe_lw_read, finish_read, [writer, reader];
    client_timed_writer_and_reader: probe_lw_read, finish_read, [timed_writer, reader];
    client_committer_and_watcher: probe_lw_write, finish_write, [committer, watcher];
}
