//! Once it is inlined, each primitive must stop the compiler from moving accesses across it.

use std::ffi::CStr;
use std::hint::black_box;

use lock_core::atomic::{AtomicU32, AtomicU64};
use lock_core::{RawLwLock, RawSpinLock, fence};

use super::require;

const MOVED: &CStr =
    c"the compiler moved an access: look for `nomem`, `readonly` or `pure` on an `asm!` block";

#[unsafe(no_mangle)]
static mut CLIENT_DATA: u32 = 0;
#[unsafe(no_mangle)]
static mut CLIENT_DECOY: u32 = 0;

/// Two pointers to one word. The compiler believes that the second points elsewhere, so what goes
/// through it stands for another thread. Only a barrier, or a value that one passes to the next,
/// keeps two such accesses in order.
#[inline(always)]
fn data_and_spy() -> (*mut u32, *mut u32) {
    let data = &raw mut CLIENT_DATA;
    (data, (&raw mut CLIENT_DECOY).with_addr(black_box(data.addr())))
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_spinlock_stops_the_compiler() {
    static LOCK: RawSpinLock = RawSpinLock::new();
    guards(&LOCK, RawSpinLock::tas);
    guards(&LOCK, RawSpinLock::tas_cas);
    guards(&LOCK, RawSpinLock::tas_spin);
    guards(&LOCK, |lock| {
        lock.lock();
        true
    });
}

/// Unless the lock stops it, the compiler adds to `before`, or drops the sum.
#[inline(always)]
fn guards(lock: &RawSpinLock, take: impl Fn(&RawSpinLock) -> bool) {
    let (data, spy) = data_and_spy();
    // SAFETY: only the checker runs this, and it goes by addresses. The lock is held when freed.
    unsafe {
        let before = *data;
        spy.write_volatile(before + 100);
        if take(lock) {
            *data += 1;
            lock.unlock();
            let seen = spy.read_volatile();
            *data = seen + 1;
            require(seen == before + 101, MOVED);
        }
    }
}

#[unsafe(no_mangle)]
extern "C-unwind" fn client_lw_lock_stops_the_compiler() {
    static LOCK: RawLwLock = RawLwLock::new();
    static VARIABLE: AtomicU64 = AtomicU64::new(0);
    loads_again(
        #[inline(always)]
        || _ = LOCK.wait_for_variable(&VARIABLE, 0),
    );
    loads_again(
        #[inline(always)]
        || LOCK.write(),
    );
    keeps_a_store(
        #[inline(always)]
        // SAFETY: it was taken for writing just above.
        || unsafe { LOCK.unlock_write() },
    );
    loads_again(
        #[inline(always)]
        || LOCK.read(),
    );
}

#[unsafe(no_mangle)]
extern "C" fn client_fences_stop_the_compiler() {
    separates(fence::full);
    separates(fence::compiler);
    keeps_a_store(fence::write);
    loads_again(fence::read);
}

/// Each update is a full barrier.
macro_rules! updates_stop_the_compiler {
    ($client:ident, $atomic:ty) => {
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $client() {
            static WORD: $atomic = <$atomic>::new(0);
            separates(
                #[inline(always)]
                || _ = WORD.exchange(1),
            );
            separates(
                #[inline(always)]
                || _ = WORD.compare_exchange(1, 1),
            );
            separates(
                #[inline(always)]
                || _ = WORD.fetch_add(1),
            );
            separates(
                #[inline(always)]
                || _ = WORD.fetch_and(6),
            );
            separates(
                #[inline(always)]
                || _ = WORD.fetch_or(1),
            );
            separates(
                #[inline(always)]
                || _ = WORD.fetch_mask_add(8, 16),
            );
        }
    };
}

updates_stop_the_compiler!(client_u32_stops_the_compiler, AtomicU32);
updates_stop_the_compiler!(client_u64_stops_the_compiler, AtomicU64);

#[inline(always)]
fn separates(barrier: impl Fn() + Copy) {
    keeps_a_store(barrier);
    loads_again(barrier);
}

/// Unless `fence` stops it, the compiler drops the first store.
#[inline(always)]
fn keeps_a_store(fence: impl Fn()) {
    let (data, spy) = data_and_spy();
    // SAFETY: only the checker runs this, and it goes by addresses.
    unsafe {
        *data = 1;
        fence();
        let seen = spy.read_volatile();
        *data = seen + 1;
        require(seen == 1, MOVED);
    }
}

/// Unless `fence` stops it, the compiler takes the second load to give what the first did.
#[inline(always)]
fn loads_again(fence: impl Fn()) {
    let (data, spy) = data_and_spy();
    // SAFETY: only the checker runs this, and it goes by addresses.
    unsafe {
        let before = *data;
        spy.write_volatile(before + 1);
        fence();
        require(*data == before + 1, MOVED);
    }
}
