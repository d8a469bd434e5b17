//! What MIPS CPUs and levels have. See the "MIPS IV Instruction Set", which says which level brought
//! each instruction, and "MIPS Architecture for Programmers, Volume II-A".

use std::sync::LazyLock;

use super::arithmetic;
use super::flags::is_release_6;
use crate::isa::cpu::Mnemonics;
use crate::isa::{Cpu, Extension, Instruction};

const BASE: Extension = Extension("MIPS II");
const WIDE: Extension = Extension("a 64-bit CPU");
const MOVES: Extension = Extension("MIPS IV or MIPS32");
const WIDE_FPU: Extension = Extension("MIPS III or MIPS32r2");
const INDEXED_FPU: Extension = Extension("MIPS IV or MIPS32r2");
const RELEASE_1: Extension = Extension("MIPS32 or MIPS64");
const RELEASE_2: Extension = Extension("release 2");
const RELEASE_6: Extension = Extension("release 6, which encodes instructions differently");
const BEFORE_6: Extension =
    Extension("a CPU before release 6, which encodes instructions differently");
/// No CPU here has these, since objdump is not asked to read them.
const COMPRESSED: Extension = Extension("MIPS16 or microMIPS");
const OCTEON: Extension = Extension("an Octeon");
const OCTEON_PLUS: Extension = Extension("an Octeon+");
const OCTEON_2: Extension = Extension("an Octeon II");

const MIPS2: &[Extension] = &[BASE, BEFORE_6];
const MIPS3: &[Extension] = &[WIDE, WIDE_FPU];
const MIPS4: &[Extension] = &[MOVES, INDEXED_FPU];
const MIPS32: &[Extension] = &[MOVES, RELEASE_1];
const MIPS32R2: &[Extension] = &[MOVES, RELEASE_1, WIDE_FPU, INDEXED_FPU, RELEASE_2];

/// A CPU with no FPU has its instructions all the same, since Linux emulates them.
pub const CPUS: &[Cpu] = &[
    Cpu { names: "mips2 r6000", has: &[MIPS2] },
    Cpu { names: "mips3 r4000 r4400 r4600 vr4300 loongson2e loongson2f", has: &[MIPS2, MIPS3] },
    Cpu {
        names: "mips4 r8000 r10000 r12000 r14000 r16000 vr5000 rm7000",
        has: &[MIPS2, MIPS3, MIPS4],
    },
    Cpu { names: "mips32 4kc 4km 4kp", has: &[MIPS2, MIPS32] },
    Cpu {
        names: "mips32r2 mips32r3 mips32r5 4kec m4k 24kc 24kf 24kec 34kc 34kf 74kc 74kf 1004kc \
                1004kf interaptiv p5600",
        has: &[MIPS2, MIPS32R2],
    },
    Cpu { names: "mips64 5kc 5kf 20kc sb1 xlr", has: &[MIPS2, MIPS3, MIPS4, MIPS32] },
    Cpu {
        names: "mips64r2 mips64r3 mips64r5 loongson3a gs464 gs464e gs264e",
        has: &[MIPS2, MIPS3, MIPS32R2],
    },
    Cpu { names: "octeon", has: &[MIPS2, MIPS3, MIPS32R2, &[OCTEON]] },
    Cpu { names: "octeon+", has: &[MIPS2, MIPS3, MIPS32R2, &[OCTEON, OCTEON_PLUS]] },
    Cpu {
        names: "octeon2 octeon3",
        has: &[MIPS2, MIPS3, MIPS32R2, &[OCTEON, OCTEON_PLUS, OCTEON_2]],
    },
    Cpu { names: "mips32r6", has: &[&[BASE, RELEASE_6], MIPS32R2] },
    Cpu { names: "mips64r6 i6400 i6500 p6600", has: &[&[BASE, RELEASE_6], MIPS3, MIPS32R2] },
];

/// objdump names an instruction that release 6 removed only in a file for an earlier one.
static ANY_WIDTH: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        (
            BASE,
            "l{b,h}{,u} lw{,l,r} s{b,h} sw{,l,r} ll sc li lui move add{,i}{,u} {sub,neg}{,u} \
             {and,or,xor}{,i} nor slt{,i}{,u} s{ll,rl,ra}{,v} {mult,div}{,u} m{f,t}{hi,lo} \
             b bal nal j jal jr jalr b{eq,ne}{,z}{,l} b{lt,le,gt,ge}z{,l} b{lt,ge}zal{,l} \
             t{eq,ne}{,i} t{lt,ge}{,i}{,u} break syscall sync nop \
             {l,s}{w,d}c1 {m,c}{f,t}c1 bc1{f,t}{,l} {add,sub,mul,div,abs,neg,mov,sqrt}.{s,d} \
             cvt.s.{d,w} cvt.d.{s,w} {cvt,round,trunc,ceil,floor}.w.{s,d} \
             c.{f,un,eq,ueq,olt,ult,ole,ule,sf,ngle,seq,ngl,lt,nge,le,ngt}.{s,d}",
        ),
        // To a CPU that does not know them, these are shifts into `zero` and the full `sync`.
        (BASE, "ssnop ehb pause sync_{mb,wmb,rmb,acquire,release} sync{w,ws,s,iobdma}"),
        (MOVES, "mov{n,z,f,t}{,.s,.d} pref"),
        (WIDE_FPU, "cvt.{s,d}.l {cvt,round,trunc,ceil,floor}.l.{s,d}"),
        (INDEXED_FPU, "{l,s}{w,d}xc1 prefx {,n}m{add,sub}.{s,d} {recip,rsqrt}.{s,d}"),
        (RELEASE_1, "mul m{add,sub}{,u} cl{o,z} sdbbp {jr,jalr}.hb"),
        (RELEASE_2, "ext ins se{b,h} wsbh ror{,v} m{f,t}hc1 {l,s}uxc1 synci"),
        (
            RELEASE_6,
            "mulu {muh,mod}{,u} sel{eq,ne}z{,.s,.d} lsa align bitswap aui {auipc,aluipc,lapc,lwpc} \
             bc balc j{i,ial,r,alr}c b{eq,ne,lt,le,gt,ge}z{,al}c b{eq,ne,lt,ge,ltu,geu,ov,nv}c \
             bc1{eq,ne}z sigrie {sel,maddf,msubf,min,max,mina,maxa,rint,class}.{s,d} \
             cmp.{,s}{af,un,eq,ueq,lt,ult,le,ule,or,une,ne}.{s,d}",
        ),
        (OCTEON, "baddu bbit{0,1} pop s{eq,ne}{,i} exts cins"),
        (OCTEON_PLUS, "saa"),
        (OCTEON_2, "la{a,w,i,d,s,c} l{b,h}{,u}x lwx"),
    ])
});

/// These take a 64-bit CPU as well.
static DOUBLEWORD: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        (
            BASE,
            "{l,s}d{,l,r} lwu lld scd dadd{,i}{,u} d{sub,neg}{,u} ds{ll,rl,ra}{,v,32} \
             d{mult,div}{,u} dm{f,t}c1",
        ),
        (RELEASE_1, "dcl{o,z}"),
        (RELEASE_2, "dext dins dsbh dshd dror{,v,32}"),
        (RELEASE_6, "dmulu d{muh,mod}{,u} dlsa dalign dbitswap da{u,h,t}i ldpc lwupc"),
        (OCTEON, "dmul dpop bbit{0,1}32 {exts,cins}32"),
        (OCTEON_PLUS, "saad"),
        (OCTEON_2, "la{a,w,i,d,s,c}d ldx lwux"),
    ])
});

pub fn is_64_bit(instruction: &Instruction) -> bool {
    DOUBLEWORD.get(arithmetic::mnemonic(instruction)).is_some()
}

/// Whether Linux lets a program read this hardware register, other than the thread pointer.
pub fn is_open_register(name: &str) -> bool {
    ["hwr_cpunum", "hwr_synci_step", "hwr_cc", "hwr_ccres", "$0", "$1", "$2", "$3"].contains(&name)
}

pub fn needs(instruction: &Instruction) -> Option<Vec<Extension>> {
    let (mnemonic, operands) = instruction.parts();
    if instruction.is_second_set || mnemonic == "jalx" {
        return Some(vec![COMPRESSED]);
    }
    // The DSP unit's accumulators share mnemonics with HI and LO. And objdump prints "a0 or a1" where
    // two fields differ that must be equal.
    if operands.contains("$ac") || operands.contains(" or ") {
        return None;
    }
    let is_release_6 = is_release_6(instruction);
    let mut needs = vec![if is_release_6 { RELEASE_6 } else { BEFORE_6 }];
    needs.extend(is_64_bit(instruction).then_some(WIDE));
    needs.extend(operands.contains("$fcc").then_some(MOVES));
    needs.push(match (mnemonic, operands.split_once(',')) {
        // Linux emulates this one where it is missing.
        ("rdhwr", Some((_, "$29"))) => BASE,
        ("rdhwr", Some((_, source))) if is_open_register(source) => RELEASE_2,
        ("dmul", _) if is_release_6 => RELEASE_6,
        _ => ANY_WIDTH.get(mnemonic).or_else(|| DOUBLEWORD.get(mnemonic))?,
    });
    Some(needs)
}
