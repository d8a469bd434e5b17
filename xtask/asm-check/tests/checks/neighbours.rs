//! A lock's size, its place, and the bytes around it.

use asm_check::InstructionSet::*;
use asm_check::audit::Check;
use asm_check::clients::Acquire::Waits;

use crate::auditing::{any_cpu, bounds, expect, lock_check, said, sound_until};

const DAMAGE: &str = "it changes a byte beside the object";

/// A byte, taken through the word that holds it.
const MASKED: &str = "
    take: andi a1,a0,3; slli a1,a1,0x3; andi a0,a0,-4; li a2,1; sllw a2,a2,a1;
    1: amoor.w.aq a3,a2,(a0); and a3,a3,a2; bnez a3,@1; ret;
    give: fence rw,w; sb zero,0(a0); ret";

fn sized(size: u32, align: Option<u32>) -> Check<'static> {
    Check { size: Some(size), align, ..lock_check(Waits) }
}

#[test]
fn a_store_beyond_the_size_is_damage_only_if_a_size_is_given() {
    let source = "
        take: 1: mov $0x1,%eax; xchg %al,(%rdi); test %al,%al; jne @1; ret;
        give: movb $0x0,(%rdi); ret";
    let wide = |expected| [("movb", "movl", expected)];
    sound_until(X86_64, &sized(1, Some(4)), source, &wide(DAMAGE));
    sound_until(X86_64, &sized(4, None), source, &wide(""));
    sound_until(X86_64, &lock_check(Waits), source, &wide(""));
}

#[test]
fn neighbours_may_hold_anything_and_may_be_rewritten_as_they_are() {
    let changes = [("and a3,a3,a2", "nop", "fails: take: "), ("amoor", "amoswap", DAMAGE)];
    sound_until(RiscV64, &sized(1, None), MASKED, &changes);
}

#[test]
fn a_lock_is_tried_at_each_offset_that_its_alignment_allows() {
    let unshifted = |expected| [("sllw a2,a2,a1", "nop", expected)];
    sound_until(RiscV64, &sized(1, None), MASKED, &unshifted("fails: take: at offset 1"));
    sound_until(RiscV64, &sized(1, Some(4)), MASKED, &unshifted(""));
}

#[test]
fn a_lock_is_aligned_to_its_size_unless_told_otherwise() {
    let source =
        "take: mov x9, #0x1; 1: swpa x9, x8, [x0]; cbnz x8, @1; ret; give: stlr xzr, [x0]; ret";
    let with = |check| said(&any_cpu(AArch64), source, &check);
    expect(with(sized(8, None)) + &with(sized(24, None)), "");
    expect(with(sized(8, Some(4))), "not aligned to its 8 bytes");
    expect(with(sized(12, None)), "not aligned to its 8 bytes");
}

#[test]
fn a_model_without_mixed_sizes_names_what_it_assumes_of_them() {
    let power = "
        take: li r6,1; 1: lwarx r5,0,r3; cmpwi r5,0; bne @1; stwcx. r6,0,r3; bne @1; isync; blr;
        give: li r0,0; lwsync; stb r0,3(r3); blr";
    expect(bounds(PowerPc, power, &lock_check(Waits)), "this model has one size of access");
    expect(bounds(PowerPc, &power.replace("stb r0,3", "stw r0,0"), &lock_check(Waits)), "");
    expect(bounds(RiscV64, MASKED, &lock_check(Waits)), "");
}

#[test]
fn a_neighbour_may_store_at_any_time() {
    let source = "
        take: 1: mov $0x1,%eax; xchg %al,(%rdi); test %al,%al; jne @1; ret;
        give: 2: mov (%rdi),%eax; mov %eax,%edx; xor %dl,%dl; lock cmpxchg %edx,(%rdi); jne @2; ret";
    let plain = ("lock cmpxchg %edx,(%rdi); jne @2", "mov %edx,(%rdi)", "a neighbour's store");
    let once = ("jne @2", "nop", "as its neighbours change, alone: a thread waits for ever");
    sound_until(X86_64, &sized(1, Some(4)), source, &[plain, once]);
}
