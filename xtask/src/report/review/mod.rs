//! What a reviewer must see even when every stage is green, because the author has blessed it.

mod assembly;
mod git;
mod row_file;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use lock_targets::Stage;
use serde::Serialize;

use self::git::Commit;
use crate::checkout::Checkout;
use crate::files::{self, TEXT_LIMIT};
use crate::results::{Results, RowResult};
use crate::stages::snapshot;

/// Everything that decides what is checked, but for the rows.
const CHECKER: [&str; 17] = [
    ".cargo",
    ".ci",
    ".github",
    "Cargo.lock",
    "Cargo.toml",
    "Cross.toml",
    "lock-core/Cargo.toml",
    "lock-core/build.rs",
    "lock-core/loom",
    "lock-core/probes",
    "lock-core/tests",
    "rust-toolchain.toml",
    "targets/Cargo.toml",
    "targets/build.rs",
    "targets/src",
    "targets/tests",
    "xtask",
];

#[derive(Default, Serialize)]
pub struct Review {
    pub base: String,
    /// Changes of ordering first.
    pub changes: Vec<Change>,
    /// Ways in which less is checked than before, each with its rows.
    pub loosened: BTreeMap<String, Vec<String>>,
    pub checker_edits: Vec<String>,
    pub new_rows: Vec<String>,
}

/// One change of assembly, wherever it was made.
#[derive(Serialize)]
pub struct Change {
    /// Such as `sync → lwsync`.
    pub what: String,
    pub is_ordering: bool,
    pub probes: Vec<String>,
    pub rows: Vec<String>,
    /// The `model` stage's verdict on those rows.
    pub model: &'static str,
    pub diff: String,
}

/// One row's files: its `target.toml`, and its snapshots' text by probe.
#[derive(Default)]
struct RowFiles {
    settings: Option<String>,
    assembly: BTreeMap<String, String>,
}

impl Review {
    pub fn since(base: &str, checkout: &Checkout, results: &Results) -> Result<Self> {
        let commit = Commit::resolve(&checkout.root, base)?;
        let before = row_files(commit.files("targets")?, |path| commit.read(path))?;
        let read = |path: &str| files::read_text(&checkout.root.join(path), TEXT_LIMIT);
        let today = row_files(files::list(&checkout.root, "targets")?, read)?;

        let checker_edits = commit.edited_since(&CHECKER)?;
        let mut review = Self { base: base.to_owned(), checker_edits, ..Self::default() };
        review.new_rows = today.keys().filter(|row| !before.contains_key(*row)).cloned().collect();
        for (name, old) in &before {
            let result = results.rows.iter().find(|row| row.name == *name);
            match today.get(name) {
                Some(new) => review.compare(name, old, new, result),
                None => review.loosen(name, "the row is removed".to_owned()),
            }
        }
        review.group_rows();
        Ok(review)
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
            && self.loosened.is_empty()
            && self.checker_edits.is_empty()
            && self.new_rows.is_empty()
    }

    fn loosen(&mut self, row: &str, how: String) {
        self.loosened.entry(how).or_default().push(row.to_owned());
    }

    fn compare(&mut self, row: &str, old: &RowFiles, new: &RowFiles, result: Option<&RowResult>) {
        let [old_settings, new_settings] = [old, new].map(|files| files.settings.as_deref());
        for how in row_file::loosenings(old_settings.unwrap_or(""), new_settings.unwrap_or("")) {
            self.loosen(row, how);
        }
        // What was built, if that is known: the snapshots may not be blessed yet.
        let built = result.map(|result| &result.assembly).filter(|built| !built.is_empty());
        let model = result.and_then(|result| result.stage(Stage::Model));
        for (probe, before) in &old.assembly {
            let Some(after) = built.unwrap_or(&new.assembly).get(probe) else {
                self.loosen(row, format!("the probe {probe} is removed"));
                continue;
            };
            let decoder = result.and_then(|result| result.instruction_set);
            let Some(difference) = assembly::difference(before, after, decoder) else { continue };
            let diff = snapshot::diff(&format!("{row} {probe}"), before, after);
            let is_same =
                |change: &&mut Change| change.rows == [row] && change.what == difference.what;
            match self.changes.iter_mut().find(is_same) {
                Some(change) => {
                    change.probes.push(probe.clone());
                    change.diff += &diff;
                }
                None => self.changes.push(Change {
                    what: difference.what,
                    is_ordering: difference.is_ordering,
                    probes: vec![probe.clone()],
                    rows: vec![row.to_owned()],
                    model: model.map_or("not run", |stage| stage.label()),
                    diff,
                }),
            }
        }
    }

    fn group_rows(&mut self) {
        for change in std::mem::take(&mut self.changes) {
            let is_same = |other: &&mut Change| {
                (&other.what, &other.probes, other.model)
                    == (&change.what, &change.probes, change.model)
            };
            match self.changes.iter_mut().find(is_same) {
                Some(group) => {
                    group.rows.extend(change.rows);
                    group.diff += &change.diff;
                }
                None => self.changes.push(change),
            }
        }
        self.changes.sort_by_key(|change| !change.is_ordering);
    }
}

/// By row, from the paths under `targets/`.
fn row_files(
    paths: Vec<String>,
    read: impl Fn(&str) -> Result<String>,
) -> Result<BTreeMap<String, RowFiles>> {
    let mut rows = BTreeMap::<_, RowFiles>::new();
    for path in &paths {
        let ["targets", row, file] = path.split('/').collect::<Vec<_>>()[..] else { continue };
        let files = rows.entry(row.to_owned()).or_default();
        if file == "target.toml" {
            files.settings = Some(read(path)?);
        } else if Path::new(file).extension() == Some("snap".as_ref()) {
            files.assembly.extend(snapshot::by_probe(&read(path)?));
        }
    }
    rows.retain(|_, files| files.settings.is_some());
    Ok(rows)
}
