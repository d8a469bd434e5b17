//! Whether the row's oldest CPU can run the code, and whether its atomic sequences are well formed.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use asm_check::audit::Known;
use asm_check::rules::{self, Finding, Rule, blocks};
use asm_check::text::did_you_mean;
use lock_targets::Stage;

use super::examination::Judged;
use super::known::Tally;
use super::{Examination, Outcome};
use crate::build::{Build, Code};
use crate::project::readable;

pub fn check(examination: &Examination) -> Result<Outcome> {
    let (project, all) = (examination.build.project, examination.judged()?);
    let (mut tally, mut addresses) = (Tally::default(), BTreeSet::<u64>::new());
    let (mut reported, mut excused, mut doubt) = (BTreeSet::new(), Vec::new(), None);
    for Judged { check, image, audit, excuses, .. } in all {
        tally.add_misfits(Stage::Rules, excuses, project);
        doubt = doubt.or(audit.rules.as_ref().map_or_else(Some, |scan| scan.doubt.as_ref()));
        let Ok(scan) = &audit.rules else { continue };
        addresses.extend(&scan.addresses);
        for (finding, excuse) in scan.findings.iter().zip(&excuses.of_findings) {
            if let Some(entry) = excuse {
                tally.excuse(entry, finding.to_string());
                excused.push((Known(&entry.failure), &finding.rule));
            } else if reported.insert((finding.to_string(), finding.address)) {
                let line = format!("{finding}{}", examination.tag(&[check]));
                let place = examination.source_of(image, finding.address);
                tally.new.push((line, place.or(project.place_of_check(check))));
            }
        }
    }
    // A failure is certain, whatever else could not be done.
    let required = add_required(examination, &mut tally);
    let debug = add_debug_build(examination, &excused, &mut tally);
    let blocks = add_asm_blocks(examination, &mut tally);
    if let Some(failure) = tally.failure() {
        return Ok(failure);
    }
    let (debug_count, caveat) = required.and(debug)?;
    let blocks = blocks?.map(|count| format!("; {count} asm! blocks are as declared"));
    if let Some(refusal) = doubt {
        bail!(refusal.clone());
    }
    let passed = || {
        let count = addresses.len() + debug_count;
        let (cpus, limits, blocks) = (cpus(all), limits(all), blocks.unwrap_or_default());
        Outcome::pass(format!("{count} instructions suit the {cpus}{limits}{caveat}{blocks}"))
    };
    Ok(tally.known_failure(project).unwrap_or_else(passed))
}

fn cpus(all: &[Judged]) -> String {
    Vec::from_iter(BTreeSet::from_iter(all.iter().map(|it| it.rules.oldest_cpu))).join(" or the ")
}

fn limits(all: &[Judged]) -> &'static str {
    if all.iter().any(|it| it.rules.cpu.is_none()) {
        ", by [[forbid]] alone: the row has no `cpu.name`"
    } else if all.iter().any(|it| it.audit.model.is_none() && it.image.is_stripped()) {
        "; the file is stripped, so code that no symbol or unwind table leads to went unread"
    } else {
        ""
    }
}

/// What the project's own file for the row says that a probe must contain.
fn add_required(examination: &Examination, tally: &mut Tally) -> Result<()> {
    let Build { project, target, .. } = examination.build;
    let image = examination.build.image(examination.scope()?)?;
    for required in target.expected.iter().flat_map(|expected| &expected.require) {
        let name = &required.probe;
        let symbol = project.probes.as_ref().map_or(readable(name), |it| it.probe(name).symbol);
        let finding = rules::missing(image, &symbol, required).with_context(|| {
            let names =
                project.probes.iter().flat_map(|it| it.names()).map(|it| it.get_ref().as_str());
            format!(
                "[[require]] names `{name}`{}",
                did_you_mean(name, names.filter(|it| it != name))
            )
        })?;
        tally
            .new
            .extend(finding.map(|it| (it.to_string(), examination.source_of(image, it.address))));
    }
    Ok(())
}

/// Returns how many there are, if they are checked.
fn add_asm_blocks(examination: &Examination, tally: &mut Tally) -> Result<Option<usize>> {
    let (build, set) = (examination.build, examination.rules(None)?.instruction_set);
    if !build.project.checks_asm {
        return Ok(None);
    }
    let all = blocks::blocks_in(&build.cargo()?.mir()?.concat())?;
    if !all.is_empty() {
        let image = build.assemble(&blocks::assembly_of(&all, set)?).context("the asm! blocks")?;
        let found = blocks::misdeclared(&all, set, &image)?;
        tally.new.extend(found.into_iter().map(|it| (it.to_string(), None)));
    }
    Ok(Some(all.len()))
}

/// Returns how many instructions it has, and what a pass must admit.
fn add_debug_build(
    examination: &Examination,
    excused: &[(Known, &Rule)],
    tally: &mut Tally,
) -> Result<(usize, String)> {
    let build = examination.build;
    if !build.project.has_debug_build {
        return Ok((0, String::new()));
    }
    let image = build.image(Code::Debug)?;
    let scan = examination.rules(None)?.scan_all(image, &|_| None).context("in the debug build")?;
    let spill = build.target.expected.as_ref().and_then(|expected| expected.debug_spill.as_ref());
    let is_spill = |finding: &&Finding| spill.is_some_and(|spill| spill.covers(finding, image));
    let (spills, others): (Vec<_>, Vec<_>) = scan.findings.iter().partition(is_spill);
    let is_known = |it: &Finding| {
        excused.iter().any(|(phrase, rule)| **rule == it.rule && phrase.describes(&it.names()))
    };
    for finding in others.into_iter().filter(|finding| !is_known(finding)) {
        tally.new.push((
            format!("{finding} (debug build)"),
            examination.source_of(image, finding.address),
        ));
    }
    if spill.is_some() && spills.is_empty() {
        tally.new.push(("the row's `debug-spill` no longer happens; remove it".to_owned(), None));
    }
    scan.doubt.map_or(Ok(()), Err).context("in the debug build")?;
    let admit =
        |reason| format!(", but for {} debug-build spills in `core`: {reason}", spills.len());
    Ok((scan.addresses.len(), spill.map(|spill| admit(&spill.reason)).unwrap_or_default()))
}
