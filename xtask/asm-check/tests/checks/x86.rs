//! x86's addresses, and the helpers that stand in for its libgcc.

use asm_check::InstructionSet::{self, X86, X86_64};
use asm_check::image::Image;
use asm_check::rules::Rules;

fn run(set: InstructionSet, source: &str, arguments: &[u64]) -> Option<u64> {
    let image = Image::from_text(set, false, &format!("it: {source}"));
    asm_check::call(&image, "it", arguments).ok()
}

#[test]
fn a_32_bit_address_register_cuts_the_pointer() {
    let source = "mov %rdi,-0x8(%rsp); mov -0x8(%rsp),%rax; ret";
    assert_eq!(run(X86_64, source, &[7]), Some(7));
    assert_eq!(run(X86_64, &source.replace("(%rsp),%rax", "(%esp),%rax"), &[7]), None);
}

#[test]
fn an_aligned_move_faults_on_a_misaligned_address() {
    let source = "pxor %xmm0,%xmm0; movaps %xmm0,-0x18(%rsp); mov -0x10(%rsp),%rax; ret";
    assert_eq!(run(X86_64, source, &[]), Some(0));
    assert_eq!(run(X86_64, &source.replace("-0x18", "-0x10"), &[]), None);
}

#[test]
fn a_division_faults_if_its_quotient_does_not_fit() {
    let source = "mov %edi,%edx; mov $0x6,%eax; div %esi; ret";
    assert_eq!(run(X86_64, source, &[1, 2]), Some(0x8000_0003));
    assert_eq!(run(X86_64, source, &[2, 2]), None);
    assert_eq!(run(X86_64, source, &[0, 0]), None);
}

#[test]
fn the_stand_ins_for_libgcc_divide_64_bits() {
    let (dividend, divisor) = (-0x1234_5678_9abc_def0_i64, 0x1_0000_0007_i64);
    let (left, right) = (dividend as u64, divisor as u64);
    for (name, expected) in [
        ("__udivdi3", left / right),
        ("__umoddi3", left % right),
        ("__divdi3", (dividend / divisor) as u64),
        ("__moddi3", (dividend % divisor) as u64),
    ] {
        let call = format!("{}call @{name}; add $0x10,%esp", "push 0x10(%esp); ".repeat(4));
        let arguments = [left & 0xffff_ffff, left >> 32, right & 0xffff_ffff, right >> 32];
        let half = |register| run(X86, &format!("{call}; mov {register},%eax; ret"), &arguments);
        assert_eq!(
            (half("%edx"), half("%eax")),
            (Some(expected >> 32), Some(expected & 0xffff_ffff))
        );
    }
}

#[test]
fn exit_does_not_run_on_into_the_next_function() {
    let findings = |number: u32| {
        let source = format!("it: mov $0x0,%ebx; mov ${number},%eax; int $0x80; next: ret");
        let rules = Rules {
            instruction_set: X86,
            oldest_cpu: "old",
            cpu: None,
            forbidden: &[],
            is_lenient: false,
        };
        rules.scan_all(&Image::from_text(X86, false, &source), &|_| None).unwrap().findings.len()
    };
    let (exit, sched_yield) = (1, 158);
    assert_eq!((findings(exit), findings(sched_yield)), (0, 1));
}
