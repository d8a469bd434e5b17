//! Where everything that the matrix makes is kept. All checkouts of a user share it.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub fn root() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let parent = variable("XDG_CACHE_HOME")
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder for the cache; set XDG_CACHE_HOME")?;
    Ok(std::path::absolute(parent.join("lock-matrix"))?)
}
