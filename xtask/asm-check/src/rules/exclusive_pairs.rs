//! What may stand between a load-linked and its store-conditional. Hardware may drop the
//! reservation there on every try, and so loop for ever; QEMU never does.

use std::collections::BTreeSet;

use super::Finding;
use crate::Refusal;
use crate::explore::Code;
use crate::ops::{Expr, Marks, Op, Reg};

pub const ACCESS_IN_PAIR: &str =
    "a memory access between load-linked and store-conditional may fail the store for ever";

fn linked_address<'a>(code: &'a Code, index: usize) -> Option<&'a Expr> {
    code.ops(index).iter().find_map(|op| match op {
        Op::Load(_, access) if access.marks.contains(Marks::EXCLUSIVE) => Some(&access.address),
        _ => None,
    })
}

fn is_conditional_store(code: &Code, index: usize) -> bool {
    code.ops(index).iter().any(|op| matches!(op, Op::StoreConditional { .. }))
}

fn writes(code: &Code, index: usize, register: Reg) -> bool {
    code.ops(index).iter().any(|op| op.written() == Some(register))
}

/// What follows `start`, up to and including the instructions that `stops`.
fn following(code: &Code, start: usize, stops: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let (mut seen, mut pending) = (BTreeSet::new(), code.successors(start));
    while let Some(index) = pending.pop() {
        if seen.insert(index) && !stops(index) {
            pending.extend(code.successors(index));
        }
    }
    seen
}

pub fn check(code: &Code, indices: &[usize], allows_fence: bool) -> Result<Vec<Finding>, Refusal> {
    let mut findings = Vec::new();
    let mut report = |index, why: &str| findings.push(Finding::at(code.listing, index, why));
    let ends_pair =
        |index| is_conditional_store(code, index) || linked_address(code, index).is_some();
    let mut paired = BTreeSet::new();
    for &load in indices {
        let Some(address) = linked_address(code, load) else { continue };
        let open = following(code, load, ends_pair);
        let stores: Vec<_> =
            open.iter().copied().filter(|&index| is_conditional_store(code, index)).collect();
        let leads_to_store = |&index: &usize| {
            !ends_pair(index)
                && following(code, index, ends_pair).iter().any(|later| stores.contains(later))
        };
        let between: Vec<_> = open.iter().copied().filter(leads_to_store).collect();
        for &index in &between {
            let misuse = (code.architecture.misuse)(
                &code.listing.instructions[index],
                Some(&code.listing.instructions[load]),
            );
            let intruder =
                code.decode(index)?.ops.iter().find_map(|op| intrusion(op, allows_fence));
            misuse.or(intruder).into_iter().for_each(|why| report(index, why));
        }
        for register in (0..Reg::ARCHITECTURAL).map(Reg).filter(|&register| address.reads(register))
        {
            for &store in &stores {
                let uses_it = code
                    .ops(store)
                    .iter()
                    .filter_map(Op::access)
                    .any(|access| access.address.reads(register));
                let clobbers = between
                    .iter()
                    .chain([&load])
                    .filter(|&&index| uses_it && writes(code, index, register));
                clobbers.for_each(|&index| {
                    report(index, "overwrites the address before the store-conditional uses it")
                });
                let retries = || {
                    following(code, store, |index| index == load || writes(code, index, register))
                        .contains(&load)
                };
                if writes(code, store, register) && retries() {
                    report(store, "its status overwrites the address, which a retry then uses");
                }
            }
        }
        paired.extend(stores);
    }
    for &index in indices
        .iter()
        .filter(|&index| is_conditional_store(code, *index) && !paired.contains(index))
    {
        report(index, "no load-linked leads to it without a call or a return");
    }
    Ok(findings)
}

fn intrusion(op: &Op, allows_fence: bool) -> Option<&'static str> {
    match op {
        Op::Jump { is_call: true, .. } => {
            Some("a call between load-linked and store-conditional may fail the store for ever")
        }
        Op::Fence(_) | Op::Refetch if !allows_fence => {
            Some("a fence between load-linked and store-conditional can livelock some CPUs")
        }
        _ => op.access().map(|_| ACCESS_IN_PAIR),
    }
}
