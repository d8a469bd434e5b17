//! Programs for the `model` stage, which searches every way that they can run. No CPU runs them.

mod flag;
mod inlined;
mod looks;
mod lw_announcements;
mod lw_crowds;
mod lw_lock;
mod lw_races;
mod lw_waits;

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;

type Start = extern "C-unwind" fn(*mut c_void) -> usize;

unsafe extern "C" {
    fn pthread_create(id: &mut usize, how: *const c_void, start: Start, with: *mut c_void)
    -> c_int;
    fn pthread_join(id: usize, result: &mut usize) -> c_int;
    fn __assert_fail(
        text: *const c_char,
        file: *const c_char,
        line: c_uint,
        of: *const c_char,
    ) -> !;
}

/// Runs `own` while a new thread runs `other`, and returns what that returned.
#[inline(always)]
fn beside(other: Start, own: impl FnOnce()) -> usize {
    let (mut id, mut result) = (0, 0);
    // SAFETY: null asks for the default attributes, and `other` ignores its argument.
    unsafe { pthread_create(&mut id, ptr::null(), other, ptr::null_mut()) };
    own();
    // SAFETY: the thread was made above, and nothing else joins it.
    unsafe { pthread_join(id, &mut result) };
    result
}

/// The checker quotes `fault`, which it cannot do for a panic.
#[inline(always)]
fn require(holds: bool, fault: &CStr) {
    if !holds {
        // SAFETY: each is a C string.
        unsafe { __assert_fail(fault.as_ptr(), c"".as_ptr(), 0, c"".as_ptr()) }
    }
}
