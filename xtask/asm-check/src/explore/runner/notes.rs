//! What runs have come across, on any path.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::image::{Pc, Settled};
use crate::interpret::Assumption;

#[derive(Default)]
pub struct Notes {
    pub assumptions: BTreeSet<Assumption>,
    pub executed: FxHashSet<Pc>,
    /// The same in order, if it is asked for. Only a thread that runs alone has one.
    pub route: Option<Vec<Pc>>,
    /// The instructions that made an event, or ordered some.
    pub exercised: FxHashSet<Pc>,
    /// Whether some access covered several locations.
    pub has_pieces: bool,
    /// Whether one of those was not aligned, and was still taken to be single-copy atomic.
    pub has_misaligned: bool,
    /// The loops that could not be run on their counters' real values for as long as they may wait.
    pub unfollowed_waits: BTreeSet<Pc>,
    /// Whether control can get from one instruction of a function to another.
    pub leads_to: FxHashMap<(Pc, Pc), bool>,
    /// Which way each condition went, if memory that no thread stores to always decided it so.
    conditions: Constants<bool>,
    /// The same, for where each jump went.
    jumps: Constants<u64>,
}

/// By instruction, a value if it has only ever had that one.
#[derive(Default)]
struct Constants<T>(FxHashMap<Pc, Option<T>>);

impl<T: Copy + PartialEq> Constants<T> {
    fn note(&mut self, site: Pc, value: Option<T>) {
        let known = self.0.entry(site).or_insert(value);
        *known = known.filter(|_| *known == value);
    }

    fn get(&self, site: Pc) -> Option<T> {
        *self.0.get(&site)?
    }

    fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(site, value)| self.note(site, value));
    }
}

impl Notes {
    pub fn note_condition(&mut self, site: Pc, settled: Option<bool>) {
        self.conditions.note(site, settled);
    }

    pub fn note_jump(&mut self, site: Pc, settled: Option<u64>) {
        self.jumps.note(site, settled);
    }

    pub fn settled(&self, site: Pc) -> Settled {
        Settled { condition: self.conditions.get(site), target: self.jumps.get(site) }
    }

    pub fn absorb(&mut self, other: Self) {
        self.assumptions.extend(other.assumptions);
        self.has_pieces |= other.has_pieces;
        self.has_misaligned |= other.has_misaligned;
        self.unfollowed_waits.extend(other.unfollowed_waits);
        self.executed.extend(other.executed);
        self.exercised.extend(other.exercised);
        self.conditions.absorb(other.conditions);
        self.jumps.absorb(other.jumps);
    }
}
