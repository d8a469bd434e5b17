//! What compiled C does not reach on AArch64: atomics, invalid forms and hand-written idioms.

use asm_check::InstructionSet::AArch64;
use asm_check::Lack;
use asm_check::image::Image;
use asm_check::rules::Rules;

const A: u64 = 0x8123_4567_89ab_cdef;
const B: u64 = 0x7e03_f981_07fd_8002;

fn image(source: &str) -> Image {
    Image::from_text(AArch64, false, &format!("it: {source}; ret"))
}

/// With `A` in x0 and in the first 8 of 32 bytes at x9, and `B` in x1 and in the next 8.
fn run(source: &str) -> Result<u64, String> {
    let framed = format!("stp x0, x1, [sp, #-32]!; mov x9, sp; {source}; add sp, sp, #32");
    asm_check::call(&image(&framed), "it", &[A, B]).map_err(|stop| stop.to_string())
}

#[track_caller]
fn assert_results(cases: &[(&str, u64)]) {
    for &(source, expected) in cases {
        assert_eq!(run(source), Ok(expected), "{source}");
    }
}

fn findings(source: &str) -> String {
    let rules = Rules {
        instruction_set: AArch64,
        oldest_cpu: "old",
        cpu: None,
        forbidden: &[],
        is_lenient: false,
    };
    let scan = rules.scan_all(&image(source), &|_| None).unwrap();
    scan.findings.iter().map(ToString::to_string).collect()
}

fn lack(cpu: &str, text: &str) -> Option<Lack> {
    AArch64.lack(AArch64.cpu(cpu).unwrap(), image(text).instructions_of("it").unwrap()[0])
}

#[test]
fn an_update_has_its_own_size_and_sign() {
    assert_results(&[
        ("swpalb w1, w0, [x9]", 0xef),
        ("swph w1, w2, [x9]; ldr x0, [x9]", 0x8123_4567_89ab_8002),
        ("ldaddh w1, w2, [x9]; ldr x0, [x9]", 0x8123_4567_89ab_4df1),
        ("stclrl w1, [x9]; ldr x0, [x9]", 0x8123_4567_8802_4ded),
        ("ldeora x1, x2, [x9]; ldr x0, [x9]", A ^ B),
        ("stset x1, [x9]; ldr x0, [x9]", A | B),
        ("stsmaxb w1, [x9]; ldrb w0, [x9]", 0x02),
        ("stumaxb w1, [x9]; ldrb w0, [x9]", 0xef),
        ("stsmin w1, [x9]; ldr w0, [x9]", 0x89ab_cdef),
        ("stumin w1, [x9]; ldr w0, [x9]", 0x07fd_8002),
        ("eor w0, w0, #0x100; casb w0, w1, [x9]; ldrh w0, [x9]", 0xcd02),
        ("eor w0, w0, #0x100; cash w0, w1, [x9]; ldrh w0, [x9]", 0xcdef),
    ]);
}

#[test]
fn a_pair_of_words_is_one_access_with_the_first_word_lowest() {
    assert_results(&[
        ("ldaxp w2, w0, [x9]", A >> 32),
        (
            "1: ldxp w2, w3, [x9]; stlxp w4, w3, w2, [x9]; cbnz w4, @1; ldr x0, [x9]",
            A.rotate_left(32),
        ),
        ("ldp w2, w3, [x9]; caspal w2, w3, w0, w1, [x9]; ldr x0, [x9]", 0x07fd_8002_89ab_cdef),
        ("mov w2, w0; mov w3, #0; casp w2, w3, w0, w1, [x9]; ldr x0, [x9]", A),
    ]);
}

#[test]
fn sixteen_atomic_bytes_pass_the_rules_and_are_refused_when_run() {
    for source in
        ["1: ldaxp x2, x3, [x9]; stxp w4, x0, x1, [x9]; cbnz w4, @1", "casp x0, x1, x2, x3, [x9]"]
    {
        assert_eq!(findings(source), "");
        assert!(run(source).unwrap_err().contains("more than 8 bytes"), "{source}");
    }
}

#[test]
fn clrex_makes_the_next_store_exclusive_fail() {
    assert_results(&[("ldxr x2, [x9]; clrex; stxr w0, x1, [x9]", 1)]);
}

#[test]
fn hand_written_arithmetic_is_exact() {
    assert_results(&[
        ("udiv x0, x0, xzr", 0),
        ("mov w2, #0x80000000; mov w3, #-1; sdiv w0, w2, w3", 0x8000_0000),
        ("eor w0, w0, w0, ror #16", 0x4444_4444),
        ("cls w0, w1", 4),
        ("rev16 w0, w0", 0xab89_efcd),
        ("rev32 x0, x0", 0x6745_2381_efcd_ab89),
        ("extr w0, w0, w1, #8", 0xef07_fd80),
        ("sbfiz x0, x0, #4, #8", 0xffff_ffff_ffff_fef0),
        ("cmp x0, x1; mrs x0, nzcv", 0x3000_0000),
        ("cmp x0, x0; ccmn w0, #1, #9, ne; mrs x0, nzcv", 0x9000_0000),
        ("msr nzcv, x0; ngc w0, wzr", 0xffff_ffff),
        ("cmp x0, x1; b.nv @1; mov x0, #0; 1: csel x0, x0, x1, al", A),
        ("stlurh w1, [x9, #2]; ldapursh x0, [x9, #2]", 0xffff_ffff_ffff_8002),
        ("ldr q0, [x9]; ext v0.16b, v0.16b, v0.16b, #4; fmov x0, d0", 0x07fd_8002_8123_4567),
        ("ldr q0, [x9]; smaxv b0, v0.16b; fmov x0, d0", 0x7e),
        (
            "ldr q0, [x9]; mov w2, #0x100f; dup v1.8h, w2; tbl v0.8b, {v0.16b}, v1.8b; fmov w0, s0",
            0x007e_007e,
        ),
        ("ldr q0, [x9]; fmov s0, w1; mov x0, v0.d[1]", 0),
        ("ldr q0, [x9]; ld1 {v0.h}[5], [x9]; mov x0, v0.d[1]", 0x7e03_f981_cdef_8002),
    ]);
}

#[test]
fn an_access_needs_the_stack_pointer_aligned() {
    let moved = |access: &str| run(&format!("sub sp, sp, #8; {access}; add sp, sp, #8"));
    assert_eq!(moved("mov x2, sp; ldr x0, [x2, #16]"), Ok(B));
    assert!(moved("ldr x0, [sp, #16]").unwrap_err().contains("not aligned to 16 bytes"));
}

#[test]
fn an_unpredictable_choice_of_registers_is_a_finding() {
    for (source, from, to, expected) in [
        ("ldr x1, [x0], #8", "x1", "w0", "writes the address back"),
        ("stp x2, x1, [x0, #16]!", "x1", "x0", "writes the address back"),
        ("ldp x0, x1, [x0]", "x1", "x0", "loads one register twice"),
        ("ldxp w1, w2, [x0]", "w2", "w1", "loads one register twice"),
        ("ldxp w1, w2, [x0]; stxp w3, w1, w2, [x0]", "w3", "w2", "the status register is also"),
        ("ldxr w1, [x0]; stlxr w3, wzr, [x0]", "w3", "wzr", "the status register is also"),
    ] {
        assert_eq!(findings(source), "", "{source}");
        assert!(findings(&source.replace(from, to)).contains(expected), "{source}");
    }
}

#[test]
fn an_instruction_is_allowed_from_the_level_that_brought_it() {
    let steps = [
        ("armv8-a", "cortex-a53", "crc32cx w0, w0, x1"),
        ("cortex-a53", "armv8-a+crypto", "aese v0.16b, v1.16b; pmull v0.1q, v1.1d, v2.1d"),
        (
            "armv8-a",
            "armv8.1-a",
            "swpalb w0, w1, [x2]; cas x0, x1, [x2]; caspal x0, x1, x2, x3, [x4]; stumaxlh w0, [x1]; \
             ldadda w0, w1, [x2]; ldlarb w0, [x1]; stllr w0, [x1]",
        ),
        ("armv8.1-a", "armv8.2-a", "dc cvap, x0"),
        (
            "armv8.2-a",
            "neoverse-n1",
            "ldaprh w0, [x1]; fadd h0, h1, h2; fmov w0, h1; scvtf v0.4h, v1.4h; udot v0.4s, v1.16b, v2.16b",
        ),
        ("neoverse-n1", "armv8.3-a", "retaa; blraa x0, x1; pacia x0, x1"),
        ("armv8.3-a", "armv8.4-a", "ldapursb w0, [x1]; stlurh w0, [x1]; msr dit, #0x1"),
        ("armv8.4-a", "armv8.5-a", "sb"),
        ("armv8.6-a", "armv8.7-a", "wfet x0; wfit x0; dsb ishnxs"),
        ("armv8.8-a", "armv8.9-a", "abs x0, x1; cnt w0, w1; umax w0, w1, #3"),
        ("armv8.9-a", "a64fx", "add z0.s, z1.s, z2.s; ldr p0, [x0]; cntb x0; mul z0.s, z0.s, #3"),
        ("a64fx", "armv9-a", "mul z0.s, z1.s, z2.s; ext z0.b, {z1.b, z2.b}, #1"),
    ];
    for (before, since, texts) in steps {
        for text in texts.split("; ") {
            assert!(matches!(lack(before, text), Some(Lack::Extension(_))), "{text}");
            assert_eq!(lack(since, text), None, "{text}");
        }
    }
}

#[test]
fn hints_and_the_base_forms_of_shared_mnemonics_pass_on_the_oldest_cpu() {
    let texts = "paciasp; autibsp; xpaclri; bti c; hint #0x22; fcvt s0, h1; ldr h0, [x0]; \
        abs d0, d1; cnt v0.8b, v1.8b; pmull v0.8h, v1.8b, v2.8b; dc zva, x0";
    for text in texts.split("; ") {
        assert_eq!(lack("armv8-a", text), None, "{text}");
    }
}

#[test]
fn the_system_registers_that_linux_opens_to_programs_pass() {
    for name in ["tpidr_el0", "nzcv", "fpcr", "fpsr"] {
        assert_eq!(lack("armv8-a", &format!("mrs x0, {name}")), None, "{name}");
        assert_eq!(lack("armv8-a", &format!("msr {name}, x0")), None, "{name}");
    }
    for name in ["tpidrro_el0", "cntvct_el0", "cntfrq_el0", "ctr_el0", "dczid_el0"] {
        assert_eq!(lack("armv8-a", &format!("mrs x0, {name}")), None, "{name}");
        assert_eq!(lack("armv8-a", &format!("msr {name}, x0")), Some(Lack::Unlisted), "{name}");
    }
}

#[test]
fn what_only_a_kernel_may_run_passes_on_no_cpu() {
    let texts = "mrs x0, tpidr_el1; mrs x0, cntpct_el0; msr daifset, #0x2; \
        dc ivac, x0; ic iallu; tlbi vmalle1; eret; hvc #0x0";
    for text in texts.split("; ") {
        assert_eq!(lack("armv9.4-a", text), Some(Lack::Unlisted), "{text}");
    }
}

#[test]
fn a_return_address_is_authenticated_as_it_was_signed() {
    let (save, restore) = ("str x30, [sp, #-16]!", "ldr x30, [sp], #16");
    let call =
        |source| asm_check::call(&image(source), "it", &[A]).map_err(|stop| stop.to_string());
    let nested = format!("paciasp; {save}; bl @1; {restore}; retaa; 1: pacibsp; autibsp");
    let stripped = format!("paciasp; {save}; xpaclri; {restore}; autiasp");
    for source in
        ["paciaz; autiaz", "pacibsp; retab", "xpaclri", "paciasp; xpaclri", &nested, &stripped]
    {
        assert_eq!((call(source), findings(source)), (Ok(A), String::new()), "{source}");
    }
    assert!(call("paciasp").unwrap_err().contains("still signed"));
    for source in
        ["autiasp", "retaa", "paciasp; autibsp", "autiasp; paciasp", "paciasp; xpaclri; retaa"]
    {
        assert!(call(source).unwrap_err().contains("not signed that way"), "{source}");
    }
}

#[test]
fn a_return_is_still_one_after_authentication() {
    assert!(findings("paciasp; mov x19, #0; autiasp").contains("`x19` changed"));
    assert!(findings("paciasp; mov x19, #0; retaa").contains("`x19` changed"));
}
