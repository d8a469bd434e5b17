//! GitHub Actions' workflow commands, which put a note on the pull request.

use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};

use crate::project::Place;
use crate::report::Report;
use crate::report::trouble::likeness;
use crate::stages::results::{StageResult, Status, Verdict};

pub fn are_read() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// `text`, such that the runner takes nothing in it for a command.
pub fn inert(text: &str) -> String {
    let token = RandomState::new().hash_one(text);
    format!("::stop-commands::{token:x}\n{}\n::{token:x}::\n", text.trim_end())
}

/// One for each fault, with all its rows. `folder` is the project's, from the top of its repository.
pub fn render(report: &Report, folder: &Path) -> String {
    let mut notes = Vec::<(&StageResult, Vec<&str>)>::new();
    for (row, stage) in report.results.stages().filter(|(_, it)| it.status != Status::Pass) {
        match notes.iter_mut().find(|(other, _)| is_same_fault(stage, other)) {
            Some((_, rows)) => rows.push(&row.name),
            None => notes.push((stage, vec![&row.name])),
        }
    }
    let of_stage = |(stage, rows): (&StageResult, Vec<&str>)| {
        let level = if stage.verdict() == Verdict::Passed { "warning" } else { "error" };
        let place = stage.place.as_ref().map(|Place { file, line }| {
            format!(
                "file={},line={line},",
                property(&resolved(&folder.join(file)).to_string_lossy())
            )
        });
        let title = property(&format!("{} {}: {}", rows.join(", "), stage.name, stage.label()));
        let text: Vec<_> = stage.summary.lines().chain(stage.detail.lines()).take(40).collect();
        format!(
            "::{level} {}title={title}::{}\n",
            place.unwrap_or_default(),
            data(&text.join("\n"))
        )
    };
    let problems =
        report.problems.iter().map(|problem| format!("::error::{}\n", data(&problem.message)));
    problems.chain(notes.into_iter().map(of_stage)).collect()
}

fn is_same_fault(one: &StageResult, other: &StageResult) -> bool {
    (one.name, one.label(), &one.place) == (other.name, other.label(), &other.place)
        && match (one.violations.first(), other.violations.first()) {
            (Some(one), Some(other)) => likeness(one) == likeness(other),
            _ => one.summary == other.summary,
        }
}

/// With no `..`: GitHub compares paths as text.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !resolved.pop() {
            resolved.push(part);
        }
    }
    resolved
}

fn data(text: &str) -> String {
    super::printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
