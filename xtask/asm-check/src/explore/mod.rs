//! Finds every execution of a small program, within bounds.
//!
//! First each thread runs alone, with each load trying every value that another thread might
//! store; that gives its [`Trace`]s. Then [`search`] combines one trace per thread, in every way
//! that each location's loads and stores can be put in one order. A memory model judges those.

mod program;
mod run;
mod search;
mod stored;
mod trace;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

pub use program::{Counters, Location, Program, Returns, Step};
pub use run::Notes;
pub use search::{Atomicity, Candidate, Witness};
pub use trace::{Ending, Trace};

use self::run::Discovery;
use self::stored::Stored;
use crate::image::{Pc, Read};
use crate::interpret::{Assumption, Fault, MAX_THREADS, Machine};
use crate::memory_model::Event;
use crate::{MemoryModel, Refusal};

const MAX_WRITTEN_GLOBALS: usize = 16;

/// A program's threads, each run alone in every possible way.
pub struct Exploration {
    /// Its memory ends with the globals that the code stores to.
    pub program: Program,
    first_global: usize,
    /// By thread, shortest first.
    pub traces: Vec<Vec<Trace>>,
}

impl Exploration {
    pub fn new(machine: &Machine, program: Program, notes: &mut Notes) -> Result<Self, Refusal> {
        if program.threads.len() > MAX_THREADS {
            return Err(Refusal::Limit(MAX_THREADS, "threads"));
        }
        let (first_global, image) = (program.memory.len(), machine.code.image);
        let mut exploration = Self { program, first_global, traces: Vec::new() };
        while let Some(discovery) = exploration.run_threads(machine, notes)? {
            let Program { memory, unknown, .. } = &mut exploration.program;
            let (address, bytes) = match discovery {
                Discovery::Written(address, bytes) => (address, bytes),
                Discovery::Unknown(location) => {
                    unknown.push(memory.remove(location).range());
                    continue;
                }
            };
            let Read::Initial(initial) = image.read(address, bytes) else {
                unreachable!("only writable globals are written")
            };
            if exploration.written_globals().count() == MAX_WRITTEN_GLOBALS {
                return Err(Refusal::Limit(MAX_WRITTEN_GLOBALS, "globals that are stored to"));
            }
            notes.assumptions.insert(Assumption::Global(address));
            let name = image.global_name(address);
            exploration.program.memory.push(Location { name, address, bytes, initial });
        }
        exploration.check_partial_stores()?;
        Ok(exploration)
    }

    /// Stops at the first discovery about a global.
    fn run_threads(
        &mut self,
        machine: &Machine,
        notes: &mut Notes,
    ) -> Result<Option<Discovery>, Refusal> {
        let Self { program, traces, .. } = self;
        let mut stored = Stored::new(program.memory.len());
        *traces = vec![Vec::new(); program.threads.len()];
        let mut is_stale = vec![true; traces.len()];
        // Each round finds the values that take one more hand-over between threads, and an
        // execution has no more hand-overs than stores.
        for round in 0usize.. {
            for thread in 0..traces.len() {
                if std::mem::take(&mut is_stale[thread]) {
                    let run = run::run(machine, program, thread, &stored, notes)?;
                    if run.discovery.is_some() {
                        return Ok(run.discovery);
                    }
                    if stored.add(thread, run.stores) {
                        is_stale.fill(true);
                        is_stale[thread] = false;
                    }
                    traces[thread] = run.traces;
                }
            }
            let most_stores = |traces: &Vec<Trace>| traces.iter().map(|t| t.stores().count()).max();
            if !is_stale.contains(&true) || round >= traces.iter().filter_map(most_stores).sum() {
                break;
            }
        }
        Ok(None)
    }

    /// Adds the faults that some allowed execution has. A path alone may rest on impossible values.
    pub fn find_faults(
        &self,
        model: MemoryModel,
        found: &mut BTreeSet<(Pc, Fault)>,
    ) -> Result<(), Refusal> {
        let reduced = LazyCell::new(|| self.without_idling());
        for (suspect, traces) in self.traces.iter().enumerate() {
            let faults: BTreeSet<_> =
                traces.iter().filter_map(|trace| trace.fault.as_ref()).collect();
            for fault in faults {
                let keep = |thread, trace: &Trace| {
                    thread != suspect || trace.fault.as_ref() == Some(fault)
                };
                let allowed = |c: &Candidate| model.allows(&c.execution()).then_some(());
                if !found.contains(fault)
                    && reduced.search(Atomicity::Enforced, keep, allowed)?.is_some()
                {
                    found.insert(fault.clone());
                }
            }
        }
        Ok(())
    }

    pub fn written_globals(&self) -> impl Iterator<Item = u64> {
        let locations = self.program.memory[self.first_global..].iter().map(Location::range);
        locations.chain(self.program.unknown.iter().cloned()).map(|range| range.start)
    }

    /// The instructions that made an event.
    pub fn sites(&self) -> impl Iterator<Item = Pc> {
        self.traces.iter().flatten().flat_map(|trace| &trace.sites).flatten().copied()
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
        Self { program: self.program.clone(), first_global: self.first_global, traces }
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
