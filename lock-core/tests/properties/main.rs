//! One suite for every backend. The matrix runs it on each row; `cargo test` runs it natively.

mod atomics;
mod backoff;
mod fences;
mod identity;
mod lw_lock;
mod spin_lock;
mod support;
#[cfg(unix)]
mod tas_interrupted;
