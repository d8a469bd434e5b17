//! What a lock, fence or atomic must guarantee, as small clients whose executions are all searched.

mod atomics;
mod client;
mod fences;
mod lock_core;
mod locks;
mod lw_lock;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::client::Obligation;
pub(crate) use self::client::{Action, SUBJECT, call};
pub use self::fences::{FenceKind, of_fence};
pub use self::lock_core::{lock_core_opaque, of_lock_core};
pub use self::locks::{Acquire, Lock, of_lock};
pub(crate) use self::locks::{of_both_ways, word_bytes};
use crate::explore::{Atomicity, Candidate, Code, Counters, Exploration, Site};
pub use crate::explore::{Opaque, OpaqueCalls};
use crate::listing::Listing;
use crate::ops::{Marks, Op};
use crate::{Counterexample, InstructionSet, MemoryModel, Refusal};

/// Code, and the machine that it runs on.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The code.
    pub listing: &'a Listing,
    /// How to read it.
    pub instruction_set: InstructionSet,
    /// What the machine may do with it.
    pub memory_model: MemoryModel,
    /// The machine's byte order.
    pub is_big_endian: bool,
    /// Which functions not to follow, by name.
    pub opaque: OpaqueCalls<'a>,
}

/// An obligation that does not hold.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Violation {
    /// The obligation's name.
    pub obligation: String,
    /// What goes wrong, in a sentence.
    pub message: String,
    /// Absent if the trouble is that nothing can happen at all.
    pub counterexample: Option<Counterexample>,
}

impl Violation {
    /// Whether an execution shows it, and it is not just that the obligation is vacuous.
    pub fn is_shown(&self) -> bool {
        self.counterexample.is_some()
    }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}: {}", self.obligation, self.message)?;
        self.counterexample.iter().try_for_each(|counterexample| counterexample.fmt(f))
    }
}

/// The outcome of checking some obligations.
#[derive(Default)]
pub struct Report {
    /// In the obligations' order.
    pub violations: Vec<Violation>,
    /// The functions that were called and not followed.
    pub opaque_calls: BTreeSet<String>,
    /// By obligation, the instructions that it saw access or order memory.
    pub(crate) exercised: Vec<BTreeSet<usize>>,
}

impl Subject<'_> {
    pub(crate) fn code(&self) -> Code<'_> {
        let mut code = Code::new(self.listing, self.instruction_set);
        (code.dependence, code.opaque) = (self.memory_model.dependence(), self.opaque);
        code
    }

    /// Searches every execution of every obligation.
    pub fn check(&self, obligations: &[Obligation]) -> Result<Report, Refusal> {
        let (code, mut report, mut refusal) = (self.code(), Report::default(), None);
        for obligation in obligations {
            let explored = self.explore(&code, obligation, Counters::Forgotten, |exploration| {
                report.violations.extend(self.judge(obligation, exploration)?);
                report.opaque_calls.extend(exploration.opaque_calls.iter().cloned());
                let index =
                    |site| if let Site::Instruction(index) = site { Some(index) } else { None };
                report
                    .exercised
                    .push(exploration.events().filter_map(|event| index(event.site)).collect());
                Ok(())
            });
            if let Err(unsupported @ Refusal::Unsupported { .. }) = explored {
                // A fault in a loop's first rounds is real, even if the later ones cannot be followed.
                let judge = |exploration: &Exploration| self.judge(obligation, exploration);
                let found = self.explore(&code, obligation, Counters::Kept, judge);
                report.violations.extend(found.ok().flatten().filter(Violation::is_shown));
                refusal.get_or_insert(unsupported);
            } else {
                explored?;
            }
        }
        match refusal {
            Some(refusal) if !report.violations.iter().any(Violation::is_shown) => Err(refusal),
            _ if report.violations.is_empty() => {
                self.check_coverage(&code, obligations, &report).map(|()| report)
            }
            _ => Ok(report),
        }
    }

    /// Models the object as 4-byte words, or as 8-byte ones if its code uses those.
    pub(crate) fn explore<R>(
        &self,
        code: &Code,
        obligation: &Obligation,
        counters: Counters,
        then: impl FnOnce(&Exploration) -> Result<R, Refusal>,
    ) -> Result<R, Refusal> {
        let program = |bytes| obligation.program(self, bytes, counters);
        let (narrow, wide) = (program(4)?, program(8)?);
        match Exploration::new(code, &narrow) {
            Err(Refusal::TooWide) => then(&Exploration::new(code, &wide)?),
            other => then(&other?),
        }
    }

    pub(crate) fn judge(
        &self,
        obligation: &Obligation,
        exploration: &Exploration,
    ) -> Result<Option<Violation>, Refusal> {
        let find = |exploration: &Exploration, wanted: &dyn Fn(&Candidate) -> bool| {
            let keep = |thread, trace: &_| obligation.keeps(thread, trace);
            exploration.search(Atomicity::Enforced, keep, |candidate| {
                (wanted(candidate) && self.memory_model.allows(&candidate.execution())).then(|| {
                    Counterexample::new(
                        self.listing,
                        self.memory_model,
                        exploration.program,
                        candidate,
                    )
                })
            })
        };
        let (message, counterexample) =
            match find(&exploration.without_idling(), &obligation.fault)? {
                Some(counterexample) => (obligation.fault_text.clone(), Some(counterexample)),
                None if find(exploration, &obligation.witness)?.is_some() => return Ok(None),
                None => (
                    format!(
                        "in no execution {}, so this would hold vacuously",
                        obligation.witness_text
                    ),
                    None,
                ),
            };
        Ok(Some(Violation { obligation: obligation.name.clone(), message, counterexample }))
    }

    /// An atomic instruction that no client got to, such as one behind a spin count, is unchecked.
    fn check_coverage(
        &self,
        code: &Code,
        obligations: &[Obligation],
        report: &Report,
    ) -> Result<(), Refusal> {
        let entries = obligations
            .iter()
            .flat_map(Obligation::symbols)
            .filter_map(|name| self.listing.entry(name));
        let is_atomic = |op: &Op| {
            matches!(op, Op::Update { .. })
                || op.access().is_some_and(|a| a.marks.contains(Marks::EXCLUSIVE))
        };
        let is_unchecked = |index: &usize| {
            code.ops(*index).iter().any(is_atomic)
                && report.exercised.iter().all(|seen| !seen.contains(index))
        };
        match code.reachable(entries).into_iter().find(is_unchecked) {
            Some(index) => Err(self
                .listing
                .refuse(index, "an atomic instruction lies beyond the bound on loops")),
            None => Ok(()),
        }
    }
}
