//! What TAS and TAS_SPIN do first, found by running them against a holder.

use super::{Finding, TasSpin};
use crate::Refusal;
use crate::explore::{Counters, Event, Returns, Trace};
use crate::obligations::{Action, Obligation, SUBJECT, Subject, call};
use crate::ops::Marks;
use crate::probes::symbol;

/// Checks lock-core's three attempts.
pub fn of_attempts(subject: &Subject, tas_spin: TasSpin) -> Result<Vec<Finding>, Refusal> {
    let attempt =
        |probe| -> Vec<Action> { vec![call(&symbol(probe), &[SUBJECT], Returns::Nothing)] };
    let (code, mut findings) = (subject.code(), Vec::new());
    for (probe, shape) in [("tas", TasSpin::Plain), ("tas_spin", tas_spin)] {
        let client =
            Obligation::never(String::new(), vec![attempt(probe), attempt("tas")], "", |_| false);
        let fault = subject.explore(&code, &client, Counters::Forgotten, |exploration| {
            Ok(exploration.traces[0].iter().find_map(|trace| fault(trace, shape)))
        })?;
        findings.extend(
            fault.map(|message| Finding { function: symbol(probe), message: message.to_owned() }),
        );
    }
    Ok(findings)
}

fn fault(trace: &Trace, shape: TasSpin) -> Option<&'static str> {
    let is_atomic = |event: &Event| event.marks.intersects(Marks::ATOMIC | Marks::EXCLUSIVE);
    let first = trace.events.iter().find(|event| event.is_access());
    match shape {
        TasSpin::Plain if first.is_some_and(is_atomic) => None,
        TasSpin::Plain => Some("must go straight to the atomic instruction, and does not"),
        TasSpin::ReadFirst => match first.filter(|event| event.is_load() && !is_atomic(event)) {
            None => Some("must start with a plain read, as the row says, and does not"),
            Some(read)
                if read.value != 0 && trace.events.iter().any(|e| e.is_store() || is_atomic(e)) =>
            {
                Some("goes on to write a lock that it has read as held")
            }
            Some(_) => None,
        },
    }
}
