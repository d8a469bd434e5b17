//! Programs that once showed a difference, and that a short random run seldom writes.

use super::case::Case;
use super::dialects::DIALECTS;
use super::{Verdict, same_executions};
use crate::MemoryModel;

fn assert_same(model: MemoryModel, threads: [&str; 2]) {
    let dialect = DIALECTS.iter().find(|dialect| dialect.model == model).unwrap();
    let routines = threads.map(|text| vec![text.to_owned()]).to_vec();
    match (Case { dialect, routines, roles: vec![0, 1] }).assemble(same_executions) {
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
