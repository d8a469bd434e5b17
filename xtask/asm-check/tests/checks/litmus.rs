use asm_check::litmus::Test;

pub fn observe(text: &str) -> String {
    Test::parse(text)
        .and_then(|test| test.observe())
        .map_or_else(|why| why.to_string(), |seen| seen.to_string())
}

/// Threads with `;` between their instructions. Each has x and y in the two registers given.
fn test(architecture: &str, [x, y]: [&str; 2], threads: &[&str], condition: &str) -> String {
    let initial: String = (0..threads.len()).map(|n| format!("{n}:{x}=x; {n}:{y}=y; ")).collect();
    let mut columns: Vec<Vec<_>> =
        threads.iter().map(|code| code.split(';').map(str::to_owned).collect()).collect();
    columns.iter_mut().enumerate().for_each(|(n, column)| column.insert(0, format!("P{n}")));
    let row = |n| {
        columns
            .iter()
            .map(|column| column.get(n).cloned().unwrap_or_default())
            .collect::<Vec<_>>()
            .join(" | ")
            + " ;\n"
    };
    let rows: String = (0..columns.iter().map(Vec::len).max().unwrap()).map(row).collect();
    format!("{architecture} it\n{{ {initial}}}\n{rows}exists ({condition})")
}

#[test]
fn power_is_not_multi_copy_atomic_and_only_sync_mends_that() {
    let independent_reads = |fence: &str| {
        let readers = [
            format!("lwz r1,0(r8);{fence};lwz r2,0(r9)"),
            format!("lwz r1,0(r9);{fence};lwz r2,0(r8)"),
        ];
        let threads = ["li r1,1;stw r1,0(r8)", "li r1,1;stw r1,0(r9)", &readers[0], &readers[1]];
        observe(&test("PPC", ["r8", "r9"], &threads, r"2:r1=1 /\ 2:r2=0 /\ 3:r1=1 /\ 3:r2=0"))
    };
    assert_eq!(["lwsync", "sync"].map(independent_reads), ["Sometimes", "Never"]);
}

#[test]
fn a_branch_orders_a_later_load_only_with_a_refetch() {
    let message = |between: &str| {
        let reader = format!("LDR R0,[R9];{between};LDR R1,[R8,R2]");
        observe(&test(
            "ARM",
            ["R8", "R9"],
            &["MOV R0,#1;STR R0,[R8];DMB ST;STR R0,[R9]", &reader],
            r"1:R0=1 /\ 1:R1=0",
        ))
    };
    let readers = ["ISB", "CMP R0,R0;BNE L;L:", "CMP R0,R0;BNE L;L:;ISB", "EOR R2,R0,R0"];
    assert_eq!(readers.map(message), ["Sometimes", "Sometimes", "Never", "Never"]);
}

#[test]
fn a_release_stays_before_an_acquire_but_not_before_a_weak_one() {
    let store_buffering = |load: &str| {
        let thread = |own, other| format!("MOV W0,#1;STLR W0,[{own}];{load} W1,[{other}]");
        observe(&test(
            "AArch64",
            ["X8", "X9"],
            &[&thread("X8", "X9"), &thread("X9", "X8")],
            r"0:X1=0 /\ 1:X1=0",
        ))
    };
    assert_eq!(["LDAR", "LDAPR"].map(store_buffering), ["Never", "Sometimes"]);
}

#[test]
fn a_conditional_select_orders_a_store_but_not_a_load() {
    let picked = "LDR W0,[X9];CMP W0,#1;CSEL W2,WZR,WZR,EQ";
    let after = |access: &str, condition| {
        let threads = [
            "MOV W0,#2;STR W0,[X8];MOV W0,#1;STLR W0,[X9]",
            &format!("{picked};{access} W1,[X8,W2,SXTW]"),
        ];
        observe(&test("AArch64", ["X8", "X9"], &threads, condition))
    };
    assert_eq!(after("LDR", r"1:X0=1 /\ 1:X1=0"), "Sometimes");
    assert_eq!(after("STR", r"1:X0=1 /\ x=2"), "Never");
}

#[test]
fn counters_lose_updates_unless_atomic() {
    let count = |code| observe(&test("RISCV", ["x8", "x9"], &[code, code, code], "x=3"));
    assert_eq!(count("lw x5,0(x8);addi x5,x5,1;sw x5,0(x8)"), "Sometimes");
    assert_eq!(count("li x5,1;amoadd.w x0,x5,(x8)"), "Always");
    assert_eq!(count("L: lr.w x5,0(x8);addi x5,x5,1;sc.w x6,x5,0(x8);bne x6,x0,L"), "Always");
}

pub const PUBLISHED_FORM: &str = r#"X86_64 SB+test (alias)
"Fre PodWR {Fre} PodWR"
Cycle=Fre PodWR Fre PodWR
Prefetch=0:x=F,0:y=T
(* a comment (* within a comment *) | ; } *)
{
uint64_t y; uint64_t x=0; uint64_t 1:rax; int z=-1; 0:rcx=5;
}
 P0            | P1            ;
 movq $1,(x)   | movq $1,(y)   ;
 movq (y),%rax | movq (x),%rax ; (* both may miss *)
locations [x; [y]; 0:rax;]
exists
(0:rax=0 /\ 1:rax=0)
"#;

#[test]
fn every_form_of_condition() {
    let ending = |text| observe(&PUBLISHED_FORM.replace("exists\n(0:rax=0 /\\ 1:rax=0)", text));
    for (text, expected) in [
        (r"~exists (0:rax=0 /\ 1:rax=0)", "Sometimes"),
        (r"forall (0:rax=0 \/ 0:rax=1)", "Always"),
        (r"exists [x]=1 /\ not (y=0) /\ z=-1 /\ P0:rcx=0x5", "Always"),
        (r"filter (0:rax=0) exists (0:rax!=0)", "Never"),
        (r"exists (false /\ true \/ 0:rax=1 => x=1)", "Always"),
        ("", "Always"),
    ] {
        assert_eq!(ending(text), expected, "{text}");
    }
}

#[test]
fn symbolic_registers_and_pointers() {
    let text = "PPC pointers\n{ int *p=&y; x=0; y=7; %p=p; %x=x; }\n P0 | P1 ;\n li r31,1 | lwz r1,0(%p) ;\n\
                stw r31,0(%x) | lwz r2,0,r1 ;\n lwsync | ;\n stw %x,0(%p) | ;\n";
    assert_eq!(observe(&format!(r"{text}exists (1:r1=x /\ 1:r2=0)")), "Never");
    assert_eq!(observe(&format!(r"{text}exists (1:r1=y /\ 1:r2=7)")), "Sometimes");
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let text = PUBLISHED_FORM;
    for variant in
        [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim().replace(' ', "\t")]
    {
        assert_eq!(observe(&variant), "Sometimes");
    }
}

#[test]
fn bad_input_gets_its_line_and_cause() {
    for (from, to, expected) in [
        ("X86_64", "X86_46", "line 1: `X86_46` is none of"),
        ("(* both may miss *)", "(* open", "line 11: this is never closed"),
        ("0:rcx", "2:rcx", "line 7: there is no thread `2`"),
        ("| movq $1,(y)", "", "line 10: expected 2 columns, found 1"),
        ("movq $1,(y)", "frob $1,(y)", "line 10: unknown instruction: `frob"),
        ("1:rax=0)", "1:rax=0", "line 14: expected `)`"),
        ("1:rax=0)", "1:rzx=0)", "line 14: `rzx` is not a register"),
        ("exists", "exits", "line 13: expected `exists`"),
        ("(0:rax", &"(".repeat(9999), "line 14: the condition is nested"),
    ] {
        let found = observe(&PUBLISHED_FORM.replace(from, to));
        assert!(found.starts_with(expected), "{found}");
    }
}

/// `ARCHITECTURE metadata @ initial state @ rows @ ending`, as lines 1 and 2, 3, 5 and 6 of a test.
/// With no `P0` in the rows, they are one thread's.
pub fn brief(text: &str) -> String {
    let [title, initial, code, ending] = text.split(" @ ").collect::<Vec<_>>()[..] else {
        panic!("`{text}` does not have four parts")
    };
    let (architecture, metadata) = title.split_once(' ').unwrap_or((title, ""));
    let names = if code.starts_with("P0") { "" } else { "P0;" };
    observe(&format!("{architecture} it\n{metadata}\n{{ {initial} }}\n{names}\n{code};\n{ending}"))
}

/// Every verdict given to this is herd7 7.58's.
#[track_caller]
pub fn all_are(expected: &str, tests: &[&str]) {
    for test in tests {
        assert_eq!(brief(test), expected, "{test}");
    }
}

#[test]
fn blanks_and_comments_may_stand_between_any_two_words() {
    all_are(
        "Always",
        &[
            "AArch64 @ 0: X1 = 2 @ MOV X2,X1 @ exists 0:X2=2",
            "AArch64 @ P0 :X1 (* ; *) = 2 @ NOP @ exists 0 : X1 = 2",
            "AArch64 @ uint64_t 0 : X1 = 2; [ x ] = 3 @ NOP @ exists [ x ] == 3",
            "AArch64 @ x=1 @ L: M : NOP (* | ; *) @ exists x=1",
        ],
    );
}

#[test]
fn a_location_starts_with_what_fits_its_type() {
    all_are(
        "Always",
        &[
            "AArch64 @ uint8_t x=257; 0:X1=x @ LDR W0,[X1] @ exists 0:X0=1",
            "AArch64 @ char x=-1; 0:X1=x @ LDR W0,[X1] @ exists 0:X0=255",
            "AArch64 @ int16_t x=0x12345; 0:X1=x @ LDR W0,[X1] @ exists 0:X0=0x2345",
            "AArch64 @ x=0x100000001; uint64_t 0:X0; 0:X1=x @ LDR X0,[X1] @ exists 0:X0=1",
            "AArch64 @ long x=0x100000001; uint64_t 0:X0; 0:X1=x @ LDR X0,[X1] @ exists 0:X0=1",
            "AArch64 @ int64_t x=-1; int64_t 0:X0; 0:X1=x @ LDR X0,[X1] @ exists 0:X0=-1",
            "AArch64 @ x64=-1; uint64_t 0:X0; 0:X1=x64 @ LDR X0,[X1] @ exists 0:X0=0xffffffff",
        ],
    );
}

#[test]
fn a_number_is_compared_in_the_type_of_the_other_side() {
    all_are(
        "Always",
        &[
            "AArch64 @ uint8_t x=1 @ NOP @ exists x=257",
            "AArch64 @ short x=65535 @ NOP @ exists x=-1",
            "AArch64 @ uint8_t 0:X0=257 @ NOP @ exists 0:X0=1",
            "AArch64 @ int8_t 0:X0 @ MOV W0,#255 @ exists 0:X0=-1",
            "AArch64 @ 0:X0=0x100000001 @ NOP @ exists 0:X0=1",
            "AArch64 @ uint8_t x=1 @ NOP @ filter x=257 exists true",
            "ARM @ 0:R0=-1 @ MOV R1,R0 @ exists 0:R1=-1",
        ],
    );
    all_are(
        "Never",
        &[
            "AArch64 @ uint64_t x=0xffffffff @ NOP @ exists x=-1",
            "AArch64 @ int64_t 0:X0 @ MOV W0,#-1 @ exists 0:X0=-1",
            "AArch64 @ int *x=0x100000001 @ NOP @ exists x=1",
            "AArch64 @ 0:X0=257 @ NOP @ locations [0:X0 uint8_t;] exists 0:X0=1",
            // Only a number is cut, and only in a condition.
            "AArch64 @ 0:X0=0x100000001; 0:X1=1 @ NOP @ exists 0:X0=0:X1",
            "AArch64 @ uint8_t 0:X0=257 @ MOV X2,X0 @ exists 0:X2=1",
        ],
    );
}

#[test]
fn every_form_of_declaration() {
    all_are(
        "Always",
        &[
            r"AArch64 @ x=010; y=0X1F @ NOP @ exists x=10 /\ y=31",
            r"AArch64 @ _Atomic int x=1; int y=ATOMIC_INIT(2) @ NOP @ exists x=1 /\ y=2",
            r"AArch64 @ node *p=x; *q=&x; int [x] @ NOP @ exists p=x /\ [p]=[q] /\ p=*q",
            "AArch64 @ a-b=1 @ NOP @ exists a-b=1",
        ],
    );
}

#[test]
fn implication_binds_more_tightly_than_and_and_or() {
    all_are("Always", &[r"AArch64 @ x=1 @ NOP @ exists true \/ false => false"]);
    all_are("Never", &[r"AArch64 @ x=1 @ NOP @ exists false /\ true => true"]);
}

#[test]
fn a_condition_needs_no_quantifier() {
    all_are("Always", &["AArch64 @ x=1 @ NOP @ observed x=2; y=0; and x=1; y=0;"]);
    all_are("Never", &["AArch64 @ x=1 @ NOP @ locations [x] (x=2)"]);
}

#[test]
fn text_around_the_test_is_not_read_as_part_of_it() {
    all_are(
        "Always",
        &[
            "AArch64 Note=a 3\" disk (* << { @ x=1 @ NOP @ exists x=1",
            "AArch64 @ x=1 @ NOP @ exists x=1 << show 0 >> \" x=2",
            "AArch64 @ x=1 @ B finally;finally: @ exists x=1",
        ],
    );
}

#[test]
fn a_symbolic_register_is_no_other_register() {
    all_are(
        "Always",
        &[
            "PPC @ %a=x @ lwz r1,0(%a) @ exists 0:r31=0",
            "PPC @ %a=x; 0:r31=5 @ stw r1,0(%a) @ exists x=0",
            r"PPC @ %a=x; %A=y; 0:r1=1 @ stw r1,0(%a);lwz r2,0(%A) @ exists x=1 /\ y=0",
            "AArch64 @ %a=x @ LDR W0,[%a] @ exists %a=x",
            "X86_64 @ x=3; %a=x @ movl (%a),%b;movl %b,(y) @ exists y=3",
        ],
    );
}

#[test]
fn the_zero_register_keeps_no_result() {
    all_are("Always", &["RISCV @ x=1; 0:x5=x @ amoswap.w x0,x6,(x5) @ exists 0:x0=0"]);
}

#[test]
fn each_loop_has_its_own_bound_and_a_test_may_raise_it() {
    let count = |to, label| {
        format!("{label}: LDR W0,[X1];ADD W0,W0,#1;STR W0,[X1];CMP W0,#{to};B.NE {label}")
    };
    let test = |metadata, code: String| {
        brief(&format!("AArch64{metadata} @ 0:X1=x @ {code} @ exists true"))
    };
    assert_eq!(test("", count(3, "A") + ";" + &count(6, "C")), "Always");
    assert_eq!(test("", count(6, "A")), "Never");
    assert_eq!(test(" Unroll=5", count(6, "A")), "Always");
}

#[test]
fn intel_syntax_puts_the_destination_first() {
    all_are(
        "Always",
        &[
            r"X86 @ y=2 @ MOV [x],$1;mov EAX, [y];MOV [z],3 @ exists x=1 /\ 0:EAX=2 /\ z=3",
            r"X86 @ x=1; 0:EBX=x @ MOV EAX,[EBX];MOV ECX,(EBX) @ exists 0:EAX=1 /\ 0:ECX=1",
            r"X86 @ x=1; 0:EAX=7 @ XCHG EAX,[x];XCHG [y],EAX @ exists x=7 /\ y=1 /\ 0:EAX=0",
            "X86 @ x=1 @ ADD [x],$-3;DEC [x];OR [x],2;XOR [x],1 @ exists x=-2",
            "X86 @ x=1 @ CMP [x],$1;JE L;MOV EAX,1;L: @ exists 0:EAX=0",
            "X86 @ x=1; %a=x @ MOV %b,[%a];MOV [y],%b @ exists y=1",
        ],
    );
}

#[test]
fn intel_syntax_has_total_store_order_and_locks() {
    all_are(
        "Sometimes",
        &[
            r"X86 @  @ P0|P1;MOV [x],1|MOV [y],1;MOV EAX,[y]|MOV EAX,[x] @ exists 0:EAX=0 /\ 1:EAX=0",
            "X86 @  @ P0|P1;INC [x]|LOCK INC [x] @ exists x=1",
        ],
    );
    all_are(
        "Never",
        &[
            r"X86 @  @ P0|P1;MOV [x],1|LOCK INC [y];MFENCE|;MOV EAX,[y]|MOV EAX,[x] @ exists 0:EAX=0 /\ 1:EAX=0",
            "X86 @  @ P0|P1;LOCK; INC [x]|L: LOCK;ADD [x],$1 @ exists x=1",
        ],
    );
}

#[test]
fn att_syntax_is_herd7s_and_not_an_assemblers() {
    all_are(
        "Always",
        &[
            "X86_64 @ x=1 @ movl 5,%eax @ exists 0:rax=5",
            r"X86_64 @ x=1; 0:rbx=x @ movl (rbx),eax;movl [x],%ecx @ exists 0:rax=1 /\ 0:rcx=1",
            "X86_64 @ x=1 @ lock; incl (x) @ exists x=2",
        ],
    );
}

/// herd7 refuses these names, so the meaning is the machine's.
#[test]
fn part_of_a_register_is_set_and_compared_as_that_part() {
    for test in [
        "AArch64 @ 0:W0=-1; uint64_t 0:X1 @ MOV X1,X0 @ exists 0:X1=0xffffffff",
        "AArch64 @ uint64_t 0:X0=0x100000001 @ NOP @ exists 0:W0=1",
        r"X86_64 @ 0:rax=0x10101; 0:r8=0x10101 @ nop @ exists 0:al=1 /\ 0:r8w=0x101 /\ 0:r8d!=1",
    ] {
        assert_eq!(brief(test), "Always", "{test}");
    }
}

#[test]
fn what_is_not_supported_is_refused_with_its_line() {
    for (test, expected) in [
        ("AArch64 Variant=vmsa @  @ NOP @ ", "line 2: `Variant=vmsa` changes the model"),
        ("AArch64 Unroll=many @  @ NOP @ ", "line 2: `Unroll` takes a number"),
        ("AArch64 @ uint8 x=1 @ NOP @ ", "line 3: `uint8` is not a supported type"),
        ("AArch64 @ __int128_t x @ NOP @ ", "line 3: `__int128_t` is not a supported type"),
        ("AArch64 @ int x[2]={1,2} @ NOP @ ", "line 3: an array starts as zeros"),
        ("AArch64 @ int x[0] @ NOP @ ", "line 3: an array has 1 to "),
        ("AArch64 @ x=1 y=2 @ NOP @ ", "line 3: expected `;` or `}`"),
        ("AArch64 @ x=1; x=2 @ NOP @ ", "line 3: this has its type or its value already"),
        ("RISCV @ 0:a0=1; 0:x10=2 @ nop @ ", "line 3: this has its type or its value already"),
        ("RISCV @ 0:x0=1 @ nop @ ", "line 3: this register is always 0"),
        ("AArch64 @ 0:X1=NOP @ NOP @ ", "line 3: expected a number"),
        ("AArch64 @ x=0x10000000000000000 @ NOP @ ", "line 3: expected a number of up to 64"),
        ("AArch64 @ 0:X1=0:L @ L: @ ", "line 3: the address of a label is not supported"),
        ("AArch64 @ char x=y @ NOP @ ", "line 3: `x` is too narrow for an address"),
        ("AArch64 @ %a=x @ NOP @ ", "line 3: `%a` is not in the code"),
        ("X86 @ 0:RAX=1 @ MFENCE @ ", "line 3: `RAX` is not a register"),
        ("X86 @  @ MOVB [x],$1 @ ", "line 5: unknown instruction: `MOVB"),
        ("X86 @  @ MOV [x],[y] @ ", "line 5: `MOV [x],[y]` has two operands in memory"),
        ("X86 @  @ MOV EAX,x @ ", "line 5: `x` is not a register, a number"),
        ("X86 @  @ MOV EAX,[8] @ ", "line 5: `[8]` is not a register, a number"),
        ("X86 @  @ LOCK MOV [x],$1 @ ", "line 5: `LOCK MOV [x],$1` locks what is not"),
        ("X86_64 @  @ lock incl %eax @ ", "line 5: `lock incl %eax` locks what is not"),
        ("AArch64 @  @ NOP @ exists x[1]=0", "line 6: an element of `x` cannot be named"),
        ("AArch64 @  @ NOP @ exists fault(P0,x)", "line 6: expected a register or a location"),
        ("PPC @ %a=1 @ P0|P1;mr r1,%a|mr r1,%a @ exists %a=1", "line 6: `%a` is in more than one"),
    ] {
        let found = brief(test);
        assert!(found.starts_with(expected), "{test}: {found}");
    }
}
