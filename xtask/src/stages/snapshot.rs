//! Compares a row's machine code with its insta snapshots.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use asm_check::listing::Listing;
use similar::{DiffTag, TextDiff};

use super::snapshot_text::{Folder, by_function, render};
use super::{Examination, Outcome};
use crate::build::Build;
use crate::files::{self, TEXT_LIMIT};
use crate::project::Place;

/// Snapshot text by file name, without the extension.
type Snapshots = BTreeMap<String, String>;

/// One row's snapshots on disk.
struct Store {
    root: PathBuf,
    /// From there.
    folder: PathBuf,
    /// These two go into each file's header.
    manifest: PathBuf,
    compiler: String,
    /// What to type to accept a change.
    bless: String,
}

struct Stored {
    text: String,
    compiler: Option<String>,
}

pub fn check(examination: &Examination) -> Result<Outcome> {
    let (fresh, store) = (fresh(examination)?, Store::of(examination.build));
    let outcome = store.compare(&fresh)?;
    let source = if outcome.passed { None } else { first_changed_line(examination, &store) };
    Ok(Outcome { place: source.or(outcome.place), ..outcome })
}

/// Makes the row's snapshots equal its code, and returns the names of those that it touched. It
/// builds afresh: a `.snap.new` may be left from code that has changed since.
pub fn bless(examination: &Examination) -> Result<Vec<String>> {
    let fresh = fresh(examination)?;
    Store::of(examination.build).bless(&fresh)
}

fn fresh(examination: &Examination) -> Result<Snapshots> {
    let is_folded = examination.build.project.probes.as_ref().is_some_and(|probes| probes.fold);
    let (mut folder, mut files) = (Folder::default(), Snapshots::new());
    for (name, functions) in &examination.assembly()?.groups {
        let listings = functions.iter().map(|it| &it.listing);
        files.insert(
            name.clone(),
            if is_folded { folder.render(listings) } else { render(listings) },
        );
    }
    Ok(files)
}

pub fn diff(name: &str, old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new)
        .unified_diff()
        .context_radius(8)
        .header(name, "today")
        .to_string()
}

/// Where the first instruction that differs came from.
fn first_changed_line(examination: &Examination, store: &Store) -> Option<Place> {
    let assembly = examination.assembly().ok()?;
    let files = assembly.groups.iter().filter_map(|(name, _)| Some(store.read(name).ok()?.text));
    let stored = by_function(&Vec::from_iter(files));
    assembly.functions().find_map(|function| {
        let Listing { name, text, .. } = &function.listing;
        let steps = TextDiff::from_lines(stored.get(name)?, text).ops().to_vec();
        let index = steps.iter().find(|step| step.tag() != DiffTag::Equal)?.new_range().start;
        let source = function.listing.source_line(function.image, index)?;
        examination.build.project.source_place(&source)
    })
}

impl Store {
    fn of(build @ Build { project, target, row, .. }: &Build) -> Self {
        Self {
            root: project.root.clone(),
            folder: project.snapshot_folder(target),
            manifest: project.manifest.clone(),
            compiler: build.compiler(),
            bless: format!("{} --target {}", project.command("bless"), row.name),
        }
    }

    /// Writes a `.snap.new` for each snapshot that differs, and never a `.snap`.
    fn compare(&self, fresh: &Snapshots) -> Result<Outcome> {
        let stored = self.names()?;
        let (mut faults, mut detail, mut place, mut hint) = (Vec::new(), String::new(), None, None);
        let mut report = |name: &str, fault: &str, old: &str, new: &str| {
            faults.push(format!("{name}.snap is {fault}"));
            detail += &diff(&self.path(name).display().to_string(), old, new);
            place = place
                .take()
                .or((!old.is_empty()).then(|| Place { file: self.path(name), line: 1 }));
        };
        for (name, text) in fresh {
            let proposal = self.root.join(self.path(name)).with_added_extension("new");
            match stored.contains(name).then(|| self.read(name)).transpose()? {
                Some(old) if old.text == *text => {
                    remove_if_present(&proposal)?;
                    continue;
                }
                Some(old) => {
                    report(name, "changed", &old.text, text);
                    hint = hint.or(old.compiler.filter(|old| *old != self.compiler));
                }
                None => report(name, "missing", "", text),
            }
            files::write(&proposal, self.with_header(text))?;
        }
        for name in stored.iter().filter(|name| !fresh.contains_key(*name)) {
            report(name, "orphaned", &self.read(name).map(|old| old.text).unwrap_or_default(), "");
        }
        if faults.is_empty() {
            return Ok(Outcome::pass(format!("{} snapshots match", fresh.len())));
        }
        detail.extend(
            hint.map(|old| format!("it was blessed with {old}, and this is {}\n", self.compiler)),
        );
        detail += &format!("if this is intended: {}", self.bless);
        Ok(Outcome { place, ..Outcome::fail(faults.join(", "), detail) })
    }

    fn bless(&self, fresh: &Snapshots) -> Result<Vec<String>> {
        let mut touched = Vec::new();
        for (name, text) in fresh {
            let path = self.root.join(self.path(name));
            if !self.read(name).is_ok_and(|old| old.text == *text) {
                files::write(&path, self.with_header(text))?;
                touched.push(format!("{name}.snap"));
            }
            remove_if_present(&path.with_added_extension("new"))?;
        }
        for name in self.names()?.iter().filter(|name| !fresh.contains_key(*name)) {
            fs::remove_file(self.root.join(self.path(name)))?;
            touched.push(format!("{name}.snap (removed)"));
        }
        Ok(touched)
    }

    /// From the project's root.
    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.snap"))
    }

    fn names(&self) -> Result<Vec<String>> {
        let paths = files::list(&self.root.join(&self.folder), Path::new(""))?;
        let mut names = Vec::from_iter(
            paths.iter().filter_map(|it| Some(it.to_str()?.strip_suffix(".snap")?.to_owned())),
        );
        names.sort();
        Ok(names)
    }

    /// Written here because insta's macros would obey `INSTA_UPDATE`, print, and panic.
    fn with_header(&self, text: &str) -> String {
        let [source, compiler] = [self.manifest.display().to_string(), self.compiler.clone()]
            .map(serde_json::Value::from);
        format!(
            "---\nsource: {source}\ndescription: {compiler}\nexpression: disassembly\n---\n{text}"
        )
    }

    fn read(&self, name: &str) -> Result<Stored> {
        let path = self.path(name);
        parse(&files::read_text(&self.root.join(&path), TEXT_LIMIT)?).map_err(|why| {
            anyhow!("{} is not a snapshot ({why}); `{}` rewrites it", path.display(), self.bless)
        })
    }
}

/// insta reads only from disk, and not past a byte-order mark.
fn parse(file: &str) -> Result<Stored> {
    let copy = tempfile::Builder::new().suffix(".snap").tempfile()?;
    fs::write(copy.path(), file)?;
    anyhow::ensure!(file.starts_with("---\n"), "it has no header");
    let snapshot = insta::Snapshot::from_file(copy.path()).map_err(|why| anyhow!("{why}"))?;
    let text = snapshot.as_text().ok_or_else(|| anyhow!("it is binary"))?;
    let compiler = snapshot.metadata().description().map(str::to_owned);
    Ok(Stored { text: format!("{}\n", text.to_string().trim_end()), compiler })
}

fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store(root: &Path) -> Store {
        let (folder, manifest, bless) = Default::default();
        Store { root: root.to_owned(), folder, manifest, compiler: "gcc 12".to_owned(), bless }
    }

    fn snapshots(name: &str, barrier: &str) -> Snapshots {
        [(name.to_owned(), format!("unlock:\n    {barrier}\n    blr\n"))].into()
    }

    #[test]
    fn missing_changed_and_orphaned_snapshots_fail_with_a_diff_until_blessed() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        for (fresh, summary, diff) in [
            (snapshots("a", "lwsync"), "a.snap is missing", "+    lwsync\n"),
            (snapshots("a", "eieio"), "a.snap is changed", "-    lwsync\n+    eieio\n"),
            (snapshots("b", "sync"), "b.snap is missing, a.snap is orphaned", "-    eieio\n"),
        ] {
            for _ in 0..2 {
                let outcome = store(folder).compare(&fresh).unwrap();
                assert_eq!((outcome.passed, &*outcome.summary), (false, summary));
                assert!(outcome.detail.contains(diff), "{}", outcome.detail);
            }
            assert_eq!(
                fs::read_dir(folder)
                    .unwrap()
                    .flatten()
                    .filter(|f| f.path().extension().unwrap() == "new")
                    .count(),
                1
            );
            store(folder).bless(&fresh).unwrap();
            assert!(store(folder).compare(&fresh).unwrap().passed);
            assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        }
    }

    #[test]
    fn line_endings_and_a_byte_order_mark_change_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let fresh = snapshots("a", "sync");
        let file = store(folder.path()).with_header(&fresh["a"]);
        for variant in
            [file.replace('\n', "\r\n"), format!("\u{feff}{file}"), file.trim().to_owned()]
        {
            fs::write(folder.path().join("a.snap"), variant).unwrap();
            assert!(store(folder.path()).compare(&fresh).unwrap().passed);
        }
    }

    #[test]
    fn another_compiler_is_named_only_beside_a_change() {
        let folder = tempfile::tempdir().unwrap();
        store(folder.path()).bless(&snapshots("a", "sync")).unwrap();
        let newer = Store { compiler: "gcc 14".to_owned(), ..store(folder.path()) };
        assert!(newer.compare(&snapshots("a", "sync")).unwrap().passed);
        let detail = newer.compare(&snapshots("a", "nop")).unwrap().detail;
        assert!(detail.contains("blessed with gcc 12, and this is gcc 14"), "{detail}");
    }

    #[test]
    fn a_damaged_snapshot_is_named() {
        let folder = tempfile::tempdir().unwrap();
        for damaged in ["", "---\nsource: x", "<<<<<<< HEAD\n"] {
            fs::write(folder.path().join("a.snap"), damaged).unwrap();
            let outcome = store(folder.path()).compare(&snapshots("a", "sync"));
            assert!(outcome.map_or_else(|why| why.to_string().contains("a.snap"), |o| !o.passed));
        }
    }
}
