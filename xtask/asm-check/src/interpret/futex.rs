//! Linux's futex(2), as accesses to a location for each thread and word, which says whether the
//! thread sleeps there. So the memory model orders the calls, and a sleep is a wait like any other.

use super::library::Status;
use super::{Halt, Hidden, Luck, Passage, Stepper, Value, Wait, World};
use crate::Unsupported;
use crate::isa::{Access, Binary, Expr};
use crate::memory_model::{Marks, Orders};

const WAIT: u64 = 0;
const WAKE: u64 = 1;
const WAIT_BITSET: u64 = 9;
const WAKE_BITSET: u64 = 10;
const PRIVATE: u64 = 128;
const CLOCK_REALTIME: u64 = 256;

const EINTR: u64 = 4;
const EAGAIN: u64 = 11;
const EINVAL: u64 = 22;

/// A location holds this, or `QUEUEING`, or the set of bits that the thread sleeps for.
pub const AWAKE: u64 = 0;
/// While it checks the word, which no wake may see.
pub const QUEUEING: u64 = 1 << 32;
pub const ANY_BIT: u64 = 0xffff_ffff;

#[derive(Clone, Copy)]
pub struct Futex {
    pub word: u64,
    pub is_private: bool,
    pub bits: u64,
}

impl Futex {
    fn location(self) -> Hidden {
        Hidden::Sleep { word: self.word, is_private: self.is_private }
    }
}

impl<W: World> Stepper<'_, W> {
    pub(super) fn futex(&mut self, arguments: &[Value]) -> Result<Status, Halt> {
        let (word, flags) = (self.known_argument(arguments[0])?, self.known_int(arguments[1])?);
        let operation = flags & !(PRIVATE | CLOCK_REALTIME);
        let bits = match operation {
            WAKE | WAKE_BITSET if flags & CLOCK_REALTIME != 0 => {
                return Err(self.refuse(Unsupported::FutexOperation));
            }
            WAIT | WAKE => ANY_BIT,
            WAIT_BITSET | WAKE_BITSET => self.known_int(arguments[5])?,
            _ => return Err(self.refuse(Unsupported::FutexOperation)),
        };
        if bits == 0 || !word.is_multiple_of(4) {
            return Ok(Err(EINVAL));
        }
        let futex = Futex { word, is_private: flags & PRIVATE != 0, bits };
        if matches!(operation, WAKE | WAKE_BITSET) {
            // Linux wakes one before it looks at the count.
            let count = (self.known_int(arguments[2])? as i32).max(1);
            return self.wake(futex, count as usize).map(|woken| Ok((woken as u64).into()));
        }
        self.world.need(arguments[3], super::Need::Roughly)?;
        self.sleep(futex, arguments[2], arguments[3].is_true() != Some(false))
    }

    pub(super) fn sleep(
        &mut self,
        futex: Futex,
        expected: Value,
        has_timeout: bool,
    ) -> Result<Status, Halt> {
        let own = self.hidden(futex.location(), self.thread.number);
        self.fence(Orders::all())?;
        // A thread that does not sleep stores nothing, so that its round can be idle.
        let mut slot = self.world.slot(self.origin());
        self.fence(Orders::all())?;
        let loaded = self.load(&Access::marked(Expr::Const(futex.word), 4, Marks::empty()))?;
        if !self.decide(loaded.binary(Binary::Equal, expected.low(32)), true)? {
            return Ok(Err(EAGAIN));
        }
        let timed_out = self.machine.code.architecture.kernel.timed_out;
        let early = match self.world.unused_status(self.site)? {
            Some(unused) => &[Ok(unused)][..],
            None => &[Ok(0.into()), Err(EINTR), Err(timed_out)][..2 + usize::from(has_timeout)],
        };
        if let Some(way) = self.world.luck(self.origin(), Luck::EarlyReturn, early.len())? {
            return Ok(early[way]);
        }
        if self.world.is_shared(own, true)? {
            self.world.store_in(&mut slot, self.origin().site, own, QUEUEING.into())?;
        }
        self.fence(Orders::all())?;
        self.store_hidden(own, futex.bits.into())?;
        self.await_hidden(own, Wait::Futex(futex.word), |state| state == AWAKE)?;
        Ok(Ok(0.into()))
    }

    /// Returns how many it woke, of its choice.
    pub(super) fn wake(&mut self, futex: Futex, count: usize) -> Result<usize, Halt> {
        self.world.pass(self.origin(), Passage::Fence(Orders::all()))?;
        let mut queue = Vec::new();
        for thread in (0..self.world.threads()).filter(|&other| other != self.thread.number) {
            let touch = self.hidden(futex.location(), thread);
            if self.world.is_shared(touch, false)? {
                queue.push(touch);
            }
        }
        let (mut woken, mut has_passed_over) = (0, false);
        for (index, &touch) in queue.iter().enumerate() {
            let state = self.world.load(self.origin(), touch)?;
            self.world.need(state, super::Need::Exactly)?;
            if state.bits == QUEUEING {
                return Err(self.world.retract());
            } else if state.bits & futex.bits == 0 {
                continue;
            } else if count - woken < queue.len() - index && self.world.choose(2)? == 1 {
                has_passed_over = true;
                continue;
            }
            self.world.store(self.origin(), touch, AWAKE.into(), state.from.computed)?;
            woken += 1;
            if woken == count {
                return Ok(woken);
            }
        }
        if has_passed_over { Err(self.world.retract()) } else { Ok(woken) }
    }
}
