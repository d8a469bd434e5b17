//! Memory fences. Each one stops the compiler as well as the CPU.
//!
//! A fence does not make a data race defined: what it orders must be atomic, or otherwise safe to
//! share.

use crate::backend;

/// Orders every earlier load and store before every later one.
#[inline]
pub fn full() {
    backend::fence_full();
}

/// Orders earlier loads before later loads.
#[inline]
pub fn read() {
    backend::fence_read();
}

/// Orders earlier stores before later stores.
#[inline]
pub fn write() {
    backend::fence_write();
}

/// Stops the compiler from moving memory accesses across this point. Emits no instruction.
#[inline]
pub fn compiler() {
    backend::fence_compiler();
}
