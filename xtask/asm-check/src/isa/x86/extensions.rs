//! The extensions, and the mnemonics of each as objdump spells them. Intel SDM, volume 2, and
//! AMD's APM, volumes 3 to 5. What only a kernel may run is in none of them.

use crate::isa::Extension;

pub const I386: Extension = Extension("the 80386");
pub const I486: Extension = Extension("the 80486");
pub const PENTIUM: Extension = Extension("the Pentium");
pub const X87: Extension = Extension("the x87");
pub const CMOV: Extension = Extension("CMOV");
pub const LONG_NOP: Extension = Extension("the Pentium Pro's long no-ops");
pub const FXSR: Extension = Extension("FXSR");
pub const MMX: Extension = Extension("MMX");
/// The part of SSE that has no `%xmm`, which the Athlon had first.
pub const MMX_EXTENDED: Extension = Extension("SSE, or AMD's extended MMX");
pub const AMD_3DNOW: Extension = Extension("3DNow!");
pub const AMD_3DNOW_EXTENDED: Extension = Extension("extended 3DNow!");
/// A CPU that runs it as a no-op has it.
pub const PREFETCHW: Extension = Extension("PREFETCHW");
pub const SSE: Extension = Extension("SSE");
pub const SSE2: Extension = Extension("SSE2");
pub const SSE3: Extension = Extension("SSE3");
pub const SSSE3: Extension = Extension("SSSE3");
pub const SSE4_1: Extension = Extension("SSE4.1");
pub const SSE4_2: Extension = Extension("SSE4.2");
pub const SSE4A: Extension = Extension("SSE4a");
pub const CX16: Extension = Extension("CMPXCHG16B");
pub const LAHF: Extension = Extension("LAHF and SAHF in 64-bit mode");
pub const POPCNT: Extension = Extension("POPCNT");
pub const LZCNT: Extension = Extension("LZCNT");
pub const MOVBE: Extension = Extension("MOVBE");
pub const RDTSCP: Extension = Extension("RDTSCP");
pub const AES: Extension = Extension("AES");
pub const PCLMUL: Extension = Extension("PCLMULQDQ");
pub const SHA: Extension = Extension("SHA");
pub const GFNI: Extension = Extension("GFNI");
pub const XSAVE: Extension = Extension("XSAVE");
pub const XSAVEOPT: Extension = Extension("XSAVEOPT");
pub const XSAVEC: Extension = Extension("XSAVEC");
pub const FSGSBASE: Extension = Extension("FSGSBASE");
pub const RDRAND: Extension = Extension("RDRAND");
pub const RDSEED: Extension = Extension("RDSEED");
pub const RDPID: Extension = Extension("RDPID");
pub const BMI1: Extension = Extension("BMI1");
pub const BMI2: Extension = Extension("BMI2");
pub const TBM: Extension = Extension("TBM");
pub const ADX: Extension = Extension("ADX");
/// No CPU can be counted on for it: microcode has turned it off on most.
pub const RTM: Extension = Extension("RTM");
pub const CLFLUSHOPT: Extension = Extension("CLFLUSHOPT");
pub const CLWB: Extension = Extension("CLWB");
pub const CLZERO: Extension = Extension("CLZERO");
pub const PKU: Extension = Extension("PKU");
pub const MWAITX: Extension = Extension("MWAITX");
pub const WAITPKG: Extension = Extension("WAITPKG");
pub const SERIALIZE: Extension = Extension("SERIALIZE");
pub const MOVDIR: Extension = Extension("MOVDIRI and MOVDIR64B");
pub const AMX: Extension = Extension("AMX");
pub const AVX: Extension = Extension("AVX");
pub const AVX2: Extension = Extension("AVX2");
pub const AVX_VNNI: Extension = Extension("AVX-VNNI");
pub const F16C: Extension = Extension("F16C");
pub const FMA: Extension = Extension("FMA");
pub const FMA4: Extension = Extension("FMA4");
pub const XOP: Extension = Extension("XOP");
pub const VAES: Extension = Extension("VAES");
pub const VPCLMUL: Extension = Extension("VPCLMULQDQ");
/// F, CD, BW, DQ and VL, which only the Xeon Phi had apart.
pub const AVX512: Extension = Extension("AVX-512");
pub const AVX512_IFMA: Extension = Extension("AVX512-IFMA");
pub const AVX512_VBMI: Extension = Extension("AVX512-VBMI");
pub const AVX512_VBMI2: Extension = Extension("AVX512-VBMI2");
pub const AVX512_VNNI: Extension = Extension("AVX512-VNNI");
pub const AVX512_BITALG: Extension = Extension("AVX512-BITALG");
pub const AVX512_VPOPCNTDQ: Extension = Extension("AVX512-VPOPCNTDQ");
pub const AVX512_VP2INTERSECT: Extension = Extension("AVX512-VP2INTERSECT");
pub const AVX512_BF16: Extension = Extension("AVX512-BF16");
pub const AVX512_FP16: Extension = Extension("AVX512-FP16");

/// Those that have no form in a vector encoding.
pub const GENERAL: &[(Extension, &str)] = &[
    (
        I386,
        "{adc,add,and,cmp,dec,div,idiv,imul,inc,mov,mul,neg,not,or,sbb,sub,test,xchg,xor}{,b,w,l,q}
        {rcl,rcr,rol,ror,sal,sar,shl,shr}{,b,w,l,q} {bt,btc,btr,bts,push,pop,lea}{,w,l,q}
        {cmps,lods,movs,scas,stos}{,b,w,l,q} mov{s,z}{b,w}{w,l,q} movslq movsxd movabs
        {j,set}{a,ae,b,be,e,g,ge,l,le,ne,no,np,ns,o,p,s} j{,e,r}cxz loop{,e,ne}{,w,l}
        {call,jmp,ret,lcall,ljmp,lret,iret,enter,leave,pusha,popa,pushf,popf}{,w} {iret,lret}q
        bsf bsr shld shrd cbtw cwtl cltq cwtd cltd cqto clc stc cmc cld std lahf sahf xlat nop
        aaa aad aam aas daa das arpl bound lar lsl verr verw l{d,e,f,g,s}s int into syscall",
    ),
    // The first two are `rep nop` and `rep bsf`. The rest are meant to trap.
    (I386, "pause tzcnt int1 int3 hlt ud0 ud1 ud2"),
    (I486, "bswap {cmpxchg,xadd}{,b,w,l,q}"),
    (PENTIUM, "cmpxchg8b cpuid rdtsc"),
    (
        X87,
        "f{add,mul,sub,subr,div,divr}{,p,s,l} fi{add,mul,sub,subr,div,divr,com,comp}{s,l}
        fcom{,p}{,s,l} fcompp fucom{,p,pp} fld{,s,l,t,1,z,pi,l2e,l2t,lg2,ln2,cw} fst{,s,l}
        fstp{,s,l,t} fild{s,l,ll} fist{s,l} fistp{s,l,ll} fbld fbstp f{,n}{clex,init,stcw,stsw}
        f{,n}{save,stenv}{,s} {fldenv,frstor}{,s} f2xm1 fabs fchs fcos fdecstp fincstp ffree{,p}
        fnop fpatan fprem{,1} fptan frndint fscale fsin fsincos fsqrt ftst fwait fxam fxch fxtract
        fyl2x{,p1}",
    ),
    (CMOV, "cmov{a,ae,b,be,e,g,ge,l,le,ne,no,np,ns,o,p,s} fcmov{,n}{b,be,e,u} f{,u}comi{,p}"),
    // Later extensions took their hints from among these.
    (
        LONG_NOP,
        "nop{w,l,q} endbr{32,64} rdssp{d,q} cldemote prefetchit{0,1} bnd{cl,cn,cu,ldx,mk,mov,stx}",
    ),
    (FXSR, "fx{save,rstor}{,64}"),
    (MMX, "emms"),
    (MMX_EXTENDED, "maskmovq movntq pshufw sfence prefetch{nta,t0,t1,t2}"),
    (
        AMD_3DNOW,
        "femms pavgusb pf2id pi2fd pmulhrw
        pf{acc,add,cmpeq,cmpge,cmpgt,max,min,mul,rcp,rcpit1,rcpit2,rsqit1,rsqrt,sub,subr}",
    ),
    (AMD_3DNOW_EXTENDED, "pf2iw pi2fw pfnacc pfpnacc pswapd"),
    (PREFETCHW, "prefetch{,w}"),
    (SSE, "cvtpi2ps cvt{,t}ps2pi"),
    (SSE2, "clflush lfence mfence movnti cvtpi2pd cvt{,t}pd2pi movdq2q movq2dq"),
    (SSE3, "fisttp{s,l,ll}"),
    (SSE4_2, "crc32{,b,w,l,q}"),
    (SSE4A, "extrq insertq movnts{s,d}"),
    (CX16, "cmpxchg16b"),
    (POPCNT, "popcnt"),
    (LZCNT, "lzcnt"),
    (MOVBE, "movbe"),
    (RDTSCP, "rdtscp"),
    (SHA, "sha1{msg1,msg2,nexte,rnds4} sha256{msg1,msg2,rnds2}"),
    (XSAVE, "xgetbv x{save,rstor}{,64}"),
    (XSAVEOPT, "xsaveopt{,64}"),
    (XSAVEC, "xsavec{,64}"),
    (FSGSBASE, "{rd,wr}{f,g}sbase"),
    (RDRAND, "rdrand"),
    (RDSEED, "rdseed"),
    (RDPID, "rdpid"),
    (BMI1, "andn bextr bls{i,msk,r}"),
    (BMI2, "bzhi mulx pdep pext {ror,sar,shl,shr}x"),
    (TBM, "blc{fill,i,ic,msk,s} bls{fill,ic} t1mskc tzmsk"),
    (ADX, "adcx adox"),
    (RTM, "xabort xbegin xend xtest"),
    (CLFLUSHOPT, "clflushopt"),
    (CLWB, "clwb"),
    (CLZERO, "clzero"),
    (PKU, "{rd,wr}pkru"),
    (MWAITX, "monitorx mwaitx"),
    (WAITPKG, "tpause umonitor umwait"),
    (SERIALIZE, "serialize"),
    (MOVDIR, "movdiri movdir64b"),
    (AMX, "{ld,st}tilecfg tdpb{f16ps,ssd,sud,usd,uud} tile{loadd,loaddt1,release,stored,zero}"),
    (
        AVX512,
        "k{add,and,andn,mov,not,or,ortest,shiftl,shiftr,test,xnor,xor}{b,w,d,q} kunpck{bw,wd,dq}",
    ),
];

/// Those that AVX also has, with a `v` in front. MMX's need SSE2 to work on `%xmm`.
pub const PACKED: &[(Extension, &str)] = &[
    (
        MMX,
        "mov{d,q} pack{sswb,ssdw,uswb} p{add,sub}{b,w,d,sb,sw,usb,usw} p{and,andn,or,xor}
        pcmp{eq,gt}{b,w,d} pmaddwd pmul{h,l}w ps{ll,rl}{w,d,q} psra{w,d} punpck{h,l}{bw,wd,dq}",
    ),
    (MMX_EXTENDED, "pavg{b,w} p{ext,ins}rw p{max,min}{sw,ub} pmovmskb pmulhuw psadbw"),
    (
        SSE,
        "{add,sub,mul,div,max,min,rcp,rsqrt,sqrt}{p,s}s {and,andn,or,xor,shuf,unpckh,unpckl}ps
        cmp{,eq,lt,le,unord,neq,nlt,nle,ord}{p,s}s {,u}comiss cvtsi2ss{,l,q} cvt{,t}ss2si
        {ld,st}mxcsr mov{a,u,h,l,hl,lh,msk,nt}ps movss",
    ),
    (
        SSE2,
        "{add,sub,mul,div,max,min,sqrt}{p,s}d {and,andn,or,xor,shuf,unpckh,unpckl}pd
        cmp{,eq,lt,le,unord,neq,nlt,nle,ord}{p,s}d {,u}comisd cvtsi2sd{,l,q} cvt{,t}sd2si
        cvtdq2p{s,d} cvt{,t}p{s,d}2dq cvtpd2ps cvtps2pd cvtsd2ss cvtss2sd maskmovdqu
        mov{a,u,h,l,msk,nt}pd movsd movdq{a,u} movntdq p{add,sub}q pmuludq pshuf{d,hw,lw}
        ps{l,r}ldq punpck{h,l}qdq",
    ),
    (SSE3, "{addsub,hadd,hsub}p{s,d} lddqu mov{d,sh,sl}dup"),
    (SSSE3, "p{abs,sign}{b,w,d} palignr ph{add,sub}{w,d,sw} pmaddubsw pmulhrsw pshufb"),
    (
        SSE4_1,
        "{blend,blendv,dp}p{s,d} {extract,insert}ps movntdqa mpsadbw packusdw pblend{vb,w} pcmpeqq
        p{ext,ins}r{b,d,q} phminposuw p{max,min}{sb,sd,ud,uw} pmov{s,z}x{bw,bd,bq,wd,wq,dq}
        pmul{dq,ld} ptest round{p,s}{s,d}",
    ),
    (SSE4_2, "pcmpestr{i,m}{,q} pcmpistr{i,m} pcmpgtq"),
    (AES, "aes{dec,enc}{,last} aesimc aeskeygenassist"),
    (PCLMUL, "pclmulqdq pclmul{l,h}q{l,h}qdq"),
    (GFNI, "gf2p8{affineinvq,affineq,mul}b"),
];

/// Those that came with the VEX or XOP encoding.
pub const VEX: &[(Extension, &str)] = &[
    (
        AVX,
        "vbroadcast{ss,sd,f128} v{extract,insert,perm2}f128 v{maskmov,permil,test}p{s,d}
        vzero{all,upper} vcvt{,t}pd2dq{x,y} vcvtpd2ps{x,y} vcmp{ge,gt,nge,ngt,false,true}{p,s}{s,d}
        vcmp{eq_uq,neq_oq,eq_os,lt_oq,le_oq,unord_s,neq_us,nlt_uq,nle_uq,ord_s}{p,s}{s,d}
        vcmp{eq_us,nge_uq,ngt_uq,false_os,neq_os,ge_oq,gt_oq,true_us}{p,s}{s,d}",
    ),
    (
        AVX2,
        "v{broadcast,extract,insert,perm2}i128 vgather{d,q}p{s,d} vpgather{d,q}{d,q} vpblendd
        vpbroadcast{b,w,d,q} vperm{d,q,ps,pd} vpmaskmov{d,q} vps{ll,rl}v{d,q} vpsravd",
    ),
    (AVX_VNNI, "vpdp{busd,wssd}{,s}"),
    (F16C, "vcvtph2ps vcvtps2ph"),
    (FMA, "vf{,n}m{add,sub}{132,213,231}{p,s}{s,d} vfm{addsub,subadd}{132,213,231}p{s,d}"),
    (FMA4, "vf{,n}m{add,sub}{p,s}{s,d} vfm{addsub,subadd}p{s,d}"),
    (
        XOP,
        "vfrcz{p,s}{s,d} vpcmov vpcom{,lt,le,gt,ge,eq,neq,false,true}{,u}{b,w,d,q} vpermil2p{s,d}
        vphadd{,u}{bw,bd,bq,wd,wq,dq} vphsub{bw,wd,dq} vpmacs{,s}{ww,wd,dd,dqh,dql} vpmadcs{,s}wd
        vpperm vp{rot,sha,shl}{b,w,d,q}",
    ),
];

/// Those that came with the EVEX encoding, or need something else in it.
pub const EVEX: &[(Extension, &str)] = &[
    (
        AVX512,
        "valign{d,q} v{blendm,compress,expand}p{s,d} vbroadcast{f,i}32x2 vdbpsadbw
        v{broadcast,extract,insert}{f,i}{32x4,32x8,64x2,64x4} vshuf{f,i}{32x4,64x2}
        vcvt{,t}p{s,d}2{qq,udq,uqq} vcvt{,t}pd2udq{x,y} vcvt{qq,udq,uqq}2p{s,d} vcvt{,u}qq2ps{x,y}
        vcvt{,t}s{s,d}2usi vcvtusi2s{s,d}{,l,q} vfpclass{p,s}{s,d} vfpclassp{s,d}{x,y,z}
        v{fixupimm,getexp,getmant,range,rcp14,reduce,rndscale,rsqrt14,scalef}{p,s}{s,d}
        vmovdqa{32,64} vmovdqu{8,16,32,64} vp{abs,maxs,maxu,mins,minu,mull,sra,srav}q
        vp{and,andn,or,xor,compress,expand,conflict,lzcnt,rol,rolv,ror,rorv,ternlog}{d,q}
        vp{blendm,testm,testnm,movm2}{b,w,d,q} vpmov{b,w,d,q}2m vpbroadcastm{b2q,w2d}
        vpcmp{,eq,lt,le,neq,nlt,nle}{,u}{b,w,d,q} vperm{i,t}2{w,d,q,ps,pd} vpermw
        vpmov{,s,us}{wb,db,dw,qb,qw,qd} vpscatter{d,q}{d,q} vscatter{d,q}p{s,d} vps{ll,rl,ra}vw",
    ),
    (AVX512_IFMA, "vpmadd52{h,l}uq"),
    (AVX512_VBMI, "vperm{,i2,t2}b vpmultishiftqb"),
    (AVX512_VBMI2, "vp{compress,expand}{b,w} vpsh{l,r}d{,v}{w,d,q}"),
    (AVX512_VNNI, "vpdp{busd,wssd}{,s}"),
    (AVX512_BITALG, "vpopcnt{b,w} vpshufbitqmb"),
    (AVX512_VPOPCNTDQ, "vpopcnt{d,q}"),
    (AVX512_VP2INTERSECT, "vp2intersect{d,q}"),
    (AVX512_BF16, "vcvtne2ps2bf16 vcvtneps2bf16{,x,y} vdpbf16ps"),
    (
        AVX512_FP16,
        "v{add,sub,mul,div,max,min,sqrt,rcp,rsqrt,getexp,getmant,reduce,rndscale,scalef}{p,s}h
        vcmp{,eq,lt,le,unord,neq,nlt,nle,ord,ge,gt,nge,ngt,false,true}{p,s}h
        vcmp{eq_uq,neq_oq,eq_os,lt_oq,le_oq,unord_s,neq_us,nlt_uq,nle_uq,ord_s}{p,s}h
        vcmp{eq_us,nge_uq,ngt_uq,false_os,neq_os,ge_oq,gt_oq,true_us}{p,s}h v{,u}comish
        vcvt{dq,udq,qq,uqq,pd,w,uw}2ph{,x,y,z} vcvt{,t}ph2{,u}{w,dq,qq} vcvtph2{pd,psx}
        vcvtps2phx{,x,y} vcvts{s,d}2sh vcvtsh2s{s,d} vcvt{,t}sh2{,u}si vcvt{,u}si2sh{,l,q}
        vf{,c}m{add,ul}c{p,s}h vf{,n}m{add,sub}{132,213,231}{p,s}h vfpclassph{,x,y,z} vfpclasssh
        vfm{addsub,subadd}{132,213,231}ph vmov{sh,w}",
    ),
];
