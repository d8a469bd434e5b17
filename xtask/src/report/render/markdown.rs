//! A pull request's job summary.

use std::fmt::Write;

use crate::report::Report;
use crate::report::review::Review;
use crate::report::trouble::{Trouble, troubles};

/// GitHub drops a summary of more than 1 MiB. Details are left out well before that.
const DETAIL_BUDGET: usize = 600_000;

/// What a reviewer must see, the table of rows by stages, and then what went wrong.
pub fn render(report: &Report) -> String {
    let (results, mut text) =
        (&report.results, report.review.iter().map(review).collect::<String>());
    let columns = results.columns();
    let mut lines = vec![vec!["row".to_owned(), "engine".to_owned()]];
    lines[0].extend(columns.iter().map(ToString::to_string));
    for row in &results.rows {
        let cells = columns.iter().map(|&name| row.stage(name).map_or("-", |stage| stage.label()));
        lines.push([&*row.name, &row.engine].into_iter().chain(cells).map(str::to_owned).collect());
    }
    let _ = write!(text, "## Results\n\n{}\n\n{}", super::totals(report), table(&lines));
    for problem in &report.problems {
        let _ = writeln!(text, "\n**Error**: {}", escape(&problem.message));
    }
    for Trouble { row, stage, detail } in troubles(results) {
        let (name, summary) = (escape(&row.name), escape(&stage.summary));
        let _ = writeln!(text, "\n**{} {name}, {}**: {summary}", stage.label(), stage.name);
        if text.len() + detail.len() > DETAIL_BUDGET {
            text += "\nThe details are on the HTML page.\n";
        } else if !detail.is_empty() {
            text += &code_block(&detail);
        }
    }
    super::printable(&text)
}

fn review(review: &Review) -> String {
    let list = |items: &[String]| escape(&items.join(", "));
    let mut text = format!("## Since {}\n\n", escape(&review.base));
    if review.is_empty() {
        text += "No change to the assembly, the rows or the checker.\n";
    }
    if !review.changes.is_empty() {
        text += "| row | probe | change | model |\n|---|---|---|---|\n";
        for change in &review.changes {
            let (rows, probes) = (list(&change.rows), list(&change.probes));
            let what = escape(&change.what);
            let what = if change.is_ordering { format!("**{what}**") } else { what };
            let _ = writeln!(text, "| {rows} | {probes} | {what} | {} |", change.model);
        }
        text.push('\n');
    }
    for (how, rows) in &review.loosened {
        let _ = writeln!(text, "- **Loosened** on {}: {}", list(rows), escape(how));
    }
    if !review.checker_edits.is_empty() {
        let _ = writeln!(text, "- **The checker is edited**: {}", list(&review.checker_edits));
    }
    if !review.new_rows.is_empty() {
        let _ = writeln!(text, "- New rows: {}", list(&review.new_rows));
    }
    if !review.unbuilt_rows.is_empty() {
        let rows = list(&review.unbuilt_rows);
        let _ = writeln!(text, "- No code was built, so only the snapshots were compared: {rows}");
    }
    format!("{}\n\n", text.trim_end())
}

/// The first line is the heading.
pub fn table(lines: &[Vec<String>]) -> String {
    let line = |cells: &Vec<String>| {
        format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| escape(cell))).join(" | "))
    };
    let mut lines_of_text: Vec<_> = lines.iter().map(line).collect();
    lines_of_text.insert(1, format!("|{}\n", "---|".repeat(lines[0].len())));
    lines_of_text.concat()
}

/// `text` as plain text on one line. An underscore inside a word is never markup.
fn escape(text: &str) -> String {
    let is_in_word = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric)
    };
    let escaped = |(at, c): (usize, char)| match c {
        '\n' | '\r' => " ".to_owned(),
        '<' => "&lt;".to_owned(),
        '_' if is_in_word(at) => c.to_string(),
        c if "\\`*_[]>|&~!#$@".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text.char_indices().map(escaped).collect()
}

/// The fence is longer than any run of backticks inside.
fn code_block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("\n{fence}text\n{}\n{fence}\n", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_output_stay_text() {
        assert_eq!(escape("a|<b>\n[c] _d_e"), r"a\|&lt;b\> \[c\] \_d_e");
        assert_eq!(code_block("```\n# x"), "\n````text\n```\n# x\n````\n");
    }
}
