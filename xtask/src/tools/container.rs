//! Docker or Podman. `cross`'s own variables say how to use them, whoever starts the container.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use xshell::cmd;

use super::mounts::{self, Mount};
use super::{Job, shell};

const CHOICE: &str = "CROSS_CONTAINER_ENGINE";
const ROOTLESS: &str = "CROSS_ROOTLESS_CONTAINER_ENGINE";
const OPTIONS: &str = "CROSS_CONTAINER_OPTS";

#[derive(Clone)]
pub struct ContainerEngine {
    pub program: String,
    /// What both `run` and `build` need on this machine.
    pub options: Vec<&'static str>,
    /// Whether root in a container is the user.
    is_rootless: bool,
}

/// One of `cross`'s switches, if it is set.
pub(super) fn switch(name: &str) -> Option<bool> {
    let value = env::var(name).ok().filter(|value| value != "auto")?;
    Some(!["", "0", "false"].contains(&value.as_str()))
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
            let info = Job::new(cmd!(shell(), "{program} info"));
            match info.silence_limit(Duration::from_secs(30)).read() {
                Ok(info) => {
                    // Docker lists it among its security options. Podman always has a line for it.
                    let is_rootless = switch(ROOTLESS).unwrap_or(info.contains("rootless"));
                    return Ok(Self { options: options_for(&program), program, is_rootless });
                }
                Err(why) => {
                    let why = why.to_string();
                    let why = why.lines().find(|line| !line.ends_with("failed:"));
                    complaints.push(format!("{program} does not answer: {}", why.unwrap_or("")));
                }
            }
        }
        bail!("{}", complaints.join("; "))
    }

    pub fn installing_podman_could_help() -> bool {
        env::var_os(CHOICE).is_none_or(|choice| choice == "podman")
            && which::which("podman").is_err()
    }

    /// As `repository:tag`.
    pub fn images(&self) -> BTreeSet<String> {
        let (program, format) = (&self.program, "{{.Repository}}:{{.Tag}}");
        let list = Job::new(cmd!(shell(), "{program} images --format {format}")).read();
        list.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The options of one `run`, and the job that stops it.
    fn new_container(&self) -> Result<(Vec<String>, Job)> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("lock-matrix-{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let mut options = vec![format!("--name={name}"), "--network=none".to_owned()];
        // Or Podman's `rm` would wait ten seconds for a SIGTERM that process 1 ignores.
        options.push("--stop-signal=KILL".to_owned());
        options.extend(self.options.iter().map(|&option| option.to_owned()));
        let users = env::var(OPTIONS).or_else(|_| env::var("DOCKER_OPTS")).unwrap_or_default();
        options.extend(shell_words::split(&users).context(OPTIONS)?);
        let program = &self.program;
        Ok((options, Job::new(cmd!(shell(), "{program} rm --force {name}"))))
    }

    /// `cross`, told to use this engine.
    pub fn through_cross(&self, cross: Job) -> Result<Job> {
        let (options, stop) = self.new_container()?;
        let cross = cross.env(CHOICE, &self.program).env(OPTIONS, shell_words::join(options));
        Ok(cross.env(ROOTLESS, self.is_rootless.to_string()).on_stop(stop))
    }

    /// `job`, in a container of `image` that has `mounts` where they are here.
    pub fn wrap(&self, job: Job, image: &str, mounts: &[Mount]) -> Result<Job> {
        let (mut options, stop) = self.new_container()?;
        options.extend(mounts::options(&self.program, mounts)?);
        if !self.is_rootless {
            let id =
                |variable, flag| env::var(variable).or_else(|_| cmd!(shell(), "id {flag}").read());
            let (user, group) =
                (id("CROSS_CONTAINER_UID", "-u")?, id("CROSS_CONTAINER_GID", "-g")?);
            options.push(format!("--user={user}:{group}"));
        }
        match env::var("CROSS_CONTAINER_USER_NAMESPACE").as_deref() {
            Ok("none") => {}
            Ok("auto") | Err(_) => options.push("--userns=host".to_owned()),
            Ok(namespace) => options.push(format!("--userns={namespace}")),
        }
        let (inner, program) = (job.command(), &self.program);
        let variables = inner.get_envs().filter_map(|(name, value)| Some((name, value?)));
        options.extend(
            variables.map(|(name, it)| format!("--env={}={}", name.display(), it.display())),
        );
        let is_mounted = |it: &&Path| mounts.iter().any(|mount| it.starts_with(&mount.path));
        let folder = inner.get_current_dir().filter(is_mounted);
        options.extend(folder.map(|it| format!("--workdir={}", it.display())));
        // Process 1 would ignore the signal of its own abort.
        let (parent, words) = (r#""$@"; exit $?"#, inner.get_args());
        let tool = inner.get_program();
        let sh = shell();
        let run = cmd!(
            sh,
            "{program} run --rm --interactive --env=LC_ALL=C {options...} {image}
             sh -c {parent} sh {tool} {words...}"
        );
        Ok(job.run_by(run).on_stop(stop))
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
