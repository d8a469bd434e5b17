//! Runs one thread on from where it stands, while all others stand still, to see if it gets anywhere.

use super::State;
use crate::explore::question::{Answer, Choice, Effect, Question};
use crate::explore::tree::{Gardener, Interruption, Node};
use crate::interpret::{Moment, Value};

/// Some locations, and what they hold in place of their last stores.
pub type Changes = Vec<(u16, Value)>;

pub struct Trial<'s, 't> {
    state: &'s State<'t>,
    /// Without this, the thread has got somewhere once it loads.
    may_load: bool,
    /// What another thread has changed, for the moment.
    passing: Changes,
    /// What this one makes of memory on its way.
    pub changes: Vec<Changes>,
    /// When the earliest round began that it has come to the end of, and the way to that end.
    earliest: (Moment, Way),
    /// Whether it tries every way, even after one that gets somewhere.
    is_thorough: bool,
    /// The ends of the idle rounds that it has come to.
    rounds: Vec<&'t Node>,
    /// Whether what the thread does turns on something unknown.
    pub has_guessed: bool,
}

/// One way on.
#[derive(Clone, Default)]
struct Way {
    stored: Changes,
    facts: Vec<(u64, u8)>,
}

type Stuck<'t> = Result<Option<&'t Node>, Interruption>;

impl<'s, 't> Trial<'s, 't> {
    pub fn new(state: &'s State<'t>, passing: Changes) -> Self {
        let (changes, rounds, is_thorough, has_guessed) = Default::default();
        let (may_load, earliest) = (true, (Moment::MAX, Way::default()));
        Self { state, may_load, passing, changes, earliest, is_thorough, rounds, has_guessed }
    }

    pub fn blind(state: &'s State<'t>) -> Self {
        Self { may_load: false, ..Self::new(state, Vec::new()) }
    }

    /// The end of an idle round, if every way on from `node` that needs no luck comes to one.
    pub fn stuck(&mut self, gardener: &mut Gardener<'t, '_>, node: &'t Node) -> Stuck<'t> {
        let mut start = node;
        let Some(end) = self.walk(gardener, start, &mut Way::default())? else { return Ok(None) };
        // A round that had begun may have read older stores, and its choices gone otherwise.
        while let (since, mut way) = self.earliest.clone()
            && since < start.moment
        {
            let mut earlier = gardener.tree.ancestors(start);
            start = earlier.find(|it| it.moment == since).expect("it began at some node");
            if self.walk(gardener, start, &mut way)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(end))
    }

    /// The end of each idle round that some way on from `node` comes to.
    pub fn idle_rounds(
        state: &'s State<'t>,
        gardener: &mut Gardener<'t, '_>,
        node: &'t Node,
    ) -> Result<Vec<&'t Node>, Interruption> {
        let mut trial = Self { is_thorough: true, ..Self::new(state, Vec::new()) };
        trial.walk(gardener, node, &mut Way::default()).map(|_| trial.rounds)
    }

    fn value(&self, gardener: &Gardener, stored: &[(u16, Value)], location: u16) -> Value {
        let changed = stored.iter().chain(&self.passing).find(|(at, _)| *at == location);
        changed.map_or_else(|| self.state.last_value(gardener.tree, location), |(_, value)| *value)
    }

    fn walk(
        &mut self,
        gardener: &mut Gardener<'t, '_>,
        mut node: &'t Node,
        way: &mut Way,
    ) -> Stuck<'t> {
        loop {
            let answer = match &node.question {
                Question::Load(load) if self.may_load => {
                    Answer::Value(self.value(gardener, &way.stored, load.event.location))
                }
                Question::Store(store) if self.may_load => {
                    let location = store.event.location;
                    if gardener.tree.knowledge.sharing.is_for_calls(location) {
                        return Ok(None);
                    }
                    way.stored.retain(|(at, _)| *at != location);
                    if store.value != self.value(gardener, &[], location) {
                        way.stored.push((location, store.value));
                        if !self.changes.contains(&way.stored) {
                            self.changes.push(way.stored.clone());
                        }
                    }
                    Answer::Done
                }
                Question::Choice { kind: Choice::Luck, .. } => Answer::Option(0),
                &Question::Choice { count, .. } => {
                    self.has_guessed = true;
                    for option in 1..count {
                        let child = gardener.child(node, Answer::Option(option))?;
                        if self.walk(gardener, child, &mut way.clone())?.is_none()
                            && !self.is_thorough
                        {
                            return Ok(None);
                        }
                    }
                    Answer::Option(0)
                }
                &Question::Fact(key) => {
                    let tried = way
                        .facts
                        .iter()
                        .find(|(other, _)| *other == key)
                        .map(|(_, option)| *option);
                    let known = self.state.decision(key).or(tried);
                    if known.is_none() {
                        // One value that keeps it waiting is enough.
                        let mut other = way.clone();
                        other.facts.push((key, 1));
                        if let Some(end) = self.walk(gardener, node, &mut other)? {
                            *way = other;
                            return Ok(Some(end));
                        }
                        way.facts.push((key, 0));
                    }
                    Answer::Option(known.unwrap_or(0))
                }
                Question::Round(round)
                    if !round.has_drifted
                        && (way.stored.is_empty() || round.effect == Effect::Cancels) =>
                {
                    if round.since < self.earliest.0 {
                        self.earliest = (round.since, way.clone());
                    }
                    self.rounds.extend(self.is_thorough.then_some(node));
                    return Ok(Some(node));
                }
                _ => return Ok(None),
            };
            node = gardener.child(node, answer)?;
        }
    }
}
