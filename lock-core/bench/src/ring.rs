//! A leader and its workers pass 5-byte messages round a ring of 16 KiB queues.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
use std::thread;
use std::time::Instant;

use anyhow::Result;

use crate::experiments::Trial;
use crate::locks::{Lock, OwnLine, Waiter};
use crate::results::Figures;
use crate::sample::{Sample, Tally};

const QUEUE_BYTES: usize = 16 << 10;
const MESSAGE_BYTES: usize = 5;
const TIMED_ONE_IN: u64 = 31;

/// A message is the low bytes of its own number.
type Message = [u8; MESSAGE_BYTES];

fn message(number: u64) -> Message {
    std::array::from_fn(|byte| number.to_le_bytes()[byte])
}

/// For one sender and one receiver.
struct Queue {
    bytes: [AtomicU8; QUEUE_BYTES],
    sent: OwnLine<AtomicUsize>,
    received: OwnLine<AtomicUsize>,
}

impl Queue {
    fn new() -> Self {
        let (sent, received) = Default::default();
        Self { bytes: [const { AtomicU8::new(0) }; QUEUE_BYTES], sent, received }
    }

    fn byte(&self, position: usize, offset: usize) -> &AtomicU8 {
        &self.bytes[position.wrapping_add(offset) % QUEUE_BYTES]
    }

    fn has_room(&self) -> bool {
        let used = self.sent.0.load(Relaxed).wrapping_sub(self.received.0.load(Acquire));
        used + MESSAGE_BYTES <= QUEUE_BYTES
    }

    /// There must be room.
    fn send(&self, message: Message) {
        let at = self.sent.0.load(Relaxed);
        (0..MESSAGE_BYTES).for_each(|offset| self.byte(at, offset).store(message[offset], Relaxed));
        self.sent.0.store(at.wrapping_add(MESSAGE_BYTES), Release);
    }

    fn receive(&self) -> Option<Message> {
        let at = self.received.0.load(Relaxed);
        (self.sent.0.load(Acquire) != at).then(|| {
            let message = std::array::from_fn(|offset| self.byte(at, offset).load(Relaxed));
            self.received.0.store(at.wrapping_add(MESSAGE_BYTES), Release);
            message
        })
    }
}

/// `trial.threads` counts the workers. An acquisition is one pass of one message.
pub fn run<L: Lock, const TAKES_LOCK: bool>(trial: &Trial) -> Result<Figures> {
    let queues: Vec<_> = (0..=trial.threads).map(|_| Queue::new()).collect();
    let (lock, is_over) = (OwnLine(L::default()), OwnLine(AtomicBool::new(false)));
    let sample = Sample::take(queues.len(), trial.length, |index, tally| {
        let (inbox, outbox) = (&queues[index], &queues[(index + 1) % queues.len()]);
        let mut waiter = Waiter::new(trial.recipe);
        let mut pass = |tally: &mut Tally, message| {
            let asked = tally.acquisitions.is_multiple_of(TIMED_ONE_IN).then(Instant::now);
            if TAKES_LOCK {
                lock.0.write(&mut waiter, |data| data.counter += 1);
                tally.writes += 1;
            }
            asked.inspect(|&asked| tally.waited(asked, Instant::now()));
            tally.acquisitions += 1;
            outbox.send(message);
        };
        if index == 0 {
            lead(inbox, outbox, tally, pass);
            is_over.0.store(true, Relaxed);
        } else {
            while !is_over.0.load(Relaxed) {
                match outbox.has_room().then(|| inbox.receive()).flatten() {
                    Some(message) => pass(tally, message),
                    None => thread::yield_now(),
                }
            }
        }
        tally.attempts = waiter.attempts;
    })?;
    Ok(sample.figures(lock.0.counter(), trial.cores)?)
}

/// Keeps up to a queue's worth of messages going, and checks each as it comes back.
fn lead(
    inbox: &Queue,
    outbox: &Queue,
    tally: &mut Tally,
    mut pass: impl FnMut(&mut Tally, Message),
) {
    let mut returned = 0;
    while !tally.is_time_up() || returned < tally.acquisitions {
        let under_way = (tally.acquisitions - returned) as usize;
        if let Some(received) = inbox.receive() {
            tally.faults += u64::from(received != message(returned));
            returned += 1;
        } else if !tally.is_time_up()
            && under_way < QUEUE_BYTES / MESSAGE_BYTES
            && outbox.has_room()
        {
            pass(tally, message(tally.acquisitions));
        } else {
            thread::yield_now();
        }
    }
}
