//! Rust's best-known locks, as functions that `audit` can name.
//!
//! Most are released by dropping a guard, which is kept in the thread's node meanwhile. The caller
//! releases only what it holds, and on the side that it took.

use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;
use spin::mutex::{TicketMutex, TicketMutexGuard};

/// Exports the functions that take and release one side of a lock.
macro_rules! side {
    ($lock:ty, $guard:ty, $take:ident = $taking:expr, $release:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $take(lock: &'static $lock, node: &mut MaybeUninit<$guard>) {
            node.write($taking(lock));
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $release(_: &'static $lock, node: &mut MaybeUninit<$guard>) {
            // SAFETY: the caller holds this side, so its node has the guard.
            unsafe { node.assume_init_drop() }
        }
    };
}

/// Exports the initialiser and the try-lock.
macro_rules! rest {
    ($lock:ty, $guard:ty, $init:ident, $attempt:ident = $attempting:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn $init(lock: &mut MaybeUninit<$lock>) {
            lock.write(<$lock>::new(()));
        }

        #[unsafe(no_mangle)]
        extern "C" fn $attempt(lock: &'static $lock, node: &mut MaybeUninit<$guard>) -> bool {
            $attempting(lock).map(|guard| node.write(guard)).is_some()
        }
    };
}

type Std = Mutex<()>;
type StdGuard = MutexGuard<'static, ()>;
side!(Std, StdGuard, std_mutex_lock = |lock| Std::lock(lock).unwrap(), std_mutex_unlock);
rest!(Std, StdGuard, std_mutex_init, std_mutex_try_lock = |lock| Std::try_lock(lock).ok());

type StdRw = RwLock<()>;
type StdWriter = RwLockWriteGuard<'static, ()>;
side!(StdRw, StdWriter, std_rwlock_lock = |lock| StdRw::write(lock).unwrap(), std_rwlock_unlock);
rest!(StdRw, StdWriter, std_rwlock_init, std_rwlock_try_lock = |lock| StdRw::try_write(lock).ok());
side!(
    StdRw,
    RwLockReadGuard<'static, ()>,
    std_rwlock_read_lock = |lock| StdRw::read(lock).unwrap(),
    std_rwlock_read_unlock
);

type Ticket = TicketMutex<()>;
type TicketGuard = TicketMutexGuard<'static, ()>;
side!(Ticket, TicketGuard, spin_ticket_lock = Ticket::lock, spin_ticket_unlock);
rest!(Ticket, TicketGuard, spin_ticket_init, spin_ticket_try_lock = Ticket::try_lock);

type SpinRw = spin::RwLock<()>;
type SpinWriter = spin::RwLockWriteGuard<'static, ()>;
side!(SpinRw, SpinWriter, spin_rwlock_lock = SpinRw::write, spin_rwlock_unlock);
rest!(SpinRw, SpinWriter, spin_rwlock_init, spin_rwlock_try_lock = SpinRw::try_write);
side!(
    SpinRw,
    spin::RwLockReadGuard<'static, ()>,
    spin_rwlock_read_lock = SpinRw::read,
    spin_rwlock_read_unlock
);

#[unsafe(no_mangle)]
extern "C" fn parking_lot_lock(lock: &RawMutex) {
    lock.lock();
}

#[unsafe(no_mangle)]
extern "C" fn parking_lot_try_lock(lock: &RawMutex) -> bool {
    lock.try_lock()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn parking_lot_unlock(lock: &RawMutex) {
    // SAFETY: the caller holds the lock.
    unsafe { lock.unlock() }
}
