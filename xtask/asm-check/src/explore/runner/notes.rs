//! What runs have come across, on any path.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::image::Pc;
use crate::interpret::Assumption;

#[derive(Default)]
pub struct Notes {
    pub assumptions: BTreeSet<Assumption>,
    pub executed: FxHashSet<Pc>,
    /// The instructions that made an event, or ordered some.
    pub exercised: FxHashSet<Pc>,
    /// Whether some access covered several locations.
    pub has_pieces: bool,
    /// Whether one of those was not aligned, and was still taken to be single-copy atomic.
    pub has_misaligned: bool,
    /// Which way each condition went, if memory that no thread stores to always decided it so.
    settled: FxHashMap<Pc, Option<bool>>,
}

impl Notes {
    pub fn note_condition(&mut self, site: Pc, settled: Option<bool>) {
        let known = self.settled.entry(site).or_insert(settled);
        *known = known.filter(|_| *known == settled);
    }

    pub fn settled(&self, site: Pc) -> Option<bool> {
        *self.settled.get(&site)?
    }

    pub fn absorb(&mut self, other: Self) {
        self.assumptions.extend(other.assumptions);
        self.has_pieces |= other.has_pieces;
        self.has_misaligned |= other.has_misaligned;
        self.executed.extend(other.executed);
        self.exercised.extend(other.exercised);
        other.settled.into_iter().for_each(|(site, settled)| self.note_condition(site, settled));
    }
}
