//! The obligations of a fence. Its partner in the other thread is a fence that is right by
//! definition, so that a fault can only be its own.

use super::client::Action::{Fence, Load, Store};
use super::client::{Action, Obligation, Run, call};
use super::setting::{X, Y};
use crate::explore::Returns;
use crate::memory_model::Orders;

/// What a fence promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FenceKind {
    /// Every earlier access before every later one.
    Full,
    /// Loads before loads.
    Read,
    /// Stores before stores.
    Write,
}

/// The obligations of the function `symbol`, which takes no argument.
pub fn of_fence(name: &str, symbol: &str, kind: FenceKind) -> Vec<Obligation> {
    let orders = match kind {
        FenceKind::Full => Orders::all(),
        FenceKind::Read => Orders::LOAD_LOAD,
        FenceKind::Write => Orders::STORE_STORE,
    };
    keeps_order(name, &call(symbol, &[], Returns::Nothing), orders)
}

/// That `barrier` keeps each of these pairs in order.
pub(super) fn keeps_order(name: &str, barrier: &Action, orders: Orders) -> Vec<Obligation> {
    let obligation = |pair: Orders| {
        let (earlier_is_store, later_is_store) = (
            pair.intersects(!Orders::AFTER_LOADS),
            pair.intersects(Orders::LOAD_STORE | Orders::STORE_STORE),
        );
        let kind = |is_store| if is_store { "store" } else { "load" };
        let (earlier, later) = (kind(earlier_is_store), kind(later_is_store));
        let access =
            |is_store, location| if is_store { Store(location, 1) } else { Load(location) };
        // The partner does the opposite kinds in the opposite order, and so can tell the order.
        let threads = vec![
            vec![access(earlier_is_store, X), barrier.clone(), access(later_is_store, Y)],
            vec![access(!later_is_store, Y), Fence, access(!earlier_is_store, X)],
        ];
        // A's barrier may give a result of its own, between the two.
        let fault = move |run: &Run| {
            let (a, b) = (run.results(0), run.results(1));
            let x = if earlier_is_store { b.last() } else { a.first() };
            let y = if later_is_store { b.first() } else { a.last() };
            [x, y]
                == [!earlier_is_store, later_is_store]
                    .map(|it| Some(u64::from(it)))
                    .each_ref()
                    .map(Some)
        };
        let text = format!("B sees A's later {later} take effect before its earlier {earlier}");
        Obligation::never(format!("{name}: orders {earlier}-{later}"), threads, text, fault)
            .must_end()
    };
    orders.iter().map(obligation).collect()
}
