//! Runs one thread on its counters' real values, and leaps over rounds that are all alike.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frozen::{Comparison, Frozen, Scene};
use super::stride::Stride;
use crate::image::Pc;
use crate::interpret::{Fault, Halt, Moved, Thread};

const SHORTEST_LEAP: u64 = 4;
/// So many like rounds are a stage of a wait.
const STAGE_ROUNDS: u64 = 1 << 10;

/// The start of a round: an instruction, and the stack pointer.
type Head = (Pc, u64);

/// Why a run ends.
pub enum Stop {
    /// It has changed memory, returned or given up.
    Over,
    /// It has turned on something unknown, or taken too many instructions.
    NoTelling,
    /// It came back to a state that it had been in, or ran out of rounds.
    Stuck(Pc),
    Faulted(Pc, Fault),
}

/// A thread at the start of a round.
#[derive(Clone)]
pub struct Aged {
    pub thread: Thread,
    /// Of all its loops, so far.
    pub rounds: u128,
}

pub struct Solo<'a, 'm> {
    world: Frozen<'a, 'm>,
    now: Aged,
    /// Each loop's last starts, with how many comparisons had been made by then.
    starts: FxHashMap<Head, Vec<(Aged, usize)>>,
    /// The loops of which it only tries one round.
    enclosing: Vec<Head>,
    /// Where each long run of like rounds began, and where the last round did.
    pub stages: Vec<Aged>,
}

impl<'a, 'm> Solo<'a, 'm> {
    pub fn new(scene: Scene<'a, 'm>, thread: Thread) -> Self {
        let (starts, enclosing, stages) = Default::default();
        let world = Frozen { scene, compared: Vec::new(), is_puzzled: false };
        Self { world, now: Aged { thread, rounds: 0 }, starts, enclosing, stages }
    }

    pub fn run(&mut self, most_rounds: u128) -> Stop {
        let mut seen = FxHashSet::default();
        loop {
            let before = self.now.clone();
            let stop = match self.next_round() {
                Ok(head) if seen.insert(self.now.thread.fingerprint()) => {
                    self.hurry(head);
                    if self.now.rounds < most_rounds {
                        continue;
                    }
                    Stop::Stuck(head.0)
                }
                Ok((pc, _)) => Stop::Stuck(pc),
                Err(stop) => stop,
            };
            self.stages.push(before);
            return stop;
        }
    }

    fn next_round(&mut self) -> Result<Head, Stop> {
        let (Scene { context, fuel, .. }, thread) = (self.world.scene, &mut self.now.thread);
        loop {
            fuel.set(fuel.get().checked_sub(1).ok_or(Stop::NoTelling)?);
            let pc = match (thread.step(context.machine, &mut self.world), thread.next) {
                // Such as a division by zero. The search finds all that no counter leads to.
                (Err(Halt::Fault(fault @ Fault::Illegal(_), site)), _) if self.now.rounds > 1 => {
                    return Err(Stop::Faulted(site, fault));
                }
                (Err(_), _) if self.world.is_puzzled => return Err(Stop::NoTelling),
                (Ok(Moved::Returned(_)) | Err(_), _) | (_, None) => return Err(Stop::Over),
                (_, Some(pc)) => pc,
            };
            if context.knowledge.loops.heads.contains_key(&pc) && !thread.is_in_delay_slot() {
                self.now.rounds = self.now.rounds.saturating_add(1);
                return Ok((pc, thread.stack(context.machine).pointer));
            }
        }
    }

    fn hurry(&mut self, head: Head) {
        let mut starts = self.starts.remove(&head).unwrap_or_default();
        if let Ok(two) = <&[_; 2]>::try_from(&starts[..]) {
            self.leap(head, two);
            starts.clear();
        }
        starts.push((self.now.clone(), self.world.compared.len()));
        self.starts.insert(head, starts);
    }

    /// Goes as far as the last two rounds foretell. It tries a round at each doubling of the way,
    /// since a test of one bit shows no trend.
    fn leap(&mut self, head: Head, [(first, from), (second, middle)]: &[(Aged, usize); 2]) {
        let (start, compared) = (self.now.clone(), &self.world.compared);
        let stack = start.thread.stack(self.world.scene.context.machine);
        let threads = [&first.thread, &second.thread, &start.thread];
        let rounds = [&compared[*from..*middle], &compared[*middle..]];
        let Some(stride) = Stride::of(threads, rounds, &stack) else { return };
        let room = stride.room();
        let doubled = std::iter::successors(Some(SHORTEST_LEAP), |length| length.checked_mul(2));
        let lengths = doubled.take_while(|&length| length < room).chain([room]);
        let landings = lengths.filter(|_| room >= SHORTEST_LEAP).map_while(|length| {
            let thread = stride.apply(&start.thread, &stack, length - 1);
            let (landed, compared) = self.try_round(head, thread)?;
            stride.foretells(length, &compared).then_some((length, landed, compared))
        });
        let Some((length, landed, compared)) = landings.last() else { return };
        let rounds = landed.rounds.saturating_mul(length.into()).saturating_add(start.rounds);
        self.now = Aged { rounds, ..landed };
        self.world.compared.extend(compared);
        self.stages.extend((length >= STAGE_ROUNDS).then_some(start));
    }

    fn try_round(&self, head: Head, thread: Thread) -> Option<(Aged, Vec<Comparison>)> {
        let enclosing = [&self.enclosing[..], &[head]].concat();
        let mut solo = Solo { enclosing, ..Solo::new(self.world.scene, thread) };
        loop {
            match solo.next_round().ok()? {
                next if next == head => return Some((solo.now, solo.world.compared)),
                next if self.enclosing.contains(&next) => return None,
                inner => solo.hurry(inner),
            }
        }
    }
}
