//! The protocol on one thread, step by step, against a neighbour that follows a script. A needless
//! sleep, update or wake is no fault to any other test.

extern crate std;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::vec::Vec;

use Step::*;

use super::protocol::{Futex, Nap, Next, Protocol};

// By the documented layout.
const WRITER: u32 = 1 << 25;
const WANTED: u32 = 1 << 26;
const READERS_ASLEEP: u32 = 1 << 27;
const WRITERS_ASLEEP: u32 = 1 << 28;
const STATE: Word = Word(0);
const READERS: Word = Word(1);
const WRITERS: Word = Word(2);
const WATCHERS: Word = Word(3);
const LOCK: Protocol<Word> = Protocol {
    state: STATE,
    reader_wakes: READERS,
    writer_wakes: WRITERS,
    watcher_wakes: WATCHERS,
};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Word(usize);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Update(Word),
    Sleep(Word),
    Wake(Word),
    GiveWay,
}

/// Just before the next such step, the neighbour stores this to that word.
type Cue = (Step, Word, u32);

#[derive(Default)]
struct World {
    words: [u32; 4],
    steps: Vec<Step>,
    cues: VecDeque<Cue>,
}

std::thread_local! {
    static WORLD: RefCell<World> = RefCell::default();
}

fn take(step: Step) {
    WORLD.with_borrow_mut(|world| {
        assert!(world.steps.len() < 20, "it does not end: {:?}", world.steps);
        world.steps.push(step);
        if let Some((_, word, value)) = world.cues.pop_front_if(|cue| cue.0 == step) {
            world.words[word.0] = value;
        }
    });
}

impl Word {
    fn update(&self, new: impl FnOnce(u32) -> u32) -> u32 {
        take(Update(*self));
        let old = self.read();
        WORLD.with_borrow_mut(|world| world.words[self.0] = new(old));
        old
    }
}

impl Futex for Word {
    /// How many naps are left.
    type Deadline = u32;
    const NAP: Nap = Nap::MAX;

    fn read(&self) -> u32 {
        WORLD.with_borrow(|world| world.words[self.0])
    }

    fn read_before_fence(&self) -> u32 {
        self.read()
    }

    fn compare_exchange_acquire(&self, expected: u32, new: u32) -> u32 {
        self.update(|old| if old == expected { new } else { old })
    }

    fn fetch_mask_add_acquire(&self, mask: u32, addend: u32) -> u32 {
        let add = |old| if old & mask == 0 { old + addend } else { old };
        if self.read() & mask == 0 { self.update(add) } else { self.read() }
    }

    fn fetch_add_release(&self, addend: u32) -> u32 {
        self.fetch_add(addend)
    }

    fn fetch_add(&self, addend: u32) -> u32 {
        self.update(|old| old.wrapping_add(addend))
    }

    fn fetch_and(&self, bits: u32) -> u32 {
        self.update(|old| old & bits)
    }

    fn fetch_or(&self, bits: u32) -> u32 {
        self.update(|old| old | bits)
    }

    fn sleep(&self, _: u32, _: Nap) -> bool {
        take(Sleep(*self));
        false
    }

    fn wake(&self, _: i32) -> bool {
        take(Wake(*self));
        false
    }

    fn nap_before(naps: &mut u32) -> Option<Nap> {
        *naps = naps.checked_sub(1)?;
        Some(Self::NAP)
    }

    fn fence_acquire() {}

    fn pause(_: &mut u32) -> Next {
        Next::Sleep
    }

    fn give_way(times: &mut u32) -> bool {
        take(GiveWay);
        *times += 1;
        *times < 3
    }
}

/// What `work` does from this state, and the state that it leaves.
fn run<R>(state: u32, cues: &[Cue], work: impl FnOnce(&Protocol<Word>) -> R) -> (Vec<Step>, u32) {
    let cues = cues.iter().copied().collect();
    WORLD.set(World { words: [state, 0, 0, 0], cues, steps: Vec::new() });
    work(&LOCK);
    let world = WORLD.take();
    (world.steps, world.words[0])
}

#[test]
fn with_nobody_waiting_each_step_is_one_update() {
    let once = |after| ([Update(STATE)].to_vec(), after);
    assert_eq!(run(1, &[], Protocol::read), once(2));
    assert_eq!(run(1, &[], Protocol::unlock_read), once(0));
    assert_eq!(run(0, &[], Protocol::write), once(WRITER));
    assert_eq!(run(WRITER, &[], Protocol::unlock_write), once(0));
    assert_eq!(run(WRITER, &[], Protocol::downgrade), once(1));
    assert_eq!(run(WRITER, &[], Protocol::variable_updated), (Vec::new(), WRITER));
}

#[test]
fn a_writer_that_enters_ends_the_claim_and_keeps_the_flags() {
    assert_eq!(run(WANTED | READERS_ASLEEP, &[], Protocol::try_write).1, WRITER | READERS_ASLEEP);
}

#[test]
fn only_the_last_reader_wakes_and_only_who_may_be_asleep() {
    assert_eq!(run(2 | WRITERS_ASLEEP, &[], Protocol::unlock_read).0, [Update(STATE)]);
    assert_eq!(
        run(1 | WRITERS_ASLEEP | READERS_ASLEEP, &[], Protocol::unlock_read),
        ([Update(STATE), Update(STATE), Update(WRITERS), Wake(WRITERS)].to_vec(), READERS_ASLEEP)
    );
}

#[test]
fn nobody_sleeps_on_a_lock_that_was_freed_before_the_announcement() {
    let (freed, two) = (&[(Update(STATE), STATE, 0)], [Update(STATE); 2]);
    assert_eq!(run(WRITER, freed, Protocol::read).0, two);
    assert_eq!(run(WRITER, freed, |lock| lock.write_contended(None)).0, two);
    assert_eq!(run(WRITER, freed, Protocol::write_or_wait).0, [Update(STATE)]);
}

#[test]
fn a_release_ends_write_or_wait_though_the_lock_is_held_again() {
    let steps = run(WRITER, &[(Sleep(WATCHERS), WATCHERS, 1)], Protocol::write_or_wait).0;
    assert_eq!(steps, [Update(STATE), Sleep(WATCHERS), Update(STATE)]);
}

#[test]
fn a_reader_ends_a_claim_only_if_the_lock_was_free_for_a_whole_nap() {
    let is_ended = |state, cues: &[Cue]| {
        run(state, cues, |lock| lock.read_contended(Some(&mut 1))).1 & WANTED == 0
    };
    assert!(is_ended(WANTED, &[]));
    assert!(!is_ended(WANTED | 1, &[(Sleep(READERS), STATE, WANTED)]));
    assert!(!is_ended(WANTED, &[(Sleep(READERS), STATE, WANTED | 1)]));
    assert!(!is_ended(WANTED, &[(Sleep(READERS), READERS, 1 << 16)]));
}

#[test]
fn a_waiting_reader_is_kept_out_by_what_comes_between_its_look_and_its_attempt() {
    for blocking in [WRITER, WANTED] {
        let cues = [(Update(STATE), STATE, 0), (Update(STATE), STATE, blocking)];
        assert_eq!(run(WRITER, &cues, |lock| lock.read_contended(Some(&mut 1))).1, blocking);
    }
}

#[test]
fn a_new_writer_gives_way_to_a_claim_on_a_free_lock_and_not_for_ever() {
    let times = |state, cues: &[Cue]| {
        let cues = [cues, &[(Sleep(WRITERS), STATE, 0)]].concat();
        let steps = run(state, &cues, Protocol::write).0;
        steps.into_iter().filter(|&step| step == GiveWay).count()
    };
    assert_eq!(times(WANTED | READERS_ASLEEP, &[]), 3);
    assert_eq!(times(WANTED, &[(GiveWay, STATE, WRITER)]), 1);
    assert_eq!(
        [READERS_ASLEEP, WANTED | 1, WANTED | WRITER].map(|state| times(state, &[])),
        [0; 3]
    );
}

#[test]
fn a_writer_that_gives_up_ends_only_its_own_claim() {
    let left = |state| run(state, &[], |lock| lock.write_contended(Some(&mut 1))).1 & WANTED;
    assert_eq!([left(1), left(1 | WANTED)], [0, WANTED]);
}
