//! The values that anyone's atomic is tried on.

use super::atomics::{Operation, Order, Update, WRITTEN};
use super::client::{Action, Argument, Obligation, SUBJECT, call};
use super::setting::Setting;
use crate::explore::Returns;
use crate::isa::mask;

/// What sets it apart, the initial value, and the operands of two threads.
type Case = (&'static str, u64, [Vec<u64>; 2]);

/// The first changes the value. It is tried for its order too, and so is any that does not.
fn cases(operation: Operation, bits: u32) -> Vec<Case> {
    let (top, all, half) = (1 << (bits - 1), mask(bits), mask(bits / 2));
    let one = |variant, initial, first, second| (variant, initial, [vec![first], vec![second]]);
    let two = |variant, initial, key, first, second| {
        (variant, initial, [vec![key, first], vec![key, second]])
    };
    let mut all_cases = match operation {
        Operation::Exchange => vec![
            one("", 6, top | 3, 5),
            one(", already there", 6, 6, 5),
            one(", from the top bit", all, 0, top),
        ],
        Operation::CompareExchange => vec![
            two("", 6, 6, top | 3, 5),
            two(", failing", 7, 6, 3, 5),
            two(", to the same value", 6, 6, 6, 5),
            two(", with the top bit", top | 6, top | 6, 3, all),
            two(", failing in the top bit", top | 6, 6, 3, 5),
            two(", expecting the top bit", 6, top | 6, 3, 5),
        ],
        Operation::FetchAdd => vec![
            one("", 6, 9, top | 11),
            one(", of nothing", 6, 0, 9),
            one(", wrapping", all - 7, 9, all),
            one(", into the top bit", top - 1, 1, top),
            one(", carrying", half, 1, half),
        ],
        Operation::FetchSub => vec![
            one("", 26, 9, top | 11),
            one(", of nothing", 26, 0, 9),
            one(", wrapping", 3, 9, all),
            one(", from the top bit", top, 1, top),
            one(", borrowing", half + 1, 1, half),
        ],
        Operation::FetchAnd => vec![
            one("", all, top | 0x36, 0x2b),
            one(", already clear", 6, 0x2f, 0x2b),
            one(", keeping the top bit", top | 0x35, all - 1, half),
        ],
        Operation::FetchOr => {
            vec![
                one("", 6, top | 3, 0x15),
                one(", already set", 6, 2, 0x15),
                one(", with the top bit", top | 1, half, 0x20),
            ]
        }
        Operation::FetchXor => {
            vec![
                one("", 6, top | 3, 0x15),
                one(", of nothing", 6, 0, 0x15),
                one(", with the top bit", top | 1, all, top),
            ]
        }
        Operation::FetchMax => {
            vec![
                one("", 2, 0x50, top),
                one(", already there", 0x70, 0x50, 5),
                one(", against the top bit", top | 2, 3, all),
            ]
        }
        Operation::FetchMaskAdd => vec![
            two("", 6, 1, 8, top | 11),
            two(", refused", 7, 1, 8, 10),
            two(", refused by one bit of two", 6, 3, 8, 10),
            two(", by the top bit", top - 2, top, 2, 4),
            two(", wrapping", all - 7, 1, 10, all - 1),
        ],
    };
    all_cases.push(match operation {
        Operation::CompareExchange | Operation::FetchMaskAdd => two(", from zero", 0, 0, all, 1),
        _ => one(", from zero", 0, all, 1),
    });
    all_cases
}

/// The operands of a rival that changes the first case's value, and back if it can. A loop of more
/// attempts than that is taken to count, and so may run out at once.
fn rivalry(operation: Operation) -> [Vec<u64>; 4] {
    let ones = |operands: [u64; 4]| operands.map(|operand| vec![operand]);
    match operation {
        Operation::Exchange => ones([5, 6, 0, 7]),
        Operation::CompareExchange => [[6, 5], [5, 6], [6, 0], [0, 6]].map(Vec::from),
        Operation::FetchAdd => ones([1, !0, !5, 2]),
        Operation::FetchSub => ones([1, !0, 26, 2]),
        Operation::FetchAnd => ones([!2, !4, !0x10, 0]),
        Operation::FetchOr => ones([8, 0x10, 0x20, 0x40]),
        Operation::FetchXor => ones([8, 8, 6, 0x10]),
        Operation::FetchMax => ones([3, 4, 5, 6]),
        Operation::FetchMaskAdd => [2, !1, !5, 4].map(|operand| vec![1, operand]),
    }
}

/// Everything that `symbol` must guarantee, of an object of so many bytes.
pub(crate) fn of_atomic(
    (operation, symbol): (Operation, &str),
    (bytes, order): (u32, Order),
    setting: &Setting,
    elsewhere: &[(String, Setting)],
) -> Vec<Obligation> {
    let with = |operands: &Vec<u64>| {
        let operands = operands.iter().map(|it| Argument::Unsigned(it & mask(8 * bytes), bytes));
        let arguments = Vec::from_iter([SUBJECT].into_iter().chain(operands));
        call(symbol, &arguments, Returns::Unsigned(bytes))
    };
    let mut all = Vec::new();
    for (index, (variant, initial, operands)) in cases(operation, 8 * bytes).into_iter().enumerate()
    {
        let calls = operands.each_ref().map(with);
        let (name, read, write) =
            (format!("{symbol}{variant}"), Action::Peek(bytes), Action::Poke(bytes, WRITTEN));
        let (result_bits, read_bits) = (Some(8 * bytes), 8 * bytes);
        let update = Update {
            name,
            operation,
            bytes,
            initial,
            operands,
            calls,
            result_bits,
            read_bits,
            read,
            write,
        };
        let starting = |setting: &Setting| Setting { initial: (initial, bytes), ..setting.clone() };
        let mut here = Vec::from_iter([update.alone()].into_iter().chain(update.atomicity()));
        let is_ordered = index == 0 || update.changes_nothing();
        if is_ordered {
            here.extend(update.ordering(order));
        }
        if index == 0 {
            here.push(update.outlasts(rivalry(operation).map(|it| (with(&it), it)).into()));
        }
        all.extend(here.into_iter().map(|obligation| obligation.set_in(&starting(setting))));
        if is_ordered {
            let later = Setting { initial: (WRITTEN, bytes), ..setting.clone() };
            let retries = update.ordering_on_retry(order, &Action::Poke(bytes, initial));
            all.extend(retries.into_iter().map(|obligation| obligation.set_in(&later)));
        }
        for (place, setting) in elsewhere {
            let moved = Update { name: format!("{}, {place}", update.name), ..update.clone() };
            let [rivals, _] = moved.atomicity();
            all.push(rivals.set_in(&starting(setting)));
        }
    }
    all
}
