//! Finds every execution of a small program that a memory model allows.
//!
//! [`runner`] runs a thread up to its next question, such as what a load reads. [`tree`] keeps
//! each thread's questions and answers, and [`search`] builds execution graphs from those.
//! `docs/search.md` argues why nothing is missed.

mod alone;
mod detours;
mod endurance;
mod knowledge;
#[cfg(test)]
mod naive;
mod outcome;
mod program;
mod question;
mod runner;
mod search;
mod tree;

pub use self::alone::{call, repeat};
use self::knowledge::Lesson;
pub use self::knowledge::{Knowledge, Loops, Sharing};
pub use self::outcome::{Act, Doing, Outcome, Trace, Transfer, Witness};
pub use self::program::{Axioms, Program, Returns, Rounds, Side, Step};
use self::question::Answer;
pub use self::question::Ending;
pub use self::runner::{CANCELLING_ROUNDS, Notes};
use self::search::Stop;
pub use self::search::{Breach, Visitor};
use self::tree::{Gardener, Interruption, Tree};
use crate::image::Pc;
use crate::interpret::{Fault, Machine};
use crate::memory_model::MAX_THREADS;
use crate::{Refusal, Unsupported};

const MAX_LESSONS: usize = 2000;
/// What a loop that cannot be followed to its end is given, to show a violation in.
const FEW_ROUNDS: u32 = 2;
const FEW_STEPS: u64 = 1 << 21;

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Each adds an event or a choice to a graph.
    pub steps: u64,
    /// The whole ones that it has judged.
    pub executions: u64,
}

/// What one search may spend.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// How many threads a long one uses.
    pub cores: usize,
    /// Beyond these it refuses.
    pub most_steps: u64,
    /// Called often during a long one.
    pub show: &'a (dyn Fn(Progress) + Sync),
}

impl Default for Effort<'_> {
    fn default() -> Self {
        Self { cores: 1, most_steps: 500_000_000, show: &|_| {} }
    }
}

/// What is remarkable about an execution.
#[derive(Clone, Debug)]
pub enum Finding {
    /// The visitor asked for it.
    Wanted,
    Fault(Pc, Fault),
    Breach(Breach),
}

#[derive(Default)]
pub struct Searched {
    pub found: Option<(Finding, Witness)>,
    /// Why there may be executions that it did not see.
    pub refusal: Option<Refusal>,
    /// Whether a wait was cut short, whose rounds change memory and change it back.
    pub has_cut_wait: bool,
    pub progress: Progress,
}

/// Runs programs on one machine, and keeps what it learns from them.
pub struct Explorer<'a> {
    pub machine: &'a Machine<'a>,
    pub effort: Effort<'a>,
    pub knowledge: Knowledge,
    pub notes: Notes,
    endured: endurance::Memo,
}

impl<'a> Explorer<'a> {
    pub fn new(machine: &'a Machine<'a>, effort: Effort<'a>) -> Self {
        let (knowledge, notes, endured) = Default::default();
        Self { machine, effort, knowledge, notes, endured }
    }

    /// Stops at the first execution that has a fault, or that `visit` asks for. It may visit an
    /// execution more than once.
    pub fn search(&mut self, program: &Program, visit: Visitor) -> Searched {
        let searched = self.search_with_counters(program, self.effort, visit);
        if searched.found.is_none() || !program.is_whole {
            return searched;
        }
        // It may rest on a value that a counter never has.
        let mut loops = self.knowledge.loops.clone();
        if !loops.unroll_short(|_| true) {
            return searched;
        }
        std::mem::swap(&mut self.knowledge.loops, &mut loops);
        let most_steps = FEW_STEPS.min(self.effort.most_steps);
        let exact = self.search_with_counters(program, Effort { most_steps, ..self.effort }, visit);
        self.knowledge.loops = loops;
        if exact.found.is_none() && exact.refusal.is_some() { searched } else { exact }
    }

    fn search_with_counters(
        &mut self,
        program: &Program,
        effort: Effort,
        visit: Visitor,
    ) -> Searched {
        let (mut searched, bound) = self.search_within(program, effort, visit);
        let Some(site) = bound.filter(|_| matches!(program.rounds, Rounds::Understood(_))) else {
            return searched;
        };
        if searched.found.is_none() {
            let short = Program { rounds: Rounds::Understood(FEW_ROUNDS), ..program.clone() };
            searched =
                self.search_within(&short, Effort { most_steps: FEW_STEPS, ..effort }, visit).0;
        }
        Searched {
            refusal: Some(self.machine.code.refuse(site, Unsupported::Restless)),
            ..searched
        }
    }

    fn learn(&mut self, program: &Program, lesson: Lesson, thread: usize, answers: &[Answer]) {
        let mut next = Some(lesson);
        while let Some(lesson) = next.take() {
            // The answers would be to other questions now.
            let is_of_memory =
                matches!(lesson, Lesson::Shared(_) | Lesson::Spawn(..) | Lesson::Block(_));
            if let Lesson::Head(_) = lesson {
                self.endured = endurance::Memo::default();
            }
            self.knowledge.learn(lesson);
            if !is_of_memory {
                let tree = &Tree::new(self.machine, program, &self.knowledge, &self.endured);
                let mut gardener =
                    Gardener { tree, machine: self.machine, notes: Notes::default() };
                if let Err(Interruption::Learn(lesson, ..)) = gardener.rehearse(thread, answers) {
                    next = Some(lesson);
                }
            }
        }
    }

    /// With a loop that reached its bound.
    fn search_within(
        &mut self,
        program: &Program,
        effort: Effort,
        visit: Visitor,
    ) -> (Searched, Option<Pc>) {
        let refused = |refusal| (Searched { refusal: Some(refusal), ..Searched::default() }, None);
        if program.threads.len() > MAX_THREADS {
            return refused(Refusal::Limit(MAX_THREADS, "threads"));
        }
        for _ in 0..MAX_LESSONS {
            let tree = Tree::new(self.machine, program, &self.knowledge, &self.endured);
            let (stop, caveats, progress) =
                search::explore(&tree, self.machine, visit, effort, &mut self.notes);
            drop(tree);
            let mut searched = Searched {
                found: None,
                refusal: caveats.refusal,
                has_cut_wait: caveats.has_cut_wait,
                progress,
            };
            match stop {
                Some(Stop::Interrupted(Interruption::Learn(lesson, thread, answers))) => {
                    self.learn(program, lesson, thread, &answers);
                    continue;
                }
                Some(Stop::Interrupted(Interruption::Refused(refusal))) => {
                    searched.refusal = searched.refusal.or(Some(refusal))
                }
                Some(Stop::Found(finding, witness)) => searched.found = Some((finding, *witness)),
                None => {}
            }
            return (searched, caveats.bound);
        }
        refused(Refusal::Limit(MAX_LESSONS, "shared locations, loops and their variables"))
    }
}
