//! A thread's own memory. What is stored there keeps its dependencies.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::{Traits, Value};
use crate::isa::Binary;

/// The largest variable that a function which is not followed is taken to write.
const VARIABLE_BYTES: u64 = 64;

#[derive(Clone, Default, PartialEq)]
pub struct Private {
    /// Oldest first.
    stores: Arc<Vec<(Range<u64>, Value)>>,
}

/// How many bits up the `bytes` at `offset` lie, in a word of `size` bytes.
pub fn lane_shift(offset: u64, bytes: u32, size: u32, is_big_endian: bool) -> u64 {
    8 * if is_big_endian { u64::from(size - bytes) - offset } else { offset }
}

/// Only what is known counts.
impl Hash for Private {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.stores().for_each(|(place, value)| (place, value.knowledge()).hash(hasher));
    }
}

impl Private {
    pub fn store(&mut self, address: u64, bytes: u32, value: Value) {
        let place = address..address + u64::from(bytes);
        self.forget(place.clone());
        Arc::make_mut(&mut self.stores).push((place, value.low(8 * bytes)));
    }

    /// Drops the stores that lie wholly in `range`.
    pub fn forget(&mut self, range: Range<u64>) {
        let stays = |(old, _): &(Range<u64>, Value)| old.start < range.start || old.end > range.end;
        if !self.stores.iter().all(stays) {
            Arc::make_mut(&mut self.stores).retain(stays);
        }
    }

    /// Makes garbage of the stores that lie wholly in `range`, unless they hold `kept`.
    pub fn destroy_all_but(&mut self, range: Range<u64>, kept: Option<u64>) {
        for (place, value) in Arc::make_mut(&mut self.stores) {
            let is_kept = kept.is_some() && value.known(64) == kept;
            if range.start <= place.start && place.end <= range.end && !is_kept {
                *value = Value::garbage(place.start).low(8 * (place.end - place.start) as u32);
            }
        }
    }

    /// Makes unknown the variable at `address`. Its size is not known, so it is taken to end at the
    /// first pointer or saved register after its start.
    pub fn forget_variable(&mut self, address: u64) {
        let near =
            |place: &Range<u64>| address < place.end && place.start < address + VARIABLE_BYTES;
        let is_field =
            |value: &Value| value.unknown == 0 && (value.bits as i32).unsigned_abs() < 0x1_0000;
        let ends = self.stores.iter().filter(|(place, value)| {
            near(place)
                && place.start > address
                && !is_field(value)
                && !value.is_copy_of(Value::UNKNOWN, 8)
        });
        let end = ends.map(|(place, _)| place.start).min().unwrap_or(u64::MAX);
        for (place, value) in Arc::make_mut(&mut self.stores)
            .iter_mut()
            .filter(|(place, _)| near(place) && place.start < end)
        {
            *value = Value::UNKNOWN.with(Traits::TIME).low(8 * (place.end - place.start) as u32);
        }
    }

    /// Oldest first.
    pub fn stores(&self) -> impl Iterator<Item = &(Range<u64>, Value)> {
        self.stores.iter()
    }

    /// Each place that is not just as it was, with what it held and holds.
    pub fn changes<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (Range<u64>, Value, Value)> + 'a {
        let held = |memory: &Self, place: &Range<u64>| {
            memory.stores().find(|(other, _)| other == place).map(|(_, value)| *value)
        };
        let gone = earlier.stores().filter(move |(place, _)| held(self, place).is_none());
        self.stores().chain(gone).filter_map(move |(place, _)| {
            let [before, now] = [earlier, self].map(|memory| held(memory, place));
            let or_unknown = |value: Option<Value>| value.unwrap_or(Value::UNKNOWN);
            (before != now).then(|| (place.clone(), or_unknown(before), or_unknown(now)))
        })
    }

    pub fn overlaps(&self, address: u64, bytes: u32) -> bool {
        self.stores().any(|(old, _)| old.start < address + u64::from(bytes) && address < old.end)
    }

    /// `initial` gives a byte that has not been stored to.
    pub fn load(
        &self,
        address: u64,
        bytes: u32,
        is_big_endian: bool,
        mut initial: impl FnMut(u64) -> Value,
    ) -> Value {
        let whole = address..address + u64::from(bytes);
        let overlaps =
            |(old, _): &&(Range<u64>, Value)| old.start < whole.end && whole.start < old.end;
        if let Some((_, value)) =
            self.stores.iter().rfind(overlaps).filter(|(old, _)| *old == whole)
        {
            return *value;
        }
        let mut byte = |at: u64| match self.stores.iter().rfind(|(old, _)| old.contains(&at)) {
            Some((old, value)) => {
                let shift =
                    lane_shift(at - old.start, 1, (old.end - old.start) as u32, is_big_endian);
                value.binary(Binary::Shr, shift.into())
            }
            None => initial(at),
        };
        whole.clone().fold(Value::from(0), |word, at| {
            let shift = lane_shift(at - address, 1, bytes, is_big_endian);
            word.binary(Binary::Or, byte(at).low(8).binary(Binary::Shl, shift.into()))
        })
    }
}
