use anyhow::Result;

use super::options::{BuildOptions, ProjectChoice};
use crate::build::{Build, Setup, Workshop};
use crate::project::Project;
use crate::stages::results::Verdict;
use crate::stages::{Examination, snapshot};
use crate::tools::Needs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectChoice,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        bless(self.project.find()?, self.build.setup())
    }
}

pub fn bless(project: Project, setup: Setup) -> Result<Verdict> {
    super::on_each_row(&Workshop::open(project, setup, Needs::OBJDUMP)?, |build: &Build| {
        let touched = snapshot::bless(&Examination::new(build))?;
        let what = if touched.is_empty() { "unchanged".to_owned() } else { touched.join(", ") };
        super::print(&format!("{}: {what}\n", build.row.name))?;
        Ok(Verdict::Passed)
    })
}
