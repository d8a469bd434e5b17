//! PostgreSQL-style spinlocks, fences, atomics and LWLocks, with one hand-written backend per
//! architecture.
//!
//! ```
//! use lock_core::SpinLock;
//!
//! static HITS: SpinLock<u64> = SpinLock::new(0);
//!
//! std::thread::scope(|scope| {
//!     for _ in 0..4 {
//!         scope.spawn(|| *HITS.lock() += 1);
//!     }
//! });
//! assert_eq!(*HITS.lock(), 4);
//! ```
//!
//! # Shared memory
//!
//! Every lock and atomic is `repr(C)`, holds no pointer and is valid when zeroed, so processes can
//! share one through a mapping at any address. A process that dies holding a lock leaves it held.
//! Builds that differ in whether they emulate 64-bit atomics cannot share one of those.
//!
//! # Features
//!
//! | Feature | Effect |
//! |---|---|
//! | `std` (default) | Waiters sleep. Without it the crate is `no_std`, and they busy-wait. |
//! | `lock_api` | The raw locks implement that crate's traits; with `std`, the timed ones too. |
//!
//! With no futex, which is everywhere but Linux and Android, an [`LwLock`]'s waiters poll between
//! naps. `--cfg lock_core_no_futex` forces that.
//!
//! # Backends
//!
//! [`BACKEND`] names the one in use. Miri, sanitizers and architectures with no backend get
//! `portable`, which `--cfg lock_core_portable` also forces. MIPS and SPARC get it too, because
//! their `asm!` is unstable, unless a nightly compiler is given `--cfg lock_core_experimental_asm`.
//!
//! ThreadSanitizer sees the order that the locks and the atomic updates give. It ignores every
//! [`fence`], as it does `std`'s.

#![no_std]
#![cfg_attr(lock_core_experimental_asm, allow(unused_features), feature(asm_experimental_arch))]

#[cfg(feature = "std")]
extern crate std;

pub mod atomic;
mod backend;
#[cfg(doctest)]
mod bounds;
pub mod fence;
mod guard_fmt;
mod lw_lock;
mod mapped;
mod raw_spin_lock;
mod spin_lock;
pub mod wait;

pub use lw_lock::{LwLock, LwReadGuard, LwWriteGuard, RawLwLock};
pub use mapped::{MappedLwReadGuard, MappedLwWriteGuard, MappedSpinLockGuard};
pub use raw_spin_lock::RawSpinLock;
pub use spin_lock::{SpinLock, SpinLockGuard};

/// The backend that this build uses, such as `"x86"`, `"aarch64-lse"` or `"portable"`.
pub const BACKEND: &str = backend::NAME;

/// Tells the CPU that this is a wait loop. It orders nothing.
#[inline]
pub fn spin_delay() {
    backend::spin_delay();
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
