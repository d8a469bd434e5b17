//! The bound on loops, and what becomes of their counters.

use std::rc::Rc;

use super::Progress;
use crate::Refusal;
use crate::explore::{Counters, Ending, Program};
use crate::image::Pc;
use crate::interpret::{Locals, Moved};

const MAX_CALL_DEPTH: usize = 32;

/// The most that has happened since a loop last went round.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Fixed local work.
    #[default]
    None,
    /// A branch on something unknown.
    Guess,
    Event,
}

#[derive(Clone, Default)]
struct Frame {
    /// The client's own call has none.
    back: Option<Pc>,
    /// The instructions run since a loop last went round.
    visited: Vec<Pc>,
    /// By loop, the registers and stack when it last went round.
    rounds: Vec<(Pc, Rc<Locals>)>,
}

/// Those of one call of the client's.
#[derive(Clone, Default)]
pub struct Loops {
    frame: Frame,
    callers: Vec<Frame>,
    retries: u32,
    activity: Activity,
}

impl Loops {
    pub fn note(&mut self, activity: Activity) {
        self.activity = self.activity.max(activity);
    }

    pub fn has_gone_round(&self) -> bool {
        self.retries > 0
    }

    /// Takes note that control has left the instruction at `pc`.
    pub fn follow(
        &mut self,
        pc: Pc,
        moved: Moved,
        locals: &mut Locals,
        program: &Program,
    ) -> Progress {
        self.frame.visited.push(pc);
        match moved {
            Moved::Called(_) if self.callers.len() == MAX_CALL_DEPTH => {
                return Err(Refusal::Limit(MAX_CALL_DEPTH, "nested calls").into());
            }
            Moved::Called(back) => {
                let callee = Frame { back: Some(back), ..Frame::default() };
                self.callers.push(std::mem::replace(&mut self.frame, callee));
            }
            Moved::Jumped(target) if self.frame.back == Some(target) => {
                self.frame = self.callers.pop().expect("it was called");
            }
            Moved::Jumped(target) if self.frame.visited.contains(&target) => {
                return Ok(self.go_round(target, locals, program));
            }
            _ => {}
        }
        Ok(None)
    }

    /// A loop that only counts, such as a fixed delay, is run in full.
    fn go_round(&mut self, start: Pc, locals: &mut Locals, program: &Program) -> Option<Ending> {
        self.frame.visited.clear();
        let activity = std::mem::take(&mut self.activity);
        if activity == Activity::None {
            return None;
        }
        self.retries += 1;
        if self.retries > program.retries {
            return Some(if activity == Activity::Event { Ending::Waiting } else { Ending::Left });
        }
        // What changes from round to round by itself could be anything later. So the path that a
        // loop takes after 1,000 spins is explored too.
        if program.counters == Counters::Forgotten {
            if let Some((_, earlier)) = self.frame.rounds.iter().rfind(|(other, _)| *other == start)
            {
                locals.forget_counters(earlier);
            }
            self.frame.rounds.push((start, Rc::new(locals.clone())));
        }
        None
    }
}
