//! Locks with a shared side.

use asm_check::InstructionSet::AArch64;
use asm_check::audit::Check;
use asm_check::clients::Acquire::{TriesBool, Waits};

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
    let check = Check {
        shared_acquires: vec![("share", Waits)],
        shared_release: Some("unshare"),
        ..lock_check(Waits)
    };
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

#[test]
fn a_writer_that_leaves_must_wake_every_reader() {
    let wake = "mov x1, #0x81; mov x8, #0x62; svc #0x0; ret";
    let source = format!(
        "take: mov w9, #0x1; 1: mov w8, #0x0; casa w8, w9, [x0]; cbnz w8, @1; ret;
         give: stlr wzr, [x0]; mov x2, #0x7fff; {wake};
         share: mov x6, x0; 2: ldr w2, [x6]; tbz w2, #0, @3;
         mov x0, x6; mov x1, #0x80; mov x3, #0x0; mov x8, #0x62; svc #0x0; b @2;
         3: add w9, w2, #0x2; mov w8, w2; casa w8, w9, [x6]; cmp w8, w2; b.ne @2; ret;
         unshare: mov w9, #0xfffffffe; ldaddl w9, w8, [x0]; mov x2, #0x1; {wake}"
    );
    let check = Check {
        shared_acquires: vec![("share", Waits)],
        shared_release: Some("unshare"),
        ..lock_check(Waits)
    };
    let one = ("#0x7fff", "#0x1", "the writer has left, and a reader still waits");
    sound_until(AArch64, &check, &source, &[one]);
}

#[test]
fn a_reader_comes_back_with_what_it_left_in_its_node() {
    // It leaves twice if it has read before, and has had to wait this time.
    let source = SOURCE
        .replace(
            "share: 2: ldr w7, [x0]; tbnz w7, #0, @2",
            "share: 2: ldr w7, [x0]; tbz w7, #0, @3; ldr w6, [x1]; str w6, [x1, #4]; b @2; 3: nop",
        )
        .replace(
            "unshare: mov w9, #0xfffffffe",
            "unshare: mov w6, #0x2; str w6, [x1]; ldr w6, [x1, #4]; mov w9, #0xfffffffe",
        );
    let check = Check {
        shared_acquires: vec![("share", Waits)],
        shared_release: Some("unshare"),
        node: Some(8),
        ..lock_check(Waits)
    };
    let stale = ("ldaddl", "sub w9, w9, w6; ldaddl", "share, share, take: taken again");
    sound_until(AArch64, &check, &source, &[stale]);
}

#[test]
fn an_attempt_to_read_keeps_writers_out_and_leaves_nothing_when_it_fails() {
    let check = Check {
        shared_acquires: vec![("try_share", TriesBool(true))],
        shared_release: Some("unshare"),
        ..lock_check(Waits)
    };
    let attempt = "try_share: ldr w5, [x0]; tbnz w5, #0, @3; add w9, w5, #0x2; mov w6, w5;
                   casa w6, w9, [x0]; cmp w6, w5; cset w0, eq; ret; 3: mov w0, #0x0; ret";
    let changes =
        [("tbnz w5, #0, @3", "nop", TWO_HOLDERS), ("cset w0, eq", "mov w0, #0x0", "fails: ")];
    sound_until(AArch64, &check, &format!("{SOURCE}; {attempt}"), &changes);
}
