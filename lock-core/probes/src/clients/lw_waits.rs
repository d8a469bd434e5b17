//! The LWLock's ways in that wait and may still fail.

use std::ffi::c_void;

use super::lw_lock::{DATA, LOCK, OWNING};
use super::{Start, beside, require};
use crate::lock_api::*;
use crate::lw_lock::*;
use crate::waits::*;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Shared,
    Exclusive,
}

macro_rules! each_way {
    ($($name:ident: $side:ident, $take:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $name() {
            extern "C-unwind" fn waiter(_: *mut c_void) -> usize {
                ($take && take_over(Side::$side)).into()
            }
            require($take, c"a free lock is not taken");
            is_held_as(Side::$side);
            follows_a_writer(waiter);
        }
    )*};
}

each_way! {
    client_read_for: Shared, probe_lw_read_for(&OWNING);
    client_write_for: Exclusive, probe_lw_write_for(&OWNING);
    client_write_or_wait: Exclusive, probe_lw_write_or_wait(&OWNING);
    client_api_read_for: Shared, probe_api_read_for(LOCK);
    client_api_write_for: Exclusive, probe_api_write_for(LOCK);
    client_api_read_until: Shared, probe_api_read_until(LOCK);
    client_api_write_until: Exclusive, probe_api_write_until(LOCK);
}

/// Also ends the hold, which the caller has just taken.
#[inline(always)]
fn is_held_as(side: Side) {
    let is_right = LOCK.is_locked() && LOCK.is_locked_exclusive() == (side == Side::Exclusive);
    require(is_right, c"it reports success, and the lock is not held in that way");
    match side {
        // SAFETY: the state shows the caller's shared hold.
        Side::Shared => unsafe { probe_lw_unlock_read(LOCK) },
        // SAFETY: the state shows the caller's exclusive hold.
        Side::Exclusive => unsafe { probe_lw_unlock_write(LOCK) },
    }
}

#[inline(always)]
fn take_over(side: Side) -> bool {
    require(DATA[0].read() == 1, c"the next holder misses a store of the writer's");
    DATA[1].write(1);
    is_held_as(side);
    true
}

#[inline(always)]
fn follows_a_writer(waiter: Start) {
    probe_lw_write(LOCK);
    beside(waiter, || {
        DATA[0].write(1);
        require(DATA[1].read() == 0, c"the writer sees a store of the next holder's");
        // SAFETY: this thread took it for writing above.
        unsafe { probe_lw_unlock_write(LOCK) };
    });
    require(
        !LOCK.is_locked() && probe_lw_try_read(LOCK),
        c"it was left held, or closed to readers",
    );
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_two_race_to_write_or_wait() {
    extern "C-unwind" fn committer(_: *mut c_void) -> usize {
        let is_in = probe_lw_write_or_wait(&OWNING);
        if is_in {
            DATA[0].write(DATA[0].read() + 1);
            is_held_as(Side::Exclusive);
        }
        is_in.into()
    }
    let mut own = 0;
    let others = beside(committer, || own = committer(std::ptr::null_mut()));
    require(own + others > 0, c"neither takes a free lock");
    require(DATA[0].read() as usize == own + others, c"both hold it at once");
}

/// The read may come to wait behind a writer that then gives up.
#[unsafe(no_mangle)]
extern "C-unwind" fn client_writer_that_gives_up_lets_readers_in() {
    extern "C-unwind" fn writer(_: *mut c_void) -> usize {
        if probe_lw_write_for(&OWNING) {
            is_held_as(Side::Exclusive);
        }
        0
    }
    probe_lw_read(LOCK);
    beside(writer, || {
        // SAFETY: this thread took it for reading above.
        unsafe { probe_lw_unlock_read(LOCK) };
        probe_lw_read(LOCK);
        // SAFETY: and again just now.
        unsafe { probe_lw_unlock_read(LOCK) };
    });
    require(probe_lw_try_read(LOCK), c"a writer has given up, and still keeps readers out");
}
