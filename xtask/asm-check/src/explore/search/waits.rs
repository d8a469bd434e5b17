//! Which rounds of a loop can be dropped, and which threads would wait for ever.

use super::{State, Stop, Worker};
use crate::explore::MAX_THREADS;
use crate::explore::question::{Answer, Choice, Effect, Question, Round};
use crate::explore::tree::Node;
use crate::interpret::{Hidden, Moment, Value};
use crate::memory_model::Id;

/// A thread, run on from where it stands while all others stand still.
#[derive(Clone, Default)]
struct Trial {
    /// Every choice from here on is being tried.
    floor: Moment,
    /// Without this, it has made progress once it loads.
    may_load: bool,
    stored: Vec<(u16, Value)>,
    facts: Vec<(u64, u8)>,
}

/// For each thread that waits, the end of a round in which it does.
pub type Waits<'t> = [Option<&'t Node>; MAX_THREADS];

impl<'t> Worker<'t, '_> {
    /// Whether a state with this round is of no use, since another has all but the round.
    pub(super) fn is_dropped(&mut self, state: &State<'t>, node: &'t Node) -> Result<bool, Stop> {
        let Question::Round(round @ Round { effect: Effect::None, .. }) = node.question else {
            return Ok(false);
        };
        // A loop that looks at nothing, and has no way out, is where the thread stays.
        let trial = Trial { floor: node.moment, ..Trial::default() };
        Ok(round.has_load || round.has_luck || self.stuck(state, node, trial)?.is_none())
    }

    /// The thread's nodes since the round began.
    fn nodes_of(&self, state: &State<'t>, thread: u8, round: &Round) -> Vec<Id> {
        let cursor = state.cursors[usize::from(thread)];
        let steps = self.tree.ancestors(cursor).take_while(|node| node.moment >= round.since);
        let count = steps.filter(|node| node.question.access().is_some()).count();
        let own =
            (0..state.graph.nodes.len()).rev().filter(|&id| state.graph.nodes[id].thread == thread);
        own.filter(|id| !state.early.contains(id)).take(count).collect()
    }

    /// Whether, so far, every other thread would have read and stored the same without the round.
    pub(super) fn leaves_no_trace(&self, state: &State<'t>, thread: u8, round: &Round) -> bool {
        let (graph, own) = (&state.graph, self.nodes_of(state, thread, round));
        own.iter().filter(|&&id| graph.nodes[id].is_store).all(|&id| {
            let (location, rank) = (graph.nodes[id].location, graph.nodes[id].rank);
            let is_own = |store: Option<Id>| store.is_some_and(|store| own.contains(&store));
            let mut earlier = (0..rank).step_by(2).rev().map(|rank| graph.store_at(location, rank));
            let before = earlier.find(|&store| !is_own(store)).flatten();
            let is_unread = || {
                graph.nodes.iter().all(|node| node.thread == thread || node.source() != Some(id))
            };
            state.value(self.tree, id) == state.value_of(self.tree, location, before)
                || is_own(graph.store_at(location, rank + 2)) && is_unread()
        })
    }

    /// None if some thread could go on, by reading the last stores.
    pub(super) fn waits(&mut self, state: &State<'t>) -> Result<Option<Waits<'t>>, Stop> {
        let mut waits = [None; MAX_THREADS];
        for thread in self.threads() {
            let node = state.cursors[usize::from(thread)];
            if !matches!(node.question, Question::End(_)) && !self.tree.is_unstarted(state, thread)
            {
                let trial = Trial { floor: node.moment, may_load: true, ..Trial::default() };
                let Some(round) = self.stuck(state, node, trial)? else {
                    self.note_cut_waits(state);
                    return Ok(None);
                };
                waits[usize::from(thread)] = Some(round);
            }
        }
        Ok(Some(waits))
    }

    /// Waits that were cut short might keep each other going for ever. They do not, if each failed
    /// for something that another thread has changed since.
    fn note_cut_waits(&mut self, state: &State<'t>) {
        let cut = |thread| match state.question(thread) {
            Question::Round(round) if round.is_last && round.effect == Effect::Cancels => {
                Some(round)
            }
            _ => None,
        };
        for (thread, round) in self.threads().filter_map(|thread| Some((thread, cut(thread)?))) {
            self.caveats.has_cut_wait = true;
            let is_cancelling = |other| matches!(state.question(other), Question::Round(it) if it.effect == Effect::Cancels);
            let is_over = |other| {
                is_cancelling(other)
                    || self.tree.is_closer(other)
                    || matches!(state.question(other), Question::End(_))
            };
            let is_overtaken = |&id: &Id| {
                let load = &state.graph.nodes[id];
                let mut stores = state.graph.stores(load.location);
                !load.is_store
                    && stores
                        .any(|(_, store)| store.rank > load.rank && !is_cancelling(store.thread))
            };
            if self.threads().all(is_over)
                && !self.nodes_of(state, thread, round).iter().any(is_overtaken)
            {
                self.caveats.bound = round.site;
            }
        }
    }

    /// The end of an idle round, if every way on from `node` that needs no luck comes to one.
    fn stuck(
        &mut self,
        state: &State<'t>,
        mut node: &'t Node,
        mut trial: Trial,
    ) -> Result<Option<&'t Node>, Stop> {
        loop {
            let answer = match &node.question {
                Question::Load(load) if trial.may_load => {
                    let own = trial.stored.iter().find(|(at, _)| *at == load.event.location);
                    Answer::Value(own.map_or_else(
                        || state.last_value(self.tree, load.event.location),
                        |own| own.1,
                    ))
                }
                Question::Store(store) if trial.may_load => {
                    let location = store.event.location;
                    let address =
                        self.tree.knowledge.sharing.locations[usize::from(location)].start;
                    if Hidden::at(address)
                        .is_some_and(|(hidden, _)| !matches!(hidden, Hidden::Event(_)))
                    {
                        return Ok(None);
                    }
                    trial.stored.retain(|(at, _)| *at != location);
                    let is_change = store.value != state.last_value(self.tree, location);
                    trial.stored.extend(is_change.then_some((location, store.value)));
                    Answer::Done
                }
                Question::Choice { kind: Choice::Luck, .. } => Answer::Option(0),
                &Question::Choice { count, .. } => {
                    for option in 1..count {
                        let child = self.gardener.child(node, Answer::Option(option))?;
                        if self.stuck(state, child, trial.clone())?.is_none() {
                            return Ok(None);
                        }
                    }
                    Answer::Option(0)
                }
                &Question::Fact(key) => {
                    let tried =
                        trial.facts.iter().find(|(other, _)| *other == key).map(|fact| fact.1);
                    let known = state.decision(key).or(tried);
                    if known.is_none() {
                        // One value that keeps it waiting is enough.
                        let mut other = trial.clone();
                        other.facts.push((key, 1));
                        if let Some(round) = self.stuck(state, node, other)? {
                            return Ok(Some(round));
                        }
                        trial.facts.push((key, 0));
                    }
                    Answer::Option(known.unwrap_or(0))
                }
                Question::Round(round) if trial.stored.is_empty() => {
                    if round.since >= trial.floor {
                        return Ok(Some(node));
                    }
                    // Its earlier loads may have read older stores, and its choices gone otherwise.
                    let start = self.tree.ancestors(node).find(|it| it.moment == round.since);
                    let trial = Trial { floor: round.since, ..trial };
                    let again = self.stuck(state, start.expect("it began at some node"), trial)?;
                    return Ok(again.map(|_| node));
                }
                _ => return Ok(None),
            };
            node = self.gardener.child(node, answer)?;
        }
    }
}
