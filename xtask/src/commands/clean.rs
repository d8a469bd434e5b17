use anyhow::Result;

use crate::files;
use crate::project::Project;
use crate::stages::results::Verdict;
use crate::tools::{ContainerEngine, cache, image};

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let _alone = cache::claim_alone()?;
        let mut removed = Vec::new();
        match ContainerEngine::detect() {
            Ok(containers) => removed.extend(image::remove_all(&containers)?),
            Err(why) => eprintln!("no images are removed: {why}"),
        }
        let outputs = Project::find(None).map(|project| project.output_folder());
        for folder in outputs.into_iter().chain([cache::root()?]).filter(|folder| folder.exists()) {
            files::remove_folder(&folder)?;
            removed.push(folder.display().to_string());
        }
        super::print(&removed.iter().map(|what| format!("removed {what}\n")).collect::<String>())?;
        super::print("The system's packages stay installed.\n")?;
        Ok(Verdict::Passed)
    }
}
