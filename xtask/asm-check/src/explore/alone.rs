//! Runs one thread with no other, and no search.

use super::runner::{Context, Snapshot};
use super::{Ending, Knowledge, Notes, Program, Returns, Rounds, Step};
use crate::image::{Code, Image};
use crate::interpret::{Fault, Ground, Machine, Stop};
use crate::{MemoryModel, Unsupported};

/// One use of a free lock that jumps back more often than this is taken to wait.
const JUMPS_IN_ONE_USE: u32 = 10_000;

impl Program {
    /// `steps`, as the thread of this number runs them before any other starts.
    pub fn alone(ground: Ground, thread: usize, steps: Vec<Step>) -> Self {
        let program = Self::new(ground, vec![steps], MemoryModel::Tso);
        Self { alone: Some(thread), rounds: Rounds::Unrolled(u32::MAX), ..program }
    }
}

/// Runs `steps` again and again, and gives how each run ends and the memory after it.
pub fn repeat<'a>(
    machine: &'a Machine,
    (ground, thread): (&Ground, usize),
    steps: Vec<Step>,
    notes: &'a mut Notes,
) -> impl Iterator<Item = (Ending, Ground)> + 'a {
    let rounds = Rounds::Unrolled(JUMPS_IN_ONE_USE);
    let (program, knowledge) =
        (Program { rounds, ..Program::alone(ground.clone(), thread, steps) }, Knowledge::default());
    let (mut snapshot, mut now) = (Snapshot::new(machine, thread), ground.clone());
    std::iter::repeat_with(move || {
        let context = Context { machine, program: &program, knowledge: &knowledge };
        let (end, _) = context.run_plainly(&mut snapshot, notes);
        now.keep(machine, thread, &end.memory);
        (end.ending, now.clone())
    })
}

/// What `symbol` returns, as a word, when each global starts as the file has it. This is how the
/// interpreter is compared with a real CPU.
pub fn call(image: &Image, symbol: &str, arguments: &[u64]) -> Result<u64, Stop> {
    let (code, entry) = (Code::new(image, &|_| None)?, image.entries(&[symbol])?[0]);
    let returns = Returns::Result(8 * code.architecture.word_bytes);
    let machine = Machine::new(code, Default::default(), Vec::new());
    let steps = vec![Step::Call { entry, arguments: arguments.to_vec(), returns }];
    let (program, knowledge) = (Program::alone(Ground::default(), 0, steps), Knowledge::default());
    let context = Context { machine: &machine, program: &program, knowledge: &knowledge };
    let (end, guess) = context.run_plainly(&mut Snapshot::new(&machine, 0), &mut Notes::default());
    match (end.ending, guess, &end.results[..]) {
        (_, Some(site), _) => Err(machine.code.refuse(site, Unsupported::UnknownBranch).into()),
        (Ending::Finished, _, &[Some(result)]) => Ok(result),
        (Ending::Finished, ..) => {
            Err(machine.code.refuse(entry, Unsupported::UnknownResult).into())
        }
        (Ending::Faulted(site, fault), ..) => Err(Stop::Fault(fault, image.quote(site))),
        (Ending::Refused(refusal), ..) => Err(refusal.into()),
        _ => Err(Stop::Fault(Fault::RunsOff, image.quote(entry))),
    }
}
