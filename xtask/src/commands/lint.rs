use anyhow::{Result, bail};

use crate::engine::{BuildFailure, Builder, EngineChoice};
use crate::process::Job;
use crate::results::Verdict;
use crate::setup::Needs;
use crate::workshop::{BuildOptions, RowChoice, Workshop};

/// Targets with no row, on which the library must still compile, and the features to use.
const OTHER_TARGETS: [(&str, &str); 3] = [
    ("thumbv7em-none-eabihf", "--no-default-features"),
    ("aarch64-apple-darwin", "--all-features"),
    ("x86_64-pc-windows-msvc", "--all-features"),
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: RowChoice,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let options = BuildOptions { engine: EngineChoice::Host, no_install: false, jobs: None };
        let workshop = Workshop::open(&self.rows.names, &options, Needs::default())?;
        let report = |name: &str, result: Result<()>| match result {
            Ok(()) => {
                eprintln!("{name}: clean");
                Verdict::Passed
            }
            Err(error) => super::report_error(name, &error),
        };
        let mut verdicts =
            workshop.each_row(|builder| report(&builder.row.name, lint_row(builder)));
        if self.rows.names.is_empty() {
            verdicts.extend(crate::parallel::map(
                &OTHER_TARGETS,
                workshop.jobs,
                |(triple, features)| report(triple, lint_library(&workshop, triple, features)),
            ));
        }
        Ok(Verdict::of_all(verdicts))
    }
}

fn lint_row(builder: &Builder) -> Result<()> {
    let clippy = ["clippy", "--package=lock-core", "--package=lock-probes", "--all-features"];
    builder.build(&[&clippy[..], &["--", "--deny=warnings"]].concat(), &[])?;
    if builder.row.unstable_asm {
        // What users get there without opting in: stable Rust, and so the portable backend.
        lint_library(builder.workshop, &builder.row.triple, "--all-features")?;
    }
    Ok(())
}

fn lint_library(workshop: &Workshop, triple: &str, features: &str) -> Result<()> {
    workshop.toolchain.ensure_std(triple)?;
    let mut cargo = workshop.toolchain.command("cargo");
    cargo.current_dir(&workshop.checkout.root);
    cargo.args(["clippy", "--offline", "--package=lock-core", "--features=lock_api", features]);
    cargo.arg("--target-dir").arg(workshop.checkout.output_folder().join("lint"));
    cargo.args(["--target", triple, "--", "--deny=warnings"]);
    let output = Job::new(cargo).run()?;
    if !output.success() {
        bail!(BuildFailure(output.stderr));
    }
    Ok(())
}
