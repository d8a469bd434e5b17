//! Walks one function until nothing more changes.

use std::collections::{BTreeMap, BTreeSet};

use super::state::{Known, State};
use super::{Flow, Survey, Sweep};
use crate::Refusal;
use crate::image::{Destination, Opaque, Pc, Step};
use crate::isa::{DelaySlot, Expr, Marker, Op, Reg};

const MAX_DEPTH: usize = 100;
/// The longest stub or thunk that is run in its caller's state.
const STUB_INSTRUCTIONS: usize = 24;

struct Walk<'a> {
    survey: &'a Survey<'a>,
    flow: &'a mut Flow,
    entry: Pc,
    depth: usize,
    /// At the entry and at each target of a jump.
    states: BTreeMap<Pc, State>,
    pending: BTreeSet<Pc>,
    may_return: bool,
    has_jump_table: bool,
    /// The state at each return.
    returns: BTreeMap<Pc, State>,
    /// The registers whose first value may have been put away. `None` if any may have.
    saved: Option<BTreeSet<Reg>>,
}

/// What one instruction does to control.
#[derive(Default)]
struct Effect {
    /// Where to, and whether it is a call.
    jump: Option<(Known, bool)>,
    /// The state if its condition is not met, unless it surely is.
    skipped: Option<State>,
    /// Whether it surely traps, or its condition is surely not met.
    is_cut_short: bool,
}

/// Whether the function at `entry` may return.
pub fn function(
    survey: &Survey,
    flow: &mut Flow,
    entry: Pc,
    depth: usize,
) -> Result<bool, Refusal> {
    if let Some(&may_return) = flow.functions.get(&entry) {
        return Ok(may_return);
    }
    if depth > MAX_DEPTH {
        flow.postponed.push(entry);
        return Ok(true);
    }
    flow.functions.insert(entry, true);
    let (states, pending, returns) = Default::default();
    let (may_return, has_jump_table, saved) = (false, false, Some(BTreeSet::new()));
    let mut walk = Walk {
        survey,
        flow,
        entry,
        depth,
        states,
        pending,
        may_return,
        has_jump_table,
        returns,
        saved,
    };
    walk.arrive(entry, State::entering(survey.code, entry));
    walk.settle()?;
    walk.note_breaches();
    if survey.sweep == Sweep::Everything || survey.sweep == Sweep::JumpTables && walk.has_jump_table
    {
        walk.sweep()?;
    }
    walk.flow.functions.insert(entry, walk.may_return);
    Ok(walk.may_return)
}

impl<'a> Walk<'a> {
    fn arrive(&mut self, pc: Pc, state: State) {
        let is_news = match self.states.get_mut(&pc) {
            Some(known) => known.merge(&state),
            None => self.states.insert(pc, state).is_none(),
        };
        if is_news {
            self.pending.insert(pc);
        }
    }

    fn settle(&mut self) -> Result<(), Refusal> {
        while let Some(start) = self.pending.pop_first() {
            let mut place = Some((start, self.states[&start].clone()));
            while let Some((pc, state)) = place {
                place = self.advance(pc, state)?;
                if let Some((pc, state)) = place.take_if(|(pc, _)| self.states.contains_key(pc)) {
                    self.arrive(pc, state);
                }
            }
        }
        Ok(())
    }

    /// Walks the rest of the function, short of what is plainly data.
    fn sweep(&mut self) -> Result<(), Refusal> {
        let (code, image) = (self.survey.code, self.survey.code.image);
        let has_unmarked_data = image.is_stripped
            && image.spelling().markers.iter().any(|(_, marker)| *marker == Marker::SecondSet);
        if !code.is_own(self.entry) || has_unmarked_data {
            return Ok(());
        }
        let body = image.body_around(self.entry);
        let mut unreached = image.sweep(body.clone())?;
        unreached.retain(|(pc, _)| !self.flow.reaches(*pc));
        // Where the current run of them starts, while that could be a table of offsets; and its end.
        let (mut table, mut end) = (None, 0);
        for (pc, instruction) in unreached {
            table = if instruction.address == end { table } else { Some(instruction.address) };
            end = instruction.end();
            let offset = instruction.word().map(|word| i64::from(word as i32));
            table = table
                .filter(|&at| offset.is_some_and(|by| body.contains(&at.wrapping_add_signed(by))));
            if (image.spelling().is_filler)(&instruction.text) {
                break;
            }
            if table.is_none() && instruction.encoding.iter().any(|&byte| byte != 0) {
                self.flow.swept.insert(pc);
                if !self.flow.reaches(pc) {
                    self.arrive(pc, State::unknown(code.architecture));
                    self.settle()?;
                }
            }
        }
        Ok(())
    }

    /// Runs the instruction at `pc` with any delay slot, and returns where it falls through to.
    fn advance(&mut self, pc: Pc, mut state: State) -> Result<Option<(Pc, State)>, Refusal> {
        let Some(step) = self.survey.code.step(pc)? else { return Ok(None) };
        self.flow.successors.entry(pc).or_default();
        let Effect { jump, mut skipped, is_cut_short } = self.run(pc, step, &mut state);
        // An instruction that is not known may be a branch.
        if let (Err(_), Some(target)) = (&step.decoded, step.instruction.target) {
            let pointer = target | u64::from(step.instruction.is_second_set);
            if self.survey.code.image.body_around(pc).contains(&target) {
                self.jump(pc, Known::Number(pointer), state.clone())?;
            }
        }
        let kind = step.decoded.as_ref().ok().and_then(|decoded| decoded.delay_slot);
        let (mut taken_from, mut skipped_from, mut next) = (pc, pc, step.next);
        if let Some(kind) = kind {
            let Some(slot) = self.survey.code.step(step.next)? else { return Ok(None) };
            next = slot.next;
            if kind != DelaySlot::Never {
                self.flow.connect(pc, step.next);
                self.flow.successors.entry(step.next).or_default();
                self.run(step.next, slot, &mut state);
                taken_from = step.next;
            }
            if let (DelaySlot::Always, Some(skipped)) = (kind, &mut skipped) {
                self.run(step.next, slot, skipped);
                skipped_from = step.next;
            }
        }
        let onwards = match jump {
            _ if is_cut_short => None,
            None => Some(state),
            Some((to, true)) => self.call(to, next, state)?.filter(|_| self.goes_on(pc, next)),
            Some((to, false)) => self.jump(taken_from, to, state).map(|()| None)?,
        };
        let mut merged: Option<State> = None;
        for (from, state) in [(taken_from, onwards), (skipped_from, skipped)] {
            let Some(state) = state else { continue };
            if self.survey.code.step(next)?.is_none() {
                return Ok(None);
            }
            self.flow.connect(from, next);
            merged.get_or_insert_with(|| state.clone()).merge(&state);
        }
        Ok(merged.map(|state| (next, state)))
    }

    /// Whether a call is followed by more of its function. If not, the compiler knew that it does
    /// not return.
    fn goes_on(&self, call: Pc, next: Pc) -> bool {
        let image = self.survey.code.image;
        let address = image.address_of(next.pointer());
        image.body_around(call).contains(&address) && image.marker_at(address) != Some(Marker::Data)
    }

    fn run(&mut self, pc: Pc, step: &Step, state: &mut State) -> Effect {
        let Survey { code, assumed, .. } = *self.survey;
        let (architecture, mut effect) = (code.architecture, Effect::default());
        if step.decoded.is_err() {
            state.forget_scratch(architecture);
            self.saved = None;
        }
        for op in step.ops() {
            let evaluate = |state: &State, value| state.evaluate(value, architecture.word_bytes);
            if let (Some(access), true) = (op.access(), op.is_exclusive()) {
                let address = evaluate(state, &access.address);
                let known = self.flow.exclusive_addresses.entry(pc).or_insert(address);
                *known = if *known == address { address } else { Known::Nothing };
            }
            if let Op::Set(_, value) | Op::Store(value, _) = op {
                self.note_saves(value, state);
            }
            match op {
                Op::Set(register, value) => state.set(*register, evaluate(state, value)),
                Op::Load(register, access) => {
                    state.set(*register, state.load(code, access, assumed))
                }
                Op::Store(value, access) => {
                    state.store(architecture, access, evaluate(state, value))
                }
                Op::StoreConditional { failed: register, access, .. }
                | Op::Update { old: register, access, .. } => {
                    // Such as a fence that adds 0 to the return address.
                    if !State::is_return(architecture, state.load(code, access, assumed)) {
                        state.store(architecture, access, Known::Nothing);
                    }
                    state.set(*register, Known::Nothing);
                }
                Op::SystemCall => {
                    let kernel = &architecture.kernel;
                    let destroyed = kernel.destroyed.iter().copied().map(Reg);
                    let all = destroyed.chain([kernel.result]).chain(kernel.error.map(|(r, _)| r));
                    all.for_each(|register| state.set(register, Known::Nothing));
                }
                Op::Only(condition) => match evaluate(state, condition) {
                    Known::Assumed(0) => {
                        return Effect {
                            skipped: Some(state.clone()),
                            is_cut_short: true,
                            jump: None,
                        };
                    }
                    Known::Assumed(_) => {}
                    Known::Number(1..) if matches!(condition, Expr::Const(_)) => {}
                    condition => {
                        if let Known::Global(address) = condition {
                            self.flow.tests.insert((address, self.entry));
                        }
                        effect.skipped.get_or_insert_with(|| state.clone());
                    }
                },
                Op::Jump { to, is_call } => effect.jump = Some((evaluate(state, to), *is_call)),
                Op::Trap => return Effect { is_cut_short: true, ..effect },
                Op::Fence(_)
                | Op::Refetch
                | Op::ClearReservation
                | Op::Prefetch
                | Op::UnknownUnless(..)
                | Op::Require(..) => {}
            }
        }
        effect
    }

    fn jump(&mut self, from: Pc, to: Known, state: State) -> Result<(), Refusal> {
        let code = self.survey.code;
        let Some(pointer) = to.number() else {
            self.may_return = true;
            if State::is_return(code.architecture, to) {
                self.returns.insert(from, state);
            } else {
                self.has_jump_table = true;
            }
            return Ok(());
        };
        match code.destination(pointer, false)? {
            Destination::Code(target) if target == self.entry || !code.is_entry(target) => {
                self.flow.connect(from, target);
                self.arrive(target, state);
            }
            Destination::Nowhere => self.may_return = true,
            callee => {
                if let Destination::Code(target) = callee {
                    self.flow.connect(from, target);
                }
                self.may_return |= self.enter(callee)?;
            }
        }
        Ok(())
    }

    /// The state after a call, if it may return.
    fn call(&mut self, to: Known, back: Pc, mut state: State) -> Result<Option<State>, Refusal> {
        let code = self.survey.code;
        let callee = match to.number() {
            // It only reads the program counter.
            Some(pointer) if pointer == back.pointer() => return Ok(Some(state)),
            Some(pointer) => match code.destination(pointer, true)? {
                Destination::Code(start) => match self.through_stub(start, back, state.clone())? {
                    Some((Destination::Code(pc), after)) if pc == back => return Ok(Some(after)),
                    Some((callee, _)) => callee,
                    None => Destination::Code(start),
                },
                other => other,
            },
            None => Destination::Nowhere,
        };
        let (abi, word) = (&code.architecture.abi, code.architecture.word_bytes);
        if abi.link.is_none() {
            let popped = abi.stack_pointer.get() + i64::from(word);
            state.set(abi.stack_pointer, state.evaluate(&popped, word));
        }
        state.forget_scratch(code.architecture);
        Ok(self.enter(callee)?.then_some(state))
    }

    /// Whether `callee` may return.
    fn enter(&mut self, callee: Destination) -> Result<bool, Refusal> {
        Ok(match callee {
            Destination::Code(entry) if self.survey.follows_calls => {
                function(self.survey, self.flow, entry, self.depth + 1)?
            }
            Destination::Code(_) | Destination::Nowhere => true,
            Destination::Opaque(_, opaque) => opaque != Opaque::Aborts,
            Destination::Outside(name) => {
                self.flow.outside.insert(name.to_owned());
                (self.survey.returns)(name)
            }
        })
    }

    /// Runs straight code from `start` to its first jump. If that is known to go `back`, or on to
    /// a function, returns where and in what state.
    fn through_stub(
        &mut self,
        start: Pc,
        back: Pc,
        mut state: State,
    ) -> Result<Option<(Destination<'a>, State)>, Refusal> {
        let (code, mut path, mut jump) = (self.survey.code, Vec::new(), None);
        let mut pc = start;
        while path.len() < STUB_INSTRUCTIONS {
            let Some(step @ Step { decoded: Ok(decoded), .. }) = code.step(pc)? else { break };
            path.push(pc);
            if decoded.ops.iter().any(Op::is_atomic) {
                break;
            }
            let effect = self.run(pc, step, &mut state);
            // A stub may test what it has loaded from the GOT.
            let is_decided = || {
                let word = code.architecture.word_bytes;
                let is_met = |op: &Op| match op {
                    Op::Only(condition) => {
                        matches!(state.evaluate(condition, word), Known::Number(1..))
                    }
                    _ => true,
                };
                !code.is_own(pc) && decoded.ops.iter().all(is_met)
            };
            if effect.is_cut_short || effect.skipped.is_some() && !is_decided() {
                break;
            }
            let is_due = jump.is_some() || decoded.delay_slot.is_none_or(|s| s == DelaySlot::Never);
            jump = jump.or(effect.jump);
            let (Some((to, is_call)), true) = (jump, is_due) else {
                pc = step.next;
                continue;
            };
            let Some(pointer) = to.number().filter(|_| !is_call) else { break };
            let destination = code.destination(pointer, false)?;
            let is_stub = match destination {
                Destination::Code(target) => target == back || code.is_entry(target),
                other => other != Destination::Nowhere,
            };
            if is_stub {
                path.windows(2).for_each(|pair| self.flow.connect(pair[0], pair[1]));
                self.flow.successors.entry(pc).or_default();
            }
            return Ok(is_stub.then_some((destination, state)));
        }
        Ok(None)
    }

    fn note_saves(&mut self, value: &Expr, state: &State) {
        if let Some(saved) = &mut self.saved {
            value.each_register(&mut |read| {
                if let Known::Entry(register, _) = state.get(read) {
                    saved.insert(register);
                }
            });
        }
    }

    /// A register that was never read cannot have been restored. With another stack, as in
    /// `longjmp`, the return is no ordinary one.
    fn note_breaches(&mut self) {
        let (code, abi) = (self.survey.code, &self.survey.code.architecture.abi);
        let Some(saved) = self.saved.as_ref().filter(|_| code.is_exported(self.entry)) else {
            return;
        };
        let popped = if abi.link.is_none() { code.architecture.word_bytes.into() } else { 0 };
        for (&pc, state) in &self.returns {
            if state.get(abi.stack_pointer) != Known::Entry(abi.stack_pointer, popped) {
                continue;
            }
            let all = abi.saved.iter().flat_map(|(numbers, _)| numbers.clone()).map(Reg);
            let is_lost = |register: &Reg| {
                !saved.contains(register)
                    && state.get(*register) != Known::Entry(*register, 0)
                    && Some(*register) != abi.table_pointer
            };
            self.flow.breaches.extend(all.filter(is_lost).map(|register| (pc, register)));
        }
    }
}
