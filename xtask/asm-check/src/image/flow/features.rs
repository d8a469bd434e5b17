//! Code that asks a global whether the CPU has one-instruction atomics, and otherwise uses an LL/SC
//! pair, as AArch64's outline atomics do. Or it chooses so between two ways to call the kernel.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::{Flow, Survey, Sweep};
use crate::Refusal;
use crate::image::{Pc, Read};
use crate::isa::{Op, mask};

#[derive(Default)]
pub struct FeatureTests {
    /// The globals' addresses.
    pub flags: BTreeSet<u64>,
    /// The instructions that their functions run only if the flag is set.
    pub guarded: BTreeSet<Pc>,
}

type Kind = fn(&Op) -> bool;

/// What may be guarded, each with what an older CPU does in its place.
const CHOICES: [(Kind, Kind); 2] = [
    (|op| matches!(op, Op::Update { .. }), Op::is_exclusive),
    (|op| matches!(op, Op::SystemCall), |op| matches!(op, Op::SystemCall)),
];

impl Survey<'_> {
    /// By shape, since a stripped file does not name the flag.
    pub fn feature_tests(&self, flow: &Flow) -> Result<FeatureTests, Refusal> {
        let mut found = FeatureTests::default();
        let has = |pc: Pc, kind: Kind| self.code.reached(pc).ops().iter().any(kind);
        let is_there = |kind| flow.reached().any(|pc| has(pc, kind));
        let choices: Vec<_> =
            CHOICES.into_iter().filter(|&(new, old)| is_there(new) && is_there(old)).collect();
        for &(flag, function) in flow.tests.iter().filter(|_| !choices.is_empty()) {
            // One that is set before anything has asked the CPU is no such flag.
            let is_preset = Cell::new(false);
            let reached = |value: u64| {
                let assumed = |address, bytes| {
                    let is_set = || matches!(self.code.image.read(flag, bytes), Read::Initial(1..));
                    is_preset.update(|before| before || address == flag && is_set());
                    (address == flag).then_some(value & mask(8 * bytes))
                };
                let survey = Survey {
                    assumed: &assumed,
                    follows_calls: false,
                    sweep: Sweep::Never,
                    ..*self
                };
                Ok::<BTreeSet<_>, Refusal>(survey.from([function])?.reached().collect())
            };
            let (clear, set) = (reached(0)?, reached(!0)?);
            for &(new, old) in choices.iter().filter(|_| !is_preset.get()) {
                let guarded: Vec<_> =
                    set.difference(&clear).copied().filter(|&pc| has(pc, new)).collect();
                // The older way to call the kernel also serves a thread that has no storage yet.
                let stands_in = |&pc: &Pc| has(pc, old) && (!set.contains(&pc) || has(pc, new));
                if !guarded.is_empty() && clear.iter().any(stands_in) {
                    found.flags.insert(flag);
                    found.guarded.extend(guarded);
                }
            }
        }
        Ok(found)
    }
}
