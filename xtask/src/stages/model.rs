//! Checks the probes against the row's memory model.

use anyhow::Result;
use asm_check::MemoryModel;
use asm_check::obligations::{self, Report};

use super::Outcome;
use crate::engine::Builder;

/// One fault breaks many obligations in the same way.
const COUNTEREXAMPLES_SHOWN: usize = 2;

pub fn check(builder: &Builder) -> Result<Outcome> {
    let (subject, obligations) = (super::subject(builder)?, obligations::of_lock_core());
    Ok(outcome(subject.check(&obligations)?, obligations.len(), subject.memory_model))
}

pub fn outcome(report: Report, total: usize, model: MemoryModel) -> Outcome {
    if report.violations.is_empty() {
        let opaque = Vec::from_iter(report.opaque_calls).join(", ");
        let detail = if opaque.is_empty() {
            opaque
        } else {
            format!("opaque, giving no ordering: {opaque}")
        };
        return Outcome { detail, ..Outcome::pass(format!("{total} obligations hold on {model}")) };
    }
    let (shown, others) =
        report.violations.split_at(COUNTEREXAMPLES_SHOWN.min(report.violations.len()));
    let mut detail: String = shown.iter().map(|violation| format!("{violation}\n")).collect();
    detail.extend(others.iter().map(|violation| format!("also fails: {}\n", violation.obligation)));
    let summary = format!("{} of {total} obligations fail on {model}", report.violations.len());
    Outcome { violations: report.violations, ..Outcome::fail(summary, detail) }
}
