//! The system's programs that the `host` engine uses.

use std::env::consts::ARCH;
use std::path::Path;
use std::sync::LazyLock;

use lock_targets::Row;
use xshell::cmd;

use super::{Job, Needs, Plan, shell};

/// Whether the system's own compiler and C library are the row's.
pub fn is_native(row: &Row) -> bool {
    let machine = match ARCH {
        "x86" => "i686",
        "powerpc64" if cfg!(target_endian = "little") => "powerpc64le",
        other => other,
    };
    *row.tools.gnu_triple == format!("{machine}-linux-gnu")
}

pub fn runs_natively(row: &Row) -> bool {
    is_native(row) && row.cpu.emulated.is_empty()
}

/// The name of the row's `gcc` or `ar`.
pub fn gnu_tool(row: &Row, tool: &str) -> String {
    if is_native(row) { tool.to_owned() } else { format!("{}-{tool}", row.tools.gnu_triple) }
}

pub fn plan(row: &Row, needs: Needs, plan: &mut Plan) {
    let lacks = |program: &str| which::which(program).is_err();
    let (gcc, library) = (gnu_tool(row, "gcc"), format!("/usr/{}", row.tools.gnu_triple));
    let has_library = ["lib", "lib64", "usr/lib"]
        .iter()
        .any(|folder| Path::new(&library).join(folder).join("crt1.o").exists());
    if needs.gcc && is_native(row) && lacks(&gcc) {
        plan.need_packages("gcc with its C library", ["gcc", "libc6-dev"]);
    } else if needs.gcc && !is_native(row) && (lacks(&gcc) || !has_library) {
        let what = format!("{gcc} with a C library in {library}");
        plan.need_packages(&what, row.tools.packages.iter().map(|package| &**package));
    }
    let emulator = format!("qemu-{}", row.tools.qemu);
    if needs.emulator && !runs_natively(row) && lacks(&emulator) {
        plan.need_packages(&emulator, ["qemu-user"]);
    }
    if needs.objdump && !is_multiarch_objdump() && lacks(&own_objdump(row)) {
        plan.need_packages(&own_objdump(row), ["binutils-multiarch"]);
    }
}

/// A GNU objdump that knows the row's architecture.
pub fn objdump(row: &Row) -> String {
    static MULTIARCH: LazyLock<bool> = LazyLock::new(is_multiarch_objdump);
    if *MULTIARCH { "objdump".to_owned() } else { own_objdump(row) }
}

fn own_objdump(row: &Row) -> String {
    format!("{}-objdump", row.tools.gnu_triple)
}

fn is_multiarch_objdump() -> bool {
    Job::new(cmd!(shell(), "objdump --help"))
        .read()
        .is_ok_and(|help| help.contains("elf64-s390") && help.contains("elf64-sparc"))
}
