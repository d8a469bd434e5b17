//! How a random program is written for each memory model.
//!
//! In a template, `R` is a result's register, `S` an earlier result's, `N` a number and `L` a label.
//! `<a|b>` is either. Each dialect keeps "the address" and "the value" in registers of its own.

use std::ops::Range;

use crate::isa::Reg;
use crate::{InstructionSet, MemoryModel};

/// Points to the shared words.
pub const BASE: Reg = Reg(6);
pub const RESULTS: Range<u8> = 8..12;

type Templates = &'static [&'static str];

pub struct Dialect {
    pub model: MemoryModel,
    pub instruction_set: InstructionSet,
    pub results: [&'static str; 4],
    pub address: &'static str,
    /// The first leaves the address as it is. The second moves it on a word if `S` is odd.
    pub address_from: [&'static str; 2],
    pub value: &'static str,
    /// The first makes the value `S ^ 1`.
    pub value_from: Templates,
    /// The first is plain, here and in `stores`.
    pub loads: Templates,
    pub stores: Templates,
    pub byte_load: &'static str,
    pub byte_store: &'static str,
    /// Accesses that depend on `S` with no branch.
    pub conditional: Templates,
    /// The first is an exchange.
    pub updates: Templates,
    /// Expects `R`, and jumps if it fails.
    pub compare_and_swap: Option<&'static str>,
    /// A load-linked, a store-conditional, and a jump if that failed.
    pub pair: Option<[&'static str; 3]>,
    pub set_result: &'static str,
    pub fence: &'static str,
    pub refetch: &'static str,
    pub jump_unless: &'static str,
    pub reset_count: &'static str,
    /// Counts a round, and jumps unless there have been `N`.
    pub count: &'static str,
}

pub static DIALECTS: [Dialect; 6] = [
    Dialect {
        model: MemoryModel::Tso,
        instruction_set: InstructionSet::X86_64,
        results: ["%r8d", "%r9d", "%r10d", "%r11d"],
        address: "lea N(%rsi),%rdi",
        address_from: [
            "mov S,%edx; xor S,%edx; add %rdx,%rdi",
            "mov S,%edx; and $1,%edx; shl $3,%edx; add %rdx,%rdi",
        ],
        value: "mov $N,%ecx",
        value_from: &["mov S,%ecx; xor $1,%ecx", "cmp $0,S; cmovne S,%ecx"],
        loads: &["mov (%rdi),R"],
        stores: &["mov %ecx,(%rdi)"],
        byte_load: "movzbl <0|1>(%rdi),R",
        byte_store: "mov %cl,<0|1>(%rdi)",
        conditional: &[],
        updates: &["mov %ecx,R; xchg R,(%rdi)", "<lock |><xor|or|and> %ecx,(%rdi)"],
        compare_and_swap: Some("mov R,%eax; lock cmpxchg %ecx,(%rdi); mov %eax,R; jne @L"),
        pair: None,
        set_result: "mov $N,R",
        fence: "mfence",
        refetch: "nop",
        jump_unless: "cmp $N,S; jne @L",
        reset_count: "mov $0,%ebx",
        count: "add $1,%ebx; cmp $N,%ebx; jne @L",
    },
    Dialect {
        model: MemoryModel::Armv8,
        instruction_set: InstructionSet::AArch64,
        results: ["w8", "w9", "w10", "w11"],
        address: "add x0,x6,#N",
        address_from: [
            "<eor w2,S,S|cmp S,#0; csel w2,wzr,wzr,eq>; add x0,x0,x2",
            "<and w2,S,#1; lsl w2,w2,#3|mov w2,#8; tst S,#1; csel w2,w2,wzr,ne>; add x0,x0,x2",
        ],
        value: "mov w1,#N",
        value_from: &[
            "eor w1,S,#1",
            "eor w2,S,S; add w1,w1,w2",
            "cmp S,#0; csel w1,w1,<w1|wzr|S>,<eq|ne>",
        ],
        loads: &["ldr R,[x0]", "<ldar|ldapr> R,[x0]"],
        stores: &["str w1,[x0]", "stlr w1,[x0]"],
        byte_load: "ldrb R,[x0,#<0|1>]",
        byte_store: "strb w1,[x0,#<0|1>]",
        conditional: &["mov R,S; cas<||a|l> R,w1,[x0]", "mov R,#<0|1|2>; cas<||a|l> R,w1,[x0]"],
        updates: &["swp<|||a|l|al> w1,R,[x0]", "ld<eor|set><|||a|l|al> w1,<R|R|wzr>,[x0]"],
        compare_and_swap: Some("mov w3,R; cas<|||a|l|al> R,w1,[x0]; cmp R,w3; b.ne @L"),
        pair: Some(["<ldxr|ldxr|ldaxr> R,[x0]", "<stxr|stxr|stlxr> w3,w1,[x0]", "cbnz w3,@L"]),
        set_result: "mov R,#N",
        fence: "dmb <ish|ishld|ishst>",
        refetch: "isb",
        jump_unless: "cmp S,#N; b.ne @L",
        reset_count: "mov w4,#0",
        count: "add w4,w4,#1; cmp w4,#N; b.ne @L",
    },
    Dialect {
        model: MemoryModel::Power,
        instruction_set: InstructionSet::PowerPc64,
        results: ["r8", "r9", "r10", "r11"],
        address: "addi r3,r6,N",
        address_from: ["xor r5,S,S; add r3,r3,r5", "andi. r5,S,1; slwi r5,r5,3; add r3,r3,r5"],
        value: "li r4,N",
        value_from: &["xori r4,S,1", "xor r5,S,S; add r4,r4,r5", "cmpwi S,0; iseleq r4,r4,<r4|S>"],
        loads: &["lwz R,0(r3)"],
        stores: &["stw r4,0(r3)"],
        byte_load: "lbz R,<0|1>(r3)",
        byte_store: "stb r4,<0|1>(r3)",
        conditional: &[],
        updates: &[],
        compare_and_swap: None,
        pair: Some(["lwarx R,0,r3", "stwcx. r4,0,r3", "bne @L"]),
        set_result: "li R,N",
        fence: "<sync|lwsync|eieio>",
        refetch: "isync",
        jump_unless: "cmpwi S,N; bne @L",
        reset_count: "li r7,0",
        count: "addi r7,r7,1; cmpwi r7,N; bne @L",
    },
    Dialect {
        model: MemoryModel::Armv7,
        instruction_set: InstructionSet::Arm,
        results: ["r8", "r9", "sl", "fp"],
        address: "add r0,r6,#N",
        address_from: [
            "eor r2,S,S; add r0,r0,r2",
            "<and r2,S,#1; lsl r2,r2,#3; add r0,r0,r2|tst S,#1; addne r0,r0,#8>",
        ],
        value: "movw r1,#N",
        value_from: &["eor r1,S,#1", "eor r2,S,S; add r1,r1,r2", "cmp S,#0; mov<eq|ne> r1,#2"],
        loads: &["ldr R,[r0]"],
        stores: &["str r1,[r0]"],
        byte_load: "ldrb R,[r0,#<0|1>]",
        byte_store: "strb r1,[r0,#<0|1>]",
        conditional: &[
            "cmp S,#0; str<eq|ne> r1,[r0]",
            "cmp S,#0; ldr<eq|ne> R,[r0]",
            "ldrex R,[r0]; cmp <R|S>,#0; strex<eq|ne> r3,r1,[r0]",
        ],
        updates: &[],
        compare_and_swap: None,
        pair: Some(["ldrex R,[r0]", "strex r3,r1,[r0]", "cmp r3,#0; bne @L"]),
        set_result: "mov R,#N",
        fence: "dmb <ish|ishst>",
        refetch: "isb sy",
        jump_unless: "cmp S,#N; bne @L",
        reset_count: "mov r4,#0",
        count: "add r4,r4,#1; cmp r4,#N; bne @L",
    },
    Dialect {
        model: MemoryModel::Rvwmo,
        instruction_set: InstructionSet::RiscV64,
        results: ["s0", "s1", "a0", "a1"],
        address: "addi a2,t1,N",
        address_from: ["xor a4,S,S; add a2,a2,a4", "andi a4,S,1; slli a4,a4,3; add a2,a2,a4"],
        value: "li a3,N",
        value_from: &["xori a3,S,1", "xor a4,S,S; add a3,a3,a4"],
        loads: &["lw R,0(a2)", "lw.aq R,(a2)"],
        stores: &["sw a3,0(a2)", "sw.rl a3,(a2)"],
        byte_load: "lbu R,<0|1>(a2)",
        byte_store: "sb a3,<0|1>(a2)",
        conditional: &["mv R,S; amocas.w R,a3,(a2)", "lr.w a4,(a2); sc.w R,a3,(a2)"],
        updates: &[
            "amoswap.w<|||.aq|.rl|.aqrl> R,a3,(a2)",
            "amo<xor|or>.w<|||.aq|.rl|.aqrl> <R|R|zero>,a3,(a2)",
        ],
        compare_and_swap: Some("mv a5,R; amocas.w<|||.aq|.rl|.aqrl> R,a3,(a2); bne R,a5,@L"),
        pair: Some(["lr.w<||.aq|.aqrl> R,(a2)", "sc.w<||.rl> a5,a3,(a2)", "bnez a5,@L"]),
        set_result: "li R,N",
        fence: "fence<.tso| rw,rw| r,r| r,w| r,rw| w,r| w,w| w,rw| rw,r| rw,w>",
        refetch: "fence.i",
        jump_unless: "li a4,N; bne S,a4,@L",
        reset_count: "li a6,0",
        count: "addi a6,a6,1; li a4,N; bne a6,a4,@L",
    },
    Dialect {
        model: MemoryModel::Weak,
        instruction_set: InstructionSet::Mips,
        results: ["t0", "t1", "t2", "t3"],
        address: "addiu a0,a2,N",
        address_from: ["xor v0,S,S; addu a0,a0,v0", "andi v0,S,1; sll v0,v0,3; addu a0,a0,v0"],
        value: "li a1,N",
        value_from: &["xori a1,S,1", "xor v0,S,S; addu a1,a1,v0", "mov<n|z> a1,zero,S"],
        loads: &["lw R,0(a0)"],
        stores: &["sw a1,0(a0)"],
        byte_load: "lbu R,<0|1>(a0)",
        byte_store: "sb a1,<0|1>(a0)",
        conditional: &[],
        updates: &["law R,(a0),a1"],
        compare_and_swap: None,
        pair: Some(["ll R,0(a0)", "move v1,a1; sc v1,0(a0)", "beqz v1,@L; nop"]),
        set_result: "li R,N",
        fence: "sync<||_wmb|_rmb|_acquire|_release>",
        refetch: "nop",
        jump_unless: "li v0,N; bne S,v0,@L; nop",
        reset_count: "li a3,0",
        count: "addiu a3,a3,1; li v0,N; bne a3,v0,@L; nop",
    },
];
