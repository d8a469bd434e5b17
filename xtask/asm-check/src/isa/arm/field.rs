//! The fields that relocations fill. "ELF for the Arm Architecture" (AAELF32), 5.6.1.

use crate::isa::{Fixup, Relocation, mask, sign_extend};

/// Where a number's bits lie in a place. Thumb's first halfword is the lower half of a word.
#[derive(Clone, Copy)]
pub struct Field {
    bytes: u32,
    /// How many low bits are left out, and must be 0.
    scale: u32,
    /// The position and width of each piece, from the number's lowest bits up.
    pieces: &'static [(u32, u32)],
    /// The bits of the place that are inverted unless the number is negative.
    inverted: u64,
}

impl Field {
    pub const BYTE: Self = Self::new(1, 0, &[(0, 8)]);
    pub const HALFWORD: Self = Self::new(2, 0, &[(0, 16)]);
    pub const WORD: Self = Self::new(4, 0, &[(0, 32)]);
    pub const PREL31: Self = Self::new(4, 0, &[(0, 31)]);
    pub const A32_BRANCH: Self = Self::new(4, 2, &[(0, 24)]);
    pub const A32_EXCHANGE: Self = Self::new(4, 1, &[(24, 1), (0, 24)]);
    pub const A32_HALF: Self = Self::new(4, 0, &[(0, 12), (16, 4)]);
    pub const NARROW_BRANCH: Self = Self::new(2, 1, &[(0, 11)]);
    pub const NARROW_CONDITIONAL: Self = Self::new(2, 1, &[(0, 8)]);
    pub const THUMB_BRANCH: Self = Self {
        inverted: 1 << 27 | 1 << 29,
        ..Self::new(4, 1, &[(16, 11), (0, 10), (27, 1), (29, 1), (10, 1)])
    };
    pub const THUMB_CONDITIONAL: Self =
        Self::new(4, 1, &[(16, 11), (0, 6), (29, 1), (27, 1), (10, 1)]);
    pub const THUMB_HALF: Self = Self::new(4, 0, &[(16, 8), (28, 3), (10, 1), (0, 4)]);

    const fn new(bytes: u32, scale: u32, pieces: &'static [(u32, u32)]) -> Self {
        Self { bytes, scale, pieces, inverted: 0 }
    }

    pub fn bits(self) -> u32 {
        self.scale + self.pieces.iter().map(|(_, width)| width).sum::<u32>()
    }

    /// Turns a place's bits into plain pieces, and back. The last piece is the sign.
    fn flipped(self, bits: u64) -> u64 {
        let is_negative = self.pieces.last().is_some_and(|(position, _)| bits >> position & 1 == 1);
        if is_negative { bits } else { bits ^ self.inverted }
    }

    pub fn addend(self, fixup: &Fixup) -> Option<u64> {
        let Relocation { place, addend, .. } = fixup.relocation();
        let bits = self.flipped(fixup.read(place, self.bytes)?);
        let join = |number, &(position, width): &(u32, u32)| {
            number << width | bits >> position & mask(width)
        };
        let in_place = sign_extend(self.pieces.iter().rfold(0, join) << self.scale, self.bits());
        Some(addend.map_or(in_place, |addend| addend as u64))
    }

    /// Drops the bits that do not fit.
    pub fn write(self, fixup: &mut Fixup, number: u64) -> Option<()> {
        let (mut rest, mut field, mut bits) = (number >> self.scale, 0, 0);
        for &(position, width) in self.pieces {
            field |= mask(width) << position;
            bits |= (rest & mask(width)) << position;
            rest >>= width;
        }
        fixup.insert(fixup.relocation().place, self.bytes, field, self.flipped(bits))
    }

    pub fn write_signed(self, fixup: &mut Fixup, number: u64) -> Option<()> {
        let number =
            fixup.fitting(number, self.bits()).filter(|number| number & mask(self.scale) == 0)?;
        self.write(fixup, number)
    }
}
