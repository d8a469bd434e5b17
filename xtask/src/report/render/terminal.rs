use std::fmt::Write;

use asm_check::mutate::Mutant;

use crate::report::Report;
use crate::report::review::Review;
use crate::report::trouble::{Trouble, troubles};
use crate::stages::results::{RowMutations, StageResult};

/// What went wrong, in full, and then the table of rows by stages.
pub fn render(report: &Report) -> String {
    let (results, mut text) =
        (&report.results, report.review.iter().map(review).collect::<String>());
    text.extend(report.problems.iter().map(|problem| format!("\nerror: {}\n", problem.message)));
    for Trouble { row, stage, detail } in troubles(results) {
        let _ =
            writeln!(text, "\n{} {}: {}: {}", stage.label(), row.name, stage.name, stage.summary);
        text += &indented(&detail);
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
    format!("{text}\n{}\n{}\n", table(&lines), super::totals(report))
}

fn review(review: &Review) -> String {
    let mut lines = Vec::from_iter(review.changes.iter().map(|change| {
        let (rows, probes) = (change.rows.join(", "), change.probes.join(", "));
        format!("{rows}: {probes}: {} (model: {})", change.what, change.model)
    }));
    lines.extend(review.loosened.iter().map(|(how, rows)| format!("{}: {how}", rows.join(", "))));
    lines.extend(review.checker_edits.iter().map(|path| format!("the checker is edited: {path}")));
    lines.extend(review.new_rows.iter().map(|row| format!("{row}: a new row")));
    lines.extend(
        review
            .unbuilt_rows
            .iter()
            .map(|row| format!("{row}: no code was built, so only its snapshots were compared")),
    );
    if review.is_empty() {
        lines.push("no change to the assembly, the rows or the checker".to_owned());
    }
    format!("Since {}:\n{}", review.base, indented(&lines.join("\n")))
}

/// Each stage in full, whether it passed or not.
pub fn stages(stages: &[StageResult]) -> String {
    let describe = |stage: &StageResult| {
        format!("{}: {}, {}\n{}", stage.name, stage.label(), stage.summary, indented(&stage.detail))
    };
    stages.iter().map(describe).collect()
}

/// Each row's mutants and faults, and then their totals.
pub fn mutations(rows: &[RowMutations]) -> String {
    let of_row = |RowMutations { name, mutants: all, faults, .. }: &RowMutations| {
        let faults: String = faults.iter().map(|fault| format!("FAIL {name}: {fault}\n")).collect();
        format!("{name}\n{}{faults}\n", mutants(all))
    };
    let all = || rows.iter().flat_map(|row| &row.mutants);
    let needed = all().filter(|mutant| mutant.needed_for.is_some()).count();
    let excused = all().filter(|mutant| mutant.excuse.is_some()).count();
    let (text, others) =
        (rows.iter().map(of_row).collect::<String>(), all().count() - needed - excused);
    format!(
        "{text}{needed} needed, {excused} could be weaker as recorded, {others} could be weaker and are not recorded\n"
    )
}

/// What came of each weakening, a line each.
pub fn mutants(mutants: &[Mutant]) -> String {
    let line = |mutant: &Mutant| {
        let source = mutant.source.as_ref().filter(|_| mutant.needed_for.is_none());
        let source = source.map(|source| format!(" ({source})")).unwrap_or_default();
        let place = format!("  {}:{}", mutant.probe, mutant.line);
        vec![place, mutant.change.clone(), mutant.verdict() + &source]
    };
    table(&Vec::from_iter(mutants.iter().map(line)))
}

fn indented(detail: &str) -> String {
    detail
        .trim_start_matches('\n')
        .lines()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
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
