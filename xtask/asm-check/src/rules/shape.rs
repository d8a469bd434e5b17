//! What an attempt does first, found by running it against another.

use super::{Finding, Rule, Shape};
use crate::Refusal;
use crate::clients::{Argument, SUBJECT, Setting, Subject, call};
use crate::explore::{Returns, Trace, Transfer};
use crate::isa::mask;
use crate::memory_model::Marks;

pub(crate) fn of_attempt(
    subject: &Subject,
    symbol: &str,
    shape: Shape,
    setting: &Setting,
) -> Result<Option<Finding>, Refusal> {
    let attempt = vec![call(symbol, &[SUBJECT, Argument::Node], Returns::Nothing)];
    let (traces, (free, bytes)) = (subject.traces(vec![attempt; 2], setting)?, setting.initial);
    let rule = traces.iter().find_map(|trace| fault(trace, shape, free & mask(8 * bytes)));
    rule.map(|rule| Finding::of_function(subject.image, symbol, rule)).transpose()
}

fn fault(trace: &Trace, shape: Shape, free: u64) -> Option<Rule> {
    let is_atomic = |it: &Transfer| it.event().marks.intersects(Marks::ATOMIC | Marks::EXCLUSIVE);
    let first = trace.transfers().next();
    match shape {
        Shape::Plain if first.is_some_and(is_atomic) => None,
        Shape::Plain => Some(Rule::NotStraight),
        Shape::ReadFirst => match first.filter(|it| !it.event().is_store && !is_atomic(it)) {
            None => Some(Rule::NoReadFirst),
            Some(read)
                if read.value.bits != free
                    && trace.transfers().any(|it| it.event().is_store || is_atomic(it)) =>
            {
                Some(Rule::WritesHeldLock)
            }
            Some(_) => None,
        },
    }
}
