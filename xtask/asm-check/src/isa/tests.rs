//! What the decoders of several architectures must agree on.

use super::InstructionSet::{AArch64, Arm, Mips};
use super::{ARCHITECTURES, Instruction, InstructionSet, Op};

fn ops(set: InstructionSet, text: &str) -> Vec<Op> {
    let architecture = set.architecture();
    architecture.decode(&Instruction::written(text, &architecture.spelling)).expect(text).ops
}

#[test]
fn only_a_dsb_that_other_cpus_see_completes_stores() {
    for set in [AArch64, Arm] {
        for option in ["sy", "ish", "osh", "st", "ishst", "oshst"] {
            let [dsb, dmb] = ["dsb", "dmb"].map(|name| ops(set, &format!("{name} {option}")));
            assert!(matches!(dsb[..], [Op::Fence(_), Op::Complete]), "{set:?} {option}");
            assert!(matches!(dmb[..], [Op::Fence(_)]), "{set:?} {option}");
        }
        for text in ["dsb ld", "dsb ishld", "dsb nsh", "dsb nshst"] {
            assert!(matches!(ops(set, text)[..], [Op::Fence(_)]), "{set:?} {text}");
        }
    }
    let [dsb, dmb] = [4, 5].map(|n| ops(Arm, &format!("mcr 15, 0, r0, cr7, cr10, {{{n}}}")));
    assert!(matches!(dsb[..], [Op::Fence(_), Op::Complete]));
    assert!(matches!(dmb[..], [Op::Fence(_)]));
}

#[test]
fn a_store_ends_a_wfe_only_on_aarch64() {
    assert!(matches!(ops(AArch64, "wfe")[..], [Op::WaitForEvent { wakes_on_store: true }]));
    assert!(matches!(ops(Arm, "wfe")[..], [Op::WaitForEvent { wakes_on_store: false }]));
}

#[test]
fn events_are_sent_and_awaited_under_a_condition_too() {
    for set in [AArch64, Arm] {
        assert!(matches!(ops(set, "sev")[..], [Op::SendEvent]));
        assert!(matches!(ops(set, "sevl")[..], [Op::SendLocalEvent]));
        assert!(ops(set, "wfi").is_empty());
    }
    assert!(matches!(ops(Arm, "wfene")[..], [Op::Only(_), Op::WaitForEvent { .. }]));
    assert!(matches!(ops(Arm, "sevle")[..], [Op::Only(_), Op::SendEvent]));
}

#[test]
fn system_calls_take_six_registers_except_on_mips_o32() {
    for (set, architecture) in ARCHITECTURES {
        let expected = if *set == Mips { 4 } else { 6 };
        assert_eq!(architecture.kernel.arguments.len(), expected, "{set:?}");
    }
}
