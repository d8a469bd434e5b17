//! Lets a store take effect before an earlier load of its thread has one to read.

use super::{Alive, State, Stop, Worker};
use crate::explore::question::{Access, Answer, Question};
use crate::memory_model::Loads;

impl<'t> Worker<'t, '_> {
    /// Takes the first step that any thread can take beyond its postponed load.
    pub(super) fn run_ahead(&mut self, state: &mut State<'t>) -> Alive {
        for thread in self.threads() {
            if let Question::Load(_) = state.question(thread)
                && !self.tree.is_closer(thread)
                && let Some(is_alive) = self.step_ahead(state, thread)?
            {
                return Ok(is_alive);
            }
        }
        Ok(false)
    }

    /// A load on the way is given a store only when some store waits for it.
    fn step_ahead(&mut self, state: &mut State<'t>, thread: u8) -> Result<Option<bool>, Stop> {
        let mut node = state.cursors[usize::from(thread)];
        let (mut ready, mut ready_bits) = (Vec::<&Access>::new(), 0);
        // The stores that only their own thread may read so far.
        let (mut pending, mut forwardable) = (0, Vec::<&Access>::new());
        loop {
            let made = node.question.access().and_then(|access| state.early_node(thread, access));
            let (answer, wanted): (_, Loads) = match (&node.question, made) {
                (Question::Load(_), Some(id)) => (Answer::Value(state.value(self.tree, id)), 0),
                (Question::Load(load), None) => {
                    pending |= load.event.bit;
                    if state.is_ready(thread, load) {
                        ready_bits |= load.event.bit;
                        ready.push(load);
                    }
                    (Answer::Pending, 0)
                }
                (Question::Store(store), None) if store.awaits_outwards & pending == 0 => {
                    return self.store(state, thread, store, true).map(Some);
                }
                (Question::Store(store), None) => {
                    forwardable.push(store);
                    (Answer::Done, store.awaits_outwards & pending)
                }
                (Question::Store(_) | Question::Enter(..) | Question::Leave, _) => {
                    (Answer::Done, 0)
                }
                (&(Question::Skipped(loads) | Question::Blocked(loads)), _) => {
                    (Answer::Done, loads)
                }
                (&Question::Choice { key, count, .. }, _) if state.decision(key).is_none() => {
                    self.decide(state, key, count);
                    continue;
                }
                (&Question::Fact(key), _) if state.decision(key).is_none() => {
                    self.decide(state, key, 2);
                    continue;
                }
                (&(Question::Choice { key, .. } | Question::Fact(key)), _) => {
                    (Answer::Option(state.decision(key).unwrap_or(0)), 0)
                }
                _ => return Ok(None),
            };
            if wanted & !ready_bits == 0
                && let Some(load) = ready.iter().find(|load| load.event.bit & wanted != 0)
            {
                let feeds = |store: &&&Access| {
                    store.event.location == load.event.location
                        && store.event.position < load.event.position
                };
                return Ok(Some(match forwardable.iter().find(feeds) {
                    Some(store) => self.store(state, thread, store, true)?,
                    None => self.load(state, thread, load, None)?,
                }));
            }
            if let Question::Blocked(_) = node.question {
                return Ok(None);
            }
            node = self.gardener.child(node, answer)?;
        }
    }

    /// Moves the cursor past `access`, if that was made ahead of its turn. Returns whether the
    /// state lives on, which it does only if the thread really does what it did then.
    pub(super) fn catch_up(
        &mut self,
        state: &mut State<'t>,
        thread: u8,
        access: &'t Access,
    ) -> Result<Option<bool>, Stop> {
        let Some(id) = state.early_node(thread, access) else {
            let is_passed = |&id: &usize| {
                let node = &state.graph.nodes[id];
                node.thread == thread && node.position < access.event.position
            };
            return Ok(state.early.iter().any(is_passed).then_some(false));
        };
        let early = std::mem::replace(&mut state.graph.nodes[id].access, access);
        let essence = |it: &Access| (it.event.is_store, it.event.bit, it.event.partner, it.value);
        if essence(early) != essence(access)
            || early.event != access.event && !self.allows(&state.graph, id)?
        {
            return Ok(Some(false));
        }
        state.early.retain(|&other| other != id);
        let answer = if access.event.is_store {
            Answer::Done
        } else {
            Answer::Value(state.value(self.tree, id))
        };
        self.answer(state, thread, answer).map(|()| Some(true))
    }
}
