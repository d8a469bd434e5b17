//! What each CPU has. Arm ARM (DDI 0487), chapter A2, says what a level must have; a core has what
//! GCC's `-mcpu` assumes of it. So no Cortex has the cryptographic extensions, which a licensee
//! may leave out.

use crate::isa::{Cpu, Extension};

/// With floating point and Advanced SIMD, which Linux's ABI takes for granted.
pub const BASE: Extension = Extension("ARMv8.0");
pub const CRC: Extension = Extension("the CRC32 extension");
pub const CRYPTO: Extension = Extension("the AES and SHA-2 extensions");
pub const LSE: Extension = Extension("LSE, which came with ARMv8.1");
pub const V8_1: Extension = Extension("ARMv8.1");
pub const V8_2: Extension = Extension("ARMv8.2");
pub const FP16: Extension = Extension("half-precision arithmetic");
pub const FHM: Extension = Extension("half-precision widening multiplication");
pub const DOT_PRODUCT: Extension = Extension("the dot-product extension");
pub const SHA3: Extension = Extension("the SHA-3 and SHA-512 extensions");
pub const SM4: Extension = Extension("the SM3 and SM4 extensions");
pub const RCPC: Extension = Extension("RCpc, which came with ARMv8.3");
pub const PAUTH: Extension = Extension("pointer authentication, which came with ARMv8.3");
pub const COMPLEX: Extension = Extension("complex arithmetic, which came with ARMv8.3");
pub const V8_3: Extension = Extension("ARMv8.3");
pub const V8_4: Extension = Extension("ARMv8.4");
pub const V8_5: Extension = Extension("ARMv8.5");
pub const SSBS: Extension = Extension("the speculative store bypass control");
pub const RNG: Extension = Extension("the random-number extension");
pub const MTE: Extension = Extension("memory tagging");
pub const I8MM: Extension = Extension("8-bit matrix multiplication");
pub const BF16: Extension = Extension("the BFloat16 extension");
pub const V8_6: Extension = Extension("ARMv8.6");
pub const V8_7: Extension = Extension("ARMv8.7");
pub const V8_8: Extension = Extension("ARMv8.8");
pub const V8_9: Extension = Extension("ARMv8.9");
pub const SVE: Extension = Extension("SVE");
pub const SVE2: Extension = Extension("SVE2");
pub const BIT_PERMUTE: Extension = Extension("SVE2's bit permutations");

const UP_TO_8_1: &[Extension] = &[BASE, CRC, LSE, V8_1];
const UP_TO_8_2: &[Extension] = &[BASE, CRC, LSE, V8_1, V8_2];
const NEW_IN_8_3: &[Extension] = &[V8_3, RCPC, PAUTH, COMPLEX];
const UP_TO_8_4: &[Extension] =
    &[BASE, CRC, LSE, V8_1, V8_2, V8_3, RCPC, PAUTH, COMPLEX, V8_4, DOT_PRODUCT];
const NEW_IN_8_5: &[Extension] = &[V8_5, SSBS];
const NEW_IN_8_6: &[Extension] = &[V8_6, I8MM, BF16];
const NEW_IN_9: &[Extension] = &[V8_5, SSBS, SVE, SVE2, FP16, FHM];
const FIRST_V9_CORES: &[Extension] = &[I8MM, BF16, MTE, BIT_PERMUTE];

pub static CPUS: &[Cpu] = &[
    Cpu { names: "armv8-a generic xgene1", has: &[&[BASE]] },
    Cpu { names: "armv8-a+lse", has: &[&[BASE, LSE]] },
    Cpu { names: "armv8-a+crypto", has: &[&[BASE, CRYPTO]] },
    Cpu {
        names: "armv8-a+crc cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73",
        has: &[&[BASE, CRC]],
    },
    Cpu { names: "armv8-a+crc+crypto thunderx exynos-m1", has: &[&[BASE, CRC, CRYPTO]] },
    Cpu { names: "armv8.1-a", has: &[UP_TO_8_1] },
    Cpu { names: "thunderx2t99 vulcan", has: &[UP_TO_8_1, &[CRYPTO]] },
    Cpu { names: "armv8.2-a", has: &[UP_TO_8_2] },
    Cpu {
        names: "cortex-a55 cortex-a75 cortex-a76 cortex-a77 neoverse-n1 ares",
        has: &[UP_TO_8_2, &[FP16, RCPC, DOT_PRODUCT]],
    },
    Cpu {
        names: "cortex-a65 cortex-a78 cortex-x1 neoverse-e1",
        has: &[UP_TO_8_2, &[FP16, RCPC, DOT_PRODUCT, SSBS]],
    },
    Cpu { names: "a64fx", has: &[UP_TO_8_2, &[FP16, COMPLEX, SVE]] },
    Cpu { names: "armv8.3-a", has: &[UP_TO_8_2, NEW_IN_8_3] },
    Cpu { names: "armv8.4-a", has: &[UP_TO_8_4] },
    Cpu { names: "armv8.4-a+crypto+sha3+sm4", has: &[UP_TO_8_4, &[CRYPTO, SHA3, SM4]] },
    Cpu { names: "neoverse-v1 zeus", has: &[UP_TO_8_4, &[FP16, FHM, SVE, I8MM, BF16, SSBS, RNG]] },
    Cpu { names: "armv8.5-a", has: &[UP_TO_8_4, NEW_IN_8_5] },
    Cpu { names: "armv8.6-a", has: &[UP_TO_8_4, NEW_IN_8_5, NEW_IN_8_6] },
    Cpu { names: "armv8.7-a", has: &[UP_TO_8_4, NEW_IN_8_5, NEW_IN_8_6, &[V8_7]] },
    Cpu { names: "armv8.8-a", has: &[UP_TO_8_4, NEW_IN_8_5, NEW_IN_8_6, &[V8_7, V8_8]] },
    Cpu { names: "armv8.9-a", has: &[UP_TO_8_4, NEW_IN_8_5, NEW_IN_8_6, &[V8_7, V8_8, V8_9]] },
    Cpu { names: "armv9-a", has: &[UP_TO_8_4, NEW_IN_9] },
    Cpu { names: "cortex-a510 cortex-a710 cortex-x2", has: &[UP_TO_8_4, NEW_IN_9, FIRST_V9_CORES] },
    Cpu { names: "neoverse-n2 neoverse-v2", has: &[UP_TO_8_4, NEW_IN_9, FIRST_V9_CORES, &[RNG]] },
    Cpu { names: "armv9.1-a", has: &[UP_TO_8_4, NEW_IN_9, NEW_IN_8_6] },
    Cpu { names: "armv9.2-a", has: &[UP_TO_8_4, NEW_IN_9, NEW_IN_8_6, &[V8_7]] },
    Cpu { names: "armv9.3-a", has: &[UP_TO_8_4, NEW_IN_9, NEW_IN_8_6, &[V8_7, V8_8]] },
    Cpu { names: "armv9.4-a", has: &[UP_TO_8_4, NEW_IN_9, NEW_IN_8_6, &[V8_7, V8_8, V8_9]] },
];
