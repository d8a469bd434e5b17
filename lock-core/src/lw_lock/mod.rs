//! The sleeping reader-writer lock.

#[cfg(feature = "std")]
mod collisions;
mod futex;
mod guards;
mod owning;
mod protocol;
mod raw;

pub use guards::{LwReadGuard, LwWriteGuard};
pub use owning::LwLock;
pub use raw::RawLwLock;
