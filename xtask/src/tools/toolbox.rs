//! One row's compiler, emulator and objdump: on the host, or in the row's image.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use lock_targets::{Row, Word};
use tempfile::TempDir;
use xshell::cmd;

use super::{ContainerEngine, Engine, Job, Mount, cache, host, image, shell};
use crate::files;

/// It does all that a test does before its first check.
const TRIVIAL_PROGRAM: &str = "#include <pthread.h>
static void *idle(void *it) { return it; }
int main(void) { pthread_t it; return pthread_create(&it, 0, idle, 0) || pthread_join(it, 0); }
";

#[derive(Clone)]
pub struct Toolbox {
    row: Row,
    containers: Option<ContainerEngine>,
}

/// What runs a row's programs.
#[derive(Clone, Copy)]
pub enum Cpu<'a> {
    Native,
    /// QEMU's, by name, or its default.
    Emulated(Option<&'a Word>),
}

impl fmt::Display for Cpu<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Native => write!(f, "this CPU"),
            Self::Emulated(None) => write!(f, "QEMU's default CPU"),
            Self::Emulated(Some(name)) => write!(f, "QEMU's {name}"),
        }
    }
}

impl Toolbox {
    pub fn new(row: &Row, engine: &Engine) -> Self {
        Self { row: row.clone(), containers: engine.containers().cloned() }
    }

    pub fn is_container(&self) -> bool {
        self.containers.is_some()
    }

    /// Builds the image, if one is needed and is not there.
    pub fn prepare(&self) -> Result<()> {
        self.containers.iter().try_for_each(|containers| image::ensure(containers, &self.row))
    }

    /// `job`, where the tools are. It can rely on no file outside `mounts`.
    pub fn wrap(&self, job: Job, mounts: &[Mount]) -> Result<Job> {
        match &self.containers {
            Some(containers) => containers.wrap(job, &image::name(&self.row), mounts),
            None => Ok(job),
        }
    }

    /// A new folder for the tools to write to.
    pub fn scratch() -> Result<(TempDir, Mount)> {
        let folder = tempfile::tempdir_in(cache::folder("scratch")?)?;
        let mount = Mount { path: folder.path().canonicalize()?, is_writable: true };
        Ok((folder, mount))
    }

    /// The row's `gcc` or `ar`.
    pub fn gnu(&self, tool: &str) -> String {
        host::gnu_tool(&self.row, tool)
    }

    pub fn objdump(&self) -> String {
        if self.is_container() { "objdump".to_owned() } else { host::objdump(&self.row) }
    }

    pub fn cpus(&self) -> Vec<Cpu<'_>> {
        match &self.row.cpu.emulated[..] {
            [] if host::runs_natively(&self.row) => vec![Cpu::Native],
            [] => vec![Cpu::Emulated(None)],
            names => names.iter().map(|name| Cpu::Emulated(Some(name))).collect(),
        }
    }

    /// The words that start a program on `cpu`. There is at least one.
    pub fn launcher(&self, cpu: Cpu) -> Vec<String> {
        // As cargo's runner, it overrides any in the user's configuration.
        let Cpu::Emulated(name) = cpu else { return vec!["env".to_owned()] };
        let mut words = vec![format!("qemu-{}", self.row.tools.qemu)];
        words.extend(name.into_iter().flat_map(|name| ["-cpu".to_owned(), name.to_string()]));
        if !host::is_native(&self.row) {
            // The path keeps the loader from the host's library cache, which may name another libc.
            let root = format!("/usr/{}", self.row.tools.gnu_triple);
            let libraries = format!("LD_LIBRARY_PATH={root}/lib");
            words.extend(["-L".to_owned(), root, "-E".to_owned(), libraries]);
        }
        words
    }

    /// Starts `program` on `cpu`, in its own folder.
    pub fn launch(&self, cpu: Cpu, program: &Path, arguments: &[&str]) -> Job {
        let words = self.launcher(cpu);
        let (first, rest) = (&words[0], &words[1..]);
        Job::new(cmd!(shell(), "{first} {rest...} {program} {arguments...}"))
            .in_folder(program.parent().unwrap_or(program))
    }

    /// Fails if no program at all can run on `cpu`, which is then no fault of a test's.
    pub fn ensure_programs_start(&self, cpu: Cpu) -> Result<()> {
        let (_folder, mount) = Self::scratch()?;
        let (source, program) = (mount.path.join("idle.c"), mount.path.join("idle"));
        files::write(&source, TRIVIAL_PROGRAM)?;
        let (gcc, flags, mounts) = (self.gnu("gcc"), &self.row.c_flags, &[mount]);
        let compile = Job::new(cmd!(shell(), "{gcc} {flags...} -pthread {source} -o {program}"));
        let compiled = self.wrap(compile, mounts)?.run()?;
        ensure!(compiled.success(), "{gcc} cannot build a trivial program\n{}", compiled.stderr);
        let launch = self.launch(cpu, &program, &[]).time_limit(Duration::from_secs(60));
        let output = self.wrap(launch, mounts)?.run()?;
        if output.success() {
            return Ok(());
        }
        let way_out = match self.is_container() {
            true => "name a newer CPU under `cpu.emulated` in the row's file",
            false => "use `--engine cross`, which has Debian 12's library and emulator",
        };
        bail!(
            "this system's C library for {} cannot start on {cpu}, so no test can run\n\
             That is no fault of the code under test. To run the tests, {way_out}.\n\
             The other stages need no emulator: choose them with --stage.\n{}",
            self.row.tools.gnu_triple,
            output.stderr.trim_end()
        )
    }

    /// The version of each tool that is installed.
    pub fn versions(&self) -> BTreeMap<String, String> {
        let programs = [self.objdump(), self.gnu("gcc"), format!("qemu-{}", self.row.tools.qemu)];
        // One shell for all three, because each container takes a while to start.
        let script = r#"for tool; do echo "$("$tool" --version 2>/dev/null | head -n 1)"; done"#;
        let tools = &programs;
        let job = self.wrap(Job::new(cmd!(shell(), "sh -c {script} sh {tools...}")), &[]);
        let answers = job.and_then(Job::read).unwrap_or_default();
        let versions = programs.into_iter().zip(answers.lines().map(str::to_owned));
        versions.filter(|(_, version)| !version.is_empty()).collect()
    }
}
