//! Locks with a shared side.

use asm_check::InstructionSet::AArch64;
use asm_check::audit::Check;
use asm_check::clients::Acquire::Waits;

use crate::auditing::{Change, HANG, TWO_HOLDERS, lock_check, sound_until};

/// Bit 0 is the writer, and the bits above it count the readers.
const SOURCE: &str = "
    take: mov w9, #0x1; 1: mov w8, #0x0; casa w8, w9, [x0]; cbnz w8, @1; ret;
    give: stlr wzr, [x0]; ret;
    share: 2: ldr w7, [x0]; tbnz w7, #0, @2; add w9, w7, #0x2; mov w8, w7; casa w8, w9, [x0];
    cmp w8, w7; b.ne @2; ret;
    unshare: mov w9, #0xfffffffe; ldaddl w9, w8, [x0]; ret";

#[track_caller]
fn with(changes: &[Change]) {
    let check = Check { shared: Some(("share", "unshare")), ..lock_check(Waits) };
    sound_until(AArch64, &check, SOURCE, changes);
}

#[test]
fn a_reader_and_a_writer_keep_each_other_out() {
    with(&[
        ("tbnz w7, #0, @2", "nop", TWO_HOLDERS),
        ("add w9, w7, #0x2", "mov w9, w7", TWO_HOLDERS),
    ]);
}

#[test]
fn two_readers_must_be_able_to_hold_it_together() {
    with(&[("tbnz w7, #0,", "cbnz w7,", "share: two readers hold it together: a thread waits")]);
}

#[test]
fn readers_that_leave_together_must_both_be_counted() {
    let plain = "ldr w8, [x0]; add w8, w8, w9; stlr w8, [x0]";
    with(&[("ldaddl w9, w8, [x0]", plain, HANG)]);
}

#[test]
fn a_readers_loads_and_stores_stay_in_its_section() {
    with(&[
        ("w7; casa", "w7; cas", "take then share: store-load across a hand-over"),
        ("ldaddl", "ldadd", "share then take: load-store across a hand-over"),
        ("ldaddl", "dmb ishld; ldadd", "share then take: store-store across a hand-over"),
    ]);
}
