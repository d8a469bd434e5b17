//! The stages. Each turns a row's builds into an outcome, and prints nothing.

pub mod model;
pub mod rules;
pub mod snapshot;
pub mod test;

use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use asm_check::clients::Subject;
use asm_check::explain::Violation;
use asm_check::probes::Mismatch;
use lock_targets::Stage;

use crate::engine::{BuildFailure, Builder, Profile, TestRun};
use crate::results::{StageResult, Status};

/// What a stage found. A stage that could not check returns an error instead.
#[derive(Debug)]
pub struct Outcome {
    pub passed: bool,
    pub summary: String,
    pub detail: String,
    pub violations: Vec<Violation>,
}

impl Outcome {
    pub fn pass(summary: String) -> Self {
        Self { passed: true, ..Self::fail(summary, String::new()) }
    }

    pub fn fail(summary: String, detail: String) -> Self {
        Self { passed: false, summary, detail, violations: Vec::new() }
    }
}

pub fn run(
    stage: Stage,
    builder: &Builder,
    tests: &TestRun,
    earlier: &[StageResult],
) -> StageResult {
    let start = Instant::now();
    let pending = builder.row.pending.get(&stage);
    let is_unbuilt =
        earlier.iter().any(|done| done.name == Stage::Build && done.status != Status::Pass);
    let outcome = match pending {
        Some(reason) => Err(anyhow!("{reason}")),
        None if is_unbuilt => Err(anyhow!("there is no build")),
        None => check(stage, builder, tests),
    };
    StageResult { pending: pending.is_some(), ..conclude(stage, outcome, start) }
}

/// An error is a skip, unless it shows the code to be wrong.
pub fn conclude(stage: Stage, outcome: Result<Outcome>, start: Instant) -> StageResult {
    let (status, Outcome { summary, detail, violations, .. }) = match outcome {
        Ok(outcome) => (if outcome.passed { Status::Pass } else { Status::Fail }, outcome),
        Err(error) => {
            let is_failure = error.is::<BuildFailure>() || error.is::<Mismatch>();
            let text = format!("{error:#}");
            let (summary, detail) = text.split_once('\n').unwrap_or((&text, ""));
            let status = if is_failure { Status::Fail } else { Status::Skipped };
            (status, Outcome::fail(summary.to_owned(), detail.to_owned()))
        }
    };
    let seconds = start.elapsed().as_millis() as f64 / 1000.0;
    StageResult { name: stage, status, pending: false, seconds, summary, detail, violations }
}

/// The row's optimised code, with every probe in it.
pub fn subject<'a>(builder: &'a Builder) -> Result<Subject<'a>> {
    builder.row.subject(builder.probes()?).context("the row has no `instruction-set` yet")
}

fn check(stage: Stage, builder: &Builder, tests: &TestRun) -> Result<Outcome> {
    match stage {
        Stage::Build => {
            builder.libraries(Profile::Optimised)?;
            builder.build_tests()?;
            Ok(Outcome::pass("the library, probes and properties".to_owned()))
        }
        Stage::Test => test::check(builder, tests),
        Stage::Snapshot => snapshot::check(builder),
        Stage::Rules => rules::check(builder),
        Stage::Model => model::check(builder),
    }
}
