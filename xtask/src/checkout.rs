//! The lock-core checkout around the current folder, and its rows.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use asm_check::text::did_you_mean;
use lock_targets::Row;

use crate::files::{self, TEXT_LIMIT};

pub struct Checkout {
    pub root: PathBuf,
}

impl Checkout {
    pub fn find() -> Result<Self> {
        let here = env::current_dir()?;
        let is_root = |folder: &&Path| {
            folder.join("lock-core/Cargo.toml").is_file() && folder.join("targets").is_dir()
        };
        let root = here.ancestors().find(is_root).with_context(|| {
            format!("{} is not in a lock-core checkout; change to one", here.display())
        })?;
        Ok(Self { root: root.to_owned() })
    }

    /// For the page, bundles and other things that git ignores.
    pub fn output_folder(&self) -> PathBuf {
        self.root.join("target/lock-matrix")
    }

    pub fn row_folder(&self, row: &Row) -> PathBuf {
        self.root.join("targets").join(&*row.name)
    }

    /// Sorted by name.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for entry in fs::read_dir(self.root.join("targets"))? {
            let folder = entry?.path();
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            // Any other folder is a row, so one that lost its file is an error, not a row less.
            if folder.is_dir() && !["src", "tests"].contains(&&*name) && !name.starts_with('.') {
                let text = files::read_text(&folder.join("target.toml"), TEXT_LIMIT)?;
                rows.push(Row::parse(&name, &text)?);
            }
        }
        ensure!(!rows.is_empty(), "there is no row in targets/");
        rows.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(rows)
    }

    /// The compiler version that the snapshots belong to.
    pub fn pinned_rust(&self) -> Result<String> {
        let text = files::read_text(&self.root.join("rust-toolchain.toml"), TEXT_LIMIT)?;
        let file: toml::Table = text.parse().context("rust-toolchain.toml")?;
        let channel = file.get("toolchain").and_then(|table| table.get("channel")?.as_str());
        Ok(channel.context("rust-toolchain.toml names no channel")?.to_owned())
    }
}

/// The checkout's rows, or outside one the built-in rows.
pub fn rows_anywhere() -> Result<Vec<Row>> {
    match Checkout::find() {
        Ok(checkout) => checkout.rows(),
        Err(_) => Ok(lock_targets::built_in()?),
    }
}

/// The rows with these names; with no names, all.
pub fn select(mut rows: Vec<Row>, names: &[String]) -> Result<Vec<Row>> {
    if let Some(name) = names.iter().find(|name| rows.iter().all(|row| *row.name != **name)) {
        let suggestion = did_you_mean(name, rows.iter().map(|row| &*row.name));
        bail!("there is no row `{name}` (`cargo xtask targets` lists them){suggestion}");
    }
    rows.retain(|row| names.is_empty() || names.iter().any(|name| *row.name == **name));
    Ok(rows)
}
