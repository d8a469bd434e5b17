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

use self::condition::Condition;
use self::dialect::Dialect;
pub use self::export::export;
use self::parse::Source;
use self::scope::{Equality, Term};
use crate::explore::{Atomicity, Candidate, Code, Exploration, Program};
use crate::listing::Listing;
use crate::memory_model::StatusSource;
use crate::ops::mask;
use crate::{Refusal, SyntaxError};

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

/// One `.litmus` file.
pub struct Test {
    /// From its first line.
    pub name: String,
    dialect: &'static Dialect,
    listing: Listing,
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

    /// Searches every execution.
    pub fn observe(&self) -> Result<Observation, SyntaxError> {
        self.search().map_err(|refusal| {
            let line = if let Refusal::Unsupported { index, .. } = refusal {
                self.lines[index]
            } else {
                1
            };
            SyntaxError { line, message: refusal.to_string() }
        })
    }

    fn search(&self) -> Result<Observation, Refusal> {
        let model = self.dialect.memory_model;
        let mut code = Code::new(&self.listing, self.dialect.instruction_set);
        code.dependence = model.dependence();
        if code.dependence.status == StatusSource::Load {
            // herd7 does not credit this, and a litmus test's verdict is herd7's.
            code.dependence.status = StatusSource::Nothing;
        }
        (0..self.lines.len()).try_for_each(|index| code.decode(index).map(drop))?;

        // Whether some execution misses the condition, and whether some meets it.
        let mut seen = [false; 2];
        let exploration = Exploration::new(&code, &self.program)?;
        exploration.search(
            Atomicity::Enforced,
            |_, trace| trace.finished(),
            |candidate| {
                let is_equal = |equality: &Equality| is_equal(equality, candidate);
                let slot = &mut seen[usize::from(self.condition.holds(&is_equal))];
                *slot =
                    *slot || self.filter.holds(&is_equal) && model.allows(&candidate.execution());
                (seen == [true; 2]).then_some(())
            },
        )?;
        Ok(match seen {
            [_, false] => Observation::Never,
            [true, true] => Observation::Sometimes,
            [false, true] => Observation::Always,
        })
    }
}

fn is_equal(equality: &Equality, state: &Candidate) -> bool {
    let [left, right] = equality.terms.map(|term| match term {
        Term::Constant(value) => value,
        Term::Register(thread, position) => state.traces[thread].results[position],
        Term::Memory(location) => state.memory[location],
    });
    (left ^ right) & mask(equality.bits) == 0
}
