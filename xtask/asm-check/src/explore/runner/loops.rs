//! Finds the rounds of a loop that leave a thread as it was.

use std::sync::Arc;

use super::counters::FORESEEN;
use super::effect::{has_load, has_luck};
use super::{Runner, Script};
use crate::Refusal;
use crate::explore::knowledge::{Head, Role};
use crate::explore::question::{Effect, Ending, Onset, Question, Round};
use crate::explore::{Lesson, Rounds};
use crate::image::{Pc, Survey, Sweep};
use crate::interpret::{Halt, Local, Locals, Moment, Moved, Thread, Value, Wait, World, survey};

const MAX_CALL_DEPTH: usize = 64;
/// How many of a loop's rounds a new one is compared with.
const REMEMBERED: usize = 4;
/// A loop that asks nothing, such as a fixed delay, is run in full up to so many rounds.
const SILENT_ROUNDS: u32 = 1100;
/// How many rounds of one loop are gone on from, that another thread saw change memory and change
/// it back.
pub const CANCELLING_ROUNDS: u32 = 1;

/// The thread, as a round began.
#[derive(Clone)]
pub struct Arrival {
    pub head: Pc,
    depth: usize,
    pub moment: Moment,
    pub instruction: u64,
    /// Shared, since each step of a path copies its arrivals.
    pub locals: Arc<Locals>,
    /// Whether its counters kept their values, so that it stands for no later round.
    is_exact: bool,
    tally: Tally,
    /// How much luck the thread had had.
    luck: usize,
}

/// The rounds of a loop so far, by kind.
#[derive(Clone, Copy, Default)]
struct Tally {
    silent: u32,
    cancelling: u32,
    changing: u32,
    /// Those whose luck was not counted.
    forgiven: u32,
}

/// Those of one call of the client's.
#[derive(Clone, Default)]
pub struct Arrivals {
    /// Where the open calls return to.
    callers: Vec<Pc>,
    latest: Vec<Arrival>,
    jumps_back: u32,
    /// The loop whose first round has begun, and has made no access yet.
    untried: Option<Pc>,
    pub onset: Option<Arc<Onset>>,
}

impl Arrivals {
    pub fn note_access(&mut self) {
        self.untried = None;
    }
}

impl Runner<'_, '_> {
    /// Takes note that control has left the instruction at `pc`.
    pub(super) fn follow(&mut self, pc: Pc, moved: Moved) -> Result<Option<Ending>, Halt> {
        let Arrivals { callers, latest, jumps_back, .. } = &mut self.path.arrivals;
        match moved {
            Moved::Called(_) if callers.len() == MAX_CALL_DEPTH => {
                return Err(Refusal::Limit(MAX_CALL_DEPTH, "nested calls").into());
            }
            Moved::Called(back) => callers.push(back),
            Moved::Jumped(target) if callers.last() == Some(&target) => {
                callers.pop();
                latest.retain(|arrival| arrival.depth <= callers.len());
            }
            // Every loop has such a jump.
            Moved::Jumped(target) if target.pointer() <= pc.pointer() => {
                *jumps_back += 1;
                match self.context.program.rounds {
                    Rounds::Unrolled(most) => {
                        return Ok((*jumps_back > most).then_some(Ending::Bound(pc)));
                    }
                    _ if self.context.knowledge.loops.heads.contains_key(&target) => {}
                    _ => return Err(self.stop_at(Question::Learn(Lesson::Head(target)))),
                }
            }
            _ => {}
        }
        Ok(None)
    }

    /// The thread is about to run the instruction at `pc`.
    pub(super) fn arrive(&mut self, pc: Pc, thread: &mut Thread) -> Result<Option<Ending>, Halt> {
        let (Rounds::Understood(most), Some(head), false) = (
            self.context.program.rounds,
            self.context.knowledge.loops.heads.get(&pc),
            thread.is_in_delay_slot(),
        ) else {
            return Ok(None);
        };
        let depth = self.path.arrivals.callers.len();
        let is_here = |arrival: &Arrival| (arrival.head, arrival.depth) == (pc, depth);
        let earlier =
            Vec::from_iter(self.path.arrivals.latest.iter().rev().filter(|a| is_here(a)).cloned());
        let is_exact = head.is_tested_first && earlier.is_empty();
        self.note_onset(head, thread);
        self.forget(head, thread, is_exact);
        let mut tally = earlier.first().map(|last| last.tally).unwrap_or_default();
        match (earlier.first(), &self.script) {
            (None, _) => self.path.arrivals.untried = Some(pc),
            (Some(last), Script::Given) => {
                tally.silent = if last.moment == self.path.moment { tally.silent + 1 } else { 0 };
                let is_changing = self.effect(last.moment) == Effect::Changes;
                tally.changing += u32::from(is_changing && has_load(self.since(last.moment)));
                self.compare(pc, head, thread, &earlier, &mut tally)?;
                self.forgive_luck(head, thread, last, &mut tally);
            }
            _ => {}
        }
        let (moment, locals, luck) =
            (self.path.moment, thread.locals.clone(), self.path.luck.len());
        self.stretch.checkpoint = None;
        if !is_exact {
            self.set_checkpoint(pc, thread, locals.clone());
        }
        let latest = &mut self.path.arrivals.latest;
        if earlier.len() == REMEMBERED {
            latest.remove(latest.iter().position(is_here).expect("it was found there"));
        }
        let instruction = self.path.instructions;
        latest.push(Arrival {
            head: pc,
            depth,
            moment,
            instruction,
            locals: Arc::new(locals),
            is_exact,
            tally,
            luck,
        });
        Ok((tally.changing > most).then_some(Ending::Bound(pc)))
    }

    /// A loop may count its failures up to a few, or have its first idle round only after another.
    /// So the luck of such rounds is not counted against it.
    fn forgive_luck(&mut self, head: &Head, thread: &Thread, last: &Arrival, tally: &mut Tally) {
        if !has_luck(self.since(last.moment)) {
            return;
        }
        let most =
            if self.effect(last.moment) == Effect::Changes { 1 } else { FORESEEN as u32 + 2 };
        if tally.forgiven < most && self.may_count(head, thread, last) {
            tally.forgiven += 1;
            self.path.luck.truncate(last.luck);
        }
    }

    /// Whether something differs from the last round that no load went into.
    fn may_count(&self, head: &Head, thread: &Thread, last: &Arrival) -> bool {
        let stack = thread.stack(self.context.machine);
        let loaded = Vec::from_iter(thread.locals.dependencies(&stack).map(|(local, _)| local));
        self.differences(head, thread, &last.locals)
            .iter()
            .any(|(local, _)| !loaded.contains(local))
    }

    fn note_onset(&mut self, head: &Head, thread: &Thread) {
        let loops = &self.context.knowledge.loops;
        let counts = head.variables.iter().any(|&id| loops.variable(id).role == Role::Counter);
        let is_current = |onset: &Arc<Onset>| self.effect(onset.moment) != Effect::Changes;
        if matches!(self.script, Script::Given)
            && !self.path.arrivals.onset.as_ref().is_some_and(is_current)
        {
            let onset = || Arc::new(Onset { moment: self.path.moment, thread: thread.clone() });
            self.path.arrivals.onset = counts.then(onset);
        }
    }

    fn forget(&mut self, head: &Head, thread: &mut Thread, keeps_counters: bool) {
        let stack = thread.stack(self.context.machine);
        for &stand_in in &head.variables {
            let variable = self.context.knowledge.loops.variable(stand_in);
            let value = match variable.role {
                Role::Dead => Value::dead(stand_in),
                Role::Counter if !keeps_counters => self.clock(),
                _ => continue,
            };
            thread.locals.set(variable.local, &stack, Value { stand_in, ..value });
        }
    }

    /// What differs from `earlier`, short of counters, with its number if it has one.
    fn differences(
        &self,
        head: &Head,
        thread: &Thread,
        earlier: &Locals,
    ) -> Vec<(Local, Option<u16>)> {
        let loops = &self.context.knowledge.loops;
        let changes = thread.locals.changes(earlier, &thread.stack(self.context.machine));
        let matters = |&(_, before, now): &(Local, Value, Value)| {
            !before.is_same(now) || !self.orders_no_more(before.from, now.from)
        };
        let numbered =
            changes.into_iter().filter(matters).map(|(local, ..)| (local, loops.find(head, local)));
        numbered
            .filter(|(_, id)| id.is_none_or(|id| loops.variable(id).role != Role::Counter))
            .collect()
    }

    /// `earlier` are the loop's last rounds, latest first.
    fn compare(
        &mut self,
        pc: Pc,
        head: &Head,
        thread: &Thread,
        earlier: &[Arrival],
        tally: &mut Tally,
    ) -> Result<(), Halt> {
        let is_silent = (1..SILENT_ROUNDS).contains(&tally.silent);
        let is_quiet = |arrival: &&Arrival| {
            !arrival.is_exact && self.effect(arrival.moment) != Effect::Changes
        };
        let quiet = earlier.iter().filter(is_quiet);
        let quiet = Vec::from_iter(quiet.map(|a| (a, self.differences(head, thread, &a.locals))));
        if let Some((start, _)) = quiet.iter().find(|(_, differences)| differences.is_empty()) {
            let mut round = self.round(Some(pc), start.moment, Wait::Spin, false);
            round.is_last =
                round.effect == Effect::Cancels && tally.cancelling >= CANCELLING_ROUNDS;
            self.ask(Question::Round(round))?;
            *(if round.effect == Effect::Cancels {
                &mut tally.cancelling
            } else {
                &mut tally.changing
            }) += 1;
            return Ok(());
        }
        self.count_drift(pc, head, thread, earlier, tally)?;
        for (start, differences) in quiet.into_iter().filter(|_| !is_silent) {
            let unknown =
                differences.iter().filter(|(_, id)| id.is_none()).map(|(local, _)| *local);
            let unknown = Vec::from_iter(unknown);
            if !unknown.is_empty() {
                return Err(self.stop_at(Question::Learn(Lesson::Dead(pc, unknown))));
            }
            let loops = &self.context.knowledge.loops;
            let is_live = |(_, id): &(Local, Option<u16>)| {
                id.is_some_and(|id| loops.variable(id).role == Role::Live)
            };
            if differences.iter().any(is_live) {
                self.look_for_counters(start, thread)?;
            }
        }
        Ok(())
    }

    /// Counts a round that takes back its changes, and differs from the last only in what it read.
    fn count_drift(
        &mut self,
        pc: Pc,
        head: &Head,
        thread: &Thread,
        earlier: &[Arrival],
        tally: &mut Tally,
    ) -> Result<(), Halt> {
        if self.effect(earlier[0].moment) != Effect::Cancels
            || self.may_count(head, thread, &earlier[0])
        {
            return Ok(());
        }
        tally.cancelling += 1;
        match earlier.get(1).filter(|_| tally.cancelling > CANCELLING_ROUNDS) {
            // The last round may have found the lock free, but the one before it did not.
            Some(before) => {
                let round = self.round(Some(pc), before.moment, Wait::Spin, true);
                Err(self.stop_at(Question::Round(Round {
                    effect: Effect::Cancels,
                    has_drifted: true,
                    ..round
                })))
            }
            None => Ok(()),
        }
    }

    /// A counter that could end its loop before the first attempt must not be forgotten until then.
    pub(super) fn check_first_test(&mut self, condition: Value) -> Result<(), Halt> {
        let loops = &self.context.knowledge.loops;
        let own = (condition.stand_in != 0).then(|| loops.variable(condition.stand_in).head);
        match own.filter(|&head| self.path.arrivals.untried == Some(head)) {
            Some(pc) if loops.heads[&pc].counts_attempts && !loops.heads[&pc].is_tested_first => {
                Err(self.stop_at(Question::Learn(Lesson::TestedFirst(pc))))
            }
            _ => Ok(()),
        }
    }

    /// Whether the counter's loop has turned on something loaded, and can still be gone round from
    /// `site`.
    pub(super) fn may_wait_on(&mut self, counter: u16, site: Pc) -> bool {
        let (head, arrivals) =
            (self.context.knowledge.loops.variable(counter).head, &self.path.arrivals);
        let Some(first) = arrivals.latest.iter().find(|arrival| arrival.head == head) else {
            return false;
        };
        let (code, from) = (
            &self.context.machine.code,
            arrivals.callers.get(first.depth).copied().unwrap_or(site),
        );
        let reaches = || {
            let survey = Survey { follows_calls: false, sweep: Sweep::Never, ..survey(code) };
            survey.from([from]).is_ok_and(|flow| flow.reaches(head))
        };
        self.path.last_look >= first.instruction
            && *self.notes.leads_to.entry((from, head)).or_insert_with(reaches)
    }

    /// When the wait's round began. The thread has changed nothing since, and it is the last such
    /// round that has loaded, if any has.
    pub(super) fn waiting_since(&self) -> Option<Moment> {
        let moments = self.path.arrivals.latest.iter().map(|arrival| arrival.moment);
        let is_quiet = |&since: &Moment| {
            matches!(self.script, Script::Given) && self.effect(since) != Effect::Changes
        };
        let mut quiet = moments.filter(is_quiet);
        quiet.clone().rfind(|&since| has_load(self.since(since))).or_else(|| quiet.next())
    }
}
