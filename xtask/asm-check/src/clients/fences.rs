//! The obligations of a fence. Its partner in the other thread is a fence that is right by
//! definition, so that a fault can only be its own.

use super::client::Action::{Fence, Load, Store};
use super::client::{Action, Obligation, X, Y, call};
use crate::explore::{Candidate, Returns};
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
        let fault = move |c: &Candidate| {
            let loaded = |location| {
                c.traces
                    .iter()
                    .flat_map(|t| t.loads())
                    .find(|load| load.location == location)
                    .map(|load| load.value)
            };
            loaded(X) == Some(u64::from(!earlier_is_store))
                && loaded(Y) == Some(u64::from(later_is_store))
        };
        let text = format!("B sees A's later {later} take effect before its earlier {earlier}");
        Obligation::never(format!("{name}: orders {earlier}-{later}"), threads, text, fault)
    };
    orders.iter().map(obligation).collect()
}
