//! How a spinlock is waited for: spin, then sleep, then give up.
//!
//! A [`Policy`] holds the numbers, a [`Backoff`] follows one, and a [`Clock`] does the waiting.

mod backoff;
mod clock;
mod policy;
mod stuck;
mod thread;

pub use backoff::Backoff;
pub use clock::{Clock, SystemClock};
pub use policy::Policy;
pub use stuck::Stuck;
pub(crate) use thread::ThreadBackoff;
#[cfg(feature = "std")]
pub use thread::set_thread_policy;

/// What the wait loop does between attempts.
pub(crate) trait Waiter {
    /// Waits a little. False if the lock is stuck.
    fn wait(&mut self) -> bool;
    /// The lock looked free, and another thread took it first.
    fn lost_race(&mut self);
    /// Ends a wait that succeeded.
    fn acquired(&mut self);
}
