//! The stages. Each turns a row's builds into an outcome, and prints nothing.

pub mod snapshot;
mod test;

use std::time::Instant;

use anyhow::Result;
use lock_targets::Stage;

use crate::engine::{BuildFailure, Builder, Profile, TestRun};
use crate::results::{StageResult, Status};

/// What a stage found. A stage that could not check returns an error instead.
#[derive(Debug)]
pub struct Outcome {
    pub passed: bool,
    pub summary: String,
    pub detail: String,
}

impl Outcome {
    pub fn pass(summary: String) -> Self {
        Self { passed: true, summary, detail: String::new() }
    }

    pub fn fail(summary: String, detail: String) -> Self {
        Self { passed: false, summary, detail }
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
    let unbuilt =
        earlier.iter().any(|done| done.name == Stage::Build && done.status != Status::Pass);
    let (status, summary, detail) = match pending {
        Some(reason) => (Status::Skipped, reason.clone(), String::new()),
        None if unbuilt => (Status::Skipped, "there is no build".to_owned(), String::new()),
        None => match check(stage, builder, tests) {
            Ok(Outcome { passed, summary, detail }) => {
                (if passed { Status::Pass } else { Status::Fail }, summary, detail)
            }
            Err(error) => {
                let status =
                    if error.is::<BuildFailure>() { Status::Fail } else { Status::Skipped };
                let text = format!("{error:#}");
                let (summary, detail) = text.split_once('\n').unwrap_or((&text, ""));
                (status, summary.to_owned(), detail.to_owned())
            }
        },
    };
    let seconds = start.elapsed().as_millis() as f64 / 1000.0;
    StageResult { name: stage, status, pending: pending.is_some(), seconds, summary, detail }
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
        Stage::Rules | Stage::Model => anyhow::bail!("this stage does not exist yet"),
    }
}
