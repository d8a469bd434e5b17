//! The relocations of the psABIs for i386 and AMD64, with those of Drepper's "ELF Handling For
//! Thread-Local Storage" and Oliva's "Thread-Local Storage Descriptors for IA32 and AMD64/EM64T".

use object::elf;

use crate::isa::{Effect, Fixup, sign_extend};

/// Where a value goes, and what it must fit.
#[derive(Clone, Copy)]
enum Field {
    Signed(u32),
    Unsigned(u32),
    /// A byte or two, which the code may read with or without a sign.
    Either(u32),
    Word,
}

impl Field {
    fn write(self, fixup: &mut Fixup, value: u64) -> Option<()> {
        let (bytes, fits) = match self {
            Self::Signed(bytes) => (bytes, fixup.fitting(value, 8 * bytes).is_some()),
            Self::Unsigned(bytes) => (bytes, value >> (8 * bytes) == 0),
            Self::Either(bytes) => (bytes, fixup.fitting(value, 8 * bytes + 1).is_some()),
            Self::Word => (fixup.word_bytes, true),
        };
        if fits { fixup.write(bytes, value) } else { None }
    }
}

/// From the thread pointer to a thread-local symbol, or to its module's first if there is none.
fn thread_offset(fixup: &Fixup) -> u64 {
    let relocation = fixup.relocation();
    let is_module = !relocation.has_symbol || relocation.name == "_TLS_MODULE_BASE_";
    if is_module { fixup.image.thread_start() } else { relocation.symbol }
}

fn write_descriptor(fixup: &mut Fixup, addend: u64) -> Option<()> {
    let (bytes, offset) = (fixup.word_bytes, thread_offset(fixup).wrapping_add(addend));
    fixup.write(bytes, fixup.image.descriptor_resolver()?)?;
    fixup.insert(fixup.relocation().place.checked_add(bytes.into())?, bytes, u64::MAX, offset)
}

fn copy(fixup: &mut Fixup) -> Option<()> {
    fixup.effect = Some(Effect::CopiesSymbol);
    Some(())
}

pub fn relocate_x86_64(fixup: &mut Fixup) -> Option<()> {
    use Field::{Either, Signed, Unsigned, Word};
    let (relocation, image) = (fixup.relocation(), fixup.image);
    let (symbol, place, addend) = (relocation.symbol, relocation.place, relocation.addend? as u64);
    let in_thread = || thread_offset(fixup);
    let in_module = || in_thread().wrapping_sub(image.module());
    // Each is an address, less what it counts from, plus the addend.
    let (field, address, origin) = match relocation.kind {
        elf::R_X86_64_NONE | elf::R_X86_64_TLSDESC_CALL => return Some(()),
        elf::R_X86_64_COPY => return copy(fixup),
        elf::R_X86_64_TLSDESC => return write_descriptor(fixup, addend),
        elf::R_X86_64_GLOB_DAT | elf::R_X86_64_JUMP_SLOT => return fixup.write(8, symbol),
        elf::R_X86_64_DTPMOD64 => return fixup.write(8, image.module()),
        elf::R_X86_64_RELATIVE => (Word, image.bias(), 0),
        elf::R_X86_64_64 => (Word, symbol, 0),
        elf::R_X86_64_32 => (Unsigned(4), symbol, 0),
        elf::R_X86_64_32S => (Signed(4), symbol, 0),
        elf::R_X86_64_16 => (Either(2), symbol, 0),
        elf::R_X86_64_8 => (Either(1), symbol, 0),
        elf::R_X86_64_PC64 => (Word, symbol, place),
        elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 => (Signed(4), symbol, place),
        elf::R_X86_64_PC16 => (Signed(2), symbol, place),
        elf::R_X86_64_PC8 => (Signed(1), symbol, place),
        elf::R_X86_64_GOTOFF64 | elf::R_X86_64_PLTOFF64 => (Word, symbol, image.table()),
        elf::R_X86_64_GOTPC32 => (Signed(4), image.table(), place),
        elf::R_X86_64_GOTPC64 => (Word, image.table(), place),
        elf::R_X86_64_GOT32 => (Signed(4), image.slot(&[symbol]), image.table()),
        elf::R_X86_64_GOT64 | elf::R_X86_64_GOTPLT64 => {
            (Word, image.slot(&[symbol]), image.table())
        }
        elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX => {
            (Signed(4), image.slot(&[symbol]), place)
        }
        elf::R_X86_64_GOTPCREL64 => (Word, image.slot(&[symbol]), place),
        elf::R_X86_64_TPOFF32 => (Signed(4), in_thread(), 0),
        elf::R_X86_64_TPOFF64 => (Word, in_thread(), 0),
        elf::R_X86_64_DTPOFF32 => (Signed(4), in_module(), 0),
        elf::R_X86_64_DTPOFF64 => (Word, in_module(), 0),
        elf::R_X86_64_GOTTPOFF => (Signed(4), image.slot(&[in_thread()]), place),
        elf::R_X86_64_TLSGD => (Signed(4), image.slot(&[image.module(), in_module()]), place),
        elf::R_X86_64_TLSLD => (Signed(4), image.slot(&[image.module(), 0]), place),
        elf::R_X86_64_GOTPC32_TLSDESC => {
            (Signed(4), image.slot(&[image.descriptor_resolver()?, in_thread()]), place)
        }
        _ => return None,
    };
    field.write(fixup, address.wrapping_sub(origin).wrapping_add(addend))
}

pub fn relocate_i386(fixup: &mut Fixup) -> Option<()> {
    use Field::{Either, Signed, Word};
    let (relocation, image) = (fixup.relocation(), fixup.image);
    let (symbol, place) = (relocation.symbol, relocation.place);
    let in_thread = || thread_offset(fixup);
    let in_module = || in_thread().wrapping_sub(image.module());
    let (field, address, origin) = match relocation.kind {
        elf::R_386_NONE | elf::R_386_TLS_DESC_CALL => return Some(()),
        elf::R_386_COPY => return copy(fixup),
        elf::R_386_TLS_DESC => {
            let addend = fixup.read(place.checked_add(4)?, 4)?;
            return write_descriptor(fixup, addend);
        }
        elf::R_386_GLOB_DAT | elf::R_386_JMP_SLOT => return fixup.write(4, symbol),
        elf::R_386_TLS_DTPMOD32 => return fixup.write(4, image.module()),
        elf::R_386_TLS_DTPOFF32 => return fixup.write(4, in_module()),
        elf::R_386_RELATIVE => (Word, image.bias(), 0),
        elf::R_386_32 => (Word, symbol, 0),
        elf::R_386_16 => (Either(2), symbol, 0),
        elf::R_386_8 => (Either(1), symbol, 0),
        elf::R_386_PC32 | elf::R_386_PLT32 => (Word, symbol, place),
        elf::R_386_PC16 => (Signed(2), symbol, place),
        elf::R_386_PC8 => (Signed(1), symbol, place),
        elf::R_386_GOTOFF => (Word, symbol, image.table()),
        elf::R_386_GOTPC => (Word, image.table(), place),
        elf::R_386_GOT32 | elf::R_386_GOT32X => {
            // The ModR/M byte before it says whether a register holds the table's address.
            let mode = fixup.read(place.wrapping_sub(1), 1);
            let is_absolute = mode.is_some_and(|mode| mode & 0xc7 == 0x05);
            (Word, image.slot(&[symbol]), if is_absolute { 0 } else { image.table() })
        }
        elf::R_386_TLS_LE | elf::R_386_TLS_TPOFF => (Word, in_thread(), 0),
        elf::R_386_TLS_LE_32 | elf::R_386_TLS_TPOFF32 => (Word, 0, in_thread()),
        elf::R_386_TLS_LDO_32 => (Word, in_module(), 0),
        elf::R_386_TLS_IE => (Word, image.slot(&[in_thread()]), 0),
        elf::R_386_TLS_GOTIE => (Word, image.slot(&[in_thread()]), image.table()),
        elf::R_386_TLS_IE_32 => (Word, image.slot(&[in_thread().wrapping_neg()]), image.table()),
        elf::R_386_TLS_GD => (Word, image.slot(&[image.module(), in_module()]), image.table()),
        elf::R_386_TLS_LDM => (Word, image.slot(&[image.module(), 0]), image.table()),
        elf::R_386_TLS_GOTDESC => {
            (Word, image.slot(&[image.descriptor_resolver()?, in_thread()]), image.table())
        }
        _ => return None,
    };
    let bytes = if let Signed(bytes) | Either(bytes) = field { bytes } else { 4 };
    let addend = match relocation.addend {
        Some(addend) => addend as u64,
        None => sign_extend(fixup.read(place, bytes)?, 8 * bytes),
    };
    field.write(fixup, address.wrapping_sub(origin).wrapping_add(addend))
}
