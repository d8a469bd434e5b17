//! Which extensions an instruction takes, by its mnemonic and the kind of its operands. Arm ARM
//! (DDI 0487), chapters C5 to C7.

use std::sync::LazyLock;

use super::cpus::*;
use super::lanes::Lanes;
use super::scalable;
use crate::isa::cpu::Mnemonics;
use crate::isa::operands::{self, numbered};
use crate::isa::{Extension, Instruction};

/// With no vector register among the operands.
static GENERAL: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        (
            BASE,
            "adr{,p} mov{,k,n,z} mvn {add,sub,adc,sbc,neg,ngc,and,bic}{,s} or{r,n} eo{r,n} \
             cm{p,n} ccm{p,n} tst ls{l,r} asr ror extr cl{s,z} rbit rev{,16,32} {s,u}xt{b,h} sxtw \
             {s,u}bf{x,iz} bf{i,c,xil} cs{el,inc,inv,neg,et,etm} c{inc,inv,neg} \
             mul m{add,sub,neg} {s,u}m{ul,add,sub,neg}l {s,u}mulh {s,u}div \
             b bl br blr ret {c,t}b{,n}z b.{eq,ne,cs,cc,mi,pl,vs,vc,hi,ls,ge,lt,gt,le,al,nv,hs,lo} \
             ld{,u,t}r{,b,h,sb,sh,sw} st{,u,t}r{,b,h} {ld,st}{,n}p ldpsw {ldar,stlr}{,b,h} \
             {ld,lda,st,stl}x{r,rb,rh,p} prf{,u}m dmb dsb isb {,p}ssbb clrex svc brk udf",
        ),
        // Hints, which a CPU that does not know them runs as no-ops.
        (
            BASE,
            "nop hint yield wf{e,i} sev{,l} bti csdb dgh esb psb tsb cl{ea,}rbhb rprfm chkfeat \
             xpaclri {pac,aut}i{a,b}{sp,z,1716}",
        ),
        (CRC, "crc32{,c}{b,h,w,x}"),
        (
            LSE,
            "{swp,cas}{,a,l,al}{,b,h} casp{,a,l,al} \
             ld{add,clr,eor,set,smax,smin,umax,umin}{,a,l,al}{,b,h} \
             st{add,clr,eor,set,smax,smin,umax,umin}{,l}{,b,h}",
        ),
        (V8_1, "{ldlar,stllr}{,b,h}"),
        (RCPC, "ldapr{,b,h}"),
        (PAUTH, "{pac,aut}{i,d}{,z}{a,b} pacga xpac{i,d} b{,l}ra{a,b}{,z} reta{a,b} ldra{a,b}"),
        (V8_4, "ldapur{,b,h,sb,sh,sw} stlur{,b,h} cfinv rmif setf{8,16}"),
        (V8_5, "sb axflag xaflag"),
        (MTE, "{add,sub}g irg gmi subp{,s} cmpp ldg st{,z}{,2}g stgp"),
        (V8_7, "wf{e,i}t"),
        (
            V8_8,
            "cpy{,f}{p,m,e}{,wt,rt,t}{,wn,rn,n} set{p,m,e}{,t}{,n} \
             bc.{eq,ne,cs,cc,mi,pl,vs,vc,hi,ls,ge,lt,gt,le,al,nv}",
        ),
        (V8_9, "abs cnt ctz {s,u}m{ax,in}"),
    ])
});

/// With one, and the same in every precision that it has.
static VECTOR: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        (
            BASE,
            "{ld,st}{r,ur,p,np,1,2,3,4} ld{1,2,3,4}r mov{,i} mvn{,i} {s,u}mov dup ins ext tb{l,x} \
             {zip,uzp,trn}{1,2} rev{16,32,64} rbit cl{s,z} cnt and bi{c,f,t} bsl or{r,n} eor \
             abs neg add{,p,v} sub {,p}mul ml{a,s} {,r}{add,sub}hn{,2} pmull{,2} \
             cm{eq,ge,gt,hi,hs,le,lt,tst} shl shll{,2} s{l,r}i {,r}shrn{,2} xtn{,2} \
             {s,u}ab{a,d}{,l,l2} {s,u}{add,sub}{l,w}{,2} {s,u}addl{p,v} {s,u}adalp \
             {s,u}{hadd,rhadd,hsub} {s,u}m{ax,in}{,p,v} {s,u}m{ul,la,ls}l{,2} {s,u}{shll,xtl}{,2} \
             {s,u}{,r}{shl,shr,sra} {s,u}q{add,sub,shl,rshl} {s,u}q{shrn,rshrn,xtn}{,2} \
             sq{shrun,rshrun,xtun}{,2} sq{abs,neg,shlu} {su,us}qadd sq{,r}dmulh sqdm{ul,la,ls}l{,2} \
             urecpe ursqrte fcvt fcvt{l,n,xn}{,2}",
        ),
        (CRYPTO, "aes{d,e,mc,imc} sha1{c,h,m,p,su0,su1} sha256{h,h2,su0,su1}"),
        (V8_1, "sqrdml{a,s}h"),
        (DOT_PRODUCT, "{s,u}dot"),
        (FHM, "fml{a,s}l{,2}"),
        (SHA3, "sha512{h,h2,su0,su1} eor3 rax1 xar bcax"),
        (SM4, "sm3{ss1,partw1,partw2} sm3tt{1,2}{a,b} sm4e{,key}"),
        (V8_3, "fjcvtzs"),
        (I8MM, "{s,u,us}mmla {us,su}dot"),
        (BF16, "bf{dot,mmla,mlalb,mlalt} bfcvt{,n,n2}"),
    ])
});

/// Those that also take [`FP16`] if an operand has half precision.
static FLOAT: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        (
            BASE,
            "f{mov,abs,abd,neg,sqrt,add,addp,sub,mul,mulx,nmul,div,csel} f{,n}m{add,sub} fml{a,s} \
             fm{ax,in}{,nm}{,p,v} f{,c}cmp{,e} fcm{eq,ge,gt,le,lt} facg{e,t} frecp{e,s,x} \
             frsqrt{e,s} frint{a,i,m,n,p,x,z} fcvt{a,m,n,p,z}{s,u} {s,u}cvtf",
        ),
        (COMPLEX, "fcadd fcmla"),
        (V8_5, "frint{32,64}{x,z}"),
    ])
});

pub fn needs(instruction: &Instruction) -> Option<Vec<Extension>> {
    let (mnemonic, text) = instruction.parts();
    let operands = operands::split(text);
    if scalable::is_scalable(mnemonic, text) {
        return scalable::needs(mnemonic, &operands);
    }
    if operands.iter().any(|operand| is_vector(operand)) {
        return of_vector(mnemonic, &operands);
    }
    let extension = match (mnemonic, operands.as_slice()) {
        ("mrs", [_, name]) => readable(name)?,
        ("msr", [name, _]) => writable(name)?,
        ("dc" | "ic", [operation, _]) => cache_operation(operation)?,
        ("dsb", [option]) if option.ends_with("nxs") => V8_7,
        // Writing the address back came later still.
        ("ldapr", [_, _, _]) => return None,
        ("stlr", _) if text.ends_with('!') => return None,
        _ => GENERAL.get(mnemonic)?,
    };
    Some(vec![extension])
}

fn is_vector(operand: &str) -> bool {
    let name = operand.trim_start_matches('{').split('.').next().unwrap_or_default();
    ["v", "q", "d", "s", "h", "b"].iter().any(|letter| numbered(name, letter, 32).is_some())
}

fn of_vector(mnemonic: &str, operands: &[&str]) -> Option<Vec<Extension>> {
    let sizes: Vec<_> = operands.iter().filter_map(|name| Some(Lanes::new(name)?.bits)).collect();
    if let Some(extension) = FLOAT.get(mnemonic) {
        // Conversions between registers of two sizes came with ARMv9.6.
        let size = sizes.first().filter(|&first| sizes.iter().all(|size| size == first))?;
        return Some(if *size == 16 { vec![extension, FP16] } else { vec![extension] });
    }
    Some(vec![match mnemonic {
        "pmull" | "pmull2" if operands[0].ends_with(".1q") => CRYPTO,
        // So did 8-bit floating point with ARMv9.5.
        "fcvtn" | "fcvtn2" if sizes.contains(&8) => return None,
        _ => VECTOR.get(mnemonic)?,
    }])
}

/// The registers that Linux lets a program read. It emulates the identification registers, but
/// only where `HWCAP_CPUID` says so.
fn readable(name: &str) -> Option<Extension> {
    match name {
        "tpidrro_el0" | "cntvct_el0" | "cntfrq_el0" | "ctr_el0" | "dczid_el0" => Some(BASE),
        "rndr" | "rndrrs" => Some(RNG),
        "cntvctss_el0" => Some(V8_6),
        _ => writable(name),
    }
}

fn writable(name: &str) -> Option<Extension> {
    match name {
        "tpidr_el0" | "nzcv" | "fpcr" | "fpsr" => Some(BASE),
        "dit" => Some(V8_4),
        "ssbs" => Some(SSBS),
        "tco" => Some(MTE),
        _ => None,
    }
}

fn cache_operation(name: &str) -> Option<Extension> {
    match name {
        "zva" | "cvau" | "cvac" | "civac" | "ivau" => Some(BASE),
        "cvap" => Some(V8_2),
        "cvadp" => Some(V8_5),
        "gva" | "gzva" | "cgvac" | "cgdvac" | "cgvap" | "cgdvap" | "cgvadp" | "cgdvadp"
        | "cigvac" | "cigdvac" => Some(MTE),
        _ => None,
    }
}
