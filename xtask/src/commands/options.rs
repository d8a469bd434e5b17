//! The options that the commands which build rows have in common.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;

use crate::build::Setup;
use crate::parallel;
use crate::project::Project;
use crate::tools::{Consent, EngineChoice};

#[derive(clap::Args)]
pub struct BuildOptions {
    /// `auto` is `cross` if Docker or Podman answers, and `host` otherwise
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineChoice,
    /// Report what is missing instead of installing it
    #[arg(long)]
    no_install: bool,
    /// How many rows to work on at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

#[derive(clap::Args)]
pub struct ManifestChoice {
    /// The project's manifest [default: the nearest lock-matrix.toml]
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct RowChoice {
    /// A row to work on; may be repeated [default: all]
    #[arg(long = "target", value_name = "ROW")]
    pub names: Vec<String>,
}

#[derive(clap::Args)]
pub struct ProjectChoice {
    #[command(flatten)]
    pub manifest: ManifestChoice,
    #[command(flatten)]
    pub rows: RowChoice,
}

impl BuildOptions {
    pub fn setup(&self) -> Setup {
        let jobs = self.jobs.unwrap_or_else(parallel::cores);
        Setup { engine: self.engine, consent: Consent::unless(self.no_install), jobs }
    }
}

impl ManifestChoice {
    pub fn find(&self) -> Result<Project> {
        Project::find(self.manifest.as_deref())
    }

    /// For a command that also works outside any project.
    pub fn find_if_any(&self) -> Result<Option<Project>> {
        let exists = self.manifest.is_some() || crate::project::nearest_manifest().is_some();
        exists.then(|| self.find()).transpose()
    }
}

impl ProjectChoice {
    pub fn find(&self) -> Result<Project> {
        self.manifest.find()?.on_rows(&self.rows.names)
    }
}
