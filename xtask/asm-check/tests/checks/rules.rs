use asm_check::InstructionSet::{self, *};
use asm_check::image::Image;
use asm_check::rules::Rules;

fn scan(instruction_set: InstructionSet, source: &str, is_lenient: bool) -> String {
    let rules = Rules { instruction_set, oldest_cpu: "old", cpu: None, forbidden: &[], is_lenient };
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
        ("sc", "a system call"),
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
fn each_manual_has_its_own_conditions() {
    let aarch64 = "1: ldxr w1, [x0]; HERE; stxr w3, w2, [x0]; cbnz w3, @1; ret";
    let arm = "1: ldrex r1, [r0]; HERE; strex r3, r2, [r0]; cmp r3, #0; bne @1; bx lr";
    let mips = "1: ll v0,0(a0); HERE; sc v1,0(a0); beqz v1,@1; nop; jr ra; nop";
    let powerpc = "1: lwarx r5,0,r3; HERE; stwcx. r4,0,r3; bne @1; blr";
    let riscv = "1: lr.w a1,(a0); HERE; sc.w a3,a2,(a0); bnez a3,@1; ret";
    let nops = |count| vec!["nop"; count].join("; ");
    for (instruction_set, pair, inside, expected) in [
        (AArch64, aarch64, "dmb ish", ""),
        (AArch64, aarch64, "isb", "a fence between"),
        (Arm, arm, "ldr ip, [sp]; ldrexne r1, [r0]", "a memory access"),
        (Arm, arm, "add ip, pc, #4; bxeq ip; nop", "an indirect jump"),
        (PowerPc, powerpc, "isync", ""),
        (AArch64, aarch64, "clrex", "clearing the reservation"),
        (AArch64, aarch64, "prfm pstl1keep, [x0]", "a prefetch"),
        (AArch64, aarch64, "msr tpidr_el0, x4", "a write to a system register"),
        (AArch64, aarch64, "adr x4, @2; br x4; 2: nop", "an indirect jump"),
        (AArch64, aarch64, "svc #0x0", "a system call"),
        (Arm, arm, "cmp r1, #0; bxne lr", ""),
        (Arm, arm, "pld [r0]", "a prefetch"),
        (Arm, arm, "clrex", "clearing the reservation"),
        (Mips, mips, "pref 0x0,0(a0)", "a prefetch"),
        (Mips, mips, &nops(510), ""),
        (Mips, mips, &nops(511), "more than 2048 bytes"),
        (PowerPc, powerpc, "dcbt 0,r3", ""),
        (RiscV64, riscv, &nops(13), ""),
        (RiscV64, riscv, &nops(14), "more than 16 instructions"),
        (RiscV64, riscv, "bnez a1,@1", ""),
        (RiscV64, riscv, "2: addi a1,a1,-1; bnez a1,@2", "a backward branch"),
        (RiscV64, riscv, "fence r,rw", "a fence between"),
        (RiscV64, riscv, "mul a2,a1,a1", "outside the base integer set"),
    ] {
        let found = scan(instruction_set, &pair.replace("HERE", inside), true);
        assert!(
            found.contains(expected) && found.is_empty() == expected.is_empty(),
            "{inside}: {found}"
        );
    }
}

#[test]
fn a_retry_starts_again_from_the_load_linked() {
    let retrying = |from| format!("1: ldxr w1, [x0]; 2: stxr w3, w2, [x0]; cbnz w3, @{from}; ret");
    assert_eq!(scan(AArch64, &retrying(1), true), "");
    assert!(scan(AArch64, &retrying(2), true).contains("with no new load-linked"));
}

#[test]
fn an_access_that_runs_only_when_the_store_does_not_is_outside_the_pair() {
    let with = |inside: &str| {
        scan(
            Arm,
            &format!("ldrex r1, [r0]; cmp r1, #0; {inside}; strexeq r3, r2, [r0]; bx lr"),
            true,
        )
    };
    assert_eq!(with("ldrne ip, [sp]"), "");
    for inside in ["ldreq ip, [sp]", "ldrne ip, [sp]; cmp r2, #0"] {
        assert!(with(inside).contains("a memory access"), "{inside}");
    }
}

#[test]
fn risc_v_constrains_the_retry_and_not_the_wait() {
    let with = |failed: &str| {
        let source = format!(
            "1: lr.w a1,(a0); bnez a1,@2; sc.w a3,a2,(a0); bnez a3,@{failed}; ret; 2: lw a1,0(a0); bnez a1,@2; j @1"
        );
        scan(RiscV64, &source, true)
    };
    assert_eq!(with("1"), "");
    assert!(with("2").contains("`lw a1,0(a0)`: a memory access before the retry"));
}

#[test]
fn the_halves_of_a_pair_have_one_address_and_size() {
    for (source, is_right) in [
        ("ldxr w1, [x0]; mov x4, x0; stxr w3, w2, [x4]; ret", true),
        ("ldxr w1, [x0]; add x4, x0, #0x4; stxr w3, w2, [x4]; ret", false),
        ("ldxr w1, [x0]; stxrb w3, w2, [x0]; ret", false),
        ("ldxr w1, [x0]; stxr w3, x2, [x0]; ret", false),
    ] {
        assert_eq!(
            !scan(AArch64, source, true).contains("its address or size"),
            is_right,
            "{source}"
        );
    }
}

#[test]
fn code_that_only_a_table_or_the_unwinder_leads_to_is_checked() {
    for start in ["br x1", "ret"] {
        let source = format!("{start}; ldxr w1, [x0]; clrex; stxr w3, w2, [x0]; ret");
        assert!(scan(AArch64, &source, true).contains("clearing the reservation"), "{start}");
    }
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
        (PowerPc, ".long 0x7c4004ac; blr", "refused: bytes that may be data"),
    ] {
        let found = scan(instruction_set, source, false);
        assert!(found.contains(expected), "{source}: {found}");
    }
}

#[test]
fn a_traceback_table_is_not_code_even_after_a_call() {
    assert_eq!(scan(PowerPc64, "bl @gives_up; nop; .long 0x0; lwz r0,0(0)", false), "");
}
