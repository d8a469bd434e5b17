//! Where everything that the matrix makes is kept. All projects of a user share it.

use std::env;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};

pub fn root() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let parent = variable("XDG_CACHE_HOME")
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder for the cache; set XDG_CACHE_HOME")?;
    Ok(std::path::absolute(parent.join("lock-matrix"))?)
}

/// A folder in it, which then exists.
pub fn folder(name: &str) -> Result<PathBuf> {
    let path = root()?.join(name);
    fs::create_dir_all(&path).with_context(|| format!("cannot create {}", path.display()))?;
    Ok(path)
}

fn use_lock() -> Result<File> {
    let root = root()?;
    let created = fs::create_dir_all(&root).and_then(|()| File::create(root.join("use.lock")));
    created.with_context(|| format!("cannot use {}; set XDG_CACHE_HOME", root.display()))
}

/// Keeps `clean` away while the file is open.
pub fn claim() -> Result<File> {
    let file = use_lock()?;
    file.lock_shared()?;
    Ok(file)
}

/// Keeps every other run away while the file is open.
pub fn claim_alone() -> Result<File> {
    let file = use_lock()?;
    file.try_lock().context("another run is using the cache; try again when it has ended")?;
    Ok(file)
}
