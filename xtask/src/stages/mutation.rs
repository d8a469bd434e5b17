//! Which of a row's barriers are needed: judged for `mutate`, and remembered for the page.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::{env, fs};

use anyhow::{Result, ensure};
use asm_check::mutate::{self, Mutant, Mutation, Probe};

use super::examination::Judged;
use super::results::RowMutations;
use super::{Examination, survivors};
use crate::build::{Build, Failure};
use crate::files;
use crate::tools::cache;

/// Mutating repeats the search many times. After a longer one, the page goes without.
const MOST_STEPS_FOR_THE_PAGE: u64 = 1 << 23;

/// With `is_recording`, today's survivors become the recorded ones.
pub fn judge(examination: &Examination, is_recording: bool) -> Result<RowMutations> {
    let mut mutants = mutants(examination)?;
    if is_recording {
        survivors::record(examination.build, &mutants)?;
    }
    let (Build { project, row, .. }, mut places) = (examination.build, BTreeMap::new());
    let faults = survivors::excuse(examination, &mut mutants)?;
    for (text, source) in &faults {
        let place = source.as_ref().and_then(|source| project.source_place(source));
        places.extend(place.map(|place| (text.clone(), place)));
    }
    let faults = faults.into_iter().map(|(text, _)| text).collect();
    Ok(RowMutations { name: row.name.to_string(), mutants, faults, places })
}

pub fn mutants(examination: &Examination) -> Result<Vec<Mutant>> {
    let (project, judged) = (examination.build.project, examination.judged()?);
    let is_kept = |it: &&Judged| {
        !project.mutate.skip_checks.iter().any(|name| *name.get_ref() == it.check.name)
    };
    let searched =
        Vec::from_iter(judged.iter().filter(|it| it.verdict().is_some()).filter(is_kept));
    ensure!(!searched.is_empty(), "no check names a function, so no barrier can be needed");
    let probes: Vec<Probe> = match &project.probes {
        Some(probes) => probes.without(&project.mutate.skip),
        None => {
            let mut symbols = Vec::new();
            for symbol in searched.iter().flat_map(|it| it.question.symbols()) {
                symbols.extend((!symbols.contains(&symbol)).then_some(symbol));
            }
            symbols
                .into_iter()
                .map(|it| Probe { name: it.to_owned(), symbol: it.to_owned() })
                .collect()
        }
    };
    let mutation = Mutation {
        image: searched[0].image,
        memory_model: examination.memory_model(),
        rules: &examination.rules(None)?,
        checks: &Vec::from_iter(searched.iter().map(|it| (&it.question, &it.audit))),
        probes: &probes,
        takes_others: project.probes.is_none(),
        effort: examination.effort,
    };
    mutation.mutants().map_err(|why| match why {
        mutate::Error::AlreadyBroken(_) => Failure { text: why.to_string(), place: None }.into(),
        mutate::Error::Refused(refusal) => refusal.into(),
    })
}

/// The mutants, worked out again only if the code, what is asked of it, or this program has
/// changed. No verdict rests on them.
pub fn remembered(examination: &Examination) -> Result<Vec<Mutant>> {
    let Build { project, row, .. } = examination.build;
    let verdicts = examination.judged()?.iter().filter_map(|it| it.verdict());
    ensure!(verdicts.map(|it| it.progress.steps).sum::<u64>() <= MOST_STEPS_FOR_THE_PAGE);

    let (program, mut hasher) = (env::current_exe()?.metadata()?, DefaultHasher::new());
    let code = examination.build.files(examination.scope()?)?;
    (code, &project.text, files::json(row)?, program.len(), program.modified()?).hash(&mut hasher);
    let inputs = examination.build.inputs().join(" ");
    let name = files::cache_key(&[&inputs, &row.name, examination.build.workshop.engine.name()]);
    let (key, path) = (hasher.finish(), cache::folder("mutants")?.join(format!("{name}.json")));

    let mut found = match serde_json::from_slice::<(u64, _)>(&fs::read(&path).unwrap_or_default()) {
        Ok((stored_key, found)) if stored_key == key => found,
        _ => {
            let found = mutants(examination)?;
            files::write(&path, files::json(&(key, &found))?)?;
            found
        }
    };
    survivors::excuse(examination, &mut found)?;
    Ok(found)
}
