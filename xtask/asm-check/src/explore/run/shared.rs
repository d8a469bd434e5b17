//! Shared memory, as one thread sees it while it runs alone.

use super::loops::Activity;
use super::{Discovery, Runner};
use crate::Refusal;
use crate::explore::Location;
use crate::explore::stored::Store;
use crate::image::Pc;
use crate::interpret::{Assumption, Claim, Halt, Origin, Touch, Value, World, lane_shift};
use crate::isa::mask;
use crate::memory_model::{Dependencies, Event, Kind, Marks};

/// Dependencies are sets of bits.
const MAX_EVENTS: usize = 64;

impl Runner<'_> {
    /// Adds an event, for the caller to fill in, and returns its number.
    fn add_event(&mut self, origin: Origin, kind: Kind) -> Result<usize, Halt> {
        let trace = &mut self.path.trace;
        if trace.events.len() == MAX_EVENTS {
            return Err(Refusal::Limit(MAX_EVENTS, "accesses and fences in one thread").into());
        }
        self.path.loops.note(Activity::Event);
        trace.sites.push(origin.site);
        trace.events.push(Event {
            kind,
            location: 0,
            value: 0,
            lanes: 0,
            marks: Marks::empty(),
            partner: None,
            address: Dependencies::NONE,
            data: Dependencies::NONE,
            control: origin.control,
        });
        Ok(trace.events.len() - 1)
    }

    /// The location that holds a shared access, and how many bits up in it the access lies.
    fn locate(&self, touch: Touch) -> (usize, u64) {
        let memory = &self.program.memory;
        let holds = |location: &Location| location.range().contains(&touch.address);
        let location = memory.iter().position(holds).expect("it was claimed");
        let Location { address, bytes, .. } = memory[location];
        let is_big_endian = self.program.is_big_endian;
        (location, lane_shift(touch.address - address, touch.bytes, bytes, is_big_endian))
    }

    fn add_access(
        &mut self,
        origin: Origin,
        kind: Kind,
        touch: Touch,
        word: u64,
    ) -> Result<usize, Halt> {
        let ((location, shift), number) = (self.locate(touch), self.add_event(origin, kind)?);
        let event = &mut self.path.trace.events[number];
        (event.location, event.value, event.marks) = (location, word, touch.marks);
        (event.lanes, event.address) = (mask(8 * touch.bytes) << shift, touch.from);
        Ok(number)
    }

    /// Each change that a thread sees takes a new store by another, and those run out.
    fn could_see(&self, location: usize, value: u64) -> bool {
        let (mut last, mut changes) = (self.program.memory[location].initial, 0);
        for event in
            self.path.trace.events.iter().filter(|e| e.is_access() && e.location == location)
        {
            changes += usize::from(event.is_load() && event.value == value && last != value);
            last = event.value;
        }
        last == value || changes < self.stored.times(location, self.number, value)
    }
}

impl World for Runner<'_> {
    fn choose(&mut self, count: usize) -> usize {
        if self.choices_made == self.choices.len() {
            self.choices.push((0, count));
        }
        self.choices_made += 1;
        self.choices[self.choices_made - 1].0
    }

    fn is_present(&mut self, address: u64) -> bool {
        if let Some(&(_, known)) = self.path.presence.iter().find(|(other, _)| *other == address) {
            return known;
        }
        let is_present = self.choose(2) == 0;
        self.path.presence.push((address, is_present));
        is_present
    }

    fn note_guess(&mut self, _: Pc) -> Result<(), Halt> {
        self.path.has_guessed = true;
        self.path.loops.note(Activity::Guess);
        Ok(())
    }

    fn assume(&mut self, assumption: Assumption) {
        self.notes.assumptions.insert(assumption);
    }

    fn claim(&self, address: u64, bytes: u32) -> Result<Claim, Halt> {
        let end = address.saturating_add(bytes.into());
        let mut ranges = self.program.memory.iter().map(Location::range);
        match ranges.find(|range| range.start < end && address < range.end) {
            Some(range) if range.start <= address && end <= range.end => Ok(Claim::Shared),
            Some(_) => Err(Refusal::TooWide.into()),
            None if self.program.unknown.iter().any(|range| range.contains(&address)) => {
                Ok(Claim::Unknown)
            }
            None if self.program.surroundings.contains(&address) => Ok(Claim::Beyond),
            None => Ok(Claim::None),
        }
    }

    fn write_global(&mut self, address: u64, bytes: u32) -> Result<(), Halt> {
        self.run.discovery = Some(Discovery::Written(address, bytes));
        Err(Halt::Left)
    }

    fn write_unknown(&mut self, address: u64) -> Result<(), Halt> {
        if self.program.surroundings.contains(&address) {
            return Ok(());
        }
        let location =
            self.program.memory.iter().position(|location| location.range().contains(&address));
        self.run.discovery = location.map(Discovery::Unknown);
        Err(Halt::Left)
    }

    fn load(&mut self, origin: Origin, touch: Touch) -> Result<(u64, usize), Halt> {
        let (location, shift) = self.locate(touch);
        let (own, seen) = self.path.seen[location];
        let mut options = self.stored.visible(location, self.number, own, seen[self.number]);
        options.retain(|&(word, _)| self.could_see(location, word));
        let (word, clock) = options[self.choose(options.len())];
        self.path.seen[location].1 = std::array::from_fn(|thread| seen[thread].max(clock[thread]));
        let event = self.add_access(origin, Kind::Load, touch, word)?;
        Ok(((word >> shift) & mask(8 * touch.bytes), event))
    }

    fn store(
        &mut self,
        origin: Origin,
        touch: Touch,
        value: Value,
        partner: Option<usize>,
    ) -> Result<usize, Halt> {
        let (location, shift) = self.locate(touch);
        let lanes = mask(8 * touch.bytes) << shift;
        let word =
            (self.program.memory[location].initial & !lanes) | ((value.bits << shift) & lanes);
        let store = self.add_access(origin, Kind::Store, touch, word)?;
        let events = &mut self.path.trace.events;
        (events[store].data, events[store].partner) = (value.from, partner);
        if let Some(load) = partner {
            events[load].partner = Some(store);
        }
        let (own, clock) = &mut self.path.seen[location];
        (*own, clock[self.number]) = (word, clock[self.number] + 1);
        let is_same = |store: &&Event| (store.location, store.value) == (location, word);
        let times = self.path.trace.stores().filter(is_same).count();
        self.run.stores.insert(Store { location, value: word, clock: *clock, times });
        Ok(store)
    }

    fn record(&mut self, origin: Origin, kind: Kind) -> Result<(), Halt> {
        self.add_event(origin, kind).map(drop)
    }
}
