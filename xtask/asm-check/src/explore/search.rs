//! Combines the threads' traces into candidate executions.
//!
//! Every model here keeps the accesses to one location in a single order that agrees with program
//! order, and lets no other thread's store in between the halves of an atomic update. Only such
//! candidates are made, which is far fewer than every choice of what each load reads.

use std::cell::OnceCell;

use super::{Exploration, Location, Program, Trace};
use crate::Refusal;
use crate::interpret::{MAX_THREADS, lane_shift};
use crate::memory_model::{Event, Execution, MAX_ACCESSES};

const MAX_STEPS: usize = 50_000_000;
/// What judging one candidate costs, in steps.
const CANDIDATE_STEPS: usize = 25;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Atomicity {
    Enforced,
    /// To find what only atomicity rules out.
    Ignored,
}

/// One trace per thread, and for each location the order of its accesses.
pub struct Candidate<'a> {
    program: &'a Program,
    pub traces: &'a [&'a Trace],
    /// Each location's last value.
    pub memory: Vec<u64>,
    orders: Vec<&'a [u8]>,
    unconnected: &'a OnceCell<Execution>,
}

/// A candidate that outlives its search.
pub struct Witness {
    /// By location.
    pub names: Vec<String>,
    pub traces: Vec<Trace>,
    /// Each node's thread, and its position among that thread's events.
    pub accesses: Vec<(usize, usize)>,
    pub execution: Box<Execution>,
}

fn events_of<'a>(traces: &[&'a Trace]) -> Vec<&'a [Event]> {
    traces.iter().map(|trace| trace.events.as_slice()).collect()
}

impl Candidate<'_> {
    pub fn witness(&self) -> Witness {
        Witness {
            names: self.program.memory.iter().map(|location| location.name.clone()).collect(),
            traces: self.traces.iter().map(|&trace| trace.clone()).collect(),
            accesses: Execution::accesses(&events_of(self.traces)),
            execution: Box::new(self.execution()),
        }
    }

    /// What memory holds in the end, over the locations from `first` on.
    pub fn last_value(&self, first: usize, bytes: u32) -> u64 {
        let address = self.program.memory[first].address;
        let is_big_endian = self.program.is_big_endian;
        let byte = |at: u64| {
            let holds = |(location, _): &(&Location, _)| location.range().contains(&at);
            let (location, value) = self
                .program
                .memory
                .iter()
                .zip(&self.memory)
                .find(holds)
                .expect("a client's own address");
            (value >> lane_shift(at - location.address, 1, location.bytes, is_big_endian)) & 0xff
        };
        (0..bytes.into())
            .map(|offset| byte(address + offset) << lane_shift(offset, 1, bytes, is_big_endian))
            .sum()
    }

    pub fn execution(&self) -> Execution {
        let mut execution =
            self.unconnected.get_or_init(|| Execution::of(&events_of(self.traces))).clone();
        self.orders.iter().for_each(|order| execution.connect(order));
        execution
    }
}

struct Budget(usize);

impl Budget {
    fn spend(&mut self, steps: usize) -> Result<(), Refusal> {
        self.0 = self.0.checked_sub(steps).ok_or(Refusal::Limit(MAX_STEPS, "search steps"))?;
        Ok(())
    }
}

impl Exploration {
    /// The first thing that `visit` finds, over the candidates made of traces that `keep` accepts.
    pub fn search<R>(
        &self,
        atomicity: Atomicity,
        keep: impl Fn(usize, &Trace) -> bool,
        mut visit: impl FnMut(&Candidate) -> Option<R>,
    ) -> Result<Option<R>, Refusal> {
        let kept = |thread: usize| {
            self.traces[thread].iter().filter(|trace| keep(thread, trace)).collect()
        };
        let options: Vec<Vec<&Trace>> = (0..self.traces.len()).map(kept).collect();
        let mut budget = Budget(MAX_STEPS);
        each_combination(&options, |traces| {
            budget.spend(traces.len())?;
            self.visit_candidates(traces, atomicity, &mut budget, &mut visit)
        })
    }

    fn visit_candidates<R>(
        &self,
        traces: &[&Trace],
        atomicity: Atomicity,
        budget: &mut Budget,
        visit: &mut impl FnMut(&Candidate) -> Option<R>,
    ) -> Result<Option<R>, Refusal> {
        if !self.every_load_has_a_source(traces) {
            return Ok(None);
        }
        let accesses = Execution::accesses(&events_of(traces));
        if accesses.len() > MAX_ACCESSES {
            return Err(Refusal::Limit(MAX_ACCESSES, "accesses in one execution"));
        }
        let mut by_location = Vec::new();
        for (index, location) in self.program.memory.iter().enumerate() {
            let mut orders = Orders {
                atomicity,
                budget,
                queues: Default::default(),
                order: Vec::new(),
                found: Vec::new(),
            };
            for (node, &(thread, position)) in accesses.iter().enumerate().rev() {
                let event = &traces[thread].events[position];
                if event.location == index {
                    orders.queues[thread].push((node as u8, event));
                }
            }
            orders.extend(location.initial, 0, 0)?;
            if orders.found.is_empty() {
                return Ok(None);
            }
            by_location.push(orders.found);
        }
        let options: Vec<Vec<_>> = by_location.iter().map(|found| found.iter().collect()).collect();
        let unconnected = OnceCell::new();
        each_combination(&options, |chosen| {
            budget.spend(CANDIDATE_STEPS)?;
            let (orders, memory) =
                chosen.iter().map(|(order, last)| (order.as_slice(), *last)).unzip();
            Ok(visit(&Candidate {
                program: &self.program,
                traces,
                memory,
                orders,
                unconnected: &unconnected,
            }))
        })
    }

    /// A quick way to drop most combinations.
    fn every_load_has_a_source(&self, traces: &[&Trace]) -> bool {
        traces.iter().flat_map(|trace| trace.loads()).all(|load| {
            let is_source =
                |store: &Event| (store.location, store.value) == (load.location, load.value);
            load.value == self.program.memory[load.location].initial
                || traces.iter().flat_map(|trace| trace.stores()).any(is_source)
        })
    }
}

/// Calls `visit` with one option from each list, until it finds something.
fn each_combination<T: Copy, R>(
    options: &[Vec<T>],
    mut visit: impl FnMut(&[T]) -> Result<Option<R>, Refusal>,
) -> Result<Option<R>, Refusal> {
    let firsts: Option<Vec<T>> = options.iter().map(|list| list.first().copied()).collect();
    let Some(mut chosen) = firsts else { return Ok(None) };
    let mut positions = vec![0; options.len()];
    loop {
        if let Some(found) = visit(&chosen)? {
            return Ok(Some(found));
        }
        let Some(wheel) =
            (0..options.len()).rfind(|&wheel| positions[wheel] + 1 < options[wheel].len())
        else {
            return Ok(None);
        };
        positions[wheel] += 1;
        positions[wheel + 1..].fill(0);
        (wheel..options.len()).for_each(|wheel| chosen[wheel] = options[wheel][positions[wheel]]);
    }
}

/// The search for one location's orders. In an order, each load follows the store that it reads.
struct Orders<'a> {
    atomicity: Atomicity,
    budget: &'a mut Budget,
    /// By thread, the accesses not yet placed, last first.
    queues: [Vec<(u8, &'a Event)>; MAX_THREADS],
    order: Vec<u8>,
    /// Each with the value that it leaves.
    found: Vec<(Vec<u8>, u64)>,
}

impl Orders<'_> {
    /// The loads of one store go by thread, from `first_loader` on, so that no order comes twice.
    /// `updating` has a bit for each thread that is between the halves of an atomic update.
    fn extend(&mut self, value: u64, first_loader: usize, updating: u8) -> Result<(), Refusal> {
        self.budget.spend(1)?;
        if self.queues.iter().all(Vec::is_empty) {
            self.budget.spend(CANDIDATE_STEPS)?;
            self.found.push((self.order.clone(), value));
        }
        for thread in 0..MAX_THREADS {
            let Some((node, event)) = self.queues[thread].pop() else { continue };
            let own = 1 << thread;
            let toggled = if event.partner.is_some() { updating ^ own } else { updating };
            self.order.push(node);
            if event.is_load() && event.value == value && thread >= first_loader {
                self.extend(value, thread, toggled)?;
            } else if event.is_store()
                && (updating & !own == 0 || self.atomicity == Atomicity::Ignored)
            {
                self.extend(event.value, 0, toggled)?;
            }
            self.order.pop();
            self.queues[thread].push((node, event));
        }
        Ok(())
    }
}
