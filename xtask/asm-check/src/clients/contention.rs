//! The obligations of a lock as a whole: many threads take turns, in each way that it offers.
//!
//! The search itself sees to it that their critical sections are kept apart.

use super::client::{Action, Obligation, Run};
use super::locks::{self, Lock};
use super::setting::Setting;
use super::wear::Wear;
use crate::explore::Side;
use crate::interpret::Neighbours;

/// All the ways to take one lock.
pub struct Ways<'a> {
    /// Each keeps all others out. The first waits, if any does.
    pub exclusive: Vec<Lock<'a>>,
    /// Any number of threads may hold it together in these.
    pub shared: Vec<Lock<'a>>,
}

/// One way to take it, and what that gives.
type Turn<'a> = (&'a Lock<'a>, Side);

impl<'a> Ways<'a> {
    fn turns(&'a self) -> Vec<Turn<'a>> {
        let exclusive = self.exclusive.iter().map(|lock| (lock, Side::Exclusive));
        exclusive.chain(self.shared.iter().map(|lock| (lock, Side::Shared))).collect()
    }

    /// Everything that the lock must guarantee to so many threads, cheapest first.
    pub(crate) fn obligations(
        &self,
        threads: usize,
        setting: &Setting,
        elsewhere: &[(String, Setting)],
    ) -> Vec<Obligation> {
        let turns = self.turns();
        let mut all = Vec::from_iter(self.exclusive.iter().flat_map(locks::of_way));
        for (index, (first, side)) in turns.iter().enumerate() {
            let later = turns[index + 1..].iter().filter(|_| *side == Side::Exclusive);
            all.extend(later.flat_map(|(second, _)| locks::of_both_ways(first, second)));
        }
        let waiting = Vec::from_iter(turns.iter().map(|it| it.0).filter(|lock| !lock.is_attempt()));
        for attempt in turns.iter().map(|it| it.0).filter(|lock| lock.is_attempt()) {
            let pairs = waiting.iter().flat_map(|a| waiting.iter().map(move |b| [*a, *b]));
            // A reader's attempt need not fail while only readers hold the lock.
            let is_shared = |lock: &Lock| self.shared.iter().any(|it| it.name == lock.name);
            let pairs = pairs.filter(|[holder, _]| !is_shared(attempt) || !is_shared(holder));
            all.extend(pairs.map(|others| locks::attempt_beside(attempt, others)));
        }
        all.extend(self.shared.iter().map(locks::together));
        // The crowds below find what these do, short of an attempt that waits.
        all.iter_mut().for_each(|obligation| obligation.is_extra = obligation.threads.len() > 2);
        all.extend(self.shared.iter().map(|shared| locks::together_after(turns[0].0, shared)));
        for &turn in &turns {
            all.push(self.take_turns("taken again", &[vec![turn, turns[0]], vec![turn]]));
            if turn.0.name != turns[0].0.name {
                all.push(self.take_turns("taken again", &[vec![turns[0], turn], vec![turns[0]]]));
                all.push(self.take_turns("taken again", &[vec![turn, turn], vec![turns[0]]]));
            }
        }
        let mut all = Vec::from_iter(all.into_iter().map(|obligation| obligation.set_in(setting)));
        for (place, setting) in elsewhere {
            let here = turns.iter().flat_map(|&turn| self.in_place(place, setting, turn));
            all.extend(here.map(|obligation| obligation.set_in(setting)));
        }
        all.extend(self.crowds(threads).into_iter().map(|obligation| obligation.set_in(setting)));
        all
    }

    /// The least that still runs each way against each, for a lock whose waits are costly to search.
    pub(crate) fn once_each(&self, threads: usize, setting: &Setting) -> Vec<Obligation> {
        let (turns, mut all) = (self.turns(), Vec::new());
        for (lock, _) in &turns {
            all.push(locks::free_lock(lock));
            all.extend(
                lock.is_attempt().then(|| locks::does_not_wait(lock.name, turns[0].0, lock)),
            );
        }
        let strong = self.exclusive.iter().filter(|lock| lock.is_strong && lock.is_attempt());
        all.extend(strong.map(locks::one_succeeds));
        all.extend(self.shared.iter().map(locks::together));
        all.extend(self.every_mix(threads));
        all.into_iter().map(|obligation| obligation.set_in(setting)).collect()
    }

    /// Those for another place, or other neighbours.
    fn in_place(&self, place: &str, setting: &Setting, turn: Turn) -> Vec<Obligation> {
        let contended = self.take_turns(place, &[vec![turn], vec![self.turns()[0]]]);
        match setting.neighbours {
            // Each store of theirs makes attempts fail, which multiplies the executions.
            Neighbours::Changing => {
                let alone = self.take_turns(&format!("{place}, alone"), &[vec![turn]]);
                let extra =
                    (setting.offset < 2).then_some(Obligation { is_extra: true, ..contended });
                [alone].into_iter().chain(extra).collect()
            }
            // Where a carry goes depends on the place in the word.
            Neighbours::Mixed if setting.offset < 8 && setting.size.is_some() => {
                let worn =
                    self.take_turns(&format!("{place}, its counters wrap"), &[vec![turn; 2]]);
                vec![contended, Obligation { wear: uses(turn), ..worn }]
            }
            _ => vec![contended],
        }
    }

    fn every_mix(&self, threads: usize) -> Vec<Obligation> {
        let crowd = |mix: Vec<Turn>| {
            let plans = Vec::from_iter(mix.into_iter().map(|turn| vec![turn]));
            self.take_turns(&format!("{threads} threads"), &plans)
        };
        mixes(&self.turns(), threads).into_iter().map(crowd).collect()
    }

    fn crowds(&self, threads: usize) -> Vec<Obligation> {
        let (turns, mut all) = (self.turns(), self.every_mix(threads));
        for &turn in &turns {
            // It takes three turns to contend across the wrap.
            let mut plans = if threads > 2 { vec![vec![turn]; 2] } else { vec![vec![turn; 2]] };
            plans.push(vec![turns[0]]);
            all.push(Obligation {
                wear: uses(turn),
                ..self.take_turns("its counters wrap", &plans)
            });
        }
        for &turn in turns.iter().filter(|(lock, _)| lock.is_attempt()) {
            let wear = Some(Wear::Attempts { take: turns[0].0.take(), attempt: turn.0.take() });
            let mut held =
                self.take_turns("attempts keep failing", &[vec![turns[0]], vec![turn; 2]]);
            // The wear has taken it for the first thread.
            held.threads[0].remove(0);
            all.push(Obligation { wear, ..held });
        }
        for &turn in &turns {
            let plans = [vec![turn, turns[0]], vec![turns[0], turn]];
            all.push(Obligation {
                is_extra: true,
                ..self.take_turns("taken again by both", &plans)
            });
        }
        if threads > 2 {
            let first = turns[0];
            let plans = [vec![first, first], vec![first], vec![first]];
            all.push(Obligation {
                is_extra: true,
                ..self.take_turns("taken again among 3 threads", &plans)
            });
        }
        all
    }

    /// Each plan is a thread's. When all have ended, one more takes the lock in each way.
    fn take_turns(&self, title: &str, plans: &[Vec<Turn>]) -> Obligation {
        let section = |(lock, side): Turn, skips| {
            [lock.take_or_skip(skips), Action::Enter(side), Action::Leave, lock.give()]
        };
        let thread = |plan: &Vec<Turn>| plan.iter().flat_map(|&turn| section(turn, 3)).collect();
        let mut threads: Vec<Vec<_>> = plans.iter().map(thread).collect();
        let mut again = self.turns();
        if plans.iter().flatten().all(|(lock, _)| !lock.is_attempt()) {
            // Another way might tidy up what would make an attempt fail.
            again.sort_by_key(|(lock, _)| !lock.is_attempt());
        }
        threads.push(again.iter().flat_map(|(lock, _)| [lock.take(), lock.give()]).collect());

        let mut names = Vec::from_iter(plans.iter().flatten().map(|(lock, _)| lock.name));
        if names.iter().all(|name| *name == names[0]) {
            names.truncate(1);
        }
        let (last, is_strong) = (plans.len(), self.exclusive.iter().any(|it| it.is_strong));
        let is_kept = move |run: &Run| run.gave_up(last) && (is_strong || !run.had_luck(last));
        let text = "every thread has freed the lock, and an attempt still fails";
        Obligation::never(format!("{}: {title}", names.join(", ")), threads, text, is_kept)
            .must_end()
    }
}

fn uses((lock, _): Turn) -> Option<Wear> {
    Some(Wear::Uses(vec![lock.take(), lock.give()]))
}

/// Each choice of so many turns, in no order.
fn mixes<'a>(turns: &[Turn<'a>], count: usize) -> Vec<Vec<Turn<'a>>> {
    let mut all: Vec<Vec<usize>> = vec![Vec::new()];
    for _ in 0..count {
        let longer = |mix: Vec<usize>| {
            (mix.last().copied().unwrap_or(0)..turns.len())
                .map(move |next| [&mix[..], &[next]].concat())
        };
        all = all.into_iter().flat_map(longer).collect();
    }
    all.into_iter().map(|mix| mix.into_iter().map(|index| turns[index]).collect()).collect()
}
