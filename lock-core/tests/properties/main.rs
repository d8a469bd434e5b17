//! One suite for every backend. The matrix runs it on each row; `cargo test` runs it natively.

mod backoff;
mod fences;
mod identity;
mod spin_lock;
mod support;
#[cfg(unix)]
mod tas_interrupted;
