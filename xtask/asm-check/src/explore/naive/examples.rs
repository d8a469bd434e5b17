//! Programs that once showed a difference, and that a short random run seldom writes.

use super::case::{Case, Subject};
use super::dialects::DIALECTS;
use super::{Verdict, same_but_for_swaps, same_executions};
use crate::MemoryModel;

fn assert_same(model: MemoryModel, threads: [&str; 2]) {
    assert_agrees(model, &threads, &[0, 1], same_executions);
}

fn assert_agrees(
    model: MemoryModel,
    routines: &[&str],
    roles: &[usize],
    comparison: fn(&Subject) -> Verdict,
) {
    let dialect = DIALECTS.iter().find(|dialect| dialect.model == model).unwrap();
    let routines = routines.iter().map(|&text| vec![text.to_owned()]).collect();
    match (Case { dialect, routines, roles: roles.to_vec() }).assemble(comparison) {
        Verdict::Same(_) => {}
        Verdict::Differs(how) => panic!("{how}"),
        Verdict::Skipped => panic!("it is too large"),
    }
}

#[test]
fn a_fence_after_an_updates_load_orders_its_store() {
    let first = "li a3,2; sw a3,0(t1); fence rw,rw; lw s0,8(t1)";
    let second = "li a3,1; addi a2,t1,8; amoswap.w s0,a3,(a2); fence r,w; sw a3,0(t1)";
    assert_same(MemoryModel::Rvwmo, [first, second]);
}

#[test]
fn a_dependency_and_a_fence_make_no_cycle() {
    let first = "li a1,1; lw t0,0(a2); sync; sw a1,8(a2)";
    assert_same(MemoryModel::Weak, [first, "lw t0,8(a2); sw t0,0(a2)"]);
}

#[test]
fn a_thread_reads_its_own_release_early() {
    let first = "mov w1,#1; add x0,x6,#16; ldr w8,[x6]; stlr w1,[x0]; ldr w9,[x0]; str w9,[x6,#8]";
    assert_same(MemoryModel::Armv8, [first, "ldr w8,[x6,#8]; str w8,[x6]"]);
}

#[test]
fn a_move_that_is_left_out_carries_no_dependency() {
    let first = "mov r1,#1; ldr r8,[r6]; cmp r8,#0; moveq r1,#2; str r1,[r6,#8]";
    let second = "mov r1,#1; ldr r8,[r6,#8]; dmb ish; str r1,[r6]";
    assert_same(MemoryModel::Armv7, [first, second]);
}

#[test]
fn a_failed_swap_carries_no_dependency() {
    let first = "li a3,1; addi a2,t1,16; lw s0,0(t1); amocas.w s0,a3,(a2); lw s1,0(a2); \
                 xori s1,s1,1; sw s1,8(t1)";
    assert_same(MemoryModel::Rvwmo, [first, "lw s0,8(t1); sw s0,0(t1)"]);
}

#[test]
fn a_swap_waits_for_the_store_conditional_that_it_expects() {
    let first = "li a3,2; addi a2,t1,8; lr.w a4,(a2); sc.w s0,a3,(a2); amocas.w s0,a3,(t1)";
    let second = "lw s0,0(t1); sw s0,8(t1)";
    assert_same(MemoryModel::Rvwmo, [first, second]);
}

#[test]
fn a_swaps_store_is_not_read_before_its_compare() {
    let first = "mov w1,#1; cas w8,w1,[x6]; ldr w9,[x6]; str w9,[x6,#8]";
    assert_same(MemoryModel::Armv8, [first, "ldr w8,[x6,#8]; stlr wzr,[x6]"]);
}

#[test]
fn a_swap_that_may_fail_holds_back_no_later_load() {
    let first = "ldr w8,[x6]; add x0,x6,#8; eor w1,w8,w8; mov w9,w8; cas w9,w1,[x0];
                 mov w1,#0; mov w11,#0; cas w11,w1,[x0]";
    let second = "add x0,x6,#8; mov w1,#0; swpa w1,w8,[x0]; mov w1,#2; str w1,[x6]";
    assert_same(MemoryModel::Armv8, [first, second]);
}

#[test]
fn an_update_of_a_store_that_waits_keeps_its_own_load() {
    let first =
        "li a1,2; law t0,(a2),a1; addiu a0,a2,8; xor v0,t0,t0; addu a1,a1,v0; law t1,(a0),a1;
                 ll t2,0(a0); li v1,1; sc v1,0(a0); ll t3,0(a0); xori v1,t3,1; sc v1,0(a0)";
    let second =
        "lw t0,8(a2); andi v0,t0,1; sll v0,v0,3; addu a0,a2,v0; ll t1,0(a0); li v1,2; sc v1,0(a0)";
    assert_same(MemoryModel::Weak, [first, second]);
}

#[test]
fn on_risc_v_no_load_reads_a_store_conditional_before_its_own_load() {
    let first = "lw s1,0(t1); addi a2,t1,8; li a3,1; amocas.w s1,a3,(a2)";
    let second =
        "addi a2,t1,8; li a3,2; lr.w a4,(a2); sc.w s0,a3,(a2); li a3,1; amoswap.w s1,a3,(a2);
                  xor a3,s1,s1; sw a3,0(t1)";
    assert_same(MemoryModel::Rvwmo, [first, second]);
}

#[test]
fn a_load_may_wait_for_a_store_that_its_twin_makes() {
    let both = "ldr r8,[r6]; add r0,r6,#8; mov r1,#1; ldrex r9,[r0]; strex r3,r1,[r0];
                mov r1,#2; cmp r9,#0; strne r1,[r6]";
    assert_agrees(MemoryModel::Armv7, &[both], &[0, 0], same_but_for_swaps);
}

#[test]
fn a_swap_that_fails_leaves_its_fence_nothing_to_order() {
    let twin =
        "li a3,1; lr.w a4,(t1); sc.w s1,a3,(t1); fence rw,rw; addi a2,t1,8; amocas.w s1,a3,(a2)";
    let other = "addi a2,t1,8; li a3,2; amocas.w s0,a3,(a2); fence w,rw; li a3,1; sw a3,0(t1)";
    assert_agrees(MemoryModel::Rvwmo, &[twin, other], &[0, 1, 0], same_but_for_swaps);
}

#[test]
fn a_swap_that_may_succeed_orders_no_more_than_if_it_does() {
    let first =
        "lw s1,0(t1); li a3,0; sw a3,0(t1); amocas.w s1,a3,(t1); addi a2,t1,8; xori a3,s1,1;
                 lr.w a4,(a2); sc.w a0,a3,(a2)";
    let second = "addi a2,t1,8; li a3,2; amocas.w s1,a3,(a2); xori a3,s1,1; sw a3,0(t1)";
    assert_same(MemoryModel::Rvwmo, [first, second]);
}
