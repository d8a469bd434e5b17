//! What a thread does to shared memory, with nothing of the instruction that did it.

use std::ops::BitOr;

use super::{Marks, Orders};

/// Sets of a thread's events, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dependencies {
    /// What the value was computed from.
    pub computed: u64,
    /// Those, and what only decided between two values, as a conditional move's condition does.
    pub picked: u64,
}

impl Dependencies {
    pub const NONE: Self = Self { computed: 0, picked: 0 };

    pub fn on(event: usize) -> Self {
        Self { computed: 1 << event, picked: 1 << event }
    }

    pub fn only_picked(self) -> Self {
        Self { computed: 0, ..self }
    }
}

impl BitOr for Dependencies {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { computed: self.computed | other.computed, picked: self.picked | other.picked }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Load,
    Store,
    Fence(Orders),
    Refetch,
    /// A store-conditional that failed. It does nothing, but a counterexample shows it.
    FailedStore,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub kind: Kind,
    pub location: usize,
    /// The whole location's value.
    pub value: u64,
    /// The location's bits that the access covers.
    pub lanes: u64,
    pub marks: Marks,
    /// The other half, if this is one of an atomic load and store.
    pub partner: Option<usize>,
    pub address: Dependencies,
    pub data: Dependencies,
    pub control: Dependencies,
}

impl Event {
    pub fn is_load(&self) -> bool {
        self.kind == Kind::Load
    }

    pub fn is_store(&self) -> bool {
        self.kind == Kind::Store
    }

    pub fn is_access(&self) -> bool {
        self.is_load() || self.is_store()
    }
}
