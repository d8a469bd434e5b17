//! What the figures were measured on.

use std::{env, fmt, fs, thread};

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Machine {
    pub cpu: String,
    pub cores: usize,
    pub system: String,
    pub backend: String,
}

impl Machine {
    pub fn describe() -> Self {
        let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let field = |name: &str| {
            let mut fields = cpuinfo.lines().filter_map(|line| line.split_once(':'));
            fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim().to_owned())
        };
        // Each architecture has its own name for it.
        let names = ["model name", "cpu model", "cpu", "uarch", "CPU part", "vendor_id"];
        let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        let version = release.split(['-', '\n']).next().unwrap_or_default();
        Self {
            cpu: names.into_iter().find_map(field).unwrap_or(env::consts::ARCH.to_owned()),
            cores: thread::available_parallelism().map_or(1, usize::from),
            system: format!("{} {version}", env::consts::OS).trim_end().to_owned(),
            backend: lock_core::BACKEND.to_owned(),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cpu, cores, system, backend } = self;
        write!(f, "{cpu}, {cores} cores, {system}, {backend} backend")
    }
}

/// QEMU's user mode fakes `uname`, but not this file, which Linux has since 6.1.
pub fn is_emulated() -> bool {
    fs::read_to_string("/proc/sys/kernel/arch")
        .is_ok_and(|kernel| family(&kernel) != family(env::consts::ARCH))
}

/// The kernel and Rust name architectures differently, and a 64-bit kernel runs 32-bit programs.
fn family(architecture: &str) -> &str {
    match architecture.get(..3).unwrap_or_default() {
        "i38" | "i48" | "i58" | "i68" => "x86",
        "aar" => "arm",
        "ppc" => "pow",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::family;

    #[test]
    fn only_a_foreign_kernel_counts_as_emulation() {
        let native = [
            ("x86_64\n", "x86"),
            ("i686\n", "x86"),
            ("aarch64\n", "arm"),
            ("ppc64le\n", "powerpc64"),
        ];
        assert!(native.iter().all(|(kernel, rust)| family(kernel) == family(rust)));
        assert_ne!(family("x86_64\n"), family("powerpc"));
    }
}
