//! Like threads that have done alike. Of two executions that only swap them, one is enough.

use super::{State, Worker};
use crate::explore::question::Question;
use crate::interpret::Hidden;

impl<'t> Worker<'t, '_> {
    /// The threads that the state would be the same for, if they took the place of `thread`.
    pub(super) fn twins(&self, state: &State<'t>, thread: u8) -> Vec<u8> {
        let role = |thread: u8| self.tree.program.roles.get(usize::from(thread));
        let standing = |thread: u8| {
            let Question::Load(load) = state.question(thread) else { return None };
            let history = state.cursors[usize::from(thread)].history;
            Some((
                role(thread)?,
                history,
                load.event.position,
                load.event.location,
                state.readable_from(thread, load),
            ))
        };
        let own = standing(thread);
        let mut twins = Vec::from_iter(self.threads().filter(|&other| {
            other != thread
                && role(other) == role(thread)
                && own.is_some()
                && standing(other) == own
        }));
        twins.retain(|&other| {
            self.is_unnoticed(state, thread)
                && self.reads(state, thread) == self.reads(state, other)
                && self.is_unnoticed(state, other)
        });
        twins
    }

    /// What each of the thread's loads read, unless that is the thread's own.
    fn reads(&self, state: &State<'t>, thread: u8) -> Vec<(u16, Option<usize>)> {
        let nodes = &state.graph.nodes;
        let loads = nodes.iter().filter(|node| node.thread == thread && !node.is_store);
        let foreign =
            loads.filter(|load| load.source().is_none_or(|id| nodes[id].thread != thread));
        foreign.map(|load| (load.location, load.source())).collect()
    }

    /// Whether no other thread has touched or waits on anything that this one has stored to, or
    /// that stands for it in the kernel.
    fn is_unnoticed(&self, state: &State<'t>, thread: u8) -> bool {
        let nodes = &state.graph.nodes;
        let is_its = |location: u16| {
            let address = self.tree.knowledge.sharing.locations[usize::from(location)].start;
            matches!(Hidden::at(address), Some((Hidden::Sleep { .. } | Hidden::Event(_), _)))
                || state.graph.stores(location).any(|(_, store)| store.thread == thread)
        };
        let touched = nodes.iter().map(|node| (node.thread, node.location));
        let awaited = state.postponed.iter().map(|load| (load.thread, load.location));
        state.early.is_empty()
            && touched.chain(awaited).all(|(other, location)| other == thread || !is_its(location))
    }
}
