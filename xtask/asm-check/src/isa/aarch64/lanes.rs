//! Operands that name all or part of a vector register. Arm ARM (DDI 0487), section C1.2.

use super::registers::halves;
use crate::isa::operands::{numbered, width};
use crate::isa::{Decoded, Expr, Reg, T, mask};

/// Equal parts of one register. A whole `q` register counts as two of 64 bits.
#[derive(Clone, Copy)]
pub struct Lanes {
    number: u8,
    pub bits: u32,
    pub count: usize,
    /// Which lane it is, if it is one alone and a write leaves the others. Otherwise they start at
    /// the bottom, and a write clears what is above them.
    pub index: Option<u32>,
}

impl Lanes {
    /// `d0`, `v0.4s` or `v0.s[1]`.
    pub fn new(operand: &str) -> Option<Self> {
        let Some((name, shape)) = operand.split_once('.') else { return Self::scalar(operand) };
        let number = numbered(name, "v", 32)?;
        let (count, letter, index) = match shape.strip_suffix(']') {
            Some(rest) => {
                let (letter, index) = rest.split_once('[')?;
                (1, letter, Some(index.parse::<u8>().ok()?.into()))
            }
            None => {
                let (count, letter) = shape.split_at(shape.find(|c: char| !c.is_ascii_digit())?);
                (count.parse::<u8>().ok()?, letter, None)
            }
        };
        let bits = lane_bits(letter)?;
        let fits = count > 0 && (index.unwrap_or(0) + u32::from(count)) * bits <= 128;
        fits.then_some(Self { number, bits, count: count.into(), index })
    }

    /// `b0`, `h0`, `s0`, `d0` or `q0`.
    pub fn scalar(name: &str) -> Option<Self> {
        let letter = name.get(..1)?;
        let (bits, count) = if letter == "q" { (64, 2) } else { (lane_bits(letter)?, 1) };
        Some(Self { number: numbered(name, letter, 32)?, bits, count, index: None })
    }

    /// `{v0.2d, v1.2d}`, `{v0.2d-v3.2d}` or `{v0.s}[1]`.
    pub fn list(operand: &str) -> Option<Vec<Self>> {
        let (names, index) = operand.strip_prefix('{')?.split_once('}')?;
        let one = |name: &str| Self::new(&format!("{}{index}", name.trim()));
        let Some((first, last)) = names.split_once('-') else {
            return names.split(',').map(one).collect();
        };
        let (first, last) = (one(first)?, one(last)?);
        let steps = 0..=(last.number + 32 - first.number) % 32;
        Some(steps.map(|step| Self { number: (first.number + step) % 32, ..first }).collect())
    }

    /// Each lane alone.
    pub fn each(self) -> impl Iterator<Item = Self> {
        let indices = (self.index.unwrap_or(0)..).take(self.count);
        indices.map(move |index| Self { count: 1, index: Some(index), ..self })
    }

    /// Of the whole register.
    pub fn halves(self) -> [Reg; 2] {
        halves(self.number)
    }

    /// The half of the register that holds the first lane, and where in it.
    fn start(self) -> (Reg, i64) {
        let position = self.index.unwrap_or(0) * self.bits;
        (self.halves()[position as usize / 64], (position % 64).into())
    }

    /// Each zero-extended.
    pub fn read(self) -> Vec<Expr> {
        let starts = self.each().map(Self::start);
        starts.map(|(half, position)| (half.get() >> position).low(self.bits)).collect()
    }

    /// Takes the low bits of a value for each lane. It uses `T[3]`.
    pub fn write(self, out: &mut Decoded, values: Vec<Expr>) -> Option<()> {
        if values.len() != self.count {
            return None;
        }
        let placed = |(lane, value): (Self, Expr)| value.low(self.bits) << lane.start().1;
        let mut placed = self.each().zip(values).map(placed);
        let mut next_half = || placed.by_ref().take(64 / self.bits as usize).reduce(|a, b| a | b);
        let (first, second) = (next_half()?, next_half().unwrap_or(0.into()));
        let (half, position) = self.start();
        match self.index {
            Some(_) if self.bits == 64 => out.set(half, first),
            Some(_) => out.set(half, half.get().with(mask(self.bits) << position, first)),
            None => {
                // Either half may be computed from the other.
                out.set(T[3], second);
                out.set(half, first);
                out.set(self.halves()[1], T[3]);
            }
        }
        Some(())
    }

    /// Clears what a write would, so that the lanes can then be written one by one.
    pub fn clear_for_writing(self, out: &mut Decoded) {
        if self.index.is_none() {
            self.halves().into_iter().for_each(|half| out.set(half, 0));
        }
    }
}

fn lane_bits(letter: &str) -> Option<u32> {
    let bytes = match letter {
        "s" => 4,
        "w" => return None,
        _ => width(letter)?,
    };
    Some(8 * bytes)
}
