//! GNU objdump's output, as instructions with their branches and calls resolved. It needs no
//! decoder, so snapshots work for an architecture that has none yet.

mod link;
mod parse;
mod render;
mod source;
mod spelling;

use std::collections::BTreeMap;
use std::ops::Range;

pub use self::render::without_label;
pub use self::source::as_objdump;
pub use self::spelling::readable_name;
use crate::text::did_you_mean;
use crate::{Refusal, SyntaxError};

/// The options that make objdump print what [`Listing::parse`] reads.
pub const OBJDUMP_OPTIONS: [&str; 6] =
    ["--disassemble", "--reloc", "--syms", "--wide", "--disassemble-zeroes", "--no-show-raw-insn"];

/// Stands in an instruction's text for the address that it refers to.
pub(crate) const TARGET: &str = "<>";

/// All the code of some object files.
#[derive(Clone, Debug, Default, Hash)]
pub struct Listing {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) functions: Vec<Function>,
    /// Where each symbol starts. Several may share a place, and local ones may share a name.
    pub(crate) symbols: BTreeMap<String, Vec<usize>>,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Function {
    pub name: String,
    pub body: Range<usize>,
}

/// One instruction, or one word of data among instructions.
#[derive(Clone, Debug, Default, Hash)]
pub struct Instruction {
    /// With single spaces and no comment.
    pub text: String,
    pub(crate) target: Option<Target>,
    /// The kind of relocation, if the linker has yet to fill in an operand.
    pub(crate) relocation: Option<String>,
    /// The constant that it loads from among the code, if that is known.
    pub(crate) literal: Option<u64>,
    /// Whether nothing follows it in its section.
    pub(crate) is_last: bool,
}

/// What an instruction refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// An index into the listing.
    Code(usize),
    /// A function outside the listing.
    External(String),
    Data,
}

impl Instruction {
    /// Whether it fetches the address of its target from a table, for a call through a register.
    pub(crate) fn loads_callee(&self) -> bool {
        self.relocation.as_deref() == Some("MIPS_CALL16")
    }

    /// The operation's name, after any x86 prefix.
    pub fn mnemonic(&self) -> &str {
        self.parts().0
    }

    /// The mnemonic and the operands.
    pub(crate) fn parts(&self) -> (&str, &str) {
        const PREFIXES: [&str; 8] = ["lock", "rep", "repz", "bnd", "notrack", "data16", "cs", "ds"];
        let mut rest = self.text.as_str();
        loop {
            let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
            // s390x has a mnemonic `cs`, whose operands start with `%`.
            if !PREFIXES.contains(&word) || !after.starts_with(|c: char| c.is_ascii_alphabetic()) {
                return (word, after);
            }
            rest = after;
        }
    }
}

impl Listing {
    /// Reads the output of objdump with [`OBJDUMP_OPTIONS`].
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        parse::objects(text).map(link::link)
    }

    /// The names of the functions, demangled.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.symbols.keys().map(String::as_str)
    }

    pub(crate) fn entry(&self, name: &str) -> Option<usize> {
        self.symbols.get(name)?.first().copied()
    }

    pub(crate) fn function_at(&self, index: usize) -> &Function {
        &self.functions[self.functions.partition_point(|function| function.body.end <= index)]
    }

    /// The start of the one function with this name.
    pub fn unique_entry(&self, name: &str) -> Result<usize, Refusal> {
        match self.symbols.get(name).map(Vec::as_slice) {
            Some(&[entry]) => Ok(entry),
            Some(entries) => Err(format!("{} functions are named `{name}`", entries.len())),
            None => {
                Err(format!("no function is named `{name}`{}", did_you_mean(name, self.names())))
            }
        }
        .map_err(Refusal::Symbol)
    }

    pub(crate) fn refuse(&self, index: usize, what: impl Into<String>) -> Refusal {
        let (instruction, function) =
            (self.render_instruction(index), self.function_at(index).name.clone());
        Refusal::Unsupported { what: what.into(), instruction, function, index }
    }
}
