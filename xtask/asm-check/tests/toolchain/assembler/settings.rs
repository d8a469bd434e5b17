//! What each architecture's file says of its assembler.

use std::fmt;

use asm_check::{Instruction, InstructionSet};

pub struct Architecture {
    pub sets: &'static [InstructionSet],
    pub settings: fn(InstructionSet) -> Settings,
    pub exceptions: &'static [Exception],
}

pub struct Settings {
    /// What starts every source file.
    pub preamble: &'static str,
    /// How to have gas take only what the CPU of this name has.
    pub cpu: fn(&str) -> Option<Gas>,
    /// Between them, these take every instruction.
    pub everything: Vec<Gas>,
    pub modes: Vec<Mode>,
    /// An instruction as one line for gas, which may hold several statements. `<>` is left in it.
    pub line: fn(&Instruction) -> String,
    /// Lists of register names that make no difference to an operand's shape. Names that differ
    /// only in their digits make none anyway.
    pub alike: &'static [&'static str],
}

/// A way to run gas.
pub struct Gas {
    /// With spaces between them.
    pub options: String,
    /// They follow the preamble.
    pub directives: String,
}

impl Gas {
    pub fn options(options: impl Into<String>) -> Self {
        Self { options: options.into(), directives: String::new() }
    }

    pub fn directives(directives: impl Into<String>) -> Self {
        Self { options: String::new(), directives: directives.into() }
    }
}

/// A way in which objdump reads bytes.
pub struct Mode {
    pub name: &'static str,
    /// Makes a file whose code is read in that way.
    pub gas: Gas,
    /// Random bytes come in pieces of this length, at most 8.
    pub piece_bytes: usize,
    /// Bytes to put before some pieces, where chance would seldom put them.
    pub openings: &'static [&'static [u8]],
    /// Source for instructions that chance would seldom find. All of them are compared.
    pub rare: &'static str,
}

impl Mode {
    pub fn of_words(name: &'static str, gas: Gas, rare: &'static str) -> Self {
        Self { name, gas, piece_bytes: 4, openings: &[], rare }
    }
}

/// How gas and an allow-list can differ.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dispute {
    GasRefuses,
    /// This counts only for the rows' own CPUs.
    ListRefuses,
}

impl fmt::Display for Dispute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GasRefuses => "the list allows what gas does not have",
            Self::ListRefuses => "the list refuses what gas has",
        })
    }
}

/// A dispute in which the list is right.
pub struct Exception {
    pub dispute: Dispute,
    /// Their names, with spaces between; or none, for every CPU.
    pub cpus: &'static str,
    /// A regular expression for the whole of objdump's text.
    pub instruction: &'static str,
    pub reason: &'static str,
}

impl Exception {
    pub fn is_for(&self, cpu: &str) -> bool {
        self.cpus.is_empty() || self.cpus.split_whitespace().any(|name| name == cpu)
    }
}

/// The line of an architecture whose gas reads what its objdump prints.
pub fn as_printed(instruction: &Instruction) -> String {
    instruction.text.clone()
}
