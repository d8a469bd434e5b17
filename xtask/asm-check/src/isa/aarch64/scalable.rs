//! Which extensions an SVE instruction takes. Arm ARM (DDI 0487), chapter C8.

use std::sync::LazyLock;

use super::cpus::{BF16, BIT_PERMUTE, I8MM, SVE, SVE2};
use crate::isa::Extension;
use crate::isa::cpu::Mnemonics;
use crate::isa::operands::numbered;

/// Those that need name no scalable register.
static COUNTING: LazyLock<Mnemonics> = LazyLock::new(|| {
    let list = "cnt{b,h,w,d} {,sq,uq}{inc,dec}{b,h,w,d} add{v,p}l rdvl cterm{eq,ne} setffr";
    Mnemonics::new(&[(SVE, list)])
});

static OTHERS: LazyLock<Mnemonics> = LazyLock::new(|| {
    Mnemonics::new(&[
        (
            SVE,
            "{ld,st}r ld{,ff,nf}1{b,h,w,d,sb,sh,sw} ld1r{b,h,w,d,sb,sh,sw} ld1rq{b,h,w,d} \
             {ld,st}{2,3,4,nt1}{b,h,w,d} st1{b,h,w,d} prf{b,h,w,d} adr index \
             mov{,s,prfx} dup{,m} sel insr ext splice compact tbl {,c}last{a,b} {zip,uzp,trn}{1,2} \
             {s,u,p}unpk{hi,lo} rev{,b,h,w} rbit cl{s,z} cnt{,p} cnot {s,u}xt{b,h,w} \
             {and,bic,eor,orr,orn,nand,nor,not}{,s} {and,eor,or}v {asr,lsl,lsr}{,r} asrd \
             abs neg add sub{,r} mul ml{a,s} mad msb {s,u}{abd,addv,mulh,dot,div,divr,qadd,qsub} \
             {s,u}m{ax,in}{,v} {,sq,uq}{inc,dec}p cmp{eq,ne,ge,gt,le,lt,hi,hs,lo,ls} \
             ptrue{,s} p{false,first,next,test} brk{a,b,n,pa,pb}{,s} rdffr{,s} wrffr \
             while{le,lo,ls,lt} f{mov,abs,abd,neg,sqrt,add,adda,addv,mul,mulx,scale,expa,cadd,cmla} \
             f{sub,div}{,r} f{,n}m{la,ls,ad,sb} fm{ax,in}{,nm}{,v} fcm{eq,ne,ge,gt,le,lt,uo} \
             facg{e,t} frecp{e,s,x} frsqrt{e,s} frint{a,i,m,n,p,x,z} fcvt{,zs,zu} {s,u}cvtf \
             ft{mad,smul,ssel}",
        ),
        (
            SVE2,
            "ldnt1s{b,h,w} tbx while{ge,gt,hi,hs,rw,wr} {,n}match hist{cnt,seg} \
             bcax eor{3,bt,tb} bsl{,1n,2n} nbsl xar s{l,r}i addp {adc,sbc}l{b,t} pmul pmull{b,t} \
             {,r}{add,sub}hn{b,t} {,r}shrn{b,t} {,sq}cadd cdot cmla sqrdcmlah \
             {s,u}{aba,adalp,hadd,rhadd,hsub,hsubr,maxp,minp,sra,rsra,rshr,rshl,rshlr,qsubr} \
             {s,u}{abal,abdl,addl,addw,subl,subw,mlal,mlsl,mull,shll}{b,t} s{addlbt,sublbt,subltb} \
             {s,u}q{,r}shl{,r} {s,u}q{shrn,rshrn,xtn}{b,t} sq{shrun,rshrun,xtun}{b,t} \
             sq{abs,neg,shlu} {su,us}qadd sq{,r}dmulh sqrdml{a,s}h sqdmull{b,t} \
             sqdml{a,s}l{b,t,bt} urecpe ursqrte \
             faddp fm{ax,in}{,nm}p fml{a,s}l{b,t} fcvt{lt,nt,x,xnt} flogb",
        ),
        (BIT_PERMUTE, "b{dep,ext,grp}"),
        (I8MM, "{s,u,us}mmla {us,su}dot"),
        (BF16, "bf{dot,mmla,mlalb,mlalt,cvt,cvtnt}"),
    ])
});

fn words(operands: &str) -> impl Iterator<Item = &str> {
    operands.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

pub fn is_scalable(mnemonic: &str, operands: &str) -> bool {
    let is_register = |word: &str| {
        numbered(word, "z", 32).or(numbered(word, "p", 16)).is_some() || is_later_register(word)
    };
    COUNTING.get(mnemonic).is_some() || words(operands).any(is_register)
}

/// SME's arrays, and SVE2.1's counters.
fn is_later_register(word: &str) -> bool {
    word.starts_with("za") || word == "zt0" || numbered(word, "pn", 16).is_some()
}

pub fn needs(mnemonic: &str, operands: &[&str]) -> Option<Vec<Extension>> {
    let extension = COUNTING.get(mnemonic).or_else(|| OTHERS.get(mnemonic))?;
    let any = |is_so: fn(&str) -> bool| operands.iter().any(|operand| is_so(operand));
    let is_predicated = any(|operand| operand.ends_with("/m"));
    let has_group = any(|operand| operand.starts_with('{') && operand.contains([',', '-']));
    let is_structure =
        matches!(mnemonic.get(..3), Some("ld2" | "ld3" | "ld4" | "st2" | "st3" | "st4"));
    let is_in_sve2 = match mnemonic {
        _ if any(|operand| words(operand).any(is_later_register)) => return None,
        // Only a broadcast had 128-bit elements from the start.
        _ if any(|operand| operand.contains(".q")) && !matches!(mnemonic, "mov" | "dup") => {
            return None;
        }
        "ext" | "splice" | "tbl" => has_group,
        _ if has_group && !is_structure => return None,
        "mul" => !is_predicated && !any(|operand| operand.starts_with('#')),
        "smulh" | "umulh" | "mla" | "mls" => !is_predicated,
        "sqadd" | "uqadd" | "sqsub" | "uqsub" => is_predicated,
        _ => mnemonic.get(2..5) == Some("nt1") && any(|operand| operand.starts_with("[z")),
    };
    Some(vec![SVE, if is_in_sve2 { SVE2 } else { extension }])
}
