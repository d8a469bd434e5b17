use std::path::PathBuf;

use anyhow::Result;
use lock_targets::{Row, Stage};

use crate::engine::Builder;
use crate::files;
use crate::results::Verdict;
use crate::setup::Needs;
use crate::stages::test;
use crate::workshop::{BuildOptions, Workshop};

#[derive(clap::Args)]
pub struct Args {
    row: String,
    /// Where to put the programs [default: target/lock-matrix/bundle/ROW]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let rows = std::slice::from_ref(&self.row);
        let workshop = Workshop::open(rows, &self.build, Needs::of(&[Stage::Test]))?;
        let builder = Builder::new(&workshop, &workshop.rows[0]);
        Ok(self.bundle(&builder).unwrap_or_else(|error| super::report_error(&self.row, &error)))
    }

    fn bundle(&self, builder: &Builder) -> Result<Verdict> {
        eprintln!("building the bundle for {}", self.row);
        let bench = builder.static_program("lock-bench", "--bin", "lock-bench")?;
        let properties = builder.static_program("lock-core", "--test", "properties")?;

        let identity = [format!("LOCK_CORE_EXPECT={}", builder.row.identity())];
        for (cpu, place) in builder.cpus() {
            let output = builder.run_static(&properties, cpu, &identity, "--test-threads=1")?;
            let tests = test::judge(&output, &place, None)?;
            super::print_inert(&format!("properties: {}\n{}", tests.summary, tests.detail))?;
            let check = builder.run_static(&bench, cpu, &[], "--check")?;
            if !tests.passed || !check.success() {
                eprintln!(
                    "\n{}error: the bundle fails on {place}, and is not written",
                    check.stderr
                );
                return Ok(Verdict::Failed);
            }
            super::print_inert(&format!("lock-bench: {}", check.stdout))?;
        }

        let default = builder.workshop.checkout.output_folder().join("bundle").join(&self.row);
        let folder = self.out.as_ref().unwrap_or(&default);
        files::write(&folder.join("README.txt"), instructions(builder.row))?;
        builder.copy_out(&bench, &folder.join("lock-bench"))?;
        builder.copy_out(&properties, &folder.join("properties"))?;
        super::print(&format!(
            "Copy {} to the machine; its README.txt says what to run.\n",
            folder.display()
        ))?;
        Ok(Verdict::Passed)
    }
}

fn instructions(row: &Row) -> String {
    format!(
        "lock-core's {} row, as static programs for {}.

Test it:       LOCK_CORE_EXPECT='{}' ./properties
Another seed:  LOCK_CORE_SEED=7 ./properties
Measure it:    ./lock-bench --json run.json --svg run.svg

A failed property prints the command that replays it.
",
        row.name,
        row.triple,
        row.identity()
    )
}
