//! Steps one thread through an image. It knows the calling convention, the kernel and a few library
//! calls. What other threads can see, it leaves to a `World`.

mod access;
mod alone;
mod atomic_calls;
mod convention;
mod fault;
mod library;
mod private;
mod step;
mod value;

use std::ops::Range;

pub use self::alone::call;
pub(crate) use self::convention::ResultType;
pub use self::fault::Fault;
pub(crate) use self::library::{feature_variables, is_known, may_return};
use self::private::Private;
pub(crate) use self::private::lane_shift;
pub(crate) use self::step::Moved;
use self::value::Provenance;
pub(crate) use self::value::Value;
use crate::image::{Code, Pc};
use crate::isa::Reg;
use crate::memory_model::{Dependence, Dependencies, Kind, Marks};
use crate::{Quote, Refusal};

pub(crate) const MAX_THREADS: usize = 8;
/// Each thread's own memory: a stack below the first quarter, and its variables around the middle.
const THREAD_BYTES: u64 = 0x100_0000;

/// Why [`call`] gives no result.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// The code is wrong.
    #[error("{0}: {1}")]
    Fault(Fault, Quote),
    /// It cannot be followed.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Why a thread goes no further.
#[derive(Debug)]
pub(crate) enum Halt {
    /// It went where it is not followed.
    Left,
    Fault(Fault, Pc),
    Refused(Refusal),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Code, and what is the same for every thread that runs it.
pub(crate) struct Machine<'a> {
    pub code: Code<'a>,
    pub dependence: Dependence,
    /// Globals that say what the CPU has, and so may hold anything.
    pub feature_flags: Vec<Range<u64>>,
}

/// What a verdict takes for granted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Assumption {
    /// A function was not followed, and gave no ordering.
    Opaque(String),
    /// A function that is in no file kept its contract.
    Contract(String),
    /// A writable global started as the file has it.
    Global(u64),
    /// A global says what the CPU has, and was tried both ways.
    Feature(u64),
    /// A thread's own variable, at this offset from its thread pointer, started as the file has it.
    ThreadLocal(u64),
}

/// An access to shared memory.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub address: u64,
    pub bytes: u32,
    pub marks: Marks,
    /// What the address was computed from.
    pub from: Dependencies,
}

/// Where an event comes from, and which branches led to it.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// None for a client's own step.
    pub site: Option<Pc>,
    pub control: Dependencies,
}

/// Whose some memory is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    /// The world's, so each access is an event.
    Shared,
    /// It is near what the world models, but not a part of that.
    Beyond,
    /// A global that is given unknown values, and so may hold anything.
    Unknown,
    None,
}

/// What lies outside one thread. Events are numbered from 0, in the thread's order.
pub(crate) trait World {
    /// One of `count` options, each of which will be tried.
    fn choose(&mut self, count: usize) -> usize;
    /// Whether a symbol or CPU feature is there. The answer for one address never changes.
    fn is_present(&mut self, address: u64) -> bool;
    /// A branch went one way on a value that is not known.
    fn note_guess(&mut self, site: Pc) -> Result<(), Halt>;
    fn assume(&mut self, assumption: Assumption);
    fn claim(&self, address: u64, bytes: u32) -> Result<Claim, Halt>;
    /// The thread is about to store to a global that is not shared. If this returns, it keeps that
    /// global to itself.
    fn write_global(&mut self, address: u64, bytes: u32) -> Result<(), Halt>;
    /// It is about to store an unknown value to shared memory. That is refused if this returns.
    fn write_unknown(&mut self, address: u64) -> Result<(), Halt>;
    /// The value, and the event.
    fn load(&mut self, origin: Origin, touch: Touch) -> Result<(u64, usize), Halt>;
    /// `partner` is the load of the same atomic update.
    fn store(
        &mut self,
        origin: Origin,
        touch: Touch,
        value: Value,
        partner: Option<usize>,
    ) -> Result<usize, Halt>;
    /// An event that is no access.
    fn record(&mut self, origin: Origin, kind: Kind) -> Result<(), Halt>;
}

/// What a thread can count with.
#[derive(Clone)]
pub(crate) struct Locals {
    registers: Vec<Value>,
    memory: Private,
}

impl Locals {
    /// Makes unknown whatever has changed by itself since `earlier`.
    pub fn forget_counters(&mut self, earlier: &Self) {
        for (value, before) in self.registers.iter_mut().zip(&earlier.registers) {
            value.forget_if_counting(*before);
        }
        self.memory.forget_counters(&earlier.memory);
    }
}

/// The load-linked that is open.
#[derive(Clone, Copy)]
struct Reservation {
    address: u64,
    bytes: u32,
    /// None in the thread's own memory.
    event: Option<usize>,
}

/// A jump that has been decided, and may wait for its delay slot.
#[derive(Clone, Copy)]
struct Jump {
    site: Pc,
    to: Value,
    is_call: bool,
}

#[derive(Clone)]
pub(crate) struct Thread {
    number: usize,
    pub locals: Locals,
    /// The next instruction, while it is running code.
    pub next: Option<Pc>,
    /// What the branches so far depended on.
    pub control: Dependencies,
    delayed: Option<Jump>,
    reservation: Option<Reservation>,
    /// The client's call that it is in.
    call: Option<convention::Call>,
    /// The last jump that it made in one of the file's own functions, and not in a stub.
    departure: Option<Pc>,
}

/// A thread, for the length of one instruction.
struct Stepper<'a, W> {
    thread: &'a mut Thread,
    machine: &'a Machine<'a>,
    world: &'a mut W,
    site: Pc,
    /// What the instruction's own condition depended on.
    condition: Dependencies,
}

impl Machine<'_> {
    fn word_bits(&self) -> u32 {
        8 * self.code.architecture.word_bytes
    }

    /// Where memory starts that is in no file. On a 64-bit machine it needs the whole width.
    pub fn client_memory(&self) -> u64 {
        if self.word_bits() == 64 { 0x7f12_6010_0000 } else { 0x6010_0000 }
    }

    fn thread_memory(&self, thread: usize) -> u64 {
        self.client_memory() + 0x0ff0_0000 + thread as u64 * THREAD_BYTES
    }

    fn stack_top(&self, thread: usize) -> u64 {
        self.thread_memory(thread) + THREAD_BYTES / 4
    }

    fn thread_pointer(&self, thread: usize) -> u64 {
        self.thread_memory(thread) + THREAD_BYTES / 2
    }
}

impl Thread {
    pub fn new(machine: &Machine, number: usize) -> Self {
        let registers = vec![Value::UNKNOWN; machine.code.architecture.register_slots()];
        Self {
            number,
            locals: Locals { registers, memory: Private::default() },
            next: None,
            control: Dependencies::NONE,
            delayed: None,
            reservation: None,
            call: None,
            departure: None,
        }
    }

    /// Runs from `start` with no calling convention. Other registers start at 0.
    pub fn start_at(&mut self, start: Pc, registers: &[(Reg, u64)]) {
        self.locals.registers.fill(0.into());
        registers.iter().for_each(|&(register, value)| self.set(register, value.into()));
        self.next = Some(start);
    }

    pub fn get(&self, register: Reg) -> Value {
        self.locals.registers[register.slot()]
    }

    fn set(&mut self, register: Reg, value: Value) {
        self.locals.registers[register.slot()] = value;
    }
}
