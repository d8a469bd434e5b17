use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use lock_targets::{Stage, Word};

use super::outputs::Outputs;
use crate::checkout::{self, Checkout};
use crate::engine::{Builder, TestRun};
use crate::report::Report;
use crate::results::{Results, RowResult, Status, Verdict};
use crate::setup::Needs;
use crate::workshop::{BuildOptions, RowChoice, Workshop};
use crate::{files, mutation, render, stages};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: RowChoice,
    /// build, test, snapshot, rules or model; may be repeated [default: all]
    #[arg(long = "stage", value_name = "NAME")]
    stages: Vec<Stage>,
    #[command(flatten)]
    build: BuildOptions,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    /// The seed of the properties
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run only the properties whose name contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<Word>,
    /// Stop a property that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

impl Args {
    pub fn run(mut self) -> Result<Verdict> {
        // Or a run that cannot start, or is killed, would leave an earlier run's passes.
        self.json.as_deref().into_iter().chain(self.outputs.paths()).for_each(files::discard);
        let is_chosen = |stage: &Stage| self.stages.is_empty() || self.stages.contains(stage);
        let stages: Vec<_> = Stage::ALL.into_iter().filter(is_chosen).collect();
        ensure!(
            self.filter.is_none() || is_chosen(&Stage::Test),
            "--filter needs the `test` stage"
        );
        let checkout = Checkout::find()?;
        files::discard(
            self.outputs.html.get_or_insert(checkout.output_folder().join("report.html")),
        );
        let rows = checkout::select(checkout.rows()?, &self.rows.names)?;
        let workshop = Workshop::for_rows(checkout, rows, &self.build, Needs::of(&stages))?;

        let (done, total) = (AtomicUsize::new(0), workshop.rows.len() * stages.len());
        let rows = workshop.each_row(|builder| {
            self.run_row(builder, &stages, |line| {
                eprintln!(
                    "[{}/{total}] {}",
                    done.fetch_add(1, Relaxed) + 1,
                    render::printable(&line)
                );
            })
        });

        self.outputs.deliver(&Report::of(Results::new(rows)), self.json.as_deref())
    }

    fn run_row(&self, builder: &Builder, stages: &[Stage], progress: impl Fn(String)) -> RowResult {
        let tests = TestRun {
            seed: self.seed,
            filters: self.filter.as_deref().into_iter().collect(),
            timeout: Duration::from_secs(self.timeout),
        };
        let mut row = RowResult {
            name: builder.row.name.to_string(),
            engine: builder.workshop.engine.name().to_owned(),
            seed: self.seed,
            filter: self.filter.as_deref().map(str::to_owned),
            instruction_set: builder.row.instruction_set,
            ..RowResult::default()
        };
        for &stage in stages {
            let result = stages::run(stage, builder, &tests, &row.stages);
            progress(format!("{} {stage}: {}, {}", row.name, result.label(), result.summary));
            row.stages.push(result);
        }
        row.tools = builder.tool_versions();
        // A stage has already reported why there is no assembly, if there is none.
        if row
            .stages
            .iter()
            .any(|stage| stage.name > Stage::Test && stage.status != Status::Skipped)
            && let Ok(assembly) = builder.assembly()
        {
            row.assembly = assembly.clone();
        }
        if row.stage(Stage::Model).is_some_and(|model| model.status == Status::Pass) {
            row.mutants = mutation::remembered(builder).unwrap_or_default();
        }
        row
    }
}
