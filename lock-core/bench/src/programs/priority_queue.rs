//! A simulation's future events. A request takes the earliest, works out when it comes again, and
//! hands that in with the next request.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Program, Worker};
use crate::locks::Lock;

const EVENTS: u64 = 16_384;
const STAGES: usize = 32;

type Time = u64;

pub struct Events(BinaryHeap<Reverse<Time>>);

impl Default for Events {
    fn default() -> Self {
        Self((0..EVENTS).map(|event| Reverse(event * STAGES as Time)).collect())
    }
}

impl Events {
    #[inline(never)]
    fn exchange(&mut self, later: Option<Time>) -> Option<Time> {
        self.0.extend(later.map(Reverse));
        self.0.pop().map(|Reverse(time)| time)
    }
}

impl Program for Events {
    type Own = Option<Time>;

    fn serve(worker: &mut Worker<impl Lock<Self>>, later: &mut Option<Time>) -> bool {
        let now = worker.write(|events| events.exchange(*later));
        worker.tally.faults += u64::from(now.is_none());
        let draws = std::array::from_fn(|_| worker.random_below(u32::MAX));
        *later = now.map(|now| now + delay(&draws));
        true
    }
}

/// Each stage takes an exponentially distributed time.
#[inline(never)]
fn delay(draws: &[u32; STAGES]) -> Time {
    let stage = |&draw: &u32| -(1.0 - f64::from(draw) / f64::from(u32::MAX)).ln();
    (draws.iter().map(stage).sum::<f64>() * EVENTS as f64) as Time
}
