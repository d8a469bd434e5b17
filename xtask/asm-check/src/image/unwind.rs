//! Where a stripped file's functions start, by its table for the unwinder. See the Linux Standard
//! Base, "The .eh_frame_hdr section".

use super::Image;
use crate::isa::{from_bytes, sign_extend};

/// The version, and the encodings that linkers use: 4-byte numbers, with the table's counted from
/// the section's start.
const FORMAT: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

impl Image {
    /// In rising order. There are none if it has no such table.
    pub(super) fn unwound_starts(&self) -> Vec<u64> {
        let found = self.memory.sections.iter().find(|section| section.name == ".eh_frame_hdr");
        let Some(section) = found.filter(|section| section.bytes.starts_with(&FORMAT)) else {
            return Vec::new();
        };
        let start = |entry: &[u8]| {
            let offset = sign_extend(from_bytes(&entry[..4], self.header.is_big_endian), 32);
            section.address.wrapping_add(offset)
        };
        // Past a pointer and a count, each entry has a function's start and its description.
        section.bytes.get(12..).unwrap_or_default().chunks_exact(8).map(start).collect()
    }
}
