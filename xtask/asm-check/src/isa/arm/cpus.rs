//! What each level of the architecture, and each core, has. Arm ARM for ARMv7-A (DDI 0406), A1.3
//! and A1.4.
//!
//! A name means what it does to GCC: a level has no floating-point unit unless it says so, and a
//! core has the one that it is usually built with.

use crate::isa::{Cpu, Extension};

pub const V4: Extension = Extension("ARMv4");
pub const V4T: Extension = Extension("ARMv4T");
pub const V5T: Extension = Extension("ARMv5T");
pub const V5TE: Extension = Extension("ARMv5TE");
pub const V5TEJ: Extension = Extension("ARMv5TEJ");
pub const V6: Extension = Extension("ARMv6");
pub const V6K: Extension = Extension("ARMv6K");
pub const V6T2: Extension = Extension("ARMv6T2");
pub const HINTS: Extension = Extension("ARMv6K or ARMv6T2");
pub const THUMB_2: Extension = Extension("Thumb-2, which came with ARMv6T2");
pub const V7: Extension = Extension("ARMv7");
pub const V8: Extension = Extension("ARMv8");
pub const SWAP: Extension =
    Extension("a CPU before ARMv7, where swp is optional and off by default");
pub const MULTIPROCESSING: Extension = Extension("the Multiprocessing Extensions");
pub const DIVIDE: Extension = Extension("hardware division, which is optional before ARMv7VE");
pub const TIMER: Extension = Extension("the generic timer, which is optional before ARMv7VE");
pub const CRC: Extension = Extension("the CRC32 instructions");
pub const SPECULATION_BARRIER: Extension = Extension("ARMv8.5");

pub const VFP2: Extension = Extension("VFP");
pub const VFP3: Extension = Extension("VFPv3");
pub const VFP4: Extension = Extension("VFPv4");
pub const FP_V8: Extension = Extension("ARMv8's floating point");
pub const D32: Extension = Extension("32 double-precision registers");
pub const NEON: Extension = Extension("NEON");
pub const HALF_CONVERSION: Extension = Extension("half-precision conversion");
pub const HALF_ARITHMETIC: Extension = Extension("half-precision arithmetic");
pub const HALF_WIDENING: Extension = Extension("widening half-precision multiplication");
pub const CRYPTO: Extension = Extension("the Cryptographic Extension");
pub const V8_1: Extension = Extension("ARMv8.1");
pub const V8_3: Extension = Extension("ARMv8.3");
pub const DOT_PRODUCT: Extension = Extension("the dot-product instructions");
pub const MATRICES: Extension = Extension("8-bit matrix multiplication");
pub const BFLOAT: Extension = Extension("BFloat16");

const OF_V5TE: &[Extension] = &[V4, V4T, V5T, V5TE];
const OF_V6: &[Extension] = &[V4, V4T, V5T, V5TE, V5TEJ, V6];
const OF_V6K: &[Extension] = &[V6K, HINTS, SWAP];
const OF_V6T2: &[Extension] = &[V6T2, THUMB_2, HINTS, SWAP];
const OF_V7: &[Extension] = &[V4, V4T, V5T, V5TE, V5TEJ, V6, V6K, V6T2, HINTS, THUMB_2, V7];
const MP: &[Extension] = &[MULTIPROCESSING];
const OF_V7VE: &[Extension] = &[MULTIPROCESSING, DIVIDE, TIMER];
const OF_V8: &[Extension] = &[MULTIPROCESSING, DIVIDE, TIMER, V8];
const OF_V8_1: &[Extension] = &[CRC, V8_1];
const OF_V8_5: &[Extension] = &[CRC, V8_1, V8_3, SPECULATION_BARRIER];

const VFP3_D16: &[Extension] = &[VFP2, VFP3];
const VFP4_D16: &[Extension] = &[VFP2, VFP3, VFP4, HALF_CONVERSION];
const SIMD: &[Extension] = &[D32, NEON];
const V8_SIMD: &[Extension] = &[VFP2, VFP3, VFP4, HALF_CONVERSION, FP_V8, D32, NEON];
const V8_2_CORE: &[Extension] = &[CRC, V8_1, HALF_ARITHMETIC, DOT_PRODUCT];

const fn cpu(names: &'static str, has: &'static [&'static [Extension]]) -> Cpu {
    Cpu { names, has }
}

pub static CPUS: &[Cpu] = &[
    cpu("armv4 strongarm fa526", &[&[V4, SWAP]]),
    cpu("armv4t arm7tdmi arm720t arm9tdmi arm920t arm922t", &[&[V4, V4T, SWAP]]),
    cpu("armv5t arm10tdmi arm1020t", &[&[V4, V4T, V5T, SWAP]]),
    cpu("armv5te xscale", &[OF_V5TE, &[SWAP]]),
    cpu("armv5te+fp arm1020e", &[OF_V5TE, &[SWAP, VFP2]]),
    cpu("armv5tej arm926ej-s+nofp", &[OF_V5TE, &[V5TEJ, SWAP]]),
    cpu("armv5tej+fp arm926ej-s arm1026ej-s", &[OF_V5TE, &[V5TEJ, SWAP, VFP2]]),
    cpu("armv6 armv6j armv6z arm1136j-s", &[OF_V6, &[SWAP]]),
    cpu("armv6+fp armv6j+fp armv6z+fp arm1136jf-s", &[OF_V6, &[SWAP, VFP2]]),
    cpu("armv6k armv6kz armv6zk arm1176jz-s mpcorenovfp", &[OF_V6, OF_V6K]),
    cpu("armv6k+fp armv6kz+fp armv6zk+fp arm1176jzf-s mpcore", &[OF_V6, OF_V6K, &[VFP2]]),
    cpu("armv6t2 arm1156t2-s", &[OF_V6, OF_V6T2]),
    cpu("armv6t2+fp arm1156t2f-s", &[OF_V6, OF_V6T2, &[VFP2]]),
    cpu("armv7-a", &[OF_V7]),
    cpu("armv7-a+fp armv7-a+vfpv3-d16 generic-armv7-a", &[OF_V7, VFP3_D16]),
    cpu("armv7-a+vfpv3", &[OF_V7, VFP3_D16, &[D32]]),
    cpu("armv7-a+simd armv7-a+neon cortex-a8", &[OF_V7, VFP3_D16, SIMD]),
    cpu("armv7-a+vfpv4-d16", &[OF_V7, VFP4_D16]),
    cpu("armv7-a+vfpv4", &[OF_V7, VFP4_D16, &[D32]]),
    cpu("armv7-a+neon-vfpv4", &[OF_V7, VFP4_D16, SIMD]),
    cpu("armv7-a+mp cortex-a5+nofp cortex-a9+nofp", &[OF_V7, MP]),
    cpu("armv7-a+mp+fp", &[OF_V7, MP, VFP3_D16]),
    cpu("armv7-a+mp+simd", &[OF_V7, MP, VFP3_D16, SIMD]),
    cpu("cortex-a5+nosimd cortex-a9+nosimd", &[OF_V7, MP, VFP3_D16, &[HALF_CONVERSION]]),
    cpu("cortex-a5 cortex-a9", &[OF_V7, MP, VFP3_D16, SIMD, &[HALF_CONVERSION]]),
    cpu("armv7ve", &[OF_V7, OF_V7VE]),
    cpu("armv7ve+fp cortex-a7+nosimd", &[OF_V7, OF_V7VE, VFP4_D16]),
    cpu(
        "armv7ve+simd cortex-a7 cortex-a12 cortex-a15 cortex-a17",
        &[OF_V7, OF_V7VE, VFP4_D16, SIMD],
    ),
    cpu("armv8-a", &[OF_V7, OF_V8]),
    cpu("armv8-a+crc", &[OF_V7, OF_V8, &[CRC]]),
    cpu("armv8-a+simd", &[OF_V7, OF_V8, V8_SIMD]),
    cpu("armv8-a+crypto", &[OF_V7, OF_V8, V8_SIMD, &[CRYPTO]]),
    cpu(
        "armv8-a+crc+simd cortex-a32 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73",
        &[OF_V7, OF_V8, V8_SIMD, &[CRC]],
    ),
    cpu("armv8-a+crc+crypto", &[OF_V7, OF_V8, V8_SIMD, &[CRC, CRYPTO]]),
    cpu("armv8.1-a armv8.2-a", &[OF_V7, OF_V8, OF_V8_1]),
    cpu("armv8.1-a+simd armv8.2-a+simd", &[OF_V7, OF_V8, OF_V8_1, V8_SIMD]),
    cpu(
        "cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 neoverse-n1",
        &[OF_V7, OF_V8, V8_SIMD, V8_2_CORE],
    ),
    cpu("armv8.3-a armv8.4-a", &[OF_V7, OF_V8, OF_V8_1, &[V8_3]]),
    cpu("armv8.3-a+simd", &[OF_V7, OF_V8, OF_V8_1, V8_SIMD, &[V8_3]]),
    cpu("armv8.4-a+simd", &[OF_V7, OF_V8, OF_V8_1, V8_SIMD, &[V8_3, DOT_PRODUCT]]),
    cpu("armv8.5-a armv8.6-a armv9-a", &[OF_V7, OF_V8, OF_V8_5]),
    cpu("armv8.5-a+simd armv9-a+simd", &[OF_V7, OF_V8, OF_V8_5, V8_SIMD, &[DOT_PRODUCT]]),
    cpu(
        "cortex-a710 neoverse-n2",
        &[OF_V7, OF_V8, OF_V8_5, V8_SIMD, V8_2_CORE, &[HALF_WIDENING, MATRICES, BFLOAT]],
    ),
];
