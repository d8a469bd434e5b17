//! The obligations of a mutual-exclusion lock.
//!
//! The last holder in each client never unlocks. If all threads get to their end, then, it held
//! the lock last, and no client needs to know how the lock works.

use super::Subject;
use super::client::Action::{Load, Store};
use super::client::{Action, FIRST_SUBJECT_LOCATION, Obligation, SUBJECT, Topic, X, call};
use crate::Refusal;
use crate::explore::{Candidate, Counters, Ending, Notes, Returns, Trace};
use crate::interpret::ResultType;
use crate::memory_model::Event;

/// A lock's functions, whose first argument points at it.
pub struct Lock<'a> {
    /// What the obligations' names start with.
    pub name: &'a str,
    /// The symbol that takes it.
    pub acquire: &'a str,
    /// How that behaves.
    pub kind: Acquire,
    /// The symbol that frees it.
    pub release: &'a str,
    /// Its value when free, and the size of that in bytes. Any others start as 0.
    pub free: (u64, u32),
}

/// How a lock is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Acquire {
    /// It returns once it has the lock.
    Waits,
    /// The same, but where it would wait it calls something that is not followed.
    FastPath,
    /// It returns a C `int`, which is this on success. It may fail spuriously.
    Tries(u32),
    /// The same, with a `bool`.
    TriesBool(bool),
    /// It returns a `bool`, and fails only if the lock was held.
    TriesStrongly,
}

impl Lock<'_> {
    pub(super) fn take(&self) -> Action {
        let returns = match self.kind {
            Acquire::Waits | Acquire::FastPath => Returns::Nothing,
            Acquire::Tries(success) => {
                Returns::Outcome { success: success.into(), of: ResultType::Int }
            }
            Acquire::TriesBool(success) => {
                Returns::Outcome { success: success.into(), of: ResultType::Bool }
            }
            Acquire::TriesStrongly => Returns::Outcome { success: 1, of: ResultType::Bool },
        };
        call(self.acquire, &[SUBJECT], returns)
    }

    pub(super) fn give(&self) -> Action {
        call(self.release, &[SUBJECT], Returns::Nothing)
    }
}

/// Everything that a lock must guarantee.
pub fn of_lock(lock: &Lock) -> Vec<Obligation> {
    let mut all = exclusion(lock.name, lock, lock);
    all.push(free_lock(lock));
    all.extend(orderings(lock.name, lock, lock));
    all.push(hand_over(lock));
    all.into_iter().map(|obligation| obligation.starting_at(lock.free.0, lock.free.1)).collect()
}

/// That two ways to take one lock keep each other out, and hand over to each other.
pub fn of_both_ways(first: &Lock, second: &Lock) -> Vec<Obligation> {
    let in_order = |[first, second]: [&Lock; 2]| {
        let name = format!("{} then {}", first.name, second.name);
        exclusion(&name, first, second).into_iter().chain(orderings(&name, first, second))
    };
    let all = [[first, second], [second, first]].into_iter().flat_map(in_order);
    all.map(|obligation| obligation.starting_at(first.free.0, first.free.1)).collect()
}

/// The size of the first access that `symbol` makes to its lock.
pub fn word_bytes(subject: &Subject, symbol: &str) -> Result<u32, Refusal> {
    let client = vec![vec![call(symbol, &[SUBJECT], Returns::Nothing)]];
    let client = [Obligation::never(String::new(), client, "", |_| false)];
    let machine = subject.machine(&client)?;
    let found = subject.explore(&machine, &client[0], Counters::Kept, &mut Notes::default())?;
    let is_on_lock = |event: &&Event| {
        event.is_access()
            && found.program.surroundings.contains(&found.program.memory[event.location].address)
    };
    Ok(found.events().find(is_on_lock).map_or(4, |event| event.lanes.count_ones() / 8))
}

fn finished(candidate: &Candidate, threads: &[usize]) -> bool {
    threads.iter().all(|&thread| candidate.traces[thread].finished())
}

/// Whether `later`'s first look at the lock saw what `earlier` stored to take it.
fn found_held(earlier: &Trace, later: &Trace) -> bool {
    let on_lock = |event: &&Event| event.location >= FIRST_SUBJECT_LOCATION;
    let Some(taken) = earlier.stores().find(on_lock) else { return false };
    later
        .loads()
        .find(|load| load.location == taken.location)
        .is_some_and(|load| load.value == taken.value)
}

fn free_lock(lock: &Lock) -> Obligation {
    let may_fail_spuriously = lock.kind != Acquire::TriesStrongly;
    // Such as a stack protector's abort, behind a test of a global.
    let may_leave = matches!(lock.kind, Acquire::Waits | Acquire::Tries(_) | Acquire::TriesBool(_));
    let client = vec![vec![lock.take(), lock.give(), lock.take()]];
    let name = format!("{}: a free lock can be taken", lock.name);
    Obligation::never(
        name,
        client,
        "a thread that is alone cannot take it, free it and take it again",
        move |c| match (c.traces[0].ending, c.traces[0].has_failed_store()) {
            // `rules` reports a fault.
            (Ending::Finished | Ending::Faulted, _) => false,
            (Ending::Left, _) if may_leave => false,
            (Ending::GaveUp, true) => !may_fail_spuriously,
            (_, has_failed_store) => !has_failed_store,
        },
    )
    .may_stop(&[0])
    .about(Topic::FreeLock)
}

fn exclusion(name: &str, first: &Lock, second: &Lock) -> Vec<Obligation> {
    let two = vec![vec![first.take()], vec![second.take()]];
    let three = vec![vec![first.take()], vec![second.take()], vec![second.take()]];
    let kept_out = |c: &Candidate| {
        c.traces[1..].iter().all(|trace| !trace.finished()) && c.traces[1].loads().next().is_some()
    };
    vec![
        Obligation::never(
            format!("{name}: mutual exclusion"),
            two,
            "two threads hold the lock at once",
            |c| finished(c, &[0, 1]),
        )
        .may_stop(&[1])
        .shown_by("is a second thread kept out", kept_out),
        Obligation::never(
            format!("{name}: a failed attempt leaves the lock held"),
            three,
            "C takes the lock while A holds it, after B has tried",
            |c| finished(c, &[0, 2]) && !finished(c, &[1]),
        )
        .may_stop(&[1, 2])
        .shown_by("are two other threads kept out", kept_out),
    ]
}

/// Each kind of access in `first`'s critical section, against each kind in `second`'s after it.
pub(super) fn orderings(name: &str, first: &Lock, second: &Lock) -> Vec<Obligation> {
    let waits = second.kind == Acquire::Waits;
    let ordering = |pair: &str,
                    earlier,
                    later,
                    outsider: Option<Action>,
                    text: &str,
                    fault: fn(&Candidate) -> bool| {
        let mut threads =
            vec![vec![first.take(), earlier, first.give()], vec![second.take(), later]];
        threads.extend(outsider.map(|action| vec![action]));
        let obligation =
            Obligation::never(format!("{name}: {pair} across a hand-over"), threads, text, fault);
        if waits {
            obligation.shown_by("does a waiter get the lock after finding it held", |c| {
                found_held(c.traces[0], c.traces[1])
            })
        } else {
            obligation
        }
    };
    vec![
        ordering(
            "store-load",
            Store(X, 1),
            Load(X),
            None,
            "B holds the lock after A, and misses A's store",
            |c| c.traces[1].results == [0],
        ),
        ordering(
            "load-store",
            Load(X),
            Store(X, 1),
            None,
            "A's load sees a store of B's, which holds the lock later",
            |c| c.traces[0].results == [1],
        ),
        ordering(
            "store-store",
            Store(X, 1),
            Store(X, 2),
            None,
            "A's store overwrites that of B, which holds the lock later",
            |c| c.memory[X] == 1,
        ),
        ordering(
            "load-load",
            Load(X),
            Load(X),
            Some(Store(X, 1)),
            "B holds the lock after A, and loads an older value than A did",
            |c| c.traces[0].results == [1] && c.traces[1].results == [0],
        ),
    ]
}

fn hand_over(lock: &Lock) -> Obligation {
    let threads = vec![
        vec![lock.take(), Store(X, 1), lock.give()],
        vec![lock.take(), lock.give()],
        vec![lock.take(), Load(X)],
    ];
    let name = format!("{}: hand-over through a third thread", lock.name);
    Obligation::never(name, threads, "C holds the lock after A and B, and misses A's store", |c| {
        c.traces[2].results == [0]
    })
}
