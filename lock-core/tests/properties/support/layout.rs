//! An LWLock as another process sees it: by the layout that `RawLwLock` documents.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;

use lock_core::LwLock;

pub const MOST_READERS: u32 = 1 << 24;
pub const WRITER: u32 = 1 << 25;
pub const WRITER_WAITS: u32 = 1 << 26;
pub const READERS_ASLEEP: u32 = 1 << 27;
pub const WRITERS_ASLEEP: u32 = 1 << 28;
pub const WATCHERS_ASLEEP: u32 = 1 << 29;
pub const RELEASE_AWAITED: u32 = 1 << 30;

fn words<T>(lock: &LwLock<T>) -> &[AtomicU32; 4] {
    // SAFETY: the lock is `repr(C)`, and starts with these.
    unsafe { &*std::ptr::from_ref(lock).cast() }
}

pub fn state<T>(lock: &LwLock<T>) -> &AtomicU32 {
    &words(lock)[0]
}

/// The count that those who set `flag` sleep on.
pub fn wakes<T>(lock: &LwLock<T>, flag: u32) -> &AtomicU32 {
    match flag {
        READERS_ASLEEP => &words(lock)[1],
        WRITERS_ASLEEP => &words(lock)[2],
        _ => &words(lock)[3],
    }
}

pub fn wait_for_flag<T>(lock: &LwLock<T>, flag: u32) {
    while state(lock).load(SeqCst) & flag == 0 {
        thread::yield_now();
    }
}
