//! What each round of a loop adds to its counters, and for how long the rounds stay alike.

use super::frozen::Comparison;
use crate::interpret::{Local, Stack, Thread, Value};

/// Where a 32-bit or 64-bit number wraps, signed or not.
const EDGES: [i128; 6] = [-1, 1 << 31, 1 << 32, 1 << 63, (1 << 64) - (1 << 31) - 1, 1 << 64];

/// A number that each round adds the same to.
#[derive(Clone, Copy)]
struct Line {
    latest: u64,
    step: i64,
}

impl Line {
    fn through(earlier: u64, latest: u64) -> Self {
        Self { latest, step: latest.wrapping_sub(earlier) as i64 }
    }

    fn after(self, rounds: u64) -> u64 {
        self.latest.wrapping_add((self.step as u64).wrapping_mul(rounds))
    }

    /// For how many rounds it stays on its side of something else that moves.
    fn room(self, other: i128, others_step: i64) -> u64 {
        let gap = i128::from(self.latest) - other;
        match i128::from(self.step) - i128::from(others_step) {
            0 => u64::MAX,
            step if gap.signum() == step.signum() => u64::MAX,
            step => ((gap.abs() - 1).max(0) / step.abs()) as u64,
        }
    }
}

pub struct Stride {
    /// All that changes. One that does not move evenly has no line.
    locals: Vec<(Local, Option<Line>)>,
    comparisons: Vec<[Line; 2]>,
}

impl Stride {
    /// From the thread at three starts of a round, and what the rounds between them compared.
    pub fn of(
        [first, second, third]: [&Thread; 3],
        [earlier, later]: [&[Comparison]; 2],
        stack: &Stack,
    ) -> Option<Self> {
        let line =
            |before: Value, now: Value| Some(Line::through(before.known(64)?, now.known(64)?));
        let changes = |before: &Thread, now: &Thread| {
            let changes = now.locals.changes(&before.locals, stack).into_iter();
            let real = changes.filter(|(_, before, now)| before.knowledge() != now.knowledge());
            Vec::from_iter(real.map(|(local, before, now)| (local, line(before, now))))
        };
        let (before, mut locals) = (changes(first, second), changes(second, third));
        for (local, line) in &mut locals {
            let step = before.iter().find(|(other, _)| other == local).and_then(|it| it.1);
            *line = line.filter(|line| step.is_some_and(|before| before.step == line.step));
        }
        let pairs = earlier.iter().zip(later);
        let comparisons = pairs.map(|(a, b)| [0, 1].map(|side| Line::through(a[side], b[side])));
        (earlier.len() == later.len() && locals.iter().any(|(_, line)| line.is_some()))
            .then(|| Self { locals, comparisons: comparisons.collect() })
    }

    /// How many more rounds compare alike, if all goes on evenly.
    pub fn room(&self) -> u64 {
        let rooms = self.comparisons.iter().flat_map(|&[a, b]| {
            let edges = EDGES.into_iter().flat_map(move |edge| [a.room(edge, 0), b.room(edge, 0)]);
            edges.chain([a.room(b.latest.into(), b.step)])
        });
        rooms.min().unwrap_or(u64::MAX)
    }

    /// `thread`, so many rounds on.
    pub fn apply(&self, thread: &Thread, stack: &Stack, rounds: u64) -> Thread {
        let mut thread = thread.clone();
        for &(local, line) in &self.locals {
            let value = line.map_or(Value::UNKNOWN, |line| line.after(rounds).into());
            thread.locals.set(local, stack, value);
        }
        thread
    }

    /// Whether it foretells what the round of this number compared. The next one is 1.
    pub fn foretells(&self, round: u64, compared: &[Comparison]) -> bool {
        let foretold = self.comparisons.iter().map(|pair| pair.map(|line| line.after(round)));
        foretold.eq(compared.iter().copied())
    }
}
