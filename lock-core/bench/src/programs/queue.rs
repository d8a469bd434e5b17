//! A bounded queue of 128-byte messages. Half the threads make and sum them, and half check them.
//! One that finds the queue full or empty yields.

use std::collections::VecDeque;
use std::thread;

use super::{Program, Worker, checksum};
use crate::locks::Lock;

const CAPACITY: usize = 1024;

#[derive(Clone, Copy)]
pub struct Message {
    body: [u8; 120],
    sum: u64,
}

pub struct Queue(VecDeque<Message>);

impl Default for Queue {
    fn default() -> Self {
        Self(VecDeque::with_capacity(CAPACITY))
    }
}

impl Queue {
    #[inline(never)]
    fn push(&mut self, message: &Message) -> bool {
        let has_room = self.0.len() < CAPACITY;
        self.0.extend(has_room.then_some(message));
        has_room
    }

    #[inline(never)]
    fn pop(&mut self) -> Option<Message> {
        self.0.pop_front()
    }
}

impl Program for Queue {
    /// A message for which there was no room.
    type Own = Option<Message>;

    fn serve(worker: &mut Worker<impl Lock<Self>>, unsent: &mut Option<Message>) -> bool {
        // A lone thread takes both parts in turn.
        let part = if worker.threads == 1 { worker.tally.writes as usize } else { worker.index };
        let is_served = if part.is_multiple_of(2) {
            let message = unsent.get_or_insert_with(|| compose(worker.random_below(256) as u8));
            let is_sent = worker.write(|queue| queue.push(message));
            unsent.take_if(|_| is_sent).is_some()
        } else {
            let message = worker.write(Self::pop);
            worker.tally.faults +=
                u64::from(message.is_some_and(|it| checksum(&it.body) != it.sum));
            message.is_some()
        };
        if !is_served {
            thread::yield_now();
        }
        is_served
    }
}

#[inline(never)]
fn compose(first: u8) -> Message {
    let body = std::array::from_fn(|offset| first.wrapping_add(offset as u8));
    Message { body, sum: checksum(&body) }
}
