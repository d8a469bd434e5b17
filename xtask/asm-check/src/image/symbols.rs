//! Names for addresses, and addresses for names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::memory::Contents;
use super::names::readable_name;
use super::{Image, Pc};
use crate::isa::Marker;
use crate::text::did_you_mean;
use crate::{BadSymbol, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// Code that has the type of a function, or is global.
    Function,
    /// A local name for a place in code.
    Label,
    /// An IFUNC.
    Indirect,
    Data,
    /// Its address counts from the thread pointer.
    Thread,
    Outside,
    /// A section, a marker or the like.
    Anonymous,
}

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    /// And whether that is the default one.
    pub version: Option<(String, bool)>,
    pub kind: SymbolKind,
    pub address: u64,
    pub size: u64,
    pub is_typed: bool,
    pub is_local: bool,
    pub is_weak: bool,
    pub is_exported: bool,
    /// It stands for another symbol, which defines the name.
    pub is_copy: bool,
    pub local_entry: u64,
}

/// A stretch of code under one name. Together they cover all code.
pub struct Function {
    pub name: String,
    /// As the file spells it.
    pub symbol: Option<String>,
    pub range: Range<u64>,
    pub start: Start,
    /// Whether its symbol says where it ends. Otherwise it may well run on into the next.
    pub is_sized: bool,
}

/// How it is known that a function starts somewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Named,
    /// It has no symbol. An object's section starts there, or the unwinder's table says so.
    Unnamed,
    /// It is not: this is whatever lies between the known functions of a linked file.
    Unknown,
}

/// Where a name enters the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// With its mode bit.
    pub pointer: u64,
    /// Where its own module enters.
    pub local_pointer: u64,
    pub kind: SymbolKind,
    pub is_exported: bool,
}

#[derive(Default)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    /// By address.
    pub markers: Vec<(u64, Marker)>,
    /// By address.
    pub functions: Vec<Function>,
    /// By readable name. Several names may share a place, and local ones may share a name.
    pub entries: BTreeMap<String, Vec<Entry>>,
    /// By either pointer, of functions and not labels.
    pub by_pointer: BTreeMap<u64, Entry>,
}

impl Image {
    /// Fills in all that follows from the list of symbols.
    pub(super) fn index_symbols(&mut self) {
        use SymbolKind::{Function, Indirect, Label};
        let is_code = |s: &&Symbol| !s.is_copy && matches!(s.kind, Function | Label | Indirect);
        let mut code: Vec<_> =
            self.symbols.all.iter().filter(is_code).map(|s| (self.entry_of(s), s)).collect();
        // Of several names for one place, objdump's choice comes first.
        code.sort_by_key(|&(entry, symbol)| {
            let Symbol { is_typed, is_local, is_weak, size, name, .. } = symbol;
            (self.address_of(entry.pointer), !is_typed, is_local, is_weak, Reverse(size), name)
        });
        let (mut entries, mut by_pointer) = (BTreeMap::<_, Vec<Entry>>::new(), BTreeMap::new());
        for &(entry, symbol) in &code {
            let is_default = symbol.version.as_ref().is_none_or(|(_, is_default)| *is_default);
            let versioned = symbol.version.as_ref().map(|(v, _)| format!("{}@{v}", symbol.name));
            let bare = is_default.then(|| readable_name(&symbol.name));
            for name in bare.into_iter().chain(versioned) {
                let known = entries.entry(name).or_default();
                if known.iter().all(|other| other.pointer != entry.pointer) {
                    known.push(entry);
                }
            }
            if entry.kind != Label {
                for pointer in [entry.pointer, entry.local_pointer] {
                    by_pointer.entry(pointer).or_insert(entry);
                }
            }
        }
        for (entry, symbol) in code.iter().filter(|(_, symbol)| symbol.version.is_some()) {
            entries.entry(readable_name(&symbol.name)).or_insert_with(|| vec![*entry]);
        }
        let functions = self.divide_code(&code);
        (self.symbols.entries, self.symbols.by_pointer) = (entries, by_pointer);
        self.symbols.functions = functions;
    }

    fn entry_of(&self, symbol: &Symbol) -> Entry {
        let mut pointer = self.descriptor_entry(symbol.address).unwrap_or(symbol.address);
        // Only a function's own symbol has the mode bit.
        if !symbol.is_typed && self.marker_at(pointer) == Some(Marker::SecondSet) {
            pointer |= 1;
        }
        let local_pointer = pointer.wrapping_add(symbol.local_entry);
        Entry { pointer, local_pointer, kind: symbol.kind, is_exported: symbol.is_exported }
    }

    fn divide_code(&self, code: &[(Entry, &Symbol)]) -> Vec<Function> {
        let mut functions = Vec::new();
        let unwound =
            BTreeSet::from_iter(self.unwound_starts().into_iter().filter(|_| self.is_stripped));
        for section in self.memory.sections.iter().filter(|s| s.contents == Contents::Code) {
            let address = |(entry, _): &(Entry, &Symbol)| self.address_of(entry.pointer);
            let first = code.partition_point(|named| address(named) < section.address);
            let mut starts = BTreeMap::from([(section.address, None)]);
            // A label before this is inside a function.
            let (mut covered, mut sized) = (0, BTreeSet::new());
            for named in code[first..].iter().take_while(|named| address(named) < section.end()) {
                let ((entry, symbol), start) = (named, address(named));
                if entry.kind == SymbolKind::Label && start < covered {
                    continue;
                }
                starts.entry(start).or_default().get_or_insert(&symbol.name);
                sized.extend((symbol.size > 0).then_some(start));
                // A descriptor's size may be its own, and not its code's.
                let is_sized = symbol.size > 0 && self.address_of(symbol.address) == start;
                covered = if is_sized { start.saturating_add(symbol.size) } else { u64::MAX };
                if self.is_stripped && covered < section.end() {
                    starts.entry(covered).or_default();
                }
            }
            // The linker's stubs have entries too, which are no functions.
            let is_text = section.name.starts_with(".text");
            for &start in unwound.range(section.address..section.end()).filter(|_| is_text) {
                if starts.range(..=start).next_back().is_some_and(|(_, name)| name.is_none()) {
                    starts.insert(start, None);
                }
            }
            let ends = starts.keys().skip(1).copied().chain([section.end()]);
            functions.extend(starts.iter().zip(ends).map(|((&start, name), end)| Function {
                name: name.map_or_else(|| section.name.clone(), |name| readable_name(name)),
                symbol: name.map(|name| name.to_string()),
                range: start..end,
                is_sized: name.is_none() || sized.contains(&start),
                start: match name {
                    Some(_) => Start::Named,
                    None if !self.is_linked || is_text && unwound.contains(&start) => {
                        Start::Unnamed
                    }
                    None => Start::Unknown,
                },
            }));
        }
        functions
    }

    /// What the last marker before `address` in its section says.
    pub(super) fn marker_at(&self, address: u64) -> Option<Marker> {
        let (markers, section) = (&self.symbols.markers, self.memory.section_at(address)?);
        let &(at, marker) = markers[..markers.partition_point(|(at, _)| *at <= address)].last()?;
        (at >= section.address).then_some(marker)
    }

    pub(crate) fn function_at(&self, address: u64) -> Option<&Function> {
        let functions = &self.symbols.functions;
        let after = functions.partition_point(|function| function.range.start <= address);
        functions[..after].last().filter(|function| function.range.contains(&address))
    }

    /// The names of the functions and labels, demangled.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.symbols.entries.keys().map(String::as_str)
    }

    /// Those of the symbols that no file defines.
    pub fn outside_names(&self) -> impl Iterator<Item = &str> {
        self.outside.all().map(|(name, _)| name)
    }

    /// Whether `address` is that of this global of another file's, or of an executable's copy of it.
    pub(crate) fn is_outside_symbol(&self, address: u64, name: &str) -> bool {
        self.outside.find(name) == Some(address)
            || self.is_linked
                && self.variables().any(|(own, bytes)| bytes.start == address && own == name)
    }

    /// The one function with this name. A label counts only if there is none.
    pub(crate) fn entry(&self, name: &str) -> Result<Pc, BadSymbol> {
        let mut entries = self.symbols.entries.get(name).cloned().unwrap_or_default();
        if entries.iter().any(|entry| entry.kind != SymbolKind::Label) {
            entries.retain(|entry| entry.kind != SymbolKind::Label);
        }
        let (given, nearest) = (name.to_owned(), || did_you_mean(name, self.names()));
        match entries[..] {
            [Entry { kind: SymbolKind::Indirect, .. }] => Err(BadSymbol::Indirect(given)),
            [entry] => Ok(Pc::at(entry.pointer)),
            [] if self.outside_names().any(|used| used == name) => Err(BadSymbol::Undefined(given)),
            [] if self.is_stripped => Err(BadSymbol::Stripped(given, nearest())),
            [] => Err(BadSymbol::Missing(given, nearest())),
            _ => Err(BadSymbol::Ambiguous(given, entries.len())),
        }
    }

    /// Where each of these starts, or what is wrong with every one that does not.
    pub(crate) fn entries(&self, names: &[&str]) -> Result<Vec<Pc>, Refusal> {
        let bad: Vec<_> = names.iter().filter_map(|name| self.entry(name).err()).collect();
        match bad.is_empty() {
            true => Ok(names.iter().flat_map(|name| self.entry(name)).collect()),
            false => Err(Refusal::Symbols(bad)),
        }
    }

    /// Every place in the files where a function is known to start.
    pub(crate) fn every_entry(&self) -> Vec<Pc> {
        let is_own = |function: &&Function| {
            let start = function.range.start;
            let is_data = || {
                self.symbols
                    .all
                    .iter()
                    .any(|symbol| symbol.kind == SymbolKind::Data && symbol.address == start)
            };
            match function.start {
                Start::Named => !self.outside.area.contains(&start),
                Start::Unnamed => self.is_linked || !is_data(),
                Start::Unknown => false,
            }
        };
        let starts = self.symbols.functions.iter().filter(is_own).map(|f| f.range.start);
        starts.map(|start| Pc::at(self.pointer_to(start))).collect()
    }

    /// `address`, with the mode bit that its function or marker gives it.
    pub(super) fn pointer_to(&self, address: u64) -> u64 {
        let earlier = self.symbols.by_pointer.range(..=address | 1).next_back();
        let is_second = match self.marker_at(address) {
            Some(Marker::Code) => false,
            Some(Marker::SecondSet) => true,
            _ => earlier.is_some_and(|(pointer, _)| pointer & 1 == 1),
        };
        address | u64::from(is_second && self.spelling().has_second_set)
    }

    /// The whole Rust path of the function at `address`, which its readable name may cut short.
    pub(crate) fn path_at(&self, address: u64) -> Option<String> {
        let function = self.function_at(address)?;
        Some(format!("{:#}", rustc_demangle::demangle(function.symbol.as_ref()?)))
    }

    /// Each global's symbol, and its bytes.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, Range<u64>)> {
        let data = self.symbols.all.iter().filter(|symbol| symbol.kind == SymbolKind::Data);
        data.map(|s| (s.name.as_str(), s.address..s.address.saturating_add(s.size.max(1))))
    }

    /// The variable at `address`, or at that offset from the thread pointer.
    pub(crate) fn variable_at(&self, address: u64, is_thread_local: bool) -> Option<(String, u64)> {
        let kind = if is_thread_local { SymbolKind::Thread } else { SymbolKind::Data };
        let holds = |symbol: &&Symbol| {
            symbol.kind == kind
                && !symbol.name.is_empty()
                && !symbol.name.starts_with(['.', '$'])
                && address.wrapping_sub(symbol.address) < symbol.size.max(1)
        };
        // Of several names for one place, a linker's own has no size.
        let symbol = self.symbols.all.iter().filter(holds).min_by_key(|symbol| symbol.size == 0)?;
        Some((readable_name(&symbol.name), address.wrapping_sub(symbol.address)))
    }

    /// The name of the global at `address`, or else its place in its section.
    pub(crate) fn global_name(&self, address: u64) -> String {
        let in_section = || {
            let section = self.memory.section_at(address)?;
            Some((section.name.clone(), address - section.address))
        };
        let outside = || Some((self.outside.name_at(address)?.to_owned(), 0));
        match self.variable_at(address, false).or_else(in_section).or_else(outside) {
            Some((name, 0)) => name,
            Some((name, offset)) => format!("{name}+{offset}"),
            None => format!("{address:#x}"),
        }
    }
}
