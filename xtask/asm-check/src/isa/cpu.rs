//! What each CPU is known to have. An instruction that is not known to be there is not allowed.

use rustc_hash::FxHashMap;

use super::{Instruction, InstructionSet};
use crate::text::did_you_mean;

/// Instructions that a CPU has all or none of. Its name completes "needs", as in "needs SSE2".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension(pub &'static str);

/// A CPU, or a level of an architecture.
#[derive(Debug)]
pub struct Cpu {
    /// As GCC's `-march` or `-mcpu` spells it, with spaces between names that have the same.
    pub(super) names: &'static str,
    /// In groups, so that a later CPU can name those of an earlier one.
    pub(super) has: &'static [&'static [Extension]],
}

/// Why a CPU cannot be trusted to run an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Lack {
    /// The instruction is known, and the CPU does not have it.
    #[error("needs {}", .0.0)]
    Extension(Extension),
    /// No CPU is known to have it, or only a kernel may run it.
    #[error("it is not among the instructions that programs there are known to have")]
    Unlisted,
}

/// A name that is not one of an instruction set's CPUs.
#[derive(Debug, thiserror::Error)]
#[error("the CPU `{given}` is none of {}{}", known.join(", "), did_you_mean(given, known.iter().copied()))]
pub struct UnknownCpu {
    given: String,
    known: Vec<&'static str>,
}

impl Cpu {
    /// Each way to name it.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_whitespace()
    }
}

impl InstructionSet {
    /// Every CPU that has an allow-list.
    pub fn cpus(self) -> &'static [Cpu] {
        self.architecture().cpus
    }

    /// The one with this name, in either case.
    pub fn cpu(self, name: &str) -> Result<&'static Cpu, UnknownCpu> {
        let is_named = |cpu: &&Cpu| cpu.names().any(|known| known.eq_ignore_ascii_case(name));
        self.cpus().iter().find(is_named).ok_or_else(|| UnknownCpu {
            given: name.to_owned(),
            known: self.cpus().iter().flat_map(Cpu::names).collect(),
        })
    }

    /// Why `cpu` may not run `instruction`, if there is a reason.
    pub fn lack(self, cpu: &Cpu, instruction: &Instruction) -> Option<Lack> {
        let Some(needs) = (self.architecture().needs)(instruction) else {
            return Some(Lack::Unlisted);
        };
        let lacks = |needed: &Extension| !cpu.has.iter().any(|group| group.contains(needed));
        needs.into_iter().find(lacks).map(Lack::Extension)
    }
}

/// Mnemonics, each with the extension that brought it.
pub struct Mnemonics(FxHashMap<String, Extension>);

impl Mnemonics {
    /// The lists have spaces between their words, and braces as in a shell: `ld{,u}r{,b}` is four
    /// words. Where a mnemonic comes twice, the first counts.
    pub fn new(lists: &[(Extension, &str)]) -> Self {
        let mut all = FxHashMap::default();
        for (extension, list) in lists {
            for mnemonic in list.split_whitespace().flat_map(expanded) {
                all.entry(mnemonic).or_insert(*extension);
            }
        }
        Self(all)
    }

    pub fn get(&self, mnemonic: &str) -> Option<Extension> {
        self.0.get(mnemonic).copied()
    }
}

fn expanded(word: &str) -> Vec<String> {
    let Some((before, rest)) = word.split_once('{') else { return vec![word.to_owned()] };
    let (options, after) = rest.split_once('}').expect("the tables close their braces");
    let endings = expanded(after);
    let with = |option| endings.iter().map(move |ending| format!("{before}{option}{ending}"));
    options.split(',').flat_map(with).collect()
}
