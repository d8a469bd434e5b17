//! From what a compiler calls a source file to what the project does.

use std::path::{Path, PathBuf};

use crate::project::{Place, Project};
use crate::tools::git;

pub struct Names {
    root: PathBuf,
    /// Where the compiler ran, among the user's files.
    folder: PathBuf,
    /// Each folder that stood in for one of the user's, and that one.
    copies: Vec<(PathBuf, PathBuf)>,
}

impl Names {
    pub fn new(project: &Project) -> Self {
        Self::through(project, &project.root, Vec::new())
    }

    pub fn through(project: &Project, folder: &Path, copies: Vec<(PathBuf, PathBuf)>) -> Self {
        Self { root: project.root.clone(), folder: folder.to_owned(), copies }
    }

    /// From the project's root, if it is in the project or in its repository.
    pub fn of(&self, path: &Path) -> PathBuf {
        let original =
            |(copy, own): &(PathBuf, PathBuf)| Some(own.join(path.strip_prefix(copy).ok()?));
        let path = self.copies.iter().find_map(original).unwrap_or_else(|| self.folder.join(path));
        let path = path.canonicalize().unwrap_or(path);
        let is_near = path.starts_with(git::work_tree(&self.root).unwrap_or(&self.root));
        pathdiff::diff_paths(&path, &self.root).filter(|_| is_near).unwrap_or(path)
    }

    /// The first `file:line` in `text` that is the project's.
    pub fn first_in(&self, text: &str) -> Option<Place> {
        text.split_whitespace().find_map(|word| {
            let mut parts = word.split(':');
            let (file, line) = (parts.next()?, parts.next()?.parse().ok()?);
            let file = self.of(Path::new(file));
            (file.is_relative() && self.root.join(&file).is_file()).then_some(Place { file, line })
        })
    }
}
