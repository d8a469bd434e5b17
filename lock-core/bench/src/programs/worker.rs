//! One thread of a program: its random numbers, and its counted and timed turns at the lock.

use std::time::Instant;

use crate::experiments::Trial;
use crate::locks::{Lock, Waiter};
use crate::sample::Tally;

/// So that the clock costs little.
const TIMED_ONE_IN: u32 = 61;

pub struct Worker<'a, L> {
    pub index: usize,
    pub threads: usize,
    pub tally: &'a mut Tally,
    lock: &'a L,
    waiter: Waiter,
    random: fastrand::Rng,
    turns_to_timing: u32,
}

impl<'a, L> Worker<'a, L> {
    pub fn new(lock: &'a L, trial: &Trial, index: usize, tally: &'a mut Tally) -> Self {
        Self {
            index,
            threads: trial.threads,
            tally,
            lock,
            waiter: Waiter::new(trial.recipe),
            random: fastrand::Rng::with_seed(index as u64),
            turns_to_timing: TIMED_ONE_IN,
        }
    }

    pub fn finish(self) {
        self.tally.attempts = self.waiter.attempts;
    }

    #[inline]
    pub fn random_below(&mut self, limit: u32) -> u32 {
        self.random.u32(..limit)
    }

    #[inline]
    pub fn write<T, R>(&mut self, section: impl FnOnce(&mut T) -> R) -> R
    where
        L: Lock<T>,
    {
        self.tally.writes += 1;
        let asked = self.start_turn();
        let (times, result) = self.lock.write(&mut self.waiter, |data| {
            data.counter += 1;
            let entered = (with_entry(asked), section(&mut data.value));
            data.copy = data.counter;
            entered
        });
        self.end_turn(times);
        result
    }

    #[inline]
    pub fn read<T, R>(&mut self, section: impl FnOnce(&T) -> R) -> R
    where
        L: Lock<T>,
    {
        let asked = self.start_turn();
        let (times, result) = self.lock.read(&mut self.waiter, |data| {
            self.tally.faults += u64::from(data.counter != data.copy);
            (with_entry(asked), section(&data.value))
        });
        self.end_turn(times);
        result
    }

    #[inline]
    fn start_turn(&mut self) -> Option<Instant> {
        self.turns_to_timing -= 1;
        (self.turns_to_timing == 0).then(Instant::now)
    }

    #[inline]
    fn end_turn(&mut self, times: Option<(Instant, Instant)>) {
        if let Some((asked, entered)) = times {
            self.tally.waited(asked, entered);
            self.turns_to_timing = TIMED_ONE_IN;
        }
    }
}

#[inline]
fn with_entry(asked: Option<Instant>) -> Option<(Instant, Instant)> {
    asked.map(|asked| (asked, Instant::now()))
}
