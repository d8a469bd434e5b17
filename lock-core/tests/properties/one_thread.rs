//! What needs no second thread: conversions, printing, and each answer of `lock_api`'s traits.

use lock_core::atomic::{AtomicFlag, AtomicU32};
use lock_core::{LwLock, RawLwLock, RawSpinLock, SpinLock};

#[test]
fn a_flag_is_set_once_until_it_is_cleared() {
    let flag = AtomicFlag::new();
    assert_eq!(
        [flag.is_set(), flag.try_set(), flag.is_set(), flag.try_set()],
        [false, true, true, false]
    );
    flag.clear();
    assert!(!flag.is_set() && flag.try_set());
}

#[test]
fn each_holds_the_value_that_it_was_made_from() {
    let (mut spin, mut lw) = (SpinLock::from(1), LwLock::from(2));
    *spin.get_mut() += 10;
    *lw.get_mut() += 20;
    assert_eq!((spin.into_inner(), lw.into_inner(), AtomicU32::from(3).read()), (11, 22, 3));
}

#[test]
fn the_raw_forms_print_their_state() {
    let (spin, lw) = (RawSpinLock::new(), RawLwLock::new());
    assert!(spin.tas() && lw.try_read());
    assert_eq!(
        format!("{spin:?} {lw:?} {:?}", AtomicU32::new(7)),
        "RawSpinLock { locked: true } RawLwLock(0x00000001) 7"
    );
}

#[test]
fn a_lock_says_whether_it_is_held() {
    let (spin, lw) = (SpinLock::new(()), LwLock::new(()));
    assert!(!spin.is_locked() && !lw.is_locked());
    let _held = (spin.lock(), lw.read());
    assert!(spin.is_locked() && lw.is_locked());
}

#[cfg(feature = "lock_api")]
#[test]
fn lock_api_tries_and_looks_as_the_raw_locks_do() {
    let mutex = lock_api::Mutex::<RawSpinLock, _>::new(());
    assert!(!mutex.is_locked() && mutex.try_lock().is_some_and(|_held| mutex.is_locked()));

    let lock = lock_api::RwLock::<RawLwLock, _>::new(());
    let answers = || {
        let looks = [lock.is_locked(), lock.is_locked_exclusive()];
        let can_read = lock.try_read().is_some();
        (looks, can_read, lock.try_write().is_some())
    };
    assert_eq!(answers(), ([false, false], true, true));
    let reader = lock.read();
    assert_eq!(answers(), ([true, false], true, false));
    drop(reader);
    let _writer = lock.write();
    assert_eq!(answers(), ([true, true], false, false));
}
