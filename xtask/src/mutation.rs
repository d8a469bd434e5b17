//! Which of a row's barriers are needed: judged for `mutate`, and remembered for the page.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{env, fs};

use anyhow::{Context, Result};
use asm_check::clients;
use asm_check::mutate::{self, Mutant};

use crate::engine::{Builder, Profile};
use crate::results::RowMutations;
use crate::{files, stages};

pub fn judge(builder: &Builder) -> Result<RowMutations> {
    let (row, subject) = (builder.row, stages::subject(builder)?);
    let rules = row.rules().context("the row has no `instruction-set` yet")?;
    let mut mutants = mutate::mutants(&subject, &clients::of_lock_core(), &rules)?;
    let faults = mutate::excuse(&mut mutants, &row.survivor, subject.memory_model);
    Ok(RowMutations { name: row.name.to_string(), mutants, faults })
}

/// [`judge`]'s mutants, worked out again only if the code, the row or this program has changed.
/// No verdict rests on them.
pub fn remembered(builder: &Builder) -> Result<Vec<Mutant>> {
    let (program, mut hasher) = (env::current_exe()?.metadata()?, DefaultHasher::new());
    let (code, row) = (builder.library_bytes(Profile::Optimised)?, files::json(builder.row)?);
    (code, row, program.len(), program.modified()?).hash(&mut hasher);
    let (key, path) = (hasher.finish(), builder.folder.join(format!("{}.json", builder.row.name)));

    match serde_json::from_slice::<(u64, _)>(&fs::read(&path).unwrap_or_default()) {
        Ok((stored_key, mutants)) if stored_key == key => Ok(mutants),
        _ => {
            let mutants = judge(builder)?.mutants;
            files::write(&path, files::json(&(key, &mutants))?)?;
            Ok(mutants)
        }
    }
}
