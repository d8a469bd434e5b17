//! Code that asks a global whether the CPU has one-instruction atomics, and otherwise uses an LL/SC
//! pair. AArch64's outline atomics are such code.

use std::collections::BTreeSet;

use super::{Flow, Survey, Sweep};
use crate::Refusal;
use crate::image::Pc;
use crate::isa::{Op, mask};

#[derive(Default)]
pub struct FeatureTests {
    /// The globals' addresses.
    pub flags: BTreeSet<u64>,
    /// The atomic instructions that their functions run only if the flag is set.
    pub guarded: BTreeSet<Pc>,
}

impl Survey<'_> {
    /// By shape, since a stripped file does not name the flag.
    pub fn feature_tests(&self, flow: &Flow) -> Result<FeatureTests, Refusal> {
        let mut found = FeatureTests::default();
        let has =
            |pc: &Pc, wanted: fn(&Op) -> bool| self.code.reached(*pc).ops().iter().any(wanted);
        let is_update = |pc: &Pc| has(pc, |op| matches!(op, Op::Update { .. }));
        let is_exclusive = |pc: &Pc| has(pc, Op::is_exclusive);
        if !flow.reached().any(|pc| is_update(&pc)) || !flow.reached().any(|pc| is_exclusive(&pc)) {
            return Ok(found);
        }
        for &(flag, function) in &flow.tests {
            let reached = |value: u64| {
                let assumed = |address, bytes| (address == flag).then_some(value & mask(8 * bytes));
                let survey = Survey {
                    assumed: &assumed,
                    follows_calls: false,
                    sweep: Sweep::Never,
                    ..*self
                };
                Ok::<BTreeSet<_>, Refusal>(survey.from([function])?.reached().collect())
            };
            let (clear, set) = (reached(0)?, reached(!0)?);
            let guarded: Vec<_> = set.difference(&clear).copied().filter(is_update).collect();
            if !guarded.is_empty() && clear.difference(&set).any(is_exclusive) {
                found.flags.insert(flag);
                found.guarded.extend(guarded);
            }
        }
        Ok(found)
    }
}
