//! Builds and disassembles a row's probes.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use asm_check::listing::{self, Listing};

use super::Builder;

#[derive(Clone, Copy)]
pub enum Profile {
    Optimised,
    Debug,
}

impl Builder<'_> {
    /// The unlinked code of lock-core and the probes.
    pub fn libraries(&self, profile: Profile) -> Result<&[PathBuf]> {
        get_or_try(&self.libraries[profile as usize], || {
            let profile = ["--profile=matrix", "--profile=matrix-debug"][profile as usize];
            let messages = self.build(&["build", "--package=lock-probes", profile], &[])?;
            let library = |name: &str| {
                let artifact =
                    messages.artifacts.iter().find(|artifact| artifact.target.name == name);
                let path = artifact.and_then(|artifact| artifact.library());
                path.map(Path::to_owned).with_context(|| format!("cargo did not build {name}"))
            };
            Ok(vec![library("lock_core")?, library("lock_probes")?])
        })
        .map(Vec::as_slice)
    }

    pub fn listing(&self, profile: Profile) -> Result<&Listing> {
        get_or_try(&self.listings[profile as usize], || {
            let libraries = self.libraries(profile)?;
            let text = self
                .tool(&self.objdump(), |command| {
                    _ = command.args(listing::OBJDUMP_OPTIONS).args(libraries)
                })
                .read()?;
            Ok(Listing::parse(&text)?)
        })
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
