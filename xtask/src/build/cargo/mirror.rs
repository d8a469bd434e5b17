//! Mirrors a workspace into the cache, where rows are built.
//!
//! A file is rewritten only when its content differs. So cargo, which goes by modification times,
//! rebuilds exactly when it must, even as one cache serves many checkouts; and no checkout's path
//! reaches the compiler.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::files::{self, TEXT_LIMIT};
use crate::tools::{TOOLCHAIN_FILES, cache};

/// For a workspace that does not define them. With LTO, a library holds no machine code.
const PROFILES: [(&str, &str); 3] = [
    (
        "matrix",
        "inherits = 'release'\ncodegen-units = 1\ndebug = 'line-tables-only'\n\
         split-debuginfo = 'off'\nincremental = false\nlto = 'off'\nstrip = false",
    ),
    ("matrix-test", "inherits = 'matrix'\ncodegen-units = 16\ndebug = false"),
    (
        "matrix-debug",
        "inherits = 'matrix'\nopt-level = 0\ndebug-assertions = true\noverflow-checks = true",
    ),
];

pub struct Sources {
    /// The folder that holds them all, and that the mirror stands for.
    pub top: PathBuf,
    /// From there.
    paths: BTreeSet<PathBuf>,
    /// The workspace's own manifest, and what its copy holds.
    manifest: (PathBuf, String),
}

impl Sources {
    /// The files of the workspace at `root`, and of its `neighbours`.
    pub fn list(root: &Path, neighbours: &BTreeSet<PathBuf>) -> Result<Self> {
        let holds_all = |it: &&Path| neighbours.iter().all(|other| other.starts_with(it));
        let top = root.ancestors().find(holds_all).unwrap_or(root);
        let (mut paths, cache) = (BTreeSet::new(), cache::root()?);
        for tree in neighbours.iter().map(PathBuf::as_path).chain([root]) {
            let entries = WalkDir::new(tree).follow_links(true).into_iter();
            let entries =
                entries.filter_entry(|it| it.depth() == 0 || it.path() != cache && is_source(it));
            // The build names a broken link or a locked folder, if it needs one.
            for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
                paths.insert(entry.path().strip_prefix(top)?.to_owned());
            }
        }
        let path = root.join("Cargo.toml");
        let manifest = (
            path.strip_prefix(top)?.to_owned(),
            with_profiles(&files::read_text(&path, TEXT_LIMIT)?)?,
        );
        Ok(Self { top: top.to_owned(), paths, manifest })
    }

    pub fn mirror(&self, mirror: &Path) -> Result<()> {
        for entry in WalkDir::new(mirror).min_depth(1).contents_first(true).into_iter().flatten() {
            if entry.file_type().is_dir() {
                // Only an empty one goes. `members = ["*"]` would take it for a package.
                let _ = fs::remove_dir(entry.path());
            } else if !self.paths.contains(entry.path().strip_prefix(mirror)?) {
                fs::remove_file(entry.path())?;
            }
        }
        for path in &self.paths {
            let (original, copy) = (self.top.join(path), mirror.join(path));
            let content = match fs::read(&original) {
                _ if *path == self.manifest.0 => self.manifest.1.clone().into_bytes(),
                // Such as an editor's, which has gone since.
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    files::discard(&copy);
                    continue;
                }
                other => other.with_context(|| format!("cannot read {}", original.display()))?,
            };
            if fs::read(&copy).ok().as_ref() != Some(&content) {
                files::write(&copy, content)?;
                fs::set_permissions(&copy, original.metadata()?.permissions())?;
            }
        }
        Ok(())
    }
}

/// The matrix chooses the toolchain and the image itself.
fn is_source(entry: &DirEntry) -> bool {
    let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
    let is_output = name == "target"
        && !path.join("mod.rs").exists()
        && !path.ancestors().any(|it| it.ends_with("src"));
    !(is_output
        || path.join("CACHEDIR.TAG").exists()
        || [".git", "Cross.toml"].iter().chain(&TOOLCHAIN_FILES).any(|it| name == *it)
        || name.ends_with(".snap.new"))
}

fn with_profiles(manifest: &str) -> Result<String> {
    let mut table: toml::Table = manifest.parse().context("Cargo.toml")?;
    let profiles = table.entry("profile").or_insert(toml::Table::new().into());
    let profiles = profiles.as_table_mut().context("`profile` in Cargo.toml is not a table")?;
    for (name, settings) in PROFILES {
        profiles.entry(name).or_insert(settings.parse::<toml::Table>()?.into());
    }
    Ok(table.to_string())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn the_mirror_follows_content_and_not_times() {
        let (checkout, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (checkout, copy) = (checkout.path(), copy.path());
        let put_old = |root: &Path, name: &str, text: &str| {
            files::write(&root.join(name), text).unwrap();
            let file = fs::File::options().write(true).open(root.join(name)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        };
        put_old(checkout, "a/Cargo.toml", "[profile.matrix]\nopt-level = 1");
        for name in
            ["a/same", "a/edited", "a/target/out", "a/src/target/x.rs", "b/lib.rs", "c/other"]
        {
            put_old(checkout, name, "new");
        }
        put_old(copy, "a/same", "new");
        put_old(copy, "a/edited", "old");
        put_old(copy, "a/removed/file", "old");

        let sources = Sources::list(&checkout.join("a"), &[checkout.join("b")].into()).unwrap();
        sources.mirror(copy).unwrap();
        let is_old = |name| {
            copy.join(name).metadata().unwrap().modified().unwrap() == SystemTime::UNIX_EPOCH
        };
        assert!(is_old("a/same") && !is_old("a/edited"));
        let present = ["a/removed", "a/target", "c", "a/src/target/x.rs", "b/lib.rs"];
        assert_eq!(present.map(|name| copy.join(name).exists()), [false, false, false, true, true]);
        let manifest = fs::read_to_string(copy.join("a/Cargo.toml")).unwrap();
        assert!(manifest.contains("[profile.matrix]\nopt-level = 1\n\n[profile.matrix-debug]"));
    }
}
