//! Matches what a manifest lists as `known` with what failed.

use std::collections::BTreeMap;

use asm_check::audit::{Audit, Known, Misfit};
use asm_check::clients::Names;
use lock_targets::Stage;

use super::Outcome;
use crate::project::{KnownFailure, Place, Project};

/// For one check.
pub struct Excuses<'a> {
    /// By the position of each finding of the rules.
    pub of_findings: Vec<Option<&'a KnownFailure>>,
    /// By that of each violation.
    pub of_violations: Vec<Option<&'a KnownFailure>>,
    /// Those that excuse nothing, each with the stage that it is about.
    misfits: Vec<(Stage, &'a KnownFailure, Misfit)>,
}

impl<'a> Excuses<'a> {
    pub fn of(audit: &Audit, known: impl Iterator<Item = &'a KnownFailure>) -> Self {
        let all = audit.obligation_names();
        let findings = audit.rules.iter().flat_map(|scan| &scan.findings);
        let mut failures = Vec::from_iter(findings.map(|finding| finding.names()));
        let finding_count = failures.len();
        let violations = audit.model.iter().flat_map(|it| it.violations.iter().flatten());
        failures.extend(violations.map(|violation| {
            let own = violation.obligation.clone();
            all.iter()
                .find(|it| it.own == own)
                .cloned()
                .unwrap_or(Names { family: own.clone(), own })
        }));

        let (mut excuses, mut misfits) = (vec![None; failures.len()], Vec::new());
        for entry in known {
            let phrase = Known(&entry.failure);
            let is_of_model = all.iter().any(|names| phrase.describes(names));
            match phrase.excuses(&failures, &all) {
                Ok(positions) => positions.into_iter().for_each(|at| excuses[at] = Some(entry)),
                Err(why) if is_of_model => misfits.push((Stage::Model, entry, why)),
                Err(Misfit::Stale) => misfits.push((Stage::Rules, entry, Misfit::Unknown)),
                Err(why) => misfits.push((Stage::Rules, entry, why)),
            }
        }
        let of_violations = excuses.split_off(finding_count);
        // A search that was cut short shows no failure to be gone.
        let is_searched = of_violations.iter().all(Option::is_some)
            && audit.model.as_ref().is_none_or(|verdict| verdict.violations.is_ok());
        let is_read = audit.rules.as_ref().is_ok_and(|scan| scan.doubt.is_none());
        misfits.retain(|(_, _, why)| match why {
            Misfit::Stale => is_searched && is_read,
            Misfit::Unknown => is_read && (is_searched || !all.is_empty()),
            _ => true,
        });
        Self { of_findings: excuses, of_violations, misfits }
    }
}

/// The failures of one stage, over all the checks.
#[derive(Default)]
pub struct Tally<'a> {
    /// What `known` does not excuse, a line each.
    pub new: Vec<(String, Option<Place>)>,
    /// Each with what it excuses.
    known: Vec<(&'a KnownFailure, Vec<String>)>,
}

impl<'a> Tally<'a> {
    pub fn excuse(&mut self, entry: &'a KnownFailure, failure: String) {
        match self.known.iter_mut().find(|(other, _)| std::ptr::eq(*other, entry)) {
            Some((_, failures)) => failures.push(failure),
            None => self.known.push((entry, vec![failure])),
        }
    }

    pub fn add_misfits(&mut self, stage: Stage, excuses: &Excuses, project: &Project) {
        for (_, entry, why) in excuses.misfits.iter().filter(|misfit| misfit.0 == stage) {
            let (place, KnownFailure { check, failure, .. }) = (project.place(entry.line), entry);
            self.new.push((
                format!("{place}: the known \"{failure}\" of `{check}` {why}"),
                Some(place),
            ));
        }
    }

    /// None if there is no new failure.
    pub fn failure(&self) -> Option<Outcome> {
        let lines = self.new.iter().map(|(line, _)| line.clone()).chain(self.known_lines());
        let place = self.new.iter().find_map(|(_, place)| place.clone());
        (!self.new.is_empty()).then(|| Outcome::fail_with(&Vec::from_iter(lines).join("\n"), place))
    }

    /// None if there is no known one.
    pub fn known_failure(&self, project: &Project) -> Option<Outcome> {
        let (first, _) = self.known.first()?;
        let count: usize = self.known.iter().map(|(_, failures)| failures.len()).sum();
        let summary = format!("{count} known failure(s), and no other");
        Some(Outcome {
            known: self.known.iter().map(|(entry, _)| (*entry).clone()).collect(),
            place: Some(project.place(first.line)),
            ..Outcome::fail(summary, self.known_lines().join("\n"))
        })
    }

    /// Those with one reason stand together, above it. The checks of one entry share its lines.
    pub fn known_lines(&self) -> Vec<String> {
        let mut reasons = Vec::<(&str, BTreeMap<&str, Vec<&String>>)>::new();
        for (entry, failures) in &self.known {
            let phrases = match reasons.iter().position(|(reason, _)| *reason == entry.reason) {
                Some(at) => &mut reasons[at].1,
                None => &mut reasons.push_mut((&entry.reason, BTreeMap::new())).1,
            };
            phrases.entry(&entry.failure).or_default().extend(failures);
        }
        let mut lines = Vec::new();
        for (reason, phrases) in reasons {
            lines.extend(phrases.values().map(|failures| match failures.len() - 1 {
                0 => format!("known: {}", failures[0]),
                more => format!("known: {} (and {more} like it)", failures[0]),
            }));
            lines.push(format!("  reason: {reason}"));
        }
        lines
    }
}
