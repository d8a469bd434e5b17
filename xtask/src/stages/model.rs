//! Checks the probes against the row's memory model.

use anyhow::Result;
use asm_check::MemoryModel;
use asm_check::clients::{self, Assumptions};
use asm_check::explain::Verdict;

use super::Outcome;
use crate::engine::Builder;

/// One fault breaks many obligations in the same way.
const COUNTEREXAMPLES_SHOWN: usize = 2;

pub fn check(builder: &Builder) -> Result<Outcome> {
    let (subject, obligations) = (super::subject(builder)?, clients::of_lock_core());
    let verdict = Verdict::of(
        &subject,
        builder.row.rules().as_ref(),
        obligations.len(),
        subject.check(&obligations),
    );
    outcome(verdict, subject.memory_model)
}

pub fn outcome(verdict: Verdict, model: MemoryModel) -> Result<Outcome> {
    let (total, violations) = (verdict.obligations, verdict.violations?);
    if violations.is_empty() {
        let detail = assumed(verdict.assumptions).join("\n");
        return Ok(Outcome {
            detail,
            ..Outcome::pass(format!("{total} obligations hold on {model}"))
        });
    }
    let (shown, others) = violations.split_at(COUNTEREXAMPLES_SHOWN.min(violations.len()));
    let mut detail: String = shown.iter().map(|violation| format!("{violation}\n")).collect();
    detail.extend(others.iter().map(|violation| format!("also fails: {}\n", violation.obligation)));
    // The fault may lie in one of them.
    let opaque = Default::default();
    detail += &assumed(Assumptions { opaque, ..verdict.assumptions }).join("\n");
    let summary = format!("{} of {total} obligations fail on {model}", violations.len());
    Ok(Outcome { violations, ..Outcome::fail(summary, detail) })
}

fn assumed(
    Assumptions { opaque, contracts, globals, features, unreached, unfinished, bounds }: Assumptions,
) -> Vec<String> {
    let kinds = [
        ("opaque, giving no ordering", opaque),
        ("not in the file, and taken to keep their contracts", contracts),
        ("taken to start as the file has them", globals),
        ("taken to say what the CPU has, and tried both ways", features),
        ("with atomic instructions that no client reaches, and so not judged", unreached),
        ("searched only in part, as extras", unfinished),
    ];
    let present = kinds.into_iter().filter(|(_, names)| !names.is_empty());
    let named =
        present.map(|(what, names)| format!("{what}: {}", Vec::from_iter(names).join(", ")));
    named.chain(bounds.into_iter().map(|bound| format!("assumed: {bound}"))).collect()
}
