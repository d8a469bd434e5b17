//! An object, archive, shared library or executable, which is only read.

use std::path::Path;

use anyhow::Result;
use asm_check::image::{Header, Image};
use lock_targets::{Endian, Row, RowFile};

use crate::files;

const LIMIT_MIB: u64 = 64;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    files::read_bytes(path, LIMIT_MIB)
}

/// Why `image` is not for `row`, if it is not, and which of `rows` it is for.
pub fn misfit(image: &Image, row: &Row, rows: &[RowFile]) -> Option<String> {
    let header @ Header { machine, is_64_bit, is_big_endian } = image.header();
    let endian = if is_big_endian { Endian::Big } else { Endian::Little };
    let set = header.instruction_set();
    // A port in progress may have no decoder to compare with.
    if row.endian == endian && row.instruction_set.is_none_or(|own| set == Some(own)) {
        return None;
    }
    let fits = |row: &&Row| row.endian == endian && set.is_some() && row.instruction_set == set;
    let others = rows.iter().map(|file| &file.row).filter(fits);
    let advice = match Vec::from_iter(others.map(|row| format!("--target {}", row.name))) {
        others if others.is_empty() => "no row fits it".to_owned(),
        others => format!("use {}", others.join(" or ")),
    };
    let name = set.map_or(format!("machine {machine}"), |set| format!("{set:?}"));
    let what = format!("{}-bit {endian:?}-endian {name}", if is_64_bit { 64 } else { 32 });
    Some(format!(
        "is for another architecture than {}: {}; {advice}",
        row.name,
        what.to_lowercase()
    ))
}
