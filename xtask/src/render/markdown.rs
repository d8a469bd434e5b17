use std::fmt::Write;

use super::terminal;
use crate::results::{Results, Status};

/// The table of rows by stages, and then what went wrong.
pub fn render(results: &Results) -> String {
    let columns = results.columns();
    let names: String = columns.iter().map(|name| format!(" {name} |")).collect();
    let mut text = format!("| row | engine |{names}\n|{}\n", "---|".repeat(2 + columns.len()));
    for row in &results.rows {
        let _ = write!(text, "| {} | {} |", escape(&row.name), escape(&row.engine));
        for &name in &columns {
            let _ = write!(text, " {} |", row.stage(name).map_or("-", |stage| stage.label()));
        }
        text.push('\n');
    }
    let _ = writeln!(text, "\n{}", terminal::totals(results));
    for (row, stage) in results.stages().filter(|(_, stage)| stage.status != Status::Pass) {
        let (name, summary) = (escape(&row.name), escape(&stage.summary));
        let _ = writeln!(text, "\n**{} {name}, {}**: {summary}", stage.label(), stage.name);
        if !stage.detail.is_empty() {
            text += &code_block(&stage.detail);
        }
    }
    text
}

/// `text` as plain text on one line.
pub fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '\n' | '\r' => " ".to_owned(),
        c if "\\`*_[]<>|&~!#$@".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// The fence is longer than any run of backticks inside.
pub fn code_block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("\n{fence}text\n{}\n{fence}\n", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_output_stay_text() {
        assert_eq!(escape("a|<b>\n[c]"), r"a\|\<b\> \[c\]");
        assert_eq!(code_block("```\n# x"), "\n````text\n```\n# x\n````\n");
    }
}
