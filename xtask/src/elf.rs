//! Loads somebody else's object, archive, shared library or executable, once it is seen to be for
//! the right machine. The file is only read.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use asm_check::image::{Header, Image};
use lock_targets::{Endian, Row};

use crate::engine::Objdump;
use crate::files;

pub const LIMIT_MIB: u64 = 64;

/// `rows` are there to name the one that the file is for, if that is not `row`.
pub fn load(path: &Path, row: &Row, rows: &[Row]) -> Result<Image> {
    let bytes = files::read_bytes(path, LIMIT_MIB)?;
    let image = Image::load(vec![bytes], Box::new(Objdump::on_host(row)))
        .map_err(|why| anyhow!("{} {why}", path.display()))?;
    let header @ Header { machine, is_64_bit, is_big_endian } = image.header();
    let endian = if is_big_endian { Endian::Big } else { Endian::Little };
    let set = header.instruction_set();
    let fits = |row: &&Row| row.endian == endian && set.is_some() && row.instruction_set == set;
    if !fits(&row) {
        let others: Vec<_> =
            rows.iter().filter(fits).map(|row| format!("--target {}", row.name)).collect();
        let advice = match others.is_empty() {
            true => "no row fits it".to_owned(),
            false => format!("use {}", others.join(" or ")),
        };
        let name = set.map_or(format!("machine {machine}"), |set| format!("{set:?}"));
        let what = format!("{}-bit {endian:?}-endian {name}", if is_64_bit { 64 } else { 32 });
        let (path, what) = (path.display(), what.to_lowercase());
        bail!("{path} is for another architecture than {}: {what}; {advice}", row.name);
    }
    Ok(image)
}
