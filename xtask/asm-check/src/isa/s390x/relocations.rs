//! The ELF Application Binary Interface s390x Supplement, "Relocation", and Drepper, "ELF Handling
//! For Thread-Local Storage".

use object::elf;

use crate::isa::{Effect, Fixup, mask};

/// Those of `bpp` and `bprp`, which `object` does not name.
const R_390_PC12DBL: u32 = 62;
const R_390_PLT12DBL: u32 = 63;
const R_390_PC24DBL: u32 = 64;
const R_390_PLT24DBL: u32 = 65;

pub fn relocate(fixup: &mut Fixup) -> Option<()> {
    let (relocation, image) = (fixup.relocation(), fixup.image);
    let addend = relocation.addend? as u64;
    let absolute = relocation.symbol.wrapping_add(addend);
    let from_place = |address: u64| address.wrapping_sub(relocation.place);
    let from_table = |address: u64| address.wrapping_sub(image.table());
    // The addend counts from the entry, and is not part of what that holds.
    let entry = |words: &[u64]| image.slot(words).wrapping_add(addend);
    let symbols_entry = || entry(&[relocation.symbol]);
    let (relative, got) = (from_place(absolute), || from_table(symbols_entry()));
    let from_thread =
        if relocation.has_symbol { absolute } else { absolute.wrapping_add(image.thread_start()) };
    let from_module = |offset: u64| offset.wrapping_sub(image.module());

    match relocation.kind {
        elf::R_390_NONE => Some(()),
        elf::R_390_8 => data(fixup, 1, absolute),
        elf::R_390_12 => short_displacement(fixup, absolute),
        elf::R_390_16 => data(fixup, 2, absolute),
        elf::R_390_20 => long_displacement(fixup, absolute),
        elf::R_390_32 => data(fixup, 4, absolute),
        elf::R_390_64 | elf::R_390_GLOB_DAT | elf::R_390_JMP_SLOT => fixup.write(8, absolute),
        elf::R_390_RELATIVE => fixup.write(8, image.bias().wrapping_add(addend)),
        elf::R_390_COPY => {
            fixup.effect = Some(Effect::CopiesSymbol);
            Some(())
        }

        elf::R_390_PC16 => signed(fixup, 2, relative),
        elf::R_390_PC32 | elf::R_390_PLT32 => signed(fixup, 4, relative),
        elf::R_390_PC64 | elf::R_390_PLT64 => fixup.write(8, relative),
        R_390_PC12DBL | R_390_PLT12DBL => halfwords(fixup, 12, relative),
        elf::R_390_PC16DBL | elf::R_390_PLT16DBL => halfwords(fixup, 16, relative),
        R_390_PC24DBL | R_390_PLT24DBL => halfwords(fixup, 24, relative),
        elf::R_390_PC32DBL | elf::R_390_PLT32DBL => halfwords(fixup, 32, relative),

        elf::R_390_GOTPC => fixup.write(8, from_place(image.table().wrapping_add(addend))),
        elf::R_390_GOTPCDBL => halfwords(fixup, 32, from_place(image.table().wrapping_add(addend))),
        elf::R_390_GOTOFF16 | elf::R_390_PLTOFF16 => signed(fixup, 2, from_table(absolute)),
        elf::R_390_GOTOFF32 | elf::R_390_PLTOFF32 => signed(fixup, 4, from_table(absolute)),
        elf::R_390_GOTOFF64 | elf::R_390_PLTOFF64 => fixup.write(8, from_table(absolute)),
        // A thread-local's entry holds its offset from the thread pointer, which is its value here.
        elf::R_390_GOT12 | elf::R_390_GOTPLT12 | elf::R_390_TLS_GOTIE12 => {
            short_displacement(fixup, got())
        }
        elf::R_390_GOT16 | elf::R_390_GOTPLT16 => signed(fixup, 2, got()),
        elf::R_390_GOT20 | elf::R_390_GOTPLT20 | elf::R_390_TLS_GOTIE20 => {
            long_displacement(fixup, got())
        }
        elf::R_390_GOT32 | elf::R_390_GOTPLT32 => signed(fixup, 4, got()),
        elf::R_390_GOT64 | elf::R_390_GOTPLT64 | elf::R_390_TLS_GOTIE64 => fixup.write(8, got()),
        elf::R_390_GOTENT | elf::R_390_GOTPLTENT | elf::R_390_TLS_IEENT => {
            halfwords(fixup, 32, from_place(symbols_entry()))
        }

        elf::R_390_TLS_IE64 => fixup.write(8, symbols_entry()),
        elf::R_390_TLS_LE64 | elf::R_390_TLS_TPOFF => fixup.write(8, from_thread),
        elf::R_390_TLS_GD64 => {
            fixup.write(8, from_table(entry(&[image.module(), from_module(relocation.symbol)])))
        }
        elf::R_390_TLS_LDM64 => fixup.write(8, from_table(entry(&[image.module(), 0]))),
        elf::R_390_TLS_LDO64 | elf::R_390_TLS_DTPOFF => fixup.write(8, from_module(from_thread)),
        elf::R_390_TLS_DTPMOD => fixup.write(8, image.module()),
        // These only mark what a linker may shorten.
        elf::R_390_TLS_LOAD | elf::R_390_TLS_GDCALL | elf::R_390_TLS_LDCALL => Some(()),
        _ => None,
    }
}

fn signed(fixup: &mut Fixup, bytes: u32, value: u64) -> Option<()> {
    fixup.write(bytes, fixup.fitting(value, 8 * bytes)?)
}

/// It may fit as a signed or as an unsigned number.
fn data(fixup: &mut Fixup, bytes: u32, value: u64) -> Option<()> {
    if value <= mask(8 * bytes) { fixup.write(bytes, value) } else { signed(fixup, bytes, value) }
}

fn halfwords(fixup: &mut Fixup, bits: u32, distance: u64) -> Option<()> {
    let distance = fixup.fitting(distance, bits + 1).filter(|bytes| bytes.is_multiple_of(2))?;
    fixup.insert(fixup.relocation().place, bits.div_ceil(8), mask(bits), distance >> 1)
}

fn short_displacement(fixup: &mut Fixup, value: u64) -> Option<()> {
    fixup.insert(fixup.relocation().place, 2, mask(12), (value <= mask(12)).then_some(value)?)
}

/// Its low 12 bits come before the high 8.
fn long_displacement(fixup: &mut Fixup, value: u64) -> Option<()> {
    let value = fixup.fitting(value, 20)?;
    let fields = (value & mask(12)) << 8 | value >> 12 & mask(8);
    fixup.insert(fixup.relocation().place, 3, mask(20), fields)
}
