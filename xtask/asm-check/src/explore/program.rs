//! What is explored: shared memory, and what each thread does.

use std::ops::Range;

use crate::image::Pc;
use crate::interpret::ResultType;
use crate::isa::Reg;

#[derive(Clone)]
pub struct Program {
    pub memory: Vec<Location>,
    /// An access here that is to no location may be right, and is refused.
    pub surroundings: Range<u64>,
    /// The globals that may hold anything.
    pub unknown: Vec<Range<u64>>,
    pub is_big_endian: bool,
    pub threads: Vec<Vec<Step>>,
    /// How often one call may go round a loop again, all its loops together.
    pub retries: u32,
    pub counters: Counters,
}

/// What becomes of a value that changes each time round a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counters {
    Kept,
    /// It becomes unknown, so that what follows many rounds is reached.
    Forgotten,
}

/// A word of shared memory.
#[derive(Clone)]
pub struct Location {
    pub name: String,
    pub address: u64,
    pub bytes: u32,
    pub initial: u64,
}

impl Location {
    pub fn range(&self) -> Range<u64> {
        self.address..self.address + u64::from(self.bytes)
    }
}

#[derive(Clone)]
pub enum Step {
    /// Calls a function by the C convention.
    Call {
        entry: Pc,
        arguments: Vec<u64>,
        returns: Returns,
    },
    /// Loads a location, as the thread's next result.
    Load(usize),
    Store(usize, u64),
    /// A full barrier that is right by definition.
    Fence,
    /// Runs from `start` until `end`, with no calling convention. Other registers start at 0, and
    /// the last values of `observed` are the thread's results.
    Run {
        start: Pc,
        end: Pc,
        registers: Vec<(Reg, u64)>,
        observed: Vec<Reg>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    /// The thread's next result, of so many bits.
    Result(u32),
    /// The thread gives up unless it is `success`.
    Outcome {
        success: u64,
        of: ResultType,
    },
}
