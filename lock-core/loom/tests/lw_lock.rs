//! Interleavings of up to three threads, each doing one of the things that an LWLock offers.
//! loom reports a lost wake-up as a deadlock, and a failure of exclusion as a data race.

#[path = "../../src/lw_lock/protocol.rs"]
mod protocol;

use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use loom::sync::atomic::{AtomicU32, fence};
use loom::sync::{Condvar, Mutex};
use protocol::{Futex, Nap, Next, Protocol, Variable};

/// The mutex stands for the kernel's lock on the futex's queue, and counts who is on it. No nap
/// ends by itself, so that none hides a lost wake-up.
#[derive(Default)]
struct Word {
    value: AtomicU32,
    queue: Mutex<u32>,
    sleepers: Condvar,
}

fn fenced<R>(operation: impl FnOnce() -> R) -> R {
    fence(SeqCst);
    let result = operation();
    fence(SeqCst);
    result
}

impl Futex for Word {
    /// How many naps are left.
    type Deadline = u32;
    const NAP: Nap = Nap::MAX;

    fn read(&self) -> u32 {
        self.value.load(Relaxed)
    }

    fn read_before_fence(&self) -> u32 {
        self.read()
    }

    fn compare_exchange_acquire(&self, expected: u32, new: u32) -> u32 {
        self.value.compare_exchange(expected, new, Acquire, Relaxed).unwrap_or_else(|old| old)
    }

    fn fetch_mask_add_acquire(&self, mask: u32, addend: u32) -> u32 {
        let sum = |old: u32| (old & mask == 0).then(|| old + addend);
        self.value.fetch_update(Acquire, Relaxed, sum).unwrap_or_else(|old| old)
    }

    fn fetch_add_release(&self, addend: u32) -> u32 {
        self.value.fetch_add(addend, Release)
    }

    fn fetch_add(&self, addend: u32) -> u32 {
        fenced(|| self.value.fetch_add(addend, Relaxed))
    }

    fn fetch_and(&self, bits: u32) -> u32 {
        fenced(|| self.value.fetch_and(bits, Relaxed))
    }

    fn fetch_or(&self, bits: u32) -> u32 {
        fenced(|| self.value.fetch_or(bits, Relaxed))
    }

    fn sleep(&self, expected: u32, _: Nap) -> bool {
        let mut asleep = self.queue.lock().unwrap();
        let sleeps = self.read() == expected;
        if sleeps {
            *asleep += 1;
            drop(self.sleepers.wait(asleep));
        }
        sleeps
    }

    fn wake(&self, at_most: i32) -> bool {
        let mut asleep = self.queue.lock().unwrap();
        let woken = (*asleep).min(at_most.cast_unsigned());
        *asleep -= woken;
        (0..woken).for_each(|_| self.sleepers.notify_one());
        woken > 0
    }

    fn nap_before(naps: &mut u32) -> Option<Nap> {
        *naps = naps.checked_sub(1)?;
        Some(Self::NAP)
    }

    fn fence_acquire() {
        fence(Acquire);
    }

    fn pause(attempts: &mut u32) -> Next {
        *attempts += 1;
        match *attempts {
            1 => Next::Claim,
            made if made % 2 == 0 => Next::Sleep,
            _ => Next::Try,
        }
    }

    fn give_way(_: &mut u32) -> bool {
        false
    }
}

impl Variable for Word {
    fn value(&self) -> u64 {
        self.read().into()
    }
}

#[derive(Default)]
struct Shared {
    lock: Protocol<Word>,
    data: UnsafeCell<()>,
    variable: Word,
}

// SAFETY: loom runs one thread at a time, and checks each access to `data`.
unsafe impl Sync for Shared {}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Role {
    Read,
    Write,
    Downgrade,
    WriteOrWait,
    Watch,
    Try,
    /// It gives up after so many naps.
    TimedWrite(u32),
}

impl Shared {
    fn finish_read(&self) {
        self.data.with(|_| ());
        self.lock.unlock_read();
    }

    fn finish_write(&self) {
        self.data.with_mut(|_| ());
        assert!(self.lock.is_held_exclusively());
        self.lock.unlock_write();
    }

    fn watch(&self) -> Option<u64> {
        self.lock.wait_for(&self.variable, 0)
    }

    fn play(&self, role: Role) {
        match role {
            Role::Read => {
                self.lock.read();
                self.finish_read();
            }
            Role::Write => {
                self.lock.write();
                self.finish_write();
            }
            Role::Downgrade => {
                self.lock.write();
                self.data.with_mut(|_| ());
                self.lock.downgrade();
                self.finish_read();
            }
            Role::WriteOrWait if self.lock.write_or_wait() => self.finish_write(),
            Role::Try if self.lock.try_read() => self.finish_read(),
            Role::Try if self.lock.try_write() => self.finish_write(),
            Role::Watch => assert_eq!(self.watch(), None),
            Role::TimedWrite(mut naps) => {
                if self.lock.write_contended(Some(&mut naps)) {
                    self.finish_write();
                }
            }
            Role::WriteOrWait | Role::Try => {}
        }
    }
}

/// `LOOM_MAX_PREEMPTIONS` makes a deeper run.
fn model(body: impl Fn(Arc<Shared>) + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(2);
    builder.check(move || body(Arc::default()));
}

fn spawn<R: 'static>(
    shared: &Arc<Shared>,
    body: impl FnOnce(&Shared) -> R + 'static,
) -> loom::thread::JoinHandle<R> {
    let shared = Arc::clone(shared);
    loom::thread::spawn(move || body(&shared))
}

/// The first thread holds the lock while each pair of roles starts.
fn every_pair_against(take: fn(&Shared), finish: fn(&Shared)) {
    use Role::*;
    let roles = [Read, Write, Downgrade, WriteOrWait, Watch, Try, TimedWrite(0)];
    for pair in roles.iter().flat_map(|&a| roles.map(|b| [a, b])).filter(|[a, b]| a <= b) {
        println!("{pair:?}");
        model(move |shared| {
            take(&shared);
            let others = pair.map(|role| spawn(&shared, move |shared| shared.play(role)));
            finish(&shared);
            others.into_iter().for_each(|other| other.join().unwrap());
            assert!(!shared.lock.is_held() && shared.lock.try_read(), "it was left closed");
        });
    }
}

#[test]
fn nobody_is_left_asleep_by_a_writer() {
    every_pair_against(|shared| shared.lock.write(), Shared::finish_write);
}

#[test]
fn nobody_is_left_asleep_by_a_reader() {
    every_pair_against(|shared| shared.lock.read(), Shared::finish_read);
}

/// The holder keeps the lock until they are back, so only the step under test can wake them.
#[test]
fn an_update_wakes_watchers_and_a_downgrade_wakes_readers() {
    model(|shared| {
        shared.lock.write();
        let watchers = [(); 2].map(|()| spawn(&shared, Shared::watch));
        shared.variable.fetch_add(7);
        shared.lock.variable_updated();
        assert_eq!(watchers.map(|watcher| watcher.join().unwrap()), [Some(7); 2]);
    });
    model(|shared| {
        shared.lock.write();
        let others =
            [Role::Read, Role::Watch].map(|role| spawn(&shared, move |shared| shared.play(role)));
        shared.lock.downgrade();
        others.into_iter().for_each(|other| other.join().unwrap());
    });
}

#[test]
fn a_release_right_after_an_update_ends_write_or_wait() {
    model(|shared| {
        shared.lock.write();
        let alone = shared.lock.state.read();
        let waiter = spawn(&shared, |shared| shared.lock.write_or_wait());
        while shared.lock.state.fetch_add(0) == alone {
            loom::thread::yield_now();
        }
        shared.lock.variable_updated();
        shared.lock.unlock_write();
        shared.lock.write();
        assert!(!waiter.join().unwrap());
    });
}

/// The holder comes straight back, so the writer that its release woke can find the lock held.
#[test]
fn a_writer_that_gives_up_passes_on_its_wake() {
    model(|shared| {
        shared.lock.write();
        let others = [Role::TimedWrite(1), Role::Write]
            .map(|role| spawn(&shared, move |shared| shared.play(role)));
        shared.finish_write();
        shared.play(Role::Write);
        others.into_iter().for_each(|other| other.join().unwrap());
    });
}
