//! What an audit makes of code that is wrong on any machine, and of the world outside the code.

use asm_check::audit::Check;
use asm_check::clients::{Acquire, FenceKind};
use asm_check::{InstructionSet, InstructionSet::*};

use crate::auditing::{HANG, TWO_HOLDERS, any_cpu, bounds, expect, lock_check, said};

fn audit(instruction_set: InstructionSet, source: &str, check: Check) -> String {
    said(&any_cpu(instruction_set), source, &check)
}

fn lock(instruction_set: InstructionSet, source: &str, kind: Acquire) -> String {
    audit(instruction_set, source, Check { threads: 3, ..lock_check(kind) })
}

fn fence(instruction_set: InstructionSet, source: &str) -> String {
    let check = Check { fence: Some(("it", FenceKind::Full)), ..Check::default() };
    audit(instruction_set, &format!("it: {source}"), check)
}

/// A sound lock, with `waiting` in its wait loop. The lock's address is in %rbx.
fn waiting(waiting: &str) -> String {
    format!(
        "take: push %rbx; mov %rdi,%rbx; 1: mov $0x1,%eax; xchg %eax,(%rbx); test %eax,%eax; je @2;
         {waiting}; jmp @1; 2: pop %rbx; ret; give: movl $0x0,(%rdi); ret"
    )
}

#[test]
fn a_saved_register_must_come_back_as_it_was() {
    for (instruction_set, source, expected) in [
        (X86_64, "push %rbx; mov $0x1,%ebx; mfence; pop %rbx; ret", ""),
        (X86_64, "mov %rbx,%rcx; xor %ebx,%ebx; mfence; mov %rcx,%rbx; ret", ""),
        (
            X86_64,
            "mov %ebx,%ecx; mfence; mov %ecx,%ebx; ret",
            "rule: it: `ret`: it returns with `%ebx` changed",
        ),
        (X86_64, "push %rbx; push %rbp; mfence; pop %rbx; pop %rbp; ret", "`%rbx` changed"),
        (AArch64, "dmb ish; add x19, x19, #0x1; ret", "`x19` changed"),
        (AArch64, "dmb ish; sub sp, sp, #0x10; ret", "another stack pointer"),
        (PowerPc64, "sync; cmpw cr7,r3,r3; blr", ""),
        (PowerPc64, "sync; li r3,0; cmpwi cr2,r3,0; blr", "changed"),
        (RiscV64, "fence; li tp,0; ret", "`tp` changed"),
        (Mips, "sync; jr ra; move s0,zero", "rule: it: `jr ra`: it returns with `s0` changed"),
    ] {
        expect(fence(instruction_set, source), expected);
    }
}

#[test]
fn rules_alone_find_a_register_that_was_never_put_away() {
    let alone = |source| audit(X86_64, source, Check::default());
    expect(alone("it: push %rbx; mov (%rdi),%rbx; pop %rbx; ret"), "");
    expect(alone("it: mov (%rdi),%rbx; ret"), "`%rbx` changed");
    expect(alone("longjmp: mov (%rdi),%rbx; mov 0x8(%rdi),%rsp; ret"), "");
}

#[test]
fn a_callers_frame_may_change_only_in_its_save_areas() {
    for (instruction_set, source, expected) in [
        (X86_64, "lock orq $0x0,0x8(%rsp); ret", ""),
        (X86_64, "lock orq $0x1,0x8(%rsp); ret", "its caller's frame, 8 bytes above"),
        (PowerPc64, "mflr r0; std r0,16(r1); sync; blr", ""),
        (PowerPc64, "li r0,0; std r0,0(r1); sync; blr", "its caller's frame"),
        (S390x, "stg %r14,112(%r15); br %r0; br %r14", ""),
        (S390x, "stg %r14,160(%r15); br %r0; br %r14", "its caller's frame"),
    ] {
        expect(fence(instruction_set, source), expected);
    }
}

#[test]
fn a_fault_on_a_contended_path_is_a_broken_rule_and_no_refusal() {
    for (code, expected) in [
        ("pause", ""),
        ("mov %rbx,%rsi; call @sched_yield; cmpl $0x0,(%rbx)", ""),
        ("mov %rbx,%rsi; call @sched_yield; cmpl $0x0,(%rsi)", "or that a call destroyed"),
        ("call @sched_yield; cmpl $0x0,(%rax)", "or that a call destroyed"),
        ("cmpl $0x0,(%ebx)", "where there is no memory"),
        ("xor %eax,%eax; call *%rax", "it jumps to 0x0"),
    ] {
        let found = lock(X86_64, &waiting(code), Acquire::Waits);
        assert!(expected.is_empty() || found.starts_with("rule: take: "), "{found}");
        expect(found, expected);
    }
}

#[test]
fn an_abort_on_a_contended_path_is_a_violation_with_a_counterexample() {
    for (code, quoted) in [("ud2", "ud2"), ("call @abort", "call abort")] {
        let found = lock(X86_64, &waiting(code), Acquire::Waits);
        assert!(found.starts_with("fails: take: ") && found.contains("thread B\n"), "{found}");
        expect(found, &format!("`{quoted}` in take goes wrong: it stops the program"));
    }
}

#[test]
fn an_unknown_address_is_refused_unless_it_is_an_index_into_a_table() {
    for (code, expected) in [
        ("cmpl $0x0,(%rsi)", "doubt: an access at an address that is not known"),
        ("call @rand; cmpl $0x0,0x4(%rax)", "doubt: an access at an address that is not known"),
        ("call @rand; and $0x7,%eax; cmpb $0x0,-0x8(%rsp,%rax,1)", ""),
    ] {
        expect(lock(X86_64, &waiting(code), Acquire::Waits), expected);
    }
}

#[test]
fn a_fault_that_no_execution_has_is_none() {
    let source = "take: 1: mov $0x1,%eax; xchg %eax,(%rdi); test %eax,%eax; jne @1; ret;
                  give: xor %eax,%eax; xchg %eax,(%rdi); cmp $0x1,%eax; jne @2; ret; 2: ud2";
    expect(lock(X86_64, source, Acquire::Waits), "");
    expect(
        lock(X86_64, &source.replace("cmp $0x1", "cmp $0x2"), Acquire::Waits),
        "it stops the program",
    );
}

#[test]
fn a_stack_protector_fires_only_when_its_word_is_overwritten() {
    let protected = |inside: &str| {
        format!(
            "mov %fs:0x28,%rax; push %rax; {inside}; mfence; pop %rax; sub %fs:0x28,%rax; jne @1; ret;
             1: call @__stack_chk_fail"
        )
    };
    expect(fence(X86_64, &protected("nop")), "");
    expect(fence(X86_64, &protected("movb $0x0,0x1(%rsp)")), "it stops the program");
}

#[test]
fn giving_up_loudly_after_a_long_wait_is_no_crash() {
    let source = "take: mov $0x3e8,%ecx; 1: mov $0x1,%eax; xchg %eax,(%rdi); test %eax,%eax; je @2;
                  dec %ecx; jne @1; call @abort; 2: ret; give: movl $0x0,(%rdi); ret";
    expect(lock(X86_64, source, Acquire::Waits), "");
}

#[test]
fn an_access_is_aligned_as_its_architecture_asks() {
    let x86 = "take: 1: mov $0x1,%eax; xchg %ax,0x1(%rdi); test %eax,%eax; jne @1; ret; give: movw $0x0,0x1(%rdi); ret";
    expect(lock(X86_64, x86, Acquire::Waits), "");
    expect(fence(AArch64, "ldur w0, [sp, #-7]; dmb ish; ret"), "");
    expect(
        fence(AArch64, "sub x0, sp, #0x7; ldar w0, [x0]; dmb ish; ret"),
        "not aligned to its 4 bytes",
    );
    expect(fence(Sparc64, "ld [ %sp + 2 ], %g1; membar #StoreLoad; retl; nop"), "not aligned");
}

#[test]
fn code_that_runs_off_its_end_breaks_a_rule() {
    expect(fence(AArch64, "dmb ish"), "rule: it: `dmb ish`: the code ends without returning");
}

#[test]
fn a_system_call_returns_and_destroys_what_linux_does() {
    let sparc = |after: &str| {
        format!(
            "take: mov %o0, %o3; 1: ldstub [ %o3 ], %o1; brz %o1, @2; nop; mov 0xf5, %g1; ta 0x6d; {after}; nop;
             2: retl; nop; give: retl; clrb [ %o0 ]"
        )
    };
    expect(lock(Sparc64, &sparc("b @1"), Acquire::Waits), "");
    expect(lock(Sparc64, &sparc("nop"), Acquire::Waits), "fails: take: mutual exclusion");
    for (code, expected) in [
        ("mov $0x18,%eax; syscall", ""),
        ("mov %rbx,%rcx; mov $0x18,%eax; syscall; cmpl $0x0,(%rcx)", "that a call destroyed"),
        ("mov $0x39,%eax; syscall", "doubt: a system call that is not modelled (number 57)"),
        ("mov %rbx,%rdi; mov $0x81,%esi; mov $0x1,%edx; mov $0xca,%eax; syscall", ""),
        ("mov $0xca,%eax; syscall", "doubt: a call whose arguments are not known"),
    ] {
        expect(lock(X86_64, &waiting(code), Acquire::Waits), expected);
    }
}

#[test]
fn a_function_in_the_file_is_followed_whatever_its_name() {
    let source = waiting("mov %rbx,%rdi; call @sleep") + "; sleep: movl $0x0,(%rdi); ret";
    expect(lock(X86_64, &source, Acquire::Waits), "fails: take: mutual exclusion");
    let trusting = Check { opaque: vec!["sleep"], ..lock_check(Acquire::Waits) };
    expect(audit(X86_64, &source, trusting), "");
}

#[test]
fn a_function_that_is_not_followed_may_write_where_it_is_pointed() {
    let stops =
        "sub $0x10,%rsp; movl $0x0,0x8(%rsp); movl $0x0,0xc(%rsp); lea 0x8(%rsp),%rsi; call @nap;
                 mov 0xc(%rsp),%eax; add $0x10,%rsp; test %eax,%eax; jne @2";
    let check = Check { opaque: vec!["nap"], ..lock_check(Acquire::Waits) };
    expect(audit(X86_64, &waiting(stops), check), "fails: take: mutual exclusion");
}

#[test]
fn two_tests_of_what_such_a_function_returns_agree() {
    let check = Check { opaque: vec!["nap"], ..lock_check(Acquire::Waits) };
    let twice = "call @nap; test %eax,%eax; je @3; test %eax,%eax; je @2; 3: nop";
    expect(audit(X86_64, &waiting(twice), check.clone()), "");
    let two_calls = twice.replace("je @3;", "je @3; call @nap;");
    expect(audit(X86_64, &waiting(&two_calls), check), "fails: take: mutual exclusion");
}

#[test]
fn on_i386_such_a_function_pops_what_its_return_says() {
    let source = "take: push %eax; call @nap; mov 0x4(%esp),%ecx; mov $0x1,%eax; xchg %eax,(%ecx);
                  test %eax,%eax; jne @take; ret;
                  give: mov 0x4(%esp),%ecx; movl $0x0,(%ecx); ret; nap: ret $0x4";
    let check = Check { opaque: vec!["nap"], ..lock_check(Acquire::Waits) };
    expect(audit(X86, source, check.clone()), "");
    assert_ne!(audit(X86, &source.replace("ret $0x4", "ret"), check), "");
}

#[test]
fn one_turn_each_finds_two_holders_and_a_hang_and_admits_its_bound() {
    let once = Check { is_once: true, ..lock_check(Acquire::Waits) };
    let source = waiting("nop");
    expect(bounds(X86_64, &source, &once), "2 threads show the faults of take, with one turn each");
    expect(audit(X86_64, &waiting("jmp @2"), once.clone()), TWO_HOLDERS);
    expect(audit(X86_64, &waiting("3: jmp @3"), once), HANG);
}

#[test]
fn without_luck_no_store_fails_by_itself_and_the_verdict_says_so() {
    let source = "take: ldaxr w1, [x0]; cbnz w1, @take; mov w2, #1; stxr w1, w2, [x0]; cbz w1, @1;
                  ldr w1, [x0]; cbnz w1, @take; str wzr, [x1]; 1: ret; give: stlr wzr, [x0]; ret";
    let alone = Check { threads: 1, is_once: true, ..lock_check(Acquire::Waits) };
    assert_ne!(audit(AArch64, source, alone.clone()), "");
    expect(
        bounds(AArch64, source, &Check { has_luck: false, ..alone }),
        "no store-conditional fails",
    );
}

#[test]
fn every_function_that_is_missing_is_named_in_one_run() {
    let found = lock(X86_64, &waiting("call @first; call @usleep; call @second"), Acquire::Waits);
    expect(found, "hint: not in the file: first, second;");
    let check = Check {
        acquires: vec![("tak", Acquire::Waits)],
        release: Some("giv"),
        opaque: vec!["nop"],
        ..Check::default()
    };
    let found = audit(X86_64, &waiting("call @nap"), check);
    for expected in
        ["named `tak`; did you mean `take`?", "named `giv`", "--opaque `nop` names nothing"]
    {
        expect(found.clone(), expected);
    }
}

#[test]
fn a_refusal_quotes_the_call_and_not_its_delay_slot() {
    let found = fence(Mips, "move s0,ra; jal @absent; nop; jr s0; sync");
    expect(found, "a call to `absent`, which is not in the file: `jal absent` in it");
}

#[test]
fn only_the_bits_that_the_convention_defines_count_in_a_result() {
    let x86 = "take: mov $0x1,%ecx; xchg %ecx,(%rdi); test %ecx,%ecx; sete %al; ret; give: movl $0x0,(%rdi); ret";
    expect(lock(X86_64, x86, Acquire::TriesBool(true)), "");
    expect(lock(X86_64, x86, Acquire::TriesBool(false)), "fails: take: a free lock can be taken");
    expect(
        lock(X86_64, x86, Acquire::Tries(1)),
        "would pass as a `bool`; if it is one, give --success true",
    );
    expect(
        lock(
            X86_64,
            &x86.replace("; ret; give", "; movzbl %al,%eax; ret; give"),
            Acquire::Tries(1),
        ),
        "",
    );
    expect(
        lock(X86_64, &x86.replace("%al;", "%al; add %al,%al;"), Acquire::TriesBool(true)),
        "it returns 0x2",
    );

    // RISC-V extends a result to the whole register, and a caller tests all of it.
    let riscv = |result: &str| {
        format!(
            "take: li a1,1; amoswap.w.aq a0,a1,(a0); {result}; ret; give: amoswap.w.rl zero,zero,(a0); ret"
        )
    };
    expect(lock(RiscV64, &riscv("addiw a0,a0,-1"), Acquire::Tries(u32::MAX)), "");
    expect(lock(RiscV64, &riscv("slli a0,a0,0x20"), Acquire::Tries(0)), "it returns 0x100000000");
}

#[test]
fn a_free_value_must_fit_the_lock() {
    let source = "take: 1: mov $0x0,%eax; xchg %al,(%rdi); test %al,%al; je @1; ret; give: movb $0xff,(%rdi); ret";
    let with = |free| audit(X86_64, source, Check { free, ..lock_check(Acquire::Waits) });
    expect(with(255) + &with(-1), "");
    expect(with(0), "hint: the lock started as 0");
    expect(with(257), "bad: --free 257 does not fit the 1-byte word");
}

#[test]
fn each_thread_has_an_identity_of_its_own() {
    // It lets its owner in again, and so everybody if all are the same.
    let source = |identity: &str| {
        format!(
            "take: push %rbx; mov %rdi,%rbx; {identity}; mov %rax,%rcx; 1: xor %eax,%eax; lock cmpxchg %rcx,(%rbx);
             je @2; cmp %rax,%rcx; jne @1; 2: pop %rbx; ret; give: movq $0x0,(%rdi); ret"
        )
    };
    for identity in ["call @pthread_self", "call @gettid", "mov %fs:0x0,%rax", "mov %rsp,%rax"] {
        expect(lock(X86_64, &source(identity), Acquire::Waits), "");
    }
    let cut = source("call @gettid; movzwl %ax,%eax");
    expect(lock(X86_64, &cut, Acquire::Waits), "fails: take: mutual exclusion");
    expect(lock(X86_64, &source("call @getpid"), Acquire::Waits), "fails: take: mutual exclusion");
}

#[test]
fn a_call_to_libatomic_orders_what_its_argument_asks_for() {
    let source = |order: u8| {
        format!(
            "take: addi sp,sp,-16; sd ra,8(sp); sd a0,0(sp); 1: ld a0,0(sp); li a1,1; li a2,{order};
             jal @__atomic_exchange_1; bnez a0,@1; ld ra,8(sp); addi sp,sp,16; ret; give: fence rw,w; sb zero,0(a0); ret"
        )
    };
    for (order, expected) in
        [(2, ""), (5, ""), (0, "fails: take: store-load"), (3, "fails: take: store-load")]
    {
        expect(lock(RiscV64, &source(order), Acquire::Waits), expected);
    }
}

#[test]
fn nothing_lasts_below_the_stack_and_its_red_zone() {
    let parked = |offset: &str| {
        format!("mov %rbx,{offset}(%rsp); xor %ebx,%ebx; mfence; mov {offset}(%rsp),%rbx; ret")
    };
    let framed = |bytes| format!("save %sp, -{bytes}, %sp; membar #StoreLoad; ret; restore");
    expect(fence(Sparc64, &framed(176)), "");
    assert_ne!(fence(Sparc64, &framed(16)), "");
    expect(fence(X86_64, &parked("-0x80")), "");
    expect(fence(X86_64, &parked("-0x88")), "`%rbx` changed");
    expect(
        fence(AArch64, "str x19, [sp, #-16]!; mov x19, #0x0; dmb ish; ldr x19, [sp], #16; ret"),
        "",
    );
    expect(
        fence(AArch64, "stur x19, [sp, #-16]; mov x19, #0x0; dmb ish; ldur x19, [sp, #-16]; ret"),
        "`x19` changed",
    );
}

#[test]
fn a_call_out_of_the_file_needs_an_aligned_stack_and_its_save_areas() {
    let found = lock(X86_64, &waiting("push %rax; call @sched_yield; pop %rax"), Acquire::Waits);
    expect(found, "a stack that is not aligned to 16 bytes");
    let frameless =
        "mflr r0; std r0,16(r1); bl @sched_yield; nop; ld r0,16(r1); mtlr r0; sync; blr";
    expect(fence(PowerPc64, frameless), "or that a call destroyed");
}

#[test]
fn a_contract_covers_only_calls_that_write_nothing_else() {
    for (code, expected) in [
        ("xor %esi,%esi; call @poll", ""),
        ("mov $0x1,%esi; call @poll", "doubt: a wait for files"),
        ("mov $0xca,%edi; mov %rbx,%rsi; mov $0x81,%edx; mov $0x1,%ecx; call @syscall", ""),
        (
            "mov $0xca,%edi; mov %rbx,%rsi; mov $0x85,%edx; call @syscall",
            "doubt: a futex operation",
        ),
    ] {
        expect(lock(X86_64, &waiting(code), Acquire::Waits), expected);
    }
}

#[test]
fn a_guess_in_one_call_excuses_no_crash_in_the_next() {
    let source = "take: push %rdi; call @rand; pop %rdi; test %eax,%eax; je @1; pause;
                  1: mov $0x1,%eax; xchg %eax,(%rdi); test %eax,%eax; jne @1; ret; give: ud2";
    expect(lock(X86_64, source, Acquire::Waits), "`ud2` in give goes wrong: it stops the program");
}

#[test]
fn a_call_to_libatomic_is_no_fence() {
    let source = "push %rax; mov %rsp,%rdi; mov $0x5,%esi; call @__atomic_load_4; pop %rax; ret";
    expect(fence(X86_64, source), "fails: it: orders store-load");
}
