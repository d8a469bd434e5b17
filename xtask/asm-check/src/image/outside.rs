//! The symbols that no file defines. Each gets an address, and a known helper also gets code.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::names::readable_name;
use super::source::{self, Routine};
use crate::isa::{Architecture, Instruction};

/// Room for each, which a helper's code must fit.
const SPACING: u64 = 128 * Instruction::WRITTEN_BYTES;
/// For the names that only helpers use, and for offsets from the last name.
const SPARE_NAMES: u64 = 64;

#[derive(Default)]
pub struct Outside {
    pub area: Range<u64>,
    architecture: Option<&'static Architecture>,
    /// In the order of their addresses, and readable.
    names: Vec<String>,
    addresses: FxHashMap<String, u64>,
    /// Weak ones, whose address may be 0.
    absent: BTreeSet<u64>,
    pub helpers: Vec<Routine>,
}

impl Outside {
    pub fn bytes_for(names: usize) -> u64 {
        (names as u64 + SPARE_NAMES) * SPACING
    }

    pub fn new(start: u64, names: usize, architecture: Option<&'static Architecture>) -> Self {
        let area = start..start + Self::bytes_for(names);
        let mut outside = Self { area, architecture, ..Self::default() };
        let kernel = architecture.map_or(&[][..], |known| known.kernel.helpers);
        let helpers = kernel.iter().map(|(_, name)| *name).chain(["tlsdesc"]);
        for name in helpers.filter(|name| outside.source_of(name).is_some()).collect::<Vec<_>>() {
            outside.address_of(name);
        }
        outside
    }

    fn source_of(&self, name: &str) -> Option<String> {
        (self.architecture?.linking.supplied)(name)
    }

    pub fn address_of(&mut self, name: &str) -> u64 {
        if let Some(address) = self.find(name) {
            return address;
        }
        let address = self.area.start + self.names.len() as u64 * SPACING;
        self.names.push(readable_name(name));
        self.addresses.insert(name.to_owned(), address);
        if let (Some(source), Some(architecture)) = (self.source_of(name), self.architecture) {
            let source = format!("{name}: {source}");
            let routines = source::assemble(&source, address, architecture, |n| self.address_of(n));
            assert!(routines.iter().all(|routine| routine.end() <= address + SPACING), "{name}");
            self.helpers.extend(routines);
        }
        address
    }

    pub fn find(&self, name: &str) -> Option<u64> {
        self.addresses.get(name).copied()
    }

    pub fn may_be_absent(&mut self, address: u64) {
        self.absent.insert(address);
    }

    pub fn is_weak(&self, address: u64) -> bool {
        self.absent.contains(&address)
    }

    /// The symbol that starts at `address`.
    pub fn name_at(&self, address: u64) -> Option<&str> {
        let offset = address.checked_sub(self.area.start).filter(|offset| offset % SPACING == 0)?;
        self.names.get(usize::try_from(offset / SPACING).ok()?).map(String::as_str)
    }

    /// Each name, with its address.
    pub fn all(&self) -> impl Iterator<Item = (&str, u64)> {
        self.names.iter().map(String::as_str).zip((self.area.start..).step_by(SPACING as usize))
    }

    /// The helper that the kernel maps at `address`.
    pub fn mapped_at(&self, address: u64) -> Option<u64> {
        self.find(self.architecture?.kernel.helpers.iter().find(|(at, _)| *at == address)?.1)
    }
}
