//! The checkout as it was at one commit. Paths are relative to the checkout's root.

use std::path::Path;

use anyhow::{Context, Result};

use crate::files;
use crate::process::{Job, isolated};

pub struct Commit<'a> {
    root: &'a Path,
    id: String,
}

impl<'a> Commit<'a> {
    pub fn resolve(root: &'a Path, name: &str) -> Result<Self> {
        let commit = format!("{name}^{{commit}}");
        let id = git(root, &["rev-parse", "--verify", "--end-of-options", &commit]);
        let id = id.with_context(|| format!("--base {name} is no commit here; `git fetch` it"))?;
        Ok(Self { root, id: id.trim().to_owned() })
    }

    pub fn files(&self, folder: &str) -> Result<Vec<String>> {
        Ok(paths(&git(self.root, &["ls-tree", "-rz", "--name-only", &self.id, "--", folder])?))
    }

    pub fn read(&self, path: &str) -> Result<String> {
        let text = git(self.root, &["cat-file", "blob", &format!("{}:./{path}", self.id)])?;
        Ok(files::normalised(&text))
    }

    /// The files in `places` that differ now, committed or not.
    pub fn edited_since(&self, places: &[&str]) -> Result<Vec<String>> {
        let changed = ["diff", "-z", "--name-only", "--no-renames", "--relative", &self.id, "--"];
        let untracked = ["ls-files", "-z", "--others", "--exclude-standard", "--"];
        let mut edited = paths(&git(self.root, &[&changed, places].concat())?);
        edited.extend(paths(&git(self.root, &[&untracked, places].concat())?));
        Ok(edited)
    }
}

fn git(root: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = isolated("git");
    git.current_dir(root).args(arguments);
    Job::new(git).read()
}

fn paths(list: &str) -> Vec<String> {
    list.split_terminator('\0').map(str::to_owned).collect()
}
