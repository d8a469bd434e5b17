//! How a spinlock is waited for: spin, then sleep, then give up.
//!
//! A [`Policy`] holds the numbers, a [`Backoff`] follows one, and a [`Clock`] does the waiting.

mod backoff;
mod clock;
mod deadline;
mod policy;
mod stuck;
mod thread;
mod timed;

pub use backoff::Backoff;
pub use clock::{Clock, SystemClock};
pub(crate) use deadline::Deadline;
#[cfg(all(feature = "lock_api", feature = "std"))]
pub(crate) use deadline::time_until;
pub use policy::Policy;
pub use stuck::Stuck;
pub(crate) use thread::ThreadBackoff;
#[cfg(feature = "std")]
pub use thread::set_thread_policy;
pub(crate) use timed::TimedBackoff;

/// What the wait loop does between attempts.
pub(crate) trait Waiter {
    /// Waits a little. False if it is time to give up.
    fn wait(&mut self) -> bool;
    /// The lock looked free, and another thread took it first.
    fn lost_race(&mut self);
    /// Ends a wait that succeeded.
    fn acquired(&mut self);
}

/// A caller may take a lock between a call that failed and its look at `errno`.
#[cfg(lock_core_clock)]
#[inline]
pub(crate) fn keeping_errno<R>(system_call: impl FnOnce() -> R) -> R {
    #[cfg(unix)]
    let before = errno::errno();
    let result = system_call();
    #[cfg(unix)]
    errno::set_errno(before);
    result
}
