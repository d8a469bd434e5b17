//! Which atomic instructions and barriers a call runs, when no other thread is there.

use crate::Refusal;
use crate::clients::{SUBJECT, Setting, call};
use crate::explore::{Ending, Notes, Returns, repeat};
use crate::image::{Code, Image, Step};
use crate::interpret::Machine;
use crate::isa::Op;

/// Why a call's cost is not known.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It waits, faults or leaves the file.
    #[error("`{0}` does not return, though no other thread is there")]
    NoReturn(String),
    /// The code cannot be run.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Calls each function in turn, with the address of the same zeroed memory. For each call, gives
/// those instructions in the order that they ran, without their registers.
pub fn of(image: &Image, functions: &[String]) -> Result<Vec<Vec<String>>, Error> {
    let machine = Machine::new(Code::new(image, &|_| None)?, Default::default(), Vec::new());
    let setting = Setting::default();
    let (mut ground, mut costs) = (setting.ground(&machine), Vec::new());
    for function in functions {
        let steps = setting.steps(&machine, &[call(function, &[SUBJECT], Returns::Nothing)], 0)?;
        let mut notes = Notes::default();
        notes.route = Some(Vec::new());
        let end = repeat(&machine, (&ground, 0), steps, &mut notes).next();
        ground = match end {
            Some((Ending::Finished, after)) => after,
            Some((Ending::Refused(refusal), _)) => return Err(refusal.into()),
            _ => return Err(Error::NoReturn(function.clone())),
        };
        let ran = notes.route.into_iter().flatten().map(|pc| machine.code.reached(pc));
        costs.push(ran.filter_map(cost).map(str::to_owned).collect());
    }
    Ok(costs)
}

fn cost(step: &Step) -> Option<&str> {
    let is_ordered = |op: &Op| op.is_atomic() || op.access().is_some_and(|it| !it.marks.is_empty());
    if step.ops().iter().any(is_ordered) {
        return Some(step.instruction.operation());
    }
    let is_fence = step.ops().iter().any(|op| matches!(op, Op::Fence(_) | Op::Refetch));
    is_fence.then(|| step.instruction.ordering_part())
}
