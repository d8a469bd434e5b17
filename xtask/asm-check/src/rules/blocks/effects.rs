//! What each instruction of a block does, in terms of the block's operands.

use std::collections::BTreeSet;

use super::source::{self, COPIES, Choice};
use super::{Block, Unjudged};
use crate::image::Image;
use crate::isa::{Architecture, Decoded, Expr, Op, Reg};
use crate::memory_model::Marks;

pub struct Effects {
    pub text: String,
    /// The operands, by index.
    pub read: Vec<usize>,
    pub written: Vec<usize>,
    pub reads_memory: bool,
    pub writes_or_orders: bool,
    pub changes_flags: bool,
    pub uses_stack: bool,
    /// Whether it would take an operand that it reads for 0, in one of its registers.
    pub may_lose_base: bool,
    /// Whether it writes a register that is none of the above.
    pub changes_others: bool,
    /// The instruction that it may jump to, by index.
    target: Option<usize>,
    has_delay_slot: bool,
    /// Whether its status must not be in a register that it reads.
    is_store_conditional: bool,
}

impl Effects {
    /// The block's number in its file is `index`.
    pub fn of_block(
        index: usize,
        block: &Block,
        architecture: &Architecture,
        image: &Image,
    ) -> Result<Vec<Self>, Unjudged> {
        let rules = &architecture.inline_asm;
        let [first, second] = COPIES.map(|copy| image.placed_in(&source::symbol(index, copy)));
        let (first, second) = (first?, second?);
        let [own, other] = COPIES.map(|copy| source::registers(block, rules, copy));
        let registers = [own?, other?];
        // The last in the file takes in the padding.
        let [length, twins] =
            [&first, &second].map(|all| all.iter().rposition(|(_, it)| it.mnemonic() != "nop"));
        if length != twins {
            let what = "code that depends on its registers".to_owned();
            return Err(Unjudged::Unsupported(block.function.clone(), what));
        }
        let mut zeroed = Vec::new();
        for operand in source::may_be_zero(block, rules) {
            zeroed.push((
                operand,
                image.placed_in(&source::symbol(index, Choice::ZeroFor(operand)))?,
            ));
        }
        let mut all: Vec<Self> = Vec::new();
        for (&(_, instruction), &(_, twin)) in first.iter().zip(&second) {
            let unknown =
                || Unjudged::Instruction(block.function.clone(), instruction.text.to_string());
            let copies = [instruction, twin].map(|it| architecture.decode(it));
            let [Some(decoded), Some(twin)] = copies else { return Err(unknown()) };
            let ops = [&decoded.ops[..], &twin.ops];
            let operands_in = |sets: &[BTreeSet<Reg>; 2]| {
                let is_in = |index: usize, copy: usize| {
                    registers[copy][index].iter().any(|it| sets[copy].contains(it))
                };
                let is_in_both = |&index: &usize| is_in(index, 0) && is_in(index, 1);
                Vec::from_iter((0..block.operands.len()).filter(is_in_both))
            };
            let changed = ops.map(written);
            let written = operands_in(&changed);
            let stack = architecture.abi.stack_pointer;
            let is_other = |it: &Reg| {
                written.iter().all(|&index| !registers[0][index].contains(it))
                    && ![rules.flags, rules.free, &[stack]].concat().contains(it)
            };
            let target = first.iter().position(|(pc, _)| Some(pc.pointer()) == instruction.target);
            let has = |is_it: &dyn Fn(&Op) -> bool| decoded.ops.iter().any(is_it);
            // What it calls, or where it goes, is not known.
            if decoded.jumps() && target.is_none() || has(&|op| matches!(op, Op::SystemCall)) {
                return Err(unknown());
            }
            let inputs = operands_in(&ops.map(read));
            let is_lost = |(operand, copy): &(usize, Vec<(_, &_)>)| {
                let decoded = copy.get(all.len()).and_then(|(_, it)| architecture.decode(it));
                let has_zero = |it: Decoded| {
                    rules.zero_as_base.iter().all(|zero| read(&it.ops).contains(zero))
                };
                inputs.contains(operand) && !decoded.is_some_and(has_zero)
            };
            // After a load it makes an acquire. Alone, it is a way to wait.
            let refetches =
                has(&|op| matches!(op, Op::Refetch)) && all.iter().any(|it| it.reads_memory);
            all.push(Self {
                text: instruction.text.to_string(),
                may_lose_base: zeroed.iter().any(is_lost),
                read: inputs,
                reads_memory: has(&|op| op.access().is_some()),
                writes_or_orders: has(&writes_or_orders)
                    || refetches
                    || rules.quiet_barriers.contains(&instruction.mnemonic()),
                changes_flags: rules.flags.iter().any(|flag| changed[0].contains(flag)),
                uses_stack: changed[0].contains(&stack)
                    || has(&|op| matches!(op, Op::Store(..))) && read(ops[0]).contains(&stack),
                changes_others: changed[0].iter().any(is_other),
                written,
                target,
                is_store_conditional: has(&|op| matches!(op, Op::StoreConditional { .. })),
                has_delay_slot: decoded.delay_slot.is_some(),
            });
        }
        Ok(all)
    }

    /// Every instruction from this one on is taken to be able to run after the one at `at`.
    pub fn first_after(steps: &[Self], at: usize) -> usize {
        let mut first = at + usize::from(!steps[at].is_store_conditional);
        let mut from = at - usize::from(at > 0 && steps[at - 1].has_delay_slot);
        while let Some(earlier) =
            steps[from..].iter().filter_map(|it| it.target).min().filter(|&it| it < first)
        {
            (first, from) = (earlier, earlier.min(from));
        }
        first
    }
}

fn writes_or_orders(op: &Op) -> bool {
    match op {
        Op::Load(_, access) => !access.marks.difference(Marks::EXCLUSIVE).is_empty(),
        Op::Fence(orders) => !orders.is_empty(),
        _ => op.access().is_some(),
    }
}

/// Short of the decoder's own scratch registers.
fn written(ops: &[Op]) -> BTreeSet<Reg> {
    ops.iter().filter_map(Op::written).filter(|&register| register < Reg::SINK).collect()
}

fn read(ops: &[Op]) -> BTreeSet<Reg> {
    let mut registers = BTreeSet::new();
    let mut note =
        |value: &Expr| value.each_register(&mut |register| _ = registers.insert(register));
    for op in ops {
        op.access().into_iter().for_each(|access| note(&access.address));
        match op {
            Op::Set(_, value) | Op::Store(value, _) | Op::StoreConditional { value, .. } => {
                note(value)
            }
            Op::Only(value) | Op::Jump { to: value, .. } => note(value),
            Op::Update { new, expected, .. } => expected.iter().chain([new]).for_each(&mut note),
            _ => {}
        }
    }
    registers
}
