//! Builds and runs a row's properties.

use std::time::Duration;

use anyhow::Result;
use lock_targets::Word;

use super::Builder;
use crate::process::Output;

const PROPERTIES: [&str; 5] =
    ["test", "--package=lock-core", "--test=properties", "--all-features", "--profile=matrix-test"];

/// How to run the properties.
pub struct TestRun<'a> {
    pub seed: u64,
    /// Only tests whose name holds one of these; with none, all.
    pub filters: Vec<&'a str>,
    /// How long one test may take.
    pub timeout: Duration,
}

impl Builder<'_> {
    pub fn build_tests(&self) -> Result<()> {
        self.build(&[&PROPERTIES[..], &["--no-run"]].concat(), &[]).map(drop)
    }

    /// The CPUs that run the row's programs, each with a name for messages.
    pub fn cpus(&self) -> Vec<(Option<&Word>, String)> {
        match &self.row.cpu.emulated[..] {
            [] if self.workshop.toolchain.runs_natively(self.row) => {
                vec![(None, "this CPU".to_owned())]
            }
            [] => vec![(None, "QEMU's default CPU".to_owned())],
            cpus => cpus.iter().map(|cpu| (Some(cpu), format!("QEMU's {cpu}"))).collect(),
        }
    }

    /// The words that start a program of this row, on `cpu` or the default.
    pub(super) fn launcher(&self, cpu: Option<&Word>) -> Vec<String> {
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
}
