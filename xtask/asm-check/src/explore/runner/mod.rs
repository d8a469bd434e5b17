//! Runs one thread on given answers, up to its next question.

mod counters;
mod effect;
mod loops;
mod memory;
mod notes;
mod world;

use std::sync::Arc;

use self::counters::Replay;
use self::loops::Arrivals;
pub use self::loops::CANCELLING_ROUNDS;
use self::memory::Ordering;
pub use self::notes::Notes;
use super::knowledge::Role;
use super::question::{Answer, Checkpoint, End, Ending, Question, Stretch};
use super::{Knowledge, Lesson, Program, Returns, Step};
use crate::image::Pc;
use crate::interpret::{
    Deed, Fault, Halt, Locals, Luck, Machine, Moment, Moved, Need, Private, Thread, Traits, Value,
    World,
};
use crate::isa::{Binary, mask};
use crate::{Refusal, Unsupported};

const MAX_INSTRUCTIONS: u64 = 20_000_000;

/// What a thread that the code creates does.
const CREATED: &[Step] = &[Step::Do(Deed::Start), Step::Do(Deed::Return), Step::Do(Deed::End)];

/// A thread's questions so far, with their answers.
pub type History<'a> = &'a [(&'a Question, Answer)];

#[derive(Clone, Copy)]
pub struct Context<'a, 'm> {
    pub machine: &'a Machine<'m>,
    pub program: &'a Program,
    pub knowledge: &'a Knowledge,
}

/// What the last branch that could have gone otherwise depended on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Decision {
    #[default]
    Data,
    /// A clock or a count of rounds, in a wait that began then.
    Patience(Moment),
    /// Something else that is not known, and that no access has followed.
    Outside,
}

/// What has happened to a thread so far, beside its registers and memory.
#[derive(Clone, Default)]
struct Path {
    number: usize,
    /// The client's next step.
    step: usize,
    instructions: u64,
    /// The choices and clock readings of the current instruction.
    draws: u8,
    moment: Moment,
    ordering: Ordering,
    arrivals: Arrivals,
    decision: Decision,
    /// The counter that went into that, unless it is one of a wait that may go on.
    stray_counter: Option<u16>,
    /// The last instruction that branched on what another thread might change.
    last_look: u64,
    /// Which way it went on unknown bits of its own, by name, with the counter that went into each.
    guesses: Vec<(u64, u16)>,
    /// In the client's current call.
    luck: Vec<(Luck, Option<Pc>)>,
    had_luck: bool,
    spawned: usize,
    results: Vec<Option<u64>>,
}

#[derive(Clone)]
pub struct Snapshot {
    thread: Thread,
    path: Path,
}

/// Where answers come from.
enum Script<'a> {
    Given,
    /// One round's, again and again.
    Replay(Replay<'a>),
    /// Nothing is shared, and each unknown bit is 0. It notes the first that decided a branch.
    Plain(Option<Pc>),
}

struct Runner<'a, 'm> {
    context: Context<'a, 'm>,
    history: History<'a>,
    script: Script<'a>,
    path: Path,
    notes: &'a mut Notes,
    stretch: Stretch,
    /// What it stopped at.
    question: Option<Question>,
}

impl Snapshot {
    pub fn thread_number(&self) -> usize {
        self.path.number
    }

    pub fn new(machine: &Machine, number: usize) -> Self {
        Self { thread: Thread::new(machine, number), path: Path { number, ..Path::default() } }
    }
}

impl<'a, 'm> Context<'a, 'm> {
    fn runner(self, path: Path, history: History<'a>, notes: &'a mut Notes) -> Runner<'a, 'm> {
        let (script, stretch) = (Script::Given, Stretch::default());
        Runner { context: self, history, script, path, notes, stretch, question: None }
    }

    /// The question after `history`, what the thread did on the way there from the last one, and
    /// a place to start from next time.
    pub fn resume(
        self,
        from: &Arc<Snapshot>,
        history: History<'a>,
        notes: &'a mut Notes,
    ) -> (Question, Stretch, Arc<Snapshot>) {
        let Snapshot { mut thread, path } = Snapshot::clone(from);
        let (mut runner, mut latest) = (self.runner(path, history, notes), None);
        let question = loop {
            if latest.is_none() && runner.path.moment == history.len() {
                latest = Some(Snapshot { thread: thread.clone(), path: runner.path.clone() });
            }
            if let Some(question) = runner.next_question(&mut thread) {
                break question;
            }
        };
        let (enabling, onset) = (runner.path.ordering.enabling, runner.path.arrivals.onset);
        let stretch = Stretch { enabling, onset, ..runner.stretch };
        (question, stretch, latest.map_or_else(|| from.clone(), Arc::new))
    }

    /// Runs the thread's steps once more, with no other thread and no choice. Returns how they
    /// ended, and the first branch on something unknown.
    pub fn run_plainly(self, snapshot: &mut Snapshot, notes: &'a mut Notes) -> (End, Option<Pc>) {
        let path = Path { number: snapshot.path.number, ..Path::default() };
        let mut runner = Runner { script: Script::Plain(None), ..self.runner(path, &[], notes) };
        loop {
            if let Some(question) = runner.next_question(&mut snapshot.thread) {
                let (Question::End(end), Script::Plain(guess)) = (question, runner.script) else {
                    unreachable!("it asks nothing")
                };
                return (*end, guess);
            }
        }
    }
}

impl<'a> Runner<'a, '_> {
    fn steps(&self) -> &'a [Step] {
        let program = self.context.program;
        let index = if program.alone.is_some() { 0 } else { self.path.number };
        program.threads.get(index).map_or(CREATED, Vec::as_slice)
    }

    fn ask(&mut self, question: Question) -> Result<Answer, Halt> {
        let answer = match &mut self.script {
            Script::Replay(replay) => replay.answer(&question),
            _ => self.history.get(self.path.moment).map(|(_, answer)| *answer),
        };
        let Some(answer) = answer else { return Err(self.stop_at(question)) };
        self.path.moment += 1;
        self.stretch = Stretch::default();
        Ok(answer)
    }

    /// It has no answer.
    fn stop_at(&mut self, question: Question) -> Halt {
        self.question = Some(question);
        Halt::Paused
    }

    fn next_question(&mut self, thread: &mut Thread) -> Option<Question> {
        let ending = match self.advance(thread) {
            Ok(ending) => ending?,
            Err(Halt::Paused) => return self.question.take(),
            Err(Halt::Left) => Ending::Left,
            Err(Halt::Exited) => Ending::Exited,
            // That is no giving up, and only the counter's real values can tell if it happens.
            Err(Halt::Fault(Fault::Crash(_), _))
                if let Some(id) =
                    self.path.stray_counter.filter(|_| self.path.decision != Decision::Data) =>
            {
                return Some(Question::Learn(Lesson::Role(id, Role::Exact)));
            }
            Err(Halt::Fault(Fault::Crash(_), site)) if self.path.decision != Decision::Data => {
                match self.path.decision {
                    // Giving up loudly is no crash, but a hang if nothing else can happen.
                    Decision::Patience(since) => return Some(self.last_round(site, since)),
                    _ => Ending::Left,
                }
            }
            Err(Halt::Fault(fault, site)) => Ending::Faulted(site, fault),
            Err(Halt::Refused(refusal)) => Ending::Refused(refusal),
        };
        let is_alone = self.context.program.alone.is_some();
        let memory = if is_alone { thread.locals.memory.clone() } else { Private::default() };
        let (results, had_luck) = (std::mem::take(&mut self.path.results), self.path.had_luck);
        Some(Question::End(Box::new(End { ending, results, had_luck, memory })))
    }

    /// Runs one instruction, or one step of the client's.
    fn advance(&mut self, thread: &mut Thread) -> Result<Option<Ending>, Halt> {
        let machine = self.context.machine;
        (self.path.instructions, self.path.draws) = (self.path.instructions + 1, 0);
        if self.path.instructions > MAX_INSTRUCTIONS {
            return Err(
                Refusal::Limit(MAX_INSTRUCTIONS as usize, "instructions for one thread").into()
            );
        }
        self.path.ordering.start(self.path.instructions);
        let Some(pc) = thread.next else { return self.begin_step(thread) };
        let step = &self.steps()[self.path.step - 1];
        if let Step::Run { end, observed, .. } = step
            && *end == pc
        {
            self.path.results = observed.iter().map(|&own| thread.get(own).known(64)).collect();
            thread.next = None;
            return Ok(None);
        }
        if let Some(ending) = self.arrive(pc, thread)? {
            return Ok(Some(ending));
        }
        self.notes.executed.insert(pc);
        if let Some(route) = &mut self.notes.route {
            route.push(pc);
        }
        match (thread.step(machine, self)?, step) {
            (Moved::Returned(site), &Step::Call { returns, .. }) => {
                self.end_call(thread, site, returns)
            }
            (moved, _) => self.follow(pc, moved),
        }
    }

    fn begin_step(&mut self, thread: &mut Thread) -> Result<Option<Ending>, Halt> {
        let (machine, path) = (self.context.machine, &mut self.path);
        (path.arrivals, path.decision) = Default::default();
        path.luck.clear();
        let Some(step) = self.steps().get(self.path.step) else {
            return Ok(Some(Ending::Finished));
        };
        if self.context.program.closer.is_some() {
            self.set_checkpoint(Pc::NOWHERE, thread, thread.locals_between_calls(machine));
        }
        self.path.step += 1;
        match step {
            Step::Do(deed) => {
                let loaded = thread.perform(machine, self, *deed)?;
                self.path.results.extend(loaded.map(|value| value.known(64)));
            }
            Step::Enter(side) => {
                let accesses = self.imagined(thread.control);
                self.ask(Question::Enter(*side, Box::new(accesses)))?;
            }
            Step::Leave => drop(self.ask(Question::Leave)?),
            Step::Call { entry, arguments, .. } => {
                thread.call(machine, *entry, &Vec::from_iter(arguments.iter().map(|&a| a.into())))
            }
            Step::Run { start, registers, .. } => thread.start_at(machine, *start, registers),
        }
        Ok(None)
    }

    fn set_checkpoint(&mut self, head: Pc, thread: &Thread, locals: Locals) {
        let (machine, loops) = (self.context.machine, &self.context.knowledge.loops);
        let is_held = |&&(_, counter): &&(u64, u16)| {
            (counter == 0 || loops.variable(counter).head != head)
                && locals
                    .values()
                    .any(|it| it.stand_in == counter && it.traits.contains(Traits::TIME))
        };
        let guesses = self.path.guesses.iter().filter(is_held).map(|(name, _)| *name).collect();
        let (step, control, stack) = (self.path.step, thread.control, thread.stack(machine));
        self.stretch.checkpoint =
            Some(Box::new(Checkpoint { head, step, locals, stack, guesses, control }));
    }

    /// Back in the client, by the instruction at `site`.
    fn end_call(
        &mut self,
        thread: &mut Thread,
        site: Pc,
        returns: Returns,
    ) -> Result<Option<Ending>, Halt> {
        let machine = self.context.machine;
        let whole = thread.get(machine.code.architecture.abi.result);
        match returns {
            Returns::Nothing => {}
            Returns::Result(bits) => {
                self.need_unless_pending(whole.low(bits))?;
                self.path.results.push(whole.known(bits));
            }
            Returns::Unsigned(bytes) => {
                let result = thread
                    .unsigned_result(machine, bytes)
                    .map_err(|fault| Halt::Fault(fault, site))?;
                self.need_unless_pending(result)?;
                self.path.results.push(result.known(64));
            }
            Returns::Outcome { success, of, skips } => {
                self.need(whole.low(of.bits()), Need::Roughly)?;
                let result =
                    thread.result(machine, of).map_err(|fault| Halt::Fault(fault, site))?;
                if result.known(8).is_none() && result.name == 0 {
                    return Err(machine.code.refuse(site, Unsupported::UnknownResult).into());
                }
                // Every caller must branch on it.
                thread.control = thread.control | result.from;
                let success = Value::from(success & mask(of.bits()));
                if !self.decide(Pc::NOWHERE, result.binary(Binary::Equal, success), true)? {
                    self.path.step = self.path.step.saturating_add(skips);
                    return Ok((self.path.step > self.steps().len()).then_some(Ending::GaveUp));
                }
            }
        }
        Ok(None)
    }
}
