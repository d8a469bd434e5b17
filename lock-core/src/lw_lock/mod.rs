//! The sleeping reader-writer lock.

mod futex;
mod guards;
mod owning;
mod protocol;
mod raw;
#[cfg(test)]
mod steps;
#[cfg(feature = "lock_api")]
mod traits;

cfg_if::cfg_if! {
    if #[cfg(all(
        feature = "std",
        any(target_os = "linux", target_os = "android"),
        not(lock_core_no_futex)
    ))] {
        mod linux;
        use linux as system;
    } else {
        mod polling;
        use polling as system;
    }
}

pub use guards::{LwReadGuard, LwWriteGuard};
pub use owning::LwLock;
pub use raw::RawLwLock;
