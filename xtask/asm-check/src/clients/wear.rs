//! Uses a lock until its counters are about to wrap.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use super::client::Action;
use super::setting::Setting;
use crate::Refusal;
use crate::explore::{Ending, Notes, repeat};
use crate::interpret::{Ground, Machine, Private};
use crate::memory_model::members;

/// So many uses bring 8-bit and 16-bit counters from 0 to just before they wrap, signed or not.
const USES: [u32; 4] = [0x7e, 0xfe, 0x7ffe, 0xfffe];
/// A client starts so many uses before a wrap.
const LEAD: u32 = 2;
/// A use costs the square of the places that hold something, and a table would take minutes.
const MAX_WORK: usize = 1 << 26;
const TOP_BITS: u64 = 0x8080_8080_8080_8080;

/// The states that are worth starting from.
#[derive(Default)]
pub struct Worn {
    /// Each with what led to it.
    pub states: Vec<(String, Ground)>,
    /// Whether there may be more.
    pub is_cut_short: bool,
}

/// What is done to a lock, again and again.
pub enum Wear {
    /// It is taken and freed.
    Uses(Vec<Action>),
    /// The first thread takes it once, and each attempt of another's fails.
    Attempts { take: Action, attempt: Action },
}

impl Wear {
    /// `thread` does the wearing.
    pub fn apply(
        &self,
        machine: &Machine,
        setting: &Setting,
        (ground, thread): (Ground, usize),
        notes: &mut Notes,
    ) -> Result<Worn, Refusal> {
        let (start, actions, usual, noun) = match self {
            Self::Uses(actions) => (ground, &actions[..], Ending::Finished, "uses"),
            Self::Attempts { take, attempt } => {
                let steps = vec![take.step(machine, setting, 0)?];
                let first = repeat(machine, (&ground, 0), steps, notes).next();
                let Some((Ending::Finished, held)) = first else { return Ok(Worn::default()) };
                (held, std::slice::from_ref(attempt), Ending::GaveUp, "failed attempts")
            }
        };
        let steps = setting.steps(machine, actions, thread)?;
        let (worn, is_cut_short) =
            near_wraps(&start, &usual, repeat(machine, (&start, thread), steps, notes));
        let states = worn.into_iter().map(|(count, it)| (format!("after {count} {noun}, "), it));
        Ok(Worn { states: states.collect(), is_cut_short })
    }
}

/// By the count of uses, and whether it gave up. The state before a use that goes wrong is one.
fn near_wraps(
    start: &Ground,
    usual: &Ending,
    uses: impl Iterator<Item = (Ending, Ground)>,
) -> (BTreeMap<u32, Ground>, bool) {
    let (mut found, mut flips, mut work) = (BTreeMap::new(), BTreeSet::new(), 0);
    let (mut before, mut last, mut earlier) = (start.clone(), start.clone(), start.stored.clone());
    for (count, (ending, now)) in (1..=USES[USES.len() - 1] + LEAD).zip(uses) {
        if let Ending::Refused(Refusal::Limit(..)) = ending {
            // A client must not run into the same limit.
            found.retain(|&earlier, _| 2 * earlier < count);
            return (found, true);
        } else if discriminant(&ending) != discriminant(usual) {
            found.extend((count > 1).then_some((count - 1, last)));
            break;
        }
        work += now.stored.stores().count().pow(2);
        if work > MAX_WORK || now.stored.changes(&earlier).next().is_none() {
            break;
        }
        // Brent's way to find a cycle.
        if count.is_power_of_two() {
            earlier = now.stored.clone();
        }
        // A counter that starts elsewhere, or takes longer steps, wraps at other counts.
        let known = flips.len();
        flips.extend(top_bit_flips(&last.stored, &now.stored));
        if count > LEAD && (flips.len() > known || USES.contains(&(count - LEAD))) {
            found.insert(count - LEAD, before);
        }
        (before, last) = (last, now);
    }
    (found, work > MAX_WORK)
}

/// For each byte whose top bit has changed: its word's address, that bit, and whether it is set.
fn top_bit_flips(before: &Private, now: &Private) -> Vec<(u64, u32, bool)> {
    let words = now.changes(before).filter_map(|(place, old, new)| {
        Some((place.start, (old.known(64)? ^ new.known(64)?) & TOP_BITS, new.bits))
    });
    let flips = words.flat_map(|(address, flipped, bits)| {
        members(flipped.into()).map(move |bit| (address, bit as u32, bits >> bit & 1 == 1))
    });
    flips.collect()
}
