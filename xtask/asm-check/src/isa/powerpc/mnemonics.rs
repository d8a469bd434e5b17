//! Which extension brought each instruction that a user's program may run, under the names that
//! objdump prints. Power ISA, appendix "Power ISA Instruction Set Sorted by Version", and EREF.

use std::sync::LazyLock;

use super::branches::Branch;
use super::cpus::*;
use super::registers::BRANCH_TARGET;
use crate::isa::cpu::Mnemonics;
use crate::isa::{Extension, Instruction, number, operands};

pub fn needs(instruction: &Instruction) -> Option<Vec<Extension>> {
    static ALL: LazyLock<Mnemonics> = LazyLock::new(|| Mnemonics::new(LISTS));
    let (mnemonic, operands) = instruction.parts();
    if let Some(branch) = Branch::named(mnemonic) {
        return Some(vec![if branch.through == Some(BRANCH_TARGET) { POWER8 } else { BASE }]);
    }
    let extended_opcode = instruction.word().map(|word| word >> 1 & 0x3ff);
    let is_little_endian = instruction.word().is_some() && !instruction.is_big_endian;
    Some(match (mnemonic, &operands::split(operands)[..]) {
        // It is there to trap.
        (".long", [word]) if number(word)? == 0 => vec![BASE],
        ("lmw" | "stmw" | "lswi" | "lswx" | "stswi" | "stswx", _) if is_little_endian => {
            return None;
        }
        ("lbarx" | "lharx" | "lwarx" | "ldarx", [_, _, _, "1"]) => {
            vec![ALL.get(mnemonic)?, LOCK_HINT]
        }
        ("sync", [] | ["0"] | ["0", "0"]) | ("sc", [] | ["0"]) => vec![BASE],
        ("sync", ["1"] | ["1", "0"]) => vec![LIGHT_SYNC],
        // The first operand is what an older CPU runs, so it must order no less than the second.
        ("sync", [light @ ("0" | "1"), orders]) => {
            let orders_store_load = number(orders)? & 2 != 0;
            (orders_store_load == (*light == "0")).then(|| vec![ELEMENTAL_SYNC])?
        }
        ("mftb" | "mftbl" | "mftbu", _) if extended_opcode == Some(371) => vec![OLD_TIME_BASE],
        ("wait", _) if extended_opcode == Some(62) => vec![EMBEDDED_WAIT],
        ("mtfsf" | "mtfsf.", [_, _, _, ..]) | ("mtfsfi" | "mtfsfi.", [_, _, _]) => vec![SIGN_COPY],
        ("wait", [_, ..]) | ("paste.", [_, _, "0"]) => vec![POWER10],
        // Only a few CPUs had a last operand here.
        ("fre" | "fres" | "frsqrte" | "frsqrtes", [_, _, _])
        | ("fre." | "fres." | "frsqrte." | "frsqrtes.", [_, _, _]) => return None,
        ("prtyd", _) => vec![SIXTY_FOUR, BYTE_COMPARISON],
        ("mfspr", [_, register]) => vec![special_register(number(register)?, false)?],
        ("mtspr", [register, _]) => vec![special_register(number(register)?, true)?],
        _ => vec![ALL.get(mnemonic)?],
    })
}

/// Those of a user's that objdump has no name for.
fn special_register(number: i64, is_written: bool) -> Option<Extension> {
    match number {
        128..=131 => Some(TRANSACTIONS),
        512 => Some(SPE),
        526 | 527 if !is_written => Some(ALTERNATE_TIME_BASE),
        _ => None,
    }
}

const LISTS: &[(Extension, &str)] = &[
    // `mtocrf` is among these as LLVM uses it for every CPU. An old one runs it as `mtcrf`.
    (
        BASE,
        "add{,c,e,me,ze}{,o}{,.} subf{,c,e,me,ze}{,o}{,.} neg{,o}{,.} addi addis addic{,.} subfic \
         li lis mulli mullw{,o}{,.} mulhw{,u}{,.} divw{,u}{,o}{,.} cmp{,l}w{,i} \
         {and,andc,or,orc,xor,nand,nor,eqv,mr,not}{,.} andi{,s}. {or,xor}i{,s} exts{b,h}{,.} \
         cntlzw{,.} {slw,srw,sraw,rotlw}{,i}{,.} clr{l,r}wi{,.} rlw{inm,nm,imi}{,.} \
         l{bz,hz,ha,wz}{,u}{,x} st{b,h,w}{,u}{,x} {l,st}{h,w}brx {l,st}mw lwarx stwcx. \
         cr{and,andc,nand,or,orc,nor,xor,eqv,set,clr,move,not} mcrf m{f,t}{cr,lr,ctr,xer} mt{,o}crf \
         trap tw{,lgt,llt,eq,lge,lle,gt,ge,lt,le,ne,u}{,i} isync hwsync msync eieio \
         dcb{f,st,z} icbi dcbt{,st}{,ct,ds,t} dcbna \
         nop xnop exser yield mdoio mdoom miso cctp{l,m,h} db{8,10,12,16}cyc",
    ),
    (LIGHT_SYNC, "lwsync"),
    (STRINGS, "{l,st}sw{i,x}"),
    (TIME_BASE, "mftb{,l,u}"),
    (XER_TO_FIELD, "mcrxr"),
    (
        FLOATS,
        "{l,st}f{s,d}{,u}{,x} f{add,sub,mul,div,madd,msub,nmadd,nmsub}{,s}{,.} \
         f{mr,neg,abs,nabs,rsp,ctiw,ctiwz}{,.} fcmp{u,o} mcrfs mffs{,.} mtfs{f,fi,b0,b1}{,.}",
    ),
    (GRAPHICS, "f{sel,res,rsqrte}{,.} stfiwx"),
    (SQUARE_ROOT, "fsqrt{,s}{,.}"),
    (
        SIXTY_FOUR,
        "{ld,std}{,u}{,x} lwa{,x,ux} ldarx stdcx. cmp{,l}d{,i} mulld{,o}{,.} mulhd{,u}{,.} \
         divd{,u}{,o}{,.} extsw{,.} cntlzd{,.} {sld,srd,srad,rotld}{,i}{,.} clr{l,r}di{,.} \
         rld{icl,icr,ic,imi,cl,cr}{,.} td{,lgt,llt,eq,lge,lle,gt,ge,lt,le,ne,u}{,i}",
    ),
    (LONG_CONVERSIONS, "fc{tid,tidz,fid}{,.}"),
    (
        ALTIVEC,
        "{l,st}v{ebx,ehx,ewx,x,xl} lvs{l,r} m{f,t}vscr dst{,st}{,t} dss{,all} \
         v{add,sub}{ubm,uhm,uwm,ubs,uhs,uws,sbs,shs,sws,cuw,fp} v{avg,max,min}{s,u}{b,h,w} \
         v{max,min,madd,nmsub,re,rsqrte,expte,loge}fp vrfi{n,z,p,m} vcf{u,s}x vct{u,s}xs \
         v{and,andc,or,nor,xor,mr,not,sel,perm,sldoi} v{rl,sl,sr,sra}{b,h,w} vs{l,r}{,o} \
         vcmp{equ,gtu,gts}{b,h,w}{,.} vcmp{eq,ge,gt,b}fp{,.} vmrg{h,l}{b,h,w} vsplt{,is}{b,h,w} \
         vmul{e,o}{s,u}{b,h} vmh{,r}addshs vmladduhm vmsum{ubm,mbm,uhm,uhs,shm,shs} \
         vsum{4ubs,4sbs,4shs,2sws,sws} vpk{uhum,uwum,uhus,uwus,shus,swus,shss,swss,px} \
         vupk{h,l}{sb,sh,px}",
    ),
    (VECTOR_SAVE, "m{f,t}vrsave"),
    (ALLOCATE_BLOCK, "dcba"),
    (TOUCH_CODE, "icbt"),
    (SELECT, "isel{,lt,gt,eq}"),
    (BOOK_E, "mbar"),
    (
        HALFWORD_PRODUCTS,
        "mul{c,h,l}hw{,u}{,.} mac{c,h,l}hw{,s}{,u}{,o}{,.} nmac{c,h,l}hw{,s}{,o}{,.} dlmzb{,.}",
    ),
    // objdump shows some of these as the AltiVec instructions that share their encodings.
    (
        SPE,
        "brinc ev{addw,addiw,subfw,subifw,subw,subiw,abs,neg,extsb,extsh,rndw,cntlzw,cntlsw,sel} \
         ev{and,andc,xor,mr,or,not,nor,eqv,orc,nand} evsrw{,i}{u,s} ev{slw,rlw}{,i} evsplat{,f}i \
         evmerge{hi,lo,hilo,lohi} evcmp{gtu,gts,ltu,lts,eq} evdivw{s,u} evmra \
         evl{dd,dw,dh,hhesplat,hhousplat,hhossplat,whe,whou,whos,wwsplat,whsplat}{,x} \
         evst{dd,dw,dh,whe,who,wwe,wwo}{,x} ev{add,subf}{us,ss,um,sm}iaaw \
         evmh{e,o}{ssf,smf,smi,umi}{,a,aaw,anw} evmh{e,o}{ssi,usi}{aaw,anw} \
         evmh{e,o}g{smf,smi,umi}{aa,an} evmwh{ssf,smf,smi,umi}{,a} evmwlumi{,a} \
         evmwl{ssi,usi,smi,umi}{aaw,anw} evmw{ssf,smf,smi,umi}{,a,aa,an} \
         e{,v}fs{add,sub,abs,nabs,neg,mul,div} e{,v}fs{cmp,tst}{gt,lt,eq} \
         e{,v}fsc{f,t}{u,s}{i,f} e{,v}fsct{u,s}iz",
    ),
    (
        SPE_DOUBLES,
        "efd{add,sub,abs,nabs,neg,mul,div,cfs} efd{cmp,tst}{gt,lt,eq} efdc{f,t}{u,s}{i,f} \
         efdct{u,s}iz efscfd",
    ),
    (ONE_FIELD, "mfocrf"),
    (LONG_BLOCK, "dcbzl"),
    (POWER4, "ptesync"),
    (BYTE_COUNTS, "popcntb"),
    (ESTIMATES, "fre{,.} frsqrtes{,.}"),
    (ROUNDING, "fri{n,z,p,m}{,.}"),
    (BYTE_COMPARISON, "cmpb prtyw"),
    (SIGN_COPY, "fcpsgn{,.} lfiwax"),
    (
        POWER6,
        "dcbfl d{add,sub,mul,div,qua,quai,rrnd,rintx,rintn,scli,scri}{,q}{,.} \
         d{ctfix,dedpd,enbcd,xex,iex}{,q}{,.} d{cmpo,cmpu,tstex,tstdc,tstdg,tstsf}{,q} \
         d{ctdp,ctqpq,rsp,rdpq,cffixq}{,.}",
    ),
    (FLOAT_PAIRS, "{l,st}fdp{,x}"),
    (REVERSED_DOUBLEWORDS, "{ld,std}brx"),
    (BIT_COUNTS, "popcnt{w,d} bpermd"),
    (
        POWER7,
        "div{w,d}e{,u}{,o}{,.} addg6s cdtbcd cbcdtd dcffix{,.} lfiwzx ft{div,sqrt} \
         fcfid{s,u,us}{,.} fcti{w,d}u{,z}{,.} m{f,t}{ppr,ppr32,uamr} mfusprg3",
    ),
    (
        VSX,
        "{l,st}x{sdx,vd2x,vw4x} lxvdsx xxl{and,andc,or,nor,xor,not} \
         xx{mr,sel,sldwi,permdi,swapd,spltd,spltw} xxmrg{h,l}{w,d} xvmov{s,d}p \
         xs{add,sub,mul,div,sqrt,re,rsqrte,tdiv,tsqrt,max,min,abs,nabs,neg,cpsgn,cmpu,cmpo}dp \
         xv{add,sub,mul,div,sqrt,re,rsqrte,tdiv,tsqrt,max,min,abs,nabs,neg,cpsgn}{s,d}p \
         xs{,n}m{add,sub}{a,m}dp xv{,n}m{add,sub}{a,m}{s,d}p xvcmp{eq,gt,ge}{s,d}p{,.} \
         x{srd,vrd,vrs}pi{,c,m,p,z} x{s,v}cv{dpsp,spdp} xscvdp{s,u}x{d,w}s xscv{s,u}xddp \
         xvcv{s,d}p{s,u}x{d,w}s xvcv{s,u}x{d,w}{s,d}p",
    ),
    (CELL, "{l,st}v{l,r}x{,l}"),
    (NARROW_RESERVATIONS, "l{b,h}arx st{b,h}cx."),
    (
        POWER8,
        "lq stq lqarx stqcx. m{f,t}{tar,udscr} fmrg{e,o}w hash{st,chk} \
         mf{vsr,fpr,vr}{d,wz} mt{vsr,fpr,vr}{d,wa,wz} lxsiw{a,z}x stxsiwx {l,st}xsspx \
         xs{add,sub,mul,div,sqrt,re,rsqrte,r}sp xs{,n}m{add,sub}{a,m}sp xscv{s,u}xdsp \
         xscv{dpsp,spdp}n xxl{orc,nand,eqv} v{orc,nand,eqv} v{add,sub}{udm,uqm,cuq,euqm,ecuq} \
         v{max,min}{s,u}d v{rl,sl,sr,sra}d vcmp{equ,gtu,gts}d{,.} vmul{e,o}{s,u}w vmuluwm \
         v{clz,popcnt,pmsum}{b,h,w,d} vpk{udum,udus,sdus,sdss} vupk{h,l}sw vmrg{e,o}w \
         v{,n}cipher{,last} vsbox vshasigma{w,d} vpermxor vgbbd vbpermq bcd{add,sub}.",
    ),
    (
        TRANSACTIONS,
        "t{begin,end,endall,abort,abortwc,abortwci,abortdc,abortdci,sr,suspend,resume}. tcheck \
         mt{tfhar,tfiar,texasr,texasru}",
    ),
    (
        POWER9,
        "{l,st}{w,d}at mod{s,u}{w,d} cnttz{w,d}{,.} madd{ld,hd,hdu} extswsli{,.} setb darn addex \
         addpcis lnia cmp{rb,eqb} mcrxrx scv wait copy paste. cpabort dcbflp dtstsfi{,q} \
         mffs{ce,cdrn,cdrni,crn,crni,l} mfvsrld mtvsr{dd,ws} \
         {l,st}x{v,vx,vl,vll,vb16x,vh8x,sd,ssp} lxvwsx lxsi{b,h}zx stxsi{b,h}x \
         xx{perm,permr,spltib,extractuw,insertw} xxbr{h,w,d,q} xscmp{eq,gt,ge,exp}dp \
         xs{max,min}{c,j}dp xststdc{s,d,q}p xvtstdc{s,d}p xs{iexp,xexp,xsig}{d,q}p \
         xv{iexp,xexp,xsig}{s,d}p xscv{hpdp,dphp} xvcv{hpsp,sphp} \
         xs{add,sub,mul,div,sqrt,madd,msub,nmadd,nmsub}qp{,o} xsrqp{i,ix,xp} \
         xs{abs,nabs,neg,cpsgn,cmpo,cmpu,cmpexp}qp xscvqp{swz,uwz,sdz,udz,dp,dpo} xscv{sd,ud,dp}qp \
         vabsdu{b,h,w} vcmpne{,z}{b,h,w}{,.} vctz{b,h,w,d} vc{l,t}zlsbb vneg{w,d} vprtyb{w,d,q} \
         vexts{b2w,h2w,b2d,h2d,w2d} vextract{ub,uh,uw,d} vinsert{b,h,w,d} vextu{b,h,w}{l,r}x \
         vrl{w,d}{mi,nm} vs{l,r}v vpermr vbpermd vmsumudm vmul10{,e}{,c}uq \
         bcd{cpsgn,setsgn,s,us,sr,trunc,utrunc,cfn,cfz,cfsq,ctn,ctz,ctsq}.",
    ),
    (
        POWER10,
        "p{addi,li,la,nop} pl{bz,hz,ha,wz,wa,d,q} pst{b,h,w,d,q} p{l,st}{fs,fd,xsd,xssp,xv,xvp} \
         br{h,w,d} set{,n}bc{,r} {,v}{cfuged,pdepd,pextd} cnt{l,t}zdm vc{l,t}zdm \
         p{h,l}wsync st{,ci,nci}sync dcb{f,st}ps waitrsv pause_short dc{f,t}fixqq \
         {l,st}xvp{,x} {l,st}xvr{b,h,w,d}x lxvkq xxsplti{w,dp,32dx} xxblendv{b,h,w,d} xxpermx \
         xxeval xxgenpcv{b,h,w,d}m xvtlsbb xvcv{bf16spn,spbf16} xscmp{eq,ge,gt}qp xs{max,min}cqp \
         xscvqp{s,u}qz xscv{s,u}qqp {,dm}xxm{f,t}acc {xx,dm}setaccz \
         {,pm}{,dm}xv{f16ger2,bf16ger2,f32ger,f64ger}{,pp,pn,np,nn} \
         {,pm}{,dm}xv{i4ger8,i8ger4,i16ger2,i16ger2s}{,pp} {,pm}{,dm}xvi8ger4spp \
         v{div,dive,mod}{s,u}{w,d,q} vmul{e,o}{s,u}d vmulh{s,u}{w,d} vmulld vmsumcud \
         v{rl,sl,sr,sra}q vrlq{mi,nm} vcmp{s,u}q vcmp{equ,gtu,gts}q{,.} vextsd2q vgnb vclr{l,r}b \
         vs{l,r}dbi vstri{b,h}{l,r}{,.} vins{w,d} vins{b,h,w,d}{l,r}x vins{b,h,w}v{l,r}x \
         vextd{ub,uh,uw,d}v{l,r}x v{expand,extract}{b,h,w,d,q}m vcntmb{b,h,w,d} \
         mtvsr{b,h,w,d,q}m mtvsrbmi",
    ),
];
