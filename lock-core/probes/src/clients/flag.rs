//! Setting and clearing the flag are full barriers, which is more than a lock needs.

use std::ffi::c_void;

use lock_core::atomic::{AtomicFlag, AtomicU32};
use lock_core::fence;

use super::{beside, require};
use crate::atomics::{probe_flag_clear, probe_flag_is_set, probe_flag_try_set};

static FLAG: AtomicFlag = AtomicFlag::new();
static BEFORE: AtomicU32 = AtomicU32::new(0);
static AFTER: AtomicU32 = AtomicU32::new(0);

/// Only a full barrier keeps a store before a later load. `step` leaves the flag as `ends_set` says.
#[inline(always)]
fn is_a_full_barrier(step: impl FnOnce(), ends_set: bool) {
    extern "C-unwind" fn other(_: *mut c_void) -> usize {
        AFTER.write(1);
        fence::full();
        let is_set = probe_flag_is_set(&FLAG);
        fence::full();
        usize::from(is_set) | (BEFORE.read() as usize) << 1
    }
    let mut after = 0;
    let seen = beside(other, || {
        BEFORE.write(1);
        step();
        after = AFTER.read();
    });
    let (sees_step, sees_before) = (seen & 1 == ends_set.into(), seen & 2 != 0);
    require(after == 1 || sees_step, c"a load passes the change to the flag");
    require(sees_before || !sees_step, c"the change to the flag passes a store");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_setting_the_flag_is_a_full_barrier() {
    is_a_full_barrier(|| _ = probe_flag_try_set(&FLAG), true);
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_clearing_the_flag_is_a_full_barrier() {
    probe_flag_try_set(&FLAG);
    is_a_full_barrier(|| probe_flag_clear(&FLAG), false);
}
