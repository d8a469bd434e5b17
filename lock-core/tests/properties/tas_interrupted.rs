//! Takes the lock between an attempt's read and its write, without any luck of scheduling.
//!
//! The lock's page is made read-only. The attempt reads "free" and faults on its write; the fault
//! handler takes the lock and lets the write run again. An atomic attempt notices.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use lock_core::RawSpinLock;

use crate::support::processes::{Shared, on_processes};

static LOCK: AtomicPtr<RawSpinLock> = AtomicPtr::new(ptr::null_mut());
static INTRUDER_HOLDS: AtomicBool = AtomicBool::new(false);

fn protect(access: libc::c_int) {
    // SAFETY: the lock is alone in its page.
    let status = unsafe { libc::mprotect(LOCK.load(SeqCst).cast(), 1, access) };
    assert_eq!(status, 0);
}

extern "C" fn intrude(_signal: libc::c_int) {
    protect(libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: set before the handler is installed, and mapped until the process ends.
    INTRUDER_HOLDS.store(unsafe { &*LOCK.load(SeqCst) }.tas(), SeqCst);
}

#[test]
#[cfg_attr(miri, ignore = "needs signals")]
fn an_attempt_fails_if_the_lock_is_taken_after_its_read() {
    let attempts = [RawSpinLock::tas, RawSpinLock::tas_cas, RawSpinLock::tas_spin];
    // In children, so that the handler stays away from other tests.
    on_processes(attempts.len(), |index| {
        // SAFETY: a zeroed lock is free.
        let lock = unsafe { Shared::<RawSpinLock>::zeroed() };
        LOCK.store(ptr::from_ref(&*lock).cast_mut(), SeqCst);
        for signal in [libc::SIGSEGV, libc::SIGBUS] {
            // SAFETY: the handler has the right type, and calls nothing that allocates.
            unsafe { libc::signal(signal, intrude as *const () as libc::sighandler_t) };
        }
        protect(libc::PROT_READ);
        let taken = attempts[index](&lock);
        assert!(INTRUDER_HOLDS.load(SeqCst), "the intruder never got the lock");
        assert!(!taken, "two holders: the attempt is not atomic");
    });
}
