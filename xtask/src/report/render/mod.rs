//! Turns a report into text. In every format, names, paths and tool output stay text.

pub mod annotations;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod terminal;

use anyhow::Result;
use lock_targets::Stage;
use minijinja::{Environment, UndefinedBehavior, Value};

use crate::report::Report;
use crate::stages::results::{Status, Verdict};

/// One line that sums a report up.
fn totals(report: &Report) -> String {
    let results = &report.results;
    let count = |status| results.stages().filter(|(_, stage)| stage.status == status).count();
    let known = results.stages().filter(|(_, stage)| stage.is_known()).count();
    let mut line =
        format!("{} passed, {} failed", count(Status::Pass), count(Status::Fail) - known);
    for (count, what) in [
        (known, "known to fail"),
        (count(Status::Skipped), "skipped"),
        (report.problems.len(), "other problem(s)"),
    ] {
        if count > 0 {
            line += &format!(", {count} {what}");
        }
    }
    if report.verdict() == Verdict::Unchecked {
        line += ": not everything was checked";
    }
    let columns = results.columns();
    let absent = Stage::ALL.into_iter().filter(|stage| !columns.contains(stage));
    let absent: Vec<_> = absent.map(Stage::name).collect();
    if absent.is_empty() { line } else { format!("{line} (not run: {})", absent.join(", ")) }
}

/// Without the characters that steer a terminal, or that XML forbids.
pub fn printable(text: &str) -> String {
    let is_unprintable = |c: char| {
        c.is_control() && !['\n', '\t'].contains(&c) || ['\u{fffe}', '\u{ffff}'].contains(&c)
    };
    text.replace(is_unprintable, "\u{fffd}")
}

/// Renders the first of `templates`, each a name and a source. Every value in it is escaped.
fn fill(templates: &[(&'static str, &'static str)], context: Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| minijinja::AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_keep_trailing_newline(true);
    for (name, source) in templates {
        environment.add_template(name, source)?;
    }
    Ok(printable(&environment.get_template(templates[0].0)?.render(context)?))
}
