//! The container images of the `cross` engine: one per set of packages, over one base.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result};
use lock_targets::Row;

use super::{Consent, Plan, Toolchain, apt};
use crate::engine::ContainerEngine;
use crate::process::{Job, isolated};
use crate::{cache, files};

const DOCKERFILE: &str = include_str!("../../Dockerfile");
const REPOSITORY: &str = "localhost/lock-matrix";
const BASE: &str = "localhost/lock-matrix:base";
const UPSTREAM_BASE: &str = "debian:bookworm-slim";

fn packages(row: &Row, toolchain: &Toolchain) -> String {
    let packages = if toolchain.is_host(row) { &[][..] } else { &row.tools.packages };
    Vec::from_iter(packages.iter().map(|package| &**package)).join(" ")
}

pub fn name(row: &Row, toolchain: &Toolchain) -> String {
    let key = files::cache_key(&[DOCKERFILE, &packages(row, toolchain)]);
    format!("{REPOSITORY}:{}-{key}", row.tools.gnu_triple)
}

fn missing(
    containers: Option<&ContainerEngine>,
    rows: &[Row],
    toolchain: &Toolchain,
) -> BTreeSet<String> {
    let present = containers.map(ContainerEngine::images).unwrap_or_default();
    rows.iter().map(|row| name(row, toolchain)).filter(|name| !present.contains(name)).collect()
}

pub fn plan(
    containers: Option<&ContainerEngine>,
    rows: &[Row],
    toolchain: &Toolchain,
    plan: &mut Plan,
) {
    let count = missing(containers, rows, toolchain).len();
    if count > 0 {
        plan.need_private(
            format!("{count} container image(s) named {REPOSITORY}"),
            600 + 130 * count,
        );
    }
}

/// Pulls the base image, or where that fails makes one from this system's own apt sources.
pub fn ensure_base(
    containers: &ContainerEngine,
    rows: &[Row],
    toolchain: &Toolchain,
    consent: Consent,
) -> Result<()> {
    let _lock = files::lock(&cache::root()?.join("images.lock"))?;
    if containers.images().contains(BASE) || missing(Some(containers), rows, toolchain).is_empty() {
        return Ok(());
    }
    let pull = Job::new(containers.command(&["pull", UPSTREAM_BASE]));
    let Err(why) = pull.silence_limit(Duration::from_secs(120)).read() else {
        return Job::new(containers.command(&["tag", UPSTREAM_BASE, BASE])).read().map(drop);
    };
    eprintln!("cannot pull {UPSTREAM_BASE}; bootstrapping a base image from apt's sources");
    bootstrap(containers, consent).with_context(|| {
        format!("cannot pull {UPSTREAM_BASE} ({why:#}), nor bootstrap a base image")
    })
}

fn bootstrap(containers: &ContainerEngine, consent: Consent) -> Result<()> {
    let (codename, sources) = apt::own_sources()?;
    if which::which("mmdebstrap").is_err() {
        let mut plan = Plan::default();
        plan.need_packages("mmdebstrap", ["mmdebstrap", "uidmap"]);
        plan.approve_and_install_packages(consent)?;
    }
    let scratch = tempfile::tempdir_in(cache::root()?)?;
    let archive = scratch.path().join("base.tar");
    let mut mmdebstrap = isolated("mmdebstrap");
    mmdebstrap.args(["--variant=apt", &codename]).arg(&archive).args(&sources);
    if sources.iter().any(|source| source.contains("https:")) {
        mmdebstrap.arg("--include=ca-certificates");
    }
    Job::new(mmdebstrap).read()?;
    let mut import =
        containers.command(&["import", "--change", "ENV PATH=/usr/sbin:/usr/bin:/sbin:/bin"]);
    import.arg(archive).arg(BASE);
    Job::new(import).read().map(drop)
}

pub fn ensure(containers: &ContainerEngine, row: &Row, toolchain: &Toolchain) -> Result<()> {
    let name = name(row, toolchain);
    if containers.images().contains(&name) {
        return Ok(());
    }
    // One at a time, so that the shared layer is built once.
    let _lock = files::lock(&cache::root()?.join("images.lock"))?;
    eprintln!("building the image {name}");
    let context = tempfile::tempdir()?;
    files::write(&context.path().join("Dockerfile"), DOCKERFILE)?;
    let mut build = containers.command(&["build", "--network=host", "--tag", &name]);
    build.args(&containers.options);
    build.args(["--build-arg", &format!("BASE={BASE}")]);
    build
        .args(["--build-arg", &format!("PACKAGES={}", packages(row, toolchain))])
        .arg(context.path());
    Job::new(build).read().map(drop).with_context(|| format!("cannot build the image {name}"))
}

/// Returns their names. The upstream base stays, since the user may have pulled it too.
pub fn remove_all(containers: &ContainerEngine) -> Result<Vec<String>> {
    let is_ours = |name: &String| name.starts_with(&format!("{REPOSITORY}:"));
    let mut ours: Vec<_> = containers.images().into_iter().filter(is_ours).collect();
    ours.sort_by_key(|name| name == BASE);
    for name in &ours {
        Job::new(containers.command(&["rmi", name])).read()?;
    }
    Ok(ours)
}
