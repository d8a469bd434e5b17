//! Runs objdump for the checker, which starts no process itself.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use asm_check::image::{Disassembler, OBJDUMP_OPTIONS};
use lock_targets::Row;
use tempfile::NamedTempFile;

use super::builder::MOUNTED_TARGET;
use super::tools::Toolbox;
use crate::setup::host_tools;

pub struct Objdump {
    pub(super) toolbox: Toolbox,
    pub(super) program: String,
}

impl Objdump {
    pub fn on_host(row: &Row) -> Self {
        Self { toolbox: Toolbox::Host, program: host_tools::objdump(row) }
    }

    fn run(&self, elf: &[u8]) -> Result<String> {
        let (path, mut file) = match &self.toolbox {
            Toolbox::Host => NamedTempFile::new().map(|file| (file.path().to_owned(), file)),
            Toolbox::Container { target, .. } => NamedTempFile::new_in(target).map(|file| {
                (Path::new(MOUNTED_TARGET).join(file.path().file_name().unwrap_or_default()), file)
            }),
        }
        .context("cannot create a file for objdump")?;
        file.write_all(elf).context("cannot write a file for objdump")?;
        self.toolbox
            .job(&self.program, |command| _ = command.args(OBJDUMP_OPTIONS).arg(path))
            .read()
    }
}

impl Disassembler for Objdump {
    fn disassemble(&self, elf: &[u8]) -> Result<String, String> {
        self.run(elf).map_err(|why| format!("{why:#}"))
    }
}
