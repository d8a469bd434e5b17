use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};

use crate::checkout::Checkout;
use crate::results::Verdict;

#[derive(clap::Args)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "EXPERIMENT")]
    arguments: Vec<OsString>,
}

impl Args {
    /// With the user's own environment: `RUSTFLAGS` is how to choose a CPU's features.
    pub fn run(self) -> Result<Verdict> {
        let manifest = Checkout::find()?.root.join("lock-core/bench/Cargo.toml");
        let mut cargo = Command::new("cargo");
        cargo.args(["run", "--release", "--manifest-path"]).arg(manifest);
        let status = cargo.arg("--").args(self.arguments).status().context("cannot run cargo")?;
        Ok(match status.code() {
            Some(0) => Verdict::Passed,
            Some(1) => Verdict::Failed,
            _ => Verdict::Unchecked,
        })
    }
}
