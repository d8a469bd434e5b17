//! A private copy of the pinned toolchain, with a standard library for each row.
//!
//! Only those libraries are built with unstable flags. lock-core is then compiled against them by
//! the plain stable compiler, so it chooses the backend that it chooses for users.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use lock_targets::Row;
use xshell::{Shell, cmd};

use super::Plan;
use crate::checkout::Checkout;
use crate::engine::messages::Messages;
use crate::process::{Job, isolated};
use crate::{cache, files};

const SOURCE: &str = "lib/rustlib/src";
/// Unoptimised, which takes far less time to build. Generic code is optimised where it is used.
const STD_MANIFEST: &str = "[package]\nname = 'empty'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
                            [workspace]\n[profile.release]\nopt-level = 0\n";
/// Or a debug build would borrow instantiations from it, and hide them from the `rules` stage.
const STD_FLAGS: &str = "-Zshare-generics=no";
const STD_FEATURES: &str = "-Zbuild-std-features=panic-unwind";

pub struct Toolchain {
    pub version: String,
    /// The triple that the compiler runs on.
    pub host: String,
    users_sysroot: PathBuf,
    /// Holds all that depends on this compiler, and is a `RUSTUP_HOME` with only this toolchain.
    pub home: PathBuf,
}

impl Toolchain {
    pub fn locate(checkout: &Checkout) -> Result<Self> {
        let sh = Shell::new()?;
        sh.change_dir(&checkout.root);
        let about = cmd!(sh, "rustc -vV").read()?;
        let field = |name| {
            let value = about.lines().find_map(|line| line.strip_prefix(name));
            value.map(str::to_owned).with_context(|| format!("`rustc -vV` has no `{name}`"))
        };
        let (version, host, pinned) =
            (field("release: ")?, field("host: ")?, checkout.pinned_rust()?);
        ensure!(
            version == pinned,
            "rustc is {version}, but the snapshots belong to {pinned}, which rust-toolchain.toml \
             pins; run `rustup toolchain install {pinned}` and drop any override"
        );
        ensure!(host.contains("linux"), "the matrix needs a Linux host; this is {host}");
        let key = files::cache_key(&[&about, STD_MANIFEST, STD_FLAGS, STD_FEATURES]);
        Ok(Self {
            users_sysroot: cmd!(sh, "rustc --print sysroot").read()?.into(),
            home: cache::root()?.join(format!("rust-{version}-{key}")),
            version,
            host,
        })
    }

    pub fn is_host(&self, row: &Row) -> bool {
        *row.triple == self.host
    }

    pub fn runs_natively(&self, row: &Row) -> bool {
        self.is_host(row) && row.cpu.emulated.is_empty()
    }

    fn sysroot(&self) -> PathBuf {
        self.home.join("toolchains/lock-matrix")
    }

    fn target_folder(&self, triple: &str) -> PathBuf {
        self.sysroot().join("lib/rustlib").join(triple)
    }

    /// `program`, isolated, with this toolchain first on its path.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut path = OsString::from(self.sysroot().join("bin"));
        path.push(":");
        path.push(env::var_os("PATH").unwrap_or_default());
        let mut command = isolated(program);
        command.env("PATH", path).env("RUSTUP_HOME", &self.home);
        // These override a user's cargo configuration.
        command.env("RUSTC", "rustc").env("RUSTC_WRAPPER", "").env("CARGO_ENCODED_RUSTFLAGS", "");
        command.env("CARGO_TERM_COLOR", "never");
        command
    }

    pub fn plan<'a>(&self, triples: impl Iterator<Item = &'a str>, plan: &mut Plan) {
        if !self.sysroot().exists() {
            let what =
                format!("Rust's source, and links to your toolchain, in {}", self.home.display());
            plan.need_private(what, 50);
        }
        let is_missing =
            |triple: &&str| *triple != self.host && !self.target_folder(triple).exists();
        let missing = Vec::from_iter(triples.filter(is_missing).collect::<BTreeSet<_>>());
        if !missing.is_empty() {
            let what = format!("Rust's standard library, built for {}", missing.join(", "));
            plan.need_private(what, 80 * missing.len());
        }
    }

    pub fn install(&self) -> Result<()> {
        files::create_folder_once(&self.home.join("toolchains"), |draft| {
            let sysroot = draft.join("lock-matrix");
            let link =
                |part: &Path| files::link_tree(&self.users_sysroot.join(part), &sysroot.join(part));
            for program in ["rustc", "rustdoc", "cargo", "cargo-clippy", "clippy-driver"] {
                let part = Path::new("bin").join(program);
                if self.users_sysroot.join(&part).exists() {
                    link(&part)?;
                }
            }
            for entry in fs::read_dir(self.users_sysroot.join("lib"))? {
                let name = entry?.file_name();
                if ["librustc", "libLLVM", "libstd"]
                    .iter()
                    .any(|s| name.to_string_lossy().starts_with(s))
                {
                    link(&Path::new("lib").join(name))?;
                }
            }
            link(&Path::new("lib/rustlib").join(&self.host))?;
            let scratch = tempfile::tempdir_in(&self.home)?;
            files::link_tree(&self.obtain_source(scratch.path())?, &sysroot.join(SOURCE))
        })
    }

    /// A folder that holds the standard library's source.
    fn obtain_source(&self, scratch: &Path) -> Result<PathBuf> {
        if self.users_sysroot.join(SOURCE).join("rust/library/Cargo.lock").exists() {
            return Ok(self.users_sysroot.join(SOURCE));
        }
        self.source_from_rustup(scratch).or_else(|from_rustup| {
            self.source_from_conda(scratch).map_err(|from_conda| {
                anyhow::anyhow!(
                    "cannot get Rust's source; run `rustup component add rust-src`, or install \
                     micromamba\nrustup: {from_rustup:#}\nconda-forge: {from_conda:#}"
                )
            })
        })
    }

    /// rustup adds the component to a stand-in that has only the real toolchain's manifests.
    fn source_from_rustup(&self, scratch: &Path) -> Result<PathBuf> {
        let name = format!("{}-{}", self.version, self.host);
        let stand_in = scratch.join("toolchains").join(&name);
        fs::create_dir_all(stand_in.join("lib/rustlib"))?;
        for entry in fs::read_dir(self.users_sysroot.join("lib/rustlib"))? {
            let entry = entry?;
            if entry.path().is_file() {
                fs::copy(entry.path(), stand_in.join("lib/rustlib").join(entry.file_name()))?;
            }
        }
        let mut rustup = isolated("rustup");
        rustup.env("RUSTUP_HOME", scratch).args([
            "component",
            "add",
            "rust-src",
            "--toolchain",
            &name,
        ]);
        Job::new(rustup).read()?;
        Ok(stand_in.join(SOURCE))
    }

    fn source_from_conda(&self, scratch: &Path) -> Result<PathBuf> {
        let clients = ["micromamba", "mamba", "conda"];
        let Some(client) = clients.iter().find_map(|client| which::which(client).ok()) else {
            bail!("none of {} is installed", clients.join(", "));
        };
        let (sh, prefix, version) = (Shell::new()?, scratch.join("conda"), &self.version);
        let create = cmd!(
            sh,
            "{client} create --yes --prefix {prefix} --override-channels --channel conda-forge
             --no-deps rust-src={version}"
        );
        Job::new(create).read()?;
        Ok(prefix.join(SOURCE))
    }

    /// Builds are offline, so this downloads for them.
    pub fn fetch_crates(&self, checkout: &Checkout) -> Result<()> {
        let mut cargo = self.command("cargo");
        cargo.current_dir(&checkout.root).arg("fetch");
        Job::new(cargo).read().map(drop).context("cannot fetch the workspace's dependencies")
    }

    /// Builds the standard library for `triple`, once. It needs no cross linker.
    pub fn ensure_std(&self, triple: &str) -> Result<()> {
        files::create_folder_once(&self.target_folder(triple), |draft| {
            eprintln!("building the standard library for {triple}");
            let project = draft.join("project");
            files::write(&project.join("Cargo.toml"), STD_MANIFEST)?;
            files::write(&project.join("lib.rs"), "#![no_std]")?;
            let crates = if triple.contains("-none") { "core" } else { "std,test,panic_unwind" };
            let mut cargo = self.command("cargo");
            cargo
                .current_dir(&project)
                .env("RUSTC_BOOTSTRAP", "1")
                .env("CARGO_ENCODED_RUSTFLAGS", STD_FLAGS);
            cargo.args(["build", "--release", "--target", triple, "--target-dir", "target"]);
            cargo.args([&format!("-Zbuild-std={crates}"), STD_FEATURES, "--message-format=json"]);
            let output = Job::new(cargo).run()?;
            let messages = Messages::parse(&output.stdout);
            ensure!(output.success(), "{}{}", messages.errors, output.stderr);
            for library in messages.libraries().filter(|path| {
                path.parent().is_some_and(|p| p.ends_with(format!("{triple}/release/deps")))
            }) {
                let name = library.file_name().unwrap_or_default();
                files::link_tree(library, &draft.join("lib").join(name))?;
            }
            files::remove_folder(&project)
        })
        .with_context(|| format!("cannot build the standard library for {triple}"))
    }
}
