//! A project as it was at one commit. Paths are relative to the project's root.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use super::{Job, shell};
use crate::files;

/// The top of the work tree that holds `folder`, if one does.
pub fn work_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

/// `folder`, from the top of its work tree. Empty if it is in none.
pub fn from_the_top(folder: &Path) -> &Path {
    work_tree(folder).and_then(|top| folder.strip_prefix(top).ok()).unwrap_or(Path::new(""))
}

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

    /// Those under `folder`, each starting as that is spelled. A file lists itself.
    pub fn files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        if git(self.root, &["cat-file", "-t", &self.name(folder)]).is_ok_and(|it| it == "tree\n") {
            let list = git(
                self.root,
                &["ls-tree", "-rz", "--name-only", "--full-tree", &self.name(folder)],
            )?;
            return Ok(paths(&list).iter().map(|inner| folder.join(inner)).collect());
        }
        let list = git(self.root, &["ls-tree", &self.id, "--", &folder.to_string_lossy()])?;
        Ok(Vec::from_iter((!list.is_empty()).then(|| folder.to_owned())))
    }

    fn name(&self, path: &Path) -> String {
        format!(
            "{}:./{}",
            self.id,
            self.root.join(path).strip_prefix(self.root).unwrap_or(path).display()
        )
    }

    pub fn read(&self, path: &Path) -> Result<String> {
        let name = self.name(path);
        Ok(files::normalised(&git(self.root, &["cat-file", "blob", &name])?))
    }

    /// The files in `places` that differ now, committed or not, from the top of the work tree.
    pub fn edited_since(&self, places: &[String]) -> Result<Vec<String>> {
        let places = &Vec::from_iter(places.iter().map(String::as_str))[..];
        let changed =
            ["diff", "-z", "--name-only", "--no-renames", "--no-relative", &self.id, "--"];
        let untracked = ["ls-files", "-z", "--full-name", "--others", "--exclude-standard", "--"];
        let mut edited = paths(&git(self.root, &[&changed, places].concat())?);
        edited.extend(paths(&git(self.root, &[&untracked, places].concat())?));
        Ok(edited)
    }
}

fn git(root: &Path, arguments: &[&str]) -> Result<String> {
    Job::new(cmd!(shell(), "git {arguments...}")).in_folder(root).read()
}

fn paths(list: &str) -> Vec<String> {
    list.split_terminator('\0').map(str::to_owned).collect()
}
