//! Words what the search found, for someone who has to mend the code.

mod counterexample;
mod narrate;
mod places;
mod reordering;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::counterexample::{AccessKind, Counterexample, Edge, EdgeKind, Mend, Node};
use crate::Refusal;
use crate::clients::{Assumptions, Failure, Progress, Report, Subject};
use crate::rules::Rules;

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

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.obligation, self.message)?;
        self.counterexample.iter().try_for_each(|counterexample| counterexample.fmt(f))
    }
}

/// What the memory model says of some obligations.
pub struct Verdict {
    /// How many there were.
    pub obligations: usize,
    /// In their order; or why there is no telling.
    pub violations: Result<Vec<Violation>, Doubt>,
    /// How much was searched.
    pub progress: Progress,
    /// What it rests on.
    pub assumptions: Assumptions,
}

/// Why the obligations are not known to hold, though no execution breaks one.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Doubt {
    /// Some could not be searched.
    #[error(transparent)]
    Refused(Refusal),
    /// Some execution cannot go on. `rules` reports that.
    #[error("not judged, since the code breaks a rule when it runs")]
    Faulty,
    /// This one's client never gets where the fault could be.
    #[error("{}: {}", .0.obligation, .0.message)]
    Vacuous(Violation),
}

impl Verdict {
    /// A new violation that an execution shows stands, whatever else could not be done. An
    /// obligation that held vacuously shows that the code was not understood, not that it is wrong.
    /// With `rules`, a mend is one that their CPU can run.
    pub fn of(
        subject: &Subject,
        rules: Option<&Rules>,
        obligations: usize,
        report: &Report,
    ) -> Self {
        let explain = |Failure { obligation, message, witness, .. }: &Failure| Violation {
            obligation: obligation.clone(),
            message: message.clone(),
            counterexample: (witness.as_ref())
                .and_then(|witness| narrate::counterexample(subject, rules, witness)),
        };
        let (shown, vacuous): (Vec<_>, Vec<_>) =
            report.failures.iter().partition(|failure| failure.witness.is_some());
        let violations = match (&report.refusal, vacuous.first()) {
            _ if shown.iter().any(|failure| !failure.is_tolerated) => Ok(shown),
            _ if !report.faults.is_empty() => Err(Doubt::Faulty),
            (Some(refusal), _) => Err(Doubt::Refused(refusal.clone())),
            (None, Some(first)) => Err(Doubt::Vacuous(explain(first))),
            (None, None) => Ok(shown),
        };
        Self {
            obligations,
            violations: violations.map(|all| all.into_iter().map(explain).collect()),
            progress: report.progress,
            assumptions: report.assumptions(subject.image),
        }
    }
}
