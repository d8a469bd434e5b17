//! What a counterexample tells someone who has to mend the code.

use asm_check::InstructionSet::*;
use asm_check::clients::Acquire::Waits;
use asm_check::rules::Rules;
use insta::assert_snapshot;

use crate::auditing::{any_cpu, expect, lock_check, run, said};
use crate::hangs::{ARM_EVENT_LOCK, FUTEX_LOCK};

/// The advice of the first counterexample, with each step's instruction in place of its id.
fn advice(rules: &Rules, source: &str) -> String {
    let verdict = run(rules, source, &lock_check(Waits)).unwrap().model.unwrap();
    let counterexample = verdict.violations.unwrap().remove(0).counterexample.unwrap();
    let mut text = counterexample.advice().join("\n");
    // From the last, so that A1 is not found in A10.
    for node in counterexample.threads.iter().flatten().rev() {
        text = text.replace(&node.id, &format!("<{}: {}>", node.function, node.instruction));
    }
    text
}

#[test]
fn a_lost_wake_names_the_sleeper_and_the_store_that_it_missed() {
    let found = advice(&any_cpu(X86_64), &FUTEX_LOCK.replace("jne @3", "jmp @3"));
    expect(
        found,
        " sleeps on word, and no wake is left to come.
  It last looked at <take: syscall>, and missed <give: xchg %eax,(%rdi)>.",
    );
}

#[test]
fn a_lost_event_names_the_store_that_it_missed() {
    expect(
        advice(&any_cpu(Arm), &ARM_EVENT_LOCK.replace("sev", "nop")),
        " waits for an event, and none is left to come.
  It last looked at <take: ldrex r1, [r0]>, and missed <give: str r1, [r0]>.",
    );
}

#[test]
fn a_spin_names_the_word_that_it_watches() {
    let source = "
        take: mov w9, #0x1; ldadd w9, w8, [x0]; add x0, x0, #0x4; 1: ldar w9, [x0]; cmp w8, w9; b.ne @1;
        ret; give: ldr w8, [x0, #4]!; add w8, w8, #0x2; stlr w8, [x0]; ret";
    let found = advice(&any_cpu(AArch64), source);
    expect(found, "A waits for word+4 to change, and no store is left to come.");
}

#[test]
fn a_thread_is_not_said_to_miss_its_own_store() {
    let source = "
        take: mov w9, #0x1; ldadd w9, w8, [x0]; add x0, x0, #0x8; 1: ldar w9, [x0]; cmp w8, w9; b.ne @1;
        ret; give: ldr w8, [x0, #4]!; add w8, w8, #0x1; stlr w8, [x0]; ret";
    let found = advice(&any_cpu(AArch64), source);
    assert!(!found.contains("missed <take: ldadd"), "{found}");
}

#[test]
fn the_mend_is_a_barrier_that_the_cpu_has() {
    let source = "
        take: li r6,1; 1: lwarx r5,0,r3; cmpwi r5,0; bne @1; stwcx. r6,0,r3; bne @1; isync; blr;
        give: li r0,0; stw r0,0(r3); blr";
    for (set, cpu, barrier) in [(PowerPc64, "power8", "lwsync"), (PowerPc, "8548", "sync")] {
        let rules = Rules { cpu: Some(set.cpu(cpu).unwrap()), ..any_cpu(set) };
        expect(advice(&rules, source), &format!("It takes `{barrier}` between them, in give."));
        let mended = source.replace("stw r0", &format!("{barrier}; stw r0"));
        expect(said(&rules, &mended, &lock_check(Waits)), "");
    }
}

#[test]
fn the_function_at_fault_is_the_one_that_lacks_the_order() {
    let source = "
        take: b @grab; grab: mov w9, #0x1; 1: swpa w9, w8, [x0]; cbnz w8, @1; ret;
        give: b @drop; drop: stlr wzr, [x0]; ret";
    for (from, to, expected) in [
        (
            "swpa",
            "swp",
            "It takes `dmb ishld` between them, in grab, or <grab: swp w9, w8, [x0]> must",
        ),
        ("stlr", "str", "It takes `dmb ish` between them, in drop, or <drop: str wzr, [x0]> must"),
    ] {
        expect(advice(&any_cpu(AArch64), &source.replace(from, to)), expected);
    }
}

#[test]
fn a_counterexample_shows_each_step_and_what_is_missing() {
    let first = |set, source: &str| {
        let verdict = run(&any_cpu(set), source, &lock_check(Waits)).unwrap().model.unwrap();
        verdict.violations.unwrap()[0].to_string()
    };
    let store_fence_only = "take: li a5,1; 1: amoswap.w.aq a4,a5,(a0); bnez a4,@1; ret;
                            give: fence w,w; sw zero,0(a0); ret";
    assert_snapshot!("missing_order", first(RiscV64, store_fence_only));
    let two_steps =
        "take: 1: cmpl $0x0,(%rdi); jne @1; movl $0x1,(%rdi); ret; give: movl $0x0,(%rdi); ret";
    assert_snapshot!("two_holders", first(X86_64, two_steps));
    assert_snapshot!("lost_wake", first(X86_64, &FUTEX_LOCK.replace("jne @3", "jmp @3")));
}
