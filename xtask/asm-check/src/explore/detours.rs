//! Finds the paths of a thread that get where the same stores, and fewer of the same loads, would.
//!
//! A compare-and-swap that fails is one: the load before it could have read the newer value.

use super::knowledge::Role;
use super::question::{Access, Answer, Choice, Passed, Question};
use super::tree::{Gardener, Interruption, Node};
use crate::image::Pc;
use crate::interpret::{Local, Value};
use crate::memory_model::{Dependencies, Loads, members};

/// How far back a shorter path is looked for.
const MAX_STEPS: usize = 24;

/// What a shorter path may do too.
#[derive(Clone, Copy)]
enum Item<'t> {
    Load(&'t Access, Value),
    /// It must do this one.
    Store(&'t Access),
    Passage(&'t Passed),
    Fact(u64, Answer),
}

/// A path that is being fitted into a longer one.
#[derive(Clone)]
struct Fit<'a, 't> {
    /// What is left of the longer one.
    rest: &'a [Item<'t>],
    /// Each load's bit, and that of the load which it stands for.
    loads: Vec<(Loads, Loads)>,
    /// Whether it has skipped a load; or starts with an earlier option of the same choice, which
    /// decides between two paths that make the same loads.
    is_preferred: bool,
}

impl<'a, 't> Fit<'a, 't> {
    /// What it may do next, by index: all up to the next store.
    fn within_reach(&self) -> impl Iterator<Item = (usize, Item<'t>)> + use<'a, 't> {
        let store = self.rest.iter().position(|item| matches!(item, Item::Store(_)));
        self.rest.iter().copied().enumerate().take(store.map_or(usize::MAX, |index| index + 1))
    }

    fn is_same_store(&self, short: &Access, long: &Access) -> bool {
        let essence = |it: &Access| {
            (it.event.location, it.span.clone(), it.value, it.event.marks, it.is_inserted)
        };
        let (same, own, other) = (essence(short) == essence(long), &short.event, &long.event);
        same && self.renumbered(own.partner) == other.partner
            && self.is_weaker(own.address, other.address)
            && self.is_weaker(own.data, other.data)
            && self.is_weaker(own.control, other.control)
    }

    fn renumbered(&self, bit: Loads) -> Loads {
        self.loads.iter().find(|(own, _)| *own == bit && bit != 0).map_or(bit, |pair| pair.1)
    }

    /// Whether the shorter path's dependencies order no more than the longer one's.
    fn is_weaker(&self, short: Dependencies, long: Dependencies) -> bool {
        let within = |short: Loads, long: Loads| {
            members(short).all(|at| self.renumbered(1 << at) & long != 0)
        };
        within(short.computed, long.computed) && within(short.picked, long.picked)
    }

    /// The same, once it has taken the item at `index`.
    fn past(&self, index: usize) -> Self {
        let skips = self.rest[..index].iter().any(|item| matches!(item, Item::Load(..)));
        Self {
            rest: &self.rest[index + 1..],
            loads: self.loads.clone(),
            is_preferred: self.is_preferred || skips,
        }
    }
}

impl<'t> Gardener<'t, '_> {
    /// Whether any execution through `node` has a shorter one, which ends alike.
    pub fn is_detour(&mut self, node: &'t Node) -> Result<bool, Interruption> {
        if let Some(&known) = node.is_detour.get() {
            return Ok(known);
        }
        let mut is_detour = self.has_shorter_path(node)?;
        // Better to know before the store has been put in each of its places.
        if !is_detour && let Question::Store(_) = node.question {
            let next = self.child(node, Answer::Done)?;
            is_detour = self.is_detour(next)?;
        }
        Ok(*node.is_detour.get_or_init(|| is_detour))
    }

    fn has_shorter_path(&mut self, node: &'t Node) -> Result<bool, Interruption> {
        if node.checkpoint.is_none() {
            return Ok(false);
        }
        let (mut items, mut later) = (Vec::new(), node);
        for start in self.tree.ancestors(node).skip(1).take(MAX_STEPS) {
            let item = match (&start.question, later.answer) {
                (Question::Load(load), Answer::Value(value)) => Some(Item::Load(load, value)),
                (Question::Store(store), _) if !store.is_inserted => Some(Item::Store(store)),
                (Question::Fact(key), answer) => Some(Item::Fact(*key, answer)),
                (Question::Choice { .. }, _) => None,
                _ => break,
            };
            items.splice(0..0, item.into_iter().chain(later.passed.iter().map(Item::Passage)));
            let fit = Fit { rest: &items, loads: Vec::new(), is_preferred: false };
            let mut options = options(start, &fit);
            if let (Question::Choice { .. }, Answer::Option(taken)) =
                (&start.question, later.answer)
            {
                let fit = Fit { is_preferred: true, ..fit };
                options
                    .splice(0..0, (0..taken).map(|option| (Answer::Option(option), fit.clone())));
            }
            if self.leads_to(node, start, options, MAX_STEPS)? {
                return Ok(true);
            }
            later = start;
        }
        Ok(false)
    }

    /// Whether one of these answers to `node` is the start of a shorter path.
    fn leads_to(
        &mut self,
        goal: &Node,
        node: &'t Node,
        answers: Vec<(Answer, Fit<'_, 't>)>,
        steps: usize,
    ) -> Result<bool, Interruption> {
        for (answer, fit) in answers.into_iter().filter(|_| steps > 0) {
            let next = self.child(node, answer)?;
            let fit = next.passed.iter().try_fold(fit, |fit, passed| {
                let index = fit.within_reach().position(|(_, item)| {
                    matches!(item, Item::Passage(long) if long.passage == passed.passage
                        && fit.is_weaker(passed.control, long.control))
                });
                Some(fit.past(index?))
            });
            let Some(fit) = fit else { continue };
            let is_shorter =
                fit.is_preferred || fit.rest.iter().any(|item| matches!(item, Item::Load(..)));
            let has_arrived = is_shorter
                && !fit.rest.iter().any(|item| matches!(item, Item::Store(_)))
                && self.covers(next, goal, &fit);
            if has_arrived || self.leads_to(goal, next, options(next, &fit), steps - 1)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_counter(&self, head: Option<Pc>, local: Local) -> bool {
        let loops = &self.tree.knowledge.loops;
        (head.and_then(|head| loops.find(loops.heads.get(&head)?, local)))
            .is_some_and(|id| loops.variable(id).role == Role::Counter)
    }

    /// A long wait is run from its counters' real values, so those must not be lost.
    fn count_alike(&self, short: &Node, long: &Node) -> bool {
        let (Some(short), Some(long)) = (&short.onset, &long.onset) else {
            return long.onset.is_none();
        };
        let (short, long) = (&short.thread, &long.thread);
        let changes = long.locals.changes(&short.locals, &long.stack(self.machine));
        short.next == long.next
            && changes.into_iter().all(|(local, before, now)| {
                before.knowledge() == now.knowledge() || !self.is_counter(long.next, local)
            })
    }

    fn covers(&self, short_end: &Node, long_end: &Node, fit: &Fit) -> bool {
        let (Some(short), Some(long)) = (&short_end.checkpoint, &long_end.checkpoint) else {
            return false;
        };
        let is_counter = |local| self.is_counter(Some(long.head), local);
        let on_long = |local| {
            long.locals.dependencies(&long.stack).find(|(own, _)| *own == local).map(|(_, on)| on)
        };
        (short.head, short.step) == (long.head, long.step)
            && fit.is_weaker(short.control, long.control)
            && short.guesses.iter().all(|guess| long.guesses.contains(guess))
            && self.count_alike(short_end, long_end)
            && (long.locals.changes(&short.locals, &long.stack).into_iter())
                .all(|(local, before, now)| before.is_same(now) || is_counter(local))
            && (short.locals.dependencies(&short.stack))
                .all(|(local, on)| fit.is_weaker(on, on_long(local).unwrap_or_default()))
    }
}

/// The answers to `node` that fit.
fn options<'a, 't>(node: &Node, fit: &Fit<'a, 't>) -> Vec<(Answer, Fit<'a, 't>)> {
    let mut options = Vec::new();
    if let Question::Choice { count, kind, .. } = node.question {
        let count = if kind == Choice::Luck { 1 } else { count };
        options.extend((0..count).map(|option| (Answer::Option(option), fit.clone())));
    }
    for (index, item) in fit.within_reach() {
        match (&node.question, item) {
            (Question::Load(short), Item::Load(long, value))
                if short.event.location == long.event.location
                    && !short.event.is_piece
                    && long.event.marks.contains(short.event.marks)
                    && fit.is_weaker(short.event.address, long.event.address) =>
            {
                let mut fit = fit.past(index);
                fit.loads.push((short.event.bit, long.event.bit));
                options.push((Answer::Value(value), fit));
            }
            (Question::Store(short), Item::Store(long)) if fit.is_same_store(short, long) => {
                let mut fit = fit.past(index);
                fit.loads.push((short.event.bit, long.event.bit));
                options.push((Answer::Done, fit));
            }
            (Question::Fact(short), Item::Fact(long, answer)) if *short == long => {
                options.push((answer, fit.past(index)))
            }
            _ => {}
        }
    }
    options
}
