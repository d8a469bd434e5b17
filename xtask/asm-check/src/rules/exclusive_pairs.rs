//! What may stand between a load-linked and its store-conditional. Hardware may drop the
//! reservation there on every try, and so loop for ever; QEMU never does.

use std::collections::{BTreeMap, BTreeSet};

use super::{Intruder, Rule};
use crate::Refusal;
use crate::image::{Code, Flow, Known, Pc};
use crate::interpret::Fault;
use crate::isa::{Access, Expr, Op, Reg};

pub struct Pairs<'a> {
    pub code: &'a Code<'a>,
    pub flow: &'a Flow,
    pub is_lenient: bool,
    pub findings: &'a mut Vec<(Pc, Rule)>,
    /// The first instruction inside a pair that is not known.
    pub refusal: &'a mut Option<Refusal>,
}

impl<'a> Pairs<'a> {
    fn ops(&self, pc: Pc) -> &'a [Op] {
        self.code.reached(pc).ops()
    }

    fn linked_load(&self, pc: Pc) -> Option<&'a Access> {
        self.ops(pc).iter().find(|op| op.is_exclusive() && matches!(op, Op::Load(..)))?.access()
    }

    fn conditional_store(&self, pc: Pc) -> Option<&'a Access> {
        self.ops(pc).iter().find(|op| matches!(op, Op::StoreConditional { .. }))?.access()
    }

    fn is_half(&self, pc: Pc) -> bool {
        self.ops(pc).iter().any(Op::is_exclusive)
    }

    /// What an instruction that is no branch needs in order to run.
    fn condition(&self, pc: Pc) -> Option<&'a Expr> {
        let ops = self.ops(pc);
        let condition =
            ops.iter().find_map(|op| if let Op::Only(own) = op { Some(own) } else { None });
        condition.filter(|_| !matches!(ops.last(), Some(Op::Jump { is_call: false, .. })))
    }

    /// Whether `pc` ends whatever pair is open, on any path on which `store` runs.
    fn ends_pair(&self, pc: Pc, store: Pc) -> bool {
        let may_be_skipped = self.linked_load(pc).is_some()
            && self.condition(pc).is_some_and(|own| Some(own) != self.condition(store));
        self.is_half(pc) && !may_be_skipped
    }

    /// Whether `pc` runs only when `store` does not, by a condition that nothing in `between` changes.
    fn excludes(&self, pc: Pc, between: &BTreeSet<Pc>, store: Pc) -> bool {
        let (Some(own), Some(other)) = (self.condition(pc), self.condition(store)) else {
            return false;
        };
        let changes =
            |later: &Pc| self.ops(*later).iter().filter_map(Op::written).any(|r| own.reads(r));
        (*own == other.clone().equals_zero() || *other == own.clone().equals_zero())
            && !self
                .following(pc, |later| !between.contains(&later))
                .intersection(between)
                .any(changes)
    }

    fn writes(&self, pc: Pc, register: Reg) -> bool {
        self.ops(pc).iter().any(|op| op.written() == Some(register))
    }

    /// What follows `start`, up to and including the instructions that `stops`.
    fn following(&self, start: Pc, stops: impl Fn(Pc) -> bool) -> BTreeSet<Pc> {
        let (mut seen, mut pending) = (BTreeSet::new(), self.flow.after(start).to_vec());
        while let Some(pc) = pending.pop() {
            if seen.insert(pc) && !stops(pc) {
                pending.extend(self.flow.after(pc));
            }
        }
        seen
    }

    /// Those of `open` that end no pair, and lead to `goal` without passing one that does.
    fn leading_to(&self, goal: Pc, open: &BTreeSet<Pc>) -> BTreeSet<Pc> {
        let mut found = BTreeSet::new();
        loop {
            let leads = |pc: &&Pc| {
                !found.contains(*pc)
                    && !self.ends_pair(**pc, goal)
                    && self
                        .flow
                        .after(**pc)
                        .iter()
                        .any(|next| *next == goal || found.contains(next))
            };
            match open.iter().filter(leads).copied().collect::<Vec<_>>() {
                more if more.is_empty() => return found,
                more => found.extend(more),
            }
        }
    }

    pub fn check(&mut self) -> Result<(), Refusal> {
        let (halves, mut paired) = (self.flow.exclusive_addresses.keys(), BTreeSet::new());
        for &load in halves.clone() {
            if self.linked_load(load).is_none() {
                continue;
            }
            let is_sure = |pc| self.conditional_store(pc).is_some() || self.condition(pc).is_none();
            let open = self.following(load, |pc| self.is_half(pc) && is_sure(pc));
            for &store in &open {
                if self.conditional_store(store).is_none() {
                    continue;
                }
                let open = self.following(load, |pc| self.ends_pair(pc, store));
                if open.contains(&store) {
                    let between = self.leading_to(store, &open);
                    self.check_between(load, &between, store);
                    self.check_addresses(load, &between, store);
                    self.check_extent(load, &between, store)?;
                    paired.insert(store);
                }
            }
        }
        for &store in halves {
            if self.conditional_store(store).is_none() {
                continue;
            }
            if !paired.contains(&store) {
                self.findings.push((store, Rule::Unpaired));
            } else if self.following(store, |pc| self.linked_load(pc).is_some()).contains(&store) {
                self.findings.push((store, Rule::StaleRetry));
            }
        }
        Ok(())
    }

    fn intruder(&self, pc: Pc) -> Option<Intruder> {
        let (rules, ops) = (&self.code.architecture.pairs, self.ops(pc));
        // A return that is not taken is no jump.
        let is_conditional = ops.iter().any(|op| matches!(op, Op::Only(_)))
            && self.flow.after(pc) == [self.code.reached(pc).next];
        let of_op = |op: &Op| match op {
            Op::Jump { is_call: true, .. } => Some(Intruder::Call),
            Op::Jump { to: Expr::Const(_), .. } => None,
            Op::Jump { .. } if !rules.allows_indirect_jump && !is_conditional => {
                Some(Intruder::IndirectJump)
            }
            Op::SystemCall => Some(Intruder::SystemCall),
            Op::ClearReservation => Some(Intruder::Clear),
            Op::Prefetch if !rules.allows_prefetch => Some(Intruder::Prefetch),
            Op::Fence(_) if !rules.allows_fence => Some(Intruder::Fence),
            Op::Refetch if !rules.allows_refetch => Some(Intruder::Fence),
            // It either starts a pair of its own, or is skipped.
            Op::Load(..) if op.is_exclusive() => None,
            _ => op.access().map(|_| Intruder::Access),
        };
        let other = || (rules.objection)(&self.code.reached(pc).instruction).map(Intruder::Other);
        ops.iter().find_map(of_op).or_else(other)
    }

    fn check_between(&mut self, load: Pc, between: &BTreeSet<Pc>, store: Pc) {
        let is_constrained = self.code.architecture.pairs.constrained_loop.is_some();
        for &pc in between {
            let goes_back = |next: &Pc| *next <= pc && (between.contains(next) || *next == store);
            let is_fence = self.ops(pc).iter().any(|op| matches!(op, Op::Fence(_) | Op::Refetch));
            let [own, open] = [pc, load].map(|pc| &self.code.reached(pc).instruction);
            let suspicion = (self.code.architecture.pairs.suspicion)(own, open);
            if self.excludes(pc, between, store) {
                continue;
            } else if let Some(intruder) = self.intruder(pc) {
                self.findings.push((pc, Rule::InsidePair(intruder)));
            } else if is_constrained && self.flow.after(pc).iter().any(goes_back) {
                self.findings.push((pc, Rule::InsidePair(Intruder::BackwardBranch)));
            } else if is_fence && !self.is_lenient {
                self.findings.push((pc, Rule::FenceInsidePair));
            } else if let Some(why) = suspicion.filter(|_| !self.is_lenient) {
                self.findings.push((pc, Rule::Suspicious(why)));
            } else if let Err(what) = &self.code.reached(pc).decoded {
                self.refusal.get_or_insert_with(|| self.code.refuse(pc, what.clone()));
            }
        }
    }

    fn check_addresses(&mut self, load: Pc, between: &BTreeSet<Pc>, store: Pc) {
        let (Some(linked), Some(stored)) = (self.linked_load(load), self.conditional_store(store))
        else {
            return;
        };
        let [first, second] = [load, store].map(|pc| self.flow.exclusive_addresses[&pc]);
        let (is_same, differs) = match (first, second) {
            (Known::Entry(a, _), Known::Entry(b, _)) if a == b => {
                (first == second, first != second)
            }
            (Known::Number(_), Known::Number(_)) => (first == second, first != second),
            _ => (false, false),
        };
        if differs || linked.bytes != stored.bytes {
            self.findings.push((store, Rule::Fault(Fault::OtherReservation)));
        }
        let mut bases = Vec::new();
        linked.address.each_register(&mut |register| bases.push(register));
        for register in bases.into_iter().filter(|&register| register < Reg::SINK && !is_same) {
            let is_used = stored.address.reads(register);
            let clobbers =
                between.iter().chain([&load]).filter(|&&pc| is_used && self.writes(pc, register));
            let clobbers: Vec<_> = clobbers.map(|&pc| (pc, Rule::AddressOverwritten)).collect();
            self.findings.extend(clobbers);
            let retries = || {
                self.following(store, |pc| pc == load || self.writes(pc, register)).contains(&load)
            };
            if self.writes(store, register) && retries() {
                self.findings.push((store, Rule::StatusOverwritesAddress));
            }
        }
    }

    fn check_extent(&mut self, load: Pc, between: &BTreeSet<Pc>, store: Pc) -> Result<(), Refusal> {
        let rules = &self.code.architecture.pairs;
        let mut all: BTreeSet<_> = between.iter().copied().chain([load, store]).collect();
        if rules.constrained_loop.is_some() {
            let retry = self.leading_to(load, &self.after_failure(store));
            for &pc in &retry {
                self.findings.extend(self.intruder(pc).map(|i| (pc, Rule::InsideRetry(i))));
            }
            all.extend(retry);
        }
        let [first, last] =
            [all.first(), all.last()].map(|pc| self.code.reached(*pc.unwrap_or(&load)));
        let span = first.instruction.address..last.instruction.end();
        if let Some(most) = rules.most_bytes.filter(|&most| span.end - span.start > most) {
            self.findings.push((store, Rule::LongPair(most)));
        }
        if let Some(most) = rules.constrained_loop {
            let mut pc = *all.first().unwrap_or(&load);
            for _ in 0..most {
                pc = self.code.step(pc)?.map_or(pc, |step| step.next);
            }
            if pc.pointer() < span.end {
                self.findings.push((store, Rule::LongLoop(most)));
            }
        }
        Ok(())
    }

    /// What may run once `store` has failed, up to the next half of a pair.
    fn after_failure(&self, store: Pc) -> BTreeSet<Pc> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![(store, BTreeMap::new())]);
        while let Some((pc, mut known)) = pending.pop() {
            let (step, mut is_taken) = (self.code.reached(pc), None);
            for op in step.ops() {
                let value = match op {
                    Op::StoreConditional { .. } => Some(1),
                    Op::Set(_, value) | Op::Only(value) => {
                        value.constant(&|r| known.get(&r).copied())
                    }
                    _ => None,
                };
                match (op.written(), value) {
                    (Some(register), Some(value)) => drop(known.insert(register, value)),
                    (Some(register), None) => drop(known.remove(&register)),
                    (None, Some(condition)) => is_taken = Some(condition != 0),
                    (None, None) => {}
                }
            }
            for &next in self.flow.after(pc) {
                let is_possible = is_taken.is_none_or(|is_taken| is_taken != (next == step.next));
                if is_possible && seen.insert((next, known.len())) && !self.is_half(next) {
                    pending.push((next, known.clone()));
                }
            }
        }
        seen.into_iter().map(|(pc, _)| pc).collect()
    }
}
