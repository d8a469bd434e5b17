//! The SPARC Compliance Definition 2.4.1, chapter 4, and Drepper, "ELF Handling For Thread-Local
//! Storage", sections 4 and 5.

use object::elf;

use crate::isa::{Effect, Fixup, mask};

const NOP: u64 = 0x0100_0000;
const XOR: u64 = 0x03;
const OPERATION_FIELD: u64 = 0x3f << 19;
const FIRST_SOURCE_FIELD: u64 = 0x1f << 14;

pub fn relocate(fixup: &mut Fixup) -> Option<()> {
    let (relocation, image) = (fixup.relocation(), fixup.image);
    let addend = relocation.addend? as u64;
    let absolute = relocation.symbol.wrapping_add(addend);
    let relative = absolute.wrapping_sub(relocation.place);
    let entry = |value| image.slot(&[value]).wrapping_sub(image.table());
    let got = || entry(relocation.symbol).wrapping_add(addend);
    let from_table = absolute.wrapping_sub(image.table());
    let from_thread =
        if relocation.has_symbol { absolute } else { absolute.wrapping_add(image.thread_start()) };
    let from_module = from_thread.wrapping_sub(image.module());

    match relocation.kind & 0xff {
        elf::R_SPARC_NONE | elf::R_SPARC_REGISTER => Some(()),
        elf::R_SPARC_8 => data(fixup, 1, absolute),
        elf::R_SPARC_16 | elf::R_SPARC_UA16 => data(fixup, 2, absolute),
        elf::R_SPARC_32 | elf::R_SPARC_UA32 | elf::R_SPARC_PLT32 => data(fixup, 4, absolute),
        elf::R_SPARC_64 | elf::R_SPARC_UA64 | elf::R_SPARC_PLT64 | elf::R_SPARC_GLOB_DAT => {
            fixup.write(8, absolute)
        }
        elf::R_SPARC_DISP8 => fixup.write(1, fixup.fitting(relative, 8)?),
        elf::R_SPARC_DISP16 => fixup.write(2, fixup.fitting(relative, 16)?),
        elf::R_SPARC_DISP32 | elf::R_SPARC_PCPLT32 => fixup.write(4, fixup.fitting(relative, 32)?),
        elf::R_SPARC_DISP64 => fixup.write(8, relative),
        elf::R_SPARC_RELATIVE => fixup.write(8, image.bias().wrapping_add(addend)),
        // With an addend it is one of the far entries, which hold a pointer.
        elf::R_SPARC_JMP_SLOT if addend == 0 => leave(fixup, Effect::JumpsToSymbol),
        elf::R_SPARC_COPY => leave(fixup, Effect::CopiesSymbol),

        elf::R_SPARC_WDISP30 | elf::R_SPARC_WPLT30 => field(fixup, 30, words(fixup, relative, 30)?),
        elf::R_SPARC_WDISP22 => field(fixup, 22, words(fixup, relative, 22)?),
        elf::R_SPARC_WDISP19 => field(fixup, 19, words(fixup, relative, 19)?),
        elf::R_SPARC_WDISP16 => {
            let words = words(fixup, relative, 16)?;
            patch(fixup, 3 << 20 | mask(14), words >> 14 << 20 | words & mask(14))
        }
        elf::R_SPARC_WDISP10 => {
            let words = words(fixup, relative, 10)?;
            patch(fixup, 3 << 19 | 0xff << 5, words >> 8 << 19 | (words & 0xff) << 5)
        }

        elf::R_SPARC_5 => unsigned(fixup, 5, absolute),
        elf::R_SPARC_6 => unsigned(fixup, 6, absolute),
        elf::R_SPARC_7 => unsigned(fixup, 7, absolute),
        elf::R_SPARC_10 => signed(fixup, 10, absolute),
        elf::R_SPARC_11 => signed(fixup, 11, absolute),
        elf::R_SPARC_13 => signed(fixup, 13, absolute),
        elf::R_SPARC_22 => unsigned(fixup, 22, absolute),
        elf::R_SPARC_HI22 | elf::R_SPARC_HIPLT22 => unsigned(fixup, 22, absolute >> 10),
        elf::R_SPARC_LO10 | elf::R_SPARC_LOPLT10 => field(fixup, 10, absolute),
        // The upper bits of the kind are a second addend.
        elf::R_SPARC_OLO10 => {
            let offset = i64::from(relocation.kind as i32 >> 8);
            signed(fixup, 13, (absolute & mask(10)).wrapping_add_signed(offset))
        }
        elf::R_SPARC_HH22 => field(fixup, 22, absolute >> 42),
        elf::R_SPARC_HM10 => field(fixup, 10, absolute >> 32),
        elf::R_SPARC_LM22 => field(fixup, 22, absolute >> 10),
        elf::R_SPARC_H44 => unsigned(fixup, 22, absolute >> 22),
        elf::R_SPARC_M44 => field(fixup, 10, absolute >> 12),
        elf::R_SPARC_L44 => field(fixup, 12, absolute),
        elf::R_SPARC_H34 => unsigned(fixup, 22, absolute >> 12),
        elf::R_SPARC_HIX22 => unsigned(fixup, 22, !absolute >> 10),
        elf::R_SPARC_LOX10 => field(fixup, 13, absolute | !mask(10)),
        elf::R_SPARC_PC22 | elf::R_SPARC_PCPLT22 => unsigned(fixup, 22, relative >> 10),
        elf::R_SPARC_PC10 | elf::R_SPARC_PCPLT10 => field(fixup, 10, relative),
        elf::R_SPARC_PC_HH22 => field(fixup, 22, relative >> 42),
        elf::R_SPARC_PC_HM10 => field(fixup, 10, relative >> 32),
        elf::R_SPARC_PC_LM22 => field(fixup, 22, relative >> 10),

        elf::R_SPARC_GOT13 => signed(fixup, 13, got()),
        elf::R_SPARC_GOT22 => unsigned(fixup, 22, got() >> 10),
        elf::R_SPARC_GOT10 => field(fixup, 10, got()),
        elf::R_SPARC_GOTDATA_HIX22 => high_for_xor(fixup, from_table),
        elf::R_SPARC_GOTDATA_LOX10 => low_for_xor(fixup, from_table),
        elf::R_SPARC_GOTDATA_OP_HIX22 => high_for_xor(fixup, entry(absolute)),
        elf::R_SPARC_GOTDATA_OP_LOX10 => low_for_xor(fixup, entry(absolute)),

        elf::R_SPARC_TLS_LE_HIX22 => high_for_xor(fixup, from_thread),
        elf::R_SPARC_TLS_LE_LOX10 => low_for_xor(fixup, from_thread),
        elf::R_SPARC_TLS_IE_HI22 => unsigned(fixup, 22, entry(from_thread) >> 10),
        elf::R_SPARC_TLS_IE_LO10 => field(fixup, 10, entry(from_thread)),
        elf::R_SPARC_TLS_LDO_HIX22 => high_for_xor(fixup, from_module),
        elf::R_SPARC_TLS_LDO_LOX10 => low_for_xor(fixup, from_module),
        // As in a program, the dynamic models become `sethi; xor; add %g7; nop`: the call's
        // relocation names the variable, and not `__tls_get_addr`.
        elf::R_SPARC_TLS_GD_HI22 => high_for_xor(fixup, from_thread),
        elf::R_SPARC_TLS_LDM_HI22 => high_for_xor(fixup, image.module()),
        elf::R_SPARC_TLS_GD_LO10 => into_xor(fixup, from_thread),
        elf::R_SPARC_TLS_LDM_LO10 => into_xor(fixup, image.module()),
        elf::R_SPARC_TLS_GD_ADD | elf::R_SPARC_TLS_LDM_ADD => {
            patch(fixup, FIRST_SOURCE_FIELD, u64::from(super::THREAD.0) << 14)
        }
        elf::R_SPARC_TLS_GD_CALL | elf::R_SPARC_TLS_LDM_CALL => fixup.write(4, NOP),
        elf::R_SPARC_TLS_DTPMOD64 => fixup.write(8, image.module()),
        elf::R_SPARC_TLS_DTPOFF32 => fixup.write(4, fixup.fitting(from_module, 32)?),
        elf::R_SPARC_TLS_DTPOFF64 => fixup.write(8, from_module),
        elf::R_SPARC_TLS_TPOFF64 => fixup.write(8, from_thread),
        // These only mark what a linker may shorten.
        elf::R_SPARC_GOTDATA_OP
        | elf::R_SPARC_TLS_IE_LDX
        | elf::R_SPARC_TLS_IE_ADD
        | elf::R_SPARC_TLS_LDO_ADD => Some(()),
        _ => None,
    }
}

fn leave(fixup: &mut Fixup, effect: Effect) -> Option<()> {
    fixup.effect = Some(effect);
    Some(())
}

/// It may fit as a signed or as an unsigned number.
fn data(fixup: &mut Fixup, bytes: u32, value: u64) -> Option<()> {
    let is_unsigned = value <= mask(8 * bytes);
    fixup.write(bytes, if is_unsigned { value } else { fixup.fitting(value, 8 * bytes)? })
}

fn patch(fixup: &mut Fixup, bits: u64, value: u64) -> Option<()> {
    fixup.insert(fixup.relocation().place, 4, bits, value)
}

/// Puts the low bits of `value` in those of the instruction.
fn field(fixup: &mut Fixup, bits: u32, value: u64) -> Option<()> {
    patch(fixup, mask(bits), value)
}

fn signed(fixup: &mut Fixup, bits: u32, value: u64) -> Option<()> {
    field(fixup, bits, fixup.fitting(value, bits)?)
}

fn unsigned(fixup: &mut Fixup, bits: u32, value: u64) -> Option<()> {
    field(fixup, bits, (value <= mask(bits)).then_some(value)?)
}

/// A distance in instructions.
fn words(fixup: &Fixup, distance: u64, bits: u32) -> Option<u64> {
    let distance = fixup.fitting(distance, bits + 2).filter(|bytes| bytes.is_multiple_of(4))?;
    Some(distance >> 2 & mask(bits))
}

/// All ones if it is negative.
fn sign(value: u64) -> u64 {
    (value as i64 >> 63) as u64
}

/// With the next, for a `sethi` and an `xor` that make a number of either sign.
fn high_for_xor(fixup: &mut Fixup, value: u64) -> Option<()> {
    unsigned(fixup, 22, (value ^ sign(value)) >> 10)
}

fn low_for_xor(fixup: &mut Fixup, value: u64) -> Option<()> {
    field(fixup, 13, value & mask(10) | sign(value) << 10)
}

fn into_xor(fixup: &mut Fixup, value: u64) -> Option<()> {
    patch(fixup, OPERATION_FIELD, XOR << 19)?;
    low_for_xor(fixup, value)
}
