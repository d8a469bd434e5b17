//! Shares a search's states among the cores, once it has proved to be a long one.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};
use std::thread;

use rustc_hash::FxBuildHasher;

use super::{Caveats, State, Stop, Worker};
use crate::Refusal;
use crate::explore::tree::{Gardener, Tree};
use crate::explore::{Effort, Notes, Outcome, Progress, Rounds};
use crate::interpret::Machine;

/// How many steps a worker takes between looks at the others.
const BATCH: u64 = 1 << 10;
/// So many are taken by one worker, so that most searches always find the same counterexample.
const STEPS_ALONE: u64 = 1 << 17;
/// These are taken from all over the search, so that it learns what it must before it has done much.
const SCATTERED: Range<u64> = 1 << 14..1 << 16;
/// A search that has met something it cannot judge looks for a violation for so many more.
const STEPS_AFTER_REFUSAL: u64 = 1 << 20;
const MAX_EVENTS: usize = 1024;
const STACK_BYTES: usize = 16 << 20;

/// Says whether an execution is the one that is looked for.
pub type Visitor<'a> = &'a (dyn Fn(&Outcome) -> bool + Sync);

struct Pool<'t> {
    effort: Effort<'t>,
    spare: Mutex<Vec<State<'t>>>,
    changed: Condvar,
    /// The workers that have started, and those of them that wait for a state.
    workers: AtomicUsize,
    idle: AtomicUsize,
    is_over: AtomicBool,
    stop: Mutex<Option<Stop>>,
    steps: AtomicU64,
    last_step: AtomicU64,
    executions: AtomicU64,
}

/// Visits every execution, unless it stops.
pub fn explore<'t>(
    tree: &'t Tree<'t>,
    machine: &Machine,
    visit: Visitor<'t>,
    effort: Effort<'t>,
    notes: &mut Notes,
) -> (Option<Stop>, Caveats, Progress) {
    let pool = Pool {
        effort,
        spare: Mutex::default(),
        changed: Condvar::new(),
        workers: 1.into(),
        idle: 0.into(),
        is_over: false.into(),
        stop: Mutex::default(),
        steps: 0.into(),
        last_step: effort.most_steps.into(),
        executions: 0.into(),
    };
    let mut first = Worker::new(tree, machine, visit, std::mem::take(notes));
    if let Err(stop) = first.start() {
        pool.end(Some(stop));
    }
    pool.work(&mut first, STEPS_ALONE);
    let helpers: Vec<_> = thread::scope(|scope| {
        let spawn = |_| {
            let (machine, pool) = (machine.with(machine.code.fork()), &pool);
            pool.workers.fetch_add(1, Relaxed);
            let work = move || {
                let mut worker = Worker::new(tree, &machine, visit, Notes::default());
                pool.work(&mut worker, u64::MAX);
                (worker.gardener.notes, worker.caveats)
            };
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .expect("a thread")
        };
        let helpers =
            Vec::from_iter((1..effort.cores).filter(|_| !pool.is_over.load(Relaxed)).map(spawn));
        pool.work(&mut first, u64::MAX);
        helpers.into_iter().map(|helper| helper.join().expect("a worker panicked")).collect()
    });
    let mut caveats = first.caveats;
    *notes = first.gardener.notes;
    for (other_notes, other) in helpers {
        notes.absorb(other_notes);
        caveats.refusal = caveats.refusal.or(other.refusal);
        caveats.bound = caveats.bound.or(other.bound);
        caveats.has_cut_wait |= other.has_cut_wait;
    }
    let progress = pool.progress();
    (pool.stop.into_inner().unwrap(), caveats, progress)
}

impl<'t, 'm> Worker<'t, 'm> {
    fn new(tree: &'t Tree<'t>, machine: &'m Machine<'m>, visit: Visitor<'t>, notes: Notes) -> Self {
        let (stack, caveats, kept_apart, closed) = Default::default();
        Self {
            tree,
            gardener: Gardener { tree, machine, notes },
            visit,
            stack,
            caveats,
            kept_apart,
            closed,
            executions: 0,
        }
    }

    fn start(&mut self) -> Result<(), Stop> {
        let mut cursors = [self.gardener.root(self.tree.program.alone.unwrap_or(0))?; _];
        for (thread, cursor) in cursors.iter_mut().enumerate().take(self.tree.threads()).skip(1) {
            *cursor = self.gardener.root(thread)?;
        }
        self.stack.push(State::new(cursors));
        Ok(())
    }

    /// Returns how many steps it took, after the search's first `taken`.
    fn take_batch(&mut self, taken: u64) -> Result<u64, Stop> {
        let mut steps = 0;
        while steps < BATCH && !self.stack.is_empty() {
            let scattered = || FxBuildHasher.hash_one(taken + steps) as usize % self.stack.len();
            let index = if SCATTERED.contains(&taken) { scattered() } else { self.stack.len() - 1 };
            let mut state = self.stack.swap_remove(index);
            while self.step(&mut state)? {
                steps += 1;
                if state.graph.nodes.len() > MAX_EVENTS {
                    return Err(Refusal::Limit(MAX_EVENTS, "accesses in one execution").into());
                }
            }
            steps += 1;
        }
        Ok(steps)
    }
}

impl<'t> Pool<'t> {
    fn progress(&self) -> Progress {
        Progress { steps: self.steps.load(Relaxed), executions: self.executions.load(Relaxed) }
    }

    fn end(&self, stop: Option<Stop>) {
        let mut first = self.stop.lock().unwrap();
        // What has been found stands, whatever else a worker ran into.
        if first.is_none() || matches!(stop, Some(Stop::Found(..))) {
            *first = stop;
        }
        let _spare = self.spare.lock().unwrap();
        self.is_over.store(true, Relaxed);
        self.changed.notify_all();
    }

    /// Until the search is over, or has taken `until` steps.
    fn work(&self, worker: &mut Worker<'t, '_>, until: u64) {
        while !self.is_over.load(Relaxed) && self.steps.load(Relaxed) < until {
            let taken = match worker.take_batch(self.steps.load(Relaxed)) {
                Ok(taken) => taken,
                Err(stop) => return self.end(Some(stop)),
            };
            let steps = self.steps.fetch_add(taken, Relaxed) + taken;
            self.executions.fetch_add(std::mem::take(&mut worker.executions), Relaxed);
            if worker.caveats.refusal.is_some() {
                self.last_step.fetch_min(steps + STEPS_AFTER_REFUSAL, Relaxed);
            }
            let is_restless = worker.tree.program.rounds == Rounds::Understood(Rounds::MOST);
            if is_restless && worker.caveats.bound.is_some() {
                return self.end(None);
            } else if worker.stack.is_empty() {
                self.refill(worker);
            } else if steps > self.last_step.load(Relaxed) {
                let limit = Refusal::Steps(self.effort.most_steps);
                return self.end(Some(limit.into()));
            } else if self.idle.load(Relaxed) > 0 {
                // The oldest have the most left to explore.
                let half = worker.stack.len() / 2;
                self.spare.lock().unwrap().extend(worker.stack.drain(..half));
                self.changed.notify_all();
            }
            if steps > STEPS_ALONE {
                (self.effort.show)(self.progress());
            }
        }
    }

    fn refill(&self, worker: &mut Worker<'t, '_>) {
        let mut spare = self.spare.lock().unwrap();
        if self.idle.fetch_add(1, Relaxed) + 1 == self.workers.load(Relaxed) && spare.is_empty() {
            self.is_over.store(true, Relaxed);
            self.changed.notify_all();
        }
        spare = self
            .changed
            .wait_while(spare, |spare| spare.is_empty() && !self.is_over.load(Relaxed))
            .unwrap();
        self.idle.fetch_sub(1, Relaxed);
        worker.stack.extend(spare.pop());
    }
}
