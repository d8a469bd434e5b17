//! Finds what in an execution is no plain interleaving, and the pairs that a barrier must order.

use std::collections::VecDeque;

use crate::MemoryModel;
use crate::explore::Transfer;
use crate::memory_model::{Orders, Placed};

/// An access, by its thread and its place among that thread's acts.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub thread: usize,
    pub index: usize,
    pub transfer: &'a Transfer,
}

impl Access<'_> {
    pub fn is_store(&self) -> bool {
        self.transfer.event().is_store
    }

    /// Whether `holds` for the ranks of two pieces at one location.
    fn ranks(&self, other: &Self, holds: impl Fn(u16, u16) -> bool) -> bool {
        self.transfer.pieces.iter().any(|(own, rank)| {
            other
                .transfer
                .pieces
                .iter()
                .any(|(their, later)| own.location == their.location && holds(*rank, *later))
        })
    }

    pub fn is_read_by(&self, load: &Self) -> bool {
        self.is_store() && self.ranks(load, |store, load| store + 1 == load)
    }

    /// Whether it comes before `other` in the order of some location.
    pub fn precedes(&self, other: &Self) -> bool {
        self.ranks(other, |own, later| own < later)
    }

    pub fn is_before_in_thread(&self, other: &Self) -> bool {
        self.thread == other.thread && self.index < other.index
    }
}

/// As edges. One through data that a section is imagined to hold is the one that matters.
pub fn shortest_cycle(accesses: &[Access]) -> Vec<(usize, usize)> {
    let leads = |from: &Access, to: &Access| {
        from.is_before_in_thread(to) || from.thread != to.thread && from.precedes(to)
    };
    let sources =
        |to| Vec::from_iter((0..accesses.len()).filter(|&from| leads(&accesses[from], to)));
    let sources = Vec::from_iter(accesses.iter().map(sources));
    let through = |start: usize| {
        let (mut next, mut queue) = (vec![None; accesses.len()], VecDeque::from([start]));
        while let Some(node) = queue.pop_front() {
            for &source in &sources[node] {
                if next[source].is_none() {
                    next[source] = Some(node);
                    queue.push_back(source);
                }
            }
        }
        let onwards =
            |&(_, node): &(usize, usize)| Some((node, next[node]?)).filter(|_| node != start);
        Some(std::iter::successors(Some((start, next[start]?)), onwards).collect::<Vec<_>>())
    };
    let cycles = (0..accesses.len()).filter_map(through);
    cycles
        .min_by_key(|cycle| (!accesses[cycle[0].0].transfer.bytes.is_empty(), cycle.len()))
        .unwrap_or_default()
}

/// A fence in each of a cycle's `pairs` rules the execution out. These are the ones that it takes.
pub fn unordered(
    model: MemoryModel,
    accesses: &[Access],
    mut pairs: Vec<(usize, usize)>,
) -> Vec<(usize, usize)> {
    for pair in pairs.clone() {
        let mut fenced = Vec::new();
        for access in accesses {
            for (event, rank) in &access.transfer.pieces {
                let mut event = event.clone();
                for later in
                    pairs.iter().filter(|&&other| other != pair).map(|&(_, later)| &accesses[later])
                {
                    if later.thread == access.thread && later.index <= access.index {
                        event.barriers.fence(later.transfer.event().position, Orders::all());
                    }
                }
                fenced.push((event, access.thread as u8, *rank));
            }
        }
        let placed = fenced.iter().map(|(event, thread, rank)| Placed {
            event,
            thread: *thread,
            rank: *rank,
        });
        if model.allows(placed.collect()).is_ok_and(|is_allowed| !is_allowed) {
            pairs.retain(|&other| other != pair);
        }
    }
    pairs
}
