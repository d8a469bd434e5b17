//! Builds a row's benchmark and properties as static programs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use lock_targets::Word;

use super::builder::{MOUNTED_TARGET, rustflags};
use super::{Builder, Engine};
use crate::process::Output;

/// A program, by the path that the engine knows it by.
pub struct StaticProgram(PathBuf);

impl Builder<'_> {
    /// `target` is cargo's option for the program `name`, such as `--bin`.
    pub fn static_program(&self, package: &str, target: &str, name: &str) -> Result<StaticProgram> {
        let flags = rustflags(self.row) + "\x1f-Ctarget-feature=+crt-static";
        let mut variables = vec![("CARGO_ENCODED_RUSTFLAGS".to_owned(), flags)];
        let mut arguments = vec!["build", "--profile=bundle", "--all-features"];
        arguments.extend(["--package", package, target, name]);
        if !self.workshop.toolchain.is_host(self.row) {
            // The matrix's standard library is unoptimised, which would be unfair to `std`'s locks.
            variables.push(("RUSTC_BOOTSTRAP".to_owned(), "1".to_owned()));
            arguments.extend(["-Zbuild-std", "-Zbuild-std-features=panic-unwind"]);
        }
        let artifacts = self.build(&arguments, &variables)?.artifacts;
        let built = artifacts.into_iter().filter(|artifact| artifact.target.name == name);
        let path = built.filter_map(|artifact| artifact.executable).next();
        path.map(StaticProgram).with_context(|| format!("cargo did not build {name}"))
    }

    /// `settings` are `NAME=value`.
    pub fn run_static(
        &self,
        program: &StaticProgram,
        cpu: Option<&Word>,
        settings: &[String],
        argument: &str,
    ) -> Result<Output> {
        let job = self.toolbox().job("env", |env| {
            env.args(settings).args(self.launcher(cpu)).arg(&program.0).arg(argument);
        });
        job.silence_limit(Duration::from_secs(120)).run()
    }

    pub fn copy_out(&self, program: &StaticProgram, to: &Path) -> Result<()> {
        let from = match self.workshop.engine {
            Engine::Host => program.0.clone(),
            Engine::Cross(_) => {
                self.folder.join("target").join(program.0.strip_prefix(MOUNTED_TARGET)?)
            }
        };
        std::fs::copy(from, to).map(drop).with_context(|| format!("cannot write {}", to.display()))
    }
}
