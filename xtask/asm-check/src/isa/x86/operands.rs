//! Operands, and how an instruction reads and writes them. Intel SDM, volume 1, section 3.7.

use super::registers::{self, General, SP, THREAD_POINTER};
use crate::isa::operands::{number, offset_and_base};
use crate::isa::{Access, Decoded, Expr, Parts, Reg, T};

#[derive(Clone, PartialEq, Eq)]
pub enum Operand {
    Register(General),
    /// Its low and high halves.
    Vector([Reg; 2]),
    Immediate(i64),
    Memory(Expr),
}

impl Operand {
    pub fn parse(text: &str, parts: &Parts) -> Option<Self> {
        if text.starts_with('$') {
            return number(text).map(Self::Immediate);
        }
        if let Some((segment, rest)) = text.split_once(':') {
            let offset = effective_address(rest, parts)?;
            return match (segment, parts.bits) {
                ("%fs", 64) | ("%gs", 32) => Some(Self::Memory(THREAD_POINTER.get() + offset)),
                ("%ds" | "%es" | "%ss", _) => Some(Self::Memory(offset)),
                _ => None,
            };
        }
        match text.strip_prefix('%') {
            Some(name) => General::named(name)
                .map(Self::Register)
                .or_else(|| registers::vector(name).map(Self::Vector)),
            None => effective_address(text, parts).map(Self::Memory),
        }
    }

    pub fn all(parts: &Parts) -> Option<Vec<Self>> {
        parts.operands.iter().map(|text| Self::parse(text, parts)).collect()
    }

    pub fn register_bits(&self) -> Option<u32> {
        if let Self::Register(register) = self { Some(register.bits) } else { None }
    }
}

/// `offset(base,index,scale)`, cut to the size of its registers.
pub fn effective_address(text: &str, parts: &Parts) -> Option<Expr> {
    let (offset, inner) = offset_and_base(text).or_else(|| Some((number(text)?, "")))?;
    let next = Expr::Const(parts.instruction.end());
    let (mut pieces, mut address_bits) = (inner.split(',').map(str::trim), parts.bits);
    let mut term = || {
        let (value, bits) = match pieces.next() {
            None | Some("" | "%riz") => return Some(None),
            Some("%eiz") => (0.into(), 32),
            Some("%rip") => (next.clone(), 64),
            Some("%eip") => (next.clone(), 32),
            Some(text) => match General::named(text.trim_start_matches('%')) {
                Some(named) => (named.register.get(), named.bits),
                None => (number(text)?.into(), 64),
            },
        };
        address_bits = address_bits.min(bits);
        Some(Some(value))
    };
    let (base, index, scale) = (term()?, term()?, term()?);
    let indexed = index.map(|index| index * scale.unwrap_or(1.into()));
    let sum =
        [base, indexed].into_iter().flatten().fold(Expr::from(offset), |sum, term| term + sum);
    Some(if address_bits < parts.bits { sum.low(address_bits) } else { sum })
}

/// One instruction's operations, at its operand size. Loads go through `T[0]`.
pub struct Sized<'a> {
    pub out: &'a mut Decoded,
    pub bits: u32,
    pub word_bits: u32,
    pub is_locked: bool,
}

impl<'a> Sized<'a> {
    /// At the word size, and not locked.
    pub fn new(parts: &Parts, out: &'a mut Decoded) -> Self {
        Self { out, bits: parts.bits, word_bits: parts.bits, is_locked: false }
    }

    fn access(&self, address: impl Into<Expr>) -> Access {
        Access::plain(address, self.bits / 8)
    }

    pub fn read(&mut self, operand: &Operand) -> Expr {
        match operand {
            Operand::Register(register) => register.get(),
            Operand::Vector([low, _]) => low.get().low(self.bits),
            Operand::Immediate(number) => Expr::from(*number).low(self.bits),
            Operand::Memory(address) => self.out.load(self.access(address.clone())),
        }
    }

    /// Reads an operand into `T[1]`, before the instruction changes it.
    pub fn keep(&mut self, operand: &Operand) -> Expr {
        let value = self.read(operand);
        self.out.set(T[1], value);
        T[1].get()
    }

    pub fn write(&mut self, operand: &Operand, value: Expr) -> Option<()> {
        match operand {
            Operand::Register(register) => register.set(self.out, value),
            Operand::Memory(address) => self.out.store(value, self.access(address.clone())),
            Operand::Vector(_) | Operand::Immediate(_) => return None,
        }
        Some(())
    }

    /// Replaces the operand's value, in one step if locked, and returns the old one.
    pub fn modify(
        &mut self,
        operand: &Operand,
        new: impl FnOnce(Expr) -> Option<Expr>,
    ) -> Option<Expr> {
        if let (Operand::Memory(address), true) = (operand, self.is_locked) {
            return self.out.update(self.access(address.clone()), new);
        }
        let old = self.read(operand);
        self.out.set(T[0], old);
        self.write(operand, new(T[0].get())?)?;
        Some(T[0].get())
    }

    pub fn push(&mut self, value: Expr) {
        let top = SP.get() - i64::from(self.bits / 8);
        self.out.store(value, self.access(top.clone()));
        self.out.set(SP, top);
    }

    pub fn pop(&mut self) -> Expr {
        let value = self.out.load(self.access(SP));
        self.out.set(SP, SP.get() + i64::from(self.bits / 8));
        value
    }
}
