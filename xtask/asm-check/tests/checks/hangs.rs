//! Waits that end, and waits that do not.

use asm_check::InstructionSet::*;
use asm_check::audit::Check;
use asm_check::clients::Acquire::Waits;

use crate::auditing::{HANG, any_cpu, bounds, expect, lock_check, said, sound_until};

/// The word is 2 while a thread may be asleep: Drepper, "Futexes Are Tricky".
pub const FUTEX_LOCK: &str = "
    take: xor %eax,%eax; mov $0x1,%ecx; lock cmpxchg %ecx,(%rdi); je @2;
    1: mov $0x2,%eax; xchg %eax,(%rdi); test %eax,%eax; je @2;
    mov $0x80,%esi; mov $0x2,%edx; xor %r10d,%r10d; mov $0xca,%eax; syscall; jmp @1; 2: ret;
    give: xor %eax,%eax; xchg %eax,(%rdi); cmp $0x2,%eax; jne @3;
    mov $0x81,%esi; mov $0x1,%edx; mov $0xca,%eax; syscall; 3: ret";

pub const ARM_EVENT_LOCK: &str = "
    take: mov r2, #1; 1: ldrex r1, [r0]; cmp r1, #0; beq @2; wfe; b @1;
    2: strex r1, r2, [r0]; cmp r1, #0; bne @1; dmb ish; bx lr;
    give: mov r1, #0; dmb ish; str r1, [r0]; dsb ishst; sev; bx lr";

const SLEEPS: &str = "sleeps on word, and no wake is left to come";
const NO_EVENT: &str = "waits for an event, and none is left to come";

#[test]
fn a_futex_lock_must_wake_its_sleeper() {
    sound_until(
        X86_64,
        &lock_check(Waits),
        FUTEX_LOCK,
        &[("jne @3", "jmp @3", SLEEPS), ("cmp $0x2,%eax", "cmp $0x1,%eax", SLEEPS)],
    );
}

#[test]
fn a_wake_is_lost_if_the_check_for_sleepers_is_apart_from_the_release() {
    let apart = ("xor %eax,%eax; xchg %eax,(%rdi)", "mov (%rdi),%eax; movl $0x0,(%rdi)", SLEEPS);
    sound_until(X86_64, &lock_check(Waits), FUTEX_LOCK, &[apart]);
}

#[test]
fn a_private_futex_and_a_shared_one_do_not_meet() {
    let shared = FUTEX_LOCK.replace("$0x80,", "$0x0,").replace("$0x81,", "$0x1,");
    let changes = [("$0x0,%esi", "$0x80,%esi", SLEEPS), ("$0x1,%esi", "$0x81,%esi", SLEEPS)];
    sound_until(X86_64, &lock_check(Waits), &shared, &changes);
}

#[test]
fn a_wake_by_bits_reaches_only_a_sleeper_that_has_one_of_them() {
    let source = FUTEX_LOCK
        .replace("$0x80,%esi", "$0x89,%esi; mov $0x3,%r9d")
        .replace("$0x81,%esi", "$0x8a,%esi; mov $0x6,%r9d");
    let changes = [("$0x6,%r9d", "$0x4,%r9d", SLEEPS), ("$0x8a,%esi", "$0x81,%esi", "")];
    sound_until(X86_64, &lock_check(Waits), &source, &changes);
}

#[test]
fn a_wake_of_one_may_pick_the_sleeper_whose_turn_it_is_not() {
    let tickets = "
        take: mov $0x1,%r8d; lock xadd %r8d,0x4(%rdi); 1: mov (%rdi),%edx; cmp %edx,%r8d; je @2;
        mov $0x80,%esi; xor %r10d,%r10d; mov $0xca,%eax; syscall; jmp @1; 2: ret;
        give: lock incl (%rdi); mov $0x81,%esi; mov $0x7fffffff,%edx; mov $0xca,%eax; syscall; ret";
    let check = Check { threads: 3, ..lock_check(Waits) };
    sound_until(X86_64, &check, tickets, &[("$0x7fffffff", "$0x1", SLEEPS)]);
}

#[test]
fn a_timeout_does_not_rescue_a_sleeper_that_nobody_wakes() {
    let timeout = "movq $0x1,-0x10(%rsp); movq $0x0,-0x8(%rsp); lea -0x10(%rsp),%r10";
    let source = FUTEX_LOCK.replace("xor %r10d,%r10d", timeout);
    sound_until(X86_64, &lock_check(Waits), &source, &[("jne @3", "jmp @3", SLEEPS)]);
}

#[test]
fn wfe_needs_a_sev() {
    sound_until(Arm, &lock_check(Waits), ARM_EVENT_LOCK, &[("sev", "nop", NO_EVENT)]);
}

#[test]
fn only_a_dsb_keeps_the_release_before_its_sev() {
    sound_until(Arm, &lock_check(Waits), ARM_EVENT_LOCK, &[("dsb ishst", "dmb ish", NO_EVENT)]);
}

#[test]
fn on_aarch64_a_store_wakes_the_thread_whose_monitor_it_clears() {
    let source = "
        take: mov w9, #0x1; 1: swpa w9, w8, [x0]; cbz w8, @2; ldxr w8, [x0]; cbz w8, @1; wfe; b @1;
        2: ret; give: stlr wzr, [x0]; ret";
    sound_until(AArch64, &lock_check(Waits), source, &[("ldxr", "ldr", NO_EVENT)]);
}

#[test]
fn a_loop_that_never_reloads_hangs() {
    let source = "
        take: mov w9, #0x1; 1: swpa w9, w8, [x0]; cbz w8, @4; 2: ldr w8, [x0]; 3: cbnz w8, @2; b @1;
        4: ret; give: stlr wzr, [x0]; ret";
    sound_until(
        AArch64,
        &lock_check(Waits),
        source,
        &[("@2", "@3", "a loop that looks at nothing")],
    );
}

#[test]
fn giving_up_loudly_is_a_hang_only_where_nobody_can_release_the_lock() {
    let source = "
        take: mov $0x3e8,%ecx; 1: mov $0x1,%eax; xchg %eax,(%rdi); test %eax,%eax; je @2;
        dec %ecx; jne @1; call @abort; 2: ret; give: movl $0x0,(%rdi); ret";
    sound_until(X86_64, &lock_check(Waits), source, &[("movl $0x0", "movl $0x2", HANG)]);
}

#[test]
fn a_loop_that_keeps_changing_memory_is_refused() {
    let source = "
        take: 1: mov $0x1,%eax; xchg %eax,(%rdi); test %eax,%eax; je @2; lock orl $0x1,0x4(%rdi);
        jmp @1; 2: ret; give: movl $0x0,(%rdi); ret";
    let counts = ("lock orl", "lock addl", "doubt: a loop that keeps changing shared memory");
    sound_until(X86_64, &lock_check(Waits), source, &[counts]);
}

#[test]
fn a_wait_that_adds_and_takes_back_gets_a_verdict_that_names_its_bound() {
    let source = "
        take: 1: mov $0x1,%eax; lock xadd %eax,(%rdi); test %eax,%eax; je @3; lock decl (%rdi);
        2: cmpl $0x0,(%rdi); jne @2; jmp @1; 3: ret; give: lock subl $0x1,(%rdi); ret";
    let check = Check { threads: 3, ..lock_check(Waits) };
    expect(bounds(X86_64, source, &check), "a wait that changes the lock and changes it back");
    expect(bounds(X86_64, FUTEX_LOCK, &lock_check(Waits)), "");
    let overwrites = ("lock subl $0x1,(%rdi)", "movl $0x0,(%rdi)", HANG);
    sound_until(X86_64, &lock_check(Waits), source, &[overwrites]);
}

#[test]
fn a_thread_that_is_about_to_take_back_its_change_is_not_stuck() {
    let add = |label, load, store, amount| {
        format!("{label}: {load} w1, [x0]; {amount}; {store} w3, w2, [x0]; cbnz w3, @{label}")
    };
    let source = format!(
        "take: {}; cbz w1, @4; {}; 3: ldr w1, [x0]; cbnz w1, @3; b @1; 4: ret; give: {}; ret",
        add(1, "ldaxr", "stxr", "add w2, w1, #0x1"),
        add(2, "ldxr", "stxr", "sub w2, w1, #0x1"),
        add(5, "ldxr", "stlxr", "sub w2, w1, #1"),
    );
    sound_until(AArch64, &lock_check(Waits), &source, &[("sub w2, w1, #1", "mov w2, #0", HANG)]);
}

#[test]
fn half_of_an_old_word_and_half_of_a_new_one_make_no_hang() {
    let source = "
        take: mov $0x1,%eax; lock xadd %eax,(%rdi); 1: cmp 0x2(%rdi),%ax; jne @1; ret;
        give: incw 0x2(%rdi); ret";
    // Its ticket carries into the owner, but only when it wraps.
    let found = said(&any_cpu(X86_64), source, &lock_check(Waits));
    assert!(found.starts_with("fails: take: its counters wrap: after 65535 uses"), "{found}");
}

#[test]
fn a_wake_with_a_clock_is_refused_since_linux_fails_it() {
    let with_clock = ("$0x81,%esi", "$0x181,%esi", "doubt: ");
    sound_until(X86_64, &lock_check(Waits), FUTEX_LOCK, &[with_clock]);
}

#[test]
fn a_release_that_is_retried_needs_its_dsb_too() {
    let source = "
        take: mov w2, #0x1; 1: ldar w1, [x0]; cbz w1, @2; wfe; b @1;
        2: swpa w2, w1, [x0]; cbnz w1, @1; ret;
        give: ldxr w1, [x0]; stlxr w3, wzr, [x0]; cbnz w3, @5; dsb ish; b @6;
        5: ldxr w1, [x0]; stlxr w3, wzr, [x0]; cbnz w3, @5; dsb ish; nop;
        6: mov w4, #0x2; 7: subs w4, w4, #0x1; b.ne @7; sev; ret";
    sound_until(AArch64, &lock_check(Waits), source, &[("dsb ish; nop", "dmb ish", NO_EVENT)]);
}
