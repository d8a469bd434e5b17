//! What a thread asks of everything outside it.

use std::ops::Range;

use super::{Assumption, Ground, Halt, Traits, Value};
use crate::image::Pc;
use crate::memory_model::{Barriers, Dependencies, Loads, Marks, Orders, Position};

/// An access.
#[derive(Clone, Copy)]
pub struct Touch {
    pub address: u64,
    pub bytes: u32,
    pub marks: Marks,
    /// What the address was computed from.
    pub from: Dependencies,
    pub traits: Traits,
}

impl Touch {
    pub fn plain(address: u64, bytes: u32) -> Self {
        Self {
            address,
            bytes,
            marks: Marks::empty(),
            from: Dependencies::NONE,
            traits: Traits::empty(),
        }
    }

    pub fn is_aligned(self) -> bool {
        self.address.is_multiple_of(self.bytes.into())
    }

    pub fn range(self) -> Range<u64> {
        self.address..self.address + u64::from(self.bytes)
    }
}

/// Where an event comes from, and which branches led to it.
#[derive(Clone, Copy)]
pub struct Origin {
    /// None for a client's own step.
    pub site: Option<Pc>,
    pub control: Dependencies,
}

/// A step that other threads may notice, and is no access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Fence(Orders),
    Refetch,
    /// Earlier stores are done, before any event is sent. It goes with a fence.
    Completion,
    FailedStore,
    /// A wait returned though nothing woke it.
    EarlyReturn,
}

/// An earlier point of the thread's program order, at which stores can still be put.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub position: Position,
    pub barriers: Barriers,
    pub control: Dependencies,
}

/// What may happen for no reason, but not for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Luck {
    FailedStore,
    EarlyReturn,
}

/// How well a value has to be known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Unknown bits can be lived with.
    Roughly,
    Exactly,
}

/// What a thread waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Its loop to end.
    Spin,
    /// A wake of the word at this address.
    Futex(u64),
    Event,
    /// This thread to end.
    Join(usize),
    /// To be created.
    Start,
}

/// How many of its questions a thread had asked.
pub type Moment = usize;

pub trait World {
    fn ground(&self) -> &Ground;
    fn threads(&self) -> usize;
    /// The number of the thread that this one creates next.
    fn spawn(&mut self) -> Result<usize, Halt>;
    fn note_block(&mut self, block: Range<u64>) -> Result<(), Halt>;
    /// The furthest that any thread has let the block go that starts here.
    fn end_of_block(&self, start: u64) -> Option<u64>;
    fn assume(&mut self, assumption: Assumption);

    /// Whatever a clock reads now.
    fn clock(&mut self) -> Value;
    /// What the call at `site` returns, which has slept or yielded. It is no address.
    fn sleep_status(&mut self, site: Pc) -> Value {
        Value::garbage(site.pointer()).with(Traits::TIME)
    }
    /// Whether the value rests on a load that has yet to be given a store.
    fn is_pending(&self, value: Value) -> bool;
    /// What the thread does next depends on the value.
    fn need(&mut self, value: Value, need: Need) -> Result<(), Halt>;
    /// Whether `condition` holds. If it is no branch's, it governs only its own instruction.
    fn decide(&mut self, site: Pc, condition: Value, is_branch: bool) -> Result<bool, Halt>;
    /// An instruction asks whether these are equal, or which is lower.
    fn compare(&mut self, _left: Value, _right: Value) {}
    fn note_jump(&mut self, site: Pc, to: Value);
    /// One of `count` options, each of which will be tried.
    fn choose(&mut self, count: usize) -> Result<usize, Halt>;
    /// Which of its `ways` it happens in, if it does.
    fn luck(&mut self, origin: Origin, luck: Luck, ways: usize) -> Result<Option<usize>, Halt>;

    /// A stand-in for the status of the call at `site`, unless that has been seen to be used.
    fn unused_status(&mut self, site: Pc) -> Result<Option<Value>, Halt>;

    /// Whether accesses to these bytes are events. With `claims`, this access makes them so.
    fn is_shared(&mut self, touch: Touch, claims: bool) -> Result<bool, Halt>;
    /// The shared locations that overlap `range`, lowest first.
    fn locations(&self, range: Range<u64>) -> Vec<Range<u64>>;
    /// The value depends on this load alone.
    fn load(&mut self, origin: Origin, touch: Touch) -> Result<Value, Halt>;
    /// `partner` is the load of the same update. Returns the store's own bits, if it has any.
    fn store(
        &mut self,
        origin: Origin,
        touch: Touch,
        value: Value,
        partner: Loads,
    ) -> Result<Loads, Halt>;
    fn pass(&mut self, origin: Origin, passage: Passage) -> Result<(), Halt>;
    fn slot(&mut self, origin: Origin) -> Slot;
    fn store_in(
        &mut self,
        slot: &mut Slot,
        site: Option<Pc>,
        touch: Touch,
        value: Value,
    ) -> Result<(), Halt>;

    fn moment(&self) -> Moment;
    /// All that the thread has done `since` then came to nothing, and it would only do it again.
    fn wait(&mut self, site: Option<Pc>, since: Moment, wait: Wait) -> Halt;
    /// What it has chosen and read cannot happen together.
    fn retract(&mut self) -> Halt;
}
