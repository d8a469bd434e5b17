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
        #[cfg(feature = "std")]
        self.report_if_panicking();
        panic!("{self}")
    }

    /// A panic allocates before it prints. If the allocator's own lock is the stuck one, that comes
    /// back here, and the second panic aborts with neither message.
    #[cfg(feature = "std")]
    #[inline(never)]
    fn report_if_panicking(self) {
        use std::io::Write;

        if std::thread::panicking() {
            _ = writeln!(std::io::stderr(), "{self}");
        }
    }
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stuck spinlock at {}", self.location)
    }
}

impl core::error::Error for Stuck {}
