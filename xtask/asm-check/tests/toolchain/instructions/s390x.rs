//! For z/Architecture. `%r0` to `%r5`, `%f0`, `%v16` and the 64 bytes at `160(%r15)` count.

use asm_check::InstructionSet;

use super::Snippets;

pub const SNIPPETS: Snippets = Snippets {
    set: InstructionSet::S390x,
    option: "-march=arch14",
    before: "aghi %r15,-304; stmg %r2,%r4,160(%r15); stmg %r2,%r4,184(%r15); \
        stmg %r3,%r4,208(%r15); lgr %r0,%r3; lgr %r1,%r4; xgrk %r5,%r2,%r4; ldgr %f0,%r4; \
        ldgr %f2,%r3; vlvgp %v16,%r2,%r3; vlvgp %v17,%r4,%r5; tmll %r5,3",
    after: "jg digest",
    shared: "digest: stmg %r0,%r5,224(%r15); std %f0,272(%r15); vst %v16,280(%r15); \
        lghi %r2,0; ipm %r2; lghi %r1,0; lghi %r0,17; \
        1: msgfi %r2,1103515245; rllg %r2,%r2,29; ag %r2,160(%r1,%r15); la %r1,8(%r1); \
        brctg %r0,1b; aghi %r15,304; \
        .globl reset; reset: br %r14; \
        .data; .balign 8; constant: .quad 0x8182838485868788",
    compared: "
        {a,al,alc,s,sl,slb,c,cl,n,o,x,ms,l,lt,lc,lp,ln,lrv}{,g}r %r2,%r3
        {a,al,s,sl,c,cl,ms,l,ll,lt,lc,lp,ln}gfr %r2,%r3
        {lb,lgb,lh,lgh,llc,llgc,llh,llgh,llgt}r %r2,%r3
        {a,al,s,sl,n,o,x,nc,oc,nn,no,nx}{,g}rk %r2,%r3,%r4
        ms{,g}rkc %r2,%r3,%r4
        {a,al,s,sl}hh{h,l}r %r2,%r3,%r4
        c{,l}h{h,l}r %r2,%r3
        {a,al,alc,s,sl,slb,c,cl,n,o,x,ms,l,lt,lrv,st,strv}{,g} %r2,168(%r15)
        {a,al,s,sl,c,cl,ms,l,ll,lt}gf %r2,172(%r15)
        {a,s,c,m,l,st}{h,hy} %r2,174(%r15)
        {agh,sgh,mgh,cgh,lgh,llh,llgh,lrvh,strvh,lb,lgb,llc,llgc,ic,stc} %r2,174(%r15)
        {lfh,lhh,llhh,lbh,llch,stfh,sthh,stch,chf,clhf,llgt,lzrf,lzrg,llzrgf,msc,msgc} %r2,168(%r15)
        {c,cl,l}{,g,gf,h,gh}rl %r2,constant
        ll{gf,h,gh}rl %r2,constant
        {a,c,m,l}{,g}hi %r2,{-1,32767}
        {afi,agfi,cfi,cgfi,msfi,msgfi,lgfi,aih,alsih,cih} %r2,{-2147483648,1}
        {al,sl,cl}{,g}fi %r2,{4294967295,1}
        {ahik,aghik,alhsik,alghsik} %r2,%r3,{-1,1}
        {ii,lli,ni,oi,tm}{hh,hl,lh,ll} %r2,0x8001
        {ii,lli,ni,oi,xi}{hf,lf} %r2,0x80000001
        {asi,agsi,alsi,algsi,mvhhi,mvhi,mvghi,chhsi,chsi,cghsi} 168(%r15),{-1,1}
        cl{hh,fh,gh}si 168(%r15),65535
        {ni,oi,xi,tm,cli,mvi}{,y} 175(%r15),0x81
        {sll,srl,sla,sra,sldl,srdl,srda} %r2,{1,0(%r4)}
        {sllk,srlk,slak,srak,rll,sllg,srlg,slag,srag,rllg} %r2,%r3,{1,0(%r4)}
        {risbg,risbgn,rnsbg,rosbg,rxsbg} %r2,%r3,{5,60},40,{0,17}
        risbg{,n} %r2,%r3,{5,60},128+40,17
        risb{h,l}g %r2,%r3,{5,30},{20,128+20},49
        {flogr,popcnt} %r2,%r3
        popcnt %r2,%r3,8
        {mr,mlr,mlgr} %r2,%r4
        mgrk %r2,%r4,%r5
        {m,mfy,ml,mlg,mg} %r2,176(%r15)
        nill %r4,0xfffd; oill %r4,1; {dsgr,dsgfr} %r2,%r4
        lghi %r2,0; oill %r4,1; {dlr,dlgr} %r2,%r4
        srda %r2,32; nill %r4,0xfffd; oill %r4,1; dr %r2,%r4
        {icm,icmh,stcm,stcmh,clm,clmh} %r2,{1,6,11,15},173(%r15)
        {lm,lmh,lmg,stm,stmg} %r1,%r3,168(%r15)
        {loc,locg,locfh,stoc,stocg,stocfh}{e,nle} %r2,168(%r15)
        loc{r,gr,fhr}{o,h,nle,l,nhe,lh,ne,e,nlh,he,nl,le,nh,no} %r2,%r1
        loc{hi,ghi,hhi}{h,ne} %r2,-5
        sel{r,gr,fhr}{l,no} %r2,%r3,%r4
        ts {160,167}(%r15)
        {cs,csy,csg} %r2,%r4,{160,168}(%r15)
        cds %r2,%r4,160(%r15)
        lm %r2,%r3,160(%r15); cds %r2,%r4,160(%r15)
        la{a,al,n,o,x}{,g} %r3,{%r3,%r4},160(%r15)
        {mvc,clc,nc,oc,xc} {160,161,163,169,184}({1,7,19},%r15),160(%r15)
        {mvc,xc} 160(19,%r15),163(%r15)
        {j,jg}{o,h,l,e,nhe,le} 1f; lghi %r0,7; 1:
        larl %r1,1f; b{e,nh}r %r1; lghi %r0,7; 1: lghi %r1,0
        larl %r1,1f; b{,e} 0(%r1); lghi %r0,7; 1: lghi %r1,0
        larl %r1,1f; stg %r1,296(%r15); bi{,e} 296(%r15); lghi %r0,7; 1: lghi %r1,0
        c{,l}{,g}rj{e,h,l,ne,nh,nl} %r2,%r3,1f; lghi %r0,7; 1:
        c{,g}ij{h,ne} %r2,-1,1f; lghi %r0,7; 1:
        cl{,g}ij{h,ne} %r2,255,1f; lghi %r0,7; 1:
        brct{,g,h} %r2,1f; lghi %r0,7; 1:
        bct{,g}r %r2,0
        brx{h,hg,le,lg} %r2,{%r3,%r4},1f; lghi %r0,7; 1:
        bras %r1,1f; .long 0x12345678; 1: llgf %r1,0(%r1)
        basr %r1,0; 1: larl %r3,1b; sgr %r1,%r3; lghi %r3,0
        bcr {7,14,15},0; pfd 1,0; niai 4,0
        c{,l}{,g}rtne %r2,%r2
        svc 158
        lghi %r1,158; svc 0
        {ld,le,lde,std,ste} %f0,168(%r15)
        {ldr,ler} %f0,%f2
        lz{d,e}r %f0
        lgdr %r2,%f2
        {vl,vst,vlrepb,vlreph,vlrepf,vlrepg} %v16,176(%r15)
        {vlm,vstm} %v16,%v17,168(%r15)
        v{le,ste}{b,h,f,g} %v16,176(%r15),1
        vlei{b,h,f,g} %v16,-2,1
        vlvg{b,h,f,g} %v16,%r4,1
        vlgv{b,h,f,g} %r2,%v17,1
        vrep{b,h,f,g} %v16,%v17,1
        {vrepib,vrepih,vrepif,vrepig,vgbm} %v16,0x71
        vgbm %v16,0x8180
        {vzero,vone} %v16
        vlr {%v0,%v16},%v17
        {vn,vo,vx} %v16,%v16,%v17
    ",
    // QEMU 7.2 stores the result of a mere test, and zeros for `stmh`.
    equivalent: &[
        (
            "r{n,o,x}sbg %r2,%r3,128+5,40,17",
            "lgr %r1,%r2; r{n,o,x}sbg %r1,%r3,5,40,17; lgr %r1,%r4",
        ),
        ("stmh %r2,%r3,168(%r15)", "stfh %r2,168(%r15); stfh %r3,172(%r15)"),
    ],
    stopping: &[
        (".short 0; lgr %r2,%r1", "stops the program"),
        ("j .+2", "stops the program"),
        ("cr %r2,%r3; jl .+2", "stops the program"),
        ("c{,l}{,g}rtl %r2,%r3", "stops the program"),
        ("lat %r2,160(%r15)", "stops the program"),
        ("{cs,laa} %r2,%r3,162(%r15)", "aligned"),
        ("{csg,laag} %r2,%r3,164(%r15)", "aligned"),
        ("cds %r2,%r4,164(%r15)", "aligned"),
        ("lgrl %r2,constant+4", "aligned"),
        // cds %r3,%r4,160(%r15)
        (".long 0xbb34f0a0", "even"),
        // The function that is called may use the first 160 bytes.
        (
            "stg %r14,112(%r15); brasl %r14,sched_yield; lg %r14,112(%r15); br %r14",
            "a call destroyed",
        ),
        ("lghi %r4,0; dsgr %r2,%r4", "division by zero"),
        ("lghi %r4,1; dlgr %r2,%r4", "does not fit"),
    ],
};
