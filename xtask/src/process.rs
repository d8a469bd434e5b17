//! Runs a program so that neither a hang nor Ctrl-C leaves any of its descendants behind.

use std::collections::BTreeMap;
use std::io::Read;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, Once, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

pub struct Output {
    /// `None` if it was stopped for being silent too long.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// A program to run.
pub struct Job {
    command: Command,
    silence_limit: Duration,
    /// Stops what a signal cannot reach: a container belongs to its engine.
    on_stop: Option<Command>,
}

/// The process group of each running job, with its `on_stop`.
static RUNNING: Mutex<BTreeMap<u32, Option<Command>>> = Mutex::new(BTreeMap::new());

impl Job {
    pub fn new(command: impl Into<Command>) -> Self {
        Self { command: command.into(), silence_limit: Duration::from_secs(1800), on_stop: None }
    }

    pub fn silence_limit(self, silence_limit: Duration) -> Self {
        Self { silence_limit, ..self }
    }

    pub fn on_stop(self, command: impl Into<Command>) -> Self {
        Self { on_stop: Some(command.into()), ..self }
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
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        self.command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());

        let mut running = RUNNING.lock().unwrap();
        let program = self.command.get_program().display().to_string();
        let mut child = self.command.spawn().with_context(|| format!("cannot run {program}"))?;
        running.insert(child.id(), self.on_stop);
        drop(running);

        let (sender, chunks) = mpsc::channel();
        forward(child.stdout.take().expect("piped"), 0, sender.clone());
        forward(child.stderr.take().expect("piped"), 1, sender);
        let mut streams = [Vec::new(), Vec::new()];
        let silent = loop {
            match chunks.recv_timeout(self.silence_limit) {
                Ok((stream, chunk)) => streams[stream].extend(chunk),
                Err(why) => break why == mpsc::RecvTimeoutError::Timeout,
            }
        };
        let on_stop = RUNNING.lock().unwrap().remove(&child.id()).flatten();
        if silent {
            stop(child.id(), on_stop);
            child.kill()?;
        }
        let status = child.wait()?;
        let [stdout, stderr] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Output { status: (!silent).then_some(status), stdout, stderr })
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

/// A command that sees only the variables that find programs, files and the network. The likes
/// of `RUSTFLAGS`, `PROPTEST_CASES`, `QEMU_CPU` and the locale would change what is checked.
pub fn isolated(program: impl AsRef<std::ffi::OsStr>) -> Command {
    const NAMES: [&str; 5] = ["PATH", "HOME", "USER", "TMPDIR", "CARGO_HOME"];
    const PREFIXES: [&str; 10] = [
        "CARGO_HTTP_",
        "CARGO_NET_",
        "CARGO_REGISTR",
        "CONTAINER",
        "DBUS_",
        "DOCKER_HOST",
        "DOCKER_CON",
        "RUSTUP_DIST_",
        "SSL_",
        "XDG_",
    ];
    let kept = std::env::vars_os().filter(|(name, _)| {
        let name = name.to_string_lossy().to_uppercase();
        NAMES.contains(&&*name)
            || name.ends_with("_PROXY")
            || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    });
    let mut command = Command::new(program);
    command.env_clear().envs(kept).env("LC_ALL", "C");
    command
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_silent_job_is_stopped_with_its_descendants() {
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 600 & echo $!; wait"]);
        let output = Job::new(command).silence_limit(Duration::from_secs(1)).run().unwrap();
        assert!(output.status.is_none());
        let stat = format!("/proc/{}/stat", output.stdout.trim().parse::<u32>().unwrap());
        let is_gone = || std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "));
        assert!((0..500).any(|_| {
            thread::sleep(Duration::from_millis(10));
            is_gone()
        }));
    }
}
