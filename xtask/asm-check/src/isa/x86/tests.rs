//! What no run under QEMU can show: invalid forms, refusals, ordering, and the CPUs' lists.

use super::SPELLING;
use crate::isa::InstructionSet::{self, X86, X86_64};
use crate::isa::{Expr, Instruction, Op};

fn ops(set: InstructionSet, text: &str) -> Option<Vec<Op>> {
    let mut instruction = Instruction::written(text, &SPELLING);
    instruction.target = Some(0x40);
    Some(set.architecture().decode(&instruction)?.ops)
}

fn is_illegal(text: &str) -> bool {
    matches!(ops(X86_64, text).unwrap()[..], [Op::Require(Expr::Const(0), _)])
}

fn allows(set: InstructionSet, cpu: &str, text: &str, encoding: &[u8]) -> bool {
    let mut instruction = Instruction::written(text, &SPELLING);
    instruction.encoding = encoding.to_vec();
    set.lack(set.cpu(cpu).unwrap(), &instruction).is_none()
}

#[test]
fn lock_is_legal_only_on_an_update_of_memory() {
    for text in ["lock incl (%rdi)", "xacquire lock sub %eax,%fs:0x8", "lock xchg (%rdi),%eax"] {
        assert!(X86_64.is_ordering(text) && !is_illegal(text), "{text}");
    }
    let illegal = "movl $0x0,(%rdi); add (%rdi),%eax; cmpxchg %ecx,%edx; xchg %eax,%ecx; \
        cmpl $0x0,(%rdi); btl $0x0,(%rdi); shll (%rdi); nop; ret; movaps %xmm0,(%rdi)";
    for text in illegal.split("; ") {
        assert!(is_illegal(&format!("lock {text}")), "{text}");
    }
}

#[test]
fn only_a_segment_or_an_address_size_may_come_before_vex() {
    let is_illegal = |set: InstructionSet, prefixes: &[u8]| {
        let mut instruction = Instruction::written("vpxor %xmm0,%xmm0,%xmm0", &SPELLING);
        instruction.encoding = [prefixes, b"\xc5\xf9\xef\xc0"].concat();
        let ops = set.architecture().decode(&instruction).unwrap().ops;
        matches!(ops[..], [Op::Require(Expr::Const(0), _)])
    };
    for set in [X86, X86_64] {
        assert!(!is_illegal(set, b"") && !is_illegal(set, b"\x2e\x67"));
        for prefix in [0x66, 0xf0, 0xf2, 0xf3] {
            assert!(is_illegal(set, &[prefix]) && is_illegal(set, &[prefix, 0x2e]), "{prefix:x}");
        }
    }
    assert!(is_illegal(X86_64, b"\x48"));
}

#[test]
fn only_xchg_is_atomic_without_lock() {
    assert!(X86.is_ordering("xchg %eax,(%edx)"));
    for text in ["cmpxchg %ecx,(%edx)", "xadd %ecx,(%edx)", "btsl $0x0,(%edx)", "cmpxchg8b (%esi)"]
    {
        assert!(ops(X86, text).is_some() && !X86.is_ordering(text), "{text}");
        assert!(X86.is_ordering(&format!("lock {text}")), "{text}");
    }
}

#[test]
fn what_the_model_does_not_cover_is_not_decoded() {
    let in_64_bit_mode = "movnti %eax,(%rdi); movntdq %xmm0,(%rdi); maskmovdqu %xmm0,%xmm1; \
        movdiri %eax,(%rdi); vmovdqu %ymm0,(%rdi); mov %gs:0x0,%rax; wrfsbase %rax; int $0x80; \
        std; xbegin <>; data16 jne <>; call *%ax; lret; repz add %eax,(%rdi); lock; \
        rep stos %eax,%es:(%edi); repnz movsb %ds:(%rsi),%es:(%rdi); addr32 loop <>";
    let in_32_bit_mode = "mov %fs:0x0,%eax; mov %eax,%cs:(%edx); syscall; sysenter; mov %eax,%gs";
    for (set, texts) in [(X86_64, in_64_bit_mode), (X86, in_32_bit_mode)] {
        for text in texts.split("; ") {
            assert!(ops(set, text).is_none(), "{text}");
        }
    }
}

#[test]
fn each_mode_has_its_own_system_calls() {
    for (set, text) in [(X86_64, "syscall"), (X86, "int $0x80"), (X86, "call *%gs:0x10")] {
        assert!(matches!(ops(set, text).unwrap()[0], Op::SystemCall), "{text}");
    }
}

#[test]
fn an_instruction_is_allowed_from_the_cpu_that_brought_it() {
    for (set, without, with, text) in [
        (X86, "i386", "i486", "lock cmpxchg %ecx,(%edx)"),
        (X86, "i486", "i586", "lock cmpxchg8b (%esi)"),
        (X86, "i586", "i686", "cmove %eax,%ecx"),
        (X86, "geode", "i686", "nopl 0x0(%eax)"),
        (X86, "i586", "i686", "endbr32"),
        (X86, "pentium2", "athlon", "sfence"),
        (X86, "pentium3", "pentium4", "mfence"),
        (X86, "pentium3", "pentium4", "pxor %xmm0,%xmm0"),
        (X86, "pentium3", "pentium4", "movq (%eax),%xmm0"),
        (X86, "pentium3", "pentium4", "paddq %mm0,%mm1"),
        (X86, "i686", "pentium2", "movq (%eax),%mm0"),
        (X86, "pentium4", "k6-2", "prefetchw (%edx)"),
        (X86_64, "x86-64", "x86-64-v2", "prefetchw (%rdi)"),
        (X86_64, "x86-64", "x86-64-v2", "lahf"),
        (X86_64, "x86-64", "x86-64-v2", "lock cmpxchg16b (%rdi)"),
        (X86_64, "x86-64", "x86-64-v2", "pextrw $0x1,%xmm0,(%rdi)"),
        (X86_64, "x86-64", "x86-64-v2", "popcnt %eax,%eax"),
        (X86_64, "x86-64-v2", "sandybridge", "vpxor %xmm0,%xmm0,%xmm0"),
        (X86_64, "sandybridge", "x86-64-v3", "vpxor %ymm0,%ymm0,%ymm0"),
        (X86_64, "x86-64-v3", "x86-64-v4", "vaddps %zmm0,%zmm0,%zmm0"),
        (X86_64, "x86-64-v4", "alderlake", "tpause %ecx"),
    ] {
        assert!(!allows(set, without, text, &[]) && allows(set, with, text, &[]), "{text}");
    }
}

#[test]
fn the_encoding_tells_forms_apart_that_read_alike() {
    let text = "vaddps %xmm0,%xmm0,%xmm0";
    assert!(allows(X86_64, "haswell", text, b"\xc5\xf8\x58\xc0"));
    assert!(!allows(X86_64, "haswell", text, b"\x62\xf1\x7c\x08\x58\xc0"));
    let text = "pextrw $0x1,%xmm0,%eax";
    assert!(allows(X86_64, "x86-64", text, b"\x66\x0f\xc5\xc0\x01"));
    assert!(!allows(X86_64, "x86-64", text, b"\x66\x0f\x3a\x15\xc0\x01"));
}

#[test]
fn hints_that_every_cpu_runs_are_allowed() {
    for text in ["pause", "tzcnt %eax,%eax", "xrelease movl $0x0,(%edx)", "repz ret", "jne,pt <>"] {
        assert!(allows(X86, "i386", text, &[]), "{text}");
    }
}

#[test]
fn the_rows_cpus_have_nothing_newer_than_sse2() {
    let newer = "popcnt lzcnt andn bextr bzhi blsi blsr blsmsk mulx rorx sarx shlx shrx pdep pext \
        movbe cmpxchg16b tpause umwait umonitor serialize vmovd vpxor vaddsd vpermd vpxorq";
    for (set, cpu) in [(X86, "pentium4"), (X86_64, "x86-64")] {
        for text in newer.split(' ') {
            let evex: &[u8] = if text == "vpxorq" { b"\x62" } else { b"" };
            assert!(allows(set, "sapphirerapids", text, evex), "{text}");
            assert!(!allows(set, cpu, text, evex), "{text}");
        }
    }
}

#[test]
fn a_kernels_instructions_are_on_no_list() {
    for text in ["cli", "wbinvd", "rdmsr", "mwait", "in (%dx),%al", "mov %cr0,%rax", "(bad)"] {
        assert!(!allows(X86_64, "sapphirerapids", text, &[]), "{text}");
    }
}

#[test]
fn a_number_is_not_taken_for_a_bad_operand() {
    assert!(allows(X86, "i386", "mov $0xbad,%eax", &[]));
    assert!(!allows(X86, "i386", "lea (bad),%eax", &[]));
}

#[test]
fn x86_64_starts_at_the_first_cpu_with_64_bits() {
    assert_eq!(X86_64.cpus()[0].names, "x86-64");
}
