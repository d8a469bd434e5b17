//! One suite for every backend. The matrix runs it on each row; `cargo test` runs it natively.

mod atomics;
mod backoff;
mod fences;
mod identity;
mod lw_lock;
mod lw_lock_neighbours;
#[cfg(all(target_os = "linux", feature = "std", not(any(lock_core_no_futex, miri))))]
mod lw_lock_wakes;
mod mapped_guards;
mod one_thread;
mod spin_lock;
mod support;
#[cfg(unix)]
mod tas_interrupted;
mod timeouts;
