//! Which extensions each instruction takes: the versions that head its encodings in the Arm ARM for
//! ARMv7-A (DDI 0406), A8.8, and in that for ARMv8 (DDI 0487), F5 and F6.

use std::sync::LazyLock;

use super::cpus::{
    BFLOAT, CRC, CRYPTO, D32, DIVIDE, DOT_PRODUCT, FP_V8, HALF_ARITHMETIC, HALF_CONVERSION,
    HALF_WIDENING, HINTS, MATRICES, MULTIPROCESSING, NEON, SPECULATION_BARRIER, SWAP, THUMB_2,
    TIMER, V4, V4T, V5T, V5TE, V5TEJ, V6, V6K, V6T2, V7, V8, V8_1, V8_3, VFP2, VFP3, VFP4,
};
use super::registers::{PC, bank_words, core};
use super::syntax::{self, Mnemonic, SystemControl};
use crate::isa::cpu::Mnemonics;
use crate::isa::{Extension, Instruction, operands};

static INTEGER: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        // Before the hints, `nop {0}` was an `msr` that writes no field.
        (
            V4,
            "{adc,add,and,asr,bic,eor,lsl,lsr,mov,mvn,neg,orr,ror,rrx,rsb,rsc,sbc,sub}{,s} \
             cmn cmp teq tst {mul,mla}{,s} {s,u}{mull,mlal}{,s} b bl svc udf nop mrs msr mcr mrc \
             {ldr,str}{,b}{,t} {ldr,str}h ldrs{b,h} {ldm,stm}{,ia,ib,da,db,fd} push pop",
        ),
        (SWAP, "swp swpb"),
        (V4T, "bx"),
        (V5T, "blx bkpt clz"),
        (V5TE, "{ldr,str}d pld mrrc q{,d}{add,sub} sm{ul,la}{b,t,w}{b,t} smlal{b,t}{b,t}"),
        (V5TEJ, "bxj"),
        (
            V6,
            "{ldr,str}ex rev{,16,sh} {s,u}xt{,a}{b,h,b16} pkh{bt,tb} {s,u}sat{,16} sel setend \
             {s,q,sh,u,uq,uh}{add8,add16,sub8,sub16,asx,sax} usad{,a}8 umaal smm{ul,la,ls}{,r} \
             sm{uad,usd,lad,lsd,lald,lsld}{,x}",
        ),
        (V6K, "{ldr,str}ex{b,h,d} clrex"),
        (HINTS, "yield wfe wfi sev dbg csdb esb"),
        (V6T2, "mov{w,t} {s,u}bfx bf{c,i} rbit mls {ldr,str}ht ldrs{b,h}t"),
        (THUMB_2, "cb{,n}z it it{t,e} it{t,e}{t,e} it{t,e}{t,e}{t,e} tb{b,h} orn{,s} {add,sub}w"),
        (V7, "dmb dsb isb pli ssbb pssbb"),
        (MULTIPROCESSING, "pldw"),
        (DIVIDE, "{s,u}div"),
        (V8, "{lda,stl}{,b,h} {lda,stl}ex{,b,h,d} sevl"),
        (CRC, "crc32{,c}{b,h,w}"),
        (SPECULATION_BARRIER, "sb"),
    ])
});

/// Those that VFP has also come in NEON forms, which their operands tell apart.
static VECTOR: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        (
            VFP2,
            "v{abs,add,div,mov,neg,sqrt,sub} v{,n}{mul,mla,mls} vcmp{,e} vcvt{,r} v{ld,st}r \
             v{ld,st}m{ia,db} f{ld,st}m{ia,db}x vpush vpop vmrs vmsr",
        ),
        (HALF_CONVERSION, "vcvt{b,t}"),
        (VFP4, "vf{,n}m{a,s}"),
        (FP_V8, "vcvt{a,m,n,p} v{max,min}nm vrint{a,m,n,p,r,x,z} vsel{eq,ge,gt,vs}"),
        (
            NEON,
            "v{ld,st}{1,2,3,4} vab{a,d}{,l} vac{ge,gt} v{add,sub}{l,w,hn} vr{add,sub}hn \
             v{and,bic,eor,orn,orr,mvn,bif,bit,bsl} vc{eq,ge,gt,le,lt,ls,lz,nt} vdup vext \
             vh{add,sub} vrhadd v{,p}{max,min} v{mul,mla,mls}l vmov{l,n} vpadal vpadd{,l} \
             vq{abs,add,neg,sub} vqd{mull,mlal,mlsl} vq{,r}dmulh vqmov{,u}n v{,q}{,r}shl vqshlu \
             vq{,r}shr{,u}n vr{ecp,sqrt}{e,s} vrev{16,32,64} v{,r}shr{,n} v{,r}sra vshll vs{l,r}i \
             vswp vtb{l,x} vtrn vtst vuzp vzip",
        ),
        (CRYPTO, "aes{d,e,mc,imc} sha1{c,h,m,p,su0,su1} sha256{h,h2,su0,su1}"),
        (V8_1, "vqrdml{a,s}h"),
        (V8_3, "vjcvt vcadd vcmla"),
        (HALF_ARITHMETIC, "vins vmovx"),
        (HALF_WIDENING, "vfm{a,s}l"),
        (DOT_PRODUCT, "v{s,u}dot"),
        (MATRICES, "v{s,u,us}mmla v{su,us}dot"),
        (BFLOAT, "vdot vmmla vfma{b,t}"),
    ])
});

pub fn needs(instruction: &Instruction) -> Option<Vec<Extension>> {
    let listed = |mnemonic: Mnemonic<'_>| INTEGER.get(mnemonic.name).or(VECTOR.get(mnemonic.name));
    let (mnemonic, extension) = syntax::readings(instruction.mnemonic())
        .find_map(|mnemonic| Some((mnemonic, listed(mnemonic)?)))
        .filter(|(mnemonic, _)| !syntax::is_misprinted(instruction, mnemonic.name))?;
    let operands = operands::split(instruction.parts().1);
    let mut needs = match VECTOR.get(mnemonic.name) {
        Some(_) => of_vector(mnemonic, extension, &operands)?,
        None => vec![of_integer(mnemonic.name, extension, &operands, instruction)?],
    };
    if instruction.is_second_set {
        needs.push(of_thumb(mnemonic, &instruction.encoding));
        let is_wide = instruction.encoding.len() == 4 && INTEGER.get(mnemonic.name).is_some();
        needs
            .extend((is_wide && uses_stack_pointer_freely(mnemonic.name, &operands)).then_some(V8));
    }
    Some(needs)
}

/// `listed`, unless the operands ask for more.
fn of_integer(
    name: &str,
    listed: Extension,
    operands: &[&str],
    instruction: &Instruction,
) -> Option<Extension> {
    let is_for_kernels = instruction.text.ends_with('^')
        || name.ends_with('s') && operands.first().is_some_and(|to| core(to) == Some(PC));
    Some(match (name, operands) {
        _ if is_for_kernels => return None,
        ("dmb" | "dsb", ["ld" | "ishld" | "oshld" | "nshld"]) => V8,
        (
            "dmb" | "dsb",
            ["st" | "ish" | "ishst" | "osh" | "oshst" | "un" | "unst" | "nsh" | "nshst"],
        )
        | ("dmb" | "dsb" | "isb", [] | ["sy"]) => listed,
        ("dmb" | "dsb" | "isb", _) => return None,
        ("pld" | "pldw" | "pli", [place]) if place.ends_with(']') => listed,
        ("pld" | "pldw" | "pli", _) => return None,
        ("mrs", [_, status]) | ("msr", [status, ..]) => {
            syntax::status_fields(status).map(|_| listed)?
        }
        ("mcr" | "mrc" | "mrrc", _) => match SystemControl::of(name, operands)? {
            SystemControl::Barrier | SystemControl::Complete | SystemControl::Refetch => V6,
            SystemControl::ReadThreadPointer | SystemControl::ThreadWord => V6K,
            SystemControl::ReadTimer => TIMER,
            SystemControl::ReadCycles => return None,
        },
        _ => listed,
    })
}

/// What an encoding takes, whatever its instruction.
fn of_thumb(Mnemonic { name, condition, .. }: Mnemonic, encoding: &[u8]) -> Extension {
    match *encoding {
        // Only `it` gives them a condition.
        _ if condition.is_some() && name != "b" => THUMB_2,
        // `mov` and `add` in the form for high registers, with only low ones.
        [..0x40, 0x46] => V6,
        [..0x40, 0x44] => THUMB_2,
        // `it`, and the hints.
        [_, 0xbf] => THUMB_2,
        [_, _, _, _] if !["bl", "blx"].contains(&name) => THUMB_2,
        _ => V4T,
    }
}

/// Before ARMv8, a wide Thumb instruction is unpredictable with `sp`, except in these places.
fn uses_stack_pointer_freely(name: &str, operands: &[&str]) -> bool {
    let names_it = |text: &&str| syntax::words(text).any(|word| word == "sp");
    let others = match (name, operands) {
        ("add" | "adds" | "addw" | "sub" | "subs" | "subw", [_, "sp", others @ ..])
        | ("cmp" | "cmn" | "ldr" | "str", ["sp", others @ ..])
        | ("ldmia" | "ldmdb" | "stmia" | "stmdb", [_, others @ ..]) => others,
        ("mov", ["sp", other] | [other, "sp"]) if core(other).is_some() => return *other == "sp",
        ("tbb" | "tbh", _) => return operands.iter().any(names_it),
        _ => operands,
    };
    others.iter().map(|operand| operand.trim_start_matches("[sp")).any(|rest| names_it(&rest))
}

fn of_vector(
    Mnemonic { name, types, .. }: Mnemonic,
    listed: Extension,
    operands: &[&str],
) -> Option<Vec<Extension>> {
    let words = || operands.iter().flat_map(|operand| syntax::words(operand));
    let banked = || words().filter_map(bank_words);
    let has_type = |wanted| types.split('.').any(|kind| kind == wanted);
    let has_constant = operands.last()?.starts_with('#');
    let is_transfer = listed == VFP2 && ["", "32"].contains(&types);
    let is_scalar = has_type("f64") || banked().any(|words| words.len() == 1);

    // The other system registers are the kernel's, or the M profile's.
    match name {
        "vmrs" | "vmsr" if !operands.contains(&"fpscr") => return None,
        "vldr" | "vstr" if banked().next().is_none() => return None,
        _ => {}
    }
    let mut needs = vec![if is_transfer || is_scalar { VFP2 } else { NEON }, listed];
    needs.extend(match name {
        _ if has_type("bf16") => Some(BFLOAT),
        _ if has_type("p64") => Some(CRYPTO),
        "vcvtb" | "vcvtt" => has_type("f64").then_some(FP_V8),
        "vcvt" if has_type("f16") && has_type("f32") => Some(HALF_CONVERSION),
        "vldr" | "vstr" if types == "16" => Some(HALF_ARITHMETIC),
        _ if has_type("f16") => Some(HALF_ARITHMETIC),
        "vmov" | "vcvt" if has_constant => Some(VFP3),
        _ => None,
    });
    needs.extend(banked().any(|words| words.end > 32).then_some(D32));
    Some(needs)
}
