//! What is explored: the memory, and what each thread does.

use crate::MemoryModel;
use crate::image::Pc;
use crate::interpret::{Deed, Ground, ResultType};
use crate::isa::Reg;

#[derive(Clone)]
pub struct Program {
    pub ground: Ground,
    /// Those that the code creates come after these.
    pub threads: Vec<Vec<Step>>,
    /// Threads that differ only in their own memory have the same number here.
    pub roles: Vec<usize>,
    /// The one thread that runs, if it runs before any other and so shares nothing.
    pub alone: Option<usize>,
    /// The one that starts when all others have ended, and sees all that they did.
    pub closer: Option<usize>,
    /// Whether it is no fault if threads keep each other from their ends.
    pub may_wait: bool,
    /// Whether these are all the threads that there will be, and do not stand for any number.
    pub is_whole: bool,
    /// Whether a store-conditional may fail, and a wait return, for no reason.
    pub has_luck: bool,
    pub rounds: Rounds,
    pub axioms: Axioms,
}

impl Program {
    pub fn new(ground: Ground, threads: Vec<Vec<Step>>, model: MemoryModel) -> Self {
        let (roles, rounds) = ((0..threads.len()).collect(), Rounds::Understood(Rounds::MOST));
        Self {
            ground,
            threads,
            roles,
            alone: None,
            closer: None,
            may_wait: false,
            is_whole: false,
            has_luck: true,
            rounds,
            axioms: Axioms::Of(model),
        }
    }
}

/// What becomes of loops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounds {
    /// Idle rounds are dropped, and one loop may have so many that change shared memory.
    Understood(u32),
    /// A thread may jump back so often, whatever it does.
    Unrolled(u32),
}

impl Rounds {
    pub const MOST: u32 = 20;
}

/// Which executions count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axioms {
    Of(MemoryModel),
    /// All that are coherent, whatever the barriers say.
    Coherence {
        is_atomic: bool,
    },
}

#[derive(Clone)]
pub enum Step {
    /// Calls a function by the C convention.
    Call {
        entry: Pc,
        arguments: Vec<u64>,
        returns: Returns,
    },
    /// What it loads is the thread's next result.
    Do(Deed),
    /// A critical section starts. Its accesses are left to the search to imagine.
    Enter(Side),
    Leave,
    /// Runs from `start` until `end`, with no calling convention. Other registers start at 0, and
    /// the last values of `observed` are the thread's results.
    Run {
        start: Pc,
        end: Pc,
        registers: Vec<(Reg, u64)>,
        observed: Vec<Reg>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Exclusive,
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    /// The thread's next result, of so many bits.
    Result(u32),
    /// The same, of so many bytes, as the calling convention returns that type.
    Unsigned(u32),
    /// Unless it is `success`, the thread leaves out `skips` steps. It gives up if it has fewer.
    Outcome {
        success: u64,
        of: ResultType,
        skips: usize,
    },
}
