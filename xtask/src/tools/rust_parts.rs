//! Gets a standard library into the private toolchain: rustup's where there is one, or else one
//! that is built from its source.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use xshell::cmd;

use super::messages::Messages;
use super::{Job, Toolchain, shell};
use crate::files;

const SOURCE: &str = "lib/rustlib/src";
/// Unoptimised, which takes far less time to build. Generic code is optimised where it is used.
const STD_MANIFEST: &str = "[package]\nname = 'empty'\nversion = '0.0.0'\nedition = '2021'\n\
                            [lib]\npath = 'lib.rs'\n[workspace]\n[profile.release]\nopt-level = 0\n";
/// Or a debug build would borrow instantiations from it, and hide them from the `rules` stage.
const STD_FLAGS: &str = "-Zshare-generics=no";
const STD_FEATURES: &str = "-Zbuild-std-features=panic-unwind";
pub const STD_RECIPE: [&str; 3] = [STD_MANIFEST, STD_FLAGS, STD_FEATURES];

impl Toolchain {
    /// Once for each triple. It needs no cross linker.
    pub fn ensure_std(&self, triple: &str) -> Result<()> {
        files::create_folder_once(&self.target_folder(triple), |draft| {
            let scratch = tempfile::tempdir_in(&self.home)?;
            let part = format!("lib/rustlib/{triple}");
            match self.part(&part, &format!("rust-std-{triple}"), scratch.path()) {
                Ok(shipped) => files::link_tree(&shipped, draft),
                Err(_) => self.build_std(triple, scratch.path(), draft),
            }
        })
        .with_context(|| format!("cannot build the standard library for {triple}"))
    }

    /// The folder `part` of a sysroot that has `component`. Unless the user's has it, rustup adds
    /// it to a stand-in in `scratch`, which has only the real toolchain's manifests.
    fn part(&self, part: &str, component: &str, scratch: &Path) -> Result<PathBuf> {
        if self.users_sysroot.join(part).exists() {
            return Ok(self.users_sysroot.join(part));
        }
        let name = self.users_sysroot.file_name().unwrap_or_default();
        let stand_in = scratch.join("toolchains").join(name);
        fs::create_dir_all(stand_in.join("lib/rustlib"))?;
        for entry in fs::read_dir(self.users_sysroot.join("lib/rustlib"))? {
            let entry = entry?;
            if entry.path().is_file() {
                fs::copy(entry.path(), stand_in.join("lib/rustlib").join(entry.file_name()))?;
            }
        }
        let rustup = Job::new(cmd!(shell(), "rustup component add {component} --toolchain {name}"));
        rustup.env("RUSTUP_HOME", scratch).in_folder(scratch).read()?;
        Ok(stand_in.join(part))
    }

    /// Puts the standard library's source into the toolchain, once.
    pub fn ensure_source(&self) -> Result<()> {
        files::create_folder_once(&self.sysroot().join(SOURCE), |draft| {
            let scratch = tempfile::tempdir_in(&self.home)?;
            let source = self.part(SOURCE, "rust-src", scratch.path()).or_else(|from_rustup| {
                self.source_from_conda(scratch.path()).map_err(|from_conda| {
                    anyhow!(
                        "cannot get Rust's source; run `rustup component add rust-src`, or install \
                         micromamba\nrustup: {from_rustup:#}\nconda-forge: {from_conda:#}"
                    )
                })
            })?;
            files::link_tree(&source, draft)
        })
    }

    fn source_from_conda(&self, scratch: &Path) -> Result<PathBuf> {
        let clients = ["micromamba", "mamba", "conda"];
        let Some(client) = clients.iter().find_map(|client| which::which(client).ok()) else {
            bail!("none of {} is installed", clients.join(", "));
        };
        let (sh, prefix, version) = (shell(), scratch.join("conda"), &self.version);
        let create = cmd!(
            sh,
            "{client} create --yes --prefix {prefix} --override-channels --channel conda-forge
             --no-deps rust-src={version}"
        );
        Job::new(create).with_users_variables().read()?;
        Ok(prefix.join(SOURCE))
    }

    fn build_std(&self, triple: &str, project: &Path, to: &Path) -> Result<()> {
        eprintln!("building the standard library for {triple}");
        self.ensure_source()?;
        files::write(&project.join("Cargo.toml"), STD_MANIFEST)?;
        files::write(&project.join("lib.rs"), "#![no_std]")?;
        let crates = if triple.contains("-none") { "core" } else { "std,test,panic_unwind" };
        let sh = shell();
        let cargo = self.job(cmd!(
            sh,
            "cargo build --release --target {triple} --target-dir target -Zbuild-std={crates}
             {STD_FEATURES} --message-format=json"
        ));
        let cargo = cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_ENCODED_RUSTFLAGS", STD_FLAGS);
        let output = cargo.in_folder(project).run()?;
        let messages = Messages::parse(&output.stdout);
        ensure!(output.success(), "{}{}", messages.errors, output.stderr);
        let deps = format!("{triple}/release/deps");
        for library in messages.libraries().filter(|it| it.with_file_name("").ends_with(&deps)) {
            files::link_tree(
                library,
                &to.join("lib").join(library.file_name().unwrap_or_default()),
            )?;
        }
        Ok(())
    }
}
