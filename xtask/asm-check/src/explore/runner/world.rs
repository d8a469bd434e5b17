//! The world, as one thread finds it: whatever is not its own to say becomes a question.

use std::ops::Range;

use super::{Decision, Runner, Script};
use crate::Refusal;
use crate::explore::knowledge::Role;
use crate::explore::question::{Answer, Choice, Question};
use crate::explore::{Lesson, MAX_THREADS};
use crate::image::Pc;
use crate::interpret::{
    Assumption, Ground, Halt, Luck, Moment, Need, Origin, Passage, Slot, Touch, Traits, Value,
    Wait, World,
};
use crate::memory_model::{Dependencies, Loads};

/// How often each may happen at one instruction in one call, in rounds that are not idle.
fn allowance(luck: Luck) -> usize {
    match luck {
        Luck::FailedStore => 2,
        Luck::EarlyReturn => 1,
    }
}

impl Runner<'_, '_> {
    /// A number that nothing else in any thread has.
    fn draw(&mut self) -> u64 {
        self.path.draws = self.path.draws.wrapping_add(1);
        self.key(self.path.draws)
    }

    fn key(&self, draw: u8) -> u64 {
        1 << 62 | (self.path.number as u64) << 56 | self.path.instructions << 8 | u64::from(draw)
    }

    fn pick(&mut self, count: usize, kind: Choice) -> Result<usize, Halt> {
        let key = if kind == Choice::Speculation { self.key(0) } else { self.draw() };
        match self.ask(Question::Choice { key, count: count as u8, kind })? {
            Answer::Option(option) => Ok(option.into()),
            _ => unreachable!("a choice is answered with an option"),
        }
    }

    pub(super) fn need_unless_pending(&mut self, value: Value) -> Result<(), Halt> {
        self.need(Value { from: Dependencies::NONE, ..value }, Need::Roughly)
    }

    fn guess(&mut self, site: Pc, condition: Value) -> Result<bool, Halt> {
        let is_time = condition.traits.contains(Traits::TIME);
        if let Script::Plain(first) = &mut self.script {
            *first = first.or(Some(site).filter(|&site| site != Pc::NOWHERE));
            return Ok(false);
        }
        self.check_first_test(condition)?;
        self.path.had_luck |= is_time;
        self.path.stray_counter =
            Some(condition.stand_in).filter(|&id| id != 0 && !self.may_wait_on(id, site));
        self.path.decision = match self.waiting_since().filter(|_| is_time) {
            Some(since) => Decision::Patience(since),
            None if condition.traits.intersects(Traits::TIME | Traits::OUTSIDE) => {
                Decision::Outside
            }
            None => Decision::Data,
        };
        let Some(name) = condition.truth() else { return Ok(self.pick(2, Choice::Free)? == 1) };
        if !is_time {
            return Ok(self.ask(Question::Fact(name & !1))? == Answer::Option(!name as u8 & 1));
        }
        if let Some(&(known, _)) = self.path.guesses.iter().find(|(known, _)| known | 1 == name | 1)
        {
            return Ok(known == name);
        }
        let holds = self.pick(2, Choice::Free)? == 1;
        self.path.guesses.push((name ^ u64::from(!holds), condition.stand_in));
        Ok(holds)
    }
}

impl World for Runner<'_, '_> {
    fn ground(&self) -> &Ground {
        &self.context.program.ground
    }

    fn threads(&self) -> usize {
        self.context.knowledge.threads(self.context.program)
    }

    fn spawn(&mut self) -> Result<usize, Halt> {
        let (key, program) = ((self.path.number, self.path.spawned), self.context.program);
        self.path.spawned += 1;
        match self.context.knowledge.sharing.spawns.iter().position(|&known| known == key) {
            _ if program.alone.is_some() => {
                Err(Refusal::Limit(0, "threads of an initialiser").into())
            }
            Some(index) => Ok(program.threads.len() + index),
            None if self.threads() == MAX_THREADS => {
                Err(Refusal::Limit(MAX_THREADS, "threads").into())
            }
            None => Err(self.stop_at(Question::Learn(Lesson::Spawn(key.0, key.1)))),
        }
    }

    fn note_block(&mut self, block: Range<u64>) -> Result<(), Halt> {
        match self.context.program.alone.is_some()
            || self.end_of_block(block.start) >= Some(block.end)
        {
            true => Ok(()),
            false => Err(self.stop_at(Question::Learn(Lesson::Block(block)))),
        }
    }

    fn end_of_block(&self, start: u64) -> Option<u64> {
        self.context.knowledge.sharing.blocks.get(&start).copied()
    }

    fn assume(&mut self, assumption: Assumption) {
        self.notes.assumptions.insert(assumption);
    }

    fn clock(&mut self) -> Value {
        // Choices keep their keys, however many flags an instruction leaves undefined.
        let position = self.path.ordering.slot(Dependencies::NONE).position;
        Value::named(position ^ self.key(0).rotate_left(6), Traits::TIME)
    }

    fn is_pending(&self, value: Value) -> bool {
        value.from.picked & self.path.ordering.pending != 0
    }

    fn need(&mut self, value: Value, need: Need) -> Result<(), Halt> {
        let role = || self.context.knowledge.loops.variable(value.stand_in).role;
        let question = match value.from.picked & self.path.ordering.pending {
            0 if value.unknown == 0 || value.stand_in == 0 => return Ok(()),
            0 if role() == Role::Dead => Question::Learn(Lesson::Role(value.stand_in, Role::Live)),
            0 if need == Need::Exactly => {
                Question::Learn(Lesson::Role(value.stand_in, Role::Exact))
            }
            0 => return Ok(()),
            loads => Question::Blocked(loads),
        };
        Err(self.stop_at(question))
    }

    fn decide(&mut self, site: Pc, condition: Value, is_branch: bool) -> Result<bool, Halt> {
        if !is_branch && self.is_pending(condition) {
            return Ok(self.pick(2, Choice::Speculation)? == 1);
        }
        if !is_branch && condition.is_true() != Some(false) {
            self.path.ordering.enabling |= condition.from.picked;
        }
        let Some(holds) = condition.is_true() else {
            self.need(condition, Need::Roughly)?;
            self.notes.note_condition(site, None);
            return self.guess(site, condition);
        };
        self.need(Value::from(0).depending(condition.from), Need::Roughly)?;
        let (is_loaded, is_set) =
            (condition.from.picked != 0, condition.traits.contains(Traits::SETTING));
        self.notes.note_condition(site, condition.is_setting().then_some(holds));
        // A setting may yet turn out to be shared.
        if is_loaded || is_set && self.threads() > 1 {
            self.path.last_look = self.path.instructions;
        }
        if is_loaded || is_set && self.path.decision == Decision::Outside {
            self.path.decision = Decision::Data;
        }
        Ok(holds)
    }

    fn note_jump(&mut self, site: Pc, to: Value) {
        self.notes.note_jump(site, to.known(64).filter(|_| to.is_setting()));
    }

    fn choose(&mut self, count: usize) -> Result<usize, Halt> {
        if let Script::Plain(_) = self.script { Ok(0) } else { self.pick(count, Choice::Free) }
    }

    fn luck(&mut self, origin: Origin, luck: Luck, ways: usize) -> Result<Option<usize>, Halt> {
        let used = self.path.luck.iter().filter(|&&had| had == (luck, origin.site)).count();
        let way = match self.script {
            Script::Plain(_) => None,
            Script::Given if used >= allowance(luck) || !self.context.program.has_luck => None,
            _ => self.pick(1 + ways, Choice::Luck)?.checked_sub(1),
        };
        if way.is_some() {
            self.path.luck.push((luck, origin.site));
            self.path.had_luck = true;
            let passage =
                if luck == Luck::FailedStore { Passage::FailedStore } else { Passage::EarlyReturn };
            self.pass(origin, passage)?;
        }
        Ok(way)
    }

    fn unused_status(&mut self, site: Pc) -> Result<Option<Value>, Halt> {
        let loops = &self.context.knowledge.loops;
        match loops.statuses.get(&site) {
            _ if self.context.program.alone.is_some() => Ok(None),
            Some(&id) => Ok((loops.variable(id).role == Role::Dead).then(|| Value::dead(id))),
            None => Err(self.stop_at(Question::Learn(Lesson::Status(site)))),
        }
    }

    fn is_shared(&mut self, touch: Touch, claims: bool) -> Result<bool, Halt> {
        self.fit_locations(touch, claims)
    }

    fn locations(&self, range: Range<u64>) -> Vec<Range<u64>> {
        self.context.knowledge.sharing.overlapping(&range).to_vec()
    }

    fn load(&mut self, origin: Origin, touch: Touch) -> Result<Value, Halt> {
        self.load_pieces(origin, touch)
    }

    fn store(
        &mut self,
        origin: Origin,
        touch: Touch,
        value: Value,
        partner: Loads,
    ) -> Result<Loads, Halt> {
        self.need_unless_pending(value)?;
        self.store_pieces(origin, touch, value, partner)
    }

    fn pass(&mut self, origin: Origin, passage: Passage) -> Result<(), Halt> {
        self.note_passage(origin, passage)
    }

    fn slot(&mut self, origin: Origin) -> Slot {
        self.path.ordering.slot(origin.control)
    }

    fn store_in(
        &mut self,
        slot: &mut Slot,
        site: Option<Pc>,
        touch: Touch,
        value: Value,
    ) -> Result<(), Halt> {
        self.insert(slot, Origin { site, control: slot.control }, touch, value)
    }

    fn moment(&self) -> Moment {
        self.path.moment
    }

    fn wait(&mut self, site: Option<Pc>, since: Moment, wait: Wait) -> Halt {
        match self.script {
            Script::Given => self.stop_at(Question::Round(self.round(site, since, wait, true))),
            _ => Halt::Left,
        }
    }

    fn retract(&mut self) -> Halt {
        self.stop_at(Question::Void)
    }
}
