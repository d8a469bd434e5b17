//! How an obligation is written down.

use crate::Refusal;
use crate::explore::{Candidate, Counters, Location, Program, Returns, Step, Trace};
use crate::interpret::{Machine, lane_shift};

/// Two words of data, as locations.
pub const X: usize = 0;
pub const Y: usize = 1;
/// The first location of the lock or atomic under test.
pub const FIRST_SUBJECT_LOCATION: usize = 2;

// Where they lie in the client's memory.
const X_OFFSET: u64 = 0x1000;
const Y_OFFSET: u64 = 0x1100;
pub const SUBJECT_OFFSET: u64 = 0x1200;
const SUBJECT_BYTES: u64 = 32;
const MEMORY_BYTES: u64 = 0x10_0000;

pub const X_ADDRESS: Argument = Argument::Pointer(X_OFFSET);
/// The address of the lock or atomic under test.
pub const SUBJECT: Argument = Argument::Pointer(SUBJECT_OFFSET);

#[derive(Clone, Copy)]
pub enum Argument {
    Number(u64),
    /// Into the client's memory.
    Pointer(u64),
}

/// What an obligation is about, where that matters to its users.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    General,
    /// That a thread which is alone can take the lock.
    FreeLock,
    /// What the compiler did with inlined copies of other probes.
    Inlining,
}

#[derive(Clone)]
pub enum Action {
    Call {
        symbol: String,
        arguments: Vec<Argument>,
        returns: Returns,
    },
    Load(usize),
    Store(usize, u64),
    /// A full barrier that is right by definition.
    Fence,
}

pub fn call(symbol: &str, arguments: &[Argument], returns: Returns) -> Action {
    Action::Call { symbol: symbol.to_owned(), arguments: arguments.to_vec(), returns }
}

type Condition = Box<dyn Fn(&Candidate) -> bool + Send + Sync>;

/// A client, what must never happen to it, and what must be possible.
pub struct Obligation {
    /// Such as "tas: mutual exclusion".
    pub name: String,
    threads: Vec<Vec<Action>>,
    /// The threads that need not get to their end.
    may_stop: Vec<usize>,
    /// The object's first bytes, as a value and its size. The rest start as 0.
    initial: (u64, u32),
    pub(crate) fault: Condition,
    pub(crate) fault_text: String,
    /// Shows that the client really gets where the fault could be.
    pub(crate) witness: Condition,
    pub(crate) witness_text: &'static str,
    pub(crate) topic: Topic,
}

impl Obligation {
    /// By default all threads must get to their end, and it must be possible that they do.
    pub(crate) fn never(
        name: String,
        threads: Vec<Vec<Action>>,
        fault_text: impl Into<String>,
        fault: impl Fn(&Candidate) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            threads,
            may_stop: Vec::new(),
            initial: (0, 4),
            fault: Box::new(fault),
            fault_text: fault_text.into(),
            witness: Box::new(|candidate| candidate.traces.iter().all(|trace| trace.finished())),
            witness_text: "does every thread get to its end",
            topic: Topic::General,
        }
    }

    pub(crate) fn may_stop(self, threads: &[usize]) -> Self {
        Self { may_stop: threads.to_vec(), ..self }
    }

    pub(crate) fn starting_at(self, value: u64, bytes: u32) -> Self {
        Self { initial: (value, bytes), ..self }
    }

    pub(crate) fn about(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    /// `witness_text` completes "in no execution".
    pub(crate) fn shown_by(
        self,
        witness_text: &'static str,
        witness: impl Fn(&Candidate) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { witness: Box::new(witness), witness_text, ..self }
    }

    pub(crate) fn keeps(&self, thread: usize, trace: &Trace) -> bool {
        trace.finished() || self.may_stop.contains(&thread)
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = &str> {
        self.threads.iter().flatten().filter_map(|action| match action {
            Action::Call { symbol, .. } => Some(symbol.as_str()),
            _ => None,
        })
    }

    pub(crate) fn program(
        &self,
        machine: &Machine,
        word_bytes: u32,
        counters: Counters,
    ) -> Result<Program, Refusal> {
        let (image, start) = (machine.code.image, machine.client_memory());
        let is_big_endian = image.header().is_big_endian;
        let data = |name: &str, offset| Location {
            name: name.to_owned(),
            address: start + offset,
            bytes: 4,
            initial: 0,
        };
        let (value, size) = self.initial;
        let initial = |offset: u64| {
            let byte = |at: u64| (value >> lane_shift(at, 1, size, is_big_endian)) & 0xff;
            let within = (offset..offset + u64::from(word_bytes)).filter(|&at| at < size.into());
            within.map(|at| byte(at) << lane_shift(at - offset, 1, word_bytes, is_big_endian)).sum()
        };
        let word = |offset| Location {
            name: if offset == 0 { "word".to_owned() } else { format!("word+{offset}") },
            address: start + SUBJECT_OFFSET + offset,
            bytes: word_bytes,
            initial: initial(offset),
        };
        let words = (0..SUBJECT_BYTES).step_by(word_bytes as usize).map(word);
        let step = |action: &Action| {
            Ok(match action.clone() {
                Action::Call { symbol, arguments, returns } => {
                    let word = |argument| match argument {
                        Argument::Number(number) => number,
                        Argument::Pointer(offset) => start + offset,
                    };
                    let arguments = arguments.into_iter().map(word).collect();
                    Step::Call { entry: image.entries(&[&symbol])?[0], arguments, returns }
                }
                Action::Load(location) => Step::Load(location),
                Action::Store(location, value) => Step::Store(location, value),
                Action::Fence => Step::Fence,
            })
        };
        let calls_code = |actions: &&Vec<Action>| {
            actions.iter().any(|action| matches!(action, Action::Call { .. }))
        };
        Ok(Program {
            memory: [data("x", X_OFFSET), data("y", Y_OFFSET)].into_iter().chain(words).collect(),
            unknown: Vec::new(),
            surroundings: start..start + MEMORY_BYTES,
            is_big_endian,
            threads: self
                .threads
                .iter()
                .map(|actions| actions.iter().map(step).collect())
                .collect::<Result<_, _>>()?,
            retries: if self.threads.iter().filter(calls_code).count() > 2 { 1 } else { 2 },
            counters,
        })
    }
}
