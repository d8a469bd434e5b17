use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use lock_core::{
    LwLock, LwReadGuard, LwWriteGuard, MappedLwReadGuard, MappedLwWriteGuard, MappedSpinLockGuard,
    SpinLock, SpinLockGuard,
};

#[test]
fn a_mapped_spinlock_guard_holds_the_lock_until_it_is_dropped() {
    let lock = SpinLock::new(('a', [1, 2]));
    let whole = SpinLockGuard::try_map(lock.lock(), |_| None::<&mut u8>).unwrap_err();
    let pair = SpinLockGuard::map(whole, |(_, pair)| &mut pair[..]);
    let pair = MappedSpinLockGuard::try_map(pair, |pair| pair.get_mut(2)).unwrap_err();
    let mut last = MappedSpinLockGuard::try_map(pair, |pair| pair.last_mut()).unwrap();
    *last += 5;
    assert_eq!((format!("{last} {last:?}"), lock.is_locked()), ("7 7".to_owned(), true));
    drop(last);
    assert_eq!(*lock.try_lock().unwrap(), ('a', [1, 7]));
}

#[test]
fn mapped_lwlock_guards_each_end_their_own_kind_of_hold() {
    let lock = LwLock::new(('a', [1, 2]));
    let pair = LwWriteGuard::try_map(lock.write(), |(_, pair)| Some(pair)).unwrap();
    let mut first = MappedLwWriteGuard::map(pair, |pair| &mut pair[0]);
    *first += 5;
    assert!(*first == 6 && lock.try_read().is_none());
    drop(first);

    let letter = LwReadGuard::map(lock.try_read().unwrap(), |(letter, _)| letter);
    let pair = LwReadGuard::try_map(lock.read(), |(_, pair)| Some(pair)).unwrap();
    let first = MappedLwReadGuard::map(pair, |pair| &pair[0]);
    assert_eq!((*letter, *first), ('a', 6));
    drop(letter);
    assert!(lock.try_write().is_none());
    drop(first);
    assert!(lock.try_write().is_some());
}

#[test]
fn a_panic_while_mapping_unlocks() {
    let lock = SpinLock::new(0);
    let map = || drop(SpinLockGuard::map::<u8>(lock.lock(), |_| resume_unwind(Box::new(()))));
    assert!(catch_unwind(AssertUnwindSafe(map)).is_err() && !lock.is_locked());
}
