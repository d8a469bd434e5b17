//! Runs a program so that neither a hang nor Ctrl-C leaves any of its descendants behind.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, Once, mpsc};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell};

/// For `cmd!`, which only splits its text into arguments: no shell runs.
pub fn shell() -> &'static Shell {
    let new = || &*Box::leak(Box::new(Shell::new().expect("`main` saw the current folder")));
    thread_local!(static OWN: OnceCell<&'static Shell> = const { OnceCell::new() });
    OWN.with(|own| *own.get_or_init(new))
}

pub struct Output {
    /// `None` if it was stopped at a limit.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// A program to run. It sees only the variables that it is given, and those that find programs,
/// files and the network.
pub struct Job {
    command: Command,
    input: Option<File>,
    is_isolated: bool,
    silence_limit: Duration,
    time_limit: Duration,
    /// Stops what a signal cannot reach: a container belongs to its engine.
    on_stop: Option<Command>,
}

/// The process group of each running job, with its `on_stop`.
static RUNNING: Mutex<BTreeMap<u32, Option<Command>>> = Mutex::new(BTreeMap::new());

impl Job {
    pub fn new(command: Cmd) -> Self {
        let (silence_limit, time_limit) = (Duration::from_secs(1800), Duration::MAX);
        let command = command.into();
        Self { command, input: None, is_isolated: true, silence_limit, time_limit, on_stop: None }
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn envs(mut self, variables: &[(String, String)]) -> Self {
        self.command.envs(variables.iter().cloned());
        self
    }

    pub fn with_users_variables(self) -> Self {
        Self { is_isolated: false, ..self }
    }

    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn input(self, file: File) -> Self {
        Self { input: Some(file), ..self }
    }

    pub fn silence_limit(self, silence_limit: Duration) -> Self {
        Self { silence_limit, ..self }
    }

    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, silence_limit: time_limit, ..self }
    }

    pub fn on_stop(self, job: Self) -> Self {
        Self { on_stop: Some(isolated(job.command)), ..self }
    }

    pub fn command(&self) -> &Command {
        &self.command
    }

    /// With the same input and limits, and a command that runs its own somewhere else.
    pub fn run_by(self, command: Cmd) -> Self {
        Self { command: command.into(), ..self }
    }

    /// Its standard output, or an error that holds its complaint.
    pub fn read(self) -> Result<String> {
        let program = self.command.get_program().display().to_string();
        let output = self.run()?;
        ensure!(output.status.is_some(), "{program} did not answer");
        ensure!(output.success(), "{program} failed:\n{}", output.stderr.trim_end());
        Ok(output.stdout)
    }

    pub fn run(mut self) -> Result<Output> {
        stop_jobs_on_interrupt();
        if self.is_isolated {
            self.command = isolated(self.command);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        self.command
            .stdin(self.input.map_or(Stdio::null(), Stdio::from))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());

        let mut running = RUNNING.lock().unwrap();
        let program = self.command.get_program().display().to_string();
        let mut child = self.command.spawn().with_context(|| format!("cannot run {program}"))?;
        running.insert(child.id(), self.on_stop);
        drop(running);

        let (sender, chunks) = mpsc::channel();
        forward(child.stdout.take().expect("piped"), 0, sender.clone());
        forward(child.stderr.take().expect("piped"), 1, sender);
        let mut streams = [Vec::new(), Vec::new()];
        let start = Instant::now();
        let is_late = loop {
            let Some(left) = self.time_limit.checked_sub(start.elapsed()) else { break true };
            match chunks.recv_timeout(self.silence_limit.min(left)) {
                Ok((stream, chunk)) => streams[stream].extend(chunk),
                Err(why) => break why == mpsc::RecvTimeoutError::Timeout,
            }
        };
        let on_stop = RUNNING.lock().unwrap().remove(&child.id()).flatten();
        if is_late {
            stop(child.id(), on_stop);
            child.kill()?;
        }
        let status = child.wait()?;
        let [stdout, stderr] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Output { status: (!is_late).then_some(status), stdout, stderr })
    }
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    stream: usize,
    to: mpsc::Sender<(usize, Vec<u8>)>,
) {
    thread::spawn(move || {
        let mut buffer = [0; 1 << 14];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            if to.send((stream, buffer[..count].to_vec())).is_err() {
                break;
            }
        }
    });
}

fn stop(group: u32, on_stop: Option<Command>) {
    // Either may fail because the job has just ended by itself.
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(group as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    if let Some(mut command) = on_stop {
        let _ = command.output();
    }
}

fn stop_jobs_on_interrupt() {
    static HANDLER: Once = Once::new();
    let interrupted = || {
        // Held until the exit, so that no new job starts and no stopped one is reported.
        let mut running = RUNNING.lock().unwrap();
        for (group, on_stop) in std::mem::take(&mut *running) {
            stop(group, on_stop);
        }
        eprintln!("interrupted");
        std::process::exit(130);
    };
    HANDLER.call_once(|| ctrlc::set_handler(interrupted).expect("this is the only handler"));
}

/// The likes of `RUSTFLAGS`, `CPATH`, `PROPTEST_CASES`, `QEMU_CPU` and the locale would change
/// what is checked.
fn isolated(mut command: Command) -> Command {
    const NAMES: [&str; 7] =
        ["PATH", "HOME", "USER", "TMPDIR", "CARGO_HOME", "HOSTNAME", "SSH_AUTH_SOCK"];
    const PREFIXES: [&str; 13] = [
        "CARGO_HTTP_",
        "CARGO_NET_",
        "CARGO_REGISTR",
        "CONTAINER",
        "CROSS_CONTAINER_",
        "CROSS_DOCKER_",
        "CROSS_REMOTE",
        "DBUS_",
        "DOCKER_",
        "REGISTRY_AUTH_",
        "RUSTUP_DIST_",
        "SSL_",
        "XDG_",
    ];
    let kept = env::vars_os().filter(|(name, _)| {
        let name = name.to_string_lossy().to_uppercase();
        NAMES.contains(&&*name)
            || name.ends_with("_PROXY")
            || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    });
    let given = command.get_envs().filter_map(|(name, it)| Some((name.to_owned(), it?.to_owned())));
    let given = Vec::from_iter(given);
    command.env_clear().envs(kept).env("LC_ALL", "C").envs(given);
    command
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_silent_job_is_stopped_with_its_descendants() {
        let job = Job::new(xshell::cmd!(shell(), "sh -c 'sleep 600 & echo $!; wait'"));
        let output = job.silence_limit(Duration::from_secs(1)).run().unwrap();
        assert!(output.status.is_none());
        let stat = format!("/proc/{}/stat", output.stdout.trim().parse::<u32>().unwrap());
        let is_gone = || std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "));
        assert!((0..500).any(|_| {
            thread::sleep(Duration::from_millis(10));
            is_gone()
        }));
    }

    #[test]
    fn a_job_that_never_falls_silent_is_stopped_at_its_time_limit() {
        let job = Job::new(xshell::cmd!(shell(), "sh -c 'while sleep 0.01; do echo; done'"));
        assert!(job.time_limit(Duration::from_millis(300)).run().unwrap().status.is_none());
    }
}
