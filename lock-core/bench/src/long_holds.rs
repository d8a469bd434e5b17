//! What waiters get, and what they cost, when a holder is slow to let go.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::experiments::Trial;
use crate::locks::{Data, Lock, OwnLine, Waiter};
use crate::results::Figures;
use crate::sample::{Sample, Tally};

const RELOCKED_HOLD: Duration = Duration::from_micros(100);
const BETWEEN_VISITS: Duration = Duration::from_millis(1);

/// One thread takes the lock again as soon as it lets go. The sample is of the others, which come
/// by now and then.
pub fn relock<L: Lock>(trial: &Trial) -> Result<Figures> {
    let lock = OwnLine(L::default());
    let hold = |data: &mut Data| {
        data.counter += 1;
        let start = Instant::now();
        while start.elapsed() < RELOCKED_HOLD {}
    };
    thread::scope(|scope| {
        let relocker = scope.spawn(|| {
            let (mut waiter, start, mut holds) = (Waiter::new(trial.recipe), Instant::now(), 0);
            while start.elapsed() < trial.length {
                lock.0.write(&mut waiter, hold);
                holds += 1;
            }
            holds
        });
        let sample = Sample::take(trial.threads - 1, trial.length, |_, tally| {
            let mut waiter = Waiter::new(trial.recipe);
            while Instant::now() < tally.end() {
                thread::sleep(BETWEEN_VISITS);
                visit(&lock.0, &mut waiter, tally);
            }
        });
        let holds = relocker.join().unwrap();
        Ok(sample?.figures(lock.0.counter().wrapping_sub(holds), trial.cores)?)
    })
}

/// The lock is held for the whole sample, and each thread waits for it once.
pub fn crowd<L: Lock>(trial: &Trial) -> Result<Figures> {
    let lock = OwnLine(L::default());
    let sample = thread::scope(|scope| {
        let sampler = lock.0.write(&mut Waiter::new(trial.recipe), |_| {
            let (started, start) = std::sync::mpsc::channel();
            let sampler = scope.spawn(|| {
                let started = started;
                Sample::take(trial.threads, trial.length, |_, tally| {
                    _ = started.send(tally.end());
                    visit(&lock.0, &mut Waiter::new(trial.recipe), tally);
                })
            });
            // None comes if a thread could not be started.
            if let Ok(end) = start.recv() {
                thread::sleep(end - Instant::now());
            }
            sampler
        });
        sampler.join().unwrap()
    })?;
    // Or waiters that are slow to see the release would look cheaper.
    Ok(sample.within_its_length().figures(lock.0.counter(), trial.cores)?)
}

fn visit(lock: &impl Lock, waiter: &mut Waiter, tally: &mut Tally) {
    let asked = Instant::now();
    let entered = lock.write(waiter, |data| {
        data.counter += 1;
        Instant::now()
    });
    tally.waited(asked, entered);
    (tally.writes, tally.acquisitions) = (tally.writes + 1, tally.acquisitions + 1);
}
