//! The thread that starts last sees only the last stores, so it is run once for each such memory.

use rustc_hash::FxHashSet;

use super::{Alive, State, Worker};
use crate::interpret::Provenance;

/// Memories, with the facts that held.
pub type Memo = FxHashSet<(Vec<(u64, u64, u64)>, Vec<(u64, u8)>)>;

impl<'t> Worker<'t, '_> {
    /// Every other thread has ended.
    pub(super) fn start_closer(&mut self, state: &mut State<'t>) -> Alive {
        self.judge_sections(state)?;
        self.check_freed(state, &[])?;
        // No load of theirs can wait for its stores.
        state.alternatives.clear();
        state.is_closing = true;
        let memory = (0..self.tree.initial.len() as u16).map(|location| {
            let value = state.last_value(self.tree, location);
            let name = if value.provenance == Provenance::Freed { 1 } else { value.name };
            (value.bits, value.unknown, name)
        });
        let is_new = self.closed.insert((memory.collect(), state.decided.clone()));
        self.executions += u64::from(!is_new);
        Ok(is_new)
    }
}
