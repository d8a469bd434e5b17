//! Runs one thread alone, along every path.

mod loops;
mod shared;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use self::loops::Loops;
use super::stored::{Clock, Store, Stored};
use super::{Ending, Program, Returns, Step, Trace};
use crate::image::Pc;
use crate::interpret::{
    Assumption, Fault, Halt, Machine, Moved, Origin, Thread, Touch, Value, World,
};
use crate::memory_model::{Dependencies, Kind, Marks, Orders};
use crate::{Refusal, Unsupported};

const MAX_PATHS: usize = 200_000;
const MAX_INSTRUCTIONS: usize = 5_000_000;

#[derive(Default)]
pub struct Run {
    pub traces: Vec<Trace>,
    pub stores: BTreeSet<Store>,
    /// Why the run stopped short, and must start again.
    pub discovery: Option<Discovery>,
}

/// What a run finds out about a global.
#[derive(Clone, Copy)]
pub enum Discovery {
    /// It is stored to, at this address and with so many bytes, and so must be a location.
    Written(u64, u32),
    /// This location is given an unknown value, and so cannot be one.
    Unknown(usize),
}

/// What runs have come across, on any path.
#[derive(Default)]
pub struct Notes {
    pub assumptions: BTreeSet<Assumption>,
    pub executed: FxHashSet<Pc>,
}

/// What has happened to a thread so far, on one path.
#[derive(Clone)]
struct Path {
    trace: Trace,
    /// The client's next step.
    step: usize,
    loops: Loops,
    /// Whether its current call has branched on something unknown, and so may be impossible.
    has_guessed: bool,
    /// Which symbols and CPU features it has found to be there, by address.
    presence: Vec<(u64, bool)>,
    /// By location: the last value that this thread stored, and what it has seen there.
    seen: Vec<(u64, Clock)>,
}

/// The world of one thread, in which a load may see whatever another thread might store.
struct Runner<'a> {
    machine: &'a Machine<'a>,
    program: &'a Program,
    stored: &'a Stored,
    number: usize,
    notes: &'a mut Notes,
    run: Run,
    path: Path,
    /// Each choice within the current instruction: the option taken, and how many there were.
    choices: Vec<(usize, usize)>,
    choices_made: usize,
}

/// `Some` once a path has ended.
type Progress = Result<Option<Ending>, Halt>;

pub fn run(
    machine: &Machine,
    program: &Program,
    number: usize,
    stored: &Stored,
    notes: &mut Notes,
) -> Result<Run, Refusal> {
    let seen = program.memory.iter().map(|location| (location.initial, Clock::default())).collect();
    let (trace, loops, run, choices) = Default::default();
    let path = Path { trace, step: 0, loops, has_guessed: false, presence: Vec::new(), seen };
    let mut pending = vec![(Thread::new(machine, number), path.clone(), Vec::new())];
    let mut runner =
        Runner { machine, program, stored, number, notes, run, path, choices, choices_made: 0 };
    let (mut distinct, mut paths, mut instructions) = (FxHashSet::default(), 0, 0);
    while let Some((mut thread, path, choices)) = pending.pop() {
        (runner.path, runner.choices) = (path, choices);
        runner.path.trace.ending = loop {
            instructions += 1;
            if instructions > MAX_INSTRUCTIONS {
                return Err(Refusal::Limit(MAX_INSTRUCTIONS, "instructions for one thread"));
            }
            let before = thread.may_choose(machine).then(|| (thread.clone(), runner.path.clone()));
            let progress = runner.advance(&mut thread);
            if let Some(choices) = runner.next_choices() {
                let (thread, path) = before.expect("`may_choose` errs towards yes");
                pending.push((thread, path, choices));
            }
            match progress {
                Ok(None) => {}
                Ok(Some(ending)) => break ending,
                Err(Halt::Left) if runner.run.discovery.is_some() => return Ok(runner.run),
                Err(Halt::Left) => break Ending::Left,
                // Giving up loudly after a wait is no crash, nor is a check of something unknown.
                Err(Halt::Fault(Fault::Crash, _))
                    if runner.path.has_guessed || runner.path.loops.has_gone_round() =>
                {
                    break Ending::Left;
                }
                Err(Halt::Fault(fault, site)) => {
                    runner.path.trace.fault = Some((site, fault));
                    break Ending::Faulted;
                }
                Err(Halt::Refused(refusal)) => return Err(refusal),
            }
        };
        paths += 1;
        if paths > MAX_PATHS {
            return Err(Refusal::Limit(MAX_PATHS, "paths through one thread"));
        }
        if distinct.insert(runner.path.trace.clone()) {
            runner.run.traces.push(std::mem::take(&mut runner.path.trace));
        }
    }
    // A retry that leaves no mark only adds constraints, so it allows nothing that the shorter path does not.
    runner.run.traces.retain(|trace| {
        trace.without_failed_attempt().is_none_or(|shorter| !distinct.contains(&shorter))
    });
    runner.run.traces.sort_by_key(|trace| trace.events.len());
    Ok(runner.run)
}

impl Runner<'_> {
    /// The instruction is run again for each option.
    fn next_choices(&mut self) -> Option<Vec<(usize, usize)>> {
        self.choices_made = 0;
        let mut choices = std::mem::take(&mut self.choices);
        while let Some((taken, count)) = choices.pop() {
            if taken + 1 < count {
                choices.push((taken + 1, count));
                return Some(choices);
            }
        }
        None
    }

    fn advance(&mut self, thread: &mut Thread) -> Progress {
        let Some(pc) = thread.next else { return self.begin_step(thread) };
        let step = &self.program.threads[self.number][self.path.step - 1];
        if let Step::Run { end, observed, .. } = step
            && *end == pc
        {
            let values: Option<_> = observed.iter().map(|&r| thread.get(r).known(64)).collect();
            let unknown = || self.machine.code.refuse(pc, Unsupported::UnknownRegister);
            (self.path.trace.results, thread.next) = (values.ok_or_else(unknown)?, None);
            return Ok(None);
        }
        self.notes.executed.insert(pc);
        match (thread.step(self.machine, self)?, step) {
            (Moved::Returned(site), &Step::Call { returns, .. }) => {
                self.end_call(thread, site, returns)
            }
            (moved, _) => self.path.loops.follow(pc, moved, &mut thread.locals, self.program),
        }
    }

    fn begin_step(&mut self, thread: &mut Thread) -> Progress {
        let Some(step) = self.program.threads[self.number].get(self.path.step) else {
            return Ok(Some(Ending::Finished));
        };
        (self.path.step, self.path.loops) = (self.path.step + 1, Loops::default());
        self.path.has_guessed = false;
        let origin = Origin { site: None, control: thread.control };
        let whole = |location: usize| {
            let (address, bytes) =
                (self.program.memory[location].address, self.program.memory[location].bytes);
            Touch { address, bytes, marks: Marks::empty(), from: Dependencies::NONE }
        };
        match step {
            Step::Load(location) => {
                let (value, _) = self.load(origin, whole(*location))?;
                self.path.trace.results.push(value);
            }
            Step::Store(location, value) => {
                self.store(origin, whole(*location), Value::from(*value), None)?;
            }
            Step::Fence => self.record(origin, Kind::Fence(Orders::all()))?,
            Step::Call { entry, arguments, .. } => thread.call(self.machine, *entry, arguments),
            Step::Run { start, registers, .. } => thread.start_at(*start, registers),
        }
        Ok(None)
    }

    /// Back in the client, by the instruction at `site`.
    fn end_call(&mut self, thread: &mut Thread, site: Pc, returns: Returns) -> Progress {
        let unknown = || self.machine.code.refuse(site, Unsupported::UnknownResult);
        match returns {
            Returns::Nothing => {}
            Returns::Result(bits) => {
                let result = thread.get(self.machine.code.architecture.abi.result);
                self.path.trace.results.push(result.known(bits).ok_or_else(unknown)?);
            }
            Returns::Outcome { success, of } => {
                let result = thread.result(self.machine, of).map_err(|f| Halt::Fault(f, site))?;
                result.known(8).ok_or_else(unknown)?;
                // What a narrower result left in the other bits may be anything.
                let may_succeed = (result.bits ^ success) & !result.unknown == 0;
                if !may_succeed || result.unknown != 0 && self.choose(2) == 1 {
                    return Ok(Some(Ending::GaveUp));
                }
                // Every caller must branch on it.
                thread.control = thread.control | result.from;
            }
        }
        Ok(None)
    }
}
