use core::time::Duration;

/// The two ways to let time pass. Implement it to count waits, to fake them in a test, or to
/// sleep on a kernel that `std` does not know.
pub trait Clock {
    /// Stays on the CPU for `delays` spin delays.
    #[inline]
    fn pause(&mut self, delays: u32) {
        for _ in 0..delays {
            crate::spin_delay();
            // Some backends have no delay, and the empty loop would be optimised away.
            crate::fence::compiler();
        }
    }

    /// Leaves the CPU for at least `duration`.
    fn sleep(&mut self, duration: Duration);
}

/// Sleeps with `std::thread::sleep`.
///
/// Without `std` there is no clock, so it pauses for one spin delay per nanosecond instead, and
/// sleeps and the stuck limit are only as exact as that guess.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

impl Clock for SystemClock {
    fn sleep(&mut self, duration: Duration) {
        #[cfg(feature = "std")]
        std::thread::sleep(duration);
        #[cfg(not(feature = "std"))]
        for _ in 0..duration.as_micros() {
            self.pause(1000);
        }
    }
}
