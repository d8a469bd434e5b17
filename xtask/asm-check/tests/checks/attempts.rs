//! Try-locks.

use asm_check::InstructionSet::*;
use asm_check::audit::Check;
use asm_check::clients::Acquire::{Tries, Waits};

use crate::auditing::{HANG, lock_check, sound_until};

#[test]
fn an_attempt_may_retry_its_store_but_not_wait_for_the_holder() {
    let source = "
        take: mov w9, #0x1; 1: ldaxr w8, [x0]; cbnz w8, @2; stxr w8, w9, [x0]; cbnz w8, @1;
        2: mov w0, w8; ret; give: stlr wzr, [x0]; ret";
    let waits = ("@2", "@1", "an attempt does not wait: B waits for as long as A holds the lock");
    sound_until(AArch64, &lock_check(Tries(0)), source, &[waits]);
}

#[test]
fn an_attempt_that_fails_must_not_keep_the_lock() {
    let source = "
        take: mov $0x1,%eax; lock xadd %eax,(%rdi); test %eax,%eax; je @1; lock decl (%rdi);
        mov $0x1,%eax; 1: ret; give: lock subl $0x1,(%rdi); ret";
    let keeps = ("lock decl (%rdi)", "nop", "has freed the lock, and an attempt still fails");
    sound_until(X86_64, &lock_check(Tries(0)), source, &[keeps]);
}

#[test]
fn an_attempt_that_fails_must_not_hide_a_sleeper_from_the_holder() {
    let source = format!(
        "{}; try: xor %eax,%eax; mov $0x1,%edx; lock cmpxchg %edx,(%rdi); test %eax,%eax;
         setne %al; movzbl %al,%eax; ret",
        crate::hangs::FUTEX_LOCK
    );
    let acquires = vec![("take", Waits), ("try", Tries(0))];
    let check = Check { acquires, threads: 3, ..lock_check(Waits) };
    let overwrites = ("lock cmpxchg %edx,(%rdi)", "xchg %edx,(%rdi); mov %edx,%eax", HANG);
    sound_until(X86_64, &check, &source, &[overwrites]);
}

const TRY_FROM_ZERO: &str = "
    try: 8: xor %eax,%eax; mov $0x1,%edx; lock cmpxchg %edx,(%rdi); nop;
    test %eax,%eax; setne %al; movzbl %al,%eax; ret";

fn both_ways() -> Check<'static> {
    Check { acquires: vec![("take", Waits), ("try", Tries(0))], ..lock_check(Waits) }
}

#[test]
fn an_attempt_must_not_wait_behind_a_waiter() {
    let source = format!("{}; {TRY_FROM_ZERO}", crate::hangs::FUTEX_LOCK);
    let waits = ("nop", "cmp $0x2,%eax; je @8", "take, take, try: an attempt does not wait");
    sound_until(X86_64, &both_ways(), &source, &[waits]);
}

#[test]
fn an_attempt_must_succeed_on_a_lock_that_is_free_again_after_contention() {
    // Bit 1 says that the holder had to wait.
    let source = format!(
        "take: mov $0x1,%ecx; 1: mov (%rdi),%eax; test $0x1,%eax; je @2; mov $0x3,%ecx; jmp @1;
         2: lock cmpxchg %ecx,(%rdi); jne @1; ret; give: lock andl $0xfffffffc,(%rdi); ret;
         {TRY_FROM_ZERO}"
    );
    let stale = ("$0xfffffffc", "$0xfffffffe", "has freed the lock, and an attempt still fails");
    sound_until(X86_64, &both_ways(), &source, &[stale]);
}
