//! Waits that go wrong only on their counters' real values.

use asm_check::InstructionSet::*;
use asm_check::clients::Acquire::Waits;

use crate::auditing::{Change, HANG, bounds, expect, lock_check, sound_until};

const ATTEMPT: &str = "mov $0x1,%eax; xchg %eax,(%rdi); test %eax,%eax; je @9";

fn source(waiting: &str) -> String {
    format!("take: push %rbx; {waiting}; 9: pop %rbx; ret; give: movl $0x0,(%rdi); ret")
}

#[track_caller]
fn waits(waiting: &str, changes: &[Change]) {
    sound_until(X86_64, &lock_check(Waits), &source(waiting), changes);
}

#[test]
fn a_wait_must_go_on_trying_however_long_it_has_lasted() {
    let waiting = format!(
        "xor %ecx,%ecx; 1: {ATTEMPT}; 2: inc %rcx; cmp $0xf4240,%rcx; jb @1; pause; jmp @1"
    );
    waits(&waiting, &[("pause; jmp @1", "pause; jmp @2", "It gets there after 2000001 passes")]);
}

#[test]
fn a_count_that_would_wrap_in_the_end_is_no_way_out() {
    let waiting =
        format!("xor %ecx,%ecx; 1: {ATTEMPT}; 2: inc %ecx; cmp $0x64,%ecx; jl @1; pause; jmp @1");
    waits(&waiting, &[("pause; jmp @1", "pause; jmp @2", HANG)]);
}

#[test]
fn a_later_way_to_try_must_be_able_to_succeed() {
    let waiting = format!(
        "xor %ecx,%ecx; 1: inc %rcx; cmp $0x64,%rcx; ja @2; {ATTEMPT}; jmp @1;
         2: mov $0x0,%eax; mov $0x1,%edx; lock cmpxchg %edx,(%rdi); jne @1"
    );
    waits(&waiting, &[("$0x0,%eax", "$0x2,%eax", HANG)]);
}

#[test]
fn a_budget_of_attempts_must_not_come_to_nothing() {
    let waiting = format!(
        "mov $0x3e8,%ebx; 1: xor %ecx,%ecx; 2: cmp %ebx,%ecx; jae @3; {ATTEMPT}; inc %ecx; jmp @2;
         3: add %ebx,%ebx; or $0x1,%ebx; jmp @1"
    );
    let halved = ("add %ebx,%ebx; or $0x1,%ebx", "shr %ebx", HANG);
    waits(&waiting, &[("or $0x1,%ebx", "nop", HANG), halved]);
}

#[test]
fn a_delay_may_grow_without_limit_but_must_not_step_over_its_end() {
    let waiting = format!(
        "mov $0x1,%ebx; 1: {ATTEMPT}; xor %ecx,%ecx; 2: add $0x1,%rcx; cmp %rbx,%rcx; jne @2;
         lea 0x1(%rbx,%rbx,1),%rbx; jmp @1"
    );
    waits(&waiting, &[("add $0x1,%rcx", "add $0x2,%rcx", HANG)]);
}

#[test]
fn a_back_off_must_not_divide_by_a_count_that_comes_to_zero() {
    let waiting = format!(
        "mov $0x1,%ebx; 1: {ATTEMPT}; xor %edx,%edx; div %ebx; add %ebx,%ebx; or $0x1,%ebx; jmp @1"
    );
    waits(&waiting, &[("or $0x1,%ebx", "nop", "it divides by zero")]);
}

#[test]
fn giving_up_after_a_counted_spin_is_a_hang_beside_a_free_lock() {
    let waiting = format!(
        "mov $0x64,%ecx; 1: {ATTEMPT}; dec %ecx; jne @1;
         2: mov $0x0,%eax; mov $0x1,%edx; lock cmpxchg %edx,(%rdi); je @9;
         inc %ecx; cmp $0xf4240,%ecx; jb @2; call @abort"
    );
    waits(&waiting, &[("$0x0,%eax", "$0x7,%eax", HANG)]);
}

#[test]
fn a_wait_that_cannot_be_run_to_its_end_is_named() {
    let with = |seed: &str| {
        let waiting = format!("1: {ATTEMPT}; {seed}; 2: sub $0x1,%eax; jns @2; jmp @1");
        bounds(X86_64, &source(&waiting), &lock_check(Waits))
    };
    expect(with("mov $0xf4240,%eax"), "");
    expect(with("rdtsc"), "the wait in take can still end after any number of rounds");
}

#[test]
fn a_lost_race_may_start_the_count_elsewhere() {
    let swap = "xor %eax,%eax; mov $0x1,%edx; lock cmpxchg %edx,(%rdi); je @9";
    let waiting = format!(
        "xor %ecx,%ecx; cmpl $0x0,(%rdi); jne @1; {swap}; mov $0x7,%ecx;
         1: cmpl $0x0,(%rdi); jne @2; cmp $0x3e8,%rcx; ja @2; {swap};
         2: inc %rcx; cmp $0x3e8,%rcx; jne @1; xor %ecx,%ecx; jmp @1"
    );
    waits(&waiting, &[("$0x7,", "$0x7d0,", HANG)]);
}
