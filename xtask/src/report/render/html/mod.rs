//! One page that needs no other file, and runs no script.

mod assembly;
mod graph;

use std::collections::BTreeMap;

use anyhow::Result;
use asm_check::explain::Violation;
use minijinja::{Value, context};

use crate::report::Report;
use crate::report::trouble::{Likeness, as_on, likeness};
use crate::stages::results::{RowResult, StageResult, Verdict};

const TEMPLATES: [(&str, &str); 3] = [
    ("page", include_str!("../templates/page.html")),
    ("parts", include_str!("../templates/parts.html")),
    ("style", include_str!("../templates/page.css")),
];

pub fn render(report: &Report) -> Result<String> {
    let results = &report.results;
    let columns = results.columns();
    let mut first_rows = BTreeMap::new();
    for (row, stage) in results.stages() {
        for violation in &stage.violations {
            first_rows.entry(likeness(violation)).or_insert(row.name.as_str());
        }
    }
    let grid_row = |(index, row): (usize, &RowResult)| {
        let cells = Value::from_iter(
            columns
                .iter()
                .map(|&name| row.stage(name).map(|found| stage((index, row), found, &first_rows))),
        );
        let seconds: f64 = row.stages.iter().map(|stage| stage.seconds).sum();
        let seconds = format!("{seconds:.1}");
        context! { name => row.name, engine => row.engine, seed => row.seed, tools => row.tools, cells, seconds }
    };
    let verdict = match report.verdict() {
        Verdict::Passed => "pass",
        Verdict::Failed => "FAIL",
        Verdict::Unchecked => "SKIPPED",
    };
    let context = context! {
        verdict,
        totals => super::totals(report),
        problems => Value::from_iter(report.problems.iter().map(|problem| problem.message.as_str())),
        review => report.review,
        columns,
        rows => Value::from_iter(results.rows.iter().enumerate().map(grid_row)),
        groups => assembly::groups(results),
        benchmarks => report.benchmarks,
    };
    super::fill(&TEMPLATES, context)
}

/// `first_rows` say where each counterexample is drawn.
fn stage(
    (index, row): (usize, &RowResult),
    stage: &StageResult,
    first_rows: &BTreeMap<Likeness, &str>,
) -> Value {
    let draw = |violation: &Violation| {
        let earlier = Some(first_rows[&likeness(violation)]).filter(|first| *first != row.name);
        let counterexample = violation.counterexample.as_ref().filter(|_| earlier.is_none());
        context! {
            as_on => earlier.map(|first| as_on(first, violation)),
            obligation => violation.obligation,
            message => violation.message,
            graph => counterexample.map(graph::lay_out),
            advice => counterexample.map(|found| found.advice()).unwrap_or_default(),
        }
    };
    context! {
        id => format!("{}-{index}", stage.name),
        name => stage.name,
        label => stage.label(),
        summary => stage.summary,
        detail => stage.detail,
        violations => Value::from_iter(stage.violations.iter().map(draw)),
    }
}
