//! 32-bit Arm's allow-lists, and the idioms of its hand-written code.

use asm_check::InstructionSet::Arm;
use asm_check::MemoryModel::Armv7;
use asm_check::clients::{Acquire, Lock, Subject, of_lock};
use asm_check::explain::Verdict;
use asm_check::image::Image;
use asm_check::rules::{self, Rules};

fn lack(cpu: &str, text: &str) -> String {
    let image = Image::from_text(Arm, false, &format!("it: {text}"));
    let lack = Arm.lack(Arm.cpu(cpu).unwrap(), image.instructions_of("it").unwrap()[0]);
    lack.map(|lack| lack.to_string()).unwrap_or_default()
}

#[test]
fn each_instruction_starts_with_one_level() {
    for (without, with, instructions) in [
        ("armv5te", "armv6", "ldrex r0, [r1]; rev r0, r0; mcr 15, 0, r0, cr7, cr10, {5}"),
        ("armv6", "armv6k", "ldrexb r0, [r1]; ldrexhne r0, [r1]; ldrexd r0, [r2]; clrex"),
        ("armv6", "armv6k", "strexbeq r0, r1, [r2]; strexh r0, r1, [r2]; strexdcs r0, r2, [r1]"),
        ("armv6", "arm1176jzf-s", "yield; wfeeq; wfi; sev; mrc 15, 0, r0, cr13, cr0, {3}"),
        ("armv6", "armv6t2", "movweq r0, #1; movt r0, #1; rbit r0, r0; mlsls r0, r1, r2, r3"),
        ("armv6k", "armv6t2", "ubfx r0, r1, #1, #2; sbfx r0, r1, #1, #2; bfc r0, #1, #2"),
        ("armv6", "armv7-a", "dmb ish; dsb sy; isb sy; bfi r0, r1, #1, #2"),
        ("armv7-a+fp", "cortex-a9", "pldw [r0]; vorr d0, d1, d1; vadd.f32 d0, d1, d2"),
        ("armv7-a+fp", "cortex-a9", "vldr d16, [r0]; vpush {d15-d16}; vmov.8 d0[1], r0"),
        ("armv6", "armv6+fp", "vpush {d8}; vmov r0, r1, d0; vmls.f64 d0, d1, d2; vmrs r0, fpscr"),
        ("armv6+fp", "armv7-a+fp", "vmov.f32 s0, #112; vcvt.f64.s32 d0, d0, #16"),
        ("cortex-a9", "armv7ve+fp", "sdiv r0, r1, r2; udivne r0, r1, r2; vfma.f32 s0, s1, s2"),
        ("armv7ve", "armv8-a", "lda r0, [r1]; ldaexbeq r0, [r1]; stlh r0, [r1]; sevl"),
        ("armv7ve", "armv8-a", "stlexd r0, r2, r3, [r1]; dmb ishld; dsb ld; dmb oshld; dsb nshld"),
        ("armv7-a+fp", "armv6", "swp r0, r1, [r2]; swpbeq r0, r1, [r2]"),
    ] {
        for text in instructions.split("; ") {
            assert!(lack(without, text).starts_with("needs "), "`{text}` on {without}");
            assert_eq!(lack(with, text), "", "`{text}` on {with}");
        }
    }
}

#[test]
fn no_cpu_lets_a_program_run_the_kernels_instructions() {
    let instructions = "cpsid i; subs pc, lr, #4; mrs r0, SPSR; vmrs r0, fpexc; smc 0; \
                        mrc 15, 0, r0, cr0, cr0, {5}; mrc 15, 0, r0, cr9, cr13, {0}";
    for text in instructions.split("; ") {
        assert!(lack("cortex-a53", text).contains("not among"), "{text}");
    }
}

#[test]
fn a_jump_after_setting_the_link_by_hand_is_a_call() {
    let source =
        "it: push {r4, lr}; mvn r3, #61440; mov lr, pc; sub pc, r3, #95; dmb ish; pop {r4, pc}";
    let cpu = Some(Arm.cpu("armv6").unwrap());
    let rules =
        Rules { instruction_set: Arm, oldest_cpu: "old", cpu, forbidden: &[], is_lenient: false };
    // Only what follows the call is at fault: the kernel's own barrier suits its CPU.
    let findings =
        rules.scan_all(&Image::from_text(Arm, false, source), &|_| None).unwrap().findings;
    let findings: Vec<_> = findings.iter().map(ToString::to_string).collect();
    assert!(matches!(&findings[..], [only] if only.contains("needs ARMv7")), "{findings:?}");
}

/// How many obligations the lock breaks, if it is released after a barrier.
fn violations(take: &str) -> usize {
    let source = format!("take: {take}; give: mov r1, #0; dmb ish; str r1, [r0]; bx lr");
    let image = &Image::from_text(Arm, false, &source);
    let subject = Subject::new(image, Armv7, &|_| None);
    let lock = Lock {
        name: "it",
        acquire: "take",
        kind: Acquire::Waits,
        is_strong: false,
        release: "give",
    };
    let obligations = of_lock(&lock);
    let report = subject.search(&obligations);
    assert!(rules::faults(image, &report).is_empty(), "{take}");
    let violations = Verdict::of(&subject, None, obligations.len(), &report).violations;
    violations.unwrap_or_else(|doubt| panic!("{take}: {doubt}")).len()
}

#[test]
fn a_swap_is_atomic_and_orders_nothing() {
    let take =
        |barrier| format!("mov r2, #1; 1: swp r1, r2, [r0]; cmp r1, #0; bne @1; {barrier}; bx lr");
    assert_eq!(violations(&take("dmb ish")), 0);
    assert_ne!(violations(&take("nop")), 0);
}

#[test]
fn the_helpers_of_the_kernel_and_of_libgcc_bring_their_barriers() {
    for attempt in [
        "mov r2, r4; mov r0, #0; mov r1, #1; mvn r3, #61440; mov lr, pc; sub pc, r3, #63; bcc @1",
        "mov r0, r4; mov r1, #1; bl @__sync_lock_test_and_set_4; cmp r0, #0; bne @1",
        "mov r0, r4; mov r1, #0; mov r2, #1; bl @__sync_val_compare_and_swap_4; cmp r0, #0; bne @1",
    ] {
        let take = format!("push {{r4, lr}}; mov r4, r0; 1: {attempt}; pop {{r4, pc}}");
        assert_eq!(violations(&take), 0, "{attempt}");
    }
}

#[test]
fn a_function_keeps_the_control_bits_of_fpscr_but_not_its_flags() {
    let run = |change: &str| {
        let source = format!("it: vmrs r1, fpscr; {change}; mov r0, #0; bx lr");
        let image = Image::from_text(Arm, false, &source);
        asm_check::call(&image, "it", &[]).map_err(|stop| stop.to_string())
    };
    let round_to_zero = "orr r2, r1, #12582912; vmsr fpscr, r2";
    assert!(run(round_to_zero).unwrap_err().contains("`fpscr` changed"));
    assert_eq!(run(&format!("{round_to_zero}; vmsr fpscr, r1")), Ok(0));
    assert_eq!(run("bic r1, r1, #159; vmsr fpscr, r1"), Ok(0));
    assert_eq!(run("push {r4, lr}; bl @sched_yield; pop {r4, lr}"), Ok(0));
}
