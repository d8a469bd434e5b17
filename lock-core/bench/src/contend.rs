//! Threads that take one lock over and over.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

use crate::experiments::Trial;
use crate::locks::{Data, Lock, OwnLine, Waiter};
use crate::results::Figures;
use crate::sample::{Sample, Tally};

/// What each thread does. A step is one multiply and add, through the stack.
#[derive(Clone, Copy)]
pub struct Loop {
    pub steps_inside: u32,
    pub steps_outside: u32,
    pub read_percent: u32,
}

pub fn run<L: Lock>(steps: Loop, trial: &Trial) -> Result<Figures> {
    let lock = Box::new(OwnLine(L::default()));
    let Loop { steps_inside, steps_outside, .. } = steps;
    // One acquisition in so many is timed, so that the clock costs little.
    let batch = if steps_inside + steps_outside == 0 { 251 } else { 31 };
    let sample = Sample::take(trial.threads, trial.length, |index, tally| {
        let mut thread = Thread {
            lock: &lock.0,
            steps,
            waiter: Waiter::new(trial.recipe),
            random: index as u32,
        };
        while !tally.is_time_up() {
            // The last of a batch: a thread's very first acquisition is not typical.
            for _ in 1..batch {
                thread.round(tally, || {});
            }
            let (asked, mut entered) = (Instant::now(), None);
            thread.round(tally, || entered = Some(Instant::now()));
            tally.waited(asked, entered.expect("the section ran"));
            tally.acquisitions += batch;
        }
        tally.attempts = thread.waiter.attempts;
    })?;
    Ok(sample.figures(lock.0.counter(), trial.cores)?)
}

struct Thread<'a, L> {
    lock: &'a L,
    steps: Loop,
    waiter: Waiter,
    random: u32,
}

impl<L: Lock> Thread<'_, L> {
    #[inline(always)]
    fn round(&mut self, tally: &mut Tally, on_entry: impl FnOnce()) {
        let Loop { steps_inside, steps_outside, read_percent } = self.steps;
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        if L::HAS_READERS && (u64::from(self.random) * 100) >> 32 < read_percent.into() {
            self.lock.read(&mut self.waiter, |data: &Data| {
                on_entry();
                let counter = data.counter;
                work(steps_inside);
                tally.faults += u64::from(counter != data.copy);
            });
        } else {
            self.lock.write(&mut self.waiter, |data: &mut Data| {
                on_entry();
                data.counter += 1;
                work(steps_inside);
                data.copy = data.counter;
            });
            tally.writes += 1;
        }
        work(steps_outside);
    }
}

/// Never inlined, so that every contender runs the same machine code.
#[inline(always)]
fn work(steps: u32) {
    #[inline(never)]
    fn run(steps: u32) {
        (0..steps).fold(1u32, |value, step| black_box(value.wrapping_mul(31).wrapping_add(step)));
    }
    if steps > 0 {
        run(steps);
    }
}
