//! What goes wrong around a run: hangs, crashes, signals, full disks and other runs.

use std::fs;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::scratch::{Run, Scratch};

const TEST: &str = "matrix --engine host --target armv6 --stage test";

/// A checkout with one more property.
fn with_property(name: &str, body: &str) -> Scratch {
    let scratch = Scratch::new();
    let added = format!("mod identity; #[test] fn {name}() {{ {body} }}");
    scratch.edit("lock-core/tests/properties/main.rs", "mod identity;", &added);
    scratch
}

fn with_hang(name: &str) -> Scratch {
    with_property(
        name,
        "let lock = lock_core::LwLock::new(()); drop((lock.write(), lock.write()));",
    )
}

#[track_caller]
fn eventually<T>(attempt: impl Fn() -> Option<T>) -> T {
    let attempts = std::iter::repeat_with(|| {
        thread::sleep(Duration::from_millis(50));
        attempt()
    });
    attempts.take(6000).flatten().next().expect("it did not happen in five minutes")
}

/// The emulator that runs the property `name`, also inside a container.
fn emulator(name: &str) -> Option<Pid> {
    fs::read_dir("/proc").unwrap().flatten().find_map(|process| {
        let words = fs::read_to_string(process.path().join("cmdline")).ok()?;
        let is_it = words.starts_with("qemu-") && words.split('\0').any(|word| word == name);
        Pid::from_raw(process.file_name().to_str().filter(|_| is_it)?.parse().ok()?)
    })
}

/// Until it hangs, it would die by itself of writing to a closed pipe.
fn hung_emulator(name: &str) -> Pid {
    let emulator = eventually(|| emulator(name));
    let stat = format!("/proc/{}/stat", emulator.as_raw_nonzero());
    let is_asleep = |_| {
        thread::sleep(Duration::from_millis(50));
        fs::read_to_string(&stat).unwrap().contains(") S ")
    };
    eventually(|| (0..20).all(is_asleep).then_some(emulator))
}

fn expect_no_emulator(name: &str) {
    eventually(|| emulator(name).is_none().then_some(()));
}

fn start(scratch: &Scratch, arguments: &str) -> Child {
    scratch.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
#[ignore = "needs the cross tools"]
fn a_deadlock_is_stopped_at_the_timeout() {
    with_hang("hangs")
        .run(&format!("{TEST} --filter hangs --timeout 8"))
        .expect(1, &["FAIL armv6: test: hangs was stopped at the timeout"]);
    expect_no_emulator("hangs");
}

#[test]
#[ignore = "needs the cross tools"]
fn an_illegal_instruction_names_its_signal_and_cpu() {
    // `dmb ish`, which came with ARMv7.
    with_property("too_new", "unsafe { core::arch::asm!(\".inst 0xf57ff05b\") }")
        .run(&format!("{TEST} --filter too_new"))
        .expect(1, &["too_new crashed with SIGILL", "on QEMU's arm1176"]);
}

fn interrupt(engine: &str) {
    let name = &format!("hangs_on_{engine}");
    let scratch = with_hang(name);
    let arguments =
        format!("matrix --engine {engine} --target powerpc --stage test --filter {name}");
    let matrix = start(&scratch, &arguments);
    hung_emulator(name);
    kill_process(Pid::from_child(&matrix), Signal::INT).unwrap();
    Run::finish(matrix).expect(130, &["interrupted"]);
    expect_no_emulator(name);
}

#[test]
#[ignore = "needs the cross tools"]
fn ctrl_c_leaves_no_emulator_running() {
    interrupt("host");
}

#[test]
#[ignore = "needs a container engine"]
fn ctrl_c_leaves_no_container_running() {
    interrupt("cross");
}

#[test]
#[ignore = "needs the cross tools"]
fn the_run_after_a_kill_recovers() {
    let scratch = with_hang("is_orphaned");
    let mut matrix = start(&scratch, &format!("{TEST} --filter is_orphaned"));
    let orphan = hung_emulator("is_orphaned");
    matrix.kill().unwrap();
    matrix.wait().unwrap();
    let next = scratch.run(&format!("{TEST} --filter fences"));
    let _ = kill_process(orphan, Signal::KILL);
    next.expect(0, &["tests on QEMU's arm1176"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn a_filter_that_matches_nothing_is_named() {
    Scratch::new()
        .run(&format!("{TEST} --filter nothing_is_called_this"))
        .expect(2, &["no test's name contains `nothing_is_called_this`"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn two_checkouts_at_once_each_get_their_own_verdict() {
    let (sound, broken) = (Scratch::new(), Scratch::new());
    broken.edit("lock-core/src/backend/powerpc64.rs", "\"lwsync\"", "\"eieio\"");
    let matrix = "matrix --engine host --target powerpc64 --stage snapshot";
    let runs = [(&sound, 0), (&broken, 1), (&sound, 0), (&broken, 1)];
    for (run, code) in runs.map(|(scratch, code)| (start(scratch, matrix), code)) {
        Run::finish(run).expect(code, &[]);
    }
}

#[test]
#[ignore = "needs the cross tools, and user namespaces"]
fn a_full_disk_leaves_the_snapshots_whole() {
    let scratch = Scratch::new();
    scratch.edit("targets/x86_64/spinlock.snap", "pause", "nop");
    let script = r#"set -e
        cp -R targets/x86_64 before
        mount -t tmpfs -o size=1m none targets/x86_64
        cp before/* targets/x86_64
        cat /dev/zero >targets/x86_64/filler || true
        "$0" bless --engine host --target x86_64 || echo "bless exits $?"
        rm targets/x86_64/filler
        diff -r before targets/x86_64
        "$0" bless --engine host --target x86_64
        "$0" matrix --engine host --target x86_64 --stage snapshot"#;
    Run::of(&mut scratch.through(&["unshare", "--map-root-user", "--mount", "sh", "-c", script]))
        .expect(0, &["spinlock.snap: No space left on device", "bless exits 2"]);
}
