//! The obligations of an atomic update: it gives the right values, in one step, and keeps its order.

use super::client::Action::{Fence, Load, Store};
use super::client::{Action, Obligation, Run};
use super::fences::keeps_order;
use super::setting::X;
use crate::isa::mask;
use crate::memory_model::Orders;

/// What the other thread's plain write stores.
pub const WRITTEN: u64 = 0x40;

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
    /// How many bits of the old value those return, and `read` does.
    pub result_bits: Option<u32>,
    pub read_bits: u32,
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

    /// Whether `result` is as much of `value` as an update returns.
    fn returned(&self, result: Option<&Option<u64>>, value: u64) -> bool {
        self.result_bits.is_none_or(|bits| result == Some(&Some(value & mask(bits))))
    }

    fn saw(&self, run: &Run, thread: usize, value: u64) -> bool {
        self.returned(run.results(thread).first(), value)
    }

    fn left(&self, run: &Run, value: u64) -> bool {
        run.last_value(self.bytes) == Some(value)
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
        let in_order = move |run: &Run, first, second| {
            let between = it.apply(first, initial);
            it.saw(run, first, initial)
                && it.saw(run, second, between)
                && it.left(run, it.apply(second, between))
        };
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
                move |run| !in_order(run, 0, 1) && !in_order(run, 1, 0),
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

    pub fn ordering(&self, order: Order) -> Vec<Obligation> {
        let is_full = order == Order::Full;
        let mut all = keeps_order(
            &self.name,
            &self.calls[0],
            if is_full { Orders::all() } else { Orders::empty() },
        );
        for half_is_store in
            [false, true].into_iter().take(1 + usize::from(!self.changes_nothing()))
        {
            let promises = |&other_is_earlier: &bool| match (half_is_store, other_is_earlier) {
                (false, false) => is_full || matches!(order, Order::AcqRel | Order::Acquire),
                (true, true) => is_full || matches!(order, Order::AcqRel | Order::Release),
                _ => is_full,
            };
            for other_is_store in [false, true] {
                let places = [false, true].into_iter().filter(promises);
                all.extend(
                    places.map(|is_earlier| self.keeps(half_is_store, other_is_store, is_earlier)),
                );
            }
        }
        all
    }

    /// That one half of the update stays in order with another access of the same thread. B does
    /// the opposite of each, in the opposite order, and so can tell.
    fn keeps(
        &self,
        half_is_store: bool,
        other_is_store: bool,
        other_is_earlier: bool,
    ) -> Obligation {
        let (own, opposite) =
            if other_is_store { (Store(X, 1), Load(X)) } else { (Load(X), Store(X, 1)) };
        let look = if half_is_store { &self.read } else { &self.write };
        let mut threads =
            vec![vec![own, self.calls[0].clone()], vec![look.clone(), Fence, opposite]];
        if !other_is_earlier {
            threads.iter_mut().for_each(|actions| actions.reverse());
        }
        let it = self.clone();
        let fault = move |run: &Run| {
            let (a, b) = (run.results(0), run.results(1));
            let (a_own, a_update, b_look, b_opposite) = match other_is_earlier {
                true => (a.first(), a.last(), b.first(), b.last()),
                false => (a.last(), a.first(), b.last(), b.first()),
            };
            let update_was_first = match half_is_store {
                false => it.returned(a_update, it.initial) && it.left(run, WRITTEN),
                true => b_look != Some(&Some(it.initial & mask(it.read_bits))),
            };
            let other_was_first =
                if other_is_store { b_opposite == Some(&Some(1)) } else { a_own == Some(&Some(0)) };
            update_was_first == other_is_earlier && other_was_first != other_is_earlier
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
        Obligation::never(
            format!("{}: its {half} stays {place} a {other}", self.name),
            threads,
            text,
            fault,
        )
    }
}
