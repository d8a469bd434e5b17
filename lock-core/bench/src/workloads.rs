//! What the threads of a sample do.

use anyhow::Result;

use crate::contend::{self, Loop};
use crate::experiments::Trial;
use crate::locks::Lock;
use crate::programs::{self, Which};
use crate::results::Figures;
use crate::{long_holds, ring};

#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    Program(Which),
    Loop(Loop),
    Relock,
    Crowd,
    Ring,
}

pub const PROGRAMS: [Workload; 6] = [
    program("hash map", Which::HashMap),
    program("bounded queue", Which::Queue),
    program("priority queue", Which::PriorityQueue),
    program("index, few writes", Which::IndexWithFewWrites),
    program("index, many writes", Which::IndexWithManyWrites),
    program("log", Which::Log),
];
pub const EXCLUSIVE: [Workload; 4] = [
    looping("short", 0, 0, 0),
    looping("short, work between", 0, 100, 0),
    looping("long", 100, 0, 0),
    looping("long, work between", 100, 100, 0),
];
pub const SHARED: [Workload; 6] = [
    looping("100% reads", 0, 0, 100),
    looping("95% reads", 0, 0, 95),
    looping("50% reads", 0, 0, 50),
    looping("95% reads, work between", 0, 100, 95),
    looping("95% reads, long", 100, 0, 95),
    looping("50% reads, long, work between", 100, 100, 50),
];
pub const RELOCK: Workload = Workload { name: "holds of 100 µs", shape: Shape::Relock };
pub const CROWD: Workload = Workload { name: "one long hold", shape: Shape::Crowd };
pub const MESSAGES: Workload = Workload { name: "5-byte messages", shape: Shape::Ring };

const fn program(name: &'static str, which: Which) -> Workload {
    Workload { name, shape: Shape::Program(which) }
}

const fn looping(name: &'static str, inside: u32, outside: u32, read_percent: u32) -> Workload {
    let steps = Loop { steps_inside: inside, steps_outside: outside, read_percent };
    Workload { name, shape: Shape::Loop(steps) }
}

pub fn run<L: Lock>(trial: &Trial) -> Result<Figures> {
    match trial.workload.shape {
        Shape::Program(which) => programs::run::<L>(which, trial),
        Shape::Loop(steps) => contend::run::<L>(steps, trial),
        Shape::Relock => long_holds::relock::<L>(trial),
        Shape::Crowd => long_holds::crowd::<L>(trial),
        Shape::Ring => ring::run::<L, true>(trial),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::locks::{Data, Recipe, Value, Waiter};
    use crate::sample::LostUpdate;

    /// Undoes each write's count.
    #[derive(Default)]
    struct Forgetful<T = ()>(parking_lot::Mutex<Data<T>>);

    impl<T: Value> Lock<T> for Forgetful<T> {
        type Around<U: Value> = Forgetful<U>;

        fn write<R>(&self, _: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
            let mut data = self.0.lock();
            (data.counter, data.copy) = (0, 0);
            section(&mut data)
        }
    }

    #[test]
    fn a_lock_that_loses_updates_is_caught() {
        for workload in PROGRAMS.into_iter().chain([EXCLUSIVE[0], RELOCK, CROWD, MESSAGES]) {
            let (recipe, length) = (Recipe::DEFAULT, Duration::from_millis(50));
            let trial = Trial { workload, recipe, threads: 2, length, cores: 2 };
            let outcome = run::<Forgetful>(&trial);
            assert!(outcome.is_err_and(|error| error.is::<LostUpdate>()), "{}", workload.name);
        }
    }
}
