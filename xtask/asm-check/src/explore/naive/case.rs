//! A program as text, and what the real search makes of it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Mutex;

use super::dialects::{BASE, Dialect, RESULTS};
use crate::explore::{Effort, Explorer, Knowledge, Outcome, Program, Rounds, Searched, Step};
use crate::image::{Code, Image, Pc, TEXT_START};
use crate::interpret::{Ground, Machine, Object};
use crate::isa::{Instruction, Reg};
use crate::memory_model::{Position, Rank};

const SHARED_START: u64 = 0x10_0000;
pub const WORD_SPACING: u64 = 8;

#[derive(Clone)]
pub struct Case {
    pub dialect: &'static Dialect,
    /// Each in pieces, any of which can be left out.
    pub routines: Vec<Vec<String>>,
    /// The routine that each thread runs.
    pub roles: Vec<usize>,
}

/// A load or a store. The ranks say what each load reads, and how the stores are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Made {
    pub position: Position,
    pub location: u16,
    pub is_store: bool,
    pub value: u64,
    pub rank: Rank,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub role: usize,
    /// None if it waits for ever.
    pub results: Option<Vec<Option<u64>>>,
    pub accesses: Vec<Made>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Execution {
    pub threads: Vec<Run>,
    /// By location.
    pub memory: Vec<u64>,
}

pub struct Subject<'a> {
    pub case: &'a Case,
    pub machine: &'a Machine<'a>,
    pub program: Program,
    /// Where each loop begins, and whether it is a wait.
    pub heads: Vec<(u64, bool)>,
}

impl Case {
    /// Where the labels start of loops that wait, and of those that give up.
    pub const WAIT: usize = 77_000;
    pub const ATTEMPT: usize = 88_000;

    pub fn assemble<T>(&self, with: impl FnOnce(&Subject) -> T) -> T {
        let (mut source, mut bounds, mut heads) = (String::new(), Vec::new(), Vec::new());
        let address = |before: &str| {
            TEXT_START + Instruction::WRITTEN_BYTES * before.matches(';').count() as u64
        };
        for routine in &self.routines {
            let start = address(&source);
            source.extend(routine.iter().map(|piece| format!("{piece}; ")));
            bounds.push([start, address(&source)].map(Pc::at));
            source += "nop; ";
        }
        source += "nop";
        for (at, _) in source.match_indices(": ") {
            let label: usize = source[..at].rsplit(' ').next().unwrap().parse().unwrap();
            if label >= Self::WAIT {
                heads.push((address(&source[..at]), label < Self::ATTEMPT));
            }
        }

        let run = |&role: &usize| {
            let ([start, end], observed) = (bounds[role], RESULTS.map(Reg).collect());
            vec![Step::Run { start, end, registers: vec![(BASE, SHARED_START)], observed }]
        };
        let area = SHARED_START..SHARED_START + 4 * WORD_SPACING;
        let words = Object { name: "words".into(), address: area.start, range: area.clone() };
        let ground = Ground { area, objects: vec![words], ..Ground::default() };
        let Dialect { model, instruction_set, .. } = *self.dialect;
        let program = Program::new(ground, self.roles.iter().map(run).collect(), model);
        let image = Image::from_text(instruction_set, false, &source);
        let code = Code::new(&image, &|_| None).unwrap();
        let machine = Machine::new(code, model.dependence(), Vec::new());
        with(&Subject { case: self, machine: &machine, program, heads })
    }

    fn execution(&self, outcome: &Outcome) -> Execution {
        let Outcome { tree, state, .. } = outcome;
        let run = |thread: usize| {
            let nodes = state.graph.nodes.iter().enumerate();
            let own = nodes.filter(|(_, node)| usize::from(node.thread) == thread);
            let mut accesses = Vec::from_iter(own.map(|(id, node)| Made {
                position: node.position,
                location: node.location,
                is_store: node.is_store,
                value: state.value(tree, id).bits,
                rank: node.rank,
            }));
            accesses.sort();
            let results = outcome.finished(thread).then(|| outcome.results(thread).to_vec());
            Run { role: self.roles[thread], results, accesses }
        };
        let memory = (0..tree.initial.len()).map(|at| state.last_value(tree, at as u16).bits);
        Execution { threads: outcome.threads().map(run).collect(), memory: memory.collect() }
    }

    /// Each with one piece left out.
    pub fn smaller(&self) -> impl Iterator<Item = Self> {
        self.routines.iter().enumerate().flat_map(move |(routine, pieces)| {
            (0..pieces.len()).map(move |piece| {
                let mut smaller = self.clone();
                smaller.routines[routine].remove(piece);
                smaller
            })
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, with threads that run {:?}", self.dialect.model, self.roles)?;
        let mut routines = self.routines.iter().enumerate();
        routines.try_for_each(|(role, pieces)| writeln!(f, "{role}:\t{}", pieces.join("\n\t")))
    }
}

impl Subject<'_> {
    pub fn unrolled(&self, jumps: u32) -> Program {
        Program { rounds: Rounds::Unrolled(jumps), ..self.program.clone() }
    }

    pub fn search(
        &self,
        program: &Program,
        knowledge: &Knowledge,
        effort: Effort,
    ) -> (BTreeSet<Execution>, Searched) {
        let (mut explorer, seen) =
            (Explorer::new(self.machine, effort), Mutex::new(BTreeSet::new()));
        explorer.knowledge = knowledge.clone();
        let case = self.case;
        let searched = explorer.search(program, &|outcome| {
            let execution = outcome.is_whole().then(|| case.execution(outcome));
            seen.lock().unwrap().extend(execution);
            false
        });
        assert!(searched.found.is_none(), "a fault in {}", self.case);
        (seen.into_inner().unwrap(), searched)
    }
}
