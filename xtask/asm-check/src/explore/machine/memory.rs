//! Loads, stores and atomic updates.

use super::{Machine, Stop};
use crate::Refusal;
use crate::explore::stack::{Stack, lane_shift};
use crate::explore::stored::Store;
use crate::explore::value::{Dependencies, Value};
use crate::explore::{Kind, SHARED_START};
use crate::memory_model::StatusSource;
use crate::ops::{Access, Expr, Marks, Orders, Reg, mask};

enum Place {
    Shared(Part),
    Stack(u64),
    /// A global, or a table of the linker's.
    Elsewhere,
}

/// Some or all of a shared location.
#[derive(Clone, Copy)]
struct Part {
    location: usize,
    bits: u32,
    shift: u64,
    address: Value,
}

impl Machine<'_> {
    fn place(&self, access: &Access) -> Result<Place, Stop> {
        let value = self.evaluate(&access.address);
        let Some(address) = value.known(8 * self.code.architecture.word_bytes) else {
            return Ok(Place::Elsewhere);
        };
        let offset_in = |(index, location): (usize, &crate::explore::Location)| {
            let offset = address
                .checked_sub(location.address)
                .filter(|&offset| offset < location.bytes.into())?;
            Some((index, location.bytes, offset))
        };
        match self.program.memory.iter().enumerate().find_map(offset_in) {
            Some((_, size, offset)) if offset + u64::from(access.bytes) > size.into() => {
                Err(Refusal::TooWide.into())
            }
            Some((location, size, offset)) => {
                let shift = lane_shift(offset, access.bytes, size, self.program.is_big_endian);
                Ok(Place::Shared(Part { location, bits: 8 * access.bytes, shift, address: value }))
            }
            None if Stack::contains(address) => Ok(Place::Stack(address)),
            None if (SHARED_START..2 * SHARED_START).contains(&address) => {
                Err(self.refuse("an access beyond the bytes that are modelled"))
            }
            None => Ok(Place::Elsewhere),
        }
    }

    fn shared_place(&self, access: &Access) -> Result<Part, Stop> {
        match self.place(access)? {
            Place::Shared(part) => Ok(part),
            _ => Err(self.refuse("an atomic access to memory that is not modelled")),
        }
    }

    pub(super) fn load(&mut self, access: &Access) -> Result<Value, Stop> {
        if access.marks.contains(Marks::EXCLUSIVE) {
            let part = self.shared_place(access)?;
            let (value, event) = self.load_shared(part, access.marks)?;
            self.state.reservation = Some((part.address.bits, event));
            return Ok(value);
        }
        Ok(match self.place(access)? {
            Place::Shared(part) => self.load_shared(part, access.marks)?.0,
            Place::Stack(address) => {
                self.state.stack.load(address, access.bytes, self.program.is_big_endian)
            }
            Place::Elsewhere => Value { unknown: mask(8 * access.bytes), ..Value::UNKNOWN },
        })
    }

    pub(super) fn store(&mut self, value: Value, access: &Access) -> Result<(), Stop> {
        match self.place(access)? {
            Place::Shared(part) => drop(self.store_shared(part, value, access.marks, None)?),
            Place::Stack(address) => self.state.stack.store(address, access.bytes, value),
            Place::Elsewhere => return Err(self.refuse("a store to memory that is not modelled")),
        }
        Ok(())
    }

    /// It may always fail. Returns 1 if it did.
    pub(super) fn store_conditional(
        &mut self,
        value: Value,
        access: &Access,
    ) -> Result<Value, Stop> {
        let part = self.shared_place(access)?;
        match self.state.reservation.take() {
            Some((address, load)) if address == part.address.bits && self.choose(2) == 0 => {
                let store = self.store_shared(part, value, access.marks, Some(load))?;
                Ok(Value::from(0).depending(match self.code.dependence.status {
                    StatusSource::Nothing => Dependencies::default(),
                    StatusSource::Load => Dependencies::on(load),
                    StatusSource::Store => Dependencies::on(store),
                }))
            }
            _ => self.record(Kind::FailedStore).map(|_| 1.into()),
        }
    }

    pub(super) fn update(
        &mut self,
        old: Reg,
        new: &Expr,
        expected: Option<&Expr>,
        access: &Access,
    ) -> Result<(), Stop> {
        if let (Place::Stack(_), None, true) =
            (self.place(access)?, expected, self.code.dependence.private_update_fences)
        {
            let value = self.load(access)?;
            self.set(old, value);
            self.store(self.evaluate(new), access)?;
            return self.record(Kind::Fence(Orders::all())).map(drop);
        }
        let (part, marks) = (self.shared_place(access)?, access.marks | Marks::ATOMIC);
        let (loaded, load) = self.load_shared(part, marks)?;
        self.set(old, loaded);
        let mut stored = self.evaluate(new);
        if let Some(expected) = expected.map(|expected| self.evaluate(expected)) {
            if expected
                .known(64)
                .ok_or_else(|| self.refuse("a compare with a value that is not known"))?
                != loaded.bits
            {
                return Ok(());
            }
            // The result is known without waiting for the load, and the store waits for the compare.
            self.set(old, Value { from: loaded.from.only_picked(), ..loaded });
            stored = stored.depending(expected.from.only_picked());
        }
        self.store_shared(part, stored, marks, Some(load)).map(drop)
    }

    fn record_access(
        &mut self,
        kind: Kind,
        part: Part,
        word: u64,
        marks: Marks,
    ) -> Result<usize, Stop> {
        let number = self.record(kind)?;
        let event = &mut self.state.trace.events[number];
        (event.location, event.value, event.marks) = (part.location, word, marks);
        (event.lanes, event.address) = (mask(part.bits) << part.shift, part.address.from);
        Ok(number)
    }

    /// Each change that a thread sees takes a new store by another, and those run out.
    fn could_see(&self, location: usize, value: u64) -> bool {
        let (mut last, mut changes) = (self.program.memory[location].initial, 0);
        for event in
            self.state.trace.events.iter().filter(|e| e.is_access() && e.location == location)
        {
            changes += usize::from(event.is_load() && event.value == value && last != value);
            last = event.value;
        }
        last == value || changes < self.stored.times(location, self.thread, value)
    }

    fn load_shared(&mut self, part: Part, marks: Marks) -> Result<(Value, usize), Stop> {
        let (own, seen) = self.state.seen[part.location];
        let mut options = self.stored.visible(part.location, self.thread, own, seen[self.thread]);
        options.retain(|&(word, _)| self.could_see(part.location, word));
        let (word, clock) = options[self.choose(options.len())];
        self.state.seen[part.location].1 =
            std::array::from_fn(|thread| seen[thread].max(clock[thread]));
        let event = self.record_access(Kind::Load, part, word, marks)?;
        Ok((
            Value::from((word >> part.shift) & mask(part.bits)).depending(Dependencies::on(event)),
            event,
        ))
    }

    fn store_shared(
        &mut self,
        part: Part,
        value: Value,
        marks: Marks,
        partner: Option<usize>,
    ) -> Result<usize, Stop> {
        let bits = value
            .known(part.bits)
            .ok_or_else(|| self.refuse("a store of a value that is not known"))?;
        let rest = self.program.memory[part.location].initial & !(mask(part.bits) << part.shift);
        let word = rest | (bits << part.shift);
        let store = self.record_access(Kind::Store, part, word, marks)?;
        let events = &mut self.state.trace.events;
        (events[store].data, events[store].partner) = (value.from, partner);
        if let Some(load) = partner {
            events[load].partner = Some(store);
        }
        let (own, clock) = &mut self.state.seen[part.location];
        (*own, clock[self.thread]) = (word, clock[self.thread] + 1);
        let (location, stores) = (part.location, self.state.trace.stores());
        let times =
            stores.filter(|store| (store.location, store.value) == (location, word)).count();
        self.run.stores.insert(Store { location, value: word, clock: *clock, times });
        Ok(store)
    }
}
