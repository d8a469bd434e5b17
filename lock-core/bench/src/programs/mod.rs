//! Small programs that do real work, under their lock and between their turns at it.

mod hash_map;
mod index;
mod log;
mod priority_queue;
mod queue;
mod worker;

use anyhow::Result;

use self::worker::Worker;
use crate::experiments::Trial;
use crate::locks::{Lock, OwnLine, Value};
use crate::results::Figures;
use crate::sample::Sample;

#[derive(Clone, Copy)]
pub enum Which {
    HashMap,
    Queue,
    PriorityQueue,
    IndexWithFewWrites,
    IndexWithManyWrites,
    Log,
}

/// What the threads share. Its work is never inlined, so that every contender runs the same
/// machine code.
trait Program: Value {
    /// What a thread keeps from one request to the next.
    type Own: Default;

    /// False if there was nothing to do.
    fn serve(worker: &mut Worker<impl Lock<Self>>, own: &mut Self::Own) -> bool;
}

pub fn run<L: Lock>(which: Which, trial: &Trial) -> Result<Figures> {
    let run = match which {
        Which::HashMap => run_program::<L, hash_map::Sessions>,
        Which::Queue => run_program::<L, queue::Queue>,
        Which::PriorityQueue => run_program::<L, priority_queue::Events>,
        Which::IndexWithFewWrites => run_program::<L, index::Index<5>>,
        Which::IndexWithManyWrites => run_program::<L, index::Index<400>>,
        Which::Log => run_program::<L, log::Log>,
    };
    run(trial)
}

fn run_program<L: Lock, P: Program>(trial: &Trial) -> Result<Figures> {
    let lock = Box::new(OwnLine(L::Around::<P>::default()));
    let sample = Sample::take(trial.threads, trial.length, |index, tally| {
        let (mut worker, mut own) = (Worker::new(&lock.0, trial, index, tally), Default::default());
        while !worker.tally.is_time_up() {
            worker.tally.acquisitions += u64::from(P::serve(&mut worker, &mut own));
        }
        worker.finish();
    })?;
    Ok(sample.figures(lock.0.counter(), trial.cores)?)
}

/// FNV-1a.
#[inline(never)]
fn checksum(bytes: &[u8]) -> u64 {
    let step = |sum: u64, &byte: &u8| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}
