//! Applies the row's rules to all of lock-core's code, optimised and not.

use anyhow::{Context, Result};
use asm_check::rules;

use super::Outcome;
use crate::engine::{Builder, Profile};

pub fn check(builder: &Builder) -> Result<Outcome> {
    let (row, subject) = (builder.row, super::subject(builder)?);
    let cpu_rules = row.rules().context("the row has no `instruction-set` yet")?;
    let optimised = cpu_rules.scan_all(subject.listing)?;
    let debug =
        cpu_rules.scan_all(builder.listing(Profile::Debug)?).context("in the debug build")?;

    let mut findings: Vec<_> = optimised.findings.iter().map(ToString::to_string).collect();
    findings.extend(rules::missing(subject.listing, &row.require)?.iter().map(ToString::to_string));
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
    Ok(outcome(&findings, count, &format!("{}{caveat}", row.cpu.oldest)))
}

pub fn outcome(findings: &[String], instructions: usize, cpu: &str) -> Outcome {
    match findings.split_first() {
        Some((first, others)) => Outcome::fail(first.clone(), others.join("\n")),
        None => Outcome::pass(format!("{instructions} instructions suit the {cpu}")),
    }
}
