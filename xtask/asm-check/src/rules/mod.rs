//! What the oldest CPU cannot run, and the form that an atomic sequence must have.

mod declared;
mod exclusive_pairs;
mod run_time_test;
mod shape;

use std::fmt;

pub use self::declared::{DebugSpill, Forbidden, Pattern, Required, TasSpin};
pub use self::shape::of_attempts;
use crate::explore::{Code, OpaqueCalls};
use crate::listing::Listing;
use crate::{InstructionSet, Refusal, probes};

/// A broken rule.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    /// Where.
    pub function: String,
    /// What is wrong, and why it matters.
    pub message: String,
}

impl Finding {
    fn at(listing: &Listing, index: usize, why: impl fmt::Display) -> Self {
        let message = format!("`{}`: {why}", listing.render_instruction(index));
        Self { function: listing.function_at(index).name.clone(), message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.function, self.message)
    }
}

/// The rules of one CPU.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// How to read the code.
    pub instruction_set: InstructionSet,
    /// The CPU's name.
    pub oldest_cpu: &'a str,
    /// What it cannot run.
    pub forbidden: &'a [Forbidden],
    /// A fence between a load-linked and its store is legal, but has been reported to livelock.
    pub allows_fence_in_pair: bool,
}

/// What a scan looked at and found.
pub struct Scan {
    /// How many instructions.
    pub instructions: usize,
    /// Sorted.
    pub findings: Vec<Finding>,
}

impl Rules<'_> {
    /// Checks every instruction of every function.
    pub fn scan_all(&self, listing: &Listing) -> Result<Scan, Refusal> {
        self.scan(
            &Code::new(listing, self.instruction_set),
            &Vec::from_iter(0..listing.instructions.len()),
            &[],
        )
    }

    /// Checks what these functions can reach, short of opaque ones. An atomic instruction that
    /// runs only once the CPU has been asked for it is not forbidden.
    pub fn scan_from(
        &self,
        listing: &Listing,
        symbols: &[&str],
        opaque: OpaqueCalls,
    ) -> Result<Scan, Refusal> {
        let mut code = Code::new(listing, self.instruction_set);
        code.opaque = opaque;
        let entries = symbols.iter().map(|symbol| listing.unique_entry(symbol));
        let entries: Vec<_> = entries.collect::<Result<_, _>>()?;
        let reached = code.reachable(entries.clone());
        self.scan(&code, &reached, &run_time_test::guarded(&code, entries, &reached))
    }

    fn scan(&self, code: &Code, indices: &[usize], guarded: &[usize]) -> Result<Scan, Refusal> {
        let mut findings = exclusive_pairs::check(code, indices, self.allows_fence_in_pair)?;
        for &index in indices {
            let instruction = &code.listing.instructions[index];
            if let Some(rule) =
                self.forbidden.iter().find(|rule| rule.instruction.matches(instruction))
                && !guarded.contains(&index)
            {
                let why = format!("not for the {}: {}", self.oldest_cpu, rule.reason);
                findings.push(Finding::at(code.listing, index, why));
            } else if self.is_undecoded(&instruction.text) {
                return Err(code.listing.refuse(index, "objdump does not know this instruction"));
            }
            let misuse = (code.architecture.misuse)(instruction, None);
            findings.extend(misuse.map(|why| Finding::at(code.listing, index, why)));
        }
        findings.sort();
        findings.dedup();
        Ok(Scan { instructions: indices.len(), findings })
    }

    /// Such an instruction could be anything, a forbidden one too.
    fn is_undecoded(&self, text: &str) -> bool {
        let is_literal = text == ".long 0x0"
            || text.starts_with(".word") && self.instruction_set == InstructionSet::Arm;
        !is_literal
            && (text.starts_with('.') || ["", "unknown"].contains(&text) || text.contains("(bad)"))
    }
}

/// The instructions that lock-core's probes must contain and do not.
pub fn missing(listing: &Listing, required: &[Required]) -> Result<Vec<Finding>, Refusal> {
    let mut findings = Vec::new();
    for rule in required {
        let function = probes::symbol(&rule.probe);
        let body = listing.function_at(listing.unique_entry(&function)?).body.clone();
        if !listing.instructions[body]
            .iter()
            .any(|instruction| rule.instruction.matches(instruction))
        {
            findings.push(Finding {
                function,
                message: format!("has no `{}`: {}", rule.instruction, rule.reason),
            });
        }
    }
    Ok(findings)
}
