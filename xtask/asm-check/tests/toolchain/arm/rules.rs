//! What the rules make of encodings, which text alone cannot show.

use asm_check::InstructionSet::Arm;
use asm_check::rules::Rules;

use super::target;
use crate::tools::Bench;

/// Assembles each `(cpu, code, finding)` as a function, and holds it to that CPU. An empty finding
/// means none.
fn assert_findings(test: &str, cases: &[(&str, &str, &str)]) {
    let Some(target) = target("armv7") else { return };
    let bench = Bench::new(test, &target, "");
    for &(cpu, code, expected) in cases {
        let set = if code.starts_with(".thumb") { ".thumb" } else { ".arm" };
        let start = format!(".syntax unified; {set}; .globl it; .type it, %function; it:");
        bench.write("it.s", format!("{start} {code}; bx lr; .size it, . - it\n"));
        bench.run("as", "-march=all -mfpu=crypto-neon-fp-armv8 it.s -o it.o").unwrap();
        let rules = Rules {
            instruction_set: Arm,
            oldest_cpu: cpu,
            cpu: Some(Arm.cpu(cpu).unwrap()),
            forbidden: &[],
            is_lenient: false,
        };
        let scan = rules.scan_all(&bench.load(&["it.o"]).unwrap(), &|_| None).unwrap();
        let found: String = scan.findings.iter().map(ToString::to_string).collect();
        let is_right = found.contains(expected) && found.is_empty() == expected.is_empty();
        assert!(is_right, "`{code}` on {cpu}: {found:?}");
    }
}

#[test]
#[ignore = "needs the cross tools"]
fn an_arm_cpu_has_an_instruction_only_in_some_encodings() {
    assert_findings(
        "arm-encodings",
        &[
            ("armv6", "movweq r0, #1", "needs ARMv6T2"),
            ("armv6", "mov r0, r0; bicscs r0, r1; bls 1f; 1:", ""),
            ("armv6", ".inst 0xe320f000; stmdb sp!, {r4}; ldmia sp!, {r4}", ""),
            ("armv7-a", ".thumb; .inst.w 0xf02d0007", "needs ARMv8"), // bic r0, sp, #7
            ("armv7-a", ".thumb; sub.w r0, sp, r1; str.w sp, [sp, r1]; mov.w r0, sp", ""),
            (
                "armv6",
                ".thumb; push {lr}; bl 1f; 1: rev r0, r0; mov r0, r1; add r0, r8; pop {pc}",
                "",
            ),
            ("armv6", ".thumb; add.w r0, r1, #1", "needs Thumb-2"),
            ("armv6", ".thumb; add r0, r1", "needs Thumb-2"),
            ("armv6", ".thumb; cbz r0, 1f; adds r0, #1; 1:", "needs Thumb-2"),
            ("armv6", ".thumb; it eq; moveq r0, r1", "needs Thumb-2"),
            ("armv6k", ".thumb; yield", "needs Thumb-2"),
            ("armv6k", "yield", ""),
            ("armv5te", ".thumb; mov r0, r1", "needs ARMv6"),
            ("armv5te", ".thumb; mov r0, r8", ""),
        ],
    );
}

#[test]
#[ignore = "needs the cross tools"]
fn unpredictable_arm_encodings_are_findings() {
    let cases = [
        (".inst 0xe1b01f9f", "even register"), // ldrexd r1, r2, [r0]
        ("ldrexd r2, r3, [r0]; .inst 0xe1a03f92", "the status register is also"), // strexd r3, r2, r3
        (".inst 0xe4900004", "written back"), // ldr r0, [r0], #4
        (".inst 0xe8b00003", "written back"), // ldm r0!, {r0, r1}
        (".inst 0xe081021f", "pc is unpredictable"), // add r0, r1, pc, lsl r2
        (".inst 0xe0800291", "one register"), // umull r0, r0, r1, r2
        (".thumb; .inst.w 0xe9d01100", "one register"), // ldrd r1, r1, [r0]
        ("movs pc, lr", "only a kernel"),
        ("ldm r0, {r1}^", "only a kernel"),
        // objdump prints it as `lsl r4, r8`.
        (".inst 0xe1a04a98", "not among the instructions"),
    ];
    assert_findings("arm-unpredictable", &cases.map(|(code, found)| ("armv7-a", code, found)));
}
