//! Generic and inlined code exists only where it is used. These uses put the rest of lock-core in
//! front of the `rules` stage; they have no snapshot.

use lock_core::atomic::{Atomic, AtomicFlag, Emulated, Mode, Native};
use lock_core::wait::Backoff;
use lock_core::{LwLock, LwWriteGuard, SpinLock};

#[unsafe(no_mangle)]
fn instantiate_spin_lock(lock: &SpinLock<u32>, backoff: &mut Backoff) -> bool {
    *lock.lock() += 1;
    lock.try_lock().is_some()
        && lock.lock_checked().is_ok()
        && lock.lock_with(backoff).is_ok()
        && lock.is_locked()
}

type Shared<M> = (LwLock<u32, M>, Atomic<u64, M>, AtomicFlag<M>);

#[unsafe(no_mangle)]
fn instantiate_over_atomics(native: &Shared<Native>, emulated: &Shared<Emulated>) -> bool {
    fn uses<M: Mode>((lock, variable, flag): &Shared<M>) -> bool {
        let guard = lock.write();
        LwWriteGuard::update_variable(&guard, variable, variable.fetch_sub(1));
        flag.clear();
        *LwWriteGuard::downgrade(guard) == *lock.read()
            && lock.try_read().is_some()
            && lock.write_or_wait().is_some()
            && lock.wait_for_variable(variable, variable.fetch_max(2)).is_some()
            && flag.try_set() == flag.is_set()
    }
    uses(native) && uses(emulated)
}
