//! Finds every execution of a small program, within bounds.
//!
//! First each thread runs alone, with each load trying every value that another thread might
//! store; that gives its [`Trace`]s. Then [`search`] combines one trace per thread, in every way
//! that each location's loads and stores can be put in one order. A memory model judges those.

mod code;
mod machine;
mod program;
mod search;
mod stack;
mod stored;
mod trace;
mod value;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

pub use code::{Code, Opaque, OpaqueCalls};
pub use program::{Counters, Location, Program, Returns, SHARED_START, Step};
pub use search::{Atomicity, Candidate};
pub use stack::lane_shift;
pub use trace::{Ending, Event, Kind, Site, Trace};

use self::stored::Stored;
use crate::Refusal;

pub const MAX_THREADS: usize = 8;

/// A program's threads, each run alone in every possible way.
pub struct Exploration<'a> {
    pub program: &'a Program,
    /// By thread, shortest first.
    pub traces: Vec<Vec<Trace>>,
    /// The functions that were called and not followed.
    pub opaque_calls: BTreeSet<String>,
}

impl<'a> Exploration<'a> {
    pub fn new(code: &Code, program: &'a Program) -> Result<Self, Refusal> {
        if program.threads.len() > MAX_THREADS {
            return Err(Refusal::Limit(MAX_THREADS, "threads"));
        }
        let mut stored = Stored::new(program.memory.len());
        let mut traces = vec![Vec::new(); program.threads.len()];
        let mut opaque_calls = BTreeSet::new();
        let mut is_stale = vec![true; traces.len()];
        // Each round finds the values that take one more hand-over between threads, and an
        // execution has no more hand-overs than stores.
        for round in 0usize.. {
            for thread in 0..traces.len() {
                if std::mem::take(&mut is_stale[thread]) {
                    let run = machine::run(code, program, thread, &stored)?;
                    if stored.add(thread, run.stores) {
                        is_stale.fill(true);
                        is_stale[thread] = false;
                    }
                    traces[thread] = run.traces;
                    opaque_calls.extend(run.opaque_calls);
                }
            }
            let most_stores = |traces: &Vec<Trace>| traces.iter().map(|t| t.stores().count()).max();
            if !is_stale.contains(&true) || round >= traces.iter().filter_map(most_stores).sum() {
                break;
            }
        }
        let exploration = Self { program, traces, opaque_calls };
        exploration.check_partial_stores()?;
        Ok(exploration)
    }

    /// Only the traces that can show a fault. Loads and fences just add constraints, so a path
    /// with an idle round more allows nothing that the shorter one does not. Nor does another copy
    /// of an unrolled loop, which has the same shape.
    pub fn without_idling(&self) -> Self {
        let reduce = |traces: &Vec<Trace>| {
            let (all, mut seen): (FxHashSet<_>, _) =
                (traces.iter().map(Trace::shape).collect(), FxHashSet::default());
            let is_least = |trace: &&Trace| {
                trace.ending == Ending::Waiting
                    || trace.shape().without_idle_runs().all(|shorter| !all.contains(&shorter))
            };
            let shortened = |trace: &Trace| match trace.ending {
                Ending::Waiting => trace.without_idle_end(),
                _ => trace.clone(),
            };
            traces
                .iter()
                .filter(is_least)
                .map(shortened)
                .filter(|trace| seen.insert(trace.shape()))
                .collect()
        };
        // A lone thread's idling is itself the fault.
        let traces = if self.traces.len() > 1 {
            self.traces.iter().map(reduce).collect()
        } else {
            self.traces.clone()
        };
        Self { program: self.program, traces, opaque_calls: BTreeSet::new() }
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.traces.iter().flatten().flat_map(|trace| &trace.events)
    }

    /// A store to part of a word is taken to leave the rest at its initial value. That holds only
    /// if no store changes the rest.
    fn check_partial_stores(&self) -> Result<(), Refusal> {
        for (index, location) in self.program.memory.iter().enumerate() {
            let stores =
                || self.events().filter(|event| event.is_store() && event.location == index);
            let changed = stores().fold(0, |bits, store| bits | (store.value ^ location.initial));
            if stores().any(|store| changed & !store.lanes != 0) {
                return Err(Refusal::MixedSizes(location.name.clone()));
            }
        }
        Ok(())
    }
}
