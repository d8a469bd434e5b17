//! What checking some obligations found.

use std::collections::BTreeSet;

use super::client::Topic;
use crate::explore::{Loops, Notes, Progress, Sharing};
use crate::image::{Image, Pc};
use crate::interpret::{Assumption, Fault};
use crate::{Refusal, explore};

/// An obligation that does not hold.
pub(crate) struct Failure {
    pub obligation: String,
    pub topic: Topic,
    /// Whether the project knows of it.
    pub is_tolerated: bool,
    pub message: String,
    /// Absent if the trouble is that nothing can happen at all.
    pub witness: Option<explore::Witness>,
}

/// The outcome of checking some obligations.
#[derive(Default)]
pub struct Report {
    /// In the obligations' order.
    pub(crate) failures: Vec<Failure>,
    /// What some allowed execution does wrong, and where.
    pub(crate) faults: BTreeSet<(Pc, Fault)>,
    /// Why some obligation could not be judged.
    pub(crate) refusal: Option<Refusal>,
    pub(crate) notes: Notes,
    /// The addresses of the globals that the code stores to.
    pub(crate) written_globals: BTreeSet<u64>,
    /// By obligation.
    pub(crate) searches: Vec<Search>,
    pub(crate) loops: Loops,
    /// Of all the searches together.
    pub(crate) progress: Progress,
    /// Whether a wait was cut short, whose rounds change memory and change it back.
    pub(crate) has_cut_wait: bool,
    /// Whether an access covered part of another, on a model that has no rules for that.
    pub(crate) has_split_access: bool,
    /// The extra obligations that were given up.
    pub(crate) unfinished: Vec<String>,
    /// The atomic instructions that no client got to.
    pub(crate) unreached: Vec<Pc>,
}

/// What it took to search one obligation.
pub(crate) struct Search {
    /// The instructions that it saw access or order memory.
    pub exercised: BTreeSet<Pc>,
    pub sharing: Sharing,
    pub steps: u64,
}

/// What a verdict takes for granted, by name.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Assumptions {
    /// The functions that were called and not followed, and so gave no ordering.
    pub opaque: BTreeSet<String>,
    /// Those at which a thread was left, so that what follows is not judged.
    pub slow_paths: BTreeSet<String>,
    /// Those that are in no file, and were taken to keep their contracts.
    pub contracts: BTreeSet<String>,
    /// The writable variables that were taken to start as the file has them.
    pub globals: BTreeSet<String>,
    /// Those that were taken to say what the CPU has, and were tried both ways.
    pub features: BTreeSet<String>,
    /// The obligations that were searched only in part, and that the verdict does not rest on.
    pub unfinished: BTreeSet<String>,
    /// What the search itself took for granted, in words.
    pub bounds: BTreeSet<String>,
}

impl Report {
    /// Whether every obligation was searched, and holds.
    pub(crate) fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.faults.is_empty() && self.refusal.is_none()
    }

    /// Whether anything is amiss, other than what the project knows of.
    pub(crate) fn has_news(&self) -> bool {
        self.failures.iter().any(|failure| !failure.is_tolerated)
            || !self.faults.is_empty()
            || self.refusal.is_some()
    }

    pub(crate) fn assumptions(&self, image: &Image) -> Assumptions {
        let mut named = Assumptions::default();
        for assumption in &self.notes.assumptions {
            match assumption {
                Assumption::Opaque(name) => named.opaque.insert(name.clone()),
                Assumption::SlowPath(name) => named.slow_paths.insert(name.clone()),
                Assumption::Contract(name) => named.contracts.insert(name.clone()),
                Assumption::Global(address) => {
                    named.globals.insert(match image.variable_at(*address, false) {
                        Some((name, _)) => name,
                        None => image.global_name(*address),
                    })
                }
                Assumption::Feature(address) => named.features.insert(image.global_name(*address)),
                Assumption::ThreadLocal(offset) => {
                    let name = image.variable_at(*offset, true).map(|(name, _)| name);
                    named.globals.insert(name.unwrap_or("a thread-local variable".to_owned()))
                }
            };
        }
        let helpers =
            self.notes.executed.iter().map(|pc| pc.pointer()).filter(|&at| image.is_supplied(at));
        named.contracts.extend(helpers.map(|address| image.function_name(address)));
        named.unfinished.extend(self.unfinished.iter().map(|name| format!("\"{name}\"")));
        named.bounds.extend(self.has_cut_wait.then(|| format!(
            "a wait that changes the lock and changes it back does so at most {} times where another thread sees it",
            explore::CANCELLING_ROUNDS + 1
        )));
        let unfollowed = self.notes.unfollowed_waits.iter().map(|&pc| image.quote(pc).function);
        named.bounds.extend(unfollowed.map(|function| format!(
            "the wait in {function} can still end after any number of rounds, though it could not be run for them all"
        )));
        named.bounds.extend(self.has_split_access.then(|| {
            "this model has one size of access, so wider ones were split, and each kept single-copy atomic: a thread sees a store whole, with all that it overwrote".to_owned()
        }));
        named
    }
}
