//! What of PowerPC a comparison with QEMU on compiled C does not reach.

use asm_check::InstructionSet::{self, PowerPc, PowerPc64};
use asm_check::image::Image;
use asm_check::interpret::{Fault, Stop};

fn run(set: InstructionSet, body: &str, arguments: &[u64]) -> Result<u64, Stop> {
    asm_check::call(&Image::from_text(set, true, &format!("it: {body}; blr")), "it", arguments)
}

fn result(set: InstructionSet, body: &str, arguments: &[u64]) -> u64 {
    run(set, body, arguments).unwrap_or_else(|stop| panic!("{body}: {stop}"))
}

fn fault(set: InstructionSet, body: &str, arguments: &[u64]) -> Option<Fault> {
    match run(set, body, arguments) {
        Ok(_) => None,
        Err(Stop::Fault(fault, _)) => Some(fault),
        Err(refusal) => panic!("{body}: {refusal}"),
    }
}

fn has(cpu: &str, text: &str) -> bool {
    let image = Image::from_text(PowerPc, true, &format!("it: {text}"));
    PowerPc.lack(PowerPc.cpu(cpu).unwrap(), image.instructions_of("it").unwrap()[0]).is_none()
}

#[test]
fn each_instruction_is_allowed_from_the_cpu_that_brought_it() {
    for (without, with, instructions) in [
        ("8548", "750", "lwarx r3,0,r4,1; lwsync; sync 1; lswi r5,r4,8; stswx r5,0,r4"),
        ("8548", "603", "lfd f0,0(r3); stfsux f0,r3,r4; fmr. f1,f2; fadd f1,f2,f3; mffs f0"),
        ("8548", "e500mc", "lwarx r3,0,r4,1; lwsync; lfd f0,0(r3); mfocrf r3,8"),
        ("8540", "8548", "efdadd r3,r4,r5"),
        ("e500mc", "7450", "lswi r5,r4,8; vxor v0,v0,v0"),
        ("7450", "970", "cmpdi r3,0; cmpld r3,r4; extsw r3,r3; ldarx r3,0,r4; stdcx. r3,0,r4"),
        ("750", "8548", "isel r3,r4,r5,so; iseleq r3,r4,r5; mbar 1"),
        ("970", "power5", "popcntb r3,r4"),
        ("power5", "power6", "cmpb r3,r4,r5"),
        ("power6", "power7", "isellt r3,r4,r5; popcntd r3,r4; ldbrx r3,0,r4; stdbrx r3,0,r4"),
        ("power7", "power8", "lbarx r3,0,r4; sthcx. r3,0,r4; lqarx r4,0,r3; stqcx. r4,0,r3; btar"),
        ("power8", "power9", "lwat r4,r3,0; stdat r4,r3,0; modsw r3,r4,r5; cnttzd r3,r4; scv 0"),
        ("power8", "power9", "maddhdu r3,r4,r5,r6; setb r3,cr0; darn r3,1; addpcis r3,1"),
        ("power8", "power9", "lxv vs0,0(r3); stxv vs0,0(r3)"),
        ("power9", "power10", "pld r3,8; pstw r3,8(r4); paddi r3,r4,8; plwsync; phwsync"),
        ("power10", "power9", "tbegin."),
    ] {
        for instruction in instructions.split("; ") {
            assert!(has(with, instruction), "{with}: {instruction}");
            assert!(!has(without, instruction), "{without}: {instruction}");
        }
    }
}

#[test]
fn every_cpu_runs_the_hints_and_none_a_kernels_instructions() {
    for cpu in PowerPc.cpus().iter().flat_map(|cpu| cpu.names()) {
        for hint in ["mr r1,r1", "yield", "mdoio", "dcbtstt 0,r3", "beqlr+ cr7", "lwarx r3,0,r4"] {
            assert!(has(cpu, hint), "{cpu}: {hint}");
        }
        for privileged in ["mtmsr r3", "rfi", "dcbi 0,r3", "sc 1", "mtspr 526,r3", "mfsprg r3,0"] {
            assert!(!has(cpu, privileged), "{cpu}: {privileged}");
        }
        assert_eq!(PowerPc64.cpu(cpu).is_ok(), has(cpu, "ld r3,0(r4)"), "{cpu}");
    }
}

#[test]
fn an_invalid_form_is_a_fault() {
    for (body, expected) in [
        ("lwz r3,8(0)", "r0 as a base"),
        ("stfd f0,8(r0)", "r0 as a base"),
        ("lwzu r3,4(r3)", "the base that it updates"),
        ("stwux r3,0,r1", "the base that it updates"),
        ("lu r3,4(r3)", "the base that it updates"),
        (".long 0x8c630000", "the base that it updates"),
        ("mr r30,r1; lmw r29,0(r30)", "among the registers"),
        ("bcctr 16,lt", "cannot also count"),
    ] {
        let found = fault(PowerPc, body, &[0]);
        assert!(matches!(found, Some(Fault::Illegal(why)) if why.contains(expected)), "{body}");
    }
}

#[test]
fn a_trap_is_taken_only_if_its_condition_holds() {
    let minus_one = u64::MAX;
    for (trap, taken, not_taken) in [
        ("tweq r3,r4", [1 << 32, 0], [1, 0]),
        ("tdeq r3,r4", [1, 1], [1 << 32, 0]),
        ("twlt r3,r4", [minus_one, 0], [0, 0]),
        ("twllt r3,r4", [0, minus_one], [minus_one, 0]),
        ("tdgei r3,-1", [minus_one, 0], [minus_one - 1, 0]),
        ("twlgti r3,5", [minus_one, 0], [5, 0]),
        ("twnei r3,0", [1, 0], [0, 0]),
        ("tw 9,r3,r4", [minus_one, 0], [0, 0]),
    ] {
        assert_eq!(fault(PowerPc64, trap, &taken), Some(Fault::Crash(None)), "{trap}");
        assert_eq!(fault(PowerPc64, trap, &not_taken), None, "{trap}");
    }
    assert_eq!(fault(PowerPc, "twi 0,r3,0", &[0]), None);
    assert_eq!(fault(PowerPc, "twui r0,0", &[0]), Some(Fault::Crash(None)));
}

#[test]
fn a_branch_tests_both_the_count_and_the_bit() {
    let is_taken = |branch: &str, count, value| {
        let body = format!("mtctr r3; cmpwi cr7,r4,0; li r3,1; {branch}; li r3,0; 1: nop");
        result(PowerPc, &body, &[count, value]) == 1
    };
    // With a count of 1 and then 2, each for a value of 0 and then 1.
    for (branch, expected) in [
        ("bdz @1", [true, true, false, false]),
        ("bdnzlr+", [false, false, true, true]),
        ("bdnzt 4*cr7+eq,@1", [false, false, true, false]),
        ("bdzflr 4*cr7+eq", [false, true, false, false]),
        ("bc 12,4*cr7+gt,@1", [false, true, false, true]),
        ("bnglr- cr7", [true, false, true, false]),
    ] {
        let found = [(1, 0), (1, 1), (2, 0), (2, 1)].map(|(n, value)| is_taken(branch, n, value));
        assert_eq!(found, expected, "{branch}");
    }
}

#[test]
fn a_call_that_is_not_taken_still_writes_the_link() {
    let body = "mflr r0; cmpwi r3,0; bnel @1; mflr r3; bcl 20,4*cr7+so,@1; \
        1: mflr r4; subf r3,r3,r4; mtlr r0";
    assert_eq!(result(PowerPc, body, &[0]), 8);
}

#[test]
fn a_mask_that_wraps_takes_in_the_upper_half() {
    assert_eq!(result(PowerPc64, "rlwinm r3,r3,0,31,0", &[0xf000_000f]), 0xf000_000f_8000_0001);
}

#[test]
fn the_upper_half_of_a_word_quotient_is_unknown() {
    assert!(run(PowerPc64, "divwu r3,r3,r4", &[6, 2]).is_err());
    assert_eq!(result(PowerPc64, "divwu r3,r3,r4; clrldi r3,r3,32", &[6, 2]), 3);
}

#[test]
fn the_carry_is_spread_over_a_register_that_held_anything() {
    let body = "subfc r3,r4,r3; subfe r3,r9,r9";
    assert_eq!([[1, 2], [2, 1]].map(|pair| result(PowerPc, body, &pair)), [0xffff_ffff, 0]);
}

#[test]
fn an_atomic_operation_takes_its_operand_from_the_next_register() {
    let (old, operand) = (0xffff_fff1, 3);
    let results = [0xffff_fff4, 0xffff_fff2, 0xffff_fff3, 1, old, operand, operand, old, operand];
    for (function, new) in results.into_iter().enumerate() {
        let body = format!(
            "addi r9,r1,-8; stw r3,0(r9); mr r7,r4; lwat r6,r9,{function}; lwz r3,0(r9); \
             rldimi r3,r6,32,0"
        );
        assert_eq!(result(PowerPc64, &body, &[old, operand]), old << 32 | new, "{function}");
    }
}

#[test]
fn only_the_registers_that_the_abi_names_must_be_kept() {
    for scratch in ["cmpwi cr1,r3,0", "cmpwi cr5,r3,0", "li r12,0", "fmr f13,f1", "vmr v19,v0"] {
        assert_eq!(fault(PowerPc64, scratch, &[0]), None, "{scratch}");
    }
    for kept in ["cmpwi cr2,r3,0", "crset 4*cr4+so", "li r14,0", "fmr f14,f1", "vmr v20,v0"] {
        assert!(matches!(fault(PowerPc64, kept, &[0]), Some(Fault::SavedRegister(_))), "{kept}");
    }
    let restored = "mfcr r12; stw r12,8(r1); cmpwi cr3,r3,0; lwz r12,8(r1); mtocrf 16,r12";
    assert_eq!(fault(PowerPc64, restored, &[0]), None);
}

#[test]
fn a_function_may_write_only_the_save_areas_of_its_callers_frame() {
    for (set, store, allowed, refused) in
        [(PowerPc, "stw", &[4][..], [0, 8]), (PowerPc64, "std", &[8, 16], [0, 24])]
    {
        let at = |offset| fault(set, &format!("{store} r3,{offset}(r1)"), &[0]);
        assert!(allowed.iter().all(|&offset| at(offset).is_none()));
        assert_eq!(refused.map(at), refused.map(|offset| Some(Fault::CallersFrame(offset))));
    }
}

#[test]
fn the_supplied_routines_restore_what_they_saved() {
    for (set, body) in [
        (
            PowerPc,
            "mflr r0; mr r11,r1; stwu r1,-32(r1); stw r0,36(r1); bl @_savegpr_29; li r29,0; \
             li r31,0; addi r11,r1,32; b @_restgpr_29_x",
        ),
        (PowerPc64, "mflr r0; bl @_savegpr0_14; li r14,0; li r31,0; b @_restgpr0_14"),
        (
            PowerPc64,
            "mflr r0; addi r12,r1,-16; bl @_savegpr1_30; bl @_savefpr_30; li r30,0; fmr f31,f1; \
             bl @_restgpr1_30; b @_restfpr_30",
        ),
        (PowerPc64, "mflr r9; mr r0,r1; bl @_savevr_30; vmr v31,v0; bl @_restvr_30; mtlr r9"),
    ] {
        assert_eq!(result(set, body, &[7]), 7, "{body}");
    }
}

#[test]
fn either_system_call_reports_success_in_its_own_way() {
    assert_eq!(result(PowerPc, "li r0,158; sc; bnslr; li r3,1", &[9]), 0);
    assert_eq!(
        result(PowerPc64, "mflr r9; std r9,16(r1); li r0,158; scv 0; ld r9,16(r1); mtlr r9", &[9]),
        0
    );
}
