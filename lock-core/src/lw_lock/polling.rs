//! Sleeping on a word with no futex. Windows's `WaitOnAddress` does not work between processes,
//! and macOS's equivalent is recent.

use core::time::Duration;

use super::protocol::Nap;
use crate::atomic::{Atomic, Mode};
use crate::wait::{Backoff, Policy};

const POLLING: Policy =
    Policy::POSTGRES.spins(0, 0).sleeps(Duration::from_micros(50), Duration::from_millis(2));

pub fn sleep<M: Mode>(word: &Atomic<u32, M>, expected: u32, nap: Nap) -> bool {
    let mut backoff = Backoff::new(POLLING.stuck_after(Duration::from_nanos(nap.get().into())));
    while word.read() == expected && backoff.wait().is_ok() {}
    false
}

pub fn wake<M: Mode>(_word: &Atomic<u32, M>, _at_most: i32) -> bool {
    false
}
