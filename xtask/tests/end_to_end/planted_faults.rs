//! Each stage is seen to fail on the kind of fault that it exists for.

use crate::scratch::Scratch;

const POWERPC64: &str = "lock-core/src/backend/powerpc64.rs";

#[test]
#[ignore = "needs the cross tools"]
fn a_tas_that_is_not_atomic_fails_test() {
    let scratch = Scratch::new();
    scratch.edit(POWERPC64, "stwcx.", "stwx");
    let run = scratch.run("matrix --engine host --target powerpc64 --stage test --timeout 20");
    run.expect(
        1,
        &["FAIL powerpc64: test", "an_attempt_fails_if_the_lock_is_taken_after_its_read"],
    );
}

#[test]
#[ignore = "needs the cross tools"]
fn a_changed_barrier_fails_snapshot_on_its_row_alone() {
    let scratch = Scratch::new();
    scratch.edit(POWERPC64, "\"lwsync\"", "\"eieio\"");
    let run =
        scratch.run("matrix --engine host --target powerpc64 --target s390x --stage snapshot");
    run.expect(
        1,
        &["FAIL powerpc64: snapshot", "-     lwsync\n    +     eieio", "1 passed, 1 failed"],
    );
}

#[test]
#[ignore = "needs the cross tools"]
fn the_wrong_backend_fails_test() {
    let scratch = Scratch::new();
    scratch.edit("targets/x86_64/target.toml", "backend = \"x86\"", "backend = \"portable\"");
    let run = scratch.run("matrix --engine host --target x86_64 --stage test");
    run.expect(1, &["the_intended_backend_byte_order_and_width_ran failed"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn code_that_does_not_compile_fails_build_and_skips_the_rest() {
    let scratch = Scratch::new();
    scratch.edit(POWERPC64, "lwsync", "lwsink");
    let run = scratch.run("matrix --engine host --target powerpc64");
    run.expect(1, &["FAIL powerpc64: build", "lwsink", "SKIPPED powerpc64: test"]);
}
