//! A copy of the checkout that a test may damage.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Scratch(tempfile::TempDir);

pub struct Run {
    code: Option<i32>,
    pub stdout: String,
    stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let folder = tempfile::Builder::new().prefix("path with spaces ").tempdir().unwrap();
        let parts = ".gitignore Cargo.toml Cargo.lock Cross.toml rust-toolchain.toml lock-core targets xtask";
        let mut copy = Command::new("cp");
        copy.current_dir(checkout).arg("-RL").args(parts.split(' ')).arg(folder.path());
        assert!(copy.status().unwrap().success());
        Self(folder)
    }

    pub fn path(&self, inner: &str) -> PathBuf {
        self.0.path().join(inner)
    }

    /// Replaces every `from`, of which there must be one.
    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) -> &Self {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(from), "{file} has no {from:?}");
        fs::write(self.path(file), text.replace(from, to)).unwrap();
        self
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lock-matrix"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit status, and that each phrase was printed.
    #[track_caller]
    pub fn expect(self, code: i32, phrases: &[&str]) -> Self {
        let printed = format!("{}{}", self.stderr, self.stdout);
        assert_eq!(self.code, Some(code), "{printed}");
        for phrase in phrases {
            assert!(printed.contains(phrase), "no {phrase:?} in:\n{printed}");
        }
        self
    }
}
