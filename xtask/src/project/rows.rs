//! Where rows come from: a project's own files, or those that are built in.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use asm_check::text::did_you_mean;
use lock_targets::RowFile;

use super::{invocation, nearest_manifest};
use crate::files::{self, TEXT_LIMIT};

pub const FILE_NAME: &str = "target.toml";

/// Sorted by name.
pub fn built_in() -> Result<Vec<RowFile>> {
    let parse = |(name, text): &(&str, &str)| Ok(RowFile::parse(name, text)?);
    lock_targets::BUILT_IN.iter().map(parse).collect()
}

/// Those in `folder` of the project at `root`, sorted by name.
pub fn in_folder(root: &Path, folder: &Path) -> Result<Vec<RowFile>> {
    let (mut rows, shown) = (Vec::new(), folder.display());
    for entry in fs::read_dir(root.join(folder)).with_context(|| format!("cannot read {shown}"))? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Any other folder is a row, so one that lost its file is an error, not a row less.
        if path.is_dir() && !["src", "tests"].contains(&&*name) && !name.starts_with('.') {
            let row = RowFile::parse(&name, &files::read_text(&path.join(FILE_NAME), TEXT_LIMIT)?);
            rows.push(row.map_err(|why| anyhow!("{shown}/{name}/{FILE_NAME}:{why}"))?);
        }
    }
    ensure!(!rows.is_empty(), "there is no row in {shown}");
    rows.sort_by(|a, b| a.row.name.cmp(&b.row.name));
    Ok(rows)
}

/// Those of the nearest project, if it keeps its own. Nothing else in its manifest matters here.
pub fn anywhere() -> Result<Vec<RowFile>> {
    let own = |manifest: &Path| {
        let table: toml::Table = files::read_text(manifest, TEXT_LIMIT).ok()?.parse().ok()?;
        Some(in_folder(manifest.parent()?, Path::new(table.get("targets")?.as_str()?)))
    };
    nearest_manifest().and_then(|manifest| own(&manifest)).unwrap_or_else(built_in)
}

/// Why `name` is not that of a row, if it is not.
pub fn objection(name: &str, rows: &[RowFile]) -> Option<String> {
    let names = || rows.iter().map(|file| &*file.row.name);
    names().all(|known| known != name).then(|| {
        let nearest = did_you_mean(name, names());
        format!("there is no row `{name}` (`{} targets` lists them){nearest}", invocation())
    })
}

/// The rows with these names; with no names, all.
pub fn select(mut rows: Vec<RowFile>, names: &[String]) -> Result<Vec<RowFile>> {
    if let Some(why) = names.iter().find_map(|name| objection(name, &rows)) {
        bail!(why);
    }
    rows.retain(|file| names.is_empty() || names.iter().any(|name| *file.row.name == **name));
    Ok(rows)
}
