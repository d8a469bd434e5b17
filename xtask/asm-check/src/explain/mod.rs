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
#[derive(Debug, thiserror::Error)]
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
    /// A violation that an execution shows stands, whatever else could not be done.
    /// With `rules`, a mend is one that their CPU can run.
    pub fn of(
        subject: &Subject,
        rules: Option<&Rules>,
        obligations: usize,
        report: Report,
    ) -> Self {
        let (assumptions, progress) = (report.assumptions(subject.image), report.progress);
        let is_shown = report.failures.iter().any(|failure| failure.witness.is_some());
        let explain = |Failure { obligation, message, witness, .. }| {
            let counterexample =
                witness.and_then(|witness| narrate::counterexample(subject, rules, &witness));
            Violation { obligation, message, counterexample }
        };
        let violations = match report.refusal {
            _ if !is_shown && !report.faults.is_empty() => Err(Doubt::Faulty),
            Some(refusal) if !is_shown => Err(Doubt::Refused(refusal)),
            _ => Ok(report.failures.into_iter().map(explain).collect()),
        };
        Self { obligations, violations, progress, assumptions }
    }

    /// With only the violations that an execution shows. If there are just others, it is in doubt.
    pub(crate) fn doubting_the_vacuous(self) -> Self {
        let shown = |all: Vec<Violation>| {
            let (shown, vacuous): (Vec<_>, Vec<_>) =
                all.into_iter().partition(|v| v.counterexample.is_some());
            match vacuous.into_iter().next() {
                Some(first) if shown.is_empty() => Err(Doubt::Vacuous(first)),
                _ => Ok(shown),
            }
        };
        Self { violations: self.violations.and_then(shown), ..self }
    }
}
