//! Atomics whose every update is a full barrier, as in PostgreSQL.
//!
//! That is more than Rust's `SeqCst`: no load or store of any kind passes an update, in either
//! direction, even when a compare fails. Only `read` and `write` are unordered.
//!
//! Where the CPU has no 64-bit atomics (32-bit PowerPC and MIPS, and ARMv6), [`AtomicU64`] puts a
//! spinlock beside the value. Such an emulated atomic must not be used in a signal handler, and
//! panics if its spinlock is [stuck](crate::wait::Stuck).
//!
//! ```
//! use lock_core::atomic::AtomicU64;
//!
//! static NEXT: AtomicU64 = AtomicU64::new(7);
//! assert_eq!(NEXT.fetch_add(1), 7);
//! assert_eq!(NEXT.compare_exchange(7, 0), Err(8));
//! ```

mod flag;
mod integer;
mod storage;

pub use flag::AtomicFlag;
pub use integer::Atomic;
pub use storage::{Emulated, Integer, Mode, Native};
#[allow(unused_imports, reason = "each backend names one of them")]
pub(crate) use storage::{Hardware, Locked};

/// Native on every target.
pub type AtomicU32 = Atomic<u32>;
/// Native where the CPU can, and otherwise emulated. Always 8-aligned.
pub type AtomicU64 = Atomic<u64>;
/// Emulated on every target, to test and time beside the native one.
pub type EmulatedU32 = Atomic<u32, Emulated>;
/// Emulated on every target, to test and time beside the native one.
pub type EmulatedU64 = Atomic<u64, Emulated>;
