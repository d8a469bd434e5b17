//! Someone else's project, from `init` on.

use std::fs;

use crate::scratch::{Run, Scratch};

/// `init`'s options, the file with the release, and that ordering as it is and weakened.
type Language = (&'static str, &'static str, &'static str, &'static str);

const C: Language = ("", "probes.c", "__ATOMIC_RELEASE", "__ATOMIC_RELAXED");
const RUST: Language = (" --rust", "probes/src/lib.rs", "Release", "Relaxed");

pub fn new_c_project() -> Scratch {
    let scratch = Scratch::empty();
    scratch.run("init --engine host").expect(0, &[]);
    scratch
}

fn from_init_to_a_weakened_release((options, file, from, to): Language, engine: &str, rows: &str) {
    let scratch = Scratch::empty();
    let run = |command: &str| scratch.run(&format!("{command} --engine {engine}"));
    scratch.run(&format!("init{options} --engine host")).expect(0, &["wrote lock-matrix.toml"]);
    let matrix = &format!("matrix {rows}");
    run(matrix).expect(0, &[" 0 failed\n"]);

    scratch.edit(file, from, to);
    run(matrix).expect(1, &["FAIL powerpc64le: snapshot", "-     lwsync"]);
    run(&format!("bless {rows}")).expect(0, &[]);
    let printed = run(matrix).expect(1, &["FAIL powerpc64le: model", &format!("in give ({file}:")]);
    let failures = printed.stdout.lines().filter(|line| line.starts_with("FAIL "));
    assert!(failures.into_iter().all(|it| it.contains(": model: ") && !it.contains("x86_64")));
}

const ALL: &str = "--target x86_64 --target aarch64 --target powerpc64le";

#[test]
#[ignore = "needs the cross tools"]
fn a_weakened_release_in_c_fails_snapshot_and_then_model_on_the_weak_rows() {
    from_init_to_a_weakened_release(C, "host", ALL);
}

#[test]
#[ignore = "needs the cross tools"]
fn a_weakened_release_in_rust_fails_snapshot_and_then_model_on_the_weak_rows() {
    from_init_to_a_weakened_release(RUST, "host", ALL);
}

#[test]
#[ignore = "needs a container engine"]
fn a_container_gives_the_hosts_snapshots_and_verdicts() {
    for language in [C, RUST] {
        from_init_to_a_weakened_release(language, "cross", "--target powerpc64le");
    }
}

#[test]
fn init_overwrites_nothing() {
    let scratch = Scratch::empty();
    scratch
        .write("probes.c", "mine")
        .run("init --no-install")
        .expect(2, &["these exist: probes.c"]);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
    assert_eq!(scratch.read("probes.c"), "mine");
}

#[test]
#[ignore = "needs the cross tools"]
fn c_needs_no_rust_and_works_from_any_folder() {
    let (scratch, elsewhere) = (new_c_project(), Scratch::empty());
    let path = ["rustc", "cargo", "rustup"].map(|name| elsewhere.fake_program(name, "exit 99"));
    let mut matrix = elsewhere.command("matrix --engine host --manifest");
    Run::of(matrix.arg(scratch.path("lock-matrix.toml")).env("PATH", &path[0])).expect(0, &[]);
    Run::of(scratch.command("asm aarch64 give --engine host").current_dir(scratch.path(".github")))
        .expect(0, &["stlr"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn a_test_that_fails_or_hangs_fails_its_stage() {
    let (scratch, test) = (new_c_project(), "matrix --engine host --target aarch64 --stage test");
    scratch.edit("stress.c", "count++", "count--").run(test).expect(1, &["stress.c failed"]);
    scratch.edit("stress.c", "give(&lock);", "");
    scratch.run(&format!("{test} --timeout 2")).expect(1, &["stress.c was stopped at the timeout"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn a_c_library_that_cannot_start_is_no_failure_of_the_lock() {
    let scratch = new_c_project();
    let path = scratch.fake_program("qemu-ppc64le", "echo 'CPU lacks ISA 3.00' >&2; exit 127");
    let run =
        Run::of(scratch.command("matrix --engine host --target powerpc64le").env("PATH", path));
    run.expect(2, &["cannot start on QEMU's power8", "`--engine cross`", "4 passed, 0 failed"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn mutate_fails_only_on_a_survivor_that_is_new_since_the_record() {
    let (scratch, mutate) = (new_c_project(), "mutate --engine host --target powerpc64le");
    scratch.edit("probes.c", "__ATOMIC_RELEASE", "__ATOMIC_SEQ_CST");
    scratch.run(mutate).expect(0, &["sync -> lwsync", "could be weaker"]);
    scratch.run(&format!("{mutate} --record")).expect(0, &[]);
    scratch.edit("probes.c", "__ATOMIC_SEQ_CST", "__ATOMIC_RELEASE").run(mutate).expect(0, &[]);
    scratch.edit("probes.c", "__ATOMIC_ACQUIRE", "__ATOMIC_SEQ_CST");
    scratch.run(mutate).expect(1, &["in try_take is a new survivor"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn a_rust_project_brings_its_own_dependencies_from_beside_it() {
    let scratch = Scratch::empty();
    scratch.run("init --rust --engine host").expect(0, &[]);
    let package = "[package]\nname = 'own'\nversion = '0.1.0'\nedition = '2021'\n[workspace]";
    let release = "use std::sync::atomic::*;
        #[inline(never)] pub fn give(it: &AtomicU32) { it.store(0, Ordering::Release) }";
    scratch.write("own/Cargo.toml", package).write("own/src/lib.rs", release);
    scratch.edit("probes/Cargo.toml", "# your-lock = { path = \"..\" }", "own.path = '../own'");
    scratch.edit("probes/src/lib.rs", "lock.store(0, Ordering::Release)", "own::give(lock)");
    let model = |engine| {
        scratch.run(&format!("matrix --target powerpc64le --stage model --engine {engine}"))
    };
    for engine in ["host", "cross"] {
        model(engine).expect(0, &[]);
        scratch.edit("own/src/lib.rs", "Release", "Relaxed");
        model(engine).expect(1, &["own/src/lib.rs:2"]);
        scratch.edit("own/src/lib.rs", "Relaxed", "Release");
    }
    scratch.write("rust-toolchain.toml", "[toolchain]\nchannel = '1.80.0'");
    let path = scratch.fake_program("rustc", "echo 'release: 1.95.0'; echo 'host: linux'");
    Run::of(scratch.command("matrix").env("PATH", path)).expect(2, &["belong to 1.80.0"]);
}
