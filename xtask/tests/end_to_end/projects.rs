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
    scratch.edit("lock-matrix.toml", "\"-O2\"", "'-O2', '-DNDEBUG'");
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
    scratch.write("probes/tests/none.rs", "").edit(
        "lock-matrix.toml",
        "[\"stress\"",
        "['stress', 'none'",
    );
    scratch
        .run("matrix --engine host --target x86_64 --stage test")
        .expect(2, &["no test of `none` ran"]);
    scratch.write("rust-toolchain.toml", "[toolchain]\nchannel = '1.80.0'");
    let path = scratch.fake_program("rustc", "echo 'release: 1.95.0'; echo 'host: linux'");
    Run::of(scratch.command("matrix").env("PATH", path)).expect(2, &["belong to 1.80.0"]);
}

#[test]
#[ignore = "needs the cross tools, and a container engine"]
fn a_crate_deep_in_a_repository_is_built_with_its_flags_and_files() {
    let scratch = Scratch::empty();
    scratch.write("notes.md", "Read by the crate.").write("locks/.gitignore", "").commit();
    let run = |command| Run::of(scratch.command(command).current_dir(scratch.path("locks")));
    run("init --rust --engine host").expect(0, &["Let git ignore target/"]);
    let workflow = scratch.read(".github/workflows/lock-matrix.yml");
    assert!(workflow.contains(r#"manifest: "locks/lock-matrix.toml""#), "{workflow}");

    let source = "locks/probes/src/lib.rs";
    scratch.edit(source, "use std", "#![doc = include_str!(\"../../../notes.md\")] use std");
    scratch.edit(
        source,
        "Ordering::Release",
        "if cfg!(fast) { Ordering::Relaxed } else { Ordering::Release }",
    );
    let model = "matrix --engine host --target powerpc64le --stage model";
    run(model).expect(1, &["`build.reads`"]);
    scratch.edit("locks/lock-matrix.toml", "tests =", "reads = ['../notes.md']\ntests =");
    run("matrix --engine cross --target powerpc64le --stage model").expect(0, &[]);
    for (table, code) in
        [("build", 1), ("target.'cfg(unix)'", 1), ("target.x86_64-unknown-linux-gnu", 0)]
    {
        let flags = "rustflags = ['-C', 'linker=absent', '--cfg', 'fast']";
        scratch.write(".cargo/config.toml", &format!("[{table}]\n{flags}"));
        run(model).expect(code, &["obligations"]);
    }
}

#[test]
#[ignore = "needs the cross tools"]
fn a_new_function_changes_no_other_ones_snapshot() {
    let scratch = new_c_project();
    scratch.write("probes.c", &(scratch.read("probes.c") + "int other(void) { return 1; }"));
    scratch.run("matrix --engine host --stage snapshot").expect(0, &[]);
}

#[test]
#[ignore = "needs the cross tools"]
fn the_examples_in_a_new_manifest_hold() {
    let scratch = new_c_project();
    let manifest = scratch.read("lock-matrix.toml");
    let (own, examples) = manifest.split_once("# [[check]]").unwrap();
    let examples = examples.replace("\n# ", "\n").replace("\nA failure", "\n# A failure");
    let add =
        "int add32(int *it, int more) { return __atomic_fetch_add(it, more, __ATOMIC_SEQ_CST); }";
    scratch.write("lock-matrix.toml", &format!("{own}[[check]]{examples}"));
    scratch.write("probes.c", &(scratch.read("probes.c") + add));
    let judge = "matrix --engine host --target powerpc64le --stage rules --stage model";
    scratch.run(judge).expect(0, &["known powerpc64le: model"]);
    scratch.edit("lock-matrix.toml", "before a load", "before a lod");
    scratch.run(judge).expect(1, &["never named an obligation or a rule"]);
}
