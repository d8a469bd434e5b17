//! A thread's own memory. What is stored there keeps its dependencies.

use super::value::Value;
use crate::ops::Binary;

pub const TOP: u64 = 0x7000_0000;

#[derive(Clone, Default)]
pub struct Stack {
    /// Address, size and value, oldest first.
    stores: Vec<(u64, u32, Value)>,
}

/// How many bits up the `bytes` at `offset` lie, in a word of `size` bytes.
pub fn lane_shift(offset: u64, bytes: u32, size: u32, is_big_endian: bool) -> u64 {
    8 * if is_big_endian { u64::from(size - bytes) - offset } else { offset }
}

impl Stack {
    /// A callee may also use its caller's frame, a little above the top.
    pub fn contains(address: u64) -> bool {
        (TOP - 0x10_0000..TOP + 0x1000).contains(&address)
    }

    pub fn store(&mut self, address: u64, bytes: u32, value: Value) {
        self.stores.retain(|&(old, size, _)| (old, size) != (address, bytes));
        self.stores.push((address, bytes, value));
    }

    pub fn forget_counters(&mut self, earlier: &Self) {
        for (address, bytes, value) in &mut self.stores {
            let is_same_place = |old: &&(u64, u32, Value)| (old.0, old.1) == (*address, *bytes);
            if let Some(&(_, _, before)) = earlier.stores.iter().find(is_same_place) {
                value.forget_if_counting(before);
            }
        }
    }

    pub fn load(&self, address: u64, bytes: u32, is_big_endian: bool) -> Value {
        let byte = |at: u64| {
            let covers = |(start, size, _): &&(u64, u32, Value)| {
                (*start..start + u64::from(*size)).contains(&at)
            };
            let word =
                self.stores.iter().rfind(covers).map_or(Value::UNKNOWN, |&(start, size, value)| {
                    value.binary(Binary::Shr, lane_shift(at - start, 1, size, is_big_endian).into())
                });
            word.binary(Binary::And, 0xff.into())
        };
        (0..u64::from(bytes)).fold(Value::from(0), |word, offset| {
            let shift = lane_shift(offset, 1, bytes, is_big_endian);
            word.binary(Binary::Or, byte(address + offset).binary(Binary::Shl, shift.into()))
        })
    }
}
