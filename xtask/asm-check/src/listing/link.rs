//! Ties branches, calls and symbols to instructions, as a linker would.

use std::collections::HashMap;

use super::parse::{Line, Object, Relocation, Symbol};
use super::{Function, Instruction, Listing, Target, spelling};

/// On big-endian 64-bit PowerPC a function's symbol names a descriptor in this section, and
/// objdump heads the code with a dot and that name.
const DESCRIPTORS: &str = ".opd";

/// One object's code, by place and by name, as indices into the whole listing.
#[derive(Default)]
struct Places<'a> {
    by_address: HashMap<(&'a str, u64), usize>,
    symbols: HashMap<&'a str, &'a Symbol<'a>>,
}

impl<'a> Places<'a> {
    fn new(object: &'a Object, first: usize) -> Self {
        let mut places = Self::default();
        places.symbols.extend(object.symbols.iter().map(|symbol| (symbol.name, symbol)));
        let mut by_heading = HashMap::new();
        for (index, line) in (first..).zip(&object.lines) {
            places.by_address.insert((line.section, line.address), index);
            by_heading.extend(
                line.heading.map(|name| (unversioned(name.trim_start_matches('.')), index)),
            );
        }
        for symbol in object.symbols.iter().filter(|symbol| symbol.section == DESCRIPTORS) {
            if let Some(&index) = by_heading.get(unversioned(symbol.name)) {
                places.by_address.entry((DESCRIPTORS, symbol.address)).or_insert(index);
            }
        }
        places
    }

    fn at(&self, symbol: &Symbol, offset: i64) -> Option<usize> {
        let address = symbol.address.wrapping_add_signed(offset);
        let find = |address| self.by_address.get(&(symbol.section, address)).copied();
        // A Thumb function's symbol is odd.
        find(address).or_else(|| find(address & !1))
    }
}

pub fn link(objects: Vec<Object>) -> Listing {
    let (mut all_places, mut defined, mut first) = (Vec::new(), Vec::new(), 0);
    for object in &objects {
        let places = Places::new(object, first);
        let functions = object.symbols.iter().filter(|symbol| !is_label(symbol.name));
        defined.extend(functions.filter_map(|symbol| Some((symbol, places.at(symbol, 0)?))));
        first += object.lines.len();
        all_places.push(places);
    }
    // A bare name means its default version, and a weak definition only if there is no other.
    let rank = |symbol: &Symbol| (symbol.has_old_version(), symbol.is_weak);
    defined.sort_by_key(|(symbol, _)| rank(symbol));
    let (mut listing, mut globals) = (Listing::default(), HashMap::new());
    for (symbol, index) in defined {
        let (bare, version) = symbol.name_and_version();
        let best = symbol.is_global.then(|| globals.entry(bare).or_insert((index, rank(symbol))).1);
        let is_best = best.is_none_or(|best| best == rank(symbol));
        let names = [
            is_best.then(|| spelling::readable_name(bare)),
            version.map(|version| format!("{bare}@{version}")),
        ];
        for name in names.into_iter().flatten() {
            let starts = listing.symbols.entry(name).or_default();
            if !starts.contains(&index) {
                starts.push(index);
            }
        }
    }
    let globals = globals.into_iter().map(|(name, (index, _))| (name, index)).collect();
    for (object, places) in objects.iter().zip(&all_places) {
        let mut sections: Vec<_> = object.lines.iter().map(|line| line.section).collect();
        sections.dedup();
        let resolver = Resolver { places, globals: &globals, sections };
        append(&mut listing, &object.lines, &resolver);
    }
    listing
}

fn append(listing: &mut Listing, lines: &[Line], resolver: &Resolver) {
    let (mut previous, first): (Option<&Line>, _) = (None, listing.instructions.len());
    let word_at =
        |section, address| lines[resolver.places.by_address.get(&(section, address))? - first].word;
    for (position, line) in lines.iter().enumerate() {
        let index = listing.instructions.len();
        let heading = line.heading.filter(|name| !name.starts_with(".L"));
        if heading.is_some() || previous.is_none_or(|previous| previous.section != line.section) {
            let name = unversioned(heading.unwrap_or(line.section).trim_start_matches('.'));
            listing
                .functions
                .push(Function { name: spelling::readable_name(name), body: index..index });
        }
        listing.functions.last_mut().expect("a first line starts one").body.end = index + 1;

        // RISC-V calls with `auipc` and then a jump, and relocates only the first.
        let pair = previous.filter(|previous| previous.text.starts_with("auipc "));
        let target = match pair {
            Some(first) if first.relocation.as_ref().is_some_and(|r| r.kind.contains("CALL")) => {
                resolver.target(first)
            }
            None if line.text.starts_with("jalr ") && line.relocation.is_none() => None,
            _ => resolver.target(line),
        };
        listing.instructions.push(Instruction {
            text: line.text.clone(),
            target,
            relocation: line.relocation.as_ref().filter(|r| !is_hint(r)).map(|r| r.kind.to_owned()),
            literal: line.literal_address.and_then(|address| word_at(line.section, address)),
            is_last: lines.get(position + 1).is_none_or(|next| next.section != line.section),
        });
        previous = Some(line);
    }
}

struct Resolver<'a> {
    places: &'a Places<'a>,
    globals: &'a HashMap<&'a str, usize>,
    sections: Vec<&'a str>,
}

impl Resolver<'_> {
    fn target(&self, line: &Line) -> Option<Target> {
        match (line.relocation.as_ref().filter(|r| !is_hint(r)), line.printed) {
            // objdump does not list RISC-V's labels, but prints their address correctly.
            (Some(relocation), printed)
                if !relocation.symbol.starts_with(".L") || printed.is_none() =>
            {
                Some(self.relocated(relocation, printed.map(|(address, _)| address)))
            }
            (_, Some((address, name))) => Some(self.printed(line.section, address, name)),
            _ => None,
        }
    }

    fn printed(&self, section: &str, address: u64, name: &str) -> Target {
        // PowerPC's stubs are named like `00000017.plt_call.sched_yield@@GLIBC_2.17`.
        let stub = name.split_once(".plt_").and_then(|(_, rest)| rest.split_once('.'));
        if let Some(name) = name.strip_suffix("@plt").or(stub.map(|(_, name)| name)) {
            return self.global(unversioned(name));
        }
        let find = |section| self.places.by_address.get(&(section, address)).copied();
        let index =
            find(section).or_else(|| self.sections.iter().find_map(|section| find(section)));
        index.map_or(Target::Data, Target::Code)
    }

    fn relocated(&self, relocation: &Relocation, printed: Option<u64>) -> Target {
        let Relocation { kind, symbol: name, addend, address } = *relocation;
        let is_section = name.starts_with('.');
        // Addends also hold the distance from the operand to the place that the CPU counts from;
        // and where a format has none, the offset is in the instruction.
        let offset = match printed {
            _ if kind.starts_with("X86_64_") && kind.contains(['P']) => addend.wrapping_add(4),
            _ if kind.ends_with("DBL") => addend.wrapping_sub(2),
            _ if kind == "PPC_PLTREL24" => 0,
            Some(printed) if kind.starts_with("386_") => printed.wrapping_sub(address) as i64,
            Some(printed) if is_section && addend == 0 && kind == "MIPS_26" => printed as i64,
            _ => addend,
        };
        let is_bookkeeping = is_section || ["_GLOBAL_OFFSET_TABLE_", "_gp_disp"].contains(&name);
        match self.places.symbols.get(name) {
            _ if kind == "MIPS_GPREL16" => Target::Data,
            Some(symbol) if symbol.is_weak && offset == 0 && self.globals.contains_key(name) => {
                self.global(name)
            }
            Some(symbol) if symbol.section != "*UND*" => {
                self.places.at(symbol, offset).map_or(Target::Data, Target::Code)
            }
            Some(_) if !is_bookkeeping => self.global(name),
            // A linked file lists the symbol with its version.
            None if kind == "MIPS_CALL16" => self.global(name),
            _ => Target::Data,
        }
    }

    fn global(&self, name: &str) -> Target {
        let external = || Target::External(spelling::readable_name(name));
        self.globals.get(name).map_or_else(external, |&index| Target::Code(index))
    }
}

/// These tell the linker about an instruction, and change no operand.
fn is_hint(relocation: &Relocation) -> bool {
    ["ARM_V4BX", "RISCV_ALIGN", "RISCV_RELAX"].contains(&relocation.kind)
        || relocation.kind.ends_with("_NONE")
}

/// Sections, assembler labels and Arm's `$a`, `$d` and `$x` markers.
fn is_label(name: &str) -> bool {
    name.is_empty() || name.starts_with(['.', '$'])
}

fn unversioned(name: &str) -> &str {
    name.split_once('@').map_or(name, |(name, _)| name)
}
