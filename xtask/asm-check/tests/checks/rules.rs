use asm_check::InstructionSet::{self, *};
use asm_check::image::Image;
use asm_check::rules::Rules;

fn scan(instruction_set: InstructionSet, source: &str, allows_fence_in_pair: bool) -> String {
    let rules = Rules {
        instruction_set,
        oldest_cpu: "old",
        cpu: None,
        forbidden: &[],
        allows_fence_in_pair,
    };
    let image = Image::from_text(instruction_set, true, &format!("it: {source}"));
    match rules.scan_all(&image, &|_| None) {
        Ok(scan) => scan.findings.iter().map(ToString::to_string).collect(),
        Err(refusal) => format!("refused: {refusal}"),
    }
}

#[test]
fn nothing_may_come_between_the_halves_of_a_pair() {
    let pair = |inside: &str| {
        format!(
            "1: lwarx r5,0,r3; cmpwi r5,0; bne @2; {inside}; stwcx. r4,0,r3; bne @1; 2: stw r5,8(r1); blr"
        )
    };
    assert_eq!(scan(PowerPc, &pair("nop"), false), "");
    assert_eq!(scan(PowerPc, &pair("lwsync"), true), "");
    for (inside, expected) in [
        ("stw r5,4(r1)", "`stw r5,4(r1)`: a memory access"),
        ("lwz r4,4(r1)", "a memory access"),
        ("bl @helper", "a call between"),
        ("lwsync", "a fence between"),
        ("li r3,0", "overwrites the address"),
        ("blr", "no load-linked leads to it"),
        ("lswi r6,r1,4", "refused: unknown instruction"),
    ] {
        let found = scan(PowerPc, &pair(inside), false);
        assert!(found.contains(expected), "{inside}: {found}");
    }
}

#[test]
fn a_delay_slot_or_a_side_branch_is_inside_the_pair() {
    let slot = "1: ll v0,0(a0); bnez v0,@1; sw v0,0(sp); sc v1,0(a0); jr ra; nop";
    let side = "ldxr w1, [x0]; cbz w1, @2; 1: stxr w3, w2, [x0]; ret; 2: ldr w2, [sp]; b @1";
    assert!(scan(Mips, slot, false).contains("a memory access"));
    assert!(scan(AArch64, side, false).contains("a memory access"));
}

#[test]
fn misused_registers_are_named() {
    for (instruction_set, source, expected) in [
        (AArch64, "ldxr w1, [x0]; stxr w0, w2, [x0]; ret", "the status register is also"),
        (AArch64, "ldxr w1, [x0]; stxr w2, w2, [x0]; ret", "the status register is also"),
        (Arm, "ldrex r1, [r0]; strex r2, r2, [r0]; bx lr", "the status register is also"),
        (RiscV64, "1: lr.w a1,(a0); sc.w a0,a2,(a0); bnez a0,@1; ret", "which a retry then uses"),
        (RiscV64, "lr.w a0,(a0); sc.w a1,a2,(a0); ret", "overwrites the address"),
        (PowerPc, "stw r4,0(0); blr", "r0 as a base"),
        (PowerPc, "lwarx r0,0,r3; li r5,1; stwcx. r5,0,r3; blr", "`addi` from r0"),
        (PowerPc, ".long 0x7c4004ac; blr", "refused: objdump does not know"),
    ] {
        let found = scan(instruction_set, source, false);
        assert!(found.contains(expected), "{source}: {found}");
    }
}
