use core::fmt;
use core::panic::Location;

/// A spinlock stayed held for longer than the [`Policy`](super::Policy) allows. Its holder has
/// died, is deadlocked, or is the waiter itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stuck {
    location: &'static Location<'static>,
}

impl Stuck {
    #[inline]
    pub(crate) fn at(location: &'static Location<'static>) -> Self {
        Self { location }
    }

    /// Where the lock was asked for.
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    pub(crate) fn panic(self) -> ! {
        panic!("{self}")
    }
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stuck spinlock at {}", self.location)
    }
}

impl core::error::Error for Stuck {}
