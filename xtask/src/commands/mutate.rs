use std::path::PathBuf;

use anyhow::Result;
use asm_check::mutate::{self, Mutant};
use lock_targets::Stage;

use crate::engine::Builder;
use crate::render::terminal;
use crate::results::{Mutations, RowMutations, SCHEMA, Verdict};
use crate::setup::Needs;
use crate::workshop::{BuildOptions, RowChoice, Workshop};
use crate::{files, mutation};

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

impl Args {
    pub fn run(self) -> Result<Verdict> {
        self.json.as_deref().into_iter().for_each(files::discard);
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
            files::write(path, files::json(&Mutations { schema: SCHEMA, rows })?)?;
        }
        Ok(Verdict::of_all(verdicts))
    }
}

fn mutate_row(builder: &Builder) -> (Verdict, RowMutations) {
    let name = &builder.row.name;
    let unmutated = |faults| RowMutations { name: name.to_string(), mutants: Vec::new(), faults };
    if let Some(reason) = builder.row.pending.get(&Stage::Model) {
        eprintln!("{name}: `model` is pending: {reason}");
        return (Verdict::Passed, unmutated(Vec::new()));
    }
    match mutation::judge(builder) {
        Ok(row) => {
            eprintln!("{name}: {} mutants", row.mutants.len());
            (if row.faults.is_empty() { Verdict::Passed } else { Verdict::Failed }, row)
        }
        Err(error) => {
            let is_broken = matches!(error.downcast_ref(), Some(mutate::Error::AlreadyBroken(_)));
            let verdict = super::report_error(name, &error);
            (
                if is_broken { Verdict::Failed } else { verdict },
                unmutated(vec![format!("{error:#}")]),
            )
        }
    }
}

fn render(row: &RowMutations) -> String {
    let line = |mutant: &Mutant| {
        vec![format!("  {}:{}", mutant.probe, mutant.line), mutant.change.clone(), mutant.verdict()]
    };
    let faults: String =
        row.faults.iter().map(|fault| format!("FAIL {}: {fault}\n", row.name)).collect();
    format!(
        "{}\n{}{faults}\n",
        row.name,
        terminal::table(&row.mutants.iter().map(line).collect::<Vec<_>>())
    )
}
