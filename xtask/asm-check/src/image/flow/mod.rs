//! Every instruction that control can reach from some entries, found without running the code.
//!
//! Constants are followed through registers and the stack. That resolves calls by way of a GOT, a
//! PLT or a register, on any architecture.

mod features;
mod state;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::state::Known;
use super::{Code, Pc};
use crate::Refusal;
use crate::isa::Reg;

/// How to walk the code.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub code: &'a Code<'a>,
    /// Whether a function that no file defines may return.
    pub returns: fn(&str) -> bool,
    pub follows_calls: bool,
    pub sweep: Sweep,
    /// The value of some globals, by address and size. A branch that they decide goes one way.
    pub assumed: &'a dyn Fn(u64, u32) -> Option<u64>,
    pub settled: &'a dyn Fn(Pc) -> Settled,
}

/// What an instruction is known always to do.
#[derive(Clone, Copy, Default)]
pub struct Settled {
    pub condition: Option<bool>,
    pub target: Option<u64>,
}

/// In which functions to take in the instructions that no known path leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sweep {
    Never,
    /// Those with a jump whose targets are not known.
    JumpTables,
    /// That includes what only the unwinder runs.
    Everything,
}

#[derive(Default)]
pub struct Flow {
    /// What may run after each instruction, short of calls and returns. A delay slot comes between
    /// its jump and where that goes.
    pub successors: BTreeMap<Pc, Vec<Pc>>,
    /// Those of them that may be data: no known path leads to them.
    pub swept: BTreeSet<Pc>,
    /// The functions that are called and are in no file.
    pub outside: BTreeSet<String>,
    /// Whether a call or a jump goes where only running the code can tell.
    pub has_unknown_targets: bool,
    /// Each global that decides a branch, with the function that it does so in.
    pub tests: BTreeSet<(u64, Pc)>,
    /// The address of each load-linked and store-conditional.
    pub exclusive_addresses: BTreeMap<Pc, Known>,
    /// Returns from an exported function, each with a register that is surely not as it was.
    pub breaches: BTreeSet<(Pc, Reg)>,
    /// Whether each function that has been walked, or is being, may return.
    functions: FxHashMap<Pc, bool>,
    /// Those that were too deep among calls to be walked at once.
    postponed: Vec<Pc>,
    /// Those that are yet to be swept, which waits until `literals` is as whole as it gets.
    unswept: Vec<Pc>,
    /// The bytes among the code that are loaded as data.
    literals: FxHashSet<u64>,
}

impl Survey<'_> {
    pub fn from(&self, entries: impl IntoIterator<Item = Pc>) -> Result<Flow, Refusal> {
        let (entries, mut flow) = (Vec::from_iter(entries), Flow::default());
        self.extend(&mut flow, entries.iter().copied())?;
        // A call that never returns may have been followed into literals that were not yet known.
        let address = |pc: Pc| self.code.image.address_of(pc.pointer());
        if flow.reached().any(|pc| flow.literals.contains(&address(pc))) {
            flow = Flow { literals: flow.literals, ..Flow::default() };
            self.extend(&mut flow, entries)?;
        }
        Ok(flow)
    }

    /// Adds what follows from those of `entries` that `flow` has not reached.
    pub fn extend(
        &self,
        flow: &mut Flow,
        entries: impl IntoIterator<Item = Pc>,
    ) -> Result<(), Refusal> {
        for entry in entries {
            if self.code.is_entry(entry) || !flow.reaches(entry) {
                flow.postponed.push(entry);
            }
            self.walk_postponed(flow)?;
        }
        if flow.unswept.is_empty() {
            return Ok(());
        }
        let before: FxHashSet<_> = flow.reached().collect();
        while let Some(function) = flow.unswept.pop() {
            walk::rest_of(self, flow, function)?;
            self.walk_postponed(flow)?;
        }
        flow.swept.extend(flow.successors.keys().filter(|pc| !before.contains(pc)));
        Ok(())
    }

    fn walk_postponed(&self, flow: &mut Flow) -> Result<(), Refusal> {
        while let Some(function) = flow.postponed.pop() {
            walk::function(self, flow, function, 0)?;
        }
        Ok(())
    }
}

impl Flow {
    pub fn reached(&self) -> impl Iterator<Item = Pc> {
        self.successors.keys().copied()
    }

    pub fn reaches(&self, pc: Pc) -> bool {
        self.successors.contains_key(&pc)
    }

    pub fn after(&self, pc: Pc) -> &[Pc] {
        self.successors.get(&pc).map_or(&[], Vec::as_slice)
    }

    fn connect(&mut self, from: Pc, to: Pc) {
        let known = self.successors.entry(from).or_default();
        if !known.contains(&to) {
            known.push(to);
        }
    }
}
