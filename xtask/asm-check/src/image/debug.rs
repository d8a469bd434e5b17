//! Finds the DWARF that describes an address. A file's is not read until it is first asked for.

use std::sync::OnceLock;

use object::elf::{ELFCOMPRESS_ZLIB, SHF_COMPRESSED};
use rustc_hash::FxHashMap;

use super::Image;
use super::elf::{self, FileSection, Header, Unit};
use super::memory::{Contents, Outcome, Pending, Section};
use crate::isa::from_bytes;

/// The most bytes that a compressed section may grow to.
const MAX_INFLATED: usize = 1 << 30;

/// Debug sections by name, inflated and relocated.
pub type DebugSections = FxHashMap<String, Vec<u8>>;

#[derive(Default)]
pub struct DebugInfo {
    /// As they were given.
    pub files: Vec<Vec<u8>>,
    /// One for each unit of those, in turn.
    pub parts: Vec<Part>,
}

/// Where a unit went in the image.
pub struct Part {
    /// By section.
    addresses: Vec<u64>,
    first_symbol: usize,
    sections: OnceLock<Option<DebugSections>>,
}

impl Part {
    pub fn of_each(units: &[Unit], addresses: Vec<Vec<u64>>) -> Vec<Self> {
        let mut symbols = 0;
        let part = |(unit, addresses): (&Unit, _)| {
            let first_symbol = symbols;
            symbols += unit.symbols.len();
            Self { addresses, first_symbol, sections: OnceLock::new() }
        };
        units.iter().zip(addresses).map(part).collect()
    }
}

impl Image {
    /// Those of the unit that holds `address`. They count addresses as if there were no bias.
    pub(super) fn debug_sections(&self, address: u64) -> Option<&DebugSections> {
        let (DebugInfo { files, parts }, code) = (&self.debug, self.memory.section_at(address)?);
        let number = parts.iter().position(|part| part.addresses.contains(&code.address))?;
        let read = || {
            let mut units = files.iter().flat_map(|file| elf::units(file).unwrap_or_default());
            let unit = units.nth(number)?.debug_view().ok()?;
            self.relocate_debug(&unit, parts[number].first_symbol)
        };
        parts[number].sections.get_or_init(read).as_ref()
    }

    fn relocate_debug(&self, unit: &Unit, first_symbol: usize) -> Option<DebugSections> {
        let mut all = DebugSections::default();
        for (index, file) in unit.sections.iter().enumerate() {
            let Some(file) = file else { continue };
            let bytes = inflated(file, unit.header)?;
            // At address 0, a reference to it is an offset.
            let mut section = Section::new(file.name, 0, bytes.len() as u64, Contents::Constant);
            (section.bytes, section.file_flags) = (bytes, unit.flags);
            for relocation in unit.relocations.iter().filter(|r| r.section == Some(index)) {
                let symbol = relocation.symbol.map(|index| first_symbol + index);
                let (kind, place, addend) = (relocation.kind, relocation.offset, relocation.addend);
                section.relocations.push(Pending { kind, place, symbol, addend });
            }
            let relocated = self.relocated(&section);
            // Elsewhere some may fail harmlessly, such as those that locate thread-local variables.
            let mut outcomes = relocated.applied.iter().map(|applied| applied.outcome);
            if file.name == ".debug_line" && outcomes.any(|o| matches!(o, Outcome::Failed(_))) {
                return None;
            }
            all.insert(file.name.to_owned(), relocated.bytes.clone());
        }
        Some(all)
    }
}

/// Some assemblers compress debug sections unasked.
fn inflated(section: &FileSection, header: Header) -> Option<Vec<u8>> {
    if !section.has(SHF_COMPRESSED) {
        return Some(section.bytes.to_vec());
    }
    let (heading, stream) =
        section.bytes.split_at_checked(if header.is_64_bit { 24 } else { 12 })?;
    if from_bytes(&heading[..4], header.is_big_endian) != u64::from(ELFCOMPRESS_ZLIB) {
        return None;
    }
    miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, MAX_INFLATED).ok()
}
