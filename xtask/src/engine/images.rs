//! Builds and loads a row's probes.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use asm_check::image::Image;
use asm_check::probes;

use super::builder::MOUNTED_TARGET;
use super::{Builder, Engine, Objdump};
use crate::{elf, files};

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

    /// What those files hold.
    pub fn library_bytes(&self, profile: Profile) -> Result<Vec<Vec<u8>>> {
        let read = |path: &PathBuf| match (&self.workshop.engine, path.strip_prefix(MOUNTED_TARGET))
        {
            (Engine::Cross(_), Ok(inner)) => {
                files::read_bytes(&self.folder.join("target").join(inner), elf::LIMIT_MIB)
            }
            _ => files::read_bytes(path, elf::LIMIT_MIB),
        };
        self.libraries(profile)?.iter().map(read).collect()
    }

    pub fn image(&self, profile: Profile) -> Result<&Image> {
        get_or_try(&self.images[profile as usize], || {
            let bytes = self.library_bytes(profile)?;
            let objdump = Objdump { toolbox: self.toolbox(), program: self.objdump() };
            let image = Image::load(bytes, Box::new(objdump))
                .map_err(|why| anyhow!("what cargo built {why}"))?;
            // `rules` reads all of it, and each run of objdump may take a container.
            image.disassemble_all()?;
            Ok(image)
        })
    }

    /// The optimised code, which must have every probe.
    pub fn probes(&self) -> Result<&Image> {
        let image = self.image(Profile::Optimised)?;
        probes::check(image)?;
        Ok(image)
    }

    /// Each probe's code as text, by name.
    pub fn assembly(&self) -> Result<&BTreeMap<String, String>> {
        get_or_try(&self.assembly, || Ok(probes::assembly(self.probes()?)?))
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
