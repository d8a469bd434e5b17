//! GitHub Actions' workflow commands, which put a note on the pull request.

use std::hash::{BuildHasher, RandomState};

use lock_targets::Stage;

use crate::report::Report;
use crate::results::{RowResult, StageResult};

pub fn are_read() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// `text`, such that the runner takes nothing in it for a command.
pub fn inert(text: &str) -> String {
    let token = RandomState::new().hash_one(text);
    format!("::stop-commands::{token:x}\n{}\n::{token:x}::\n", text.trim_end())
}

pub fn render(report: &Report) -> String {
    let of_stage = |(row, stage): (&RowResult, &StageResult)| {
        let level = if stage.pending { "warning" } else { "error" };
        let snapshot = stage.summary.split(' ').next().filter(|word| word.ends_with(".snap"));
        let file = snapshot.filter(|_| stage.name == Stage::Snapshot).unwrap_or("target.toml");
        let file = property(&format!("targets/{}/{file}", row.name));
        let title = property(&format!("{} {}: {}", row.name, stage.name, stage.label()));
        let text: Vec<_> = stage.summary.lines().chain(stage.detail.lines()).take(40).collect();
        format!("::{level} file={file},title={title}::{}\n", data(&text.join("\n")))
    };
    let problems =
        report.problems.iter().map(|problem| format!("::error::{}\n", data(&problem.message)));
    problems.chain(report.results.troubles().map(of_stage)).collect()
}

fn data(text: &str) -> String {
    super::printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
