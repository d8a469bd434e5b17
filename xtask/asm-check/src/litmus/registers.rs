//! Which register a name means.

use std::collections::BTreeMap;

use super::cursor::error;
use super::header::{Header, Syntax};
use super::parse::Source;
use super::state::Place;
use super::x86;
use crate::isa::Reg;
use crate::{InstructionSet, SyntaxError};

pub type Register = Reg;

pub struct Registers<'a> {
    header: &'a Header,
    /// By thread, the real registers that stand in for names such as `%x0`.
    stand_ins: Vec<BTreeMap<&'a str, String>>,
}

/// A thread's register, or the low part of one.
#[derive(Clone, Copy)]
pub struct Named {
    pub thread: usize,
    /// `None` if it always reads as 0.
    pub register: Option<Register>,
    pub bits: u32,
}

/// Whether it may be part of a register's name, with any `%` before that.
pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_.%".contains(c)
}

impl<'a> Registers<'a> {
    /// Gives each symbolic register one that the test does not mention for its thread.
    pub fn allocate(source: &'a Source) -> Result<Self, SyntaxError> {
        let (mut this, places) =
            (Self { header: &source.header, stand_ins: Vec::new() }, source.places());
        for (number, thread) in source.threads.iter().enumerate() {
            let words = thread
                .code
                .iter()
                .flat_map(|cell| cell.text.split(|c| !is_in_name(c)).map(|word| (cell.line, word)));
            let (symbolic, real): (Vec<_>, Vec<_>) =
                words.partition(|(_, word)| this.symbolic(word).is_some());
            let mut stand_ins = BTreeMap::new();
            if !symbolic.is_empty() {
                let in_states = places.iter().filter_map(|place| match *place {
                    Place::Register(own, name) | Place::Symbolic(Some(own), name) => {
                        (own == number).then_some(name)
                    }
                    _ => None,
                });
                let names = real.iter().map(|(_, word)| *word).chain(in_states);
                let used: Vec<_> = names.filter_map(|name| this.find(name)).collect();
                let all = source.header.dialect.registers().rev();
                let mut free =
                    all.filter(|name| this.find(name).is_some_and(|r| !used.contains(&r)));
                for (line, word) in symbolic {
                    if !stand_ins.contains_key(&word[1..]) {
                        let none_left = || error(line, format!("no register is left for `{word}`"));
                        stand_ins.insert(&word[1..], free.next().ok_or_else(none_left)?);
                    }
                }
            }
            this.stand_ins.push(stand_ins);
        }
        Ok(this)
    }

    fn find(&self, name: &str) -> Option<Reg> {
        (self.header.dialect.instruction_set.architecture().register)(&name.to_lowercase())
    }

    /// Whether the dialect has a register of this name.
    pub fn is_real(&self, name: &str) -> bool {
        match self.header.syntax {
            Syntax::Intel => x86::is_intel_register(name),
            _ => self.find(name).is_some(),
        }
    }

    /// A symbolic register's name, without its `%`.
    fn symbolic<'w>(&self, word: &'w str) -> Option<&'w str> {
        word.strip_prefix('%')
            .filter(|name| self.header.syntax != Syntax::Att || !self.is_real(name))
    }

    /// The real register for a word of the code, if that is a symbolic one.
    pub fn stand_in(&self, thread: usize, word: &str) -> Option<&str> {
        self.stand_ins[thread].get(word.strip_prefix('%')?).map(String::as_str)
    }

    pub fn real(&self, thread: usize, name: &str) -> Result<Named, String> {
        self.check(thread)?;
        let named = self.named(thread, name).filter(|_| self.is_real(name));
        named.ok_or_else(|| format!("`{name}` is not a register"))
    }

    /// The register that stands in for `%name`, in each thread that uses it.
    pub fn for_symbolic(&self, only: Option<usize>, name: &str) -> Result<Vec<Named>, String> {
        if let Some(thread) = only {
            self.check(thread)?;
            if self.header.syntax == Syntax::Att && self.is_real(name) {
                return Ok(vec![self.real(thread, name)?]);
            }
        }
        let threads = (0..self.stand_ins.len()).filter(|&n| only.is_none_or(|only| only == n));
        let found: Vec<_> = threads
            .filter_map(|thread| self.named(thread, self.stand_ins[thread].get(name)?))
            .collect();
        if found.is_empty() { Err(format!("`%{name}` is not in the code")) } else { Ok(found) }
    }

    fn check(&self, thread: usize) -> Result<(), String> {
        let exists = thread < self.stand_ins.len();
        exists.then_some(()).ok_or_else(|| format!("there is no thread `{thread}`"))
    }

    fn named(&self, thread: usize, name: &str) -> Option<Named> {
        let bits = match (self.header.syntax, self.header.dialect.instruction_set) {
            (Syntax::Intel, _) | (_, InstructionSet::Arm) => 32,
            (Syntax::Att, _) => x86::register_bits(&name.to_lowercase()),
            (_, InstructionSet::AArch64) if name.starts_with(['w', 'W']) => 32,
            _ => 64,
        };
        Some(Named { thread, register: Some(self.find(name)?).filter(|&r| r != Reg::SINK), bits })
    }
}
