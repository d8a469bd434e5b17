//! Locks with an initialiser, or with a node for each thread.

use asm_check::InstructionSet::X86_64;
use asm_check::audit::Check;
use asm_check::clients::Acquire::Waits;

use crate::auditing::{HANG, TWO_HOLDERS, any_cpu, expect, lock_check, said, sound_until};

/// A node has its successor, and then whether it must still wait.
const MCS: &str = "
    take: movq $0x0,(%rsi); movl $0x1,0x8(%rsi); mov %rsi,%rax; xchg %rax,(%rdi); test %rax,%rax; je @2;
    mov %rsi,(%rax); 1: cmpl $0x0,0x8(%rsi); jne @1; 2: ret;
    give: mov (%rsi),%rdx; test %rdx,%rdx; jne @4; mov %rsi,%rax; lock cmpxchg %rdx,(%rdi); je @5;
    3: mov (%rsi),%rdx; test %rdx,%rdx; je @3; 4: movl $0x0,0x8(%rdx); 5: ret";

fn with_node(bytes: u32) -> Check<'static> {
    Check { node: Some(bytes), ..lock_check(Waits) }
}

#[test]
fn a_queue_lock_must_wait_for_a_successor_that_has_not_linked_itself_yet() {
    let changes = [("je @3", "je @5", HANG), ("je @3", "nop", "where there is no memory")];
    sound_until(X86_64, &with_node(16), MCS, &changes);
}

#[test]
fn a_node_starts_as_zeros_and_is_used_again() {
    sound_until(
        X86_64,
        &with_node(16),
        MCS,
        &[("movq $0x0,(%rsi)", "nop", "fails: take: taken again")],
    );
}

#[test]
fn a_node_has_only_the_bytes_that_it_is_given() {
    expect(said(&any_cpu(X86_64), MCS, &with_node(12)), "");
    expect(said(&any_cpu(X86_64), MCS, &with_node(8)), "it changes a byte beside the object");
}

#[test]
fn the_initialiser_runs_once_before_any_thread() {
    let source = "
        init: incl (%rdi); ret;
        take: 1: xor %eax,%eax; xchg %eax,(%rdi); cmp $0x1,%eax; jne @1; ret;
        give: movl $0x1,(%rdi); ret";
    let check = Check { init: Some("init"), ..lock_check(Waits) };
    let changes = [
        ("incl (%rdi)", "nop", "fails: take: a free lock can be taken"),
        ("incl (%rdi)", "ud2", "`ud2` in init goes wrong"),
    ];
    sound_until(X86_64, &check, source, &changes);
}

#[test]
fn each_threads_node_is_initialised() {
    let source = "
        prepare: movl $0x1,(%rsi); ret;
        take: 1: mov (%rsi),%eax; xchg %eax,(%rdi); test %eax,%eax; jne @1; ret;
        give: movl $0x0,(%rdi); ret";
    let check = Check { init_node: Some("prepare"), ..with_node(4) };
    sound_until(X86_64, &check, source, &[("movl $0x1,(%rsi)", "nop", TWO_HOLDERS)]);
}

#[test]
fn threads_whose_nodes_differ_are_not_alike() {
    // The third node's thread goes wrong if it draws the first ticket while two others wait.
    let source = "
        prepare: mov $0x1,%eax; xadd %eax,0x8(%rdi); mov %eax,(%rsi); ret;
        take: mov $0x1,%eax; lock xadd %eax,0x4(%rdi); 1: cmp (%rdi),%eax; jne @1;
        test %eax,%eax; jne @2; cmpl $0x2,(%rsi); jne @2; cmpl $0x3,0x4(%rdi); jne @2; nop; 2: ret;
        give: incl (%rdi); ret";
    let check = Check { init_node: Some("prepare"), threads: 3, ..with_node(4) };
    sound_until(X86_64, &check, source, &[("nop", "incl (%rdi)", "fails: take: 3 threads")]);
}
