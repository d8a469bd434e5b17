//! The obligations of an atomic update: it gives the right values, in one step, and keeps its order.

use super::client::Action::{Fence, Load, Store};
use super::client::{Action, Obligation, Run};
use super::fences::keeps_order;
use super::setting::X;
use crate::isa::mask;
use crate::memory_model::Orders;

/// What the other thread's plain write stores.
pub const WRITTEN: u64 = 0x40;

/// What ends the name of an obligation that is tried on a second attempt.
pub const ON_A_RETRY: &str = ", on a retry";

/// What an atomic does. Each takes a pointer and its operands, and returns the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Operation {
    Exchange,
    /// It takes the expected value, and then the new one.
    CompareExchange,
    FetchAdd,
    FetchSub,
    FetchAnd,
    FetchOr,
    FetchXor,
    /// Unsigned.
    FetchMax,
    /// It takes a mask, and then what to add if none of those bits is set.
    FetchMaskAdd,
}

impl Operation {
    /// Whether it must store, even if that changes nothing.
    fn always_stores(self, old: u64, operands: &[u64]) -> bool {
        match self {
            Self::CompareExchange => old == operands[0],
            Self::FetchMax | Self::FetchMaskAdd => false,
            _ => true,
        }
    }

    fn apply(self, old: u64, operands: &[u64]) -> u64 {
        match self {
            Self::Exchange => operands[0],
            Self::CompareExchange if old == operands[0] => operands[1],
            Self::FetchMaskAdd if old & operands[0] == 0 => old.wrapping_add(operands[1]),
            Self::CompareExchange | Self::FetchMaskAdd => old,
            Self::FetchAdd => old.wrapping_add(operands[0]),
            Self::FetchSub => old.wrapping_sub(operands[0]),
            Self::FetchAnd => old & operands[0],
            Self::FetchOr => old | operands[0],
            Self::FetchXor => old ^ operands[0],
            Self::FetchMax => old.max(operands[0]),
        }
    }
}

/// What an atomic keeps in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Every earlier access before it, and every later one after it.
    Full,
    /// Both of the next two.
    AcqRel,
    /// Its load before every later access.
    Acquire,
    /// Its store after every earlier access.
    Release,
    /// Nothing.
    Relaxed,
}

/// That one half of an update stays in order with another access of the same thread.
#[derive(Clone, Copy)]
struct Promise {
    half_is_store: bool,
    other_is_store: bool,
    other_is_earlier: bool,
}

/// One operation, with the values that it is tried on.
#[derive(Clone)]
pub struct Update {
    pub name: String,
    pub operation: Operation,
    pub bytes: u32,
    pub initial: u64,
    /// Those of the thread under test, and of a rival.
    pub operands: [Vec<u64>; 2],
    /// The calls with them.
    pub calls: [Action; 2],
    /// Whether those return the old value.
    pub has_result: bool,
    pub read: Action,
    /// Of [`WRITTEN`].
    pub write: Action,
}

impl Update {
    fn apply(&self, thread: usize, old: u64) -> u64 {
        self.operation.apply(old, &self.operands[thread]) & mask(8 * self.bytes)
    }

    pub fn changes_nothing(&self) -> bool {
        self.apply(0, self.initial) == self.initial
    }

    /// Whether `result` is `value`, if an update returns anything.
    fn returned(&self, result: Option<&Option<u64>>, value: u64) -> bool {
        !self.has_result || result == Some(&Some(value))
    }

    fn saw(&self, run: &Run, thread: usize, value: u64) -> bool {
        self.returned(run.results(thread).first(), value)
    }

    fn left(&self, run: &Run, value: u64) -> bool {
        run.last_value(self.bytes) == Some(value)
    }

    /// Whether the results fit some place of its own among a rival's updates with these operands.
    fn is_one_step(&self, run: &Run, rivals: &[Vec<u64>]) -> bool {
        (0..=rivals.len()).any(|place| {
            let results = (0..).map(|index| run.results(1).get(index));
            let mut steps = Vec::from_iter(results.zip(rivals));
            steps.insert(place, (run.results(0).first(), &self.operands[0]));
            let last = steps.into_iter().try_fold(self.initial, |old, (result, operands)| {
                let new = self.operation.apply(old, operands) & mask(8 * self.bytes);
                self.returned(result, old).then_some(new)
            });
            last.is_some_and(|last| self.left(run, last))
        })
    }

    /// That it gives the right values when nothing else runs.
    pub fn alone(&self) -> Obligation {
        let (it, (old, new)) = (self.clone(), (self.initial, self.apply(0, self.initial)));
        let operands =
            Vec::from_iter(self.operands[0].iter().map(|operand| format!("{operand:#x}")));
        let text =
            format!("given {}, it must return {old:#x} and leave {new:#x}", operands.join(" and "));
        let is_wrong = move |run: &Run| !(it.saw(run, 0, old) && it.left(run, new));
        Obligation::never(
            format!("{}: the right value", self.name),
            vec![vec![self.calls[0].clone()]],
            text,
            is_wrong,
        )
        .must_end()
    }

    pub fn atomicity(&self) -> [Obligation; 2] {
        let (name, initial, [it, same]) = (&self.name, self.initial, [self.clone(), self.clone()]);
        let text = "the results fit neither order of the two operations";
        let around_write = move |run: &Run| {
            same.saw(run, 0, initial) && same.left(run, WRITTEN)
                || same.saw(run, 0, WRITTEN) && same.left(run, same.apply(0, WRITTEN))
        };
        let against = |rival: &Action| vec![vec![self.calls[0].clone()], vec![rival.clone()]];
        [
            Obligation::never(
                format!("{name}: atomic"),
                against(&self.calls[1]),
                text,
                move |run| !it.is_one_step(run, &it.operands[1..]),
            ),
            Obligation::never(
                format!("{name}: atomic against a write"),
                against(&self.write),
                text,
                move |run| !around_write(run),
            ),
        ]
        .map(Obligation::must_end)
    }

    /// That it is one step among those of a rival, which makes each of `calls` with its operands.
    pub fn outlasts(&self, calls: Vec<(Action, Vec<u64>)>) -> Obligation {
        let (it, (calls, operands)) = (self.clone(), calls.into_iter().unzip::<_, _, _, Vec<_>>());
        Obligation::never(
            format!("{}: atomic against several others", self.name),
            vec![vec![self.calls[0].clone()], calls],
            "the results fit no order of the operations",
            move |run| !it.is_one_step(run, &operands),
        )
        .must_end()
    }

    pub fn ordering(&self, order: Order) -> Vec<Obligation> {
        let barrier = if order == Order::Full { Orders::all() } else { Orders::empty() };
        let mut all = keeps_order(&self.name, &self.calls[0], barrier);
        all.extend(self.promises(order).map(|promise| self.keeps(promise, None)));
        all
    }

    /// The same where it may have to try again, since the word starts as [`WRITTEN`] and gets its
    /// value only from B's `write`.
    pub fn ordering_on_retry(&self, order: Order, write: &Action) -> Vec<Obligation> {
        // B's look would then overwrite all that tells what the update read.
        let can_tell = |it: &Promise| self.has_result || it.half_is_store || !it.other_is_earlier;
        self.promises(order).filter(can_tell).map(|it| self.keeps(it, Some(write))).collect()
    }

    fn promises(&self, order: Order) -> impl Iterator<Item = Promise> {
        let (is_full, changes) = (order == Order::Full, !self.changes_nothing());
        let acquires = is_full || matches!(order, Order::AcqRel | Order::Acquire);
        let releases = is_full || matches!(order, Order::AcqRel | Order::Release);
        // Only a rival that changes the value can tell whether it came first.
        let can_tell = self.apply(1, self.initial) != self.initial;
        let stores =
            changes || can_tell && self.operation.always_stores(self.initial, &self.operands[0]);
        let all = (0..8).map(|bits| Promise {
            half_is_store: bits & 4 != 0,
            other_is_store: bits & 2 != 0,
            other_is_earlier: bits & 1 != 0,
        });
        // With no result, nothing shows when an update that changes nothing took place.
        let is_visible = changes || self.has_result;
        all.filter(move |_| is_visible).filter(move |it| {
            match (it.half_is_store, it.other_is_earlier) {
                (false, false) => acquires,
                (false, true) => is_full,
                (true, false) => is_full && changes,
                (true, true) => releases && stores,
            }
        })
    }

    /// B does the opposite of each access, in the opposite order, and so can tell.
    fn keeps(&self, promise: Promise, first: Option<&Action>) -> Obligation {
        let Promise { half_is_store, other_is_store, other_is_earlier } = promise;
        let (own, opposite) =
            if other_is_store { (Store(X, 1), Load(X)) } else { (Load(X), Store(X, 1)) };
        // An acquire is tried on the last value that it reads.
        let last = first.filter(|_| !half_is_store && !other_is_earlier);
        let look = match half_is_store {
            false => last.unwrap_or(&self.write),
            // No load can tell if it has stored, but an update that comes later has read it.
            true if self.changes_nothing() => &self.calls[1],
            true => &self.read,
        };
        let mut threads =
            vec![vec![own, self.calls[0].clone()], vec![look.clone(), Fence, opposite]];
        if !other_is_earlier {
            threads.iter_mut().for_each(|actions| actions.reverse());
        }
        threads[1].splice(0..0, first.filter(|_| last.is_none()).cloned());
        let (it, is_retry) = (self.clone(), first.is_some());
        let fault = move |run: &Run| {
            let (a, b) = (run.results(0), run.results(1));
            let (a_own, a_update, b_look, b_opposite) = match other_is_earlier {
                true => (a.first(), a.last(), b.first(), b.last()),
                false => (a.last(), a.first(), b.last(), b.first()),
            };
            let update_was_first = match half_is_store {
                false => it.returned(a_update, it.initial) && it.left(run, WRITTEN),
                true if it.changes_nothing() => it.returned(a_update, it.initial),
                true => b_look != Some(&Some(it.initial)),
            };
            let other_was_first =
                if other_is_store { b_opposite == Some(&Some(1)) } else { a_own == Some(&Some(0)) };
            let was_in_time = !is_retry
                || match it.has_result {
                    true => it.returned(a_update, it.initial),
                    false => it.left(run, it.apply(0, it.initial)),
                };
            was_in_time
                && update_was_first == other_is_earlier
                && other_was_first != other_is_earlier
        };
        let [half, other] =
            [half_is_store, other_is_store].map(|is_store| if is_store { "store" } else { "load" });
        let (place, text) = match other_is_earlier {
            true => {
                ("after", format!("B sees A's operation take effect before A's earlier {other}"))
            }
            false => {
                ("before", format!("B sees A's later {other} take effect before A's operation"))
            }
        };
        let when = if is_retry { ON_A_RETRY } else { "" };
        Obligation::never(
            format!("{}: its {half} stays {place} a {other}{when}", self.name),
            threads,
            text,
            fault,
        )
    }
}
