//! The values that anyone's atomic is tried on.

use super::atomics::{ON_A_RETRY, Operation, Order, Update, WRITTEN};
use super::client::{Action, Argument, Obligation, Run, SUBJECT, call};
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

/// The functions that load and store an atomic's value. Without one, a plain access does.
#[derive(Clone, Copy, Default)]
pub struct Accessors<'a> {
    /// It returns the value.
    pub read: Option<&'a str>,
    /// It takes the new one.
    pub write: Option<&'a str>,
}

/// An atomic whose value has so many bytes, and the places where it is tried.
pub(crate) struct Atomic<'a> {
    pub bytes: u32,
    pub accessors: Accessors<'a>,
    pub setting: &'a Setting,
    pub elsewhere: &'a [(String, Setting)],
}

impl Atomic<'_> {
    fn call(&self, symbol: &str, operands: &[u64], has_result: bool) -> Action {
        let bytes = self.bytes;
        let operands = operands.iter().map(|it| Argument::Unsigned(it & mask(8 * bytes), bytes));
        let returns = if has_result { Returns::Unsigned(bytes) } else { Returns::Nothing };
        call(symbol, &Vec::from_iter([SUBJECT].into_iter().chain(operands)), returns)
    }

    fn read(&self) -> Action {
        self.accessors.read.map_or(Action::Peek(self.bytes), |read| self.call(read, &[], true))
    }

    fn write(&self, value: u64) -> Action {
        let plain = Action::Poke(self.bytes, value);
        self.accessors.write.map_or(plain, |write| self.call(write, &[value], false))
    }

    fn starting(&self, value: u64, setting: &Setting) -> Setting {
        Setting { initial: (value, self.bytes), ..setting.clone() }
    }

    /// That each moves the whole value, in one step.
    pub fn of_accessors(&self) -> Vec<Obligation> {
        let symbols = [self.accessors.read, self.accessors.write].into_iter().flatten();
        let (name, bytes) = (Vec::from_iter(symbols).join(", "), self.bytes);
        // They differ in every byte.
        let [old, new, other] =
            [0x1122_3344_5566_7708, 0xf1e2_d3c4_b5a6_9788, 0x99].map(|it| it & mask(8 * bytes));
        let places = self.elsewhere.iter().map(|(place, setting)| (format!(", {place}"), setting));
        let in_place = |(place, setting): (String, &Setting)| {
            let never = |title, threads, text, fault: Box<dyn Fn(&Run) -> bool + Send + Sync>| {
                let family = Some(format!("{name}: {title}"));
                let it = Obligation::never(format!("{name}{place}: {title}"), threads, text, fault);
                Obligation { family, ..it }.must_end().set_in(&self.starting(old, setting))
            };
            [
                never(
                    "the right value",
                    vec![vec![self.read(), self.write(new), self.read()]],
                    "a read does not return what was there, or a write leaves something else",
                    Box::new(move |run| {
                        !run.gave(0, &[old, new]) || run.last_value(bytes) != Some(new)
                    }),
                ),
                never(
                    "a read is not torn",
                    vec![vec![self.read()], vec![self.write(new)]],
                    "A reads neither the old value nor the new one",
                    Box::new(move |run| !run.gave(0, &[old]) && !run.gave(0, &[new])),
                ),
                never(
                    "a read loses no write",
                    vec![vec![self.read()], vec![self.write(new)]],
                    "A's read puts the old value back",
                    Box::new(move |run| run.last_value(bytes) != Some(new)),
                ),
                never(
                    "a write is not torn",
                    vec![vec![self.write(other)], vec![self.write(new)]],
                    "two writes leave neither's value",
                    Box::new(move |run| ![Some(new), Some(other)].contains(&run.last_value(bytes))),
                ),
            ]
        };
        [(String::new(), self.setting)].into_iter().chain(places).flat_map(in_place).collect()
    }

    /// Everything that `symbol` must guarantee.
    pub fn of_update(
        &self,
        (operation, symbol): (Operation, &str),
        order: Order,
        has_result: bool,
    ) -> Vec<Obligation> {
        let with = |operands: &Vec<u64>| self.call(symbol, operands, has_result);
        let (mut all, bytes) = (Vec::new(), self.bytes);
        for (index, (variant, initial, operands)) in
            cases(operation, 8 * bytes).into_iter().enumerate()
        {
            let update = Update {
                name: format!("{symbol}{variant}"),
                operation,
                bytes,
                initial,
                calls: operands.each_ref().map(with),
                operands,
                has_result,
                read: self.read(),
                write: self.write(WRITTEN),
            };
            let mut here = Vec::from_iter([update.alone()].into_iter().chain(update.atomicity()));
            let is_ordered = index == 0 || update.changes_nothing();
            if is_ordered {
                here.extend(update.ordering(order));
            }
            if index == 0 {
                here.push(update.outlasts(rivalry(operation).map(|it| (with(&it), it)).into()));
            }
            let setting = self.starting(initial, self.setting);
            all.extend(here.into_iter().map(|obligation| obligation.set_in(&setting)));
            if is_ordered {
                let later = self.starting(WRITTEN, self.setting);
                let retries = update.ordering_on_retry(order, &self.write(initial));
                all.extend(retries.into_iter().map(|obligation| obligation.set_in(&later)));
            }
            for (place, setting) in self.elsewhere {
                let moved = Update { name: format!("{}, {place}", update.name), ..update.clone() };
                let [rivals, _] = moved.atomicity();
                all.push(rivals.set_in(&self.starting(initial, setting)));
            }
        }
        for obligation in &mut all {
            let title = obligation.name.rsplit(": ").next().unwrap_or_default();
            obligation.family = Some(format!("{symbol}: {}", title.trim_end_matches(ON_A_RETRY)));
        }
        all
    }
}
