//! What the types rule out. Each program that must not compile has a twin that must, and
//! that differs in one place. So the first fails for that reason and no other.

macro_rules! bounds {
    ($($name:ident: $type:ty: $bound:ident, with $good:ident, not $bad:ident;)*) => {$(
        #[doc = concat!("```\n", bounds!($type, $bound, $good), "```")]
        #[doc = concat!("```compile_fail,E0277\n", bounds!($type, $bound, $bad), "```")]
        mod $name {}
    )*};
    ($type:ty, $bound:ident, $value:ident) => {
        concat!(
            "use lock_core::*;\n",
            "type OnlySend = std::cell::Cell<u8>;\n",
            "type OnlySync = std::sync::MutexGuard<'static, u8>;\n",
            "type T = ", stringify!($value), ";\n",
            "fn require<T: ", stringify!($bound), ">() {}\n",
            "require::<", stringify!($type), ">();\n",
        )
    };
}

bounds! {
    spin_lock_is_sent: SpinLock<T>: Send, with OnlySend, not OnlySync;
    spin_lock_is_shared: SpinLock<T>: Sync, with OnlySend, not OnlySync;
    spin_guard_is_sent: SpinLockGuard<T>: Send, with OnlySend, not OnlySync;
    spin_guard_is_shared: SpinLockGuard<T>: Sync, with u8, not OnlySend;
    mapped_spin_guard_is_sent: MappedSpinLockGuard<T>: Send, with OnlySend, not OnlySync;
    mapped_spin_guard_is_shared: MappedSpinLockGuard<T>: Sync, with OnlySync, not OnlySend;

    lw_lock_is_sent: LwLock<T>: Send, with OnlySend, not OnlySync;
    lw_lock_is_shared_by_readers: LwLock<T>: Sync, with u8, not OnlySend;
    lw_lock_is_shared_by_writers: LwLock<T>: Sync, with u8, not OnlySync;
    read_guard_is_sent: LwReadGuard<T>: Send, with u8, not OnlySend;
    read_guard_is_shared: LwReadGuard<T>: Sync, with u8, not OnlySend;
    write_guard_is_sent: LwWriteGuard<T>: Send, with u8, not OnlySync;
    write_guard_is_sent_and_downgraded: LwWriteGuard<T>: Send, with u8, not OnlySend;
    write_guard_is_shared: LwWriteGuard<T>: Sync, with u8, not OnlySend;
    mapped_read_guard_is_sent: MappedLwReadGuard<T>: Send, with OnlySync, not OnlySend;
    mapped_read_guard_is_shared: MappedLwReadGuard<T>: Sync, with OnlySync, not OnlySend;
    mapped_write_guard_is_sent: MappedLwWriteGuard<T>: Send, with OnlySend, not OnlySync;
    mapped_write_guard_is_shared: MappedLwWriteGuard<T>: Sync, with OnlySync, not OnlySend;
}

/// A guard that writes must not shorten a lifetime in its value, or a dangling one could be stored.
macro_rules! invariant {
    ($($name:ident: $guard:ident;)*) => {$(
        #[doc = concat!("```\n", invariant!($guard, 'static), "```")]
        #[doc = concat!("```compile_fail\n", invariant!($guard, 'a), "```")]
        mod $name {}
    )*};
    ($guard:ident, $life:lifetime) => {
        concat!(
            "use lock_core::", stringify!($guard), " as Guard;\n",
            "fn give<'a>(guard: Guard<'a, &'static u8>) -> Guard<'a, &", stringify!($life), " u8> {\n",
            "    guard\n",
            "}\n",
        )
    };
}

invariant! {
    spin_guard_is_invariant: SpinLockGuard;
    mapped_spin_guard_is_invariant: MappedSpinLockGuard;
    write_guard_is_invariant: LwWriteGuard;
    mapped_write_guard_is_invariant: MappedLwWriteGuard;
}

/// No guard is copied, and no part outlives the hold. A guard that reads does not write.
macro_rules! confined {
    (mut) => { "```\n" };
    () => { "```compile_fail\n" };
    ($($name:ident: $guard:ident, $($mut:ident)?;)*) => {$(
        #[doc = concat!("```compile_fail\n", confined!($guard: "Clone::clone(&guard);"), "```")]
        #[doc = concat!("```\n", confined!($guard: "Guard::map(guard, |it| it);"), "```")]
        #[doc = concat!("```compile_fail\n", confined!($guard:
            "Guard::map(guard, |it| { *kept = it; Box::leak(Box::new(0)) });"), "```")]
        #[doc = concat!("```compile_fail\n", confined!($guard:
            "Guard::try_map::<u8>(guard, |it| { *kept = it; None });"), "```")]
        #[doc = concat!(confined!($($mut)?), confined!($guard: "*guard = 1"), "```")]
        mod $name {}
    )*};
    ($guard:ident: $body:literal) => {
        concat!(
            "use lock_core::", stringify!($guard), " as Guard;\n",
            "fn with<'a>(mut guard: Guard<'a, u8>, kept: &mut &'a u8) { ", $body, " }\n",
        )
    };
}

confined! {
    spin_guard_is_confined: SpinLockGuard, mut;
    mapped_spin_guard_is_confined: MappedSpinLockGuard, mut;
    read_guard_is_confined: LwReadGuard,;
    mapped_read_guard_is_confined: MappedLwReadGuard,;
    write_guard_is_confined: LwWriteGuard, mut;
    mapped_write_guard_is_confined: MappedLwWriteGuard, mut;
}
