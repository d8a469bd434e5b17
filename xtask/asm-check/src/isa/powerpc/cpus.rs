//! What each CPU has, under GCC's `-mcpu` names. From the Power ISA's tables of instructions by
//! version and category, Freescale's EREF, and each core's reference manual.

use crate::isa::{Cpu, Extension};

pub const BASE: Extension = Extension("PowerPC");
pub const LIGHT_SYNC: Extension = Extension("lwsync, which traps on the e500v1 and v2");
pub const LOCK_HINT: Extension = Extension("the EH hint, which traps on the e500v1 and v2");
pub const STRINGS: Extension = Extension("the string instructions");
pub const OLD_TIME_BASE: Extension = Extension("the old encoding of mftb, which Book E dropped");
pub const TIME_BASE: Extension = Extension("a time base that mfspr can read");
pub const XER_TO_FIELD: Extension = Extension("mcrxr, which later CPUs dropped");
pub const FLOATS: Extension = Extension("the classic floating-point unit");
pub const GRAPHICS: Extension = Extension("the optional graphics group");
pub const SQUARE_ROOT: Extension = Extension("the optional square root");
pub const SIXTY_FOUR: Extension = Extension("a 64-bit CPU");
pub const LONG_CONVERSIONS: Extension = Extension("conversions between floats and 64-bit integers");
pub const ALTIVEC: Extension = Extension("AltiVec");
pub const VECTOR_SAVE: Extension = Extension("the VRSAVE register");
pub const ALLOCATE_BLOCK: Extension = Extension("dcba");
pub const TOUCH_CODE: Extension = Extension("icbt");
pub const SELECT: Extension = Extension("isel");
pub const BOOK_E: Extension = Extension("Book E");
pub const HALFWORD_PRODUCTS: Extension = Extension("the 405's multiply-accumulate instructions");
pub const SPE: Extension = Extension("the e500's SPE");
pub const SPE_DOUBLES: Extension = Extension("the e500v2's double precision");
pub const ALTERNATE_TIME_BASE: Extension = Extension("the alternate time base");
pub const EMBEDDED_WAIT: Extension = Extension("Book E's wait");
pub const ELEMENTAL_SYNC: Extension = Extension("the e6500's elemental barriers");
pub const ONE_FIELD: Extension = Extension("mfocrf, from POWER4");
pub const LONG_BLOCK: Extension = Extension("dcbzl");
pub const POWER4: Extension = Extension("POWER4");
pub const BYTE_COUNTS: Extension = Extension("popcntb, from POWER5");
pub const ESTIMATES: Extension = Extension("POWER5's floating-point estimates");
pub const ROUNDING: Extension = Extension("POWER5+'s floating-point rounding");
pub const BYTE_COMPARISON: Extension = Extension("cmpb and parity, from POWER6");
pub const SIGN_COPY: Extension = Extension("POWER6's floating-point moves");
pub const POWER6: Extension = Extension("POWER6");
pub const FLOAT_PAIRS: Extension = Extension("POWER6's floating-point pairs, since phased out");
pub const REVERSED_DOUBLEWORDS: Extension = Extension("ldbrx and stdbrx, from POWER7");
pub const BIT_COUNTS: Extension = Extension("POWER7's bit counts");
pub const POWER7: Extension = Extension("POWER7");
pub const VSX: Extension = Extension("VSX, from POWER7");
pub const CELL: Extension = Extension("the Cell's unaligned vector accesses");
pub const NARROW_RESERVATIONS: Extension = Extension("POWER8's byte and halfword reservations");
pub const POWER8: Extension = Extension("POWER8");
pub const TRANSACTIONS: Extension = Extension("the transactional memory of POWER8 and POWER9");
pub const POWER9: Extension = Extension("POWER9");
pub const POWER10: Extension = Extension("POWER10");

/// A CPU that is older than `lwsync` and the EH hint ignores their bits.
const USUAL: &[Extension] = &[BASE, LIGHT_SYNC, LOCK_HINT];
const CLASSIC: &[Extension] = &[STRINGS, OLD_TIME_BASE, XER_TO_FIELD];
const OF_603: &[Extension] = &[FLOATS, GRAPHICS, TIME_BASE];
const OF_405: &[Extension] = &[HALFWORD_PRODUCTS, ALLOCATE_BLOCK, VECTOR_SAVE];
const EMBEDDED: &[Extension] =
    &[BOOK_E, SELECT, TIME_BASE, ALLOCATE_BLOCK, TOUCH_CODE, VECTOR_SAVE];
const OF_440: &[Extension] = &[STRINGS, HALFWORD_PRODUCTS, XER_TO_FIELD];
const OF_E500MC: &[Extension] =
    &[FLOATS, GRAPHICS, ALTERNATE_TIME_BASE, EMBEDDED_WAIT, ONE_FIELD, LONG_BLOCK];
const OF_E5500: &[Extension] =
    &[SIXTY_FOUR, LONG_CONVERSIONS, BYTE_COUNTS, BYTE_COMPARISON, BIT_COUNTS, REVERSED_DOUBLEWORDS];
const WIDE: &[Extension] = &[SIXTY_FOUR, LONG_CONVERSIONS, FLOATS, STRINGS, OLD_TIME_BASE];
const OF_POWER4: &[Extension] = &[POWER4, GRAPHICS, SQUARE_ROOT, ONE_FIELD, TIME_BASE, LONG_BLOCK];
const VECTORS: &[Extension] = &[ALTIVEC, VECTOR_SAVE];
const OF_POWER5: &[Extension] = &[BYTE_COUNTS, ESTIMATES];
const OF_POWER6: &[Extension] = &[BYTE_COUNTS, ESTIMATES, ROUNDING, BYTE_COMPARISON, SIGN_COPY];
const OF_POWER7: &[Extension] = &[POWER6, POWER7, VSX, SELECT, BIT_COUNTS, REVERSED_DOUBLEWORDS];
const OF_POWER8: &[Extension] = &[POWER8, NARROW_RESERVATIONS, TOUCH_CODE];

/// So many come first in [`CPUS`], and can run a 64-bit program.
const WIDE_CPUS: usize = 14;

pub const CPUS64: &[Cpu] = CPUS.split_at(WIDE_CPUS).0;

pub const CPUS: &[Cpu] = &[
    Cpu { names: "powerpc64 rs64", has: &[USUAL, WIDE] },
    Cpu { names: "620 630 power3", has: &[USUAL, WIDE, &[GRAPHICS, XER_TO_FIELD]] },
    Cpu { names: "power4", has: &[USUAL, WIDE, OF_POWER4] },
    Cpu { names: "970 G5", has: &[USUAL, WIDE, OF_POWER4, VECTORS] },
    Cpu { names: "cell", has: &[USUAL, WIDE, OF_POWER4, VECTORS, &[CELL, REVERSED_DOUBLEWORDS]] },
    Cpu { names: "power5", has: &[USUAL, WIDE, OF_POWER4, OF_POWER5] },
    Cpu { names: "power5+", has: &[USUAL, WIDE, OF_POWER4, OF_POWER5, &[ROUNDING]] },
    Cpu {
        names: "power6 power6x",
        has: &[USUAL, WIDE, OF_POWER4, VECTORS, OF_POWER6, &[POWER6, FLOAT_PAIRS]],
    },
    Cpu { names: "power7", has: &[USUAL, WIDE, OF_POWER4, VECTORS, OF_POWER6, OF_POWER7] },
    Cpu {
        names: "power8 powerpc64le",
        has: &[USUAL, WIDE, OF_POWER4, VECTORS, OF_POWER6, OF_POWER7, OF_POWER8, &[TRANSACTIONS]],
    },
    Cpu {
        names: "power9",
        has: &[
            USUAL,
            WIDE,
            OF_POWER4,
            VECTORS,
            OF_POWER6,
            OF_POWER7,
            OF_POWER8,
            &[TRANSACTIONS, POWER9],
        ],
    },
    Cpu {
        names: "power10",
        has: &[
            USUAL,
            WIDE,
            OF_POWER4,
            VECTORS,
            OF_POWER6,
            OF_POWER7,
            OF_POWER8,
            &[POWER9, POWER10],
        ],
    },
    Cpu { names: "e5500 e500mc64", has: &[USUAL, EMBEDDED, OF_E500MC, OF_E5500] },
    Cpu {
        names: "e6500",
        has: &[
            USUAL,
            EMBEDDED,
            OF_E500MC,
            OF_E5500,
            VECTORS,
            &[NARROW_RESERVATIONS, ELEMENTAL_SYNC],
        ],
    },
    Cpu { names: "powerpc", has: &[USUAL, CLASSIC, &[FLOATS]] },
    Cpu { names: "601", has: &[USUAL, &[STRINGS, XER_TO_FIELD, FLOATS]] },
    Cpu { names: "603 603e 604 604e 740 750 G3 e300c3", has: &[USUAL, CLASSIC, OF_603] },
    Cpu { names: "ec603e e300c2", has: &[USUAL, CLASSIC, &[TIME_BASE]] },
    Cpu { names: "7400 7450 G4", has: &[USUAL, CLASSIC, OF_603, VECTORS, &[ALLOCATE_BLOCK]] },
    Cpu { names: "801 821 823 860", has: &[USUAL, CLASSIC] },
    Cpu { names: "405", has: &[USUAL, CLASSIC, OF_405] },
    Cpu { names: "405fp", has: &[USUAL, CLASSIC, OF_405, &[FLOATS]] },
    Cpu { names: "440 464", has: &[USUAL, EMBEDDED, OF_440] },
    Cpu { names: "440fp 464fp", has: &[USUAL, EMBEDDED, OF_440, &[FLOATS, GRAPHICS]] },
    Cpu {
        names: "476",
        has: &[USUAL, EMBEDDED, OF_440, &[ONE_FIELD, BYTE_COUNTS, BYTE_COMPARISON]],
    },
    Cpu {
        names: "476fp",
        has: &[
            USUAL,
            EMBEDDED,
            OF_440,
            OF_POWER6,
            &[ONE_FIELD, FLOATS, GRAPHICS, SQUARE_ROOT, LONG_CONVERSIONS],
        ],
    },
    Cpu { names: "8540", has: &[&[BASE, XER_TO_FIELD, SPE], EMBEDDED] },
    Cpu {
        names: "8548",
        has: &[&[BASE, XER_TO_FIELD, SPE, SPE_DOUBLES, ALTERNATE_TIME_BASE], EMBEDDED],
    },
    Cpu { names: "e500mc", has: &[USUAL, EMBEDDED, OF_E500MC, &[XER_TO_FIELD]] },
];
