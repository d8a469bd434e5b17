//! Runs objdump for the checker, which starts no process itself.

use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result};
use asm_check::image::{Disassembler, OBJDUMP_OPTIONS};
use tempfile::NamedTempFile;
use xshell::cmd;

use super::{Job, Toolbox, shell};

pub struct Objdump(pub Toolbox);

impl Objdump {
    fn run(&self, elf: &[u8]) -> Result<String> {
        let mut file = NamedTempFile::new().context("cannot create a file for objdump")?;
        file.write_all(elf).context("cannot write a file for objdump")?;
        let (sh, objdump, path) = (shell(), self.0.objdump(), file.path());
        if !self.0.is_container() {
            return Job::new(cmd!(sh, "{objdump} {OBJDUMP_OPTIONS...} {path}")).read();
        }
        // With nothing mounted, the engine may be on another machine.
        let script = r#"cat >/tmp/elf && "$@" /tmp/elf"#;
        let job = Job::new(cmd!(sh, "sh -c {script} sh {objdump} {OBJDUMP_OPTIONS...}"));
        self.0.wrap(job.input(File::open(path)?), &[])?.read()
    }
}

impl Disassembler for Objdump {
    fn disassemble(&self, elf: &[u8]) -> Result<String, String> {
        self.run(elf).map_err(|why| format!("{why:#}"))
    }
}
