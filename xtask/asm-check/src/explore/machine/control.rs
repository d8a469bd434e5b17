//! Jumps, calls, returns and the bound on loops.

use std::rc::Rc;

use super::{Machine, Progress, Stop};
use crate::Refusal;
use crate::explore::stack::Stack;
use crate::explore::value::Value;
use crate::explore::{Counters, Ending, Opaque, Site};
use crate::listing::Target;
use crate::ops::{Binary, DelaySlot, Reg};

/// The return address of a client's call.
pub const CLIENT: u64 = 0x0fff_fff0;
/// Instruction `n` is at `CODE + n * SPACING`.
const CODE: u64 = 0x1000_0000;
/// The outside function that instruction `n` refers to is at `OUTSIDE + n * SPACING`.
const OUTSIDE: u64 = 0x4000_0000;
const SPACING: u64 = 64;
const MAX_CALL_DEPTH: usize = 32;

/// A thread's registers and stack.
type Locals = ([Value; Reg::COUNT], Stack);

#[derive(Clone, Default)]
pub struct Frame {
    return_address: u64,
    /// The instructions run since a loop last went round.
    visited: Vec<usize>,
    /// By loop, the registers and stack when it last went round.
    rounds: Vec<(usize, Rc<Locals>)>,
}

impl Machine<'_> {
    fn index(&self) -> usize {
        let Site::Instruction(index) = self.site else { unreachable!("only instructions jump") };
        index
    }

    pub(super) fn target_address(&self) -> Value {
        match self.code.listing.instructions[self.index()].target {
            Some(Target::Code(target)) => (CODE + target as u64 * SPACING).into(),
            Some(Target::External(_)) => (OUTSIDE + self.index() as u64 * SPACING).into(),
            Some(Target::Data) | None => Value::UNKNOWN,
        }
    }

    pub(super) fn return_address(&self) -> Value {
        let has_slot =
            self.code.try_decode(self.index()).is_some_and(|decoded| decoded.delay_slot.is_some());
        (CODE + (self.index() as u64 + 1 + u64::from(has_slot)) * SPACING).into()
    }

    /// Moves on from instruction `index`, which may have asked for a jump.
    pub(super) fn go_on(
        &mut self,
        index: usize,
        slot: Option<DelaySlot>,
        jump: Option<(Value, bool)>,
    ) -> Result<(), Stop> {
        self.frame().visited.push(index);
        let return_address = self.return_address().bits;
        match (self.state.delayed.take(), slot, jump) {
            (Some(_), Some(_), _) | (Some(_), _, Some(_)) => {
                Err(self.refuse("a jump in a delay slot"))
            }
            (Some((to, is_call)), None, None)
            | (None, None | Some(DelaySlot::Never), Some((to, is_call))) => {
                self.jump(to, is_call.then_some(return_address))
            }
            (None, Some(DelaySlot::IfTaken | DelaySlot::Never), None) => {
                self.fall_through(index, 2)
            }
            (None, _, jump) => {
                self.state.delayed = jump;
                self.fall_through(index, 1)
            }
        }
    }

    fn frame(&mut self) -> &mut Frame {
        self.state.frames.last_mut().expect("the client's call is a frame")
    }

    fn fall_through(&mut self, index: usize, count: usize) -> Result<(), Stop> {
        if self.code.listing.instructions[index..].iter().take(count).any(|passed| passed.is_last) {
            return Err(self.refuse("the code ends without returning"));
        }
        self.state.next = Some(index + count);
        Ok(())
    }

    /// A call gives its return address.
    fn jump(&mut self, to: Value, call: Option<u64>) -> Result<(), Stop> {
        self.state.control = self.state.control | to.from;
        let address = to.known(8 * self.code.architecture.word_bytes);
        if address == Some(CLIENT) {
            return self.end_step();
        }
        let instructions = &self.code.listing.instructions;
        let index_from = |start: u64| {
            let offset = address?.checked_sub(start).filter(|offset| offset % SPACING == 0)?;
            usize::try_from(offset / SPACING).ok().filter(|&index| index < instructions.len())
        };
        if let Some(Some(Target::External(name))) =
            index_from(OUTSIDE).map(|index| &instructions[index].target)
        {
            let unknown = || self.refuse(format!("a call to `{name}`, which is not in the file"));
            let opaque = (self.code.opaque)(name).ok_or_else(unknown)?;
            return self.skip_call(name, opaque, call);
        }
        // Code at a fixed address, such as a helper of the kernel's, goes by that address.
        let fixed = || self.code.listing.entry(&format!("{:#x}", address?));
        let target = index_from(CODE)
            .or_else(fixed)
            .ok_or_else(|| self.refuse("a jump to an unknown address"))?;
        if let Some((name, opaque)) = self.code.opaque_at(target) {
            return self.skip_call(name, opaque, call);
        }
        self.state.next = Some(target);
        match call {
            // A call to the next instruction only reads the program counter.
            Some(_) if call == address => {}
            Some(_) if self.state.frames.len() == MAX_CALL_DEPTH => {
                return Err(Refusal::Limit(MAX_CALL_DEPTH, "nested calls").into());
            }
            Some(return_address) => {
                self.state.frames.push(Frame { return_address, ..Frame::default() })
            }
            None if Some(self.frame().return_address) == address => drop(self.state.frames.pop()),
            None if self.frame().visited.contains(&target) => return self.go_round(target),
            None => {}
        }
        Ok(())
    }

    /// A loop that only counts, such as a fixed delay, is run in full.
    fn go_round(&mut self, start: usize) -> Result<(), Stop> {
        self.frame().visited.clear();
        let progress = std::mem::take(&mut self.state.progress);
        if progress == Progress::None {
            return Ok(());
        }
        self.state.retries += 1;
        if self.state.retries > self.program.retries {
            let is_waiting = progress == Progress::Event;
            return Err(Stop::End(if is_waiting { Ending::Waiting } else { Ending::Left }));
        }
        if self.program.counters == Counters::Forgotten {
            self.forget_counters(start);
        }
        Ok(())
    }

    /// What changes from round to round by itself could be anything later. So the path that a
    /// loop takes after 1,000 spins is explored too.
    fn forget_counters(&mut self, start: usize) {
        let earlier = self.frame().rounds.iter().rfind(|(other, _)| *other == start).cloned();
        if let Some((_, earlier)) = earlier {
            let (registers, stack) = &*earlier;
            for (value, before) in self.state.registers.iter_mut().zip(registers) {
                value.forget_if_counting(*before);
            }
            self.state.stack.forget_counters(stack);
        }
        let now = Rc::new((self.state.registers, self.state.stack.clone()));
        self.frame().rounds.push((start, now));
    }

    fn skip_call(&mut self, name: &str, opaque: Opaque, call: Option<u64>) -> Result<(), Stop> {
        if !self.run.opaque_calls.contains(name) {
            self.run.opaque_calls.insert(name.to_owned());
        }
        if opaque == Opaque::Leaves {
            return Err(Stop::End(Ending::Left));
        }
        let (abi, word) = (&self.code.architecture.abi, self.code.architecture.word_bytes);
        let back = match abi.link {
            Some(link) => self.get(link),
            None => {
                let top = self.get(abi.stack_pointer);
                self.set(abi.stack_pointer, top.binary(Binary::Add, u64::from(word).into()));
                self.state.stack.load(top.bits, word, self.program.is_big_endian)
            }
        };
        let scratch = (0..Reg::ARCHITECTURAL).filter(|&number| (abi.is_scratch)(number)).map(Reg);
        scratch.chain([abi.result]).for_each(|register| self.set(register, Value::UNKNOWN));
        self.state.reservation = None;
        if let Some(return_address) = call {
            self.state.frames.push(Frame { return_address, ..Frame::default() });
        }
        self.jump(back, None)
    }
}
