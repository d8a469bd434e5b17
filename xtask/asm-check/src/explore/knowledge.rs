//! What a search takes for granted about a program. When a thread shows any of it to be wrong,
//! that is put right and the search starts again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Program;
use crate::image::Pc;
use crate::interpret::{Hidden, Local};

/// What a loop's variable is taken to be, from the boldest to the most careful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// No later step depends on what it holds when a round starts.
    Dead,
    Live,
    /// It changes by itself as the thread waits, so a round may start with any value.
    Counter,
    /// A counter whose value has to be known, as an address's has.
    Exact,
}

/// A register or a place in a thread's own memory that changes from round to round.
#[derive(Clone)]
pub struct Variable {
    pub head: Pc,
    pub local: Local,
    pub role: Role,
}

/// An instruction that a jump goes back to.
#[derive(Clone, Default)]
pub struct Head {
    pub variables: Vec<u16>,
    /// Whether a counter was found in a round that loads.
    pub counts_attempts: bool,
    /// Whether that is tested before the first load, so that the first round must keep its value.
    pub is_tested_first: bool,
    /// Whether its counters soon end it.
    is_short: bool,
}

/// This holds for every client of the same code.
#[derive(Clone, Default)]
pub struct Loops {
    pub heads: FxHashMap<Pc, Head>,
    variables: Vec<Variable>,
    /// The variable for the status of each wait that may return early.
    pub statuses: FxHashMap<Pc, u16>,
}

/// This holds for one client, and is harmless for another.
#[derive(Clone, Default)]
pub struct Sharing {
    /// The bytes whose accesses are events, lowest first. No access covers only part of one.
    pub locations: Vec<Range<u64>>,
    /// For each thread that the code creates: its creator, and how many that had created before.
    pub spawns: Vec<(usize, usize)>,
    /// Where each block of the heap starts, and the furthest that it ends.
    pub blocks: FxHashMap<u64, u64>,
}

#[derive(Clone, Default)]
pub struct Knowledge {
    pub loops: Loops,
    pub sharing: Sharing,
}

#[derive(Clone, Debug)]
pub enum Lesson {
    Head(Pc),
    Dead(Pc, Vec<Local>),
    Role(u16, Role),
    Counters {
        variables: Vec<u16>,
        counts_attempts: bool,
        is_short: bool,
    },
    TestedFirst(Pc),
    Status(Pc),
    /// Each of these is accessed at once.
    Shared(Vec<Range<u64>>),
    Spawn(usize, usize),
    Block(Range<u64>),
}

impl Loops {
    /// They count from 1.
    pub fn variable(&self, id: u16) -> &Variable {
        &self.variables[usize::from(id) - 1]
    }

    pub fn find(&self, head: &Head, local: Local) -> Option<u16> {
        head.variables.iter().copied().find(|&id| self.variable(id).local == local)
    }

    /// Has those of these loops that are short run in full. Returns whether any was not before.
    pub fn unroll_short(&mut self, is_meant: impl Fn(Pc) -> bool) -> bool {
        let counters = self.variables.iter_mut().filter(|variable| {
            variable.role == Role::Counter
                && is_meant(variable.head)
                && self.heads[&variable.head].is_short
        });
        counters.map(|counter| counter.role = Role::Exact).count() > 0
    }

    fn add(&mut self, head: Pc, local: Local) -> u16 {
        self.variables.push(Variable { head, local, role: Role::Dead });
        self.variables.len() as u16
    }

    /// Returns its loop.
    fn raise(&mut self, id: u16, role: Role) -> Pc {
        let variable = &mut self.variables[usize::from(id) - 1];
        variable.role = role.max(variable.role);
        variable.head
    }
}

impl Sharing {
    /// The locations that overlap `range`.
    pub fn within(&self, range: &Range<u64>) -> Range<usize> {
        let first = self.locations.partition_point(|location| location.end <= range.start);
        first..self.locations.partition_point(|location| location.start < range.end)
    }

    pub fn overlapping(&self, range: &Range<u64>) -> &[Range<u64>] {
        &self.locations[self.within(range)]
    }

    /// Whether a store there is a call's, such as a wake, and so no part of an idle round.
    pub fn is_for_calls(&self, location: u16) -> bool {
        Hidden::at(self.locations[usize::from(location)].start)
            .is_some_and(|(hidden, _)| !matches!(hidden, Hidden::Event(_)))
    }

    /// Whether some locations make up just `range`.
    pub fn tile(&self, range: &Range<u64>) -> bool {
        let mut locations = self.overlapping(range).iter();
        let end =
            locations.try_fold(range.start, |at, next| (next.start == at).then_some(next.end));
        end == Some(range.end)
    }

    fn add(&mut self, range: Range<u64>) {
        let overlapping = self.within(&range);
        let all = self.locations[overlapping.clone()].iter().chain([&range]);
        let mut bounds = Vec::from_iter(all.flat_map(|piece| [piece.start, piece.end]));
        bounds.sort_unstable();
        bounds.dedup();
        self.locations.splice(overlapping, bounds.windows(2).map(|two| two[0]..two[1]));
    }
}

impl Knowledge {
    /// With those that the code creates.
    pub fn threads(&self, program: &Program) -> usize {
        program.threads.len() + self.sharing.spawns.len()
    }

    pub fn learn(&mut self, lesson: Lesson) {
        let Self { loops, sharing } = self;
        match lesson {
            Lesson::Head(head) => drop(loops.heads.entry(head).or_default()),
            Lesson::Dead(head, locals) => {
                for local in locals {
                    let id = loops.add(head, local);
                    loops.heads.entry(head).or_default().variables.push(id);
                }
            }
            Lesson::Role(id, role) => {
                let head = loops.raise(id, role);
                if role == Role::Exact {
                    // Or else the loop would seem to have no end.
                    loops.unroll_short(|other| other == head);
                }
            }
            Lesson::Counters { variables, counts_attempts, is_short } => {
                for id in variables {
                    let head = loops.raise(id, Role::Counter);
                    let head = loops.heads.entry(head).or_default();
                    head.counts_attempts |= counts_attempts;
                    head.is_short |= is_short;
                }
            }
            Lesson::TestedFirst(head) => {
                loops.heads.entry(head).or_default().is_tested_first = true
            }
            Lesson::Status(site) => {
                let id = loops.add(site, Local::Status);
                loops.statuses.insert(site, id);
            }
            Lesson::Shared(ranges) => ranges.into_iter().for_each(|range| sharing.add(range)),
            Lesson::Block(block) => drop(sharing.blocks.insert(block.start, block.end)),
            Lesson::Spawn(creator, earlier) => sharing.spawns.push((creator, earlier)),
        }
    }
}
