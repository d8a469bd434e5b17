//! Which rounds of a loop can be dropped, and which threads would wait for ever.

use super::trial::Trial;
use super::{State, Stop, Worker};
use crate::explore::MAX_THREADS;
use crate::explore::question::{Effect, Question, Round};
use crate::explore::tree::Node;
use crate::memory_model::Id;

/// A thread that waits for ever.
#[derive(Clone, Copy)]
pub struct Waiting<'t> {
    /// The end of a round in which it does.
    pub round: &'t Node,
    /// The idle rounds that it takes to get there, if only its counters' real values show that.
    pub rounds_before: u128,
}

pub type Waits<'t> = [Option<Waiting<'t>>; MAX_THREADS];

impl<'t> Worker<'t, '_> {
    /// Whether a state with this round is of no use, since another has all but the round.
    pub(super) fn is_dropped(&mut self, state: &State<'t>, node: &'t Node) -> Result<bool, Stop> {
        let Question::Round(round @ Round { effect: Effect::None, .. }) = node.question else {
            return Ok(false);
        };
        // A loop that looks at nothing, and has no way out, is where the thread stays.
        Ok(round.has_luck
            || !self.is_endless(node)
                && (round.has_load
                    || Trial::blind(state).stuck(&mut self.gardener, node)?.is_none()))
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
        let (mut waits, mut passing, mut guessers) = ([None; MAX_THREADS], Vec::new(), Vec::new());
        for thread in self.threads() {
            let (node, mut trial) =
                (state.cursors[usize::from(thread)], Trial::new(state, Vec::new()));
            if !matches!(node.question, Question::End(_)) && !self.tree.is_unstarted(state, thread)
            {
                if is_torn(state, thread) {
                    return Ok(None);
                }
                waits[usize::from(thread)] = (trial.stuck(&mut self.gardener, node)?)
                    .map(|round| Waiting { round, rounds_before: 0 });
                match waits[usize::from(thread)] {
                    Some(_) => passing.extend(trial.changes.into_iter().map(|it| (thread, it))),
                    None if trial.has_guessed => guessers.push(thread),
                    None => return Ok(self.goes_on(state)),
                }
            }
        }
        for thread in self.threads() {
            if waits[usize::from(thread)].is_some_and(|it| it.round.onset.is_some()) {
                // It stays stuck, but may yet go wrong.
                self.stuck_in_the_end(state, thread)?;
            }
        }
        for thread in guessers {
            let Some(waiting) = self.stuck_in_the_end(state, thread)? else {
                return Ok(self.goes_on(state));
            };
            waits[usize::from(thread)] = Some(waiting);
        }
        // What one thread changes and changes back may let another go on.
        for (changer, passing) in passing {
            for thread in self
                .threads()
                .filter(|&other| other != changer && waits[usize::from(other)].is_some())
            {
                let node = state.cursors[usize::from(thread)];
                if Trial::new(state, passing.clone()).stuck(&mut self.gardener, node)?.is_none() {
                    return Ok(self.goes_on(state));
                }
            }
        }
        Ok(Some(waits))
    }

    fn goes_on(&mut self, state: &State<'t>) -> Option<Waits<'t>> {
        self.note_cut_waits(state);
        None
    }

    /// Waits that were cut short might keep each other going for ever. They do not, if each failed
    /// for something that another thread has changed since.
    fn note_cut_waits(&mut self, state: &State<'t>) {
        let cancelling = |thread| match state.question(thread) {
            Question::Round(round) if round.effect == Effect::Cancels => Some((thread, round)),
            _ => None,
        };
        let rounds = Vec::from_iter(self.threads().filter_map(cancelling));
        let is_over = |other| {
            cancelling(other).is_some()
                || self.tree.is_closer(other)
                || matches!(state.question(other), Question::End(_))
        };
        let cut = Vec::from_iter(rounds.iter().filter(|(_, round)| round.is_last));
        self.caveats.has_cut_wait |= !cut.is_empty();
        let nodes = |&(thread, round): &(u8, &Round)| self.nodes_of(state, thread, round);
        let passing = Vec::from_iter(rounds.iter().flat_map(nodes));
        let is_overtaken = |&id: &Id| {
            let load = &state.graph.nodes[id];
            let mut stores = state.graph.stores(load.location);
            !load.is_store
                && stores.any(|(id, store)| store.rank > load.rank && !passing.contains(&id))
        };
        let are_all_cut = cut.len() == rounds.len() && self.threads().all(is_over);
        if are_all_cut && !self.tree.program.may_wait && !passing.iter().any(is_overtaken) {
            self.caveats.bound =
                self.caveats.bound.or(cut.first().and_then(|(_, round)| round.site));
        }
    }
}

/// Whether the thread stands inside an access, and an earlier piece of that missed a store. With
/// the last stores for its other pieces, it would read what was never there.
fn is_torn(state: &State, thread: u8) -> bool {
    let Question::Load(load) = state.question(thread) else { return false };
    let graph = &state.graph;
    let mut pieces =
        graph.nodes.iter().filter(|it| (it.thread, it.position) == (thread, load.event.position));
    pieces.any(|piece| piece.source() != graph.last_store(piece.location))
}
