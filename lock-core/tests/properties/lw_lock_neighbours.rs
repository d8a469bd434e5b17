//! An LWLock beside those who do not do their part. A waiter that never recovers hangs its test.

use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use lock_core::LwLock;
use lock_core::atomic::AtomicU64;

use crate::support::ends_within;
use crate::support::layout::*;

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn a_reader_reopens_a_lock_that_a_lost_writer_had_claimed() {
    let timed = |lock: &LwLock<()>| while lock.try_read_for(Duration::from_millis(5)).is_none() {};
    for read in [|lock: &LwLock<()>| drop(lock.read()), timed] {
        for left in [WRITER_WAITS, WRITER_WAITS | WRITERS_ASLEEP] {
            let lock = LwLock::new(());
            assert!(ends_within(SECOND / 2, || {
                state(&lock).store(left, SeqCst);
                read(&lock);
            }));
            assert_eq!(state(&lock).load(SeqCst), 0);
        }
    }
}

#[test]
fn a_writer_gives_way_to_a_lost_one_for_a_while_and_then_ends_its_claim() {
    let lock = LwLock::new(());
    assert!(ends_within(SECOND / 2, || {
        state(&lock).store(WRITER_WAITS, SeqCst);
        let start = Instant::now();
        drop(lock.write());
        // With no clock, its pauses are only counted.
        assert!(!cfg!(lock_core_clock) || start.elapsed() >= Duration::from_micros(200));
    }));
    assert_eq!(state(&lock).load(SeqCst), 0);
}

#[test]
fn a_claim_stands_while_the_lock_is_read() {
    let lock = LwLock::new(());
    let reader = lock.read();
    state(&lock).fetch_or(WRITER_WAITS, SeqCst);
    thread::scope(|scope| {
        let late_reader = scope.spawn(|| drop(lock.read()));
        // Over two naps, and neither kind of timeout may clear a claim that is another writer's.
        assert!(lock.try_read_for(Duration::from_millis(20)).is_none());
        assert!(lock.try_write_for(Duration::from_millis(20)).is_none());
        thread::sleep(SECOND / 4);
        let is_kept_out = !late_reader.is_finished() && lock.try_read().is_none();
        drop(reader);
        assert!(is_kept_out);
    });
}

/// The reader wakes to find that another writer has made a claim meanwhile.
#[test]
fn a_writer_that_gave_up_is_not_a_turn_that_a_reader_sat_out() {
    let lock = LwLock::new(());
    let _reader = lock.read();
    state(&lock).fetch_or(WRITER_WAITS, SeqCst);
    thread::scope(|scope| {
        let late_reader = scope.spawn(|| lock.try_read_for(Duration::from_millis(30)).is_some());
        while !late_reader.is_finished() {
            wakes(&lock, READERS_ASLEEP).fetch_add(1 << 16, SeqCst);
            thread::sleep(Duration::from_millis(1));
        }
        assert!(!late_reader.join().unwrap());
    });
}

/// Or an unbroken run of writers would keep it out for ever.
#[test]
fn a_reader_that_has_sat_out_a_turn_passes_the_next_claim() {
    let lock = LwLock::new(());
    let writer = lock.write();
    thread::scope(|scope| {
        let reader = scope.spawn(|| drop(lock.read()));
        wait_for_flag(&lock, READERS_ASLEEP);
        state(&lock).fetch_or(WRITER_WAITS, SeqCst);
        let _downgraded = lock_core::LwWriteGuard::downgrade(writer);
        while !reader.is_finished() {
            // It may have been between two naps at the release.
            wakes(&lock, READERS_ASLEEP).fetch_add(1, SeqCst);
            thread::sleep(Duration::from_millis(1));
        }
    });
}

#[cfg(all(unix, not(miri)))]
#[test]
fn readers_get_in_after_a_waiting_writer_is_killed_or_stopped() {
    use crate::support::processes::{Shared, fork};

    for signal in [libc::SIGKILL, libc::SIGSTOP] {
        // SAFETY: a zeroed lock is free.
        let lock = unsafe { Shared::<LwLock<u32>>::zeroed() };
        let first = lock.read();
        let writer = fork(|| *lock.write() = 1);
        wait_for_flag(&lock, WRITERS_ASLEEP);
        writer.interrupt(signal);
        drop(first);
        assert_eq!(*lock.read(), 0);
        if signal == libc::SIGSTOP {
            writer.signal(libc::SIGCONT);
            assert_eq!((writer.wait(), *lock.read()), (0, 1));
        }
    }
}

/// A build without `std` clears the flags and moves the counts, but cannot call the kernel.
#[test]
fn every_waiter_notices_a_release_that_wakes_nobody() {
    assert!(ends_within(SECOND / 2, release_and_wake_nobody));
}

fn release_and_wake_nobody() {
    let flags = [READERS_ASLEEP, WRITERS_ASLEEP, WATCHERS_ASLEEP, RELEASE_AWAITED];
    let (lock, variable) = (LwLock::new(0), AtomicU64::new(0));
    state(&lock).store(WRITER, SeqCst);
    thread::scope(|scope| {
        scope.spawn(|| drop(lock.read()));
        scope.spawn(|| *lock.write() += 1);
        scope.spawn(|| assert_eq!(lock.wait_for_variable(&variable, 0), None));
        scope.spawn(|| assert!(lock.write_or_wait().is_none()));
        flags.into_iter().for_each(|flag| wait_for_flag(&lock, flag));
        // So that they are in the kernel, and not just on their way there.
        thread::sleep(Duration::from_millis(10));
        state(&lock).store(0, SeqCst);
        flags[..3].iter().for_each(|&flag| _ = wakes(&lock, flag).fetch_add(1, SeqCst));
    });
    assert_eq!(lock.into_inner(), 1);
}

/// A sleep fails when it times out, and when a signal comes.
#[cfg(all(unix, feature = "std", not(miri)))]
#[test]
fn waiting_keeps_errno() {
    use std::os::unix::thread::JoinHandleExt;

    use errno::{Errno, errno, set_errno};
    use lock_core::SpinLock;

    static LOCK: LwLock<()> = LwLock::new(());
    static SPIN_LOCK: SpinLock<()> = SpinLock::new(());
    extern "C" fn do_nothing(_: libc::c_int) {}

    let _held = (LOCK.write(), SPIN_LOCK.lock());
    // SAFETY: the handler does nothing, and no other test uses this signal.
    unsafe { libc::signal(libc::SIGUSR2, do_nothing as *const () as libc::sighandler_t) };
    // It is the newest thread: after a signal, qemu-i386 gave an older one another's variables.
    let waiter = thread::spawn(|| {
        let timeout = Duration::from_millis(15);
        set_errno(Errno(libc::EDOM));
        [
            (LOCK.try_read_for(timeout).is_some(), errno()),
            (LOCK.try_write_for(timeout).is_some(), errno()),
            (SPIN_LOCK.try_lock_for(timeout).is_some(), errno()),
        ]
    });
    while !waiter.is_finished() {
        // SAFETY: it has not been joined, so its id is still its own.
        unsafe { libc::pthread_kill(waiter.as_pthread_t() as _, libc::SIGUSR2) };
        thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(waiter.join().unwrap(), [(false, Errno(libc::EDOM)); 3]);
}
