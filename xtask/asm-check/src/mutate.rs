//! Weakens each barrier and each acquire or release mark in turn, and sees which obligation fails.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::clients::{Judge, Obligation, Report, Search, Subject, Topic};
use crate::explore::{Explorer, Knowledge, Loops};
use crate::image::{Image, Pc};
use crate::interpret::Machine;
use crate::rules::{self, Rules};
use crate::{Instruction, MemoryModel, Refusal, probes};

/// What stands in for an instruction that is taken out.
const NOTHING: &str = "nop";

/// One weakening of one instruction.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Mutant {
    /// The probe that holds the instruction, or the function if it is none.
    pub probe: String,
    /// Its line in that assembly, from 1.
    pub line: usize,
    /// Such as `lwsync -> isync`.
    pub change: String,
    /// Whether the barrier or mark is gone altogether.
    pub is_removal: bool,
    /// The first obligation that then fails. With none, the code could be weaker.
    pub needed_for: Option<String>,
    /// Why a survivor is kept as it is.
    pub excuse: Option<String>,
}

impl Mutant {
    /// "needed" or "could be weaker", and why.
    pub fn verdict(&self) -> String {
        match (&self.needed_for, &self.excuse) {
            (Some(obligation), _) => format!("needed, for {obligation}"),
            (None, Some(reason)) => format!("could be weaker: {reason}"),
            (None, None) => "could be weaker: NO REASON RECORDED".to_owned(),
        }
    }
}

/// The recorded reason for a weakening that no obligation notices.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Survivor {
    /// Where.
    pub probes: Vec<String>,
    /// As `cargo xtask mutate` prints it.
    pub changes: Vec<String>,
    /// How many mutants that makes, so that a new one of the same kind is still noticed.
    pub count: usize,
    /// Why the code stays as strong as it is.
    pub reason: String,
}

/// Why no mutant was tried.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Every mutant would seem needed.
    #[error("`{0}` fails before anything is weakened")]
    AlreadyBroken(String),
    /// The code cannot be judged.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Tries every weakening that the row's oldest CPU could run.
pub fn mutants(
    subject: &Subject,
    obligations: &[Obligation],
    rules: &Rules,
) -> Result<Vec<Mutant>, Error> {
    let (image, baseline) = (subject.image, subject.check(obligations));
    let fault = rules::faults(image, &baseline).into_iter().map(|finding| finding.function);
    if let Some(name) = fault.chain(baseline.failures.iter().map(|f| f.obligation.clone())).next() {
        return Err(Error::AlreadyBroken(name));
    }
    baseline.refusal.clone().map_or(Ok(()), Err)?;
    // Inlined copies are the same source lines again.
    let mut relevant: Vec<_> = obligations
        .iter()
        .zip(&baseline.searches)
        .filter(|(o, _)| o.topic != Topic::Inlining)
        .collect();
    relevant.sort_by_key(|(_, search)| search.steps);
    let exercised = relevant
        .iter()
        .flat_map(|(_, search)| &search.exercised)
        .map(|&site| image.body_around(site));
    let mut sites = Vec::new();
    for (start, end) in exercised.map(|body| (body.start, body.end)).collect::<BTreeSet<_>>() {
        sites.extend(image.sweep(start..end)?);
    }
    let lines = image.line_numbers(&Vec::from_iter(sites.iter().map(|(site, _)| *site)))?;

    let (mut mutants, machine) = (Vec::new(), subject.machine(obligations)?);
    let architecture = machine.code.architecture;
    for ((site, original), line) in sites.into_iter().zip(lines) {
        for text in (architecture.weaken)(original) {
            let replacement = Instruction::written(&text, &architecture.spelling);
            if text != NOTHING && rules.objection(&replacement).is_some() {
                continue;
            }
            let weakened = machine.with(machine.code.patched(site, &text));
            // Identical probes share their code, and each is judged by its own obligations.
            let owners = owners(image, site);
            for probe in &owners {
                let is_affected = |(obligation, search): &(&Obligation, &Search)| {
                    search.exercised.contains(&site)
                        && (owners.len() == 1
                            || obligation.symbols().any(|s| s == probes::symbol(probe)))
                };
                let affected = relevant.iter().copied().filter(is_affected);
                mutants.push(Mutant {
                    probe: probe.clone(),
                    line,
                    change: format!(
                        "{} -> {}",
                        ordering_part(original),
                        ordering_part(&replacement)
                    ),
                    is_removal: (architecture.weaken)(&replacement).is_empty(),
                    needed_for: first_failure(subject, &weakened, &baseline.loops, affected)?,
                    excuse: None,
                });
            }
        }
    }
    mutants.sort_by_key(|mutant| probes::names().position(|name| name == mutant.probe));
    Ok(mutants)
}

/// The probes whose code holds `site`, or else its function.
fn owners(image: &Image, site: Pc) -> Vec<String> {
    let body = image.body_around(site);
    let is_here = |probe: &&str| {
        image.entry(&probes::symbol(probe)).is_ok_and(|pc| image.body_around(pc) == body)
    };
    let probes: Vec<_> = probes::names().filter(is_here).map(str::to_owned).collect();
    if probes.is_empty() { vec![image.function_name(body.start)] } else { probes }
}

/// A search that is refused shows nothing, so a mutant survives only if none is.
fn first_failure<'a>(
    subject: &Subject,
    machine: &Machine,
    loops: &Loops,
    obligations: impl Iterator<Item = (&'a Obligation, &'a Search)>,
) -> Result<Option<String>, Refusal> {
    let (explorer, mut refusal) = (&mut Explorer::new(machine, subject.effort), None);
    for (obligation, search) in obligations {
        explorer.knowledge = Knowledge { loops: loops.clone(), sharing: search.sharing.clone() };
        let report = &mut Report::default();
        refusal = refusal
            .or(Judge { explorer, model: subject.memory_model, obligation, report }.run().err());
        if !report.is_clean() {
            return Ok(Some(obligation.name.clone()));
        }
    }
    refusal.map_or(Ok(None), Err)
}

/// The instruction without its registers, which the compiler may choose differently.
fn ordering_part(instruction: &Instruction) -> &str {
    let operands = instruction.parts().1;
    match &*instruction.text {
        NOTHING => "nothing",
        text if operands.contains(['[', '(', '{']) => {
            text[..text.len() - operands.len()].trim_end()
        }
        text => text,
    }
}

/// The probes in which a lock is taken or freed.
fn takes_or_frees_a_lock(probe: &str) -> bool {
    ["tas", "tas_cas", "tas_spin", "lock", "wait_loop", "unlock"].contains(&probe)
}

/// Gives each survivor its recorded reason, and returns what is wrong with the record.
pub fn excuse(mutants: &mut [Mutant], survivors: &[Survivor], model: MemoryModel) -> Vec<String> {
    let mut faults = Vec::new();
    let covers = |survivor: &Survivor, mutant: &Mutant| {
        survivor.changes.contains(&mutant.change) && survivor.probes.contains(&mutant.probe)
    };
    for mutant in mutants.iter_mut().filter(|mutant| mutant.needed_for.is_none()) {
        let place = format!("`{}` in {}", mutant.change, mutant.probe);
        let recorded = survivors
            .iter()
            .find(|survivor| covers(survivor, mutant) && !survivor.reason.trim().is_empty());
        if model != MemoryModel::Tso && mutant.is_removal && takes_or_frees_a_lock(&mutant.probe) {
            faults
                .push(format!("{place} goes unnoticed; on a weak machine no reason excuses that"));
        } else if let Some(survivor) = recorded {
            mutant.excuse = Some(survivor.reason.clone());
        } else {
            faults.push(format!(
                "{place} survives, and no [[survivor]] in target.toml gives the reason"
            ));
        }
    }
    for survivor in survivors {
        let count = mutants
            .iter()
            .filter(|mutant| mutant.needed_for.is_none() && covers(survivor, mutant))
            .count();
        if count != survivor.count || count == 0 {
            let (reason, recorded) = (&survivor.reason, survivor.count);
            faults.push(format!(
                "the [[survivor]] \"{reason}\" records {recorded} mutants, and excuses {count}"
            ));
        }
    }
    // The LWLock's atomics order both ways, and it needs one of them.
    let enters_or_leaves = |probe: &&str| probe.starts_with("lw_") && !probe.ends_with("variable");
    for probe in probes::names().filter(enters_or_leaves).filter(|_| model != MemoryModel::Tso) {
        if !mutants.iter().any(|mutant| mutant.probe == probe && mutant.needed_for.is_some()) {
            faults.push(format!(
                "no barrier of {probe} is needed; on a weak machine no reason excuses that"
            ));
        }
    }
    if mutants.is_empty() {
        faults.push("there was no barrier to weaken".to_owned());
    }
    faults
}
