//! Docker or Podman.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::process::{Job, isolated};

/// The variable with which `cross` itself is told the engine.
pub const CHOICE: &str = "CROSS_CONTAINER_ENGINE";

#[derive(Clone)]
pub struct ContainerEngine {
    pub program: String,
    /// What both `run` and `build` need on this machine.
    pub options: Vec<&'static str>,
}

impl ContainerEngine {
    /// The first that answers.
    pub fn detect() -> Result<Self> {
        let candidates =
            env::var(CHOICE).map_or(vec!["docker".into(), "podman".into()], |c| vec![c]);
        let mut complaints = Vec::new();
        for program in candidates {
            if which::which(&program).is_err() {
                complaints.push(format!("{program} is not installed"));
                continue;
            }
            let engine = Self { options: options_for(&program), program };
            let info = Job::new(engine.command(&["info"])).silence_limit(Duration::from_secs(30));
            let Err(why) = info.read() else { return Ok(engine) };
            let why = why.to_string();
            let why = why.lines().find(|line| !line.ends_with("failed:")).unwrap_or_default();
            complaints.push(format!("{} does not answer: {why}", engine.program));
        }
        bail!("{}", complaints.join("; "))
    }

    pub fn installing_podman_could_help() -> bool {
        cfg!(target_arch = "x86_64")
            && env::var_os(CHOICE).is_none()
            && which::which("podman").is_err()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = isolated(&self.program);
        command.args(arguments);
        command
    }

    /// As `repository:tag`.
    pub fn images(&self) -> BTreeSet<String> {
        let list = Job::new(self.command(&["images", "--format", "{{.Repository}}:{{.Tag}}"]));
        list.read().unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The options of one `run`, and the command that stops it.
    pub fn new_container(&self) -> (Vec<String>, Command) {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("lock-matrix-{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let mut options = vec![format!("--name={name}"), "--network=none".to_owned()];
        // Or Podman's `rm` would wait ten seconds for a SIGTERM that process 1 ignores.
        options.push("--stop-signal=KILL".to_owned());
        options.extend(self.options.iter().map(|&option| option.to_owned()));
        (options, self.command(&["rm", "--force", &name]))
    }
}

fn options_for(program: &str) -> Vec<&'static str> {
    let mut options = Vec::new();
    if program.ends_with("podman") {
        // Podman's default limits can exceed the hard limits of the machine.
        options.extend(["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"]);
        // crun refuses hybrid cgroups.
        if !Path::new("/sys/fs/cgroup/cgroup.controllers").exists() && which::which("runc").is_ok()
        {
            options.push("--runtime=runc");
        }
    }
    options
}
