//! Litmus tests whose accesses overlap in part, and those with arrays. The verdicts are those of
//! `herd7 -variant mixed`, except where a test says otherwise.

use crate::litmus::{all_are, brief};

#[test]
fn a_wide_load_sees_all_of_a_wide_store_or_none() {
    all_are(
        "Never",
        &[
            "AArch64 @ 0:X1=x; 1:X1=x; 0:X2=0x101 @ P0|P1;STRH W2,[X1]|LDRH W0,[X1] @ exists 1:X0=1",
            "RISCV @ 0:x6=x; 1:x6=x; 0:x5=0x101 @ P0|P1;sh x5,0(x6)|lh x7,0(x6) @ exists 1:x7=1",
            "X86_64 @  @ P0|P1;movw $257,(x)|movw (x),%ax @ exists 1:rax=1",
        ],
    );
}

#[test]
fn a_wide_store_may_be_read_in_two_halves_out_of_order() {
    all_are(
        "Sometimes",
        &[
            r"AArch64 @ 0:X1=x; 1:X1=x; 0:X2=0x101 @ P0|P1;STRH W2,[X1]|LDRB W0,[X1];|LDRB W3,[X1,#1] @ exists 1:X0=1 /\ 1:X3=0",
            r"RISCV @ 0:x6=x; 1:x6=x; 0:x5=0x101 @ P0|P1;sh x5,0(x6)|lb x7,0(x6);|lb x8,1(x6) @ exists 1:x7=1 /\ 1:x8=0",
        ],
    );
}

#[test]
fn halves_that_are_read_in_order_see_a_wide_store_at_once() {
    all_are(
        "Never",
        &[
            r"AArch64 @ 0:X1=x; 1:X1=x; 0:X2=0x101 @ P0|P1;STRH W2,[X1]|LDARB W0,[X1];|LDRB W3,[X1,#1] @ exists 1:X0=1 /\ 1:X3=0",
            r"X86_64 @ 1:rbx=x @ P0|P1;movw $257,(x)|movb (%rbx),%al;|movb 1(%rbx),%cl @ exists 1:rax=1 /\ 1:rcx=0",
        ],
    );
}

#[test]
fn a_wide_load_may_join_its_threads_own_store_with_an_old_neighbour() {
    all_are(
        "Sometimes",
        &[
            r"AArch64 @ 0:X1=x; 1:X1=x; 0:X2=1; 1:X2=1 @ P0|P1;STRB W2,[X1]|STRB W2,[X1,#1];LDRH W0,[X1]|LDRH W0,[X1] @ exists 0:X0=1 /\ 1:X0=0x100",
            r"RISCV @ 0:x6=x; 1:x6=x; 0:x5=1; 1:x5=1 @ P0|P1;sb x5,0(x6)|sb x5,1(x6);lh x7,0(x6)|lh x7,0(x6) @ exists 0:x7=1 /\ 1:x7=0x100",
            r"X86_64 @ 1:rbx=x @ P0|P1;movb $1,(x)|movb $1,1(%rbx);movw (x),%ax|movw (x),%ax @ exists 0:rax=1 /\ 1:rax=0x100",
        ],
    );
}

#[test]
fn a_wide_update_loses_no_narrow_store() {
    all_are(
        "Always",
        &[
            "AArch64 @ 0:X1=x; 1:X1=x; 0:X2=1; 1:X2=1 @ P0|P1;LDADD W2,W0,[X1]|STRB W2,[X1,#1] @ exists x=0x101",
            "X86_64 @ 1:rbx=x @ P0|P1;lock incl (x)|movb $1,1(%rbx) @ exists x=0x101",
        ],
    );
}

/// herd7 7.58 allows the first, and finds no execution of the second. In the manual's RVWMO chapter
/// an aligned access is one memory operation, with one place in the global order.
#[test]
fn on_risc_v_a_wide_access_is_one_operation() {
    let halves = r"RISCV @ 0:x6=x; 1:x6=x; 0:x5=0x101 @ P0|P1;sh x5,0(x6)|lb x7,0(x6);|fence r,r;|lb x8,1(x6) @ exists 1:x7=1 /\ 1:x8=0";
    let update = "RISCV @ 0:x6=x; 1:x6=x; 0:x5=1; 1:x5=1 @ P0|P1;amoadd.w x7,x5,(x6)|sb x5,1(x6) @ exists x=0x101";
    assert_eq!([halves, update].map(brief), ["Never", "Always"]);
}

#[test]
fn an_array_starts_as_zeros_and_overlaps_nothing() {
    all_are(
        "Always",
        &[
            r"AArch64 @ int x[64]; y=7; 0:X1=x; 0:X2=1 @ STR W2,[X1,#252];LDR W0,[X1,#252];LDR W3,[X1,#8] @ exists 0:X0=1 /\ 0:X3=0 /\ y=7",
        ],
    );
}

#[test]
fn an_arrays_elements_are_ordered_as_separate_locations() {
    let message = |fence| {
        format!(
            r"AArch64 @ int x[4]; 0:X1=x; 1:X1=x; 0:X2=1 @ P0|P1;STR W2,[X1,#12]|LDAR W0,[X1];{fence}|LDR W3,[X1,#12];STR W2,[X1]| @ exists 1:X0=1 /\ 1:X3=0"
        )
    };
    all_are("Sometimes", &[&message("NOP")]);
    all_are("Never", &[&message("DMB ST")]);
}

/// herd7 has no mixed sizes for Power, so these pin what is assumed of them.
#[test]
fn on_power_a_store_reaches_a_thread_whole_and_with_what_it_overwrote() {
    let halves = |between| {
        format!(
            r"PPC @ 0:r2=x; 1:r2=x; 0:r1=0x101 @ P0|P1;sth r1,0(r2)|lbz r3,0(r2);|{between};|lbz r4,1(r2) @ exists 1:r3=1 /\ 1:r4=0"
        )
    };
    let overwritten = r"PPC @ 0:r2=x; 1:r2=x; 0:r1=0x101; 0:r4=2 @ P0|P1;sth r1,0(r2)|lhz r3,0(r2);stb r4,1(r2)| @ exists 1:r3=2 \/ 1:r3=0x200";
    all_are("Sometimes", &[&halves("li r5,0")]);
    all_are("Never", &[&halves("lwsync"), overwritten]);
}
