//! "ELF for the Arm 64-bit Architecture" (AAELF64), section 5.7.

use object::elf::*;

use self::Field::*;
use self::Origin::*;
use self::Subject::*;
use crate::isa::{Effect, Fixup, mask};

const R_AARCH64_PLT32: u32 = 314;
const R_AARCH64_GOTPCREL32: u32 = 315;

const PAGE_BITS: u32 = 12;

/// What a relocation takes the address of.
#[derive(Clone, Copy)]
enum Subject {
    Symbol,
    /// A GOT entry that holds the symbol and the addend.
    Entry,
    /// One that holds the symbol, with the addend added to its own address.
    BareEntry,
    /// The arguments of `__tls_get_addr`.
    ModuleAndOffset,
    ModuleAlone,
    Descriptor,
}

/// What it counts from.
#[derive(Clone, Copy)]
enum Origin {
    Zero,
    Place,
    /// The start of the place's page.
    Page,
    Table,
    TablePage,
    Module,
}

/// Where the result goes.
#[derive(Clone, Copy)]
enum Field {
    /// So many bits, signed or not.
    Data(u32),
    /// So many bits, signed.
    Distance(u32),
    /// A signed count of instructions: its width, and its lowest bit.
    Words(u32, u32),
    Adr,
    Adrp,
    /// The low 12 bits, shifted right by so many.
    InPage(u32),
    /// The same field, given a shift and how many bits the whole value may have.
    Offset(u32, u32),
    /// The upper 12 bits of 24.
    AddHigh,
    /// That group of 16 bits, whatever is above it.
    Movk(u32),
    Movz(u32),
    /// The linker makes it a `movz` or a `movn`.
    MovSigned(u32),
}

pub fn relocate(fixup: &mut Fixup) -> Option<()> {
    // Instructions are little-endian even there.
    if fixup.is_big_endian {
        return None;
    }
    let (relocation, image) = (fixup.relocation(), fixup.image);
    let addend = relocation.addend? as u64;
    let sum = relocation.symbol.wrapping_add(addend);
    let in_thread =
        if relocation.has_symbol { sum } else { image.thread_start().wrapping_add(addend) };
    match relocation.kind {
        // The others mark instructions that a linker may shorten.
        R_AARCH64_NONE | R_AARCH64_TLSDESC_CALL | R_AARCH64_TLSDESC_LDR | R_AARCH64_TLSDESC_ADD => {
            Some(())
        }
        R_AARCH64_RELATIVE => fixup.write(8, image.bias().wrapping_add(addend)),
        R_AARCH64_COPY => {
            fixup.effect = Some(Effect::CopiesSymbol);
            Some(())
        }
        R_AARCH64_TLS_TPREL => fixup.write(8, in_thread),
        R_AARCH64_TLS_DTPMOD => fixup.write(8, image.module()),
        R_AARCH64_TLS_DTPREL => fixup.write(8, in_thread.wrapping_sub(image.module())),
        R_AARCH64_TLSDESC => {
            fixup.write(8, image.descriptor_resolver()?)?;
            fixup.insert(relocation.place.checked_add(8)?, 8, u64::MAX, in_thread)
        }
        kind => {
            let (subject, origin, field) = ordinary(kind).or_else(|| thread_local(kind))?;
            let address = match subject {
                Symbol => sum,
                Entry => image.slot(&[sum]),
                BareEntry => image.slot(&[relocation.symbol]).wrapping_add(addend),
                ModuleAndOffset => image.slot(&[image.module(), sum.wrapping_sub(image.module())]),
                ModuleAlone => image.slot(&[image.module(), 0]),
                Descriptor => image.slot(&[image.descriptor_resolver()?, sum]),
            };
            let origin = match origin {
                Zero => 0,
                Place => relocation.place,
                Page => relocation.place & !mask(PAGE_BITS),
                Table => image.table(),
                TablePage => image.table() & !mask(PAGE_BITS),
                Module => image.module(),
            };
            field.fill(fixup, address.wrapping_sub(origin))
        }
    }
}

impl Field {
    fn fill(self, fixup: &mut Fixup, value: u64) -> Option<()> {
        let signed = |bits: u32| fixup.fitting(value, bits.min(64));
        let unsigned = |bits| (value <= mask(bits)).then_some(value);
        let scaled = |value: u64, by| (value & mask(by) == 0).then_some(value >> by);
        let at = |lowest: u32, width, value: u64| {
            (mask(width) << lowest, (value & mask(width)) << lowest)
        };
        let both = |first: (u64, u64), second: (u64, u64)| (first.0 | second.0, first.1 | second.1);
        let split = |value: u64| both(at(29, 2, value), at(5, 19, value >> 2));
        let (field, value) = match self {
            Data(bits) => return fixup.write(bits / 8, signed(bits).or(unsigned(bits))?),
            Distance(bits) => return fixup.write(bits / 8, signed(bits)?),
            Words(width, lowest) => at(lowest, width, scaled(signed(width + 2)?, 2)?),
            Adr => split(signed(21)?),
            Adrp => split(signed(21 + PAGE_BITS)? >> PAGE_BITS),
            InPage(shift) => at(10, 12, scaled(value & mask(PAGE_BITS), shift)?),
            Offset(shift, bits) => at(10, 12, scaled(unsigned(bits)?, shift)?),
            AddHigh => at(10, 12, unsigned(24)? >> 12),
            Movk(group) => at(5, 16, value >> (16 * group)),
            Movz(group) => at(5, 16, unsigned(16 * group + 16)? >> (16 * group)),
            MovSigned(group) => {
                let is_negative = (signed(16 * group + 17)? as i64) < 0;
                let (opcode, value) = if is_negative { (0b00, !value) } else { (0b10, value) };
                both(at(29, 2, opcode), at(5, 16, value >> (16 * group)))
            }
        };
        fixup.insert(fixup.relocation().place, 4, field, value)
    }
}

fn ordinary(kind: u32) -> Option<(Subject, Origin, Field)> {
    Some(match kind {
        R_AARCH64_ABS64 | R_AARCH64_GLOB_DAT | R_AARCH64_JUMP_SLOT => (Symbol, Zero, Data(64)),
        R_AARCH64_ABS32 => (Symbol, Zero, Data(32)),
        R_AARCH64_ABS16 => (Symbol, Zero, Data(16)),
        R_AARCH64_PREL64 => (Symbol, Place, Data(64)),
        R_AARCH64_PREL32 | R_AARCH64_PLT32 => (Symbol, Place, Distance(32)),
        R_AARCH64_PREL16 => (Symbol, Place, Distance(16)),
        R_AARCH64_GOTREL64 => (Symbol, Table, Data(64)),
        R_AARCH64_GOTREL32 => (Symbol, Table, Distance(32)),
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => (Symbol, Place, Words(26, 0)),
        R_AARCH64_CONDBR19 | R_AARCH64_LD_PREL_LO19 => (Symbol, Place, Words(19, 5)),
        R_AARCH64_TSTBR14 => (Symbol, Place, Words(14, 5)),
        R_AARCH64_ADR_PREL_LO21 => (Symbol, Place, Adr),
        R_AARCH64_ADR_PREL_PG_HI21 => (Symbol, Page, Adrp),
        R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC => (Symbol, Zero, InPage(0)),
        R_AARCH64_LDST16_ABS_LO12_NC => (Symbol, Zero, InPage(1)),
        R_AARCH64_LDST32_ABS_LO12_NC => (Symbol, Zero, InPage(2)),
        R_AARCH64_LDST64_ABS_LO12_NC => (Symbol, Zero, InPage(3)),
        R_AARCH64_LDST128_ABS_LO12_NC => (Symbol, Zero, InPage(4)),
        R_AARCH64_MOVW_UABS_G0 => (Symbol, Zero, Movz(0)),
        R_AARCH64_MOVW_UABS_G1 => (Symbol, Zero, Movz(1)),
        R_AARCH64_MOVW_UABS_G2 => (Symbol, Zero, Movz(2)),
        R_AARCH64_MOVW_UABS_G3 => (Symbol, Zero, Movz(3)),
        R_AARCH64_MOVW_UABS_G0_NC => (Symbol, Zero, Movk(0)),
        R_AARCH64_MOVW_UABS_G1_NC => (Symbol, Zero, Movk(1)),
        R_AARCH64_MOVW_UABS_G2_NC => (Symbol, Zero, Movk(2)),
        R_AARCH64_MOVW_SABS_G0 => (Symbol, Zero, MovSigned(0)),
        R_AARCH64_MOVW_SABS_G1 => (Symbol, Zero, MovSigned(1)),
        R_AARCH64_MOVW_SABS_G2 => (Symbol, Zero, MovSigned(2)),
        R_AARCH64_MOVW_PREL_G0 => (Symbol, Place, MovSigned(0)),
        R_AARCH64_MOVW_PREL_G1 => (Symbol, Place, MovSigned(1)),
        R_AARCH64_MOVW_PREL_G2 => (Symbol, Place, MovSigned(2)),
        R_AARCH64_MOVW_PREL_G3 => (Symbol, Place, MovSigned(3)),
        R_AARCH64_MOVW_PREL_G0_NC => (Symbol, Place, Movk(0)),
        R_AARCH64_MOVW_PREL_G1_NC => (Symbol, Place, Movk(1)),
        R_AARCH64_MOVW_PREL_G2_NC => (Symbol, Place, Movk(2)),
        R_AARCH64_ADR_GOT_PAGE => (Entry, Page, Adrp),
        R_AARCH64_LD64_GOT_LO12_NC => (Entry, Zero, InPage(3)),
        R_AARCH64_GOT_LD_PREL19 => (Entry, Place, Words(19, 5)),
        R_AARCH64_LD64_GOTPAGE_LO15 => (Entry, TablePage, Offset(3, 15)),
        R_AARCH64_LD64_GOTOFF_LO15 => (Entry, Table, Offset(3, 15)),
        R_AARCH64_GOTPCREL32 => (BareEntry, Place, Distance(32)),
        R_AARCH64_MOVW_GOTOFF_G0 => (Entry, Table, MovSigned(0)),
        R_AARCH64_MOVW_GOTOFF_G1 => (Entry, Table, MovSigned(1)),
        R_AARCH64_MOVW_GOTOFF_G2 => (Entry, Table, MovSigned(2)),
        R_AARCH64_MOVW_GOTOFF_G3 => (Entry, Table, MovSigned(3)),
        R_AARCH64_MOVW_GOTOFF_G0_NC => (Entry, Table, Movk(0)),
        R_AARCH64_MOVW_GOTOFF_G1_NC => (Entry, Table, Movk(1)),
        R_AARCH64_MOVW_GOTOFF_G2_NC => (Entry, Table, Movk(2)),
        _ => return None,
    })
}

fn thread_local(kind: u32) -> Option<(Subject, Origin, Field)> {
    Some(match kind {
        R_AARCH64_TLSGD_ADR_PAGE21 => (ModuleAndOffset, Page, Adrp),
        R_AARCH64_TLSGD_ADD_LO12_NC => (ModuleAndOffset, Zero, InPage(0)),
        R_AARCH64_TLSGD_ADR_PREL21 => (ModuleAndOffset, Place, Adr),
        R_AARCH64_TLSGD_MOVW_G1 => (ModuleAndOffset, Table, MovSigned(1)),
        R_AARCH64_TLSGD_MOVW_G0_NC => (ModuleAndOffset, Table, Movk(0)),
        R_AARCH64_TLSLD_ADR_PAGE21 => (ModuleAlone, Page, Adrp),
        R_AARCH64_TLSLD_ADD_LO12_NC => (ModuleAlone, Zero, InPage(0)),
        R_AARCH64_TLSLD_ADR_PREL21 => (ModuleAlone, Place, Adr),
        R_AARCH64_TLSLD_MOVW_G1 => (ModuleAlone, Table, MovSigned(1)),
        R_AARCH64_TLSLD_MOVW_G0_NC => (ModuleAlone, Table, Movk(0)),
        R_AARCH64_TLSDESC_ADR_PAGE21 => (Descriptor, Page, Adrp),
        R_AARCH64_TLSDESC_LD64_LO12 => (Descriptor, Zero, InPage(3)),
        R_AARCH64_TLSDESC_ADD_LO12 => (Descriptor, Zero, InPage(0)),
        R_AARCH64_TLSDESC_ADR_PREL21 => (Descriptor, Place, Adr),
        R_AARCH64_TLSDESC_LD_PREL19 => (Descriptor, Place, Words(19, 5)),
        R_AARCH64_TLSDESC_OFF_G1 => (Descriptor, Table, MovSigned(1)),
        R_AARCH64_TLSDESC_OFF_G0_NC => (Descriptor, Table, Movk(0)),
        R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 => (Entry, Page, Adrp),
        R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => (Entry, Zero, InPage(3)),
        R_AARCH64_TLSIE_LD_GOTTPREL_PREL19 => (Entry, Place, Words(19, 5)),
        R_AARCH64_TLSIE_MOVW_GOTTPREL_G1 => (Entry, Table, MovSigned(1)),
        R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC => (Entry, Table, Movk(0)),
        R_AARCH64_TLSLD_ADD_DTPREL_HI12 => (Symbol, Module, AddHigh),
        R_AARCH64_TLSLD_ADD_DTPREL_LO12 | R_AARCH64_TLSLD_LDST8_DTPREL_LO12 => {
            (Symbol, Module, Offset(0, 12))
        }
        R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC | R_AARCH64_TLSLD_LDST8_DTPREL_LO12_NC => {
            (Symbol, Module, InPage(0))
        }
        R_AARCH64_TLSLD_LDST16_DTPREL_LO12 => (Symbol, Module, Offset(1, 12)),
        R_AARCH64_TLSLD_LDST16_DTPREL_LO12_NC => (Symbol, Module, InPage(1)),
        R_AARCH64_TLSLD_LDST32_DTPREL_LO12 => (Symbol, Module, Offset(2, 12)),
        R_AARCH64_TLSLD_LDST32_DTPREL_LO12_NC => (Symbol, Module, InPage(2)),
        R_AARCH64_TLSLD_LDST64_DTPREL_LO12 => (Symbol, Module, Offset(3, 12)),
        R_AARCH64_TLSLD_LDST64_DTPREL_LO12_NC => (Symbol, Module, InPage(3)),
        R_AARCH64_TLSLD_LDST128_DTPREL_LO12 => (Symbol, Module, Offset(4, 12)),
        R_AARCH64_TLSLD_LDST128_DTPREL_LO12_NC => (Symbol, Module, InPage(4)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G0 => (Symbol, Module, MovSigned(0)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G1 => (Symbol, Module, MovSigned(1)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G2 => (Symbol, Module, MovSigned(2)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G0_NC => (Symbol, Module, Movk(0)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G1_NC => (Symbol, Module, Movk(1)),
        R_AARCH64_TLSLE_ADD_TPREL_HI12 => (Symbol, Zero, AddHigh),
        R_AARCH64_TLSLE_ADD_TPREL_LO12 | R_AARCH64_TLSLE_LDST8_TPREL_LO12 => {
            (Symbol, Zero, Offset(0, 12))
        }
        R_AARCH64_TLSLE_ADD_TPREL_LO12_NC | R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC => {
            (Symbol, Zero, InPage(0))
        }
        R_AARCH64_TLSLE_LDST16_TPREL_LO12 => (Symbol, Zero, Offset(1, 12)),
        R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC => (Symbol, Zero, InPage(1)),
        R_AARCH64_TLSLE_LDST32_TPREL_LO12 => (Symbol, Zero, Offset(2, 12)),
        R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC => (Symbol, Zero, InPage(2)),
        R_AARCH64_TLSLE_LDST64_TPREL_LO12 => (Symbol, Zero, Offset(3, 12)),
        R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC => (Symbol, Zero, InPage(3)),
        R_AARCH64_TLSLE_LDST128_TPREL_LO12 => (Symbol, Zero, Offset(4, 12)),
        R_AARCH64_TLSLE_LDST128_TPREL_LO12_NC => (Symbol, Zero, InPage(4)),
        R_AARCH64_TLSLE_MOVW_TPREL_G0 => (Symbol, Zero, MovSigned(0)),
        R_AARCH64_TLSLE_MOVW_TPREL_G1 => (Symbol, Zero, MovSigned(1)),
        R_AARCH64_TLSLE_MOVW_TPREL_G2 => (Symbol, Zero, MovSigned(2)),
        R_AARCH64_TLSLE_MOVW_TPREL_G0_NC => (Symbol, Zero, Movk(0)),
        R_AARCH64_TLSLE_MOVW_TPREL_G1_NC => (Symbol, Zero, Movk(1)),
        _ => return None,
    })
}
