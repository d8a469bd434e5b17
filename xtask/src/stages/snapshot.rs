//! Compares a row's machine code with its insta snapshots, one file per group of probes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use asm_check::probes::{self, GROUPS};
use similar::TextDiff;

use super::Outcome;
use crate::engine::Builder;
use crate::files::{self, TEXT_LIMIT};

/// Snapshot text by file name, without the extension.
type Snapshots = BTreeMap<String, String>;

pub fn check(builder: &Builder) -> Result<Outcome> {
    let fresh = render(builder.assembly()?);
    compare(&builder.workshop.checkout.row_folder(builder.row), &builder.row.name, &fresh)
}

pub fn render(assembly: &BTreeMap<String, String>) -> Snapshots {
    let file = |group: &probes::Group| {
        let parts = group.probes.iter().map(|probe| format!("{probe}:\n{}", assembly[*probe]));
        (group.name.to_owned(), parts.collect::<Vec<_>>().join("\n"))
    };
    GROUPS.iter().map(file).collect()
}

/// The inverse of [`render`], for one file with its header.
pub fn by_probe(file: &str) -> BTreeMap<String, String> {
    let (mut probes, mut probe) = (BTreeMap::<_, String>::new(), None);
    for line in file.lines().filter(|line| !line.is_empty()) {
        match (line.strip_suffix(':').filter(|name| !name.contains(' ')), probe) {
            (Some(name), _) => probe = Some(name),
            (None, Some(name)) => probes.entry(name.to_owned()).or_default().extend([line, "\n"]),
            (None, None) => {}
        }
    }
    probes
}

pub fn diff(name: &str, old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new)
        .unified_diff()
        .context_radius(8)
        .header(name, "today")
        .to_string()
}

/// Writes a `.snap.new` for each snapshot that differs, and never a `.snap`.
fn compare(folder: &Path, row: &str, fresh: &Snapshots) -> Result<Outcome> {
    let stored = stored_files(folder)?;
    let (mut faults, mut detail) = (Vec::new(), String::new());
    let mut report = |name: &str, fault: &str, old: &str, new: &str| {
        faults.push(format!("{name}.snap is {fault}"));
        detail += &diff(&format!("targets/{row}/{name}.snap"), old, new);
    };
    for (name, text) in fresh {
        let proposal = folder.join(format!("{name}.snap.new"));
        match stored.get(name).map(|path| read(path)).transpose()? {
            Some(old) if old == *text => {
                remove_if_present(&proposal)?;
                continue;
            }
            Some(old) => report(name, "changed", &old, text),
            None => report(name, "missing", "", text),
        }
        files::write(&proposal, with_header(text))?;
    }
    for (name, path) in stored.iter().filter(|(name, _)| !fresh.contains_key(*name)) {
        report(name, "orphaned", &read(path).unwrap_or_default(), "");
    }
    if faults.is_empty() {
        return Ok(Outcome::pass(format!("{} snapshots match", fresh.len())));
    }
    detail += &format!("if this is intended: cargo xtask bless --target {row}");
    Ok(Outcome::fail(faults.join(", "), detail))
}

/// Makes the folder's snapshots equal `fresh`, and returns the names of those that it touched.
pub fn bless(folder: &Path, fresh: &Snapshots) -> Result<Vec<String>> {
    let mut touched = Vec::new();
    for (name, text) in fresh {
        let path = folder.join(format!("{name}.snap"));
        if read(&path).ok().as_ref() != Some(text) {
            files::write(&path, with_header(text))?;
            touched.push(format!("{name}.snap"));
        }
        remove_if_present(&path.with_added_extension("new"))?;
    }
    for (name, path) in stored_files(folder)? {
        if !fresh.contains_key(&name) {
            fs::remove_file(path)?;
            touched.push(format!("{name}.snap (removed)"));
        }
    }
    Ok(touched)
}

fn stored_files(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut stored = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        if let Some(name) = path.strip_prefix(folder)?.to_string_lossy().strip_suffix(".snap") {
            stored.insert(name.to_owned(), path.clone());
        }
    }
    Ok(stored)
}

/// Written here because insta's macros would obey `INSTA_UPDATE`, print, and panic.
fn with_header(text: &str) -> String {
    format!("---\nsource: lock-core/probes/src/lib.rs\nexpression: disassembly\n---\n{text}")
}

fn read(path: &Path) -> Result<String> {
    parse(&files::read_text(path, TEXT_LIMIT)?).map_err(|why| {
        anyhow!("{} is not a snapshot ({why}); `cargo xtask bless` rewrites it", path.display())
    })
}

/// The body of a snapshot file. insta reads only from disk, and not past a byte-order mark.
fn parse(file: &str) -> Result<String> {
    let copy = tempfile::Builder::new().suffix(".snap").tempfile()?;
    fs::write(copy.path(), file)?;
    anyhow::ensure!(file.starts_with("---\n"), "it has no header");
    let snapshot = insta::Snapshot::from_file(copy.path()).map_err(|why| anyhow!("{why}"))?;
    let text = snapshot.as_text().ok_or_else(|| anyhow!("it is binary"))?;
    Ok(format!("{}\n", text.to_string().trim_end()))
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
                let outcome = compare(folder, "row", &fresh).unwrap();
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
            bless(folder, &fresh).unwrap();
            assert!(compare(folder, "row", &fresh).unwrap().passed);
            assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        }
    }

    #[test]
    fn line_endings_and_a_byte_order_mark_change_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let fresh = snapshots("a", "sync");
        let file = with_header(&fresh["a"]);
        for variant in
            [file.replace('\n', "\r\n"), format!("\u{feff}{file}"), file.trim().to_owned()]
        {
            fs::write(folder.path().join("a.snap"), variant).unwrap();
            assert!(compare(folder.path(), "row", &fresh).unwrap().passed);
        }
    }

    #[test]
    fn a_damaged_snapshot_is_named() {
        let folder = tempfile::tempdir().unwrap();
        for damaged in ["", "---\nsource: x", "<<<<<<< HEAD\n"] {
            fs::write(folder.path().join("a.snap"), damaged).unwrap();
            let outcome = compare(folder.path(), "row", &snapshots("a", "sync"));
            assert!(outcome.map_or_else(|why| why.to_string().contains("a.snap"), |o| !o.passed));
        }
    }
}
