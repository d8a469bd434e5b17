//! Searches one obligation: prepares its object, and then runs its threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::client::{Action, Argument, Obligation, Run, SUBJECT, Stopping};
use super::setting::thread_name;
use super::{Failure, Report};
use crate::explore::{Breach, Explorer, Finding, Outcome, Program, Searched, Step, Witness};
use crate::interpret::{Deed, Fault, Ground};
use crate::memory_model::MAX_THREADS;
use crate::{MemoryModel, Refusal};

pub struct Judge<'j, 'a> {
    pub explorer: &'j mut Explorer<'a>,
    pub model: MemoryModel,
    pub obligation: &'j Obligation,
    pub report: &'j mut Report,
}

impl Judge<'_, '_> {
    /// Adds what it finds to the report.
    pub fn run(&mut self) -> Result<(), Refusal> {
        let Some(ground) = self.prepare()? else { return Ok(()) };
        let (machine, Obligation { setting, wear, threads, .. }) =
            (self.explorer.machine, self.obligation);
        let Some(wear) = wear else { return self.search(ground, "").map(drop) };
        // The last thread has no like, so the others stay alike.
        let start = (ground, threads.len() - 1);
        let worn = wear.apply(machine, setting, start, &mut self.explorer.notes)?;
        self.report.unfinished.extend(worn.is_cut_short.then(|| self.obligation.name.clone()));
        for (preface, ground) in worn.states {
            if !self.search(ground, &preface)? {
                break;
            }
        }
        Ok(())
    }

    /// None if an initialiser goes wrong.
    pub fn prepare(&mut self) -> Result<Option<Ground>, Refusal> {
        let Obligation { setting, threads, .. } = self.obligation;
        let nodes = setting
            .init_node
            .iter()
            .flat_map(|init| (0..threads.len()).map(move |thread| (thread, init)));
        let mut ground = setting.ground(self.explorer.machine);
        for (thread, init) in setting.init.iter().map(|init| (MAX_THREADS - 1, init)).chain(nodes) {
            match self.initialise(ground, thread, init)? {
                Some(next) => ground = next,
                None => return Ok(None),
            }
        }
        Ok(Some(ground))
    }

    fn initialise(
        &mut self,
        ground: Ground,
        thread: usize,
        init: &Action,
    ) -> Result<Option<Ground>, Refusal> {
        let machine = self.explorer.machine;
        let steps = self.obligation.setting.steps(machine, std::slice::from_ref(init), thread)?;
        let left = Mutex::new(Vec::new());
        let keep = |outcome: &Outcome| {
            left.lock().unwrap().extend(outcome.left_behind());
            false
        };
        let searched = self.explorer.search(&Program::alone(ground.clone(), thread, steps), &keep);
        if !self.note(searched, "", "")? {
            return Ok(None);
        }
        let kept = |memory| {
            let mut ground = ground.clone();
            ground.keep(machine, thread, &memory);
            ground
        };
        let mut grounds = Vec::from_iter(left.into_inner().unwrap().into_iter().map(kept));
        grounds.dedup_by(|a, b| a.stored.changes(&b.stored).next().is_none());
        grounds.pop().filter(|_| grounds.is_empty()).map(Some).ok_or(Refusal::Initialiser)
    }

    pub fn program(&self, ground: Ground) -> Result<Program, Refusal> {
        let Obligation { setting, threads, .. } = self.obligation;
        let machine = self.explorer.machine;
        let steps = |(thread, actions): (_, &Vec<_>)| setting.steps(machine, actions, thread);
        let mut steps = threads.iter().enumerate().map(steps).collect::<Result<Vec<_>, _>>()?;
        let changes = |bytes: [u64; 2]| bytes.map(|at| Step::Do(Deed::Store(at, 1, 0xff))).to_vec();
        steps.extend(setting.changing_bytes(machine).map(changes));
        let mut program = Program::new(ground, steps, self.model);
        program.is_whole = matches!(self.obligation.stopping, Stopping::Unawaited);
        program.has_luck = self.obligation.has_luck;
        program.may_wait = matches!(self.obligation.stopping, Stopping::Allowed(_));
        // The other obligations tell threads apart by their numbers.
        if self.obligation.has_sections() {
            program.closer = Some(threads.len() - 1);
            let part =
                |own: usize| (&threads[own], setting.belongings(machine, &program.ground, own));
            let first_alike = |own| (0..own).find(|&other| part(other) == part(own)).unwrap_or(own);
            program.roles = (0..threads.len()).map(first_alike).collect();
        }
        Ok(program)
    }

    /// Calls `visit` with each execution, as the obligation's conditions see it.
    pub fn visit(&mut self, program: &Program, visit: impl Fn(&Run) -> bool + Sync) -> Searched {
        let address = |argument| {
            self.obligation.setting.address(self.explorer.machine, argument, 0).unwrap_or(0)
        };
        let (data, subject) = (address(Argument::Data(0)), address(SUBJECT));
        self.explorer.search(program, &|outcome| visit(&Run { outcome, data, subject }))
    }

    /// Whether it holds.
    fn search(&mut self, ground: Ground, preface: &str) -> Result<bool, Refusal> {
        let (obligation, is_shown, text) =
            (self.obligation, AtomicBool::new(false), Mutex::new(""));
        let changed = obligation.setting.changing_bytes(self.explorer.machine);
        let searched = self.visit(&self.program(ground)?, |run| {
            let is_covered = obligation.covers(run);
            let is_lost = |&address: &u64| run.memory(address, 1) != Some(0xff);
            let wrong = if obligation.hangs(run) {
                "a thread waits for ever"
            } else if is_covered && changed.iter().flatten().any(is_lost) {
                "a neighbour's store to a byte beside the object is lost"
            } else if is_covered && (obligation.fault)(run) {
                &obligation.fault_text
            } else {
                if is_covered && !is_shown.load(Relaxed) && (obligation.witness)(run) {
                    is_shown.store(true, Relaxed);
                }
                return false;
            };
            *text.lock().unwrap() = wrong;
            true
        });
        let text = text.into_inner().unwrap();
        if !self.note(searched, preface, text)? {
            return Ok(false);
        } else if !is_shown.load(Relaxed) {
            let text = obligation.witness_text;
            self.fail(
                format!("{preface}in no execution {text}, so this would hold vacuously"),
                None,
            );
        }
        Ok(is_shown.into_inner())
    }

    /// Whether nothing was found. `wanted` says what is wrong with an execution that was asked for.
    fn note(&mut self, searched: Searched, preface: &str, wanted: &str) -> Result<bool, Refusal> {
        self.report.has_cut_wait |= searched.has_cut_wait;
        self.report.progress.steps += searched.progress.steps;
        self.report.progress.executions += searched.progress.executions;
        let Some((finding, witness)) = searched.found else {
            return searched.refusal.map_or(Ok(true), Err);
        };
        let message = match finding {
            Finding::Wanted => wanted.to_owned(),
            Finding::Breach(breach) => describe(breach),
            Finding::Fault(site, fault) => {
                let message =
                    format!("{} goes wrong: {fault}", self.explorer.machine.code.image.quote(site));
                // Some are faults of the code on any machine, and others only of how the threads met.
                let is_of_threads = matches!(
                    fault,
                    Fault::Crash(_)
                        | Fault::Freed
                        | Fault::OutsideBlock
                        | Fault::NotAllocated(_)
                        | Fault::Neighbour
                );
                let is_of_both = matches!(fault, Fault::WildPointer(_) | Fault::WildJump(_));
                self.report.faults.extend((!is_of_threads).then_some((site, fault)));
                if !is_of_threads && !is_of_both {
                    return Ok(false);
                }
                message
            }
        };
        self.fail(format!("{preface}{message}"), Some(witness));
        Ok(false)
    }

    fn fail(&mut self, message: String, witness: Option<Witness>) {
        let (obligation, topic) = (self.obligation.name.clone(), self.obligation.topic);
        let is_tolerated = self.obligation.is_tolerated && witness.is_some();
        self.report.failures.push(Failure { obligation, topic, is_tolerated, message, witness });
    }
}

fn describe(Breach { threads, accesses }: Breach) -> String {
    let [earlier, later] = threads.map(thread_name);
    match accesses.map(|kinds| kinds.map(|is_store| if is_store { "store" } else { "load" })) {
        None => format!("{earlier} and {later} hold the lock at once"),
        Some([first, second]) => {
            format!(
                "{later} holds the lock after {earlier}, and its {second} takes effect before {earlier}'s {first}"
            )
        }
    }
}
