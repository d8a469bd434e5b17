//! The line of source that an instruction came from.

use std::path::{Path, PathBuf};

use addr2line::gimli::{Dwarf, EndianSlice, RunTimeEndian, SectionId};
use addr2line::{Context, Location};

use super::{Image, Pc};

pub type SourceNames = Box<dyn Fn(&Path) -> PathBuf + Send + Sync>;

impl Image {
    /// As `file.c:12`, if the file says. The path is relative if it is under the compiler's folder.
    /// Code that was inlined from the toolchain's own sources counts as its caller's.
    pub(crate) fn source_line(&self, pc: Pc) -> Option<String> {
        let address = self.address_of(pc.pointer());
        let sections = self.debug_sections(address)?;
        let address = address.checked_sub(self.memory.bias)?;
        let endian =
            if self.header.is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let section = |id: SectionId| {
            let bytes = sections.get(id.name()).map_or(&[][..], Vec::as_slice);
            Ok::<_, ()>(EndianSlice::new(bytes, endian))
        };
        let context = Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;

        let mut frames = context.find_frames(address).skip_all_loads().ok()?;
        let mut innermost_first = Vec::new();
        while let Some(frame) = frames.next().ok()? {
            if let Some(Location { file: Some(file), line: Some(line), .. }) = frame.location {
                innermost_first.push((file, line));
            }
        }
        let own = innermost_first.iter().find(|(file, _)| !is_toolchains(file));
        let (file, line) = own.or(innermost_first.first())?;

        let unit = context.find_dwarf_and_unit(address).skip_all_loads();
        let folder = unit.and_then(|unit| unit.comp_dir?.to_string().ok()).unwrap_or("");
        let file = Path::new(file);
        let path = match &self.source_names {
            Some(name) => name(file),
            None => file.strip_prefix(folder).unwrap_or(file).to_owned(),
        };
        Some(format!("{}:{line}", path.display()))
    }

    /// With `name` to say what each source file is called, given the path that the compiler saw.
    pub fn naming_sources(self, name: SourceNames) -> Self {
        Self { source_names: Some(name), ..self }
    }

    /// Where the instruction at `address` came from, as `file.c:12`, if the file says.
    pub fn source_line_at(&self, address: u64) -> Option<String> {
        self.source_line(Pc::at(address))
    }
}

/// Whether it is a system header, or part of Rust's standard library. DWARF does not record that.
fn is_toolchains(path: &str) -> bool {
    const FOLDERS: [&str; 6] = [
        "/usr/include/",
        "/include/c++/",
        "/lib/gcc/",
        "/lib/gcc-cross/",
        "/lib/clang/",
        "/rustlib/",
    ];
    // A cross compiler's C library has its headers in `/usr/<triple>/include`.
    let is_cross =
        matches!(path.splitn(5, '/').collect::<Vec<_>>()[..], ["", "usr", _, "include", _]);
    is_cross || path.starts_with("/rustc/") || FOLDERS.iter().any(|folder| path.contains(folder))
}

#[cfg(test)]
mod tests {
    use super::is_toolchains;

    #[test]
    fn a_projects_own_headers_are_not_the_toolchains() {
        for path in [
            "/usr/include/c++/12/bits/atomic_base.h",
            "/usr/mips-linux-gnu/include/stdlib.h",
            "/usr/lib/gcc-cross/aarch64-linux-gnu/12/include/arm_acle.h",
            "/rustc/0123abcd/library/core/src/sync/atomic.rs",
            "/opt/rust/lib/rustlib/src/rust/library/core/src/sync/atomic.rs",
        ] {
            assert!(is_toolchains(path), "{path}");
        }
        for path in ["/usr/src/ck/include/ck_pr.h", "/home/a/rustc/lock.rs", "include/lock.h"] {
            assert!(!is_toolchains(path), "{path}");
        }
    }
}
