//! A value that may be only partly known, and the loads that it came from.

use crate::isa::{Binary, Unary, mask};
use crate::memory_model::Dependencies;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// Where `unknown` is 1, these are a sample of what it could be. No decision rests on a
    /// sample, but it shows whether an unknown value was put back as it was.
    pub bits: u64,
    pub unknown: u64,
    pub from: Dependencies,
    pub provenance: Provenance,
    pub traits: Traits,
    /// Unknown values with the same name are equal, unless that is 0. Those of a bit and of its
    /// opposite differ in their lowest bit.
    pub name: u64,
    /// Which of a loop's variables it stands in for, from 1.
    pub stand_in: u16,
}

bitflags::bitflags! {
    /// What went into a value.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// Something unknown that changes as a thread waits, such as a clock or a count of rounds.
        const TIME = 1;
        /// Something unknown that lies outside the files.
        const OUTSIDE = 2;
        /// Something that was taken to be of no more use.
        const DEAD = 4;
        /// Memory that no thread stores to.
        const SETTING = 8;
    }
}

/// What an unknown value is worth as an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// There is no telling.
    None,
    /// It is whatever a register was left holding, or an offset from that.
    Garbage,
    /// It is an unknown index into a known table.
    Index,
    /// It is what freed memory holds.
    Freed,
}

/// No table lies lower, and a smaller number is more likely an offset.
const LOWEST_TABLE: u64 = 0x1_0000;

fn mix(seed: u64) -> u64 {
    let mixed = (seed ^ Value::UNKNOWN.bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29) ^ (mixed >> 47)
}

impl From<u64> for Value {
    fn from(bits: u64) -> Self {
        Self { bits, unknown: 0, ..Self::UNKNOWN }
    }
}

impl Value {
    pub const UNKNOWN: Self = Self {
        bits: 0x5bd1_e995_c6a4_a793,
        unknown: !0,
        from: Dependencies::NONE,
        provenance: Provenance::None,
        traits: Traits::empty(),
        name: 0,
        stand_in: 0,
    };
    pub const FREED: Self = Self { provenance: Provenance::Freed, ..Self::UNKNOWN };

    /// An unknown value whose sample differs, in every byte, from those of most other seeds.
    pub fn arbitrary(seed: u64) -> Self {
        Self { bits: mix(seed), ..Self::UNKNOWN }
    }

    /// An unknown value that is the same wherever it has this seed.
    pub fn named(seed: u64, traits: Traits) -> Self {
        Self { name: mix(!seed) | 2, traits, ..Self::arbitrary(seed) }
    }

    /// As other threads find it. One time is as good as another.
    pub fn shared(self) -> Self {
        let (from, traits) = (Dependencies::NONE, self.traits - Traits::SETTING);
        match traits.contains(Traits::TIME) {
            true => Self { bits: self.lowest(), name: 0, from, traits, ..self },
            false => Self { from, traits, ..self },
        }
    }

    pub fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits | traits, ..self }
    }

    pub fn dead(stand_in: u16) -> Self {
        Self { stand_in, traits: Traits::DEAD, ..Self::arbitrary(!u64::from(stand_in)) }
    }

    pub fn garbage(seed: u64) -> Self {
        Self { provenance: Provenance::Garbage, ..Self::arbitrary(seed) }
    }

    /// The low bits, if they are all known.
    pub fn known(self, bits: u32) -> Option<u64> {
        (self.unknown & mask(bits) == 0).then_some(self.bits & mask(bits))
    }

    /// Its known bits, and which are not.
    pub fn knowledge(self) -> (u64, u64) {
        (self.lowest(), self.unknown)
    }

    /// Whether it is not 0, if that is known.
    pub fn is_true(self) -> Option<bool> {
        (self.lowest() != 0 || self.unknown == 0).then_some(self.lowest() != 0)
    }

    /// Whether its low bits are a copy of those of `other`, known or not.
    pub fn is_copy_of(self, other: Self, bits: u32) -> bool {
        ((self.bits ^ other.bits) | (self.unknown ^ other.unknown)) & mask(bits) == 0
    }

    /// Whether it differs from `other` in nothing but where it came from.
    pub fn is_same(self, other: Self) -> bool {
        let bare = |value: Self| Self {
            from: Dependencies::NONE,
            traits: value.traits - Traits::SETTING,
            ..value
        };
        bare(self) == bare(other)
    }

    /// Whether memory that no thread stores to went into it, and no shared memory.
    pub fn is_setting(self) -> bool {
        self.traits.contains(Traits::SETTING) && self.from.picked == 0
    }

    pub fn depending(self, on: Dependencies) -> Self {
        Self { from: self.from | on, ..self }
    }

    pub fn low(self, bits: u32) -> Self {
        match self.highest() & !mask(bits) {
            0 => self,
            _ => self.binary(Binary::And, mask(bits).into()),
        }
    }

    /// The name of whether it is not 0, if it has one.
    pub fn truth(self) -> Option<u64> {
        let name = self.binary(Binary::Equal, 0.into()).name;
        (name != 0).then_some(name ^ 1)
    }

    /// Gives a result that is not known all that its operands tell of it. `operator` sets apart the
    /// ways to compute one.
    fn derived(mut self, operator: u64, operands: &[Self]) -> Self {
        self.traits = operands.iter().fold(Traits::empty(), |all, operand| all | operand.traits);
        if self.unknown == 0 {
            return Self { traits: self.traits & Traits::SETTING, ..self };
        }
        let vague = || operands.iter().filter(|operand| operand.unknown != 0);
        let weight = |operand: &&Self| (operand.traits.contains(Traits::DEAD), operand.stand_in);
        self.stand_in = vague().max_by_key(weight).map_or(0, |operand| operand.stand_in);
        if vague().all(|operand| operand.name != 0) && vague().next().is_some() {
            let key =
                |operand: &Self| if operand.unknown == 0 { operand.bits } else { operand.name };
            self.name =
                operands.iter().fold(operator, |name, operand| mix(mix(name) ^ key(operand))) | 2;
        }
        self
    }

    fn lowest(self) -> u64 {
        self.bits & !self.unknown
    }

    fn highest(self) -> u64 {
        self.bits | self.unknown
    }

    pub fn binary(self, operator: Binary, other: Self) -> Self {
        let (sample, either) =
            (operator.apply(self.bits, other.bits), self.unknown | other.unknown);
        let unknown = match sample {
            Some(bits) if either == 0 => {
                let (from, traits) = (self.from | other.from, self.traits | other.traits);
                return Self { from, traits, ..bits.into() };
            }
            None => !0,
            Some(_)
                if matches!(operator, Binary::Sub | Binary::Xor | Binary::Equal)
                    && self.name != 0
                    && self.name == other.name =>
            {
                0
            }
            Some(_) => self.unknown_in(operator, other),
        };
        let (vague, exact) = if self.unknown == 0 { (other, self) } else { (self, other) };
        let is_table = || (LOWEST_TABLE..1 << 47).contains(&exact.bits) && exact.bits >> 31 != 1;
        let provenance = match vague.provenance {
            _ if unknown == 0 || exact.unknown != 0 => Provenance::None,
            Provenance::Garbage if unknown as u32 == !0 => Provenance::Garbage,
            Provenance::Index => Provenance::Index,
            _ if operator == Binary::Add && is_table() => Provenance::Index,
            _ => Provenance::None,
        };
        let (bits, from) = (sample.unwrap_or(Self::UNKNOWN.bits), self.from | other.from);
        let mut result = Self { bits, unknown, from, provenance, ..Self::UNKNOWN }
            .derived(operator as u64, &[self, other]);
        if result.name != 0 && exact.unknown == 0 {
            let is_same = (bits, unknown) == (vague.bits, vague.unknown);
            match (operator, exact.bits) {
                (Binary::And | Binary::Or, _) | (Binary::Add | Binary::Xor, 0) if is_same => {
                    result.name = vague.name
                }
                (Binary::Equal, 0) | (Binary::Xor, 1) if vague.highest() == 1 => {
                    result.name = vague.name ^ 1
                }
                _ => {}
            }
        }
        result
    }

    /// The bits of the result that the operands' unknown ones can change.
    fn unknown_in(self, operator: Binary, other: Self) -> u64 {
        let either = self.unknown | other.unknown;
        let (low, high) = ((self.lowest(), other.lowest()), (self.highest(), other.highest()));
        // The bits in which the least and greatest results differ are those that a carry decides.
        match operator {
            Binary::Add => (low.0.wrapping_add(low.1) ^ high.0.wrapping_add(high.1)) | either,
            Binary::Sub => (low.0.wrapping_sub(high.1) ^ high.0.wrapping_sub(low.1)) | either,
            Binary::Mul if high.0 == 0 || high.1 == 0 => 0,
            Binary::Mul => !mask(either.trailing_zeros()),
            Binary::And => either & high.0 & high.1,
            Binary::Or => either & !(low.0 | low.1),
            Binary::Xor => either,
            Binary::Shl | Binary::Shr | Binary::ShrSigned if other.unknown == 0 => {
                operator.apply(self.unknown, other.bits).unwrap_or(!0)
            }
            Binary::Equal => u64::from((self.bits ^ other.bits) & !either == 0),
            Binary::Below => u64::from((high.0 < low.1) != (low.0 < high.1)),
            _ => !0,
        }
    }

    pub fn unary(self, operator: Unary) -> Self {
        let unknown = match operator {
            Unary::ReverseBits | Unary::SwapBytes => operator.apply(self.unknown),
            _ if operator.apply(self.lowest()) == operator.apply(self.highest()) => 0,
            Unary::LeadingZeros | Unary::CountOnes => 0x7f,
        };
        Self { bits: operator.apply(self.bits), unknown, from: self.from, ..Self::UNKNOWN }
            .derived(0x100 + operator as u64, &[self])
    }

    pub fn select(self, if_met: Self, if_not: Self) -> Self {
        let mut chosen = if self.bits != 0 { if_met } else { if_not };
        if self.is_true().is_none() {
            let unknown = if_met.unknown | if_not.unknown | (if_met.bits ^ if_not.bits);
            let from = (if_met.from | if_not.from).only_picked();
            chosen = Self { bits: chosen.bits, unknown, from, ..Self::UNKNOWN }
                .derived(0x200, &[self, if_met, if_not]);
        }
        chosen.with(self.traits & Traits::SETTING).depending(self.from.only_picked())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::isa::Binary::*;

    /// A value, and the same with some bits hidden.
    fn partly_hidden() -> impl Strategy<Value = (Value, Value)> {
        let bits =
            || prop_oneof![any::<u64>(), 0..70u64, any::<i8>().prop_map(|small| small as u64)];
        (bits(), prop_oneof![Just(0), bits()]).prop_map(|(bits, unknown)| {
            (bits.into(), Value { bits: bits ^ unknown, unknown, ..Value::UNKNOWN })
        })
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_bit_called_known_is_right((a, hidden_a) in partly_hidden(), (b, hidden_b) in partly_hidden()) {
            for operator in [Add, Sub, Mul, MulHigh, MulHighSigned, Div, DivSigned, And, Or, Xor, Shl, Shr, ShrSigned, Equal, Below] {
                let (exact, partial) = (a.binary(operator, b), hidden_a.binary(operator, hidden_b));
                prop_assert_eq!(exact.known(64), operator.apply(a.bits, b.bits));
                prop_assert_eq!(exact.unknown & !partial.unknown, 0);
                prop_assert_eq!((exact.bits ^ partial.bits) & !partial.unknown, 0, "{:?}", operator);
            }
            for operator in [Unary::LeadingZeros, Unary::CountOnes, Unary::ReverseBits, Unary::SwapBytes] {
                let partial = hidden_a.unary(operator);
                prop_assert_eq!((operator.apply(a.bits) ^ partial.bits) & !partial.unknown, 0);
            }
        }
    }
}
