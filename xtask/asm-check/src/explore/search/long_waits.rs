//! Asks of a wait that counts its rounds, what it does after very many.

use super::trial::Trial;
use super::{State, Stop, Waiting, Worker};
use crate::explore::Finding;
use crate::explore::endurance::{Endured, Memory};
use crate::explore::question::Question;
use crate::explore::tree::Node;
use crate::image::Pc;
use crate::interpret::Value;

impl<'t> Worker<'t, '_> {
    /// Whether the thread that ends a round at `node` may go round for ever, whatever memory holds.
    pub(super) fn is_endless(&self, node: &'t Node) -> bool {
        node.onset.is_some()
            && *node.is_endless.get_or_init(|| {
                let unknown = vec![Value::UNKNOWN; self.tree.initial.len()];
                let seen = self.gardener.as_seen(node, unknown.clone());
                matches!(self.gardener.endure(node, &seen, &unknown), Endured::Stuck(..))
            })
    }

    /// A round that the thread would repeat for ever, had it first waited for long enough.
    pub(super) fn stuck_in_the_end(
        &mut self,
        state: &State<'t>,
        thread: u8,
    ) -> Result<Option<Waiting<'t>>, Stop> {
        let cursor = state.cursors[usize::from(thread)];
        let rounds = Trial::idle_rounds(state, &mut self.gardener, cursor)?;
        let locations = 0..self.tree.initial.len() as u16;
        let last = Vec::from_iter(locations.map(|at| state.last_value(self.tree, at)));
        let earlier = self.memories_to_wait_on(state, thread, &last);
        for &round in &rounds {
            // One that starts on the last stores can read no others.
            let has_begun = round.onset.as_ref().is_some_and(|it| it.moment <= cursor.moment);
            for during in earlier.iter().filter(|_| has_begun).chain([&last]) {
                match self.gardener.endure(round, during, &last) {
                    Endured::Ends => {}
                    Endured::NoTelling => self.gardener.notes.unfollowed_waits.extend(site(round)),
                    Endured::Stuck(head, rounds_before) => {
                        let is_there = |node: &&Node| site(node) == Some(head);
                        let round = rounds.iter().copied().find(is_there).unwrap_or(round);
                        return Ok(Some(Waiting { round, rounds_before }));
                    }
                    Endured::Faulted(site, fault) => {
                        return Err(self.found(Finding::Fault(site, fault), state, &[]));
                    }
                }
            }
        }
        Ok(None)
    }

    /// What the thread last saw, and the same with each store that its next load may read.
    fn memories_to_wait_on(&self, state: &State<'t>, thread: u8, last: &Memory) -> Vec<Memory> {
        let seen = self.gardener.as_seen(state.cursors[usize::from(thread)], last.clone());
        let mut all = vec![seen.clone()];
        if let Question::Load(load) = state.question(thread) {
            let location = load.event.location;
            for rank in self.tree.places(state, thread, load).0.rev().step_by(2) {
                let mut memory = seen.clone();
                memory[usize::from(location)] =
                    state.value_of(self.tree, location, state.graph.store_at(location, rank));
                all.push(memory);
            }
        }
        all
    }
}

fn site(round: &Node) -> Option<Pc> {
    if let Question::Round(round) = round.question { round.site } else { None }
}
