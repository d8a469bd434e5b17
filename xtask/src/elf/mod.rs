//! Disassembles somebody else's object, archive or shared library, once it is seen to be whole and
//! for the right machine. The file is only read.

mod mips;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use asm_check::listing::OBJDUMP_OPTIONS;
use lock_targets::{Endian, Row};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, SymbolFlags, archive, elf};

use crate::files;
use crate::process::{Job, isolated};
use crate::setup::host_tools;

const LIMIT_MIB: u64 = 64;

/// The ELF files in a file: itself, or an archive's members.
#[derive(Default)]
pub struct Objects {
    images: Vec<Vec<u8>>,
    has_dynamic_symbols: bool,
    mips_callees: mips::Callees,
    /// Symbols that name a function which only chooses the real one, when the program loads.
    pub indirect: Vec<String>,
}

impl Objects {
    /// `rows` are there to name the one that the file is for, if that is not `row`.
    pub fn read(path: &Path, row: &Row, rows: &[Row]) -> Result<Self> {
        let bytes = files::read_bytes(path, LIMIT_MIB)?;
        let attempt = || {
            let mut objects = Self::default();
            images(&bytes)?.into_iter().try_for_each(|image| objects.add(image, row, rows))?;
            anyhow::Ok(objects)
        };
        attempt().map_err(|why| anyhow!("{} {why}", path.display()))
    }

    fn add(&mut self, image: &[u8], row: &Row, rows: &[Row]) -> Result<()> {
        let file = object::File::parse(image).map_err(damaged)?;
        file.sections().try_for_each(|section| section.data().map(drop)).map_err(damaged)?;
        ensure!(file.sections().next().is_some(), "has no section headers, which objdump needs");
        let endian = if file.is_little_endian() { Endian::Little } else { Endian::Big };
        let read_u16 =
            if file.is_little_endian() { u16::from_le_bytes } else { u16::from_be_bytes };
        let (machine, bits) =
            (read_u16([image[18], image[19]]), if file.is_64() { 64 } else { 32 });
        let fits = |row: &&Row| {
            (row.endian, row.pointer_width) == (endian, bits)
                && row.instruction_set.is_some_and(|set| set.elf_machine() == machine)
        };
        if !fits(&row) {
            let others: Vec<_> =
                rows.iter().filter(fits).map(|row| format!("--target {}", row.name)).collect();
            let advice = if others.is_empty() {
                "no row fits it".to_owned()
            } else {
                format!("use {}", others.join(" or "))
            };
            let what =
                format!("{bits}-bit {endian:?}-endian {:?}", file.architecture()).to_lowercase();
            bail!("is for another architecture than {}: {what}; {advice}", row.name);
        }
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            if matches!(symbol.flags(), SymbolFlags::Elf { st_info, .. } if st_info & 0xf == elf::STT_GNU_IFUNC)
            {
                self.indirect.push(symbol.name().map_err(damaged)?.to_owned());
            }
        }
        self.has_dynamic_symbols = file.dynamic_symbols().next().is_some();
        if machine == elf::EM_MIPS {
            self.mips_callees = mips::Callees::read(&file).unwrap_or_default();
        }
        self.images.push(image.to_owned());
        Ok(())
    }

    /// objdump gets copies, so that it sees just what was checked, under harmless names.
    pub fn disassemble(&self, row: &Row) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let mut objdump = isolated(host_tools::objdump(row));
        objdump.current_dir(folder.path()).args(OBJDUMP_OPTIONS);
        objdump.args(self.has_dynamic_symbols.then_some("--dynamic-syms"));
        for (number, image) in self.images.iter().enumerate() {
            fs::write(folder.path().join(number.to_string()), image)
                .context("cannot copy the file")?;
            objdump.arg(number.to_string());
        }
        Ok(Job::new(objdump)
            .read()?
            .lines()
            .map(|line| self.mips_callees.annotate(line) + "\n")
            .collect())
    }
}

fn damaged(why: object::Error) -> anyhow::Error {
    anyhow!("is cut short or damaged ({why})")
}

fn images(bytes: &[u8]) -> Result<Vec<&[u8]>> {
    if bytes.starts_with(&elf::ELFMAG) {
        return Ok(vec![bytes]);
    }
    ensure!(
        !bytes.starts_with(&archive::THIN_MAGIC),
        "is a thin archive; give the objects that it names"
    );
    ensure!(bytes.starts_with(&archive::MAGIC), "is not an ELF object, archive or shared library");
    let members = ArchiveFile::parse(bytes).map_err(damaged)?.members();
    let contents: Result<Vec<_>, _> = members.map(|member| member?.data(bytes)).collect();
    let mut images = contents.map_err(damaged)?;
    images.retain(|image| image.starts_with(&elf::ELFMAG));
    ensure!(!images.is_empty(), "is an archive with no ELF object in it");
    Ok(images)
}
