//! The system's programs that the `host` engine uses.

use std::path::Path;
use std::sync::LazyLock;

use lock_targets::Row;

use super::{Needs, Plan, Toolchain};
use crate::process::{Job, isolated};

pub fn plan(row: &Row, toolchain: &Toolchain, needs: Needs, plan: &mut Plan) {
    let lacks = |program: &str| which::which(program).is_err();
    let gnu_triple = &row.tools.gnu_triple;
    if needs.linker && !toolchain.is_host(row) {
        let (linker, library) = (format!("{gnu_triple}-gcc"), format!("/usr/{gnu_triple}"));
        let has_library = ["lib", "lib64", "usr/lib"]
            .iter()
            .any(|folder| Path::new(&library).join(folder).join("crt1.o").exists());
        if lacks(&linker) || !has_library {
            let what = format!("{linker} with a C library in {library}");
            plan.need_packages(&what, row.tools.packages.iter().map(|package| &**package));
        }
    }
    let emulator = format!("qemu-{}", row.tools.qemu);
    if needs.emulator && !toolchain.runs_natively(row) && lacks(&emulator) {
        plan.need_packages(&emulator, ["qemu-user"]);
    }
    if needs.objdump {
        plan_objdump(row, plan);
    }
}

pub fn plan_objdump(row: &Row, plan: &mut Plan) {
    if !is_multiarch_objdump() && which::which(own_objdump(row)).is_err() {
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
    let mut command = isolated("objdump");
    command.arg("--help");
    Job::new(command)
        .read()
        .is_ok_and(|help| help.contains("elf64-s390") && help.contains("elf64-sparc"))
}
