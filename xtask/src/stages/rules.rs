//! Applies the row's rules to all of lock-core's code, optimised and not.

use anyhow::{Context, Result};
use asm_check::clients;
use asm_check::rules::{self, Rules};

use super::Outcome;
use crate::engine::{Builder, Profile};

pub fn check(builder: &Builder) -> Result<Outcome> {
    let (row, subject) = (builder.row, super::subject(builder)?);
    let cpu_rules = row.rules().context("the row has no `instruction-set` yet")?;
    let optimised = cpu_rules.scan_all(subject.image, &|_| None)?;
    let debug = cpu_rules
        .scan_all(builder.image(Profile::Debug)?, &|_| None)
        .context("in the debug build")?;

    let mut findings: Vec<_> = optimised.findings.iter().map(ToString::to_string).collect();
    findings.extend(rules::missing(subject.image, &row.require)?.iter().map(ToString::to_string));
    // What cannot be run at all is for `model` to report.
    let faults = rules::faults(subject.image, &subject.check(&clients::of_lock_core()));
    findings
        .extend(faults.iter().filter(|f| !optimised.findings.contains(f)).map(ToString::to_string));
    let is_known = |finding: &&rules::Finding| {
        row.debug_spill.as_ref().is_some_and(|known| known.covers(finding))
    };
    let (known, new): (Vec<_>, Vec<_>) = debug.findings.iter().partition(is_known);
    findings.extend(new.iter().map(|finding| format!("{finding} (debug build)")));
    let caveat = match &row.debug_spill {
        Some(_) if known.is_empty() => {
            findings.push("the row's `debug-spill` no longer happens; remove it".to_owned());
            String::new()
        }
        Some(spill) => {
            format!(", but for {} debug-build spills in `core`: {}", known.len(), spill.reason)
        }
        None => String::new(),
    };
    match rules::of_attempts(&subject, row.tas_spin) {
        Ok(shapes) => findings.extend(shapes.iter().map(ToString::to_string)),
        // A forbidden instruction may be one that cannot be run, and is the better report.
        Err(refusal) if findings.is_empty() => return Err(refusal.into()),
        Err(_) => {}
    }
    let count = optimised.instructions + debug.instructions;
    Ok(outcome(&findings, count, &cpu_rules, &caveat))
}

pub fn outcome(findings: &[String], instructions: usize, rules: &Rules, caveat: &str) -> Outcome {
    let cpu = rules.oldest_cpu;
    let unlisted =
        if rules.cpu.is_none() { ", by [[forbid]] alone: the row has no `cpu.name`" } else { "" };
    match findings.split_first() {
        Some((first, others)) => Outcome::fail(first.clone(), others.join("\n")),
        None => {
            Outcome::pass(format!("{instructions} instructions suit the {cpu}{unlisted}{caveat}"))
        }
    }
}
