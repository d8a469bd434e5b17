//! What a lock, fence or atomic must guarantee, as small clients whose executions are all searched.

mod atomics;
mod client;
mod fences;
mod lock_core;
mod locks;
mod lw_lock;
mod report;

use std::collections::BTreeSet;

pub use self::client::Obligation;
pub(crate) use self::client::{Action, SUBJECT, Topic, call};
pub use self::fences::{FenceKind, of_fence};
pub use self::lock_core::{lock_core_opaque, of_lock_core};
pub use self::locks::{Acquire, Lock, of_lock};
pub(crate) use self::locks::{of_both_ways, word_bytes};
pub(crate) use self::report::Failure;
pub use self::report::{Assumptions, Report};
use crate::explore::{Atomicity, Candidate, Counters, Exploration, Notes};
use crate::image::{Code, Image, OpaqueCalls, Pc, Read, Survey, Sweep};
use crate::interpret::{self, Assumption, Machine};
use crate::isa::Op;
use crate::{MemoryModel, Refusal, Unsupported};

/// Code, and the machine that it runs on.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The code.
    pub image: &'a Image,
    /// What the machine may do with it.
    pub memory_model: MemoryModel,
    /// Which functions not to follow, by name.
    pub opaque: OpaqueCalls<'a>,
}

/// A walk of all that may run, whatever the globals hold.
pub(crate) fn survey<'a>(code: &'a Code<'a>) -> Survey<'a> {
    Survey {
        code,
        returns: interpret::may_return,
        follows_calls: true,
        sweep: Sweep::JumpTables,
        assumed: &|_, _| None,
    }
}

impl<'a> Subject<'a> {
    /// Where the functions start that these call.
    pub(crate) fn entries(&self, obligations: &[Obligation]) -> Result<Vec<Pc>, Refusal> {
        let symbols: BTreeSet<_> = obligations.iter().flat_map(Obligation::symbols).collect();
        self.image.entries(&Vec::from_iter(symbols))
    }

    /// For running these.
    pub(crate) fn machine(&self, obligations: &[Obligation]) -> Result<Machine<'a>, Refusal> {
        let code = Code::new(self.image, self.opaque)?;
        let flow = survey(&code).from(self.entries(obligations)?)?;
        let tested = survey(&code).feature_tests(&flow)?.flags.into_iter().map(|at| at..at + 1);
        let feature_flags = tested.chain(interpret::feature_variables(self.image)).collect();
        Ok(Machine { code, dependence: self.memory_model.dependence(), feature_flags })
    }

    /// Searches every execution of every obligation.
    pub fn check(&self, obligations: &[Obligation]) -> Report {
        self.search(obligations, |obligation, exploration| self.judge(obligation, exploration))
    }

    /// Searches them only for faults of the code itself.
    pub fn run(&self, obligations: &[Obligation]) -> Report {
        self.search(obligations, |_, _| Ok(None))
    }

    fn search(
        &self,
        obligations: &[Obligation],
        judge: impl Fn(&Obligation, &Exploration) -> Result<Option<Failure>, Refusal>,
    ) -> Report {
        let mut report = Report::default();
        let machine = match self.machine(obligations) {
            Ok(machine) => machine,
            Err(refusal) => return Report { refusal: Some(refusal), ..report },
        };
        for obligation in obligations {
            let mut attempt = |counters| {
                let exploration =
                    self.explore(&machine, obligation, counters, &mut report.notes)?;
                report.written_globals.extend(exploration.written_globals());
                exploration.find_faults(self.memory_model, &mut report.faults)?;
                let failure = judge(obligation, &exploration)?;
                Ok((failure, exploration.sites().collect()))
            };
            match attempt(Counters::Forgotten) {
                Ok((failure, sites)) => {
                    report.failures.extend(failure);
                    report.exercised.push(sites);
                }
                Err(refusal @ Refusal::Unsupported(..)) => {
                    // A fault in a loop's first rounds is real, even if the later ones cannot be followed.
                    let early = attempt(Counters::Kept).ok().and_then(|(failure, _)| failure);
                    report.failures.extend(early.filter(|failure| failure.witness.is_some()));
                    report.refusal.get_or_insert(refusal);
                }
                Err(refusal) => {
                    report.refusal.get_or_insert(refusal);
                    break;
                }
            }
        }
        if report.is_clean() {
            report.refusal = self.check_coverage(&machine, obligations, &report).err();
        }
        report
    }

    /// Models the object as 4-byte words, or as 8-byte ones if its code uses those.
    pub(crate) fn explore(
        &self,
        machine: &Machine,
        obligation: &Obligation,
        counters: Counters,
        notes: &mut Notes,
    ) -> Result<Exploration, Refusal> {
        let mut with_words_of =
            |bytes| Exploration::new(machine, obligation.program(machine, bytes, counters)?, notes);
        match with_words_of(4) {
            Err(Refusal::TooWide) => with_words_of(8),
            other => other,
        }
    }

    pub(crate) fn judge(
        &self,
        obligation: &Obligation,
        exploration: &Exploration,
    ) -> Result<Option<Failure>, Refusal> {
        let find = |exploration: &Exploration, wanted: &dyn Fn(&Candidate) -> bool| {
            let keep = |thread, trace: &_| obligation.keeps(thread, trace);
            exploration.search(Atomicity::Enforced, keep, |candidate| {
                (wanted(candidate) && self.memory_model.allows(&candidate.execution()))
                    .then(|| candidate.witness())
            })
        };
        let (message, witness) = match find(&exploration.without_idling(), &obligation.fault)? {
            Some(witness) => (obligation.fault_text.clone(), Some(witness)),
            None if find(exploration, &obligation.witness)?.is_some() => return Ok(None),
            None => {
                let text = obligation.witness_text;
                (format!("in no execution {text}, so this would hold vacuously"), None)
            }
        };
        let (obligation, topic) = (obligation.name.clone(), obligation.topic);
        Ok(Some(Failure { obligation, topic, message, witness }))
    }

    /// An atomic instruction that no client got to, such as one behind a spin count, is unchecked.
    /// One that only another value of a global leads to is outside what was assumed.
    fn check_coverage(
        &self,
        machine: &Machine,
        obligations: &[Obligation],
        report: &Report,
    ) -> Result<(), Refusal> {
        let assumed = |address, bytes| match self.image.read(address, bytes) {
            Read::Initial(value) if !report.written_globals.contains(&address) => {
                report.notes.assumptions.contains(&Assumption::Global(address)).then_some(value)
            }
            _ => None,
        };
        let code = &machine.code;
        let flow = Survey { assumed: &assumed, ..survey(code) }.from(self.entries(obligations)?)?;
        let is_unchecked = |pc: &Pc| {
            let ops = code.reached(*pc).ops();
            // In a thread's own memory it leaves no event.
            let has_run = report.notes.executed.contains(pc)
                && !ops.iter().any(|op| matches!(op, Op::Only(_)));
            ops.iter().any(Op::is_atomic)
                && !has_run
                && report.exercised.iter().all(|seen| !seen.contains(pc))
        };
        flow.reached()
            .find(is_unchecked)
            .map_or(Ok(()), |pc| Err(code.refuse(pc, Unsupported::Unreached)))
    }
}
