//! Loads, stores and atomic updates, wherever they point.

use super::{
    Assumption, Claim, Fault, Halt, MAX_THREADS, Provenance, Reservation, Stepper, THREAD_BYTES,
    Touch, Value, World,
};
use crate::Unsupported;
use crate::image::Read;
use crate::isa::{Access, Alignment, Binary, Expr, Reg, mask, to_bytes};
use crate::memory_model::{Dependencies, Kind, Marks, Orders, StatusSource};

/// Each byte of the stack protector's word. Any value would do, so long as it stays the same.
const CANARY: u8 = 0x5a;

#[derive(Clone, Copy)]
enum Place {
    Shared,
    /// The thread's stack or variables.
    Own,
    Image(Read),
    /// Somewhere in a table.
    Anywhere,
}

impl<W: World> Stepper<'_, W> {
    fn place(&self, access: &Access, marks: Marks) -> Result<(Place, Touch), Halt> {
        let (machine, bytes) = (self.machine, access.bytes);
        let pointer = self.evaluate(&access.address);
        let address = pointer.bits & mask(machine.word_bits());
        let touch = Touch { address, bytes, marks, from: pointer.from };
        if pointer.known(machine.word_bits()).is_none() {
            return match pointer.provenance {
                Provenance::Garbage => Err(self.fault(Fault::GarbagePointer)),
                Provenance::Index => Ok((Place::Anywhere, touch)),
                Provenance::None => Err(self.refuse(Unsupported::UnknownAddress)),
            };
        }
        if machine.dependence.ignores_marks && marks.intersects(Marks::ACQUIRE | Marks::RELEASE) {
            return Err(self.refuse(Unsupported::Marks));
        }
        let must_align = match machine.code.architecture.alignment {
            Alignment::None => false,
            Alignment::Ordered => !marks.is_empty(),
            Alignment::All => true,
        };
        if must_align && !address.is_multiple_of(bytes.into()) {
            return Err(self.fault(Fault::Misaligned(bytes)));
        }
        let owner = address.checked_sub(machine.thread_memory(0)).map(|at| at / THREAD_BYTES);
        let place = match (self.world.claim(address, bytes)?, owner) {
            (Claim::Shared, _) => Place::Shared,
            (Claim::Unknown, _) => Place::Image(Read::Outside),
            (Claim::Beyond, _) => return Err(self.refuse(Unsupported::BeyondSubject)),
            (_, Some(owner)) if owner == self.thread.number as u64 => Place::Own,
            (_, Some(owner)) if owner < MAX_THREADS as u64 => {
                return Err(self.refuse(Unsupported::OtherThread));
            }
            _ => match machine.code.image.read(address, bytes.min(8)) {
                Read::Unmapped if machine.code.image.is_kernels(address) => {
                    Place::Image(Read::Outside)
                }
                Read::Unmapped => return Err(self.fault(Fault::WildPointer(address))),
                read => Place::Image(read),
            },
        };
        if bytes > 8 { Err(self.refuse(Unsupported::WideAccess)) } else { Ok((place, touch)) }
    }

    /// The value, and its event if other threads can tell.
    fn load_from(&mut self, place: Place, touch: Touch) -> Result<(Value, Option<usize>), Halt> {
        let Touch { address, bytes, .. } = touch;
        let (image, flags) = (self.machine.code.image, &self.machine.feature_flags);
        let any = Value::arbitrary(address).low(8 * bytes);
        let value = match place {
            Place::Shared => {
                let (bits, event) = self.world.load(self.origin(), touch)?;
                return Ok((Value::from(bits).depending(Dependencies::on(event)), Some(event)));
            }
            Place::Own => self.load_own(address, bytes),
            Place::Image(Read::Constant(pointer) | Read::Initial(pointer))
                if image.may_be_absent(pointer) && !self.world.is_present(pointer) =>
            {
                0.into()
            }
            Place::Image(Read::Constant(bits)) => bits.into(),
            Place::Image(_)
                if let Some(flag) = flags.iter().find(|flag| flag.contains(&address)) =>
            {
                self.world.assume(Assumption::Feature(flag.start));
                match flag.end - flag.start {
                    1 => Value::from(if self.world.is_present(address) { !0 } else { 0 })
                        .low(8 * bytes),
                    _ => any,
                }
            }
            Place::Image(Read::Initial(bits)) => {
                self.world.assume(Assumption::Global(address));
                let is_big_endian = image.header().is_big_endian;
                let initial = to_bytes(bits, bytes, is_big_endian);
                let byte = |at: u64| u64::from(initial[(at - address) as usize]).into();
                self.thread.locals.memory.load(address, bytes, is_big_endian, byte)
            }
            Place::Image(Read::Outside)
                if image.is_outside_symbol(address, "__stack_chk_guard") =>
            {
                Value::from(u64::from_ne_bytes([CANARY; 8])).low(8 * bytes)
            }
            Place::Image(Read::Outside | Read::Unmapped) | Place::Anywhere => any,
        };
        Ok((value, None))
    }

    pub(super) fn load_own(&mut self, address: u64, bytes: u32) -> Value {
        let (machine, world) = (self.machine, &mut *self.world);
        let (image, architecture) = (machine.code.image, machine.code.architecture);
        let (pointer, word) = (machine.thread_pointer(self.thread.number), architecture.word_bytes);
        let is_big_endian = image.header().is_big_endian;
        let initial = |at: u64| {
            let offset = at.wrapping_sub(pointer);
            let storage = &architecture.abi.thread_storage;
            if storage.canary.is_some_and(|start| offset.wrapping_sub(start as u64) < word.into()) {
                return u64::from(CANARY).into();
            }
            let mut inside = storage.self_pointers.iter().map(|start| offset.wrapping_sub(*start));
            if let Some(index) = inside.find(|&index| index < word.into()) {
                return u64::from(to_bytes(pointer, word, is_big_endian)[index as usize]).into();
            }
            image.read_thread_byte(offset).map_or(Value::arbitrary(at), |byte| {
                world.assume(Assumption::ThreadLocal(address.wrapping_sub(pointer)));
                u64::from(byte).into()
            })
        };
        self.thread.locals.memory.load(address, bytes, is_big_endian, initial)
    }

    /// Returns its event, if other threads can tell.
    fn store_to(
        &mut self,
        place: Place,
        touch: Touch,
        value: Value,
        partner: Option<usize>,
    ) -> Result<Option<usize>, Halt> {
        let Touch { address, bytes, .. } = touch;
        match place {
            Place::Shared if value.known(8 * bytes).is_none() => {
                self.world.write_unknown(address)?;
                return Err(self.refuse(Unsupported::UnknownStore));
            }
            Place::Shared => {
                return self.world.store(self.origin(), touch, value, partner).map(Some);
            }
            Place::Own => self.check_callers_frame(address, bytes, value)?,
            Place::Image(Read::Initial(_)) => self.world.write_global(address, bytes)?,
            Place::Image(Read::Constant(_)) => return Err(self.fault(Fault::ReadOnly)),
            // It may hold anything already.
            Place::Image(Read::Outside) => return Ok(None),
            Place::Image(_) | Place::Anywhere => {
                return Err(self.refuse(Unsupported::UnmodelledStore));
            }
        }
        self.thread.locals.memory.store(address, bytes, value);
        Ok(None)
    }

    fn atomic_place(&self, access: &Access, marks: Marks) -> Result<(Place, Touch), Halt> {
        match self.place(access, marks)? {
            (Place::Anywhere | Place::Image(Read::Outside), _) => {
                Err(self.refuse(Unsupported::UnmodelledAtomic))
            }
            found => Ok(found),
        }
    }

    pub(super) fn load(&mut self, access: &Access) -> Result<Value, Halt> {
        if !access.marks.contains(Marks::EXCLUSIVE) {
            let (place, touch) = self.place(access, access.marks)?;
            return Ok(self.load_from(place, touch)?.0);
        }
        let (place, touch) = self.atomic_place(access, access.marks)?;
        let (value, event) = self.load_from(place, touch)?;
        self.thread.reservation =
            Some(Reservation { address: touch.address, bytes: touch.bytes, event });
        Ok(value)
    }

    pub(super) fn store(&mut self, value: Value, access: &Access) -> Result<(), Halt> {
        let (place, touch) = self.place(access, access.marks)?;
        self.store_to(place, touch, value, None).map(drop)
    }

    /// Returns 1 if it failed, which in shared memory it always may.
    pub(super) fn store_conditional(
        &mut self,
        value: Value,
        access: &Access,
    ) -> Result<Value, Halt> {
        let (place, touch) = self.atomic_place(access, access.marks)?;
        let open = self.thread.reservation.take();
        let fits = |open: &Reservation| (open.address, open.bytes) == (touch.address, touch.bytes);
        // In a litmus test it just fails, as in herd7.
        if open.is_some_and(|open| !fits(&open)) && self.thread.call.is_some() {
            return Err(self.fault(Fault::OtherReservation));
        }
        match open.filter(fits) {
            Some(Reservation { event: load, .. })
                if load.is_none() || self.world.choose(2) == 0 =>
            {
                let store = self.store_to(place, touch, value, load)?;
                let source = match self.machine.dependence.status {
                    StatusSource::Nothing => None,
                    StatusSource::Load => load,
                    StatusSource::Store => store,
                };
                Ok(Value::from(0).depending(source.map_or(Dependencies::NONE, Dependencies::on)))
            }
            _ => self.world.record(self.origin(), Kind::FailedStore).map(|()| 1.into()),
        }
    }

    pub(super) fn update(
        &mut self,
        old: Reg,
        new: &Expr,
        expected: Option<&Expr>,
        access: &Access,
    ) -> Result<(), Halt> {
        let (place, touch) = self.atomic_place(access, access.marks | Marks::ATOMIC)?;
        let (loaded, load) = self.load_from(place, touch)?;
        if load.is_none() && self.machine.dependence.private_update_fences {
            self.world.record(self.origin(), Kind::Fence(Orders::all()))?;
        }
        self.set(old, loaded);
        let mut stored = self.evaluate(new);
        if let Some(expected) = expected.map(|expected| self.evaluate(expected)) {
            // A byte is swapped within its word, and in a thread's own memory the rest of that may
            // never have been set. Those bits are then expected as they were just read.
            let is_copy = load.is_none() && expected.is_copy_of(loaded, 64);
            let is_equal =
                expected.binary(Binary::Equal, loaded).is_true().or(is_copy.then_some(true));
            let is_equal = is_equal.ok_or_else(|| self.refuse(Unsupported::UnknownCompare))?;
            let mismatch = Value::from(u64::from(!is_equal));
            self.set(Reg::MISMATCH, mismatch.depending(loaded.from | expected.from));
            if !is_equal {
                return Ok(());
            }
            // The result is known without waiting for the load, and the store waits for the compare.
            self.set(old, Value { from: loaded.from.only_picked(), ..loaded });
            stored = stored.depending(expected.from.only_picked());
        }
        self.store_to(place, touch, stored, load).map(drop)
    }
}
