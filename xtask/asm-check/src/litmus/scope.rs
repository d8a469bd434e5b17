//! What the names in the initial state and the conditions mean, and what each starts as.

use super::assemble::address_at;
use super::ending::{Comparison, Operand};
use super::registers::{Named, Register, Registers};
use super::state::{DEFAULT_BITS, Declaration, Place, Value};
use crate::isa::mask;

const MAX_LOCATIONS: usize = 64;

/// A register or a location, as the initial state declares it.
#[derive(Clone, Copy, Default)]
pub struct Variable {
    bits: Option<u32>,
    value: Option<u64>,
    /// How many elements it has, if it is an array.
    length: Option<u64>,
}

#[derive(Default)]
pub struct Memory(pub Vec<(String, Variable)>);

pub struct Scope<'a> {
    pub registers: Registers<'a>,
    pub memory: Memory,
    /// By thread, the registers that the initial state or a condition names.
    pub mentioned: Vec<Vec<(Register, Variable)>>,
    /// By thread, those that a condition names. Their last values are its results.
    pub observed: Vec<Vec<Register>>,
}

/// A comparison of the low `bits` of two terms.
pub struct Equality {
    pub terms: [Term; 2],
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub enum Term {
    Constant(u64),
    /// A thread, and which of its results.
    Register(usize, usize),
    Memory(usize),
}

impl Variable {
    fn bits(self) -> u32 {
        self.bits.unwrap_or(DEFAULT_BITS)
    }

    /// As in herd7, a register starts with the whole number: its type shows only in a condition.
    pub fn in_register(self) -> u64 {
        self.value.unwrap_or(0)
    }

    /// At least 8, since herd7 lets a 64-bit access use an `int`.
    pub fn bytes(self) -> u64 {
        (self.length.unwrap_or(1) * u64::from(self.bits() / 8)).max(8)
    }

    pub fn in_memory(self) -> u64 {
        self.in_register() & mask(self.bits())
    }

    fn declare(&mut self, bits: Option<u32>, value: Option<u64>) -> Result<(), String> {
        if self.bits.and(bits).is_some() || self.value.and(value).is_some() {
            return Err("this has its type or its value already".to_owned());
        }
        *self = Self { bits: self.bits.or(bits), value: self.value.or(value), ..*self };
        Ok(())
    }
}

impl Memory {
    fn index(&mut self, name: &str) -> Result<usize, String> {
        if let Some(index) = self.0.iter().position(|(own, _)| own == name) {
            return Ok(index);
        }
        if self.0.len() == MAX_LOCATIONS {
            return Err(format!("there are more than {MAX_LOCATIONS} locations"));
        }
        self.0.push((name.to_owned(), Variable::default()));
        Ok(self.0.len() - 1)
    }

    pub fn address(&mut self, name: &str) -> Result<u64, String> {
        self.index(name).map(address_at)
    }

    fn evaluate(&mut self, value: Value) -> Result<u64, String> {
        match value {
            Value::Number(number) => Ok(number),
            Value::AddressOf(name) => self.address(name),
        }
    }
}

impl<'a> Scope<'a> {
    pub fn new(registers: Registers<'a>, threads: usize) -> Self {
        Self {
            registers,
            memory: Memory::default(),
            mentioned: vec![Vec::new(); threads],
            observed: vec![Vec::new(); threads],
        }
    }

    pub fn declare(&mut self, declared: &Declaration) -> Result<(), String> {
        let is_address = matches!(declared.value, Some(Value::AddressOf(_)));
        let value = declared.value.map(|value| self.memory.evaluate(value)).transpose()?;
        let named = match declared.place {
            Place::Register(thread, name) => vec![self.registers.real(thread, name)?],
            Place::Symbolic(thread, name) => self.registers.for_symbolic(thread, name)?,
            Place::Memory(name) => {
                let index = self.memory.index(name)?;
                let variable = &mut self.memory.0[index].1;
                variable.declare(declared.bits, value)?;
                variable.length = variable.length.or(declared.length);
                if is_address && variable.bits() < DEFAULT_BITS {
                    return Err(format!("`{name}` is too narrow for an address"));
                }
                return Ok(());
            }
        };
        for Named { thread, register, bits } in named {
            if let Some(register) = register {
                let position = self.mention(thread, register);
                let variable = &mut self.mentioned[thread][position].1;
                variable.declare(declared.bits, value.map(|value| value & mask(bits)))?;
            } else if value.is_some_and(|value| value != 0) {
                return Err("this register is always 0".to_owned());
            }
        }
        Ok(())
    }

    /// As in herd7, a number is compared in the type of what it is compared with, and nothing
    /// else is cut.
    pub fn equality(&mut self, comparison: &Comparison) -> Result<Equality, String> {
        let (left, type_bits, width) = self.term(comparison.left)?;
        let (right, bits) = match comparison.right {
            Operand::Value(Value::Number(number)) => (Term::Constant(number), type_bits),
            Operand::Value(address) => (Term::Constant(self.memory.evaluate(address)?), 64),
            Operand::ContentOf(place) => self.term(place).map(|(term, _, width)| (term, width))?,
        };
        Ok(Equality { terms: [left, right], bits: bits.min(width) })
    }

    /// With the bits of its type, and those that the name covers.
    fn term(&mut self, place: Place) -> Result<(Term, u32, u32), String> {
        let Named { thread, register, bits } = match place {
            Place::Register(thread, name) => self.registers.real(thread, name)?,
            Place::Symbolic(thread, name) => match self.registers.for_symbolic(thread, name)?[..] {
                [only] => only,
                _ => return Err(format!("`%{name}` is in more than one thread")),
            },
            Place::Memory(name) => {
                let index = self.memory.index(name)?;
                return Ok((Term::Memory(index), self.memory.0[index].1.bits(), 64));
            }
        };
        let Some(register) = register else { return Ok((Term::Constant(0), DEFAULT_BITS, bits)) };
        let position = self.mention(thread, register);
        let variable = self.mentioned[thread][position].1;
        let observed = &mut self.observed[thread];
        if !observed.contains(&register) {
            observed.push(register);
        }
        let result = observed.iter().take_while(|&&other| other != register).count();
        Ok((Term::Register(thread, result), variable.bits(), bits))
    }

    fn mention(&mut self, thread: usize, register: Register) -> usize {
        let mentioned = &mut self.mentioned[thread];
        mentioned.iter().position(|(own, _)| *own == register).unwrap_or_else(|| {
            mentioned.push((register, Variable::default()));
            mentioned.len() - 1
        })
    }
}
