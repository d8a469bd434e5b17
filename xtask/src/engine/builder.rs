//! Runs cargo or cross on one row. What is asked of them is in the modules beside this one.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use asm_check::image::Image;
use lock_targets::Row;

use super::messages::Messages;
use super::{Engine, container, sources};
use crate::files;
use crate::process::{Job, Output};
use crate::setup::{cross_tool, image};
use crate::workshop::Workshop;

/// Where `cross` mounts the target folder.
pub const MOUNTED_TARGET: &str = "/target";

/// The code does not compile or link. Unlike any other error, this is a failed check.
#[derive(Debug)]
pub struct BuildFailure(pub String);

impl std::fmt::Display for BuildFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "does not build\n{}", self.0.trim_end())
    }
}

impl std::error::Error for BuildFailure {}

pub struct Builder<'a> {
    pub workshop: &'a Workshop,
    pub row: &'a Row,
    /// In the cache. Rows and checkouts that build with the same settings share it.
    pub folder: PathBuf,
    /// Keeps other runs out of `folder`, once it has been prepared.
    prepared: OnceCell<Result<File, String>>,
    /// By profile.
    pub(super) libraries: [OnceCell<Vec<PathBuf>>; 2],
    pub(super) images: [OnceCell<Image>; 2],
    pub(super) assembly: OnceCell<BTreeMap<String, String>>,
}

impl<'a> Builder<'a> {
    pub fn new(workshop: &'a Workshop, row: &'a Row) -> Self {
        let key = files::cache_key(&[&rustflags(row), &row.tools.gnu_triple]);
        let engine_folder = workshop.toolchain.home.join(workshop.engine.name());
        let folder = engine_folder.join(format!("{}-{key}", row.triple));
        let (prepared, libraries, images, assembly) = Default::default();
        Self { workshop, row, folder, prepared, libraries, images, assembly }
    }

    fn prepare(&self) -> Result<()> {
        let Workshop { checkout, toolchain, engine, .. } = self.workshop;
        let attempt = || {
            toolchain.ensure_std(&self.row.triple)?;
            if let Engine::Cross(containers) = engine {
                image::ensure(containers, self.row, toolchain)?;
            }
            let lock = files::lock(&self.folder.join("lock"))?;
            sources::mirror(&checkout.root, &self.folder.join("sources"))?;
            anyhow::Ok(lock)
        };
        let prepared = self.prepared.get_or_init(|| attempt().map_err(|why| format!("{why:#}")));
        prepared.as_ref().map(drop).map_err(|why| anyhow!("{why}"))
    }

    pub(super) fn target_variable(&self, tool: &str, setting: &str) -> String {
        let triple = self.row.triple.to_uppercase().replace(['-', '.'], "_");
        format!("{tool}_TARGET_{triple}_{setting}")
    }

    /// Runs cargo or cross on the row. `arguments` may end in `--` and a program's own.
    pub fn cargo(
        &self,
        arguments: &[&str],
        variables: &[(String, String)],
        silence_limit: Option<Duration>,
    ) -> Result<(Output, Messages)> {
        self.prepare()?;
        let Workshop { toolchain, engine, .. } = self.workshop;
        let mut command = match engine {
            Engine::Host => toolchain.command("cargo"),
            Engine::Cross(_) => toolchain.command(cross_tool::program()?),
        };
        command.current_dir(self.folder.join("sources")).arg(arguments[0]);
        command.args(["--offline", "--message-format=json", "--target", &self.row.triple]);
        command.args(&arguments[1..]).env("CARGO_TARGET_DIR", self.folder.join("target"));
        self.add_row_settings(&mut command);
        command.envs(variables.iter().cloned());

        let mut job = match engine {
            Engine::Host => Job::new(command),
            Engine::Cross(containers) => {
                let (options, stop) = containers.new_container();
                command
                    .env(container::CHOICE, &containers.program)
                    .env("CROSS_CONTAINER_OPTS", options.join(" "))
                    .env("CROSS_CUSTOM_TOOLCHAIN", "1")
                    .env("XARGO_HOME", toolchain.home.join("xargo"))
                    .env(self.target_variable("CROSS", "IMAGE"), image::name(self.row, toolchain));
                Job::new(command).on_stop(stop)
            }
        };
        if let Some(limit) = silence_limit {
            job = job.silence_limit(limit);
        }
        let output = job.run()?;
        let messages = Messages::parse(&output.stdout);
        if !messages.errors.is_empty() && !messages.errors.contains("No space left on device") {
            bail!(BuildFailure(messages.errors));
        }
        // cross falls back to the host's cargo with no more than a note.
        let in_container = messages.libraries().all(|path| path.starts_with(MOUNTED_TARGET));
        ensure!(matches!(engine, Engine::Host) || in_container, "cross did not use its container");
        Ok((output, messages))
    }

    fn add_row_settings(&self, command: &mut Command) {
        if self.row.unstable_asm {
            command.env("RUSTC_BOOTSTRAP", "lock_core");
        }
        command.env("CARGO_ENCODED_RUSTFLAGS", rustflags(self.row));
        if !self.workshop.toolchain.is_host(self.row) {
            let linker = format!("{}-gcc", self.row.tools.gnu_triple);
            command.env(self.target_variable("CARGO", "LINKER"), linker);
        }
    }

    /// [`cargo`](Self::cargo), where anything but success is an error.
    pub fn build(&self, arguments: &[&str], variables: &[(String, String)]) -> Result<Messages> {
        let (output, messages) = self.cargo(arguments, variables, None)?;
        ensure!(
            output.success(),
            "cargo could not run\n{}{}",
            messages.errors,
            output.stderr.trim_end()
        );
        Ok(messages)
    }
}

/// As cargo encodes them.
pub(super) fn rustflags(row: &Row) -> String {
    // The default mangling changes with RUSTC_BOOTSTRAP, and names are part of the snapshots.
    let mut flags = vec!["-Csymbol-mangling-version=v0"];
    flags.extend(row.rustflags.iter().map(String::as_str));
    flags.extend(row.unstable_asm.then_some("--cfg=lock_core_experimental_asm"));
    flags.join("\x1f")
}
