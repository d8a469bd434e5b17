//! The `cross` program, at the one version whose behaviour the engine is written for.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Plan, Toolchain};
use crate::process::Job;
use crate::{cache, files};

pub const VERSION: &str = "0.2.5";

fn folder() -> Result<PathBuf> {
    Ok(cache::root()?.join(format!("cross-{VERSION}")))
}

pub fn program() -> Result<PathBuf> {
    Ok(folder()?.join("bin/cross"))
}

pub fn plan(plan: &mut Plan) -> Result<()> {
    if !folder()?.exists() {
        plan.need_private(format!("cross {VERSION}, built into {}", folder()?.display()), 40);
    }
    Ok(())
}

pub fn install(toolchain: &Toolchain) -> Result<()> {
    files::create_folder_once(&folder()?, |draft| {
        eprintln!("building cross {VERSION}");
        let mut cargo = toolchain.command("cargo");
        cargo.args([
            "install",
            "cross",
            "--version",
            VERSION,
            "--locked",
            "--debug",
            "--bin=cross",
        ]);
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").arg("--root").arg(draft);
        Job::new(cargo).read().map(drop).context("cannot install cross")
    })
}
