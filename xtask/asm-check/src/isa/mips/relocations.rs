//! MIPS's relocations. See the "System V ABI MIPS RISC Processor Supplement", the "64-bit ELF Object
//! File Specification", and "MIPS Thread Local Storage" for NPTL.

use object::elf;

use crate::isa::{Effect, Fixup, Relocation, from_bytes, mask, sign_extend};

// Those that `object` does not name. All but the last came with release 6.
const R_MIPS_PC21_S2: u32 = 60;
const R_MIPS_PC26_S2: u32 = 61;
const R_MIPS_PC18_S3: u32 = 62;
const R_MIPS_PC19_S2: u32 = 63;
const R_MIPS_PCHI16: u32 = 64;
const R_MIPS_PCLO16: u32 = 65;
const R_MIPS_PC32: u32 = 248;

/// Where a relocation's value goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    /// So many whole bytes.
    Data(u32),
    /// A signed immediate of so many bits, which leaves out the `scale` lowest.
    Signed { bits: u32, scale: u32 },
    /// The 16 bits from this one up, making up for the signs of those below.
    Part(u32),
    /// The target of `j` or `jal`, which stays within its 256 MiB.
    Region,
}

/// GP0, which `ld -r` sets and counts from.
pub fn assumed_table(section: &str, mut bytes: &[u8], is_big_endian: bool) -> Option<u64> {
    const ODK_REGINFO: u8 = 1;
    let read = |bytes: Option<&[u8]>| Some(from_bytes(bytes?, is_big_endian));
    match section {
        ".reginfo" => Some(sign_extend(read(bytes.get(20..24))?, 32)),
        // Each option starts with its kind and its size.
        ".MIPS.options" => loop {
            match *bytes {
                [ODK_REGINFO, ..] => return read(bytes.get(32..40)),
                [_, size, ..] if size > 0 => bytes = bytes.get(size.into()..)?,
                _ => return None,
            }
        },
        _ => None,
    }
}

pub fn relocate(fixup: &mut Fixup) -> Option<()> {
    let relocation = fixup.relocation();
    // n64 applies up to three in turn. Each result is the next one's addend, with no symbol.
    let kinds: Vec<_> = relocation
        .kind
        .to_le_bytes()
        .into_iter()
        .map(u32::from)
        .take_while(|&kind| kind != 0)
        .collect();
    let (&first, &last) = match kinds[..] {
        // The second only offers the linker a shorter call.
        [] | [elf::R_MIPS_JALR] => return Some(()),
        [elf::R_MIPS_COPY] => {
            fixup.effect = Some(Effect::CopiesSymbol);
            return Some(());
        }
        [elf::R_MIPS_JUMP_SLOT | elf::R_MIPS_GLOB_DAT] => {
            return fixup.write(fixup.word_bytes, relocation.symbol);
        }
        _ => (kinds.first()?, kinds.last()?),
    };
    let field = field(last)?;
    let addend = match relocation.addend {
        Some(addend) => addend as u64,
        None => addend_in_place(fixup, first, field)?,
    };
    let mut value = calculate(fixup, first, &relocation, addend)?;
    let bare = Relocation { place: relocation.place, ..Relocation::default() };
    for &kind in &kinds[1..] {
        value = calculate(fixup, kind, &bare, value)?;
    }
    write(fixup, field, value)
}

fn field(kind: u32) -> Option<Field> {
    Some(match kind {
        elf::R_MIPS_32
        | elf::R_MIPS_REL32
        | elf::R_MIPS_GPREL32
        | elf::R_MIPS_TLS_DTPMOD32
        | elf::R_MIPS_TLS_DTPREL32
        | elf::R_MIPS_TLS_TPREL32
        | R_MIPS_PC32 => Field::Data(4),
        elf::R_MIPS_64
        | elf::R_MIPS_SUB
        | elf::R_MIPS_TLS_DTPMOD64
        | elf::R_MIPS_TLS_DTPREL64
        | elf::R_MIPS_TLS_TPREL64 => Field::Data(8),
        elf::R_MIPS_GPREL16
        | elf::R_MIPS_LITERAL
        | elf::R_MIPS_GOT16
        | elf::R_MIPS_CALL16
        | elf::R_MIPS_GOT_DISP
        | elf::R_MIPS_GOT_PAGE
        | elf::R_MIPS_TLS_GD
        | elf::R_MIPS_TLS_LDM
        | elf::R_MIPS_TLS_GOTTPREL => Field::Signed { bits: 16, scale: 0 },
        elf::R_MIPS_PC16 => Field::Signed { bits: 16, scale: 2 },
        R_MIPS_PC18_S3 => Field::Signed { bits: 18, scale: 3 },
        R_MIPS_PC19_S2 => Field::Signed { bits: 19, scale: 2 },
        R_MIPS_PC21_S2 => Field::Signed { bits: 21, scale: 2 },
        R_MIPS_PC26_S2 => Field::Signed { bits: 26, scale: 2 },
        elf::R_MIPS_LO16
        | elf::R_MIPS_GOT_OFST
        | elf::R_MIPS_GOT_LO16
        | elf::R_MIPS_CALL_LO16
        | elf::R_MIPS_TLS_DTPREL_LO16
        | elf::R_MIPS_TLS_TPREL_LO16
        | R_MIPS_PCLO16 => Field::Part(0),
        elf::R_MIPS_HI16
        | elf::R_MIPS_GOT_HI16
        | elf::R_MIPS_CALL_HI16
        | elf::R_MIPS_TLS_DTPREL_HI16
        | elf::R_MIPS_TLS_TPREL_HI16
        | R_MIPS_PCHI16 => Field::Part(16),
        elf::R_MIPS_HIGHER => Field::Part(32),
        elf::R_MIPS_HIGHEST => Field::Part(48),
        elf::R_MIPS_26 => Field::Region,
        _ => return None,
    })
}

/// o32 keeps each addend in the field, and so does the dynamic section of either ABI.
fn addend_in_place(fixup: &Fixup, kind: u32, field: Field) -> Option<u64> {
    let relocation = fixup.relocation();
    let word = || fixup.read(relocation.place, 4);
    // A high half has room for only its half. The rest is in the next low one of that symbol.
    let with_low_half = |low_kind| {
        let is_partner = |other: &&Relocation| {
            (other.kind, other.symbol, other.name) == (low_kind, relocation.symbol, relocation.name)
        };
        let low = fixup.read(fixup.all[fixup.index..].iter().find(is_partner)?.place, 4)?;
        Some(sign_extend(word()? << 16, 32).wrapping_add(sign_extend(low, 16)))
    };
    Some(match (kind, field) {
        (elf::R_MIPS_HI16, _) => with_low_half(elf::R_MIPS_LO16)?,
        (elf::R_MIPS_GOT16, _) if relocation.is_local => with_low_half(elf::R_MIPS_LO16)?,
        (R_MIPS_PCHI16, _) => with_low_half(R_MIPS_PCLO16)?,
        (_, Field::Data(bytes)) => sign_extend(fixup.read(relocation.place, bytes)?, 8 * bytes),
        (_, Field::Signed { bits, scale }) => sign_extend(word()?, bits) << scale,
        (_, Field::Part(_)) => word()? & mask(16),
        (_, Field::Region) if relocation.name.is_empty() => (word()? & mask(26)) << 2,
        (_, Field::Region) => sign_extend(word()?, 26) << 2,
    })
}

fn calculate(fixup: &Fixup, kind: u32, relocation: &Relocation, addend: u64) -> Option<u64> {
    let (image, place) = (fixup.image, relocation.place);
    let value = relocation.symbol.wrapping_add(addend);
    let entry = |words: &[u64]| {
        let words: Vec<_> = words.iter().map(|word| word & mask(8 * fixup.word_bytes)).collect();
        image.slot(&words).wrapping_sub(image.table())
    };
    let page = value.wrapping_add(0x8000) & !0xffff;
    let thread_offset =
        if relocation.has_symbol { value } else { image.thread_start().wrapping_add(addend) };
    let module_offset = thread_offset.wrapping_sub(image.module());
    // From the function's start, where its `lui` is, to gp.
    let displacement = image.table().wrapping_add(addend).wrapping_sub(place);
    Some(match kind {
        elf::R_MIPS_HI16 if relocation.name == "_gp_disp" => displacement,
        elf::R_MIPS_LO16 if relocation.name == "_gp_disp" => displacement.wrapping_add(4),
        elf::R_MIPS_REL32 if !relocation.has_symbol => image.bias().wrapping_add(addend),
        elf::R_MIPS_32
        | elf::R_MIPS_64
        | elf::R_MIPS_REL32
        | elf::R_MIPS_26
        | elf::R_MIPS_LO16
        | elf::R_MIPS_HI16
        | elf::R_MIPS_HIGHER
        | elf::R_MIPS_HIGHEST
        | elf::R_MIPS_GOT_OFST => value,
        elf::R_MIPS_SUB => relocation.symbol.wrapping_sub(addend),
        elf::R_MIPS_GPREL16 | elf::R_MIPS_GPREL32 | elf::R_MIPS_LITERAL => {
            let assumed = if relocation.is_local { fixup.assumed_table } else { 0 };
            value.wrapping_add(assumed).wrapping_sub(image.table())
        }
        elf::R_MIPS_PC16
        | R_MIPS_PC19_S2
        | R_MIPS_PC21_S2
        | R_MIPS_PC26_S2
        | R_MIPS_PCHI16
        | R_MIPS_PCLO16
        | R_MIPS_PC32 => value.wrapping_sub(place),
        R_MIPS_PC18_S3 => value.wrapping_sub(place & !7),

        elf::R_MIPS_GOT16 if relocation.is_local => entry(&[page]),
        elf::R_MIPS_GOT_PAGE => entry(&[page]),
        elf::R_MIPS_GOT16
        | elf::R_MIPS_CALL16
        | elf::R_MIPS_GOT_DISP
        | elf::R_MIPS_GOT_HI16
        | elf::R_MIPS_GOT_LO16
        | elf::R_MIPS_CALL_HI16
        | elf::R_MIPS_CALL_LO16
        | elf::R_MIPS_TLS_GOTTPREL => entry(&[value]),

        elf::R_MIPS_TLS_GD => entry(&[image.module(), module_offset]),
        elf::R_MIPS_TLS_LDM => entry(&[image.module(), 0]),
        elf::R_MIPS_TLS_DTPMOD32 | elf::R_MIPS_TLS_DTPMOD64 => image.module(),
        elf::R_MIPS_TLS_DTPREL32
        | elf::R_MIPS_TLS_DTPREL64
        | elf::R_MIPS_TLS_DTPREL_HI16
        | elf::R_MIPS_TLS_DTPREL_LO16 => module_offset,
        elf::R_MIPS_TLS_TPREL32
        | elf::R_MIPS_TLS_TPREL64
        | elf::R_MIPS_TLS_TPREL_HI16
        | elf::R_MIPS_TLS_TPREL_LO16 => thread_offset,
        _ => return None,
    })
}

fn write(fixup: &mut Fixup, field: Field, value: u64) -> Option<()> {
    let relocation = fixup.relocation();
    let (bits, immediate) = match field {
        Field::Data(bytes) => return fixup.write(bytes, fixup.fitting(value, 8 * bytes)?),
        Field::Signed { bits, scale } if value & mask(scale) == 0 => {
            (bits, fixup.fitting(value, bits + scale)? >> scale)
        }
        Field::Part(start) => {
            let rounded = value.wrapping_add(0x8000_8000_8000 & mask(start));
            let is_higher = |other: &Relocation| {
                other.kind == elf::R_MIPS_HIGHER && other.symbol == relocation.symbol
            };
            if start == 16
                && fixup.fitting(rounded, 32).is_none()
                && !fixup.all.iter().any(is_higher)
            {
                return None;
            }
            (16, rounded >> start)
        }
        Field::Region => {
            let target = value & mask(8 * fixup.word_bytes);
            if target & 3 != 0 || target >> 28 != relocation.place.wrapping_add(4) >> 28 {
                return None;
            }
            (26, target >> 2)
        }
        Field::Signed { .. } => return None,
    };
    fixup.insert(relocation.place, 4, mask(bits), immediate)
}
