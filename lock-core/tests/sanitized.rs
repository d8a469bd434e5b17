//! Plain data handed over in each way that the locks offer, for `.ci/sanitize` to run under
//! ThreadSanitizer. It has no harness and starts its own threads: the sanitizer cannot see how the
//! prebuilt `std` synchronises. With the argument `race` it skips the lock, and must be reported.

#[cfg(not(unix))]
fn main() {}

#[cfg(unix)]
fn main() {
    unix::run(std::env::args().any(|argument| argument == "race"));
}

#[cfg(unix)]
mod unix {
    use std::cell::UnsafeCell;
    use std::ffi::c_void;
    use std::time::Duration;
    use std::{mem, ptr};

    use lock_core::atomic::{AtomicFlag, AtomicU64};
    use lock_core::{LwLock, LwWriteGuard, SpinLock};

    const ROUNDS: u64 = 2000;

    /// Only the step under test orders the accesses to it.
    struct Plain(UnsafeCell<u64>);

    // SAFETY: each use says what orders it.
    unsafe impl Sync for Plain {}

    fn beside(other: fn(), own: impl FnOnce()) {
        extern "C" fn start(work: *mut c_void) -> *mut c_void {
            // SAFETY: it was made from such a function, below.
            unsafe { mem::transmute::<*mut c_void, fn()>(work)() };
            ptr::null_mut()
        }
        let mut id = mem::MaybeUninit::uninit();
        // SAFETY: null asks for the default attributes.
        let status =
            unsafe { libc::pthread_create(id.as_mut_ptr(), ptr::null(), start, other as _) };
        assert_eq!(status, 0);
        own();
        // SAFETY: the thread was made above, and nothing else joins it.
        unsafe { libc::pthread_join(id.assume_init(), ptr::null_mut()) };
    }

    pub fn run(skips_the_lock: bool) {
        if skips_the_lock {
            static RACED: Plain = Plain(UnsafeCell::new(0));
            // SAFETY: none; this is the race that the sanitizer must report.
            let race = || unsafe { RACED.0.get().write_volatile(1) };
            return beside(race, race);
        }
        holders_take_turns();
        a_waiter_sees_the_holders_work();
    }

    fn holders_take_turns() {
        static LW: LwLock<u64> = LwLock::new(0);
        static SPIN: SpinLock<u64> = SpinLock::new(0);
        static FLAG: AtomicFlag = AtomicFlag::new();
        static FLAGGED: Plain = Plain(UnsafeCell::new(0));
        fn work() {
            for _ in 0..ROUNDS {
                *SPIN.lock() += 1;
                *LW.write() += 1;
                let mut writer = LW.try_write_for(Duration::MAX).unwrap();
                *writer += 1;
                let seen = *LwWriteGuard::downgrade(writer);
                assert!(*LW.read() >= seen);
                while !FLAG.try_set() {}
                // SAFETY: this thread set the flag.
                unsafe { *FLAGGED.0.get() += 1 };
                FLAG.clear();
            }
        }
        beside(work, work);
        assert_eq!((*LW.read(), *SPIN.lock()), (4 * ROUNDS, 2 * ROUNDS));
    }

    /// Neither waiter takes the lock.
    fn a_waiter_sees_the_holders_work() {
        static LOCK: LwLock<()> = LwLock::new(());
        static PROGRESS: AtomicU64 = AtomicU64::new(0);
        static WORK: Plain = Plain(UnsafeCell::new(0));
        fn check() {
            // SAFETY: the wait before this ended after the holder's store.
            assert_ne!(unsafe { WORK.0.get().replace(0) }, 0);
        }
        fn watch() {
            LOCK.wait_for_variable(&PROGRESS, 0);
            check();
        }
        fn commit() {
            drop(LOCK.write_or_wait());
            check();
        }
        for (waiter, is_update) in
            [(watch as fn(), true), (watch, false), (commit, false)].repeat(20)
        {
            let mut holder = Some(LOCK.write());
            beside(waiter, || {
                // SAFETY: the other thread waits for this one.
                unsafe { *WORK.0.get() = 1 };
                match &holder {
                    Some(guard) if is_update => LwWriteGuard::update_variable(guard, &PROGRESS, 1),
                    _ => holder = None,
                }
            });
            PROGRESS.write(0);
        }
    }
}
