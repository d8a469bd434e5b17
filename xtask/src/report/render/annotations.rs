//! GitHub Actions' workflow commands, which put a note on the pull request.

use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};

use lock_targets::Stage;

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
        if row.is_unbuilt() && stage.name != Stage::Build && stage.status == Status::Skipped {
            continue;
        }
        match notes.iter_mut().find(|(other, _)| is_same_fault(stage, other)) {
            Some((_, rows)) => rows.push(&row.name),
            None => notes.push((stage, vec![&row.name])),
        }
    }
    let at = |Place { file, line }: &Place| {
        format!("file={},line={line},", property(&resolved(&folder.join(file)).to_string_lossy()))
    };
    let note = |level, place: Option<&Place>, title: &str, text: &str| {
        let place = place.map(at).unwrap_or_default();
        format!("::{level} {place}title={}::{}\n", property(title), data(text))
    };
    let of_stage = |(stage, rows): (&StageResult, Vec<&str>)| {
        let level = if stage.verdict() == Verdict::Passed { "warning" } else { "error" };
        let title = format!("{} {}: {}", rows.join(", "), stage.name, stage.label());
        let text: Vec<_> = stage.summary.lines().chain(stage.detail.lines()).take(40).collect();
        note(level, stage.place.as_ref(), &title, &text.join("\n"))
    };
    let problems = report
        .problems
        .iter()
        .map(|it| note("error", it.place.as_ref(), "lock-matrix", &it.message));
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
