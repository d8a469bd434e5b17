//! A value that may be only partly known, and the loads that it came from.

use std::ops::BitOr;

use crate::ops::{Binary, mask};

/// Sets of a thread's events, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dependencies {
    /// What the value was computed from.
    pub computed: u64,
    /// Those, and what only decided between two values, as a conditional move's condition does.
    pub picked: u64,
}

impl Dependencies {
    pub fn on(event: usize) -> Self {
        Self { computed: 1 << event, picked: 1 << event }
    }

    pub fn only_picked(self) -> Self {
        Self { computed: 0, ..self }
    }
}

impl BitOr for Dependencies {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { computed: self.computed | other.computed, picked: self.picked | other.picked }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// 0 wherever `unknown` is 1.
    pub bits: u64,
    pub unknown: u64,
    pub from: Dependencies,
}

impl From<u64> for Value {
    fn from(bits: u64) -> Self {
        Self { bits, unknown: 0, from: Dependencies::default() }
    }
}

impl Value {
    pub const UNKNOWN: Self =
        Self { bits: 0, unknown: !0, from: Dependencies { computed: 0, picked: 0 } };

    /// The low bits, if they are all known.
    pub fn known(self, bits: u32) -> Option<u64> {
        (self.unknown & mask(bits) == 0).then_some(self.bits & mask(bits))
    }

    /// Whether it is not 0, if that is known.
    pub fn is_true(self) -> Option<bool> {
        (self.bits != 0 || self.unknown == 0).then_some(self.bits != 0)
    }

    pub fn depending(self, on: Dependencies) -> Self {
        Self { from: self.from | on, ..self }
    }

    /// Makes it unknown if it differs from `before`, and no load is the cause.
    pub fn forget_if_counting(&mut self, before: Self) {
        let differs = (self.bits ^ before.bits) & !(self.unknown | before.unknown) != 0;
        if differs && self.from.picked | before.from.picked == 0 {
            *self = Self::UNKNOWN;
        }
    }

    fn highest(self) -> u64 {
        self.bits | self.unknown
    }

    pub fn binary(self, operator: Binary, other: Self) -> Self {
        let either_unknown = self.unknown | other.unknown;
        // The bits in which the least and greatest results differ are those that a carry decides.
        let between = |least: u64, greatest: u64| (least, (least ^ greatest) | either_unknown);
        let truth =
            |certain: bool, possible: bool| (u64::from(certain), u64::from(certain != possible));
        let shifted = |shift: fn(u64, u32) -> u64| match other.known(64) {
            Some(by) => {
                (shift(self.bits, by.min(64) as u32), shift(self.unknown, by.min(64) as u32))
            }
            None => (0, !0),
        };
        let (bits, unknown) = match operator {
            Binary::Add => between(
                self.bits.wrapping_add(other.bits),
                self.highest().wrapping_add(other.highest()),
            ),
            Binary::Sub => between(
                self.bits.wrapping_sub(other.highest()),
                self.highest().wrapping_sub(other.bits),
            ),
            Binary::Mul => {
                (self.bits.wrapping_mul(other.bits), if either_unknown == 0 { 0 } else { !0 })
            }
            Binary::And => {
                (self.bits & other.bits, either_unknown & self.highest() & other.highest())
            }
            Binary::Or => (self.bits | other.bits, either_unknown & !(self.bits | other.bits)),
            Binary::Xor => (self.bits ^ other.bits, either_unknown),
            Binary::Shl => shifted(|bits, by| bits.unbounded_shl(by)),
            Binary::Shr => shifted(|bits, by| bits.unbounded_shr(by)),
            Binary::ShrSigned => shifted(|bits, by| (bits as i64).unbounded_shr(by) as u64),
            Binary::Equal => {
                let possible = (self.bits ^ other.bits) & !either_unknown == 0;
                truth(possible && either_unknown == 0, possible)
            }
            Binary::Below => truth(self.highest() < other.bits, self.bits < other.highest()),
        };
        Self { bits: bits & !unknown, unknown, from: self.from | other.from }
    }

    pub fn leading_zeros(self) -> Self {
        let count =
            self.known(64).map_or(Self::UNKNOWN, |bits| u64::from(bits.leading_zeros()).into());
        count.depending(self.from)
    }

    pub fn select(self, if_met: Self, if_not: Self) -> Self {
        let chosen = match self.is_true() {
            Some(true) => if_met,
            Some(false) => if_not,
            None => {
                let unknown = if_met.unknown | if_not.unknown | (if_met.bits ^ if_not.bits);
                Self { bits: if_met.bits & !unknown, unknown, from: Dependencies::default() }
            }
        };
        chosen.depending(self.from.only_picked())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::ops::Binary::*;

    /// A value, and the same with some bits hidden.
    fn partly_hidden() -> impl Strategy<Value = (Value, Value)> {
        let bits =
            || prop_oneof![any::<u64>(), 0..70u64, any::<i8>().prop_map(|small| small as u64)];
        (bits(), prop_oneof![Just(0), bits()]).prop_map(|(bits, unknown)| {
            (bits.into(), Value { bits: bits & !unknown, unknown, ..Value::UNKNOWN })
        })
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_bit_called_known_is_right((a, hidden_a) in partly_hidden(), (b, hidden_b) in partly_hidden()) {
            for operator in [Add, Sub, Mul, And, Or, Xor, Shl, Shr, ShrSigned, Equal, Below] {
                let (exact, partial) = (a.binary(operator, b), hidden_a.binary(operator, hidden_b));
                prop_assert_eq!(exact.unknown, 0);
                prop_assert_eq!(exact.bits & !partial.unknown, partial.bits, "{:?}", operator);
            }
        }
    }
}
