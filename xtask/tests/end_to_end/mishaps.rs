//! What goes wrong around a run: hangs, crashes, signals, full disks and other runs.

use std::fs;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::scratch::{Run, Scratch};

const TEST: &str = "matrix --engine host --target armv6 --stage test";

/// A checkout whose properties include `planted::fault`, with this body.
fn with_property(body: &str) -> Scratch {
    let scratch = Scratch::new();
    let module = format!("mod identity; mod planted {{ #[test] fn fault() {{ {body} }} }}");
    scratch.edit("lock-core/tests/properties/main.rs", "mod identity;", &module);
    scratch
}

/// It leaves its process number in the file `pid`.
fn with_hang() -> Scratch {
    let scratch = with_property("HANG");
    let body = format!(
        "std::fs::write({:?}, std::process::id().to_string()).unwrap();
         let lock = lock_core::LwLock::new(());
         let _held = (lock.write(), lock.write());",
        scratch.path("pid")
    );
    scratch.edit("lock-core/tests/properties/main.rs", "HANG", &body);
    scratch
}

#[track_caller]
fn eventually<T>(attempt: impl Fn() -> Option<T>) -> T {
    let attempts = std::iter::repeat_with(|| {
        thread::sleep(Duration::from_millis(50));
        attempt()
    });
    attempts.take(6000).flatten().next().expect("it did not happen in five minutes")
}

fn hung_emulator(scratch: &Scratch) -> Pid {
    eventually(|| Pid::from_raw(fs::read_to_string(scratch.path("pid")).ok()?.parse().ok()?))
}

fn expect_gone(process: Pid) {
    let stat = format!("/proc/{}/stat", process.as_raw_nonzero());
    eventually(|| fs::read_to_string(&stat).map_or(true, |s| s.contains(") Z ")).then_some(()));
}

fn start(scratch: &Scratch, arguments: &str) -> Child {
    scratch.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
#[ignore = "needs the cross tools"]
fn a_deadlock_is_stopped_at_the_timeout() {
    let scratch = with_hang();
    scratch
        .run(&format!("{TEST} --filter planted --timeout 5"))
        .expect(1, &["FAIL armv6: test: planted::fault was stopped at the timeout"]);
    expect_gone(hung_emulator(&scratch));
}

#[test]
#[ignore = "needs the cross tools"]
fn an_illegal_instruction_names_its_signal_and_cpu() {
    // `dmb ish`, which came with ARMv7.
    with_property("unsafe { core::arch::asm!(\".inst 0xf57ff05b\") }")
        .run(&format!("{TEST} --filter planted"))
        .expect(1, &["planted::fault crashed with SIGILL", "on QEMU's arm1176"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn ctrl_c_leaves_no_emulator_running() {
    let scratch = with_hang();
    let matrix = start(&scratch, &format!("{TEST} --filter planted"));
    let emulator = hung_emulator(&scratch);
    kill_process(Pid::from_child(&matrix), Signal::INT).unwrap();
    Run::finish(matrix).expect(130, &["interrupted"]);
    expect_gone(emulator);
}

#[test]
#[ignore = "needs the cross tools"]
fn the_run_after_a_kill_recovers() {
    let scratch = with_hang();
    let mut matrix = start(&scratch, &format!("{TEST} --filter planted"));
    let emulator = hung_emulator(&scratch);
    matrix.kill().unwrap();
    matrix.wait().unwrap();
    let next = scratch.run(&format!("{TEST} --filter fences"));
    kill_process(emulator, Signal::KILL).unwrap();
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
