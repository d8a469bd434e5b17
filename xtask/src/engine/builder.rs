//! One row's builds, tests and listings.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use asm_check::listing::{self, Listing};
use lock_targets::{Row, Word};

use super::messages::Messages;
use super::{Engine, container, sources};
use crate::files;
use crate::process::{Job, Output, isolated};
use crate::setup::{cross_tool, host_tools, image};
use crate::workshop::Workshop;

/// Where `cross` mounts the target folder.
const MOUNTED_TARGET: &str = "/target";
const PROPERTIES: [&str; 5] =
    ["test", "--package=lock-core", "--test=properties", "--all-features", "--profile=matrix"];

/// The code does not compile or link. Unlike any other error, this is a failed check.
#[derive(Debug)]
pub struct BuildFailure(pub String);

impl std::fmt::Display for BuildFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "does not build\n{}", self.0.trim_end())
    }
}

impl std::error::Error for BuildFailure {}

#[derive(Clone, Copy)]
pub enum Profile {
    Optimised,
    Debug,
}

/// How to run the properties.
pub struct TestRun<'a> {
    pub seed: u64,
    /// Only tests whose name holds one of these; with none, all.
    pub filters: Vec<&'a str>,
    /// How long one test may take.
    pub timeout: Duration,
}

pub struct Builder<'a> {
    pub workshop: &'a Workshop,
    pub row: &'a Row,
    folder: PathBuf,
    /// Keeps other runs out of `folder`, once it has been prepared.
    prepared: OnceCell<Result<File, String>>,
    /// By profile.
    libraries: [OnceCell<Vec<PathBuf>>; 2],
    listings: [OnceCell<Listing>; 2],
}

impl<'a> Builder<'a> {
    pub fn new(workshop: &'a Workshop, row: &'a Row) -> Self {
        let folder = workshop.toolchain.home.join(workshop.engine.name()).join(&*row.name);
        let (prepared, libraries, listings) = Default::default();
        Self { workshop, row, folder, prepared, libraries, listings }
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

    fn target_variable(&self, tool: &str, setting: &str) -> String {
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
        // The default mangling changes with RUSTC_BOOTSTRAP, and names are part of the snapshots.
        let mut flags = vec!["-Csymbol-mangling-version=v0".to_owned()];
        flags.extend(self.row.rustflags.clone());
        if self.row.unstable_asm {
            flags.push("--cfg=lock_core_experimental_asm".to_owned());
            command.env("RUSTC_BOOTSTRAP", "lock_core");
        }
        command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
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

    pub fn build_tests(&self) -> Result<()> {
        self.build(&[&PROPERTIES[..], &["--no-run"]].concat(), &[]).map(drop)
    }

    /// The words that start a program of this row, on `cpu` or the default.
    pub fn launcher(&self, cpu: Option<&Word>) -> Vec<String> {
        let toolchain = &self.workshop.toolchain;
        if toolchain.runs_natively(self.row) {
            // Overrides any runner in the user's cargo configuration.
            return vec!["env".to_owned()];
        }
        let mut words = vec![format!("qemu-{}", self.row.tools.qemu)];
        if let Some(cpu) = cpu {
            words.extend(["-cpu".to_owned(), cpu.to_string()]);
        }
        if !toolchain.is_host(self.row) {
            // The path keeps the loader from the host's library cache, which may name another libc.
            let root = format!("/usr/{}", self.row.tools.gnu_triple);
            let libraries = format!("LD_LIBRARY_PATH={root}/lib");
            words.extend(["-L".to_owned(), root, "-E".to_owned(), libraries]);
        }
        words
    }

    /// Runs the properties one at a time, so that the last one named is the one that hung or
    /// crashed. `stdout` is the test harness's alone.
    pub fn run_tests(&self, cpu: Option<&Word>, run: &TestRun) -> Result<Output> {
        let variables = [
            (self.target_variable("CARGO", "RUNNER"), self.launcher(cpu).join(" ")),
            ("LOCK_CORE_ROW".to_owned(), self.row.name.to_string()),
            ("LOCK_CORE_EXPECT".to_owned(), self.row.identity()),
            ("LOCK_CORE_SEED".to_owned(), run.seed.to_string()),
        ];
        let arguments = [&PROPERTIES[..], &["--", "--test-threads=1"], &run.filters].concat();
        let (output, messages) = self.cargo(&arguments, &variables, Some(run.timeout))?;
        Ok(Output { stdout: messages.program_output, ..output })
    }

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
            let text = self.tool(&self.objdump(), |command| {
                _ = command.args(listing::OBJDUMP_OPTIONS).args(libraries)
            })?;
            Ok(Listing::parse(&text)?)
        })
    }

    fn objdump(&self) -> String {
        match self.workshop.engine {
            Engine::Host => host_tools::objdump(self.row),
            Engine::Cross(_) => "objdump".to_owned(),
        }
    }

    /// Runs one of the engine's programs, where the paths that cargo reported are valid.
    fn tool(&self, program: &str, add_arguments: impl FnOnce(&mut Command)) -> Result<String> {
        let Engine::Cross(containers) = &self.workshop.engine else {
            let mut command = isolated(program);
            add_arguments(&mut command);
            return Job::new(command).read();
        };
        let (options, stop) = containers.new_container();
        let mount =
            format!("--volume={}:{MOUNTED_TARGET}:z,ro", self.folder.join("target").display());
        let mut command = containers.command(&["run", "--rm", &mount]);
        command.args(options).args([&image::name(self.row, &self.workshop.toolchain), program]);
        add_arguments(&mut command);
        Job::new(command).on_stop(stop).read()
    }

    /// The version of each of the row's tools that is installed.
    pub fn tool_versions(&self) -> BTreeMap<String, String> {
        let mut versions =
            BTreeMap::from([("rustc".to_owned(), self.workshop.toolchain.version.clone())]);
        if let Engine::Cross(_) = self.workshop.engine {
            versions.insert("cross".to_owned(), cross_tool::VERSION.to_owned());
        }
        let tools = &self.row.tools;
        let programs =
            [self.objdump(), format!("{}-gcc", tools.gnu_triple), format!("qemu-{}", tools.qemu)];
        // One shell for all three, because each container takes a while to start.
        let script = r#"for tool; do echo "$("$tool" --version 2>/dev/null | head -n 1)"; done"#;
        let answers = self.tool("sh", |sh| _ = sh.args(["-c", script, "sh"]).args(&programs));
        for (program, version) in programs.into_iter().zip(answers.unwrap_or_default().lines()) {
            if !version.is_empty() {
                versions.insert(program, version.to_owned());
            }
        }
        versions
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
