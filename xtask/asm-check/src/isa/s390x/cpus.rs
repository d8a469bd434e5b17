//! What each CPU lets a program run. Principles of Operation, "Facility Indications" in chapter 4,
//! and appendix B.

use std::sync::LazyLock;

use crate::isa::cpu::Mnemonics;
use crate::isa::operands::{offset_and_base, split};
use crate::isa::{Cpu, Extension, Instruction, number};

const Z900: Extension = Extension("z/Architecture");
const Z990: Extension = Extension("the z990 or later");
const Z9_109: Extension = Extension("the z9-109 or later");
const Z9_EC: Extension = Extension("the z9 EC or later");
const Z10: Extension = Extension("the z10 or later");
const Z196: Extension = Extension("the z196 or later");
const ZEC12: Extension = Extension("the zEC12 or later");
const Z13: Extension = Extension("the z13 or later");
const Z14: Extension = Extension("the z14 or later");
const Z15: Extension = Extension("the z15 or later");
const Z16: Extension = Extension("the z16");

const UP_TO_Z10: &[Extension] = &[Z900, Z990, Z9_109, Z9_EC, Z10];

pub const CPUS: &[Cpu] = &[
    Cpu { names: "z900 arch5", has: &[&[Z900]] },
    Cpu { names: "z990 arch6", has: &[&[Z900, Z990]] },
    Cpu { names: "z9-109", has: &[&[Z900, Z990, Z9_109]] },
    Cpu { names: "z9-ec arch7", has: &[&[Z900, Z990, Z9_109, Z9_EC]] },
    Cpu { names: "z10 arch8", has: &[UP_TO_Z10] },
    Cpu { names: "z196 arch9", has: &[UP_TO_Z10, &[Z196]] },
    Cpu { names: "zEC12 arch10", has: &[UP_TO_Z10, &[Z196, ZEC12]] },
    Cpu { names: "z13 arch11", has: &[UP_TO_Z10, &[Z196, ZEC12, Z13]] },
    Cpu { names: "z14 arch12", has: &[UP_TO_Z10, &[Z196, ZEC12, Z13, Z14]] },
    Cpu { names: "z15 arch13", has: &[UP_TO_Z10, &[Z196, ZEC12, Z13, Z14, Z15]] },
    Cpu { names: "z16 arch14", has: &[UP_TO_Z10, &[Z196, ZEC12, Z13, Z14, Z15, Z16]] },
];

/// A `?` stands for any condition's suffix, or none.
const GENERAL: &[(Extension, &str)] = &[
    (
        Z900,
        "j{,g}? b?{,r} nop{,r} j{,g}nop ba{l,s}{,r} bassm bsm bras{,l} bct{,g}{,r} brct{,g} \
         bx{h,le}{,g} brx{h,hg,le,lg} {a,al,alc,s,sl,slb,c,cl,n,o,x,ms}{,g}{,r} \
         {a,al,s,sl,c,cl,ms}gf{,r} {a,s,c,m}h {a,c,m,l}{,g}hi {m,d}{,r} {ml,dl}{,g}{,r} \
         dsg{,f}{,r} {ii,lli,ni,oi,tm}{hh,hl,lh,ll} {n,o,x,cl,mv}{c,i} tm \
         l{,g,gf,lgf,lgt}{,r} l{,g}h llg{c,h} l{t,c,p,n}{,g,gf}r la larl lae {l,st}{m,mg,mh,am} \
         lmd lrv{,g}{,r} lrvh strv{,g,h} st{,c,h,g} ic {ic,stc,cl}m{,h} s{l,r}{l,a}{,g} \
         s{l,r}d{l,a} rll{,g} cs{,g} cds{,g} ts lpq stpq plo ex svc mc ipm spm ear sar cpya epsw \
         tam sam{24,31,64} stck{,e} mv{n,z,o,cin,cl,cle,clu,st} cl{cl,cle,st} srst cuse cksm \
         cmpsc cfc upt tr{,t,e,oo,ot,to,tt} cu{utf,tfu} cv{b,d}{,g} pack pk{a,u} unpk{,a,u} \
         {a,s,m,d,c,za,sr,t}p ed{,mk}",
    ),
    (
        Z990,
        "{a,ah,al,s,sh,sl,c,ch,cl,cli,clm,n,ni,o,oi,x,xi,ms,cs,cds,cvb,cvd,ic,icm,mvi,tm}y \
         l{,a,am,h,m}y st{,am,c,cm,h,m}y l{,g}b clclu k{m,mc,imd,lmd,mac}",
    ),
    (
        Z9_109,
        "{a,al,c,cl,sl}{,g}fi lgfi {ii,lli,ni,oi,xi}{hf,lf} lt{,g} l{,g}{b,h}r ll{c,h}{,r} \
         llg{c,h}r flogr stckf stfle cu{12,14,21,24,41,42} srstu trtr ptff",
    ),
    (Z9_EC, "csst ectg"),
    (
        Z10,
        "a{,l}{,g}si c{,l}{,g}{r,i}{b,j}? c{,l}{,g}rt? c{i,gi,lfi,lgi}t? c{h,hh,gh}si \
         cl{f,g,h}hsi cgh {c,cl,l}{,g,gf,h,gh}rl ll{gf,h,gh}rl st{,g,h}rl mv{h,hh,gh}i ltgf laey \
         m{f,h}y ms{,g}fi pfd{,rl} r{i,n,o,x}sbg risbgz exrl ecag trt{,r}e",
    ),
    (
        Z196,
        "la{a,al,n,o,x}{,g} lpd{,g} loc{,g}{,r}? stoc{,g}? {a,al,s,sl,n,o,x}{,g}rk a{,g}hik \
         al{,g}hsik s{l,r}{l,a}k popcnt {a,al,s,sl}hh{h,l}r aih alsih{,n} brcth c{,l}h{f,hr,lr} \
         c{,l}ih l{b,h,f,lc,lh}h st{c,h,f}h risb{h,l}g{,z} km{ctr,f,o} pcc",
    ),
    (
        ZEC12,
        "bpp bprp niai ppa cl{,g}t? l{,g,fh,lgf,lgt}at risbgn{,z} tbegin{,c} tend tabort etnd ntstg",
    ),
    (Z13, "loc{hi,ghi,hhi,fh,fhr}? stocfh? lzr{f,g} llzrgf lcbb ppno prno"),
    (Z14, "{a,s,m}gh mg{,rk} ms{,g}{c,rkc} bi? bic kma lgg llgfsg {l,st}gsc"),
    (Z15, "{nc,nn,no,nx,oc}{,g}rk sel{,g,fh}r? mvcrl dfltcc kdsa sortl"),
    (Z16, "nnpa"),
];

/// Hexadecimal and binary, and from the z9 EC decimal.
const FLOATING: &[(Extension, &str)] = &[
    (
        Z900,
        "{l,st}{e,d} l{,z}{e,d,x}r {a,s,d,c,sq}{e,d}{,b}{,r} {a,s,d,c,sq,m}x{,b}r \
         m{d,de,ee,xd}{,b}{,r} {a,s}{u,w}{,r} h{e,d}r k{e,d}b{,r} kxbr m{a,s}{e,d}b{,r} \
         {lt,lc,lp,ln,fi}{e,d,x}{,b}r l{de,xd,xe}{,b}{,r} l{ed,dx,ex}{,b}r di{e,d}br \
         c{e,d,x}{f,g}{,b}r c{f,g}{e,d,x}{,b}r tc{e,d,x}b tb{e,}dr thd{e,}r {e,s,l,st}fpc srnm",
    ),
    (Z990, "{l,st}{e,d}y m{a,s}{e,d}{,r}"),
    (Z9_109, "m{,a}y{,h,l}{,r}"),
    (
        Z9_EC,
        "ldgr lgdr l{c,n,p}dfr cpsdr lfas sfasr srnmt pfpo l{de,dx,ed,xd}tr c{d,x}{g,s,u}tr \
         {a,s,m,d,c,k,ce,cg,cs,cu,ee,es,ie,fi,lt,qa,rr}{d,x}tr s{l,r}{d,x}t td{c,g}{e,d,x}t",
    ),
    (
        Z196,
        "{a,s,m,d,cg}{d,x}tra c{d,x}gtra c{e,d,x}{f,g}bra c{f,g}{e,d,x}bra fi{e,d,x}bra \
         l{ed,dx,ex}bra c{e,d,x}l{f,g}br cl{f,g}{e,d,x}br c{d,x}{f,lf,lg}tr c{f,lf,lg}{d,x}tr srnmb",
    ),
    (ZEC12, "c{d,x}zt cz{d,x}t"),
    (Z13, "c{d,x}pt cp{d,x}t"),
];

/// Only with the sizes that objdump spells out: it prints an operand for one that is reserved.
const VECTOR: &[(Extension, &str)] = &[
    (
        Z13,
        "v{l,st}{,m,l} vl{r,bb,vgp} v{zero,one,gbm,n,nc,no,not,o,x,sel,perm,pdi,cksm,tm,popct} \
         vs{l,ra,rl}{,b} vsldb v{le,lei,ste,lgv,lvg,llez,lrep,rep,repi,gm,mrh,mrl}{b,h,f,g} \
         v{ge,sce}{f,g} v{a,acc,s,scbi}{b,h,f,g,q} v{ac,accc,sbi,sbcbi}q \
         v{avg,ec,mn,mx}{,l}{b,h,f,g} v{clz,ctz,lc,lp,erim,gfm,gfma}{b,h,f,g} \
         ve{rll,sl,sra,srl}{,v}{b,h,f,g} v{ceq,ch,chl}{b,h,f,g}{,s} vm{,a}{,l}{h,e,o}{b,h,f} \
         v{ml,mal,upl}{b,hw,f} v{uph,uplh,upll,seg}{b,h,f} vpk{h,f,g} vpk{s,ls}{h,f,g}{,s} \
         vsum{b,h,gh,gf,qf,qg} v{fae,fee,fene,strc}{,z}{b,h,f}{,s} vistr{b,h,f}{,s} \
         {v,w}f{a,s,m,d,ma,ms,sq,i,lc,ln,lp,pso,tci}db {v,w}fc{e,h,he}db{,s} wf{c,k}db \
         {v,w}c{dg,dlg,gd,lgd}b {v,w}l{de,ed}b",
    ),
    (
        Z14,
        "v{nn,nx,oc,bperm,mslg,llezlf} vpopct{b,h,f,g} v{l,st}rl{,r} \
         {v,w}f{a,s,m,d,ma,ms,sq,i,lc,ln,lp,pso,tci}sb wf{a,s,m,d,ma,ms,sq,i,lc,ln,lp,pso,tci}xb \
         {v,w}f{nma,nms,max,min}{s,d}b wf{nma,nms,max,min}xb {v,w}f{c,k}{e,h,he}sb{,s} \
         {v,w}fk{e,h,he}db{,s} wf{c,k}{e,h,he}xb{,s} wf{c,k}{s,x}b wfl{ld,rx} \
         v{a,s,m,d,r,c,t,ms,sd,sr,li,pso}p vcv{b,d}{,g} v{,u}pkz",
    ),
    // The z14's names for what the z13 has.
    (Z13, "{v,w}fl{ls,rd}"),
    (
        Z15,
        "v{l,st}br{h,f,g,q} v{l,st}{ebr,er}{h,f,g} vlbrrep{h,f,g} vllebrz{h,f,g,e} {l,st}{e,d}rv \
         vs{l,r}d vstrs{,z}{b,h,f} {v,w}c{ef,elf,fe,lfe}b",
    ),
    (Z16, "vc{fn,nf,rnf,lfnh,lfnl,lzdp,sph} vsch{,s,d,x}p vscshp vsrpr vpkzr vupkz{h,l}"),
];

static MNEMONICS: LazyLock<Mnemonics> = LazyLock::new(|| {
    let conditions = "{,o,h,nle,l,nhe,lh,ne,e,nlh,he,nl,le,nh,no}";
    let lists = GENERAL.iter().chain(FLOATING).chain(VECTOR);
    let lists: Vec<_> =
        lists.map(|(level, list)| (*level, list.replace('?', conditions))).collect();
    Mnemonics::new(&lists.iter().map(|(level, list)| (*level, &**list)).collect::<Vec<_>>())
});

pub fn needs(instruction: &Instruction) -> Option<Vec<Extension>> {
    let (mnemonic, operands) = instruction.parts();
    let operands = split(operands);
    let own = match (mnemonic, &operands[..]) {
        // Earlier CPUs run `bcr 14,0`, but as no barrier.
        ("bnor", ["%r0"]) => Z196,
        ("troo" | "trot" | "trto" | "trtt", [_, _, _]) => Z9_109,
        _ if super::is_trap(instruction) => Z900,
        ("popcnt", [_, _, _]) => Z15,
        _ => MNEMONICS.get(mnemonic)?,
    };
    // On the z900 no displacement has more than 12 bits. A bare number may be an immediate.
    let is_six_bytes_with_address = matches!(instruction.encoding.first(), Some(0xe3 | 0xeb));
    let displacement = |operand: &&str| match offset_and_base(operand) {
        Some((offset, _)) => Some(offset),
        None => number(operand).filter(|_| is_six_bytes_with_address),
    };
    let is_long = operands.iter().filter_map(displacement).any(|far| !(0..4096).contains(&far));
    Some([own].into_iter().chain(is_long.then_some(Z990)).collect())
}

#[cfg(test)]
mod tests {
    use crate::isa::{Instruction, InstructionSet, Spelling};

    fn oldest_with(text: &str) -> Option<&'static str> {
        let (set, instruction) =
            (InstructionSet::S390x, Instruction::written(text, &Spelling::PLAIN));
        set.cpus().iter().find(|cpu| set.lack(cpu, &instruction).is_none())?.names().next()
    }

    #[test]
    fn each_instruction_starts_with_the_cpu_that_brought_it() {
        for (cpu, mnemonics) in [
            ("z900", "cs csg cds cdsg ts"),
            ("z10", "asi risbgz cijne"),
            ("z196", "laa laalg lang lao laxg loce locgrne stoc stocgh ark slgrk xgrk ahik"),
            ("z196", "alghsik sllk srak popcnt"),
            ("zEC12", "risbgn niai ppa"),
            ("z13", "vl vzero locghie"),
        ] {
            for mnemonic in mnemonics.split(' ') {
                assert_eq!(oldest_with(mnemonic), Some(cpu), "{mnemonic}");
            }
        }
        assert_eq!(oldest_with("lpswe 0(%r1)"), None);
    }

    #[test]
    fn operands_can_ask_for_a_later_cpu() {
        for (text, cpu) in [
            ("br %r0", "z900"),
            ("bnor %r14", "z900"),
            ("bnor %r0", "z196"),
            ("lg %r1,4095(%r2)", "z900"),
            ("lg %r1,4096(%r2)", "z990"),
            ("lg %r1,-8(%r2)", "z990"),
            ("popcnt %r1,%r2,8", "z15"),
        ] {
            assert_eq!(oldest_with(text), Some(cpu), "{text}");
        }
    }
}
