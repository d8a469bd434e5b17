//! Runs one thread alone, along every path.

mod control;
mod memory;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use self::control::Frame;
use super::stack::{self, Stack};
use super::stored::{Clock, Store, Stored};
use super::value::{Dependencies, Value};
use super::{Code, Ending, Event, Kind, Program, Returns, Site, Step, Trace};
use crate::Refusal;
use crate::ops::{Access, Expr, Marks, Op, Orders, Reg};

const MAX_PATHS: usize = 200_000;
const MAX_INSTRUCTIONS: usize = 5_000_000;
/// Dependencies are sets of bits.
const MAX_EVENTS: usize = 64;

#[derive(Default)]
pub struct Run {
    pub traces: Vec<Trace>,
    pub stores: BTreeSet<Store>,
    pub opaque_calls: BTreeSet<String>,
}

/// A thread, part of the way along one path.
#[derive(Clone)]
struct State {
    trace: Trace,
    /// The client's next step.
    step: usize,
    /// The next instruction, while a step is running code.
    next: Option<usize>,
    /// A jump that waits for its delay slot, and whether it is a call.
    delayed: Option<(Value, bool)>,
    registers: [Value; Reg::COUNT],
    stack: Stack,
    frames: Vec<Frame>,
    retries: u32,
    progress: Progress,
    /// What the branches so far depended on.
    control: Dependencies,
    /// The address and event of the load-linked that is open.
    reservation: Option<(u64, usize)>,
    /// By location: the last value that this thread stored, and what it has seen there.
    seen: Vec<(u64, Clock)>,
}

/// The most that has happened since a loop last went round.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// Fixed local work.
    #[default]
    None,
    /// A branch on something unknown.
    Guess,
    Event,
}

struct Machine<'a> {
    code: &'a Code<'a>,
    program: &'a Program,
    stored: &'a Stored,
    thread: usize,
    run: Run,
    state: State,
    site: Site,
    /// What the current instruction's own condition depended on.
    condition: Dependencies,
    /// Each choice within the current instruction: the option taken, and how many there were.
    choices: Vec<(usize, usize)>,
    choices_made: usize,
}

/// Why a path stops.
enum Stop {
    End(Ending),
    Refuse(Refusal),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refuse(refusal)
    }
}

pub fn run(code: &Code, program: &Program, thread: usize, stored: &Stored) -> Result<Run, Refusal> {
    let state = State {
        trace: Trace::default(),
        step: 0,
        next: None,
        delayed: None,
        registers: [Value::UNKNOWN; Reg::COUNT],
        stack: Stack::default(),
        frames: Vec::new(),
        retries: 0,
        progress: Progress::None,
        control: Dependencies::default(),
        reservation: None,
        seen: program.memory.iter().map(|location| (location.initial, Clock::default())).collect(),
    };
    let mut pending = vec![(state.clone(), Vec::new())];
    let (run, condition, choices) = Default::default();
    let mut machine = Machine {
        code,
        program,
        stored,
        thread,
        run,
        state,
        site: Site::Client,
        condition,
        choices,
        choices_made: 0,
    };
    let (mut distinct, mut paths, mut instructions) = (FxHashSet::default(), 0, 0);
    while let Some(path) = pending.pop() {
        (machine.state, machine.choices) = path;
        machine.state.trace.ending = loop {
            instructions += 1;
            if instructions > MAX_INSTRUCTIONS {
                return Err(Refusal::Limit(MAX_INSTRUCTIONS, "instructions for one thread"));
            }
            let before = machine.may_choose().then(|| machine.state.clone());
            let result = machine.advance();
            if let Some(choices) = machine.next_choices() {
                pending.push((before.expect("`may_choose` errs towards yes"), choices));
            }
            match result {
                Ok(()) => {}
                Err(Stop::End(ending)) => break ending,
                Err(Stop::Refuse(refusal)) => return Err(refusal),
            }
        };
        paths += 1;
        if paths > MAX_PATHS {
            return Err(Refusal::Limit(MAX_PATHS, "paths through one thread"));
        }
        if distinct.insert(machine.state.trace.clone()) {
            machine.run.traces.push(std::mem::take(&mut machine.state.trace));
        }
    }
    // A retry that leaves no mark only adds constraints, so it allows nothing that the shorter path does not.
    machine.run.traces.retain(|trace| {
        trace.without_failed_attempt().is_none_or(|shorter| !distinct.contains(&shorter))
    });
    machine.run.traces.sort_by_key(|trace| trace.events.len());
    Ok(machine.run)
}

impl Machine<'_> {
    fn may_choose(&self) -> bool {
        let chooses = |op: &Op| {
            matches!(
                op,
                Op::Load(..) | Op::StoreConditional { .. } | Op::Update { .. } | Op::Only(_)
            )
        };
        self.state.next.is_none_or(|index| self.code.ops(index).iter().any(chooses))
    }

    /// One of `count` options. The instruction is run again for each of the others.
    fn choose(&mut self, count: usize) -> usize {
        if self.choices_made == self.choices.len() {
            self.choices.push((0, count));
        }
        self.choices_made += 1;
        self.choices[self.choices_made - 1].0
    }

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

    fn advance(&mut self) -> Result<(), Stop> {
        self.condition = Dependencies::default();
        self.site = self.state.next.map_or(Site::Client, Site::Instruction);
        match self.state.next {
            Some(index) => self.execute(index),
            None => self.begin_step(),
        }
    }

    fn refuse(&self, what: impl Into<String>) -> Stop {
        let Site::Instruction(index) = self.site else {
            unreachable!("a client's own steps are all modelled")
        };
        self.code.listing.refuse(index, what).into()
    }

    fn begin_step(&mut self) -> Result<(), Stop> {
        let step = self.program.threads[self.thread]
            .get(self.state.step)
            .ok_or(Stop::End(Ending::Finished))?;
        self.state.step += 1;
        let whole = |location: usize| {
            let location = &self.program.memory[location];
            Access::plain(Expr::Const(location.address), location.bytes)
        };
        match step {
            Step::Load(location) => {
                let value = self.load(&whole(*location))?;
                self.state.trace.results.push(value.bits);
            }
            Step::Store(location, value) => self.store((*value).into(), &whole(*location))?,
            Step::Fence => drop(self.record(Kind::Fence(Orders::all()))?),
            Step::Call { entry, arguments, .. } => {
                self.enter(*entry, Value::UNKNOWN);
                self.pass_arguments(arguments);
            }
            Step::Run { start, registers, .. } => {
                self.enter(*start, 0.into());
                registers.iter().for_each(|&(register, value)| self.set(register, value.into()));
            }
        }
        Ok(())
    }

    fn enter(&mut self, entry: usize, registers: Value) {
        self.state.next = Some(entry);
        self.state.registers.fill(registers);
        self.state.stack = Stack::default();
        self.state.frames = vec![Frame::default()];
        self.state.retries = 0;
    }

    fn pass_arguments(&mut self, arguments: &[u64]) {
        let (abi, word) = (&self.code.architecture.abi, self.code.architecture.word_bytes);
        self.set(abi.stack_pointer, stack::TOP.into());
        match abi.link {
            Some(link) => self.set(link, control::CLIENT.into()),
            None => self.state.stack.store(stack::TOP, word, control::CLIENT.into()),
        }
        for (position, &argument) in arguments.iter().enumerate() {
            match abi.arguments.get(position) {
                Some(&number) => self.set(Reg(number), argument.into()),
                None => self.state.stack.store(
                    stack::TOP + (position as u64 + 1) * u64::from(word),
                    word,
                    argument.into(),
                ),
            }
        }
    }

    fn current_step(&self) -> &Step {
        &self.program.threads[self.thread][self.state.step - 1]
    }

    /// Back in the client, after a call or a run.
    fn end_step(&mut self) -> Result<(), Stop> {
        self.state.next = None;
        let result = self.get(self.code.architecture.abi.result);
        // A function that returns a byte may leave the rest of the register as it was.
        let known = |bits| {
            result
                .known(bits)
                .or(result.known(8))
                .ok_or_else(|| self.refuse("the result is not known"))
        };
        match *self.current_step() {
            Step::Call { returns: Returns::Result(bits), .. } => {
                let value = known(bits)?;
                self.state.trace.results.push(value);
            }
            Step::Call { returns: Returns::Outcome { success, bits }, .. } => {
                if known(bits)? != success {
                    return Err(Stop::End(Ending::GaveUp));
                }
                // Every caller must branch on it.
                self.state.control = self.state.control | result.from;
            }
            Step::Run { ref observed, .. } => {
                let values: Option<_> =
                    observed.iter().map(|&register| self.get(register).known(64)).collect();
                self.state.trace.results =
                    values.ok_or_else(|| self.refuse("a register's last value is not known"))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn execute(&mut self, index: usize) -> Result<(), Stop> {
        if matches!(self.current_step(), Step::Run { end, .. } if *end == index) {
            return self.end_step();
        }
        let decoded = self.code.decode(index)?;
        let mut jump = None;
        for op in &decoded.ops {
            match op {
                Op::Set(register, value) => self.set(*register, self.evaluate(value)),
                Op::Load(register, access) => {
                    let value = self.load(access)?;
                    self.set(*register, value);
                }
                Op::Store(value, access) => self.store(self.evaluate(value), access)?,
                Op::StoreConditional { value, access, failed } => {
                    let outcome = self.store_conditional(self.evaluate(value), access)?;
                    self.set(*failed, outcome);
                }
                Op::Update { old, new, expected, access } => {
                    self.update(*old, new, expected.as_ref(), access)?
                }
                Op::Fence(orders) => drop(self.record(Kind::Fence(*orders))?),
                Op::Refetch => drop(self.record(Kind::Refetch)?),
                Op::Only(condition) if self.decide(self.evaluate(condition), decoded.jumps()) => {}
                Op::Only(_) => break,
                Op::Jump { to, is_call } => jump = Some((self.evaluate(to), *is_call)),
                Op::Trap => return Err(Stop::End(Ending::Left)),
            }
        }
        self.go_on(index, decoded.delay_slot, jump)
    }

    /// A branch orders all that follows it; any other condition, only its own instruction.
    fn decide(&mut self, condition: Value, is_branch: bool) -> bool {
        if is_branch {
            self.state.control = self.state.control | condition.from;
        } else {
            self.condition = condition.from;
        }
        condition.is_true().unwrap_or_else(|| {
            self.state.progress = self.state.progress.max(Progress::Guess);
            self.choose(2) == 0
        })
    }

    fn get(&self, register: Reg) -> Value {
        self.state.registers[usize::from(register.0)]
    }

    fn set(&mut self, register: Reg, value: Value) {
        self.state.registers[usize::from(register.0)] =
            value.depending(self.condition.only_picked());
    }

    fn evaluate(&self, expression: &Expr) -> Value {
        match expression {
            Expr::Const(bits) => (*bits).into(),
            Expr::Reg(register) => self.get(*register),
            Expr::Unknown => Value::UNKNOWN,
            Expr::Target => self.target_address(),
            Expr::ReturnAddress => self.return_address(),
            Expr::Binary(operator, operands) => {
                self.evaluate(&operands[0]).binary(*operator, self.evaluate(&operands[1]))
            }
            Expr::LeadingZeros(operand) => self.evaluate(operand).leading_zeros(),
            Expr::Select(operands) => self
                .evaluate(&operands[0])
                .select(self.evaluate(&operands[1]), self.evaluate(&operands[2])),
        }
    }

    /// Adds an event, for the caller to fill in, and returns its number.
    fn record(&mut self, kind: Kind) -> Result<usize, Stop> {
        let events = &mut self.state.trace.events;
        if events.len() == MAX_EVENTS {
            return Err(Refusal::Limit(MAX_EVENTS, "accesses and fences in one thread").into());
        }
        self.state.progress = Progress::Event;
        events.push(Event {
            kind,
            site: self.site,
            location: 0,
            value: 0,
            lanes: 0,
            marks: Marks::empty(),
            partner: None,
            address: Dependencies::default(),
            data: Dependencies::default(),
            control: self.state.control | self.condition,
        });
        Ok(events.len() - 1)
    }
}
