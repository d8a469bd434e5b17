//! One timed run of some threads, and what it measured.

use std::sync::RwLock;
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use anyhow::{Context, Result};

use crate::results::Figures;

/// The lock let two threads in at once.
#[derive(Debug)]
pub struct LostUpdate(pub String);

impl fmt::Display for LostUpdate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for LostUpdate {}

/// One thread's own record.
pub struct Tally {
    pub acquisitions: u64,
    pub writes: u64,
    /// Atomic instructions on the lock, if the contender counts them.
    pub attempts: u64,
    /// Half-done writes or wrong messages that it saw.
    pub faults: u64,
    waits: Vec<Duration>,
    longest_gap: Duration,
    last_timed: Instant,
    end: Instant,
}

impl Tally {
    /// Records one timed acquisition.
    #[inline(never)]
    pub fn waited(&mut self, asked: Instant, entered: Instant) {
        self.waits.push(entered - asked);
        self.longest_gap = self.longest_gap.max(entered - self.last_timed);
        self.last_timed = entered;
    }

    pub fn end(&self) -> Instant {
        self.end
    }

    /// As of the last timed acquisition, so that no thread reads a shared flag.
    pub fn is_time_up(&self) -> bool {
        self.last_timed >= self.end
    }
}

/// The tallies of one run.
pub struct Sample {
    tallies: Vec<Tally>,
    length: Duration,
    /// Until the last thread was done.
    elapsed: Duration,
    usage: Usage,
}

impl Sample {
    /// Runs `work` in each of `threads` threads, which start together.
    pub fn take(
        threads: usize,
        length: Duration,
        work: impl Fn(usize, &mut Tally) + Sync,
    ) -> Result<Self> {
        // Unlike a barrier, this wakes all at once. It stays `None` if a thread cannot start.
        let gate = RwLock::new(None::<Instant>);
        let body = |index| {
            let start = (*gate.read().unwrap())?;
            let mut tally = Tally {
                acquisitions: 0,
                writes: 0,
                attempts: 0,
                faults: 0,
                waits: Vec::with_capacity(1 << 12),
                longest_gap: Duration::ZERO,
                last_timed: start,
                end: start + length,
            };
            work(index, &mut tally);
            Some(tally)
        };
        thread::scope(|scope| {
            let mut closed = gate.write().unwrap();
            let spawn = |index| thread::Builder::new().spawn_scoped(scope, move || body(index));
            let workers: io::Result<Vec<_>> = (0..threads).map(spawn).collect();
            let workers = workers.with_context(|| format!("cannot start {threads} threads"))?;
            thread::sleep(Duration::from_millis(1));
            let (before, start) = (Usage::now(), Instant::now());
            *closed = Some(start);
            drop(closed);
            let tallies = workers.into_iter().filter_map(|worker| worker.join().unwrap()).collect();
            Ok(Self {
                tallies,
                length,
                elapsed: start.elapsed(),
                usage: Usage::now().since(before),
            })
        })
    }

    /// Charges all that was used to the sample's own length, however long its threads took to end.
    pub fn within_its_length(self) -> Self {
        Self { elapsed: self.length, ..self }
    }

    fn total(&self, count: fn(&Tally) -> u64) -> u64 {
        self.tallies.iter().map(count).sum()
    }

    /// There are no figures unless the protected `counter` holds every write.
    pub fn figures(&self, counter: u64, cores: usize) -> Result<Figures, LostUpdate> {
        let (writes, faults) = (self.total(|t| t.writes), self.total(|t| t.faults));
        if counter != writes || faults > 0 {
            let what = format!("{writes} writes left the counter at {counter}; {faults} bad reads");
            return Err(LostUpdate(what));
        }
        let mut waits: Vec<_> = self.tallies.iter().flat_map(|tally| &tally.waits).collect();
        waits.sort_unstable();
        let micros = |time: &Duration| time.as_secs_f64() * 1e6;
        let wait = |thousandths: usize| {
            let place = waits.len().saturating_sub(1) * thousandths / 1000;
            waits.get(place).map_or(0.0, |wait| micros(wait))
        };
        let acquisitions = self.total(|tally| tally.acquisitions) as f64;
        let fewest = self.tallies.iter().map(|tally| tally.acquisitions).min().unwrap_or(0);
        let attempts = self.total(|tally| tally.attempts);
        let seconds = self.elapsed.as_secs_f64();
        let percent = |time: f64| 100.0 * time / (seconds * cores as f64);
        let Usage { user, system, sleeps, preemptions } = self.usage;
        Ok(Figures {
            throughput: acquisitions / micros(&self.length),
            wait_p50: wait(500),
            wait_p999: wait(999),
            wait_longest: self.tallies.iter().map(|t| micros(&t.longest_gap)).fold(0.0, f64::max),
            slowest_share: fewest as f64 * self.tallies.len() as f64 / acquisitions.max(1.0),
            switches: (sleeps + preemptions) / seconds,
            sleeps: sleeps / seconds,
            user: percent(user),
            system: percent(system),
            idle: (100.0 - percent(user + system)).max(0.0),
            attempts: (attempts > 0).then(|| attempts as f64 / acquisitions),
        })
    }
}

/// The process's seconds on a CPU, and its context switches.
#[derive(Clone, Copy, Default)]
struct Usage {
    user: f64,
    system: f64,
    sleeps: f64,
    preemptions: f64,
}

impl Usage {
    #[cfg(unix)]
    fn now() -> Self {
        let mut usage = std::mem::MaybeUninit::<libc::rusage>::zeroed();
        // SAFETY: the call only writes `usage`, which is all integers and so valid even if it fails.
        let usage = unsafe {
            libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
            usage.assume_init()
        };
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        Self {
            user: seconds(usage.ru_utime),
            system: seconds(usage.ru_stime),
            sleeps: usage.ru_nvcsw as f64,
            preemptions: usage.ru_nivcsw as f64,
        }
    }

    #[cfg(not(unix))]
    fn now() -> Self {
        Self::default()
    }

    fn since(self, before: Self) -> Self {
        Self {
            user: self.user - before.user,
            system: self.system - before.system,
            sleeps: self.sleeps - before.sleeps,
            preemptions: self.preemptions - before.preemptions,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Thread `n` claims `1000 * (2n + 1)` writes, and waits 1 to 1,000 µs.
    fn sample() -> Sample {
        let work = |index: usize, tally: &mut Tally| {
            tally.acquisitions = 1000 * (2 * index as u64 + 1);
            (tally.writes, tally.attempts) = (tally.acquisitions, 3 * tally.acquisitions);
            for micros in 1..=1000 {
                let asked = tally.last_timed;
                tally.waited(asked, asked + Duration::from_micros(micros));
            }
        };
        Sample::take(2, Duration::from_millis(2), work).unwrap()
    }

    #[test]
    fn figures_follow_from_the_tallies() {
        let figures = sample().figures(4000, 2).unwrap();
        assert_eq!((figures.throughput, figures.slowest_share), (2.0, 0.5));
        assert_eq!(figures.attempts, Some(3.0));
        let waits = [figures.wait_p50, figures.wait_p999, figures.wait_longest];
        assert_eq!(waits.map(f64::round), [500.0, 999.0, 1000.0]);
    }

    #[test]
    fn a_lost_update_gives_no_figures() {
        let error = sample().figures(3999, 2).unwrap_err();
        assert!(error.0.starts_with("4000 writes left the counter at 3999"), "{error}");
    }
}
