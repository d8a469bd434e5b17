//! Whether the row's memory model allows an execution that breaks an obligation.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail};
use asm_check::audit::Audit;
use asm_check::clients::Assumptions;
use asm_check::explain::{Verdict, Violation};
use lock_targets::Stage;

use super::examination::Judged;
use super::known::Tally;
use super::{Examination, Outcome};

/// One fault breaks many obligations in the same way.
const COUNTEREXAMPLES_SHOWN: usize = 2;
const OTHERS_NAMED: usize = 12;

type Searched<'a> = (&'a Judged<'a>, &'a Verdict);

pub fn check(examination: &Examination) -> Result<Outcome> {
    let (project, model) = (examination.build.project, examination.memory_model());
    let with_verdict = |judged| Some((judged, Judged::verdict(judged)?));
    let all: Vec<Searched> = examination.judged()?.iter().filter_map(with_verdict).collect();
    let (mut tally, mut new, mut known) = (Tally::default(), Vec::new(), Vec::new());
    for (judged, verdict) in &all {
        tally.add_misfits(Stage::Model, &judged.excuses, project);
        for (violation, excuse) in
            verdict.violations.iter().flatten().zip(&judged.excuses.of_violations)
        {
            match excuse {
                Some(entry) => {
                    tally.excuse(entry, violation.obligation.clone());
                    known.push(violation.clone());
                }
                None => new.push((judged.check, violation)),
            }
        }
    }
    let total: usize = all.iter().map(|(_, verdict)| verdict.obligations).sum();
    let hints = all.iter().flat_map(|(judged, _)| &judged.audit.hints).map(ToString::to_string);
    let hints = Vec::from_iter(BTreeSet::from_iter(hints));

    if let Some((_, first)) = new.first() {
        let mut checks = Vec::from_iter(new.iter().map(|(check, _)| *check));
        checks.dedup_by_key(|check| check.line);
        let summary = format!(
            "{} of {total} obligations fail on {model}{}",
            new.len(),
            examination.tag(&checks)
        );
        let culprit = first.counterexample.as_ref().and_then(|it| it.culprit()?.line.as_ref());
        let place = culprit.and_then(|line| project.source_place(line));
        let violations = distinct(new.iter().map(|(_, violation)| *violation));
        // The fault may lie in an assumption, but not in a function that was never followed.
        let others = tally.new.iter().map(|(line, _)| line.clone()).chain(tally.known_lines());
        let mut lines = described(&violations, &all);
        lines.extend(others.chain(assumed(&all, false)).chain(hints));
        let detail = lines.join("\n");
        let place = place.or(project.place_of_check(checks[0]));
        return Ok(Outcome { violations, place, ..Outcome::fail(summary, detail) });
    }
    if let Some(failure) = tally.failure() {
        return Ok(failure);
    }
    for (judged, verdict) in &all {
        if let Err(doubt) = &verdict.violations {
            let first = format!("{:#}{}", anyhow!(doubt.clone()), examination.tag(&[judged.check]));
            bail!([vec![first], hints].concat().join("\n"));
        }
    }
    let notes = assumed(&all, true).chain(unreached(examination, &all)?).chain(hints);
    let notes = Vec::from_iter(notes).join("\n");
    Ok(match tally.known_failure(project) {
        Some(outcome) => {
            Outcome { violations: known, detail: format!("{}\n{notes}", outcome.detail), ..outcome }
        }
        None => Outcome {
            detail: notes,
            ..Outcome::pass(format!("{total} obligations hold on {model}{}", extent(&all)))
        },
    })
}

impl Judged<'_> {
    pub(super) fn verdict(&self) -> Option<&Verdict> {
        self.audit.model.as_ref()
    }
}

/// Two checks that share a function may break one obligation.
fn distinct<'a>(violations: impl Iterator<Item = &'a Violation>) -> Vec<Violation> {
    let mut seen = BTreeSet::new();
    violations.filter(|it| seen.insert((&it.obligation, &it.message))).cloned().collect()
}

/// The first in full. The others are named, in words that a manifest's `known` can take.
fn described(violations: &[Violation], all: &[Searched]) -> Vec<String> {
    let (first, others) = violations.split_at(COUNTEREXAMPLES_SHOWN.min(violations.len()));
    let names = all.iter().flat_map(|(judged, _)| judged.audit.obligation_names());
    let families = BTreeMap::from_iter(names.map(|it| (it.own, it.family)));
    let family = |it: &Violation| families.get(&it.obligation).unwrap_or(&it.obligation).clone();
    let mut seen = BTreeSet::from_iter(first.iter().map(family));
    let mut others = others.iter().map(family).filter(|family| seen.insert(family.clone()));
    let mut lines = Vec::from_iter(first.iter().map(ToString::to_string));
    lines.extend(others.by_ref().take(OTHERS_NAMED).map(|family| format!("also fails: {family}")));
    let left = others.count();
    lines.extend((left > 0).then(|| format!("and {left} more, which the JSON lists")));
    lines
}

fn extent(all: &[Searched]) -> String {
    let executions: u64 = all.iter().map(|(_, verdict)| verdict.progress.executions).sum();
    let locks = all.iter().map(|(judged, _)| &judged.question).filter(|it| it.release.is_some());
    let threads =
        locks.map(|lock| lock.threads).max().map(|most| format!(" of up to {most} threads"));
    format!(", in {executions} executions{}", threads.unwrap_or_default())
}

/// An atomic instruction that no client gets to is not judged. A project that keeps its own rows
/// and expectations allows none, but for the copies that are inlined in its programs.
fn unreached(examination: &Examination, all: &[Searched]) -> Result<Option<String>> {
    let audits = Vec::from_iter(all.iter().map(|(judged, _)| &judged.audit));
    let quotes = all.first().map(|(first, _)| Audit::unreached(first.image, &audits));
    let functions = BTreeSet::from_iter(quotes.into_iter().flatten().map(|quote| quote.function));
    let line =
        listed("with atomic instructions that no client reaches, and so not judged", &functions);
    let programs = Vec::from_iter(all.iter().flat_map(|(judged, _)| &judged.question.programs));
    let are_copies = functions.iter().all(|function| programs.contains(&&function.as_str()));
    match line {
        Some(line) if examination.build.target.expected.is_some() && !are_copies => bail!(line),
        line => Ok(line),
    }
}

fn assumed(all: &[Searched], with_opaque: bool) -> impl Iterator<Item = String> {
    let joined = |part: fn(&Assumptions) -> &BTreeSet<String>| {
        BTreeSet::from_iter(all.iter().flat_map(|(_, verdict)| part(&verdict.assumptions)).cloned())
    };
    let kinds = [
        ("opaque, giving no ordering", joined(|it| &it.opaque)),
        (
            "slow paths, at which a thread was left and no longer judged",
            joined(|it| &it.slow_paths),
        ),
        ("not in the file, and taken to keep their contracts", joined(|it| &it.contracts)),
        ("taken to start as the file has them", joined(|it| &it.globals)),
        ("taken to say what the CPU has, and tried both ways", joined(|it| &it.features)),
        ("searched only in part, as extras", joined(|it| &it.unfinished)),
    ];
    let named = kinds
        .into_iter()
        .skip((!with_opaque).into())
        .filter_map(|(what, names)| listed(what, &names));
    named.chain(joined(|it| &it.bounds).into_iter().map(|bound| format!("assumed: {bound}")))
}

fn listed(what: &str, names: &BTreeSet<String>) -> Option<String> {
    let names = Vec::from_iter(names.iter().map(String::as_str));
    (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
}
