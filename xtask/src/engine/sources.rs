//! Mirrors the library's sources into the cache, where rows are built.
//!
//! A file is rewritten only when its content differs. So cargo, which goes by modification times,
//! rebuilds exactly when it must, even as one cache serves many checkouts; and no checkout's path
//! reaches the compiler.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::files;

pub fn mirror(checkout: &Path, mirror: &Path) -> Result<()> {
    let mut wanted = BTreeMap::from([(PathBuf::from("Cargo.toml"), library_workspace(checkout)?)]);
    for part in ["Cargo.lock", "Cross.toml", "lock-core"] {
        let entries = WalkDir::new(checkout.join(part)).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != "target") {
            let entry = entry?;
            if entry.file_type().is_file() {
                wanted.insert(
                    entry.path().strip_prefix(checkout)?.to_owned(),
                    fs::read(entry.path())?,
                );
            }
        }
    }
    for entry in WalkDir::new(mirror).into_iter().flatten() {
        if entry.file_type().is_file() && !wanted.contains_key(entry.path().strip_prefix(mirror)?) {
            fs::remove_file(entry.path())?;
        }
    }
    for (path, content) in wanted {
        if fs::read(mirror.join(&path)).ok().as_ref() != Some(&content) {
            files::write(&mirror.join(path), content)?;
        }
    }
    Ok(())
}

/// The root manifest, less the members that are tools.
fn library_workspace(checkout: &Path) -> Result<Vec<u8>> {
    let text = files::read_text(&checkout.join("Cargo.toml"), files::TEXT_LIMIT)?;
    let mut manifest: toml::Table = text.parse().context("Cargo.toml")?;
    let members = manifest.get_mut("workspace").and_then(|w| w.get_mut("members")?.as_array_mut());
    let members = members.context("Cargo.toml has no workspace members")?;
    members.retain(|member| member.as_str().is_some_and(|path| path.starts_with("lock-core")));
    if let Some(profiles) = manifest.get_mut("profile").and_then(toml::Value::as_table_mut) {
        profiles.remove("dev");
    }
    Ok(manifest.to_string().into_bytes())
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
        put_old(checkout, "Cargo.toml", "[workspace]\nmembers = ['lock-core', 'xtask']");
        for name in ["Cargo.lock", "Cross.toml", "lock-core/same", "lock-core/edited"] {
            put_old(checkout, name, "new");
        }
        put_old(copy, "lock-core/same", "new");
        put_old(copy, "lock-core/edited", "old");
        put_old(copy, "lock-core/removed", "old");

        mirror(checkout, copy).unwrap();
        let is_old = |name| {
            copy.join(name).metadata().unwrap().modified().unwrap() == SystemTime::UNIX_EPOCH
        };
        assert!(is_old("lock-core/same") && !is_old("lock-core/edited"));
        assert!(!copy.join("lock-core/removed").exists());
        assert!(!fs::read_to_string(copy.join("Cargo.toml")).unwrap().contains("xtask"));
    }
}
