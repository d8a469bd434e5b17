//! Threads that do little but take one LWLock get more done in turns than together, even as
//! readers: each step of each moves the lock's cache line. So a thread that collides again right
//! after its last collision stays away for longer. Rare collisions cost nothing.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::wait::{Clock, SystemClock};

/// Less misses a run of collisions between distant cores; more takes real work for one.
const RIGHT_AFTER: Duration = Duration::from_nanos(300);
const FORGOTTEN: Duration = Duration::from_micros(500);
const LONGEST_PAUSE: u32 = 512;

std::thread_local! {
    /// The last pause, in spin delays, and when it ended.
    static LAST: Cell<Option<(u32, Instant)>> = const { Cell::new(None) };
}

pub fn give_way() {
    let now = Instant::now();
    let delays = next_pause(LAST.get().map(|(delays, ended)| (delays, now - ended)));
    SystemClock.pause(delays);
    LAST.set(Some((delays, if delays == 0 { now } else { Instant::now() })));
}

fn next_pause(last: Option<(u32, Duration)>) -> u32 {
    match last {
        Some((delays, ago)) if ago < RIGHT_AFTER => (4 * delays + 1).min(LONGEST_PAUSE),
        Some((delays, ago)) if ago < FORGOTTEN => delays * 7 / 8,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_run_of_collisions_makes_a_pause() {
        let after = |gap, first| (0..50).fold(first, |delays, _| next_pause(Some((delays, gap))));
        assert_eq!(after(Duration::from_nanos(100), 0), LONGEST_PAUSE);
        assert_eq!(after(Duration::from_micros(2), LONGEST_PAUSE), 0);
        assert_eq!(next_pause(Some((LONGEST_PAUSE, Duration::from_millis(1)))), 0);
    }

    #[test]
    fn a_pause_fades_from_one_limit_and_is_forgotten_at_the_other() {
        assert_eq!([RIGHT_AFTER, FORGOTTEN].map(|ago| next_pause(Some((80, ago)))), [70, 0]);
    }

    #[test]
    fn each_collision_is_remembered() {
        let start = Instant::now();
        give_way();
        assert!(LAST.get().is_some_and(|(delays, ended)| delays == 0 && ended >= start));
    }
}
