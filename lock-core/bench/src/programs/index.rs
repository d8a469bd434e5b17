//! An ordered index. A read copies out a range of 16 rows and then sorts them by value; a write
//! adds or removes a row.

use std::collections::BTreeMap;
use std::hint::black_box;

use super::{Program, Worker, checksum};
use crate::locks::Lock;

const KEYS: u32 = 32_768;
const RANGE: usize = 16;

type Rows = Vec<(u64, u32)>;

/// Each key has its own checksum.
pub struct Index<const WRITES_IN_1000: u32>(BTreeMap<u32, u64>);

impl<const WRITES_IN_1000: u32> Default for Index<WRITES_IN_1000> {
    fn default() -> Self {
        Self((0..KEYS).step_by(2).map(|key| (key, checksum(&key.to_le_bytes()))).collect())
    }
}

impl<const WRITES_IN_1000: u32> Program for Index<WRITES_IN_1000> {
    type Own = Rows;

    fn serve(worker: &mut Worker<impl Lock<Self>>, rows: &mut Rows) -> bool {
        let key = worker.random_below(KEYS);
        if worker.random_below(1000) < WRITES_IN_1000 {
            let sum = checksum(&key.to_le_bytes());
            worker.write(|index| toggle(&mut index.0, key, sum));
        } else {
            worker.read(|index| scan(&index.0, key, rows));
            black_box(median(rows));
        }
        true
    }
}

#[inline(never)]
fn toggle(index: &mut BTreeMap<u32, u64>, key: u32, sum: u64) {
    if index.remove(&key).is_none() {
        index.insert(key, sum);
    }
}

#[inline(never)]
fn scan(index: &BTreeMap<u32, u64>, from: u32, rows: &mut Rows) {
    rows.clear();
    rows.extend(index.range(from..).take(RANGE).map(|(&key, &sum)| (sum, key)));
}

#[inline(never)]
fn median(rows: &mut Rows) -> Option<(u64, u32)> {
    rows.sort_unstable();
    rows.get(rows.len() / 2).copied()
}
