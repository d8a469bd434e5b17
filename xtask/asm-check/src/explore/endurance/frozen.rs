//! A world in which nothing changes. A thread that would change it, or that turns on something
//! unknown, is paused for good.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::explore::runner::Context;
use crate::image::Pc;
use crate::interpret::{
    Assumption, Ground, Halt, Luck, Moment, Need, Origin, Passage, Private, Slot, Touch, Traits,
    Value, Wait, World,
};
use crate::memory_model::Loads;

/// The two numbers that were compared.
pub type Comparison = [u64; 2];

#[derive(Clone, Copy)]
pub struct Scene<'a, 'm> {
    pub context: Context<'a, 'm>,
    /// What each shared location holds.
    pub memory: &'a [Value],
    /// The names of the unknown bits that are set.
    pub facts: &'a [u64],
    /// How many more instructions may be run.
    pub fuel: &'a Cell<u32>,
    /// The bytes of each access so far.
    pub touched: &'a RefCell<FxHashSet<Range<u64>>>,
}

pub struct Frozen<'a, 'm> {
    pub scene: Scene<'a, 'm>,
    pub compared: Vec<Comparison>,
    /// Whether it was paused on something unknown.
    pub is_puzzled: bool,
}

impl Scene<'_, '_> {
    /// None if no part of it is shared.
    pub fn value(&self, bytes: &Range<u64>) -> Option<Value> {
        let (sharing, mut pieces) = (&self.context.knowledge.sharing, Private::default());
        let size = |range: &Range<u64>| (range.end - range.start) as u32;
        for location in sharing.within(bytes) {
            let place = &sharing.locations[location];
            pieces.store(place.start, size(place), self.memory[location]);
        }
        let is_big_endian = self.context.machine.code.image.header().is_big_endian;
        (pieces.overlaps(bytes.start, size(bytes)))
            .then(|| pieces.load(bytes.start, size(bytes), is_big_endian, |_| Value::UNKNOWN))
    }
}

impl World for Frozen<'_, '_> {
    fn ground(&self) -> &Ground {
        &self.scene.context.program.ground
    }

    fn threads(&self) -> usize {
        self.scene.context.knowledge.threads(self.scene.context.program)
    }

    fn spawn(&mut self) -> Result<usize, Halt> {
        Err(Halt::Paused)
    }

    fn note_block(&mut self, _: Range<u64>) -> Result<(), Halt> {
        Err(Halt::Paused)
    }

    fn end_of_block(&self, start: u64) -> Option<u64> {
        self.scene.context.knowledge.sharing.blocks.get(&start).copied()
    }

    fn assume(&mut self, _: Assumption) {}

    fn clock(&mut self) -> Value {
        Value::UNKNOWN.with(Traits::TIME)
    }

    fn sleep_status(&mut self, _: Pc) -> Value {
        0.into()
    }

    fn is_pending(&self, _: Value) -> bool {
        false
    }

    fn need(&mut self, value: Value, need: Need) -> Result<(), Halt> {
        self.is_puzzled = need == Need::Exactly && value.unknown != 0;
        if self.is_puzzled { Err(Halt::Paused) } else { Ok(()) }
    }

    fn decide(&mut self, _: Pc, condition: Value, _: bool) -> Result<bool, Halt> {
        self.compare(condition, 0.into());
        let fact = || {
            let name = condition.truth()?;
            self.scene.facts.iter().find(|&&fact| fact | 1 == name | 1).map(|&fact| fact == name)
        };
        let holds = condition.is_true().or_else(fact);
        self.is_puzzled = holds.is_none();
        holds.ok_or(Halt::Paused)
    }

    fn compare(&mut self, left: Value, right: Value) {
        self.compared.extend(left.known(64).zip(right.known(64)).map(<[u64; 2]>::from));
    }

    fn note_jump(&mut self, _: Pc, _: Value) {}

    fn choose(&mut self, _: usize) -> Result<usize, Halt> {
        Err(Halt::Paused)
    }

    fn luck(&mut self, _: Origin, _: Luck, _: usize) -> Result<Option<usize>, Halt> {
        Ok(None)
    }

    fn unused_status(&mut self, _: Pc) -> Result<Option<Value>, Halt> {
        Ok(None)
    }

    fn is_shared(&mut self, touch: Touch, claims: bool) -> Result<bool, Halt> {
        self.scene.touched.borrow_mut().insert(touch.range());
        Ok(claims || !self.scene.context.knowledge.sharing.within(&touch.range()).is_empty())
    }

    fn locations(&self, range: Range<u64>) -> Vec<Range<u64>> {
        self.scene.context.knowledge.sharing.overlapping(&range).to_vec()
    }

    fn load(&mut self, _: Origin, touch: Touch) -> Result<Value, Halt> {
        Ok(self.scene.value(&touch.range()).unwrap_or(Value::UNKNOWN))
    }

    fn store(&mut self, origin: Origin, touch: Touch, new: Value, _: Loads) -> Result<Loads, Halt> {
        let [old, new] = [self.load(origin, touch)?, new].map(|it| it.known(8 * touch.bytes));
        if new.is_some() && new == old { Ok(0) } else { Err(Halt::Paused) }
    }

    fn pass(&mut self, _: Origin, _: Passage) -> Result<(), Halt> {
        Ok(())
    }

    fn slot(&mut self, _: Origin) -> Slot {
        Slot::default()
    }

    fn store_in(&mut self, _: &mut Slot, _: Option<Pc>, _: Touch, _: Value) -> Result<(), Halt> {
        Err(Halt::Paused)
    }

    fn moment(&self) -> Moment {
        0
    }

    fn wait(&mut self, _: Option<Pc>, _: Moment, _: Wait) -> Halt {
        Halt::Paused
    }

    fn retract(&mut self) -> Halt {
        Halt::Paused
    }
}
