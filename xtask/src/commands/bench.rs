use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};
use xshell::cmd;

use crate::project::Project;
use crate::stages::results::Verdict;
use crate::tools::shell;

#[derive(clap::Args)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "EXPERIMENT")]
    arguments: Vec<OsString>,
}

impl Args {
    /// With the user's own environment: `RUSTFLAGS` is how to choose a CPU's features.
    pub fn run(self) -> Result<Verdict> {
        let manifest = Project::of_checkout()?.root.join("lock-core/bench/Cargo.toml");
        let (sh, arguments) = (shell(), self.arguments);
        let cargo = cmd!(sh, "cargo run --release --manifest-path {manifest} -- {arguments...}");
        let status = Command::from(cargo).status().context("cannot run cargo")?;
        Ok(match status.code() {
            Some(0) => Verdict::Passed,
            Some(1) => Verdict::Failed,
            _ => Verdict::Unchecked,
        })
    }
}
