//! The weakenings that no obligation notices, against those that the project has recorded.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use asm_check::MemoryModel;
use asm_check::mutate::{Mutant, Survivor};
use lock_targets::Mistake;
use serde::{Deserialize, Serialize};

use super::Examination;
use crate::build::Build;
use crate::files::{self, TEXT_LIMIT};
use crate::project::{MutateRules, SURVIVORS};

const HEADING: &str =
    "# Written by `mutate --record`, which keeps each `reason` that you fill in.\n";

/// What a project stores beside a row's snapshots, if it keeps no file for the row.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Record {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    survivor: Vec<Survivor>,
}

/// What is wrong, and the source line of the survivor that it is about.
type Fault = (String, Option<String>);

/// Gives each survivor its recorded reason, and returns what is wrong.
pub fn excuse(examination: &Examination, mutants: &mut [Mutant]) -> Result<Vec<Fault>> {
    let build = examination.build;
    let mut faults = match (&build.target.expected, read(build)?) {
        (Some(expected), _) => against_reasons(mutants, &expected.survivor),
        (None, Some(recorded)) => {
            let record = format!("{} --record", build.project.command("mutate"));
            against_record(mutants, &recorded, &record)
        }
        (None, None) => Vec::new(),
    };
    if examination.memory_model() != MemoryModel::Tso {
        let inexcusable = on_a_weak_machine(mutants, &build.project.mutate);
        faults.extend(
            inexcusable
                .into_iter()
                .map(|(it, at)| (it + "; on a weak machine no reason excuses that", at)),
        );
    }
    Ok(faults)
}

pub fn record(build: &Build, mutants: &[Mutant]) -> Result<()> {
    ensure!(
        build.target.expected.is_none(),
        "this row's survivors belong in its target.toml, each with a reason"
    );
    let (old, mut counts) = (read(build)?.unwrap_or_default(), BTreeMap::<_, usize>::new());
    for mutant in mutants.iter().filter(|mutant| mutant.needed_for.is_none()) {
        let reason = old.iter().find(|it| covers(it, mutant)).map(|it| it.reason.clone());
        *counts.entry((&mutant.probe, &mutant.change, reason.unwrap_or_default())).or_default() +=
            1;
    }
    let survivor = |((probe, change, reason), count): ((&String, &String, _), _)| Survivor {
        probes: vec![probe.clone()],
        changes: vec![change.clone()],
        count,
        reason,
    };
    let record = toml::to_string(&Record { survivor: counts.into_iter().map(survivor).collect() })?;
    files::write(&build.project.root.join(path(build)), format!("{HEADING}{record}"))
}

fn path(build: &Build) -> PathBuf {
    build.project.snapshot_folder(build.target).join(SURVIVORS)
}

/// None if nothing has been recorded.
fn read(build: &Build) -> Result<Option<Vec<Survivor>>> {
    let whole = build.project.root.join(path(build));
    if !whole.try_exists()? {
        return Ok(None);
    }
    let record = Mistake::parse::<Record>(&files::read_text(&whole, TEXT_LIMIT)?);
    Ok(Some(record.map_err(|why| anyhow!("{}:{why}", path(build).display()))?.survivor))
}

fn covers(survivor: &Survivor, mutant: &Mutant) -> bool {
    mutant.needed_for.is_none()
        && survivor.changes.contains(&mutant.change)
        && survivor.probes.contains(&mutant.probe)
}

fn fault(mutant: &Mutant, what: &str) -> Fault {
    (format!("`{}` in {} {what}", mutant.change, mutant.probe), mutant.source.clone())
}

/// Only a survivor beyond those recorded is a fault.
fn against_record(mutants: &mut [Mutant], recorded: &[Survivor], record: &str) -> Vec<Fault> {
    let (mut left, mut faults) = (recorded.to_vec(), Vec::new());
    for mutant in mutants.iter_mut().filter(|mutant| mutant.needed_for.is_none()) {
        match left.iter_mut().find(|survivor| survivor.count > 0 && covers(survivor, mutant)) {
            Some(survivor) => {
                survivor.count -= 1;
                mutant.excuse = Some(survivor.reason.clone());
            }
            None => {
                faults.push(fault(mutant, &format!("is a new survivor; `{record}` accepts it")))
            }
        }
    }
    faults
}

/// Each survivor needs a reason, and each reason its exact count.
fn against_reasons(mutants: &mut [Mutant], recorded: &[Survivor]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for mutant in mutants.iter_mut().filter(|mutant| mutant.needed_for.is_none()) {
        match recorded.iter().find(|it| covers(it, mutant) && !it.reason.trim().is_empty()) {
            Some(survivor) => mutant.excuse = Some(survivor.reason.clone()),
            None => faults.push(fault(
                mutant,
                "survives, and no [[survivor]] in target.toml gives the reason",
            )),
        }
    }
    for survivor @ Survivor { reason, count, .. } in recorded {
        let found = mutants.iter().filter(|mutant| covers(survivor, mutant)).count();
        if found != *count || found == 0 {
            let text = format!(
                "the [[survivor]] \"{reason}\" records {count} mutants, and excuses {found}"
            );
            faults.push((text, None));
        }
    }
    faults.extend(mutants.is_empty().then(|| ("there was no barrier to weaken".to_owned(), None)));
    faults
}

fn on_a_weak_machine(mutants: &mut [Mutant], rules: &MutateRules) -> Vec<Fault> {
    let mut faults = Vec::new();
    for mutant in mutants.iter_mut().filter(|it| it.needed_for.is_none() && it.is_removal) {
        if rules.no_spare.iter().any(|probe| *probe.get_ref() == mutant.probe) {
            mutant.excuse = None;
            faults.push(fault(mutant, "goes unnoticed"));
        }
    }
    for probe in rules.must_order.iter().map(toml::Spanned::get_ref) {
        if !mutants.iter().any(|mutant| mutant.probe == *probe && mutant.needed_for.is_some()) {
            faults.push((format!("no barrier of {probe} is needed"), None));
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survivors(count: usize) -> Vec<Mutant> {
        let mutant = Mutant {
            probe: "give".to_owned(),
            line: 1,
            source: None,
            change: "sync -> nothing".to_owned(),
            is_removal: true,
            needed_for: None,
            excuse: None,
        };
        vec![mutant; count]
    }

    fn recorded(count: usize, reason: &str) -> [Survivor; 1] {
        let (probes, changes) = (vec!["give".to_owned()], vec!["sync -> nothing".to_owned()]);
        [Survivor { probes, changes, count, reason: reason.to_owned() }]
    }

    #[test]
    fn a_record_fails_only_on_one_more() {
        let faults = |count| against_record(&mut survivors(count), &recorded(2, ""), "").len();
        assert_eq!([0, 1, 2, 3].map(faults), [0, 0, 0, 1]);
    }

    #[test]
    fn a_rows_own_file_needs_a_reason_and_the_exact_count() {
        let passes =
            |(count, why)| against_reasons(&mut survivors(count), &recorded(2, why)).is_empty();
        let cases = [(2, "kept"), (2, " "), (0, "kept"), (1, "kept"), (3, "kept")];
        assert_eq!(cases.map(passes), [true, false, false, false, false]);
    }

    #[test]
    fn no_reason_excuses_what_the_manifest_rules_out() {
        let rules = toml::from_str("no-spare = ['give']\nmust-order = ['give']").unwrap();
        assert_eq!(
            Vec::from_iter(on_a_weak_machine(&mut survivors(1), &rules).into_iter().map(|it| it.0)),
            ["`sync -> nothing` in give goes unnoticed", "no barrier of give is needed"]
        );
    }
}
