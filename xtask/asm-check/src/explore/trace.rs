//! One way that one thread can run.

use crate::image::Pc;
use crate::interpret::Fault;
use crate::isa::mask;
use crate::memory_model::{Event, Kind};

const LONGEST_IDLE_RUN: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    pub events: Vec<Event>,
    /// Each event's instruction, unless it is the client's own.
    pub sites: Vec<Option<Pc>>,
    pub results: Vec<u64>,
    pub ending: Ending,
    /// What made it end as [`Ending::Faulted`].
    pub fault: Option<(Pc, Fault)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ending {
    #[default]
    Finished,
    /// An attempt returned failure.
    GaveUp,
    /// It was still looping at the bound.
    Waiting,
    /// It gave up loudly, called something that is not followed back, or kept to a delay of unknown length.
    Left,
    Faulted,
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
        shape.sites.fill(None);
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
        shorter.sites.drain(start..start + count);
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
