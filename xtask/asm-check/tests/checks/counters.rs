//! What a wait does only after many rounds, and a lock only after many uses.

use asm_check::InstructionSet::*;
use asm_check::audit::Check;
use asm_check::clients::Acquire::{Tries, Waits};

use crate::auditing::{TWO_HOLDERS, any_cpu, expect, lock_check, run, said, sound_until};

const ATTEMPT: &str = "xor %eax,%eax; mov $0x1,%ecx; lock cmpxchg %ecx,(%rdi); je @9";

/// After `spinning` it takes the lock in another way, which leaves 2 in the word.
fn impatient(spinning: &str) -> String {
    format!(
        "take: {spinning}; 8: mov (%rdi),%eax; test $0x3,%eax; jne @8; mov $0x2,%ecx;
         lock cmpxchg %ecx,(%rdi); jne @8; 9: ret; give: movl $0x0,(%rdi); ret"
    )
}

/// A thread that has lost patience overlooks only another that has.
const OVERLOOKS_ITS_LIKE: (&str, &str, &str) = ("test $0x3", "test $0x1", TWO_HOLDERS);

#[test]
fn paths_after_many_rounds_are_tried_against_each_other() {
    let source = impatient(&format!("mov $0xf4240,%edx; 1: {ATTEMPT}; dec %edx; jne @1"));
    sound_until(X86_64, &lock_check(Waits), &source, &[OVERLOOKS_ITS_LIKE]);
}

#[test]
fn paths_after_nested_loops_are_tried_against_each_other() {
    let source = impatient(&format!(
        "xor %esi,%esi; 1: mov $0x3e8,%edx; 2: {ATTEMPT}; dec %edx; jne @2;
         inc %esi; cmp $0x3e8,%esi; jne @1"
    ));
    sound_until(X86_64, &lock_check(Waits), &source, &[OVERLOOKS_ITS_LIKE]);
}

#[test]
fn a_count_on_the_stack_is_a_count_too() {
    let source =
        impatient(&format!("movl $0xf4240,-0x4(%rsp); 1: {ATTEMPT}; decl -0x4(%rsp); jne @1"));
    sound_until(X86_64, &lock_check(Waits), &source, &[OVERLOOKS_ITS_LIKE]);
}

const BYTE_TICKETS: &str = "
    take: mov $0x100,%eax; lock xadd %ax,(%rdi); shr $0x8,%eax; 1: cmp (%rdi),%al; jne @1; ret;
    give: lock incb (%rdi); ret";

#[test]
fn an_8_bit_counter_must_not_carry_into_the_next() {
    let carries = ("incb", "incw", "after 254 uses, a thread waits for ever");
    sound_until(X86_64, &lock_check(Waits), BYTE_TICKETS, &[carries]);
}

#[test]
fn a_16_bit_counter_must_not_carry_into_the_next() {
    let source = "
        take: mov $0x10000,%eax; lock xadd %eax,(%rdi); shr $0x10,%eax; 1: cmp (%rdi),%ax; jne @1; ret;
        give: lock incw (%rdi); ret";
    let carries = ("incw", "incl", "after 65534 uses, a thread waits for ever");
    sound_until(X86_64, &lock_check(Waits), source, &[carries]);
}

#[test]
fn a_ticket_that_has_wrapped_is_not_an_earlier_one() {
    let check = Check { threads: 3, ..lock_check(Waits) };
    sound_until(
        X86_64,
        &check,
        BYTE_TICKETS,
        &[("jne", "ja", "its counters wrap: after 254 uses")],
    );
}

#[test]
fn an_abort_on_a_count_is_giving_up_only_while_the_wait_goes_on() {
    let judge = |in_wait: &str, after: &str| {
        let source = format!(
            "take: push %rbx; xor %ecx,%ecx; 1: mov $0x1,%eax; xchg %eax,(%rdi); test %eax,%eax; je @2;
             add $0x1,%ecx; {in_wait}; jmp @1; 2: {after}; pop %rbx; ret; 3: call @abort; ret;
             give: movl $0x0,(%rdi); ret"
        );
        said(&any_cpu(X86_64), &source, &lock_check(Waits))
    };
    let test = "cmp $0x8,%ecx; ja @3";
    expect(judge(test, "nop"), "");
    expect(judge("nop", test), "it stops the program");
}

#[test]
fn a_ticket_has_no_sign() {
    let signed = ("jne", "jg", "after 126 uses");
    sound_until(X86_64, &lock_check(Waits), BYTE_TICKETS, &[signed]);
}

#[test]
fn a_counter_wraps_from_where_its_initialiser_put_it() {
    let source = format!("{BYTE_TICKETS}; init: movw $0x4040,(%rdi); ret");
    let check = Check { init: Some("init"), ..lock_check(Waits) };
    sound_until(X86_64, &check, &source, &[("jne", "ja", "after 190 uses")]);
}

#[test]
fn failed_attempts_must_not_add_up_to_a_free_lock() {
    let source = "
        take: mov $0x1,%eax; xchg %al,(%rdi); movzbl %al,%eax; ret; give: movb $0x0,(%rdi); ret";
    let adds = ("xchg", "lock xadd", "attempts keep failing: after 25");
    sound_until(X86_64, &lock_check(Tries(0)), source, &[adds]);
}

#[test]
fn a_carry_is_tried_at_each_place_in_the_word() {
    // The lowest bit of the byte is the lock, and the others count its uses.
    let source = "
        take: rlwinm r4,r3,3,27,28; xori r4,r4,24; rlwinm r3,r3,0,0,29; li r6,1; slw r6,r6,r4;
        1: lwarx r5,0,r3; and. r0,r5,r6; bne @1; or r5,r5,r6; stwcx. r5,0,r3; bne @1; isync; blr;
        give: rlwinm r4,r3,3,27,28; xori r4,r4,24; rlwinm r3,r3,0,0,29; li r6,1; slw r6,r6,r4;
        mulli r7,r6,255; sync; 2: lwarx r5,0,r3; add r8,r5,r6; and r8,r8,r7; andc r5,r5,r7;
        or r8,r8,r5; stwcx. r8,0,r3; bne @2; blr";
    let carries = ("and r8,r8,r7; andc r5,r5,r7", "li r5,0", "at offset 1, its counters wrap");
    sound_until(PowerPc, &Check { size: Some(1), ..lock_check(Waits) }, source, &[carries]);
}

#[test]
fn a_later_way_to_wait_needs_an_acquire_of_its_own() {
    // Both ways make the same loads, and come to the same second loop.
    let source = "
        take: mov w8, #0x1; ldadd w8, w9, [x0]; mov w7, #0x0;
        1: ldr w8, [x0, #4]; add w7, w7, #0x1; cmp w7, #0x64; b.hi @2; cmp w8, w9; b.ne @1; isb; b @3;
        2: cmp w9, w8; b.ne @1; isb;
        3: cmp w9, w9; 4: ldr w8, [x0, #8]; cmp w8, w9; b.ne @4; ret;
        give: ldr w8, [x0, #4]; add w8, w8, #0x1; dmb ish; str w8, [x0, #8]; str w8, [x0, #4]; ret";
    let early = ("cmp w9, w8; b.ne @1; isb", "isb; cmp w9, w8; b.ne @1", "Missing: nothing keeps");
    sound_until(AArch64, &lock_check(Waits), source, &[early]);
}

#[test]
fn a_lock_that_allocates_is_worn_only_as_far_as_the_heap_lets_it() {
    let source = "
        take: push %rbx; mov %rdi,%rbx; mov $0x8,%edi; call @malloc; mov %rax,%rdi; call @free;
        1: mov $0x1,%eax; xchg %eax,(%rbx); test %eax,%eax; jne @1; pop %rbx; ret;
        give: movl $0x0,(%rdi); ret";
    let verdict = run(&any_cpu(X86_64), source, &lock_check(Waits)).unwrap().model.unwrap();
    assert!(verdict.violations.unwrap().is_empty());
    assert_eq!(Vec::from_iter(verdict.assumptions.unfinished), ["\"take: its counters wrap\""]);
}

#[test]
fn a_path_that_has_tested_a_clock_does_not_stand_for_one_that_has_not() {
    let source = "
        take: mov w2, #0x1; mrs x3, cntvct_el0; mrs x5, cntvct_el0; cbz x5, @3; cbz x3, @7;
        3: mov x5, #0x0; mov w4, #0x2; 4: subs w4, w4, #0x1; b.ne @4; ldr w1, [x0]; cbz x3, @8;
        7: swpa w2, w1, [x0]; cbnz w1, @7; ret; 8: swpa w2, w6, [x0]; cbnz w6, @8; ret;
        give: stlr wzr, [x0]; ret";
    let relaxed = ("swpa w2, w6", "swp w2, w6", "Missing: nothing keeps");
    sound_until(AArch64, &lock_check(Waits), source, &[relaxed]);
}
