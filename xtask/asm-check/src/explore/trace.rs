//! One way that one thread can run.

use super::value::Dependencies;
use crate::ops::{Marks, Orders, mask};

const LONGEST_IDLE_RUN: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    pub events: Vec<Event>,
    pub results: Vec<u64>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ending {
    #[default]
    Finished,
    /// An attempt returned failure.
    GaveUp,
    /// It was still looping at the bound.
    Waiting,
    /// It trapped, called something that is not followed back, or kept to a delay of unknown length.
    Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Load,
    Store,
    Fence(Orders),
    Refetch,
    /// A store-conditional that failed. It does nothing, but a counterexample shows it.
    FailedStore,
}

/// Where an event comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    Instruction(usize),
    Client,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub kind: Kind,
    pub site: Site,
    pub location: usize,
    /// The whole location's value.
    pub value: u64,
    /// The location's bits that the access covers.
    pub lanes: u64,
    pub marks: Marks,
    /// The other half, if this is one of an atomic load and store.
    pub partner: Option<usize>,
    pub address: Dependencies,
    pub data: Dependencies,
    pub control: Dependencies,
}

impl Event {
    pub fn is_load(&self) -> bool {
        self.kind == Kind::Load
    }

    pub fn is_store(&self) -> bool {
        self.kind == Kind::Store
    }

    pub fn is_access(&self) -> bool {
        self.is_load() || self.is_store()
    }
}

impl Trace {
    pub fn finished(&self) -> bool {
        self.ending == Ending::Finished
    }

    pub fn loads(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(|event| event.is_load())
    }

    pub fn stores(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(|event| event.is_store())
    }

    /// What a memory model sees of it: the same whichever instructions made it.
    pub fn shape(&self) -> Self {
        let mut shape = self.clone();
        shape.events.iter_mut().for_each(|event| event.site = Site::Client);
        shape
    }

    /// The same path, less its first load-linked whose store failed straight away.
    pub fn without_failed_attempt(&self) -> Option<Self> {
        let is_attempt = |pair: &[Event]| pair[0].is_load() && pair[1].kind == Kind::FailedStore;
        let start = self.events.windows(2).position(is_attempt)?;
        Some(self.without(start, 2))
    }

    /// The same path less one short run of events that write nothing, in every way.
    pub fn without_idle_runs(&self) -> impl Iterator<Item = Self> {
        let is_idle = |event: &&Event| !event.is_store() && event.partner.is_none();
        (0..self.events.len()).flat_map(move |start| {
            let longest =
                self.events[start..].iter().take(LONGEST_IDLE_RUN).take_while(is_idle).count();
            (1..=longest).map(move |count| self.without(start, count))
        })
    }

    /// The same path, up to its last store.
    pub fn without_idle_end(&self) -> Self {
        let end = self.events.iter().rposition(Event::is_store).map_or(0, |last| last + 1);
        self.without(end, self.events.len() - end)
    }

    fn without(&self, start: usize, count: usize) -> Self {
        let earlier = mask(start as u32);
        let renumber = |set: u64| (set & earlier) | (set.unbounded_shr(count as u32) & !earlier);
        let mut shorter = self.clone();
        shorter.events.drain(start..start + count);
        for event in &mut shorter.events {
            event.partner =
                event.partner.map(|other| if other > start { other - count } else { other });
            for on in [&mut event.address, &mut event.data, &mut event.control] {
                (on.computed, on.picked) = (renumber(on.computed), renumber(on.picked));
            }
        }
        shorter
    }

    pub fn has_failed_store(&self) -> bool {
        self.events.iter().any(|event| event.kind == Kind::FailedStore)
    }
}
