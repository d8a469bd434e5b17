//! The stages that did not pass. What several rows share is spelled out for the first only.

use std::collections::BTreeMap;

use asm_check::explain::Violation;

use crate::stages::results::{Results, RowResult, StageResult, Status};

pub struct Trouble<'a> {
    pub row: &'a RowResult,
    pub stage: &'a StageResult,
    /// The stage's, less what an earlier row has shown.
    pub detail: String,
}

/// The same obligation, broken in the same way at the same line. The instructions may differ.
pub type Likeness<'a> = (&'a str, &'a str, Option<(&'a str, Option<&'a str>)>);

pub fn likeness(violation: &Violation) -> Likeness<'_> {
    let culprit = violation.counterexample.as_ref().and_then(|found| found.culprit());
    let place = culprit.map(|node| (node.function.as_str(), node.line.as_deref()));
    (&violation.obligation, &violation.message, place)
}

/// What stands for `violation`, once `row` has shown it.
pub fn as_on(row: &str, violation: &Violation) -> String {
    let mend = violation.counterexample.as_ref().and_then(|found| found.mend());
    let mend = mend.map(|mend| format!("; here it takes `{}`", mend.instruction));
    format!("as on {row}{}", mend.unwrap_or_default())
}

pub fn troubles(results: &Results) -> Vec<Trouble<'_>> {
    let (mut counterexamples, mut details) = (BTreeMap::new(), BTreeMap::new());
    let mut all = Vec::new();
    for (row, stage) in results.stages().filter(|(_, stage)| stage.status != Status::Pass) {
        let mut detail = stage.detail.clone();
        for violation in stage.violations.iter().filter(|it| stage.detail.contains(&it.to_string()))
        {
            let first = *counterexamples.entry(likeness(violation)).or_insert(&row.name);
            if *first != row.name {
                let short = format!("{}: {}", violation.obligation, as_on(first, violation));
                detail = detail.replacen(&violation.to_string(), &short, 1);
            }
        }
        let first = *details.entry((stage.name, &stage.detail)).or_insert(&row.name);
        if *first != row.name && detail.lines().count() > 1 {
            detail = format!("as on {first}");
        }
        all.push(Trouble { row, stage, detail });
    }
    all
}
