//! One exported function around each operation, for lock-matrix to read.
//! Depend on your own crate, and call your own lock from these and from the test.

use std::sync::atomic::{AtomicU32, Ordering};

#[no_mangle]
pub extern "C" fn try_take(lock: &AtomicU32) -> bool {
    lock.swap(1, Ordering::Acquire) == 0
}

#[no_mangle]
pub extern "C" fn take(lock: &AtomicU32) {
    while !try_take(lock) {
        while lock.load(Ordering::Relaxed) != 0 {
            std::hint::spin_loop();
        }
    }
}

#[no_mangle]
pub extern "C" fn give(lock: &AtomicU32) {
    lock.store(0, Ordering::Release);
}
