//! What TAS and TAS_SPIN do first, found by running them against a holder.

use super::{Finding, Rule, TasSpin};
use crate::Refusal;
use crate::clients::{Action, SUBJECT, Setting, Subject, call};
use crate::explore::{Returns, Trace, Transfer};
use crate::memory_model::Marks;
use crate::probes::symbol;

/// Checks lock-core's three attempts.
pub fn of_attempts(subject: &Subject, tas_spin: TasSpin) -> Result<Vec<Finding>, Refusal> {
    let attempt =
        |probe| -> Vec<Action> { vec![call(&symbol(probe), &[SUBJECT], Returns::Nothing)] };
    let mut findings = Vec::new();
    for (probe, shape) in [("tas", TasSpin::Plain), ("tas_spin", tas_spin)] {
        let traces = subject.traces(vec![attempt(probe), attempt("tas")], &Setting::default())?;
        let rule = traces.iter().find_map(|trace| fault(trace, shape));
        findings.extend(rule.map(|rule| Finding {
            function: symbol(probe),
            instruction: None,
            rule,
        }));
    }
    Ok(findings)
}

fn fault(trace: &Trace, shape: TasSpin) -> Option<Rule> {
    let is_atomic = |it: &Transfer| it.event().marks.intersects(Marks::ATOMIC | Marks::EXCLUSIVE);
    let first = trace.transfers().next();
    match shape {
        TasSpin::Plain if first.is_some_and(is_atomic) => None,
        TasSpin::Plain => Some(Rule::NotStraight),
        TasSpin::ReadFirst => match first.filter(|it| !it.event().is_store && !is_atomic(it)) {
            None => Some(Rule::NoReadFirst),
            Some(read)
                if read.value.bits != 0
                    && trace.transfers().any(|it| it.event().is_store || is_atomic(it)) =>
            {
                Some(Rule::WritesHeldLock)
            }
            Some(_) => None,
        },
    }
}
