use std::path::PathBuf;

use anyhow::Result;
use asm_check::mutate::{self, Mutant};
use asm_check::obligations;
use lock_targets::Stage;
use serde::{Deserialize, Serialize};

use crate::engine::Builder;
use crate::render::terminal;
use crate::results::{SCHEMA, Verdict};
use crate::setup::Needs;
use crate::workshop::{BuildOptions, RowChoice, Workshop};
use crate::{files, stages};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: RowChoice,
    #[command(flatten)]
    build: BuildOptions,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

#[derive(Deserialize, Serialize)]
pub struct Mutations {
    pub schema: u32,
    pub rows: Vec<RowMutations>,
}

#[derive(Deserialize, Serialize)]
pub struct RowMutations {
    pub name: String,
    pub mutants: Vec<Mutant>,
    /// Unexplained survivors, stale reasons, or why the row could not be mutated.
    pub faults: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let workshop = Workshop::open(&self.rows.names, &self.build, Needs::OBJDUMP)?;
        let (verdicts, rows): (Vec<_>, Vec<_>) = workshop.each_row(mutate_row).into_iter().unzip();
        super::print(&rows.iter().map(render).collect::<String>())?;
        let all = || rows.iter().flat_map(|row| &row.mutants);
        let (needed, excused) = (
            all().filter(|m| m.needed_for.is_some()).count(),
            all().filter(|m| m.excuse.is_some()).count(),
        );
        let unexplained = all().count() - needed - excused;
        super::print(&format!(
            "{needed} needed, {excused} could be weaker for a recorded reason, {unexplained} unexplained\n"
        ))?;
        if let Some(path) = &self.json {
            files::write(
                path,
                serde_json::to_string_pretty(&Mutations { schema: SCHEMA, rows })? + "\n",
            )?;
        }
        Ok(Verdict::of_all(verdicts))
    }
}

fn mutate_row(builder: &Builder) -> (Verdict, RowMutations) {
    let row = builder.row;
    let attempt = || {
        if let Some(reason) = row.pending.get(&Stage::Model) {
            eprintln!("{}: `model` is pending: {reason}", row.name);
            return Ok((Vec::new(), Vec::new()));
        }
        let subject = stages::subject(builder)?;
        let mut mutants = mutate::mutants(&subject, &obligations::of_lock_core(), &row.forbid)?;
        let faults = mutate::excuse(&mut mutants, &row.survivor, subject.memory_model);
        eprintln!("{}: {} mutants", row.name, mutants.len());
        anyhow::Ok((mutants, faults))
    };
    let (verdict, (mutants, faults)) = match attempt() {
        Ok(found) => (if found.1.is_empty() { Verdict::Passed } else { Verdict::Failed }, found),
        Err(error) => {
            let is_broken = matches!(error.downcast_ref(), Some(mutate::Error::AlreadyBroken(_)));
            let verdict = super::report_error(&row.name, &error);
            (
                if is_broken { Verdict::Failed } else { verdict },
                (Vec::new(), vec![format!("{error:#}")]),
            )
        }
    };
    (verdict, RowMutations { name: row.name.to_string(), mutants, faults })
}

fn render(row: &RowMutations) -> String {
    let line = |mutant: &Mutant| {
        let verdict = match (&mutant.needed_for, &mutant.excuse) {
            (Some(obligation), _) => format!("needed, for {obligation}"),
            (None, Some(reason)) => format!("could be weaker: {reason}"),
            (None, None) => "could be weaker: NO REASON RECORDED".to_owned(),
        };
        vec![format!("  {}:{}", mutant.probe, mutant.line), mutant.change.clone(), verdict]
    };
    let faults: String =
        row.faults.iter().map(|fault| format!("FAIL {}: {fault}\n", row.name)).collect();
    format!(
        "{}\n{}{faults}\n",
        row.name,
        terminal::table(&row.mutants.iter().map(line).collect::<Vec<_>>())
    )
}
