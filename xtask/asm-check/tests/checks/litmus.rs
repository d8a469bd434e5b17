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
