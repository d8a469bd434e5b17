//! What is explored: shared memory, and what each thread does.

use crate::ops::Reg;

/// The lowest address of shared memory.
pub const SHARED_START: u64 = 0x10_0000;

pub struct Program {
    pub memory: Vec<Location>,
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

#[derive(Clone)]
pub enum Step {
    /// Calls a function by the C convention.
    Call {
        entry: usize,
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
        start: usize,
        end: usize,
        registers: Vec<(Reg, u64)>,
        observed: Vec<Reg>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    /// The thread's next result, of so many bits.
    Result(u32),
    /// The thread gives up unless the low `bits` are `success`.
    Outcome {
        success: u64,
        bits: u32,
    },
}
