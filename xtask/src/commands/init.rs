use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::options::BuildOptions;
use crate::files;
use crate::project::template::{self, GITIGNORE, Language};
use crate::project::{MANIFEST, Project, invocation};
use crate::stages::results::Verdict;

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
        let exists = |path: &str| Path::new(path).symlink_metadata().is_ok();
        let language = if self.rust || exists("Cargo.toml") { Language::Rust } else { Language::C };
        let mut new = template::files(language);
        let present = Vec::from_iter(
            new.iter().map(|(path, _)| *path).chain(["snapshots"]).filter(|it| exists(it)),
        );
        ensure!(
            present.is_empty(),
            "nothing was written, since these exist: {}",
            present.join(", ")
        );
        new.extend((!exists(GITIGNORE.0)).then(|| (GITIGNORE.0, GITIGNORE.1.to_owned())));
        for (path, text) in new {
            files::write(Path::new(path), text)?;
            super::print(&format!("wrote {path}\n"))?;
        }

        let program = invocation();
        let unblessed = format!("there are no snapshots yet; `{program} bless` writes them");
        let blessed =
            super::bless::bless(Project::find(Some(MANIFEST.as_ref()))?, self.build.setup());
        let verdict = blessed.context(unblessed.clone())?;
        let next = if verdict == Verdict::Passed {
            format!("Now run `{program} matrix`.")
        } else {
            unblessed
        };
        super::print(
            &template::notice()
                .into_iter()
                .chain([next])
                .map(|line| line + "\n")
                .collect::<String>(),
        )?;
        Ok(verdict)
    }
}
