//! Whole programs, which start their own threads.

use asm_check::InstructionSet::AArch64;
use asm_check::audit::Check;

use crate::auditing::{CRASH, Change, HANG, sound_until};

const FREED: &str = "it uses memory that has been freed";

/// `main` starts `worker`, runs `beside`, joins it into `[sp, #24]`, and runs `after`. Both have 256
/// zeroed bytes of the heap at x19. `@9` fails an assertion.
#[track_caller]
fn program([worker, beside, after]: [&str; 3], changes: &[Change]) {
    let source = format!(
        "main: stp x19, x30, [sp, #-32]!; mov x0, #0x1; mov x1, #0x100; bl @calloc; mov x19, x0;
         add x0, sp, #0x10; mov x1, #0x0; adr x2, @worker; mov x3, x19; bl @pthread_create; {beside};
         ldr x0, [sp, #16]; add x1, sp, #0x18; bl @pthread_join; {after};
         mov w0, #0x0; ldp x19, x30, [sp], #32; ret; 9: bl @__assert_fail;
         worker: stp x19, x30, [sp, #-32]!; mov x19, x0; {worker}; ldp x19, x30, [sp], #32; ret"
    );
    sound_until(AArch64, &Check { programs: vec!["main"], ..Check::default() }, &source, changes);
}

#[test]
fn an_assertion_fails_if_any_execution_fails_it() {
    let publish = "mov w8, #0x1; str w8, [x19, #4]; stlr w8, [x19]";
    let receive = "1: ldar w8, [x19]; cbz w8, @1; ldr w8, [x19, #4]; cbz w8, @9";
    program([publish, receive, "nop"], &[("stlr", "str", CRASH), ("ldar", "ldr", CRASH)]);
}

#[test]
fn two_loads_may_each_see_the_store_that_follows_the_other() {
    let worker = "ldar w0, [x19]; mov w8, #0x1; str w8, [x19, #4]";
    let beside = "ldr w7, [x19, #4]; mov w8, #0x1; stlr w8, [x19]; str w7, [x19, #8]";
    let not_both = "ldr w7, [x19, #8]; ldr w8, [sp, #24]; tst w7, w8; b.ne @9";
    program([worker, beside, not_both], &[("ldar", "ldr", CRASH), ("stlr", "str", CRASH)]);
}

const FREES_WHEN_TOLD: &str = "1: ldar w8, [x19]; cbz w8, @1; mov x0, x19; bl @free";

#[test]
fn memory_is_freed_only_after_every_use() {
    let worker = "str wzr, [x19, #4]; mov w8, #0x1; stlr w8, [x19]";
    program(
        [worker, FREES_WHEN_TOLD, "nop"],
        &[("cbz w8, @1", "nop", FREED), ("stlr", "str", FREED)],
    );
}

#[test]
fn a_load_must_not_slip_past_the_store_that_lets_its_memory_be_freed() {
    let worker = "ldr w0, [x19, #4]; mov w8, #0x1; stlr w8, [x19]";
    program([worker, FREES_WHEN_TOLD, "nop"], &[("stlr", "str", FREED)]);
}

#[test]
fn memory_is_freed_once() {
    let twice = ("bl @free", "bl @free; mov x0, x19; bl @free", FREED);
    let inside =
        ("mov x0, x19; bl @free", "add x0, x19, #0x8; bl @free", "which was not allocated");
    program(["nop", "nop", "mov x0, x19; bl @free"], &[twice, inside]);
}

#[test]
fn a_threads_stack_may_be_shared_only_while_it_lives() {
    let lend = "add x8, sp, #0x10; str wzr, [x8]; stlr x8, [x19]; add x7, x19, #0x8;
                2: ldar w8, [x7]; cbz w8, @2";
    let borrow = "1: ldar x8, [x19]; cbz x8, @1; ldr w6, [x8]; cbnz w6, @9;
                  add x7, x19, #0x8; mov w8, #0x1; stlr w8, [x7]";
    let late = ("nop", "ldr x8, [x19]; ldr w6, [x8]", FREED);
    program([lend, borrow, "nop"], &[("cbz w8, @2", "nop", FREED), late]);
}

#[test]
fn a_join_gives_the_threads_result_and_shows_its_stores() {
    let worker = "mov x0, #0x2a; str w0, [x19]";
    let after = "ldr w8, [x19]; cbz w8, @9; ldr x8, [sp, #24]; cmp x8, #0x2a; b.ne @9";
    program([worker, "nop", after], &[("x0, #0x2a", "x0, #0x2b", CRASH)]);
}

const LOCK: &str = "mov x0, x19; bl @pthread_mutex_lock";
const UNLOCK: &str = "mov x0, x19; bl @pthread_mutex_unlock";

#[test]
fn a_mutex_from_outside_the_file_keeps_threads_apart() {
    let count = |register| {
        format!(
            "{LOCK}; ldr {register}, [x19, #128]; add {register}, {register}, #0x1;
             str {register}, [x19, #128]; {UNLOCK}"
        )
    };
    let store = "str w7, [x19, #128]";
    let (inside, outside) =
        (format!("{store}; {UNLOCK}"), format!("{UNLOCK}; mov w7, #0x1; {store}"));
    program(
        [&count("w7"), &count("w8"), "ldr w8, [x19, #128]; cmp w8, #0x2; b.ne @9"],
        &[(&inside, &outside, CRASH), (&inside, store, HANG)],
    );
}

#[test]
fn a_condition_from_outside_the_file_needs_its_signal_and_its_loop() {
    let signal = "add x0, x19, #0x40; bl @pthread_cond_signal";
    let worker = format!("{LOCK}; mov w8, #0x1; str w8, [x19, #128]; {UNLOCK}; {signal}");
    let beside = format!(
        "{LOCK}; 1: ldr w8, [x19, #128]; cbnz w8, @2; add x0, x19, #0x40; mov x1, x19;
         bl @pthread_cond_wait; b @1; 2: ldr w8, [x19, #128]; cbz w8, @9; {UNLOCK}"
    );
    program([&worker, &beside, "nop"], &[(signal, "nop", HANG), ("b @1", "nop", CRASH)]);
}

#[test]
fn a_block_ends_where_it_was_asked_to() {
    let changes = [
        ("[x19, #252]", "[x19, #256]", "outside the block that was allocated"),
        ("mov x0, x19; bl @free", "add x0, x19, #0x4, lsl #12; bl @free", "was not allocated"),
    ];
    program(["str wzr, [x19, #252]", "nop", "mov x0, x19; bl @free"], &changes);
}

#[test]
fn a_thread_is_joined_once() {
    let again = ("yield", "ldr x0, [sp, #16]; mov x1, #0x0; bl @pthread_join", FREED);
    program(["nop", "nop", "yield"], &[again]);
}

#[test]
fn a_threads_variables_end_with_it() {
    let lend = "mrs x0, tpidr_el0; add x0, x0, #0x10; str wzr, [x0]";
    program([lend, "nop", "ldr x8, [sp, #24]; yield"], &[("yield", "str wzr, [x8]", FREED)]);
}

#[test]
fn a_short_loop_makes_just_its_rounds() {
    let sum = "mov w6, #0x0; mov w7, #0x0; 1: ldr w8, [x19]; add w6, w6, w8; add w7, w7, #0x1;
               cmp w7, #0x8; b.lt @1; cmp w6, #0x8; b.ne @9";
    let fewer = ("w7, #0x8", "w7, #0x7", CRASH);
    program(["mov w8, #0x1; str w8, [x19]", "nop", sum], &[fewer]);
}

#[test]
fn a_wait_may_end_by_the_time_of_day() {
    let wait = "1: ldar w8, [x19]; cbnz w8, @2; mov x0, #0x0; bl @time; cmp x0, #0x64; b.lo @1;
                2: ldr w8, [x19]; yield";
    program(["mov w8, #0x1; stlr w8, [x19]", wait, "nop"], &[("yield", "cbz w8, @9", CRASH)]);
}
