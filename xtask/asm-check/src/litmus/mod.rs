//! Litmus tests in herd7's format, run through the same decoders and models as compiled code.
//!
//! `parse` reads the text, part by part, and knows nothing of the search. `assemble` makes a
//! program of that, with `scope` and `registers` to say what its names mean.

mod assemble;
mod columns;
mod condition;
mod cursor;
mod dialect;
mod ending;
mod export;
mod header;
mod parse;
mod registers;
mod scope;
mod state;
mod x86;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::assemble::{address_at, address_of_instruction};
use self::condition::Condition;
use self::dialect::Dialect;
pub use self::export::export;
use self::parse::Source;
use self::scope::{Equality, Term};
use crate::explore::{Effort, Explorer, Finding, Outcome, Program};
use crate::image::{Code, Image, Pc};
use crate::interpret::{Machine, Stop};
use crate::isa::mask;
use crate::memory_model::{Dependence, StatusSource};
use crate::{Refusal, SyntaxError, Unsupported};

/// How often a test's final condition is met. As in herd7, its quantifier does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Observation {
    Never,
    Sometimes,
    Always,
}

impl fmt::Display for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A test's verdict.
pub struct Observed {
    /// Of its final condition.
    pub observation: Observation,
    /// Whether it might matter if an access that is not aligned were torn, as it may be.
    pub has_misaligned: bool,
}

/// One `.litmus` file.
pub struct Test {
    /// From its first line.
    pub name: String,
    dialect: &'static Dialect,
    image: Image,
    /// The file's line for each instruction.
    lines: Vec<usize>,
    program: Program,
    filter: Condition<Equality>,
    condition: Condition<Equality>,
}

impl Test {
    /// Reads a test for AArch64, ARM, PPC, RISCV, X86 or X86_64.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        assemble::test(&Source::read(text)?)
    }

    /// Whether it ends in no condition, so that its verdict says only that it can run.
    pub fn is_unconditional(&self) -> bool {
        matches!(&self.condition, Condition::All(parts) if parts.is_empty())
    }

    /// Searches every execution.
    pub fn observe(&self) -> Result<Observation, SyntaxError> {
        self.run().map(|observed| observed.observation)
    }

    /// The same, with what the verdict rests on.
    pub fn run(&self) -> Result<Observed, SyntaxError> {
        self.search().map_err(|stop| {
            let line = match &stop {
                Stop::Fault(_, quote) | Stop::Refused(Refusal::Unsupported(_, quote)) => {
                    let numbers = 0..self.lines.len();
                    numbers.into_iter().position(|n| address_of_instruction(n) == quote.address)
                }
                Stop::Refused(_) => None,
            };
            SyntaxError {
                line: line.map_or(1, |number| self.lines[number]),
                message: stop.to_string(),
            }
        })
    }

    fn search(&self) -> Result<Observed, Stop> {
        let (model, code) = (self.dialect.memory_model, Code::new(&self.image, &|_| None)?);
        // herd7 refuses an access that is not aligned. The published verdicts take it to be one.
        let mut dependence = Dependence { untorn_bits: 63, ..model.dependence() };
        if dependence.status == StatusSource::Load {
            // herd7 does not credit this, and a litmus test's verdict is herd7's.
            dependence.status = StatusSource::Nothing;
        }
        for pc in (0..self.lines.len()).map(address_of_instruction).map(Pc::at) {
            code.reached(pc).decoded.as_ref().map_err(|what| code.refuse(pc, what.clone()))?;
        }
        let machine = Machine::new(code, dependence, Vec::new());

        // Whether some execution misses the condition, and whether some meets it.
        let (seen, is_unknown) = ([false; 2].map(AtomicBool::new), AtomicBool::new(false));
        let mut explorer = Explorer::new(&machine, Effort::default());
        let searched = explorer.search(&self.program, &|outcome| {
            let is_equal = |equality: &Equality| {
                is_equal(equality, outcome).unwrap_or_else(|| is_unknown.swap(true, Relaxed))
            };
            if outcome.threads().all(|thread| outcome.finished(thread))
                && self.filter.holds(&is_equal)
            {
                seen[usize::from(self.condition.holds(&is_equal))].store(true, Relaxed);
            }
            false
        });
        if let Some((Finding::Fault(pc, fault), _)) = searched.found {
            return Err(Stop::Fault(fault, self.image.quote(pc)));
        }
        let unknown =
            || machine.code.refuse(Pc::at(address_of_instruction(0)), Unsupported::UnknownRegister);
        searched.refusal.or(is_unknown.into_inner().then(unknown)).map_or(Ok(()), Err)?;
        let observation = match seen.map(AtomicBool::into_inner) {
            [_, false] => Observation::Never,
            [true, true] => Observation::Sometimes,
            [false, true] => Observation::Always,
        };
        Ok(Observed { observation, has_misaligned: explorer.notes.has_misaligned })
    }
}

/// None if a side is not known.
fn is_equal(equality: &Equality, outcome: &Outcome) -> Option<bool> {
    let [left, right] = equality.terms.map(|term| match term {
        Term::Constant(value) => Some(value),
        Term::Register(thread, position) => outcome.results(thread)[position],
        Term::Memory(location) => outcome.memory(address_at(location), 8),
    });
    Some((left? ^ right?) & mask(equality.bits) == 0)
}
