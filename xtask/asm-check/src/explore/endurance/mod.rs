//! Whether a wait still ends when it has gone on for long.
//!
//! The search lets a counter start each round with any value, so to it a way out that only the
//! first rounds have is always open. Here the wait is run on the real values instead.

mod frozen;
mod solo;
mod stride;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use self::frozen::Scene;
use self::solo::{Solo, Stop};
use super::question::{Answer, Question};
use super::tree::{Gardener, Node};
use crate::image::Pc;
use crate::interpret::{Fault, Thread, Value};

/// Instructions, for the wait and for each way on from it.
const FUEL: u32 = 50_000;
/// A thread that could go on is stuck if it takes so many more rounds. That is just short of what
/// a signed 32-bit counter takes to wrap.
const FOR_EVER: u128 = 2_000_000_000;
/// A back-off may add so many times the rounds that the thread has waited.
const BACK_OFF: u128 = 16;

/// What each shared location holds.
pub type Memory = Vec<Value>;

#[derive(Clone)]
pub enum Endured {
    Ends,
    NoTelling,
    /// In the loop that starts here, once it has waited for so many rounds.
    Stuck(Pc, u128),
    Faulted(Pc, Fault),
}

/// A wait that has been run.
struct Case {
    touched: Vec<Range<u64>>,
    /// The known bits of each of those that is shared, during the wait and after it.
    held: Vec<Option<(u64, u64)>>,
    endured: Endured,
}

/// The fingerprints of a thread and of its ground, and its facts.
type Key = (u64, u64, Vec<u64>);

/// Many paths lead into the same wait.
#[derive(Default)]
pub struct Memo(Mutex<FxHashMap<Key, Vec<Case>>>);

impl<'t> Gardener<'t, '_> {
    /// `memory`, with what the thread at `node` last loaded or stored.
    pub fn as_seen(&self, node: &'t Node, mut memory: Memory) -> Memory {
        let mut is_seen = vec![false; memory.len()];
        for (question, answer) in self.tree.history(node) {
            let Some(access) = question.access() else { continue };
            let location = usize::from(access.event.location);
            if !std::mem::replace(&mut is_seen[location], true) {
                memory[location] =
                    if let Answer::Value(value) = answer { value } else { access.value };
            }
        }
        memory
    }

    /// What becomes of the wait that `round` is one of, if memory is as `during` for however long,
    /// and then as `after` for good.
    pub fn endure(&self, round: &'t Node, during: &[Value], after: &[Value]) -> Endured {
        let Some(onset) = &round.onset else { return Endured::Ends };
        let facts = Vec::from_iter(self.tree.history(round).filter_map(|step| match step {
            (Question::Fact(name), answer) => Some(name | u64::from(answer == Answer::Option(0))),
            _ => None,
        }));
        let (context, fuel, touched) = (self.context(), Cell::new(FUEL), RefCell::default());
        let scenes = [during, after].map(|memory| Scene {
            context,
            memory,
            facts: &facts,
            fuel: &fuel,
            touched: &touched,
        });
        let held = |touched: &[Range<u64>]| {
            let values = touched.iter().flat_map(|bytes| scenes.map(|scene| scene.value(bytes)));
            Vec::from_iter(values.map(|value| value.map(Value::knowledge)))
        };
        let key = (onset.thread.fingerprint(), context.program.ground.fingerprint(), facts.clone());
        let mut memo = self.tree.endured.0.lock().unwrap();
        let cases = memo.entry(key).or_default();
        if let Some(case) = cases.iter().find(|case| held(&case.touched) == case.held) {
            return case.endured.clone();
        }
        let endured = run(&onset.thread, scenes);
        let touched = Vec::from_iter(touched.take());
        cases.push(Case { held: held(&touched), touched, endured: endured.clone() });
        endured
    }
}

fn run(thread: &Thread, [during, after]: [Scene; 2]) -> Endured {
    let mut wait = Solo::new(during, thread.clone());
    let mut endured = match wait.run(u128::MAX) {
        Stop::Faulted(site, fault) => return Endured::Faulted(site, fault),
        Stop::NoTelling => Endured::NoTelling,
        Stop::Over | Stop::Stuck(_) => Endured::Ends,
    };
    after.fuel.set(FUEL);
    for stage in wait.stages {
        let most_rounds = stage.rounds.saturating_mul(BACK_OFF).saturating_add(FOR_EVER);
        match Solo::new(after, stage.thread).run(most_rounds) {
            Stop::Over => {}
            Stop::NoTelling => endured = Endured::NoTelling,
            Stop::Stuck(head) => return Endured::Stuck(head, stage.rounds),
            Stop::Faulted(site, fault) => return Endured::Faulted(site, fault),
        }
    }
    endured
}
