//! Finds the variables of a loop that change by themselves, by repeating one of its rounds.

use super::effect::{has_load, has_luck};
use super::loops::Arrival;
use super::{Notes, Runner, Script};
use crate::explore::Lesson;
use crate::explore::knowledge::Role;
use crate::explore::question::{Answer, Question};
use crate::interpret::{Halt, Local, Thread, Value};

/// A loop that ends within so many more rounds is run in full.
pub const FORESEEN: usize = 3;
/// One that ends within so many is run in full where its counters turn out to matter.
const SHORT: usize = 32;
const MAX_FORESEEN_INSTRUCTIONS: usize = 200_000;

/// One round's questions and answers.
pub struct Replay<'a> {
    steps: Vec<(&'a Question, Answer)>,
    next: usize,
}

impl Replay<'_> {
    /// None once the thread does something else.
    pub fn answer(&mut self, question: &Question) -> Option<Answer> {
        let &(earlier, answer) = self.steps.get(self.next)?;
        self.next += 1;
        question.repeats(earlier).then_some(answer)
    }
}

impl Runner<'_, '_> {
    /// `thread` has just ended the round that began with `start`.
    pub(super) fn look_for_counters(
        &mut self,
        start: &Arrival,
        thread: &Thread,
    ) -> Result<(), Halt> {
        // A compare-and-swap fails again only if it expects the old value again.
        let changes = thread.locals.changes(&start.locals, &thread.stack(self.context.machine));
        let loaded = changes.into_iter().filter(|(.., now)| now.from.picked != 0);
        let loaded = Vec::from_iter(loaded.map(|(local, before, _)| (local, before)));
        match self.repeat(start, thread, &[]).or_else(|| self.repeat(start, thread, &loaded)) {
            Some(Some(lesson)) => Err(self.stop_at(Question::Learn(lesson))),
            _ => Ok(()),
        }
    }

    /// Repeats the round with the same answers, each time from the values of `kept`. None if the
    /// thread then does something else.
    fn repeat(
        &self,
        start: &Arrival,
        thread: &Thread,
        kept: &[(Local, Value)],
    ) -> Option<Option<Lesson>> {
        let (round, loops) = (self.since(start.moment), &self.context.knowledge.loops);
        let steps =
            round.iter().copied().filter(|(question, _)| !matches!(question, Question::Round(_)));
        let (script, mut notes) =
            (Script::Replay(Replay { steps: steps.collect(), next: 0 }), Notes::default());
        let mut runner =
            Runner { script, ..self.context.runner(self.path.clone(), &[], &mut notes) };
        let (head, mut thread, mut changed) =
            (&loops.heads[&start.head], thread.clone(), Vec::new());
        for _ in 0..FORESEEN {
            let before = thread.locals.clone();
            if !runner.replay_round(start, &mut thread, kept) {
                let Some(Question::Learn(lesson)) = runner.question else { return None };
                return Some(Some(lesson));
            }
            let changes = thread.locals.changes(&before, &thread.stack(self.context.machine));
            // What a failed store-conditional's load went into is kept, so that a wrong sum shows.
            let counts = |&(_, before, now): &(Local, Value, Value)| {
                !before.is_same(now) && (now.from == before.from || !has_luck(round))
            };
            let counted = changes.into_iter().filter(counts);
            changed.extend(counted.filter_map(|(local, ..)| loops.find(head, local)));
        }
        let is_counter = |id: &u16| {
            loops.variable(*id).role == Role::Live
                && changed.iter().filter(|&other| other == id).count() > 1
        };
        let variables = Vec::from_iter(head.variables.iter().copied().filter(is_counter));
        Some((!variables.is_empty()).then(|| Lesson::Counters {
            variables,
            counts_attempts: has_load(round) || self.path.last_look >= start.instruction,
            is_short: !(FORESEEN..SHORT).all(|_| runner.replay_round(start, &mut thread, kept)),
        }))
    }

    /// Whether the thread went round once more in the same way.
    fn replay_round(
        &mut self,
        start: &Arrival,
        thread: &mut Thread,
        kept: &[(Local, Value)],
    ) -> bool {
        let stack = thread.stack(self.context.machine);
        kept.iter().for_each(|&(local, value)| thread.locals.set(local, &stack, value));
        for _ in 0..MAX_FORESEEN_INSTRUCTIONS {
            if !matches!(self.advance(thread), Ok(None)) || thread.next.is_none() {
                return false;
            }
            if let Script::Replay(replay) = &mut self.script
                && thread.next == Some(start.head)
                && replay.next == replay.steps.len()
            {
                replay.next = 0;
                return true;
            }
        }
        false
    }
}
