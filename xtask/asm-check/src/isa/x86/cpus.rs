//! What each CPU has, by the name that GCC's `-march` gives it. Each has what GCC's manual says
//! under "x86 Options", and the instructions that GCC has no switch for.

use super::extensions::*;
use crate::isa::{Cpu, Extension};

const I586: &[Extension] = &[I386, I486, PENTIUM, X87];
const I686: &[Extension] = &[I386, I486, PENTIUM, X87, CMOV, LONG_NOP];
const WITH_SSE: &[Extension] = &[MMX, MMX_EXTENDED, FXSR, SSE];
const WITH_3DNOW: &[Extension] = &[MMX, AMD_3DNOW, PREFETCHW];
const ATHLON: &[Extension] = &[MMX, MMX_EXTENDED, AMD_3DNOW, AMD_3DNOW_EXTENDED, PREFETCHW];
const V1: &[Extension] =
    &[I386, I486, PENTIUM, X87, CMOV, LONG_NOP, MMX, MMX_EXTENDED, FXSR, SSE, SSE2];
const CORE2: &[Extension] = &[SSE3, SSSE3, CX16, LAHF, PREFETCHW];
const V2: &[Extension] = &[SSE3, SSSE3, SSE4_1, SSE4_2, POPCNT, CX16, LAHF, PREFETCHW];
const V3: &[Extension] = &[AVX, AVX2, BMI1, BMI2, F16C, FMA, LZCNT, MOVBE, XSAVE];
const SANDY_BRIDGE: &[Extension] = &[RDTSCP, PCLMUL, AVX, XSAVE, XSAVEOPT];
const HASWELL: &[Extension] = &[RDTSCP, PCLMUL, XSAVEOPT, FSGSBASE, RDRAND];
const SKYLAKE: &[Extension] = &[ADX, RDSEED, AES, CLFLUSHOPT, XSAVEC];
const CANNON_LAKE: &[Extension] = &[AVX512, AVX512_IFMA, AVX512_VBMI, PKU, SHA];
const ICE_LAKE: &[Extension] =
    &[AVX512_BITALG, AVX512_VBMI2, AVX512_VNNI, AVX512_VPOPCNTDQ, GFNI, RDPID, VAES, VPCLMUL];
const GOLDEN_COVE: &[Extension] = &[AVX_VNNI, CLWB, MOVDIR, SERIALIZE, WAITPKG];
const SILVERMONT: &[Extension] = &[RDTSCP, MOVBE, PCLMUL, RDRAND];
const GOLDMONT: &[Extension] = &[AES, CLFLUSHOPT, FSGSBASE, RDSEED, SHA, XSAVE, XSAVEC, XSAVEOPT];
const K10: &[Extension] = &[SSE3, SSE4A, CX16, LAHF, LZCNT, POPCNT, PREFETCHW, RDTSCP];
const BULLDOZER: &[Extension] = &[AES, AVX, FMA4, PCLMUL, XOP, XSAVE];
const PILEDRIVER: &[Extension] = &[BMI1, F16C, FMA, TBM];
const ZEN: &[Extension] = &[SSE4A, CLZERO, MWAITX, SHA];
const ZEN3: &[Extension] = &[CLWB, RDPID, PKU, VAES, VPCLMUL];

/// Those from `x86-64` on.
pub const OF_64_BITS: &[Cpu] = ALL.split_at(16).1;

pub const ALL: &[Cpu] = &[
    cpu("i386", &[&[I386, X87]]),
    cpu("i486", &[&[I386, I486, X87]]),
    cpu("lakemont", &[&[I386, I486, PENTIUM]]),
    cpu("i586 pentium", &[I586]),
    cpu("pentium-mmx winchip-c6 k6", &[I586, &[MMX]]),
    cpu("winchip2 c3 samuel-2 k6-2 k6-3", &[I586, WITH_3DNOW]),
    cpu("geode", &[I586, ATHLON, &[CMOV]]),
    cpu("c3-2 nehemiah", &[I586, WITH_SSE, &[CMOV]]),
    cpu("c7 esther", &[I586, WITH_SSE, &[CMOV, SSE2, SSE3]]),
    cpu("i686 pentiumpro", &[I686]),
    cpu("pentium2", &[I686, &[MMX, FXSR]]),
    cpu("pentium3 pentium3m", &[I686, WITH_SSE]),
    cpu("pentium4 pentium4m pentium-m", &[V1]),
    cpu("prescott", &[V1, &[SSE3]]),
    cpu("athlon athlon-tbird", &[I686, ATHLON]),
    cpu("athlon-4 athlon-xp athlon-mp", &[I686, ATHLON, WITH_SSE]),
    cpu("x86-64", &[V1]),
    cpu("x86-64-v2", &[V1, V2]),
    cpu("x86-64-v3", &[V1, V2, V3]),
    cpu("x86-64-v4", &[V1, V2, V3, &[AVX512]]),
    cpu("nocona", &[V1, &[SSE3, CX16]]),
    cpu("core2", &[V1, CORE2]),
    cpu("nehalem corei7", &[V1, V2, &[RDTSCP]]),
    cpu("westmere", &[V1, V2, &[RDTSCP, PCLMUL]]),
    cpu("sandybridge corei7-avx", &[V1, V2, SANDY_BRIDGE]),
    cpu("ivybridge core-avx-i", &[V1, V2, SANDY_BRIDGE, &[F16C, FSGSBASE, RDRAND]]),
    cpu("haswell core-avx2", &[V1, V2, V3, HASWELL]),
    cpu("broadwell", &[V1, V2, V3, HASWELL, &[ADX, RDSEED]]),
    cpu("skylake", &[V1, V2, V3, HASWELL, SKYLAKE]),
    cpu("skylake-avx512", &[V1, V2, V3, HASWELL, SKYLAKE, &[AVX512, CLWB, PKU]]),
    cpu("cascadelake", &[V1, V2, V3, HASWELL, SKYLAKE, &[AVX512, CLWB, PKU, AVX512_VNNI]]),
    cpu(
        "cooperlake",
        &[V1, V2, V3, HASWELL, SKYLAKE, &[AVX512, CLWB, PKU, AVX512_VNNI, AVX512_BF16]],
    ),
    cpu("cannonlake", &[V1, V2, V3, HASWELL, SKYLAKE, CANNON_LAKE]),
    cpu("icelake-client rocketlake", &[V1, V2, V3, HASWELL, SKYLAKE, CANNON_LAKE, ICE_LAKE]),
    cpu("icelake-server", &[V1, V2, V3, HASWELL, SKYLAKE, CANNON_LAKE, ICE_LAKE, &[CLWB]]),
    cpu(
        "tigerlake",
        &[
            V1,
            V2,
            V3,
            HASWELL,
            SKYLAKE,
            CANNON_LAKE,
            ICE_LAKE,
            &[CLWB, MOVDIR, AVX512_VP2INTERSECT],
        ],
    ),
    cpu(
        "sapphirerapids emeraldrapids graniterapids",
        &[
            V1,
            V2,
            V3,
            HASWELL,
            SKYLAKE,
            CANNON_LAKE,
            ICE_LAKE,
            GOLDEN_COVE,
            &[AMX, AVX512_BF16, AVX512_FP16],
        ],
    ),
    cpu(
        "alderlake raptorlake meteorlake gracemont",
        &[V1, V2, V3, HASWELL, SKYLAKE, GOLDEN_COVE, &[GFNI, PKU, RDPID, SHA, VAES, VPCLMUL]],
    ),
    cpu("bonnell atom", &[V1, CORE2, &[MOVBE]]),
    cpu("silvermont slm", &[V1, V2, SILVERMONT]),
    cpu("goldmont", &[V1, V2, SILVERMONT, GOLDMONT]),
    cpu("goldmont-plus", &[V1, V2, SILVERMONT, GOLDMONT, &[RDPID]]),
    cpu("tremont", &[V1, V2, SILVERMONT, GOLDMONT, &[RDPID, CLWB, GFNI, MOVDIR, WAITPKG]]),
    cpu("eden-x2", &[V1, &[SSE3]]),
    cpu("nano nano-1000 nano-2000", &[V1, &[SSE3, SSSE3]]),
    cpu("nano-3000 nano-x2 nano-x4 eden-x4", &[V1, &[SSE3, SSSE3, SSE4_1]]),
    cpu("k8 opteron athlon64 athlon-fx", &[V1, ATHLON]),
    cpu("k8-sse3 opteron-sse3 athlon64-sse3", &[V1, ATHLON, &[SSE3]]),
    cpu("amdfam10 barcelona", &[V1, ATHLON, K10]),
    cpu("btver1", &[V1, K10, &[SSSE3]]),
    cpu("btver2", &[V1, V2, K10, &[AES, AVX, BMI1, F16C, MOVBE, PCLMUL, XSAVE, XSAVEOPT]]),
    cpu("bdver1", &[V1, V2, K10, BULLDOZER]),
    cpu("bdver2", &[V1, V2, K10, BULLDOZER, PILEDRIVER]),
    cpu("bdver3", &[V1, V2, K10, BULLDOZER, PILEDRIVER, &[FSGSBASE, XSAVEOPT]]),
    cpu("bdver4", &[V1, V2, V3, K10, BULLDOZER, PILEDRIVER, HASWELL, &[MWAITX]]),
    cpu("znver1", &[V1, V2, V3, HASWELL, SKYLAKE, ZEN]),
    cpu("znver2", &[V1, V2, V3, HASWELL, SKYLAKE, ZEN, &[CLWB, RDPID]]),
    cpu("znver3", &[V1, V2, V3, HASWELL, SKYLAKE, ZEN, ZEN3]),
    cpu(
        "znver4",
        &[V1, V2, V3, HASWELL, SKYLAKE, CANNON_LAKE, ICE_LAKE, ZEN, ZEN3, &[AVX512_BF16]],
    ),
    cpu(
        "znver5",
        &[
            V1,
            V2,
            V3,
            HASWELL,
            SKYLAKE,
            CANNON_LAKE,
            ICE_LAKE,
            ZEN,
            ZEN3,
            &[AVX512_BF16, AVX512_VP2INTERSECT, AVX_VNNI, MOVDIR],
        ],
    ),
];

const fn cpu(names: &'static str, has: &'static [&'static [Extension]]) -> Cpu {
    Cpu { names, has }
}
