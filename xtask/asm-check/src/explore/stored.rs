//! The values that each location may be given, and which of them a load could see.

use crate::interpret::MAX_THREADS;

/// For one location, how many stores each thread must have made to it.
pub type Clock = [u8; MAX_THREADS];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Store {
    pub location: usize,
    pub value: u64,
    /// The stores that come before it, and itself.
    pub clock: Clock,
    /// How many times its thread has stored this value there, itself included.
    pub times: usize,
}

pub struct Stored {
    /// By location, each with its thread.
    stores: Vec<Vec<(usize, Store)>>,
}

impl Stored {
    pub fn new(locations: usize) -> Self {
        Self { stores: vec![Vec::new(); locations] }
    }

    /// Whether any was new.
    pub fn add(&mut self, thread: usize, stores: impl IntoIterator<Item = Store>) -> bool {
        let mut grew = false;
        for new in stores {
            let covers = |(by, old): &(usize, Store)| {
                *by == thread
                    && old.value == new.value
                    && old.times >= new.times
                    && old.clock.iter().zip(new.clock).all(|(a, b)| *a <= b)
            };
            if !self.stores[new.location].iter().any(covers) {
                self.stores[new.location].push((thread, new));
                grew = true;
            }
        }
        grew
    }

    /// How often, at most, the threads other than `thread` store `value` there.
    pub fn times(&self, location: usize, thread: usize, value: u64) -> usize {
        let mut most = [0; MAX_THREADS];
        for (by, store) in &self.stores[location] {
            if *by != thread && store.value == value {
                most[*by] = most[*by].max(store.times);
            }
        }
        most.iter().sum()
    }

    /// What `thread` may load after `own_stores` stores of its own there, the last being `own`.
    /// A value that follows from its later stores is left out, which keeps counters finite.
    pub fn visible(
        &self,
        location: usize,
        thread: usize,
        own: u64,
        own_stores: u8,
    ) -> Vec<(u64, Clock)> {
        let mut options = vec![(own, Clock::default())];
        for (by, store) in &self.stores[location] {
            if *by == thread || store.clock[thread] > own_stores {
                continue;
            }
            match options.iter_mut().find(|(value, _)| *value == store.value) {
                Some((_, clock)) => *clock = std::array::from_fn(|t| clock[t].min(store.clock[t])),
                None => options.push((store.value, store.clock)),
            }
        }
        options
    }
}
