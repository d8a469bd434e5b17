//! "Relocation Types" in the 32-bit ABI supplement and in the 64-bit ELF V2 ABI, which has all of
//! ELFv1's. The two share many numbers. The whole image has one TOC, so no call needs a stub.

use object::elf::*;

use super::abi::{ELF_V1, implied_flags64};
use super::supplied::{supplied32, supplied64};
use crate::isa::{Effect, Fixup, Linking, mask};

// Those that are newer than the `object` crate's list.
const R_PPC64_REL24_NOTOC: u32 = 116;
const R_PPC64_ADDR64_LOCAL: u32 = 117;
const R_PPC64_ENTRY: u32 = 118;
const R_PPC_PLTSEQ: u32 = 119;
const R_PPC_PLTCALL: u32 = 120;
const R_PPC64_PLTSEQ_NOTOC: u32 = 121;
const R_PPC64_PLTCALL_NOTOC: u32 = 122;
const R_PPC64_PCREL_OPT: u32 = 123;
const R_PPC64_REL24_P9NOTOC: u32 = 124;
const R_PPC64_D34: u32 = 128;
const R_PPC64_PCREL34: u32 = 132;
const R_PPC64_GOT_PCREL34: u32 = 133;
const R_PPC64_PLT_PCREL34: u32 = 134;
const R_PPC64_PLT_PCREL34_NOTOC: u32 = 135;
const R_PPC64_TPREL34: u32 = 146;
const R_PPC64_DTPREL34: u32 = 147;
const R_PPC64_GOT_TLSGD_PCREL34: u32 = 148;
const R_PPC64_GOT_TLSLD_PCREL34: u32 = 149;
const R_PPC64_GOT_TPREL_PCREL34: u32 = 150;
const R_PPC64_GOT_DTPREL_PCREL34: u32 = 151;

pub const LINKING32: Linking = Linking {
    table_names: &["_SDA_BASE_", "_GLOBAL_OFFSET_TABLE_"],
    near_table: &[".sdata", ".sbss"],
    supplied: supplied32,
    ..Linking::new(EM_PPC, relocate32)
};

pub const LINKING64: Linking = Linking {
    table_names: &[".TOC."],
    table_bias: 0x8000,
    near_table: &[".toc"],
    descriptors: Some(".opd"),
    local_entry: |other| match other >> STO_PPC64_LOCAL_BIT {
        power @ 2..=6 => 1 << power,
        _ => 0,
    },
    implied_flags: implied_flags64,
    supplied: supplied64,
    ..Linking::new(EM_PPC64, relocate64)
};

/// What a relocation works out.
#[derive(Clone, Copy)]
enum Value {
    /// S + A.
    Address,
    /// Where a direct call enters.
    Callee,
    /// From the thread pointer.
    ThreadOffset,
    /// From where `__tls_get_addr` counts.
    ModuleOffset,
    Module,
    /// B + A.
    Moved,
    Table,
    /// The address of a GOT entry that holds another value.
    Slot(&'static Value),
    /// That of the argument of `__tls_get_addr`, for the symbol or for its module.
    SymbolIndex,
    ModuleIndex,
    /// That of a PLT entry.
    CallSlot,
}

/// What it counts from.
#[derive(Clone, Copy)]
enum Origin {
    Zero,
    Here,
    Toc,
}

/// Where it puts that.
#[derive(Clone, Copy)]
enum Field {
    Word,
    Doubleword,
    Half,
    Low,
    /// As those two, where the lowest bits belong to the opcode.
    HalfDs,
    LowDs,
    /// The upper half of a value that must fit 32 bits. An adjusted one allows for `Low`'s sign.
    High,
    HighAdjusted,
    /// The 16 bits from this one up, whatever lies above.
    Part(u32),
    PartAdjusted(u32),
    /// A branch's target, of so many bits with its two zeros.
    Branch(u32),
    Prefixed,
}

use Field::*;
use Origin::*;
use Value::*;

type Recipe = (Value, Origin, Field);

/// Most values have four kinds in a row, for these fields.
const HALVES: [Field; 4] = [Half, Low, High, HighAdjusted];
const DS_HALVES: [Field; 4] = [HalfDs, LowDs, High, HighAdjusted];
const UPPER_PARTS: [Field; 4] = [Part(32), PartAdjusted(32), Part(48), PartAdjusted(48)];
const HIGH_PARTS: [Field; 2] = [Part(16), PartAdjusted(16)];

/// The first kind of a run, and the field of each in it.
type Run = (u32, Value, Origin, &'static [Field]);

const COMMON: &[Run] = &[
    (R_PPC_ADDR32, Address, Zero, &[Word, Branch(26)]),
    (R_PPC_ADDR16, Address, Zero, &HALVES),
    (R_PPC_ADDR14, Address, Zero, &[Branch(16); 3]),
    (R_PPC_REL24, Callee, Here, &[Branch(26)]),
    (R_PPC_REL14, Callee, Here, &[Branch(16); 3]),
    (R_PPC_GOT16, Slot(&Address), Toc, &HALVES),
    (R_PPC_UADDR32, Address, Zero, &[Word, Half]),
    (R_PPC_REL32, Address, Here, &[Word]),
    (R_PPC_TPREL16, ThreadOffset, Zero, &HALVES),
    (R_PPC_DTPREL16, ModuleOffset, Zero, &HALVES),
    (R_PPC_GOT_TLSGD16, SymbolIndex, Toc, &HALVES),
    (R_PPC_GOT_TLSLD16, ModuleIndex, Toc, &HALVES),
    (R_PPC_REL16, Address, Here, &HALVES),
];

const ONLY32: &[Run] = &[
    (R_PPC_GLOB_DAT, Address, Zero, &[Word]),
    (R_PPC_JMP_SLOT, Address, Zero, &[Word]),
    (R_PPC_RELATIVE, Moved, Zero, &[Word]),
    (R_PPC_LOCAL24PC, Callee, Here, &[Branch(26)]),
    (R_PPC_PLT16_LO, CallSlot, Zero, &[Low]),
    (R_PPC_PLT16_HA, CallSlot, Zero, &[HighAdjusted]),
    (R_PPC_SDAREL16, Address, Toc, &[Half]),
    (R_PPC_DTPMOD32, Module, Zero, &[Word]),
    (R_PPC_TPREL32, ThreadOffset, Zero, &[Word]),
    (R_PPC_DTPREL32, ModuleOffset, Zero, &[Word]),
    (R_PPC_GOT_TPREL16, Slot(&ThreadOffset), Toc, &HALVES),
    (R_PPC_GOT_DTPREL16, Slot(&ModuleOffset), Toc, &HALVES),
];

const ONLY64: &[Run] = &[
    (R_PPC64_GLOB_DAT, Address, Zero, &[Doubleword]),
    (R_PPC64_JMP_SLOT, Address, Zero, &[Doubleword]),
    (R_PPC64_RELATIVE, Moved, Zero, &[Doubleword]),
    (R_PPC64_PLT16_LO, CallSlot, Toc, &[Low, High, HighAdjusted]),
    (R_PPC64_ADDR64, Address, Zero, &[Doubleword]),
    (R_PPC64_ADDR16_HIGHER, Address, Zero, &UPPER_PARTS),
    (R_PPC64_UADDR64, Address, Zero, &[Doubleword]),
    (R_PPC64_REL64, Address, Here, &[Doubleword]),
    (R_PPC64_TOC16, Address, Toc, &HALVES),
    (R_PPC64_TOC, Table, Zero, &[Doubleword]),
    (R_PPC64_ADDR16_DS, Address, Zero, &[HalfDs, LowDs]),
    (R_PPC64_GOT16_DS, Slot(&Address), Toc, &[HalfDs, LowDs]),
    (R_PPC64_PLT16_LO_DS, CallSlot, Toc, &[LowDs]),
    (R_PPC64_TOC16_DS, Address, Toc, &[HalfDs, LowDs]),
    (R_PPC64_DTPMOD64, Module, Zero, &[Doubleword]),
    (R_PPC64_TPREL64, ThreadOffset, Zero, &[Doubleword]),
    (R_PPC64_DTPREL64, ModuleOffset, Zero, &[Doubleword]),
    (R_PPC64_GOT_TPREL16_DS, Slot(&ThreadOffset), Toc, &DS_HALVES),
    (R_PPC64_GOT_DTPREL16_DS, Slot(&ModuleOffset), Toc, &DS_HALVES),
    (R_PPC64_TPREL16_DS, ThreadOffset, Zero, &[HalfDs, LowDs]),
    (R_PPC64_TPREL16_HIGHER, ThreadOffset, Zero, &UPPER_PARTS),
    (R_PPC64_DTPREL16_DS, ModuleOffset, Zero, &[HalfDs, LowDs]),
    (R_PPC64_DTPREL16_HIGHER, ModuleOffset, Zero, &UPPER_PARTS),
    (R_PPC64_ADDR16_HIGH, Address, Zero, &HIGH_PARTS),
    (R_PPC64_TPREL16_HIGH, ThreadOffset, Zero, &HIGH_PARTS),
    (R_PPC64_DTPREL16_HIGH, ModuleOffset, Zero, &HIGH_PARTS),
    (R_PPC64_REL24_NOTOC, Callee, Here, &[Branch(26)]),
    (R_PPC64_ADDR64_LOCAL, Callee, Zero, &[Doubleword]),
    (R_PPC64_REL24_P9NOTOC, Callee, Here, &[Branch(26)]),
    (R_PPC64_D34, Address, Zero, &[Prefixed]),
    (R_PPC64_PCREL34, Address, Here, &[Prefixed]),
    (R_PPC64_GOT_PCREL34, Slot(&Address), Here, &[Prefixed]),
    (R_PPC64_PLT_PCREL34, CallSlot, Here, &[Prefixed]),
    (R_PPC64_PLT_PCREL34_NOTOC, CallSlot, Here, &[Prefixed]),
    (R_PPC64_TPREL34, ThreadOffset, Zero, &[Prefixed]),
    (R_PPC64_DTPREL34, ModuleOffset, Zero, &[Prefixed]),
    (R_PPC64_GOT_TLSGD_PCREL34, SymbolIndex, Here, &[Prefixed]),
    (R_PPC64_GOT_TLSLD_PCREL34, ModuleIndex, Here, &[Prefixed]),
    (R_PPC64_GOT_TPREL_PCREL34, Slot(&ThreadOffset), Here, &[Prefixed]),
    (R_PPC64_GOT_DTPREL_PCREL34, Slot(&ModuleOffset), Here, &[Prefixed]),
];

/// An instruction's RA field.
const BASE_REGISTER: u64 = 0x1f << 16;

fn relocate32(fixup: &mut Fixup) -> Option<()> {
    let relocation = fixup.relocation();
    let instruction = relocation.place & !3;
    match relocation.kind {
        R_PPC_TLSGD | R_PPC_TLSLD => Some(()),
        // The old PLT has no contents in the file: the dynamic linker writes code there.
        R_PPC_JMP_SLOT if fixup.read(relocation.place, 4).unwrap_or(0) == 0 => {
            fixup.effect = Some(Effect::JumpsToSymbol);
            Some(())
        }
        // Code for that PLT calls a `blrl` that the linker puts in front of the GOT.
        R_PPC_LOCAL24PC | R_PPC_REL24 if relocation.name == "_GLOBAL_OFFSET_TABLE_" => None,
        // The addend only tells a stub where r30 points.
        R_PPC_PLTREL24 => put(fixup, Branch(26), relocation.symbol.wrapping_sub(relocation.place)),
        // So it does here, and an absolute address needs no r30.
        R_PPC_PLT16_HA => {
            fixup.insert(instruction, 4, BASE_REGISTER, 0)?;
            apply(fixup, ONLY32)
        }
        R_PPC_PLT16_LO if fixup.read(instruction, 4)? & BASE_REGISTER == 30 << 16 => None,
        R_PPC_EMB_SDA21 => {
            let address = value(fixup, Address)?;
            let offset = fixup.fitting(address.wrapping_sub(fixup.image.table()), 16)?;
            fixup.insert(instruction, 4, BASE_REGISTER | 0xffff, 13 << 16 | offset & 0xffff)
        }
        _ => apply(fixup, ONLY32),
    }
}

fn relocate64(fixup: &mut Fixup) -> Option<()> {
    let relocation = fixup.relocation();
    match relocation.kind {
        R_PPC64_TLSGD | R_PPC64_TLSLD | R_PPC64_TOCSAVE | R_PPC64_ENTRY | R_PPC64_PCREL_OPT => {
            Some(())
        }
        R_PPC64_PLTSEQ_NOTOC | R_PPC64_PLTCALL_NOTOC => Some(()),
        R_PPC64_JMP_SLOT if has_descriptors(fixup) => {
            let mut words = (0..).step_by(8).zip(descriptor(fixup)?);
            words.try_for_each(|(at, word)| fixup.insert(relocation.place + at, 8, !0, word))
        }
        _ => apply(fixup, ONLY64),
    }
}

fn has_descriptors(fixup: &Fixup) -> bool {
    fixup.word_bytes == 8 && fixup.file_flags & EF_PPC64_ABI == ELF_V1
}

/// ELFv1's: the code, its TOC, and an environment that C does not use.
fn descriptor(fixup: &Fixup) -> Option<[u64; 3]> {
    Some([value(fixup, Callee)?, fixup.image.table(), 0])
}

fn recipe(kind: u32, own: &[Run]) -> Option<Recipe> {
    COMMON.iter().chain(own).find_map(|&(first, value, origin, fields)| {
        Some((value, origin, *fields.get(kind.checked_sub(first)? as usize)?))
    })
}

fn apply(fixup: &mut Fixup, own: &[Run]) -> Option<()> {
    match fixup.relocation().kind {
        // These only mark code that a linker may shorten.
        R_PPC_NONE | R_PPC_TLS | R_PPC_PLTSEQ | R_PPC_PLTCALL => {}
        R_PPC_COPY => fixup.effect = Some(Effect::CopiesSymbol),
        kind => {
            let (wanted, origin, field) = recipe(kind, own)?;
            let origin = match origin {
                Zero => 0,
                Here => fixup.relocation().place,
                Toc => fixup.image.table(),
            };
            put(fixup, field, value(fixup, wanted)?.wrapping_sub(origin))?;
        }
    }
    Some(())
}

fn value(fixup: &Fixup, wanted: Value) -> Option<u64> {
    let (relocation, image) = (fixup.relocation(), fixup.image);
    let addend = relocation.addend?;
    let address = relocation.symbol.wrapping_add_signed(addend);
    Some(match wanted {
        Address => address,
        Callee => relocation.callee.unwrap_or(address),
        ThreadOffset if relocation.has_symbol => address,
        ThreadOffset => image.thread_start().wrapping_add_signed(addend),
        ModuleOffset => value(fixup, ThreadOffset)?.wrapping_sub(image.module()),
        Module => image.module(),
        Moved => image.bias().wrapping_add_signed(addend),
        Table => image.table().wrapping_add_signed(addend),
        Slot(&held) => image.slot(&[value(fixup, held)?]),
        SymbolIndex => image.slot(&[image.module(), value(fixup, ModuleOffset)?]),
        ModuleIndex => image.slot(&[image.module(), 0]),
        CallSlot if has_descriptors(fixup) => image.slot(&descriptor(fixup)?),
        CallSlot => image.slot(&[relocation.symbol]),
    })
}

fn put(fixup: &mut Fixup, field: Field, value: u64) -> Option<()> {
    let place = fixup.relocation().place;
    let adjusted = value.wrapping_add(0x8000);
    match field {
        Word if value >> 32 == 0 => fixup.write(4, value),
        Word => fixup.write(4, fixup.fitting(value, 32)?),
        Doubleword => fixup.write(8, value),
        Half => fixup.write(2, fixup.fitting(value, 16)?),
        Low => fixup.write(2, value),
        HalfDs => put(fixup, LowDs, fixup.fitting(value, 16)?),
        LowDs => {
            let reserved = opcode_bits(fixup.read(place & !3, 4)?);
            (value & reserved == 0).then(|| fixup.insert(place, 2, 0xffff & !reserved, value))?
        }
        High => fixup.write(2, fixup.fitting(value, 32)? >> 16),
        HighAdjusted => fixup.write(2, fixup.fitting(adjusted, 32)? >> 16),
        Part(lowest) => fixup.write(2, value >> lowest),
        PartAdjusted(lowest) => fixup.write(2, adjusted >> lowest),
        Branch(bits) => {
            let value = fixup.fitting(value, bits).filter(|value| value % 4 == 0)?;
            fixup.insert(place, 4, mask(bits) & !3, value)
        }
        Prefixed => {
            fixup.insert(place, 4, mask(18), fixup.fitting(value, 34)? >> 16)?;
            fixup.insert(place + 4, 4, mask(16), value)
        }
    }
}

/// The low bits of a displacement that `instruction` uses otherwise: more in a quadword's access.
fn opcode_bits(instruction: u64) -> u64 {
    match (instruction >> 26, instruction & 3) {
        (6 | 56, _) | (61, 1) => 15,
        _ => 3,
    }
}
