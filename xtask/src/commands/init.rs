use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::options::BuildOptions;
use crate::files;
use crate::project::template::{self, GITIGNORE, Language};
use crate::project::{MANIFEST, Project, invocation};
use crate::stages::results::Verdict;
use crate::tools::git;

#[derive(clap::Args)]
pub struct Args {
    /// Write probes in Rust, and not in C [default: if there is a Cargo.toml here]
    #[arg(long)]
    rust: bool,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        let is_rust = self.rust || exists("Cargo.toml".as_ref());
        let language = if is_rust { Language::Rust } else { Language::C };
        let mut new = template::files(language, git::from_the_top(&env::current_dir()?));
        let paths = new.iter().map(|(path, _)| path.as_path()).chain([Path::new("snapshots")]);
        let present = Vec::from_iter(paths.filter(|it| exists(it)).map(Path::to_string_lossy));
        ensure!(
            present.is_empty(),
            "nothing was written, since these exist: {}",
            present.join(", ")
        );
        let (mut notices, (gitignore, ignored)) = (template::notices(language), GITIGNORE);
        if exists(gitignore.as_ref()) {
            notices.push(format!("Let git ignore {}.", ignored.trim().replace('\n', " and ")));
        } else {
            new.push((gitignore.into(), ignored.to_owned()));
        }
        for (path, text) in new {
            files::write(&path, text)?;
            super::print(&format!("wrote {}\n", path.display()))?;
        }

        let unblessed = format!("there are no snapshots yet; `{} bless` writes them", invocation());
        let project = Project::find(Some(MANIFEST.as_ref()))?;
        let verdict =
            super::bless::bless(project, self.build.setup()).context(unblessed.clone())?;
        notices.push(match verdict {
            Verdict::Passed => format!("Now run `{} matrix`.", invocation()),
            _ => unblessed,
        });
        super::print(&(notices.join("\n") + "\n"))?;
        Ok(verdict)
    }
}
