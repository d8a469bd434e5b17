//! What some of a thread's steps did to shared memory, as far as the thread can tell.

use super::{History, Runner};
use crate::explore::question::{Access, Answer, Choice, Effect, Question, Round};
use crate::image::Pc;
use crate::interpret::{Moment, Value, Wait};
use crate::memory_model::{Dependencies, Loads, members};

/// What the thread last loaded from the location, or stored there.
fn last_seen(history: History, location: u16) -> Option<Value> {
    history.iter().rev().filter(|(_, answer)| *answer != Answer::Pending).find_map(
        |(question, answer)| {
            let access = question.access().filter(|access| access.event.location == location)?;
            Some(if let Answer::Value(value) = answer { *value } else { access.value })
        },
    )
}

fn load_with<'a>(history: History<'a>, bit: Loads) -> Option<&'a Access> {
    history.iter().rev().find_map(|(question, _)| question.access().filter(|a| a.event.bit == bit))
}

pub fn has_load(steps: History) -> bool {
    steps.iter().any(|(question, _)| matches!(question, Question::Load(_)))
}

pub fn has_luck(steps: History) -> bool {
    steps.iter().any(|step| {
        matches!(step, (Question::Choice { kind: Choice::Luck, .. }, Answer::Option(1..)))
    })
}

impl<'a> Runner<'a, '_> {
    pub(super) fn since(&self, moment: Moment) -> History<'a> {
        &self.history[moment..self.path.moment]
    }

    pub(super) fn effect(&self, since: Moment) -> Effect {
        let (mut effect, mut sums) = (Effect::None, Vec::<(u16, u64)>::new());
        for (moment, (question, _)) in (since..).zip(self.since(since)) {
            let store = match question {
                Question::Store(store) => store,
                Question::Skipped(_) => return Effect::Changes,
                _ => continue,
            };
            let (location, sharing) = (store.event.location, &self.context.knowledge.sharing);
            let range = &sharing.locations[usize::from(location)];
            if sharing.is_for_calls(location) {
                return Effect::Changes;
            }
            match last_seen(&self.history[..moment], location).filter(|seen| *seen != store.value) {
                None if store.event.partner != 0 => {}
                None => effect = effect.max(Effect::Rewrites),
                Some(seen) => {
                    // In the top bits, so that it wraps as the location does.
                    let spare = 64 - 8 * (range.end - range.start);
                    let step = store.value.bits.wrapping_sub(seen.bits) << spare;
                    match sums.iter_mut().find(|(other, _)| *other == location) {
                        Some((_, sum)) => *sum = sum.wrapping_add(step),
                        None => sums.push((location, step)),
                    }
                    effect = Effect::Cancels;
                }
            }
        }
        if sums.iter().all(|(_, sum)| *sum == 0) { effect } else { Effect::Changes }
    }

    pub(super) fn round(
        &self,
        site: Option<Pc>,
        since: Moment,
        wait: Wait,
        is_last: bool,
    ) -> Round {
        let (has_load, has_luck) = (has_load(self.since(since)), has_luck(self.since(since)));
        Round {
            since,
            site,
            wait,
            effect: self.effect(since),
            has_load,
            has_luck,
            is_last,
            has_drifted: false,
        }
    }

    pub(super) fn last_round(&self, site: Pc, since: Moment) -> Question {
        Question::Round(self.round(Some(site), since, Wait::Spin, true))
    }

    /// Whether a value that depended on `before` orders no more than one that depends on `now`. A
    /// load orders no more than a later one of the same location.
    pub(super) fn orders_no_more(&self, before: Dependencies, now: Dependencies) -> bool {
        let history = self.since(0);
        let is_replaced = |lost: usize, now: Loads| {
            let replaces = |lost: &Access, other: &Access| {
                other.event.location == lost.event.location
                    && (other.site == lost.site || lost.event.address.picked == 0)
            };
            let mut others =
                members(now >> lost << lost).filter_map(|at| load_with(history, 1 << at));
            load_with(history, 1 << lost)
                .is_some_and(|lost| others.any(|other| replaces(lost, other)))
        };
        [(before.computed, now.computed), (before.picked, now.picked)]
            .iter()
            .all(|&(before, now)| members(before & !now).all(|lost| is_replaced(lost, now)))
    }
}
