//! A thread's registers and its own memory, which are cheap to copy and to compare.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::{Private, Value};
use crate::memory_model::Dependencies;

const CHUNK: usize = 8;

/// State of the CPU that no instruction names.
#[derive(Clone, Copy)]
pub enum Latch {
    /// The address of the open load-linked, or 0.
    ReservedAddress,
    ReservedBytes,
    ReservedValue,
    /// The event flag, as far as the thread has set it itself.
    Event,
}

const LATCHES: usize = Latch::Event as usize + 1;

/// A copy shares each chunk until one of the two writes to it.
#[derive(Clone)]
pub struct Registers(Vec<Arc<[Value; CHUNK]>>);

impl Registers {
    pub fn filled(slots: usize, value: Value) -> Self {
        let chunk = Arc::new([value; CHUNK]);
        let mut registers = Self(vec![chunk; (LATCHES + slots).div_ceil(CHUNK)]);
        (0..LATCHES).for_each(|index| registers.set_at(index, 0.into()));
        registers
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().flat_map(|chunk| chunk.iter())
    }

    fn at(&self, index: usize) -> Value {
        self.0[index / CHUNK][index % CHUNK]
    }

    fn set_at(&mut self, index: usize, value: Value) {
        // Each call that is not followed destroys the same registers in the same way.
        if self.at(index) != value {
            Arc::make_mut(&mut self.0[index / CHUNK])[index % CHUNK] = value;
        }
    }

    pub fn get(&self, slot: usize) -> Value {
        self.at(LATCHES + slot)
    }

    pub fn set(&mut self, slot: usize, value: Value) {
        self.set_at(LATCHES + slot, value);
    }

    pub fn latch(&self, latch: Latch) -> Value {
        self.at(latch as usize)
    }

    pub fn set_latch(&mut self, latch: Latch, value: Value) {
        self.set_at(latch as usize, value);
    }
}

/// One place where a thread keeps a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Local {
    Register(usize),
    /// From the stack pointer, and its bytes.
    Stack(u64, u32),
    /// From the start of the thread's own memory, and so the same for every thread.
    Variable(u64, u32),
    /// By address.
    Memory(u64, u32),
    /// What a wait returns.
    Status,
}

#[derive(Clone)]
pub struct Locals {
    pub registers: Registers,
    pub memory: Private,
}

/// Where a thread's stack is.
#[derive(Clone)]
pub struct Stack {
    pub range: Range<u64>,
    pub pointer: u64,
    /// With the thread's variables.
    pub own: Range<u64>,
}

impl Stack {
    fn local(&self, place: &Range<u64>) -> Local {
        let bytes = (place.end - place.start) as u32;
        match self.range.contains(&place.start) {
            true => Local::Stack(place.start.wrapping_sub(self.pointer), bytes),
            false if self.own.contains(&place.start) => {
                Local::Variable(place.start - self.own.start, bytes)
            }
            false => Local::Memory(place.start, bytes),
        }
    }
}

/// Only what is known counts.
impl Hash for Locals {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.registers.values().for_each(|value| value.knowledge().hash(hasher));
        self.memory.hash(hasher);
    }
}

impl Locals {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.registers.values().chain(self.memory.stores().map(|(_, value)| value))
    }

    /// Those of each place that has any.
    pub fn dependencies(&self, stack: &Stack) -> impl Iterator<Item = (Local, Dependencies)> {
        let registers = self.registers.values().enumerate();
        let registers = registers.map(|(index, value)| (Local::Register(index), value.from));
        let memory = self.memory.stores().map(|(place, value)| (stack.local(place), value.from));
        registers.chain(memory).filter(|(_, from)| from.picked != 0)
    }

    pub fn set(&mut self, local: Local, stack: &Stack, value: Value) {
        match local {
            Local::Register(index) => self.registers.set_at(index, value),
            Local::Stack(offset, bytes) => {
                self.memory.store(stack.pointer.wrapping_add(offset), bytes, value)
            }
            Local::Variable(offset, bytes) => {
                self.memory.store(stack.own.start + offset, bytes, value)
            }
            Local::Status => {}
            Local::Memory(address, bytes) => self.memory.store(address, bytes, value),
        }
    }

    /// Each place that is not just as it was, with what it held and holds. Memory that has not
    /// been stored to counts as unknown.
    pub fn changes(&self, earlier: &Self, stack: &Stack) -> Vec<(Local, Value, Value)> {
        let chunks = earlier.registers.0.iter().zip(&self.registers.0).enumerate();
        let written = chunks.filter(|(_, (before, now))| !Arc::ptr_eq(before, now));
        let registers = written.flat_map(|(chunk, (before, now))| {
            (0..CHUNK).map(move |at| (Local::Register(chunk * CHUNK + at), before[at], now[at]))
        });
        let memory = self
            .memory
            .changes(&earlier.memory)
            .map(|(place, before, now)| (stack.local(&place), before, now));
        registers.filter(|(_, before, now)| before != now).chain(memory).collect()
    }
}
