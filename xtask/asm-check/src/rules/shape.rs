//! What TAS and TAS_SPIN do first, found by running them against a holder.

use super::{Finding, Rule, TasSpin};
use crate::Refusal;
use crate::clients::{Action, Obligation, SUBJECT, Subject, call};
use crate::explore::{Counters, Notes, Returns, Trace};
use crate::memory_model::{Event, Marks};
use crate::probes::symbol;

/// Checks lock-core's three attempts.
pub fn of_attempts(subject: &Subject, tas_spin: TasSpin) -> Result<Vec<Finding>, Refusal> {
    let attempt =
        |probe| -> Vec<Action> { vec![call(&symbol(probe), &[SUBJECT], Returns::Nothing)] };
    let mut findings = Vec::new();
    for (probe, shape) in [("tas", TasSpin::Plain), ("tas_spin", tas_spin)] {
        let client =
            [Obligation::never(String::new(), vec![attempt(probe), attempt("tas")], "", |_| false)];
        let machine = subject.machine(&client)?;
        let found =
            subject.explore(&machine, &client[0], Counters::Forgotten, &mut Notes::default())?;
        let rule = found.traces[0].iter().find_map(|trace| fault(trace, shape));
        findings.extend(rule.map(|rule| Finding {
            function: symbol(probe),
            instruction: None,
            rule,
        }));
    }
    Ok(findings)
}

fn fault(trace: &Trace, shape: TasSpin) -> Option<Rule> {
    let is_atomic = |event: &Event| event.marks.intersects(Marks::ATOMIC | Marks::EXCLUSIVE);
    let first = trace.events.iter().find(|event| event.is_access());
    match shape {
        TasSpin::Plain if first.is_some_and(is_atomic) => None,
        TasSpin::Plain => Some(Rule::NotStraight),
        TasSpin::ReadFirst => match first.filter(|event| event.is_load() && !is_atomic(event)) {
            None => Some(Rule::NoReadFirst),
            Some(read)
                if read.value != 0 && trace.events.iter().any(|e| e.is_store() || is_atomic(e)) =>
            {
                Some(Rule::WritesHeldLock)
            }
            Some(_) => None,
        },
    }
}
