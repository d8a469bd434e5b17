//! Anyone's atomics: their values, their atomicity and their order.

use asm_check::InstructionSet::*;
use asm_check::audit::Check;
use asm_check::clients::{Accessors, Operation, Operation::*, Order, Order::*};

use crate::auditing::{any_cpu, expect, said, sound_until};

fn atomic(operation: Operation, order: Order) -> Check<'static> {
    Check { atomics: vec![(operation, "it")], order, ..Check::default() }
}

fn sized(operation: Operation, bytes: u32) -> Check<'static> {
    Check { size: Some(bytes), ..atomic(operation, Relaxed) }
}

const EXCLUSIVE_ADD: &str =
    "it: 1: ldxr w8, [x0]; add w9, w8, w1; stxr w7, w9, [x0]; cbnz w7, @1; mov w0, w8; ret";

#[test]
fn each_operation_passes_as_itself_and_as_no_other() {
    let all = [
        (Exchange, "swp w1, w0, [x0]"),
        (FetchAdd, "ldadd w1, w0, [x0]"),
        (FetchSub, "neg w1, w1; ldadd w1, w0, [x0]"),
        (FetchAnd, "mvn w1, w1; ldclr w1, w0, [x0]"),
        (FetchOr, "ldset w1, w0, [x0]"),
        (FetchXor, "ldeor w1, w0, [x0]"),
        (FetchMax, "ldumax w1, w0, [x0]"),
        (CompareExchange, "cas w1, w2, [x0]; mov w0, w1"),
        (
            FetchMaskAdd,
            "1: ldxr w8, [x0]; tst w8, w1; b.ne @2; add w9, w8, w2; stxr w7, w9, [x0]; cbnz w7, @1;
             2: mov w0, w8",
        ),
    ];
    for (does, code) in all {
        for (claimed, _) in all {
            let found = said(&any_cpu(AArch64), &format!("it: {code}; ret"), &sized(claimed, 4));
            assert_eq!(found.is_empty(), does == claimed, "{does:?} as {claimed:?}: {found}");
        }
    }
}

#[test]
fn it_returns_the_old_value_and_loses_no_update() {
    sound_until(
        AArch64,
        &atomic(FetchAdd, Relaxed),
        EXCLUSIVE_ADD,
        &[
            ("mov w0, w8", "mov w0, w9", "fails: it: the right value"),
            ("cbnz w7, @1", "nop", "fails: it: the right value"),
        ],
    );
    let locked = "it: lock xadd %esi,(%rdi); mov %esi,%eax; ret";
    let unlocked = ("lock ", "", "fails: it: atomic: the results fit neither order");
    sound_until(X86_64, &atomic(FetchAdd, Relaxed), locked, &[unlocked]);
}

#[test]
fn the_top_bit_is_no_sign() {
    let signed = ("ldumax", "ldsmax", "fails: it, against the top bit: the right value");
    sound_until(AArch64, &atomic(FetchMax, Relaxed), "it: ldumax w1, w0, [x0]; ret", &[signed]);
}

#[test]
fn a_sum_wraps() {
    let saturating = "adds w9, w8, w1; csinv w9, w9, wzr, cc";
    let change = ("add w9, w8, w1", saturating, "fails: it, wrapping: the right value");
    sound_until(AArch64, &atomic(FetchAdd, Relaxed), EXCLUSIVE_ADD, &[change]);
}

#[test]
fn a_narrow_sum_does_not_carry_into_its_neighbour() {
    let check = Check { align: Some(4), ..sized(FetchAdd, 1) };
    let source = "it: and w1, w1, #0xff; ldaddb w1, w0, [x0]; and w0, w0, #0xff; ret";
    sound_until(AArch64, &check, source, &[("ldaddb", "ldadd", "it changes a byte beside")]);
}

#[test]
fn each_order_asks_for_what_it_promises_and_no_more() {
    for (load, store, after, kept) in [
        ("ldxr", "stxr", "nop", &[Relaxed][..]),
        ("ldaxr", "stxr", "nop", &[Acquire, Relaxed]),
        ("ldxr", "stlxr", "nop", &[Release, Relaxed]),
        ("ldaxr", "stlxr", "nop", &[AcqRel, Acquire, Release, Relaxed]),
        ("ldxr", "stlxr", "dmb ish", &[Full, AcqRel, Acquire, Release, Relaxed]),
    ] {
        let source = EXCLUSIVE_ADD.replace("ldxr", load).replace("stxr", store);
        let source = source.replace("ret", &format!("{after}; ret"));
        for order in [Full, AcqRel, Acquire, Release, Relaxed] {
            let found = said(&any_cpu(AArch64), &source, &atomic(FetchAdd, order));
            expect(found, if kept.contains(&order) { "" } else { "Missing: nothing keeps" });
        }
    }
}

#[test]
fn a_compare_that_fails_still_acquires_but_need_not_release() {
    let source = "
        it: sync; 1: lwarx r6,0,r3; cmpw r6,r4; bne @2; stwcx. r5,0,r3; bne @1; 2: sync; mr r3,r6; blr";
    for (order, expected) in
        [(Full, "fails: it, failing: "), (Acquire, "fails: it, failing: "), (Release, "")]
    {
        let skips = ("2: sync; mr", "sync; 2: mr", expected);
        sound_until(PowerPc64, &atomic(CompareExchange, order), source, &[skips]);
    }
}

#[test]
fn eight_bytes_take_two_registers_on_a_32_bit_machine() {
    let source = "
        it: push {r4, r5, r6, lr}; mov r6, r0; 1: ldrexd r0, r1, [r6]; adds r4, r0, r2; adc r5, r1, r3;
        strexd lr, r4, r5, [r6]; cmp lr, #0; bne @1; pop {r4, r5, r6, pc}";
    let changes = [
        ("adc", "add", "fails: it, carrying: the right value"),
        ("; pop", "; mov r1, #0; pop", "the right value"),
    ];
    sound_until(Arm, &sized(FetchAdd, 8), source, &changes);
}

#[test]
fn an_operand_is_extended_as_the_calling_convention_says() {
    let (check, wrong) =
        (atomic(CompareExchange, Relaxed), "fails: it, with the top bit: the right");
    // RISC-V extends the sign of an unsigned word, as `lr.w` does.
    let riscv =
        "it: nop; 1: lr.w a3,(a0); bne a3,a1,@2; sc.w a4,a2,(a0); bnez a4,@1; 2: mv a0,a3; ret";
    sound_until(RiscV64, &check, riscv, &[("nop", "slli a1,a1,0x20; srli a1,a1,0x20", wrong)]);
    // PowerPC extends it with zeros, as `lwarx` does.
    let power =
        "it: nop; 1: lwarx r6,0,r3; cmpd r6,r4; bne @2; stwcx. r5,0,r3; bne @1; 2: mr r3,r6; blr";
    sound_until(PowerPc64, &check, power, &[("nop", "extsw r4,r4", wrong)]);
}

#[test]
fn an_atomic_has_the_size_of_an_integer() {
    let found = said(&any_cpu(AArch64), EXCLUSIVE_ADD, &sized(FetchAdd, 3));
    expect(found, "bad: an atomic has 1, 2, 4 or 8 bytes, and --size says 3");
}

#[test]
fn an_operand_that_changes_nothing_is_ordered_too() {
    let source = "it: ldar w8, [x0]; nop; ldsetal w1, w8, [x0]; 1: mov w0, w8; ret";
    for (order, expected) in [(AcqRel, "it, already set: its store stays after"), (Acquire, "")] {
        let shortcut = ("nop", "bics wzr, w1, w8; b.eq @1", expected);
        sound_until(AArch64, &atomic(FetchOr, order), source, &[shortcut]);
    }
}

#[test]
fn a_retry_keeps_the_order_of_the_first_attempt() {
    let source = "
        it: ldr w8, [x0]; mov w7, w8; add w9, w8, w1; casal w8, w9, [x0]; cmp w8, w7; b.eq @2;
        1: mov w6, w8; add w5, w8, w1; casal w8, w5, [x0]; cmp w8, w6; b.ne @1; 2: mov w0, w8; ret";
    let unordered = ("casal w8, w5", "casa w8, w5", "its store stays after a load, on a retry");
    sound_until(AArch64, &atomic(FetchAdd, AcqRel), source, &[unordered]);
}

#[test]
fn a_retry_that_ends_in_a_refusal_still_acquires() {
    let source = "
        it: lwz r9,0(r3); lwsync; 1: and. r0,r9,r4; bne @4; add r8,r9,r5;
        2: lwarx r10,0,r3; cmpw r10,r9; bne @3; stwcx. r8,0,r3; bne @2; isync; b @4;
        3: isync; mr r9,r10; b @1; 4: mr r3,r9; blr";
    let unordered = ("3: isync;", "3:", "it, refused: its load stays before a load, on a retry");
    sound_until(PowerPc64, &atomic(FetchMaskAdd, Acquire), source, &[unordered]);
}

#[test]
fn what_follows_any_number_of_failed_attempts_is_tried() {
    for attempts in [2, 4, 5, 8, 1000] {
        let source = format!(
            "it: mov ${attempts:#x},%ecx; mov (%rdi),%eax; 1: lea (%rax,%rsi,1),%edx;
             lock cmpxchg %edx,(%rdi); je @2; dec %ecx; jne @1;
             mov %esi,%eax; lock xadd %eax,(%rdi); 2: ret"
        );
        let gives_up = ("mov %esi,%eax; lock xadd %eax,(%rdi)", "nop", "the results fit n");
        sound_until(X86_64, &atomic(FetchAdd, Relaxed), &source, &[gives_up]);
    }
}

#[test]
fn a_failed_compare_returns_what_it_compared() {
    let source = "it: mov %esi,%eax; lock cmpxchg %edx,(%rdi); je @1; nop; 1: ret";
    let reloads = ("nop", "mov (%rdi),%eax", "atomic against several others");
    sound_until(X86_64, &atomic(CompareExchange, Relaxed), source, &[reloads]);
}

#[test]
fn a_read_and_a_write_move_the_whole_value_at_once() {
    let accessors = Accessors { read: Some("get"), write: Some("put") };
    sound_until(
        AArch64,
        &Check { size: Some(8), accessors, ..Check::default() },
        "get: ldr x0, [x0]; ret; put: str x1, [x0]; ret",
        &[
            ("ldr x0, [x0]", "ldr w0, [x0]", "the right value"),
            ("ldr x0, [x0]", "ldr x8, [x0]; str x8, [x0]; mov x0, x8", "a read loses no write"),
            (
                "ldr x0, [x0]",
                "ldr w8, [x0]; ldr w9, [x0, #4]; orr x0, x8, x9, lsl #32",
                "a read is not torn",
            ),
            (
                "str x1, [x0]",
                "str w1, [x0]; lsr x1, x1, #32; str w1, [x0, #4]",
                "a write is not torn",
            ),
        ],
    );
}

#[test]
fn an_update_with_no_result_is_still_one_step_and_in_order() {
    sound_until(
        AArch64,
        &Check { has_result: false, ..atomic(FetchAdd, Full) },
        "it: ldaddal w1, w8, [x0]; ret",
        &[
            ("w1, w8", "w1, wzr", "fails: it: "),
            ("ldaddal w1, w8, [x0]", "ldr w8, [x0]; add w8, w8, w1; str w8, [x0]", "it: atomic"),
        ],
    );
}

#[test]
fn a_value_may_have_its_own_lock_after_it() {
    let locked = |name: &str, body: &str| {
        format!(
            "{name}: add x7, x0, #0x4; mov w9, #0x1; b @{name}_try; {name}_try: swpa w9, w8, [x7];
             cbnz w8, @{name}_try; {body}; stlr wzr, [x7]; ret"
        )
    };
    let add = locked("it", "ldr w6, [x0]; add w1, w1, w6; str w1, [x0]; mov w0, w6");
    let accessors = Accessors { read: None, write: Some("put") };
    sound_until(
        AArch64,
        &Check { size: Some(8), width: Some(4), accessors, ..atomic(FetchAdd, Relaxed) },
        &format!("{add}; {}", locked("put", "str w1, [x0, #0]")),
        &[("put: ", "put: str w1, [x0]; ret; ", "it: atomic against a write")],
    );
}

#[test]
fn with_no_result_a_retry_and_an_operand_that_changes_nothing_still_keep_their_order() {
    let retried =
        "it: ldr w8, [x0]; mov w7, w8; add w9, w8, w1; casl w7, w9, [x0]; cmp w7, w8; b.eq @2;
                   1: mov w8, w7; add w6, w8, w1; casl w7, w6, [x0]; cmp w7, w8; b.ne @1; 2: ret";
    let check = Check { has_result: false, ..atomic(FetchAdd, Release) };
    sound_until(AArch64, &check, retried, &[("casl w7, w6", "cas w7, w6", "on a retry")]);
    let skipping =
        "it: mov (%rdi),%eax; not %eax; test %esi,%eax; nop; lock or %esi,(%rdi); 1: ret";
    let check = Check { has_result: false, ..atomic(FetchOr, Full) };
    sound_until(X86_64, &check, skipping, &[("nop", "je @1", "already set: orders store-load")]);
}
