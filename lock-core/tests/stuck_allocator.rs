//! A stuck lock is reported even when it is the allocator's, so that a panic cannot allocate.

#![cfg(all(feature = "std", not(miri)))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::env;
use std::process::Command;
use std::time::Duration;

use lock_core::SpinLock;
use lock_core::wait::{Policy, set_thread_policy};

struct Locking(SpinLock<System>);

#[global_allocator]
static ALLOCATOR: Locking = Locking(SpinLock::new(System));

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Locking {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller gives a layout that is not empty.
        unsafe { self.0.lock().alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives a block from `alloc`, with its layout.
        unsafe { self.0.lock().dealloc(block, layout) }
    }
}

#[test]
fn a_stuck_allocator_says_so() {
    if env::var_os("GET_STUCK").is_some() {
        set_thread_policy(Policy::DEFAULT.stuck_after(Duration::from_millis(1)));
        let _held = ALLOCATOR.0.lock();
        std::hint::black_box(Box::new(0));
        return;
    }
    let output = Command::new(env::current_exe().unwrap()).env("GET_STUCK", "").output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success(), "{errors}");
    assert!(errors.contains(&format!("stuck spinlock at {}:", file!())), "{errors}");
}
