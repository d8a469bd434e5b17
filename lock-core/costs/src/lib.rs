//! The same calls on lock-core's locks and on std's. `cargo xtask costs` steps through their
//! machine code.

use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

use lock_core::{LwLock, LwReadGuard, LwWriteGuard, SpinLock, SpinLockGuard};

static SPIN_LOCK: SpinLock<()> = SpinLock::new(());
static LW_LOCK: LwLock<()> = LwLock::new(());
static MUTEX: Mutex<()> = Mutex::new(());
static RW_LOCK: RwLock<()> = RwLock::new(());

/// Exports `NAME_take` and `NAME_try`, which fill a slot with a guard, and `NAME_free`.
macro_rules! calls {
    ($($name:ident: $guard:ident = $take:expr, $try:expr;)*) => {$(const _: () = {
        type Slot = MaybeUninit<$guard<'static, ()>>;

        #[unsafe(export_name = concat!(stringify!($name), "_take"))]
        extern "C-unwind" fn take(slot: &mut Slot) {
            slot.write($take);
        }

        #[unsafe(export_name = concat!(stringify!($name), "_try"))]
        extern "C-unwind" fn attempt(slot: &mut Slot) {
            slot.write($try.unwrap());
        }

        #[unsafe(export_name = concat!(stringify!($name), "_free"))]
        unsafe extern "C-unwind" fn free(slot: &mut Slot) {
            // SAFETY: the caller has had one of the other two fill it.
            unsafe { slot.assume_init_drop() }
        }
    };)*};
}

calls! {
    own_mutex: SpinLockGuard = SPIN_LOCK.lock(), SPIN_LOCK.try_lock();
    own_read: LwReadGuard = LW_LOCK.read(), LW_LOCK.try_read();
    own_write: LwWriteGuard = LW_LOCK.write(), LW_LOCK.try_write();
    std_mutex: MutexGuard = MUTEX.lock().unwrap(), MUTEX.try_lock();
    std_read: RwLockReadGuard = RW_LOCK.read().unwrap(), RW_LOCK.try_read();
    std_write: RwLockWriteGuard = RW_LOCK.write().unwrap(), RW_LOCK.try_write();
}
