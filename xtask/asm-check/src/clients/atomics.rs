//! The obligations of lock-core's atomics: each update is one step, and is a full barrier.

use super::client::Action::{Fence, Load, Store};
use super::client::Argument::Number;
use super::client::{Action, FIRST_SUBJECT_LOCATION, Obligation, SUBJECT, X, call};
use super::fences::keeps_order;
use crate::explore::{Candidate, Returns};
use crate::isa::mask;
use crate::memory_model::{Kind, Orders};
use crate::probes::{self, symbol};

/// Adding a little to it carries out of the low half.
const LARGE: u64 = 0x1_ffff_fff8;
/// What the other thread's plain write stores.
const WRITTEN: u64 = 0x40;

/// One way to call one probe.
#[derive(Clone, Copy)]
struct Case {
    operation: &'static str,
    /// What sets it apart from the operation's other cases.
    variant: &'static str,
    initial: u64,
    /// Those of the thread under test, and of a rival.
    arguments: [&'static [u64]; 2],
    new: fn(u64, &[u64]) -> u64,
}

fn cases() -> Vec<Case> {
    let case = |operation, initial, arguments, new| Case {
        operation,
        variant: "",
        initial,
        arguments,
        new,
    };
    let exchange = case("exchange", LARGE, [&[3], &[5]], |_, a| a[0]);
    let add = case("add", LARGE, [&[9], &[11]], |old, a| old + a[0]);
    let cas = case("cas", 6, [&[6, 3], &[6, 5]], |old, a| if old == a[0] { a[1] } else { old });
    let max = case("max", 2, [&[3], &[5]], |old, a| old.max(a[0]));
    let mask_add = case("mask_add", LARGE, [&[1, 9], &[1, 11]], |old, a| {
        if old & a[0] == 0 { old + a[1] } else { old }
    });
    vec![
        exchange,
        add,
        cas,
        max,
        mask_add,
        case("and", LARGE, [&[0xf0], &[0x38]], |old, a| old & a[0]),
        case("or", LARGE, [&[3], &[5]], |old, a| old | a[0]),
        Case { operation: "exchange_unused", ..exchange },
        Case { operation: "add_unused", ..add },
        Case { variant: ", failing", initial: 7, ..cas },
        Case { variant: ", failing in the high half", initial: 1 << 32 | 6, ..cas },
        Case { variant: ", already there", initial: 9, ..max },
        Case { variant: ", refused", initial: 7, ..mask_add },
    ]
}

/// A case, for one of the atomic types.
#[derive(Clone, Copy)]
struct Update {
    type_name: &'static str,
    bytes: u32,
    case: Case,
}

pub fn all() -> Vec<Obligation> {
    let mut all = Vec::new();
    for (type_name, bytes) in [("u32", 4), ("u64", 8), ("emulated", 4)] {
        for case in cases().into_iter().filter(|case| bytes == 8 || !case.variant.contains("high"))
        {
            let update = Update {
                type_name,
                bytes,
                case: Case { initial: case.initial & mask(8 * bytes), ..case },
            };
            if probes::names().any(|probe| probe == update.probe(case.operation)) {
                let obligations = update.atomicity().into_iter().chain(update.barrier());
                all.extend(
                    obligations
                        .map(|obligation| obligation.starting_at(update.case.initial, bytes)),
                );
            }
        }
    }
    all
}

impl Update {
    fn probe(self, operation: &str) -> String {
        format!("{}_{operation}", self.type_name)
    }

    fn name(self) -> String {
        self.probe(self.case.operation) + self.case.variant
    }

    fn has_result(self) -> bool {
        !self.case.operation.ends_with("_unused")
    }

    fn call(self, thread: usize) -> Action {
        let returns = if self.has_result() { Returns::Result(32) } else { Returns::Nothing };
        let numbers = self.case.arguments[thread].iter().copied().map(Number);
        call(
            &symbol(&self.probe(self.case.operation)),
            &Vec::from_iter([SUBJECT].into_iter().chain(numbers)),
            returns,
        )
    }

    fn apply(self, thread: usize, old: u64) -> u64 {
        (self.case.new)(old, self.case.arguments[thread]) & mask(8 * self.bytes)
    }

    fn write(self) -> Action {
        call(&symbol(&self.probe("write")), &[SUBJECT, Number(WRITTEN)], Returns::Nothing)
    }

    fn read(self) -> Action {
        call(&symbol(&self.probe("read")), &[SUBJECT], Returns::Result(32))
    }

    /// Whether the thread's first result, if it has one, is the low half of `value`.
    fn saw(self, c: &Candidate, thread: usize, value: u64) -> bool {
        !self.has_result() || c.traces[thread].results[0] == value & mask(32)
    }

    fn left(self, c: &Candidate, value: u64) -> bool {
        c.last_value(FIRST_SUBJECT_LOCATION, self.bytes) == value
    }

    fn atomicity(self) -> [Obligation; 2] {
        let (name, initial) = (self.name(), self.case.initial);
        let text = "the results fit neither order of the two operations";
        let in_order = move |c: &Candidate, first, second| {
            let between = self.apply(first, initial);
            self.saw(c, first, initial)
                && self.saw(c, second, between)
                && self.left(c, self.apply(second, between))
        };
        let rivals = vec![vec![self.call(0)], vec![self.call(1)]];
        let with_write = vec![vec![self.call(0)], vec![self.write()]];
        [
            Obligation::never(format!("{name}: atomic"), rivals, text, move |c| {
                !in_order(c, 0, 1) && !in_order(c, 1, 0)
            }),
            Obligation::never(
                format!("{name}: atomic against a write"),
                with_write,
                text,
                move |c| {
                    !(self.saw(c, 0, initial) && self.left(c, WRITTEN)
                        || self.saw(c, 0, WRITTEN) && self.left(c, self.apply(0, WRITTEN)))
                },
            ),
        ]
    }

    fn barrier(self) -> Vec<Obligation> {
        let mut all = keeps_order(&self.name(), &self.call(0), Orders::all());
        let changes = self.apply(0, self.case.initial) != self.case.initial;
        for half in [Kind::Load, Kind::Store].into_iter().take(1 + usize::from(changes)) {
            for other in [Kind::Load, Kind::Store] {
                all.extend([false, true].map(|is_earlier| self.keeps(half, other, is_earlier)));
            }
        }
        all
    }

    /// That one half of the update stays in order with an `other` access of the same thread. B
    /// does the opposite of each, in the opposite order, and so can tell.
    fn keeps(self, half: Kind, other: Kind, other_is_earlier: bool) -> Obligation {
        let (own, opposite) = match other {
            Kind::Load => (Load(X), Store(X, 1)),
            _ => (Store(X, 1), Load(X)),
        };
        let look = if half == Kind::Load { self.write() } else { self.read() };
        let mut threads = vec![vec![own, self.call(0)], vec![look, Fence, opposite]];
        if !other_is_earlier {
            threads.iter_mut().for_each(|actions| actions.reverse());
        }
        let fault = move |c: &Candidate| {
            let (a, b) = (&c.traces[0].results, &c.traces[1].results);
            let (a_own, a_update, b_look, b_opposite) = match other_is_earlier {
                true => (a.first(), a.last(), b.first(), b.last()),
                false => (a.last(), a.first(), b.last(), b.first()),
            };
            let is_initial = |result: Option<&u64>| result == Some(&(self.case.initial & mask(32)));
            let update_was_first = match half {
                Kind::Load => (!self.has_result() || is_initial(a_update)) && self.left(c, WRITTEN),
                _ => !is_initial(b_look),
            };
            let other_was_first =
                if other == Kind::Load { a_own == Some(&0) } else { b_opposite == Some(&1) };
            update_was_first == other_is_earlier && other_was_first != other_is_earlier
        };
        let [half, other] =
            [half, other].map(|kind| if kind == Kind::Load { "load" } else { "store" });
        let (place, text) = match other_is_earlier {
            true => {
                ("after", format!("B sees A's operation take effect before A's earlier {other}"))
            }
            false => {
                ("before", format!("B sees A's later {other} take effect before A's operation"))
            }
        };
        Obligation::never(
            format!("{}: its {half} stays {place} a {other}", self.name()),
            threads,
            text,
            fault,
        )
    }
}
