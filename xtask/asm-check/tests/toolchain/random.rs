//! Seeded choices, by SplitMix64, so that a seed means the same cases on every host for ever.

pub struct Random(u64);

pub fn seed() -> u64 {
    crate::number_from_environment("SEED").unwrap_or(1)
}

impl Random {
    pub fn seeded() -> Self {
        Self(seed())
    }

    /// Another series, which this one chooses.
    pub fn split(&mut self) -> Self {
        Self(self.word())
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.word() % limit as u64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// A value at which a carry, a sign or a width changes.
    pub fn edge(&mut self) -> u64 {
        let power = 1u64 << self.pick(&[0, 0, 5, 6, 7, 8, 15, 16, 31, 31, 32, 63, 63]);
        self.pick(&[power, power - 1, power + 1, power.wrapping_neg(), !power])
    }

    /// Some neighbouring bits, within the lowest `bits`.
    pub fn run_of_ones(&mut self, bits: usize) -> u64 {
        let length = 1 + self.below(bits);
        u64::MAX >> (64 - length) << self.below(bits - length + 1)
    }
}
