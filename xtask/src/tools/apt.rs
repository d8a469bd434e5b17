//! Debian's and Ubuntu's package manager.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::{Consent, cache, shell};
use crate::files;

pub fn is_available() -> bool {
    which::which("apt-get").is_ok()
}

/// What installing would download and take up, in apt's own figures.
pub fn size(packages: &BTreeSet<String>, consent: Consent) -> String {
    let ask = |options: &[String]| -> Result<String> {
        let sh = shell();
        let query = cmd!(
            sh,
            "apt-get {options...} install --yes --no-install-recommends --print-uris {packages...}"
        );
        let answer = query.env("LC_ALL", "C").ignore_stderr().read()?;
        let after = |start: &str| {
            let rest = answer.lines().find_map(|line| line.strip_prefix(start))?;
            rest.split(" of ").next()
        };
        let download = after("Need to get ").context("no size")?;
        let disk = after("After this operation, ").context("no size")?;
        Ok(format!("{download} to download, {disk} on disk"))
    };
    // A new machine has no package lists, and the system's need root before the user has agreed.
    let ask_with_own_lists = || -> Result<String> {
        ensure!(consent == Consent::Ask);
        let lists = tempfile::tempdir()?;
        fs::create_dir(lists.path().join("partial"))?;
        let options = [
            format!("-oDir::State::Lists={}", lists.path().display()),
            "-oDir::Cache::pkgcache=".to_owned(),
            "-oDir::Cache::srcpkgcache=".to_owned(),
        ];
        let (sh, flags) = (shell(), &options);
        cmd!(sh, "apt-get {flags...} update").ignore_status().output()?;
        ask(&options)
    };
    ask(&[])
        .or_else(|_| ask_with_own_lists())
        .unwrap_or_else(|_| "size unknown until `apt-get update`".to_owned())
}

pub fn install(packages: &BTreeSet<String>) -> Result<()> {
    let _lock = files::lock(&cache::root()?.join("apt.lock"))?;
    let sh = shell();
    let is_root = cmd!(sh, "id -u").read()? == "0";
    ensure!(
        is_root || which::which("sudo").is_ok(),
        "there is no sudo here; run the apt-get command above as root"
    );
    let launcher: &[&str] = if is_root { &["env"] } else { &["sudo", "env"] };
    let (first, rest) = (launcher[0], &launcher[1..]);
    let apt_get = |action: &[&str]| {
        let mut command = Command::from(cmd!(
            sh,
            "{first} {rest...} DEBIAN_FRONTEND=noninteractive
             apt-get -qq --yes -oDPkg::Lock::Timeout=600 {action...}"
        ));
        // Standard output is kept for results.
        command.stdout(std::io::stderr());
        command
    };
    // One unreachable source fails the update, but need not stop the install.
    apt_get(&["update"]).status()?;
    let status =
        apt_get(&["install", "--no-install-recommends", "--no-remove"]).args(packages).status()?;
    if !status.success() {
        let absent = Vec::from_iter(packages.iter().map(String::as_str).filter(|it| !exists(it)));
        ensure!(
            absent.is_empty(),
            "could not install {}: this system's package sources have no such package. That says \
             nothing about the code. Use `--engine cross`, which has Debian 12's, or choose other \
             rows with --target",
            absent.join(", ")
        );
    }
    ensure!(status.success(), "apt-get could not install the packages; its reason is above");
    Ok(())
}

fn exists(package: &str) -> bool {
    let policy = cmd!(shell(), "apt-cache policy {package}").env("LC_ALL", "C").read();
    policy.is_ok_and(|text| text.contains("Candidate:") && !text.contains("Candidate: (none)"))
}

/// This system's release name, and its own `deb` lines for that release.
pub fn own_sources() -> Result<(String, BTreeSet<String>)> {
    let os_release = fs::read_to_string("/etc/os-release")?;
    let codename = os_release.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    let codename = codename.context("/etc/os-release has no VERSION_CODENAME")?.trim_matches('"');
    let sh = shell();
    let format = "deb $(REPO_URI) $(RELEASE) $(COMPONENT)";
    let lines = cmd!(sh, "apt-get indextargets --no-release-info --format {format}").read()?;
    let is_wanted = |line: &&str| {
        ["main", "universe"].iter().any(|part| line.ends_with(&format!(" {codename} {part}")))
    };
    let sources: BTreeSet<_> = lines.lines().filter(is_wanted).map(str::to_owned).collect();
    ensure!(!sources.is_empty(), "apt has no source for {codename}");
    Ok((codename.to_owned(), sources))
}
