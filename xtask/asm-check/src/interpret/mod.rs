//! Steps one thread through an image. It knows the calling convention, the kernel and a few library
//! calls. What other threads can see, it leaves to a `World`.

mod access;
mod atomic_calls;
mod convention;
mod fault;
mod futex;
mod glibc;
mod ground;
mod heap;
mod library;
mod locals;
mod private;
mod step;
mod threads;
mod value;
mod wfe;
mod world;

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

pub(crate) use self::convention::ResultType;
pub use self::fault::Fault;
pub(crate) use self::futex::{AWAKE, QUEUEING};
pub(crate) use self::glibc::is_fatal_in_glibc;
pub(crate) use self::ground::{Ground, Hidden, Neighbours, Object, Region};
pub(crate) use self::heap::block_of;
use self::library::may_return;
pub(crate) use self::library::{feature_variables, is_known};
use self::locals::{Latch, Registers};
pub(crate) use self::locals::{Local, Locals, Stack};
pub(crate) use self::private::{Private, lane_shift};
pub(crate) use self::step::Moved;
pub(crate) use self::threads::Deed;
pub(crate) use self::value::{Provenance, Traits, Value};
pub(crate) use self::world::{Luck, Moment, Need, Origin, Passage, Slot, Touch, Wait, World};
use crate::image::{Code, Pc, Settled, Survey, Sweep};
use crate::isa::Reg;
use crate::memory_model::{Dependence, Dependencies};
use crate::{Quote, Refusal};

/// Why code gives no result.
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
    /// It ended the whole program, with success.
    Exited,
    /// The world has a question to answer first.
    Paused,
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
    single_threaded: Option<u64>,
    thread_fields: Vec<(u64, glibc::ThreadField)>,
    /// As a caller leaves them.
    callers_registers: OnceCell<Registers>,
}

/// What a verdict takes for granted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Assumption {
    /// A function was not followed, and gave no ordering.
    Opaque(String),
    /// A function at which the thread is left.
    SlowPath(String),
    /// A function that is in no file kept its contract.
    Contract(String),
    /// A writable global started as the file has it.
    Global(u64),
    /// A global says what the CPU has, and was tried both ways.
    Feature(u64),
    /// A thread's own variable, at this offset from its thread pointer, started as the file has it.
    ThreadLocal(u64),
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
    /// Just after its last `dsb`.
    completed: Slot,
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

/// A walk of all that may run, whatever the globals hold.
pub(crate) fn survey<'a>(code: &'a Code<'a>) -> Survey<'a> {
    Survey {
        code,
        returns: may_return,
        follows_calls: true,
        sweep: Sweep::JumpTables,
        assumed: &|_, _| None,
        settled: &|_| Settled::default(),
    }
}

impl<'a> Machine<'a> {
    pub fn new(code: Code<'a>, dependence: Dependence, mut feature_flags: Vec<Range<u64>>) -> Self {
        let single_threaded = glibc::single_threaded(code.image);
        // It chooses between two ways to lock, as such a flag does.
        feature_flags.retain(|flag| Some(flag.start) != single_threaded);
        Self {
            single_threaded,
            thread_fields: glibc::thread_fields(&code),
            callers_registers: OnceCell::new(),
            code,
            dependence,
            feature_flags,
        }
    }

    /// The same machine, running `code`.
    pub fn with(&self, code: Code<'a>) -> Self {
        Self {
            code,
            feature_flags: self.feature_flags.clone(),
            thread_fields: self.thread_fields.clone(),
            callers_registers: OnceCell::new(),
            ..*self
        }
    }

    fn word_bits(&self) -> u32 {
        8 * self.code.architecture.word_bytes
    }

    fn registers(&self, value: Value) -> Registers {
        Registers::filled(self.code.architecture.register_slots(), value)
    }
}

impl Thread {
    pub fn new(machine: &Machine, number: usize) -> Self {
        let (registers, memory) = (machine.registers(Value::UNKNOWN), Private::default());
        Self {
            number,
            locals: Locals { registers, memory },
            next: None,
            control: Dependencies::NONE,
            delayed: None,
            completed: Slot::default(),
            call: None,
            departure: None,
        }
    }

    /// Runs from `start` with no calling convention. Other registers start at 0.
    pub fn start_at(&mut self, machine: &Machine, start: Pc, registers: &[(Reg, u64)]) {
        self.locals.registers = machine.registers(0.into());
        registers.iter().for_each(|&(register, value)| self.set(register, value.into()));
        self.next = Some(start);
    }

    /// The same for two threads that stand at one instruction, and know the same.
    pub fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one((self.number, self.next, &self.locals))
    }

    pub fn is_in_delay_slot(&self) -> bool {
        self.delayed.is_some()
    }

    pub fn stack(&self, machine: &Machine) -> Stack {
        let pointer = self.get(machine.code.architecture.abi.stack_pointer).bits;
        Stack { range: machine.stack(self.number), pointer, own: machine.own_memory(self.number) }
    }

    pub fn get(&self, register: Reg) -> Value {
        self.locals.registers.get(register.slot())
    }

    fn set(&mut self, register: Reg, value: Value) {
        self.locals.registers.set(register.slot(), value);
    }
}
