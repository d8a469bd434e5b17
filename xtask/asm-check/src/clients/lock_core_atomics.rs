//! The obligations of lock-core's atomics: each update is one step, and is a full barrier.

use super::atomics::Operation::{self, *};
use super::atomics::{Order, Update, WRITTEN};
use super::client::Argument::Number;
use super::client::{Obligation, SUBJECT, call};
use super::setting::Setting;
use crate::explore::Returns;
use crate::isa::mask;
use crate::probes::{self, symbol};

/// Adding a little to it carries out of the low half.
const LARGE: u64 = 0x1_ffff_fff8;

/// A probe, what sets the case apart, and what it does to which value with each thread's operands.
type Case = (&'static str, &'static str, Operation, u64, [&'static [u64]; 2]);

const CASES: [Case; 13] = [
    ("exchange", "", Exchange, LARGE, [&[3], &[5]]),
    ("add", "", FetchAdd, LARGE, [&[9], &[11]]),
    ("cas", "", CompareExchange, 6, [&[6, 3], &[6, 5]]),
    ("max", "", FetchMax, 2, [&[3], &[5]]),
    ("mask_add", "", FetchMaskAdd, LARGE, [&[1, 9], &[1, 11]]),
    ("and", "", FetchAnd, LARGE, [&[0xf0], &[0x38]]),
    ("or", "", FetchOr, LARGE, [&[3], &[5]]),
    ("exchange_unused", "", Exchange, LARGE, [&[3], &[5]]),
    ("add_unused", "", FetchAdd, LARGE, [&[9], &[11]]),
    ("cas", ", failing", CompareExchange, 7, [&[6, 3], &[6, 5]]),
    ("cas", ", failing in the high half", CompareExchange, 1 << 32 | 6, [&[6, 3], &[6, 5]]),
    ("max", ", already there", FetchMax, 9, [&[3], &[5]]),
    ("mask_add", ", refused", FetchMaskAdd, 7, [&[1, 9], &[1, 11]]),
];

pub fn all() -> Vec<Obligation> {
    let mut all = Vec::new();
    for (type_name, bytes) in [("u32", 4), ("u64", 8), ("emulated", 4)] {
        let probe = |operation| format!("{type_name}_{operation}");
        // A probe takes words, and returns the low half.
        let call = |operation, operands: &[u64], returns| {
            let arguments = [SUBJECT].into_iter().chain(operands.iter().copied().map(Number));
            call(&symbol(&probe(operation)), &Vec::from_iter(arguments), returns)
        };
        for (name, variant, operation, initial, operands) in CASES {
            if !probes::names().any(|known| known == probe(name))
                || bytes < 8 && variant.contains("high")
            {
                continue;
            }
            let result_bits = (!name.ends_with("_unused")).then_some(32);
            let update = Update {
                name: probe(name) + variant,
                operation,
                bytes,
                initial: initial & mask(8 * bytes),
                operands: operands.map(<[u64]>::to_vec),
                calls: operands.map(|own| {
                    call(name, own, result_bits.map_or(Returns::Nothing, Returns::Result))
                }),
                result_bits,
                read_bits: 32,
                read: call("read", &[], Returns::Result(32)),
                write: call("write", &[WRITTEN], Returns::Nothing),
            };
            let setting = Setting { initial: (update.initial, bytes), ..Setting::default() };
            let obligations = update.atomicity().into_iter().chain(update.ordering(Order::Full));
            all.extend(obligations.map(|obligation| obligation.set_in(&setting)));
        }
    }
    all
}
