//! A listing, decoded as it is reached.

use std::cell::OnceCell;

use crate::decode::Architecture;
use crate::listing::{Listing, Target};
use crate::memory_model::Dependence;
use crate::ops::{Decoded, Op};
use crate::{InstructionSet, Refusal};

/// A function that is not followed, and gives no ordering.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opaque {
    /// It comes back with anything in the scratch registers, and shared memory untouched.
    Returns,
    /// The thread is not followed any further.
    Leaves,
}

/// Says which functions are not followed, by name.
pub type OpaqueCalls<'a> = &'a dyn Fn(&str) -> Option<Opaque>;

pub struct Code<'a> {
    pub listing: &'a Listing,
    pub architecture: &'static Architecture,
    pub dependence: Dependence,
    pub opaque: OpaqueCalls<'a>,
    decoded: Vec<OnceCell<Option<Decoded>>>,
}

impl<'a> Code<'a> {
    pub fn new(listing: &'a Listing, instruction_set: InstructionSet) -> Self {
        Self {
            listing,
            architecture: instruction_set.architecture(),
            dependence: Dependence::default(),
            opaque: &|_| None,
            decoded: vec![OnceCell::new(); listing.instructions.len()],
        }
    }

    pub fn try_decode(&self, index: usize) -> Option<&Decoded> {
        let decode = || self.architecture.decode(&self.listing.instructions[index]);
        self.decoded[index].get_or_init(decode).as_ref()
    }

    pub fn decode(&self, index: usize) -> Result<&Decoded, Refusal> {
        self.try_decode(index).ok_or_else(|| self.listing.refuse(index, "unknown instruction"))
    }

    pub fn ops(&self, index: usize) -> &[Op] {
        self.try_decode(index).map_or(&[], |decoded| &decoded.ops)
    }

    /// The name of the function that starts at `index`, if it is opaque.
    pub fn opaque_at(&self, index: usize) -> Option<(&'a str, Opaque)> {
        let function = self.listing.function_at(index);
        // 64-bit PowerPC enters a local function two instructions in.
        (index <= function.body.start + 2)
            .then(|| Some((&*function.name, (self.opaque)(&function.name)?)))?
    }

    /// What may run after `index`, without following calls or indirect jumps. A delay slot is
    /// taken to come between its jump and both of that jump's ways on.
    pub fn successors(&self, index: usize) -> Vec<usize> {
        let has_slot =
            |index| self.try_decode(index).is_some_and(|decoded| decoded.delay_slot.is_some());
        let is_last = self.listing.instructions[index].is_last;
        if has_slot(index) {
            return if is_last { Vec::new() } else { vec![index + 1] };
        }
        let jump = index.checked_sub(1).filter(|&before| has_slot(before)).unwrap_or(index);
        let ops = self.ops(jump);
        let is_call = ops.iter().any(|op| matches!(op, Op::Jump { is_call: true, .. }));
        let may_jump = self.try_decode(jump).is_none_or(Decoded::jumps) && !is_call;
        let is_conditional = ops.iter().any(|op| matches!(op, Op::Only(_)));
        let ends = ops.iter().any(|op| matches!(op, Op::Trap | Op::Jump { is_call: false, .. }));
        // A call at the very end of a function does not return.
        let runs_off = is_last || is_call && self.listing.function_at(index).body.end == index + 1;
        let mut next =
            Vec::from_iter((!runs_off && (is_conditional || !ends)).then_some(index + 1));
        if let (Some(Target::Code(target)), true) =
            (&self.listing.instructions[jump].target, may_jump)
        {
            next.push(*target);
        }
        next
    }

    /// Every instruction that can be reached from `entries`, through calls that are not opaque.
    pub fn reachable(&self, entries: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.reachable_but(entries, |_| None)
    }

    /// The same, where a branch for which `only_way` has an answer goes only there.
    pub fn reachable_but(
        &self,
        entries: impl IntoIterator<Item = usize>,
        only_way: impl Fn(usize) -> Option<usize>,
    ) -> Vec<usize> {
        let mut seen = std::collections::BTreeSet::new();
        let mut pending: Vec<_> = entries.into_iter().collect();
        while let Some(index) = pending.pop() {
            if self.opaque_at(index).is_none() && seen.insert(index) {
                if let Some(next) = only_way(index) {
                    pending.push(next);
                    continue;
                }
                pending.extend(self.successors(index));
                let instruction = &self.listing.instructions[index];
                if let Some(Target::Code(target)) = instruction.target
                    && (instruction.loads_callee()
                        || self.try_decode(index).is_some_and(Decoded::jumps))
                {
                    pending.push(target);
                }
            }
        }
        seen.into_iter().collect()
    }
}
