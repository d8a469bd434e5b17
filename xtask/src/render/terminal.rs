use std::fmt::Write;

use crate::results::{Results, StageResult, Status, Verdict};

/// What went wrong, in full, and then the table of rows by stages.
pub fn render(results: &Results) -> String {
    let mut text = String::new();
    for (row, stage) in results.stages().filter(|(_, stage)| stage.status != Status::Pass) {
        let _ =
            writeln!(text, "\n{} {}: {}: {}", stage.label(), row.name, stage.name, stage.summary);
        text += &indented(&stage.detail);
    }
    let columns = results.columns();
    let mut lines = vec![vec!["row".to_owned()]];
    lines[0].extend(columns.iter().map(ToString::to_string).chain(["time".to_owned()]));
    for row in &results.rows {
        let cells = columns.iter().map(|&name| row.stage(name).map_or("-", |stage| stage.label()));
        let seconds: f64 = row.stages.iter().map(|stage| stage.seconds).sum();
        let cells = cells.map(str::to_owned).chain([format!("{seconds:.1} s")]);
        lines.push([row.name.clone()].into_iter().chain(cells).collect());
    }
    format!("{text}\n{}\n{}\n", table(&lines), totals(results))
}

/// Each stage in full, whether it passed or not.
pub fn stages(stages: &[StageResult]) -> String {
    let describe = |stage: &StageResult| {
        format!("{}: {}, {}\n{}", stage.name, stage.label(), stage.summary, indented(&stage.detail))
    };
    stages.iter().map(describe).collect()
}

fn indented(detail: &str) -> String {
    detail
        .trim_start_matches('\n')
        .lines()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
}

pub fn totals(results: &Results) -> String {
    let count = |status| results.stages().filter(|(_, stage)| stage.status == status).count();
    let mut line = format!("{} passed, {} failed", count(Status::Pass), count(Status::Fail));
    if count(Status::Skipped) > 0 {
        let _ = write!(line, ", {} skipped", count(Status::Skipped));
    }
    if results.verdict() == Verdict::Unchecked {
        line += ": not everything was checked";
    }
    line
}

/// Left-aligned columns.
pub fn table(lines: &[Vec<String>]) -> String {
    let width = |column: usize| {
        lines.iter().filter_map(|line| Some(line.get(column)?.chars().count())).max().unwrap_or(0)
    };
    let render_line = |line: &Vec<String>| {
        let cells =
            line.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    lines.iter().map(render_line).collect()
}
