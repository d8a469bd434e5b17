use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::options::ProjectChoice;
use crate::build::Workshop;
use crate::report::render::terminal;
use crate::stages::results::Verdict;
use crate::tools::{Consent, EngineChoice, Job, Needs, cross, host, shell};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectChoice,
    /// The engine whose needs to list
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineChoice,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let project = self.project.find()?;
        let toolchain = Workshop::toolchain_of(&project)?;
        let mut lines = Vec::new();
        if let Some(toolchain) = &toolchain {
            lines.push(vec![
                "rustc".to_owned(),
                format!("{} for {}", toolchain.version, toolchain.host),
            ]);
            lines.push(vec!["cross".to_owned(), version(&cross::program()?)]);
        }
        let mut programs = BTreeSet::from(["docker", "podman"].map(str::to_owned));
        for row in project.targets.iter().map(|target| &target.row) {
            let emulator = format!("qemu-{}", row.tools.qemu);
            programs.extend([host::gnu_tool(row, "gcc"), emulator, host::objdump(row)]);
        }
        lines.extend(
            programs.iter().map(|program| vec![program.clone(), version(program.as_ref())]),
        );
        super::print(&terminal::table(&lines))?;

        let needs =
            Needs::of(&Vec::from_iter(project.targets.iter().flat_map(|it| project.stages(it))));
        let (_, plan) =
            Workshop::demand(&project, toolchain.as_ref(), self.engine, needs).survey()?;
        if plan.is_empty() {
            super::print("\nNothing is missing.\n")?;
        } else {
            let (matrix, list) = (project.command("matrix"), plan.describe(Consent::Refused));
            super::print(&format!("\n`{matrix}` would install:\n{list}"))?;
        }
        Ok(Verdict::Passed)
    }
}

fn version(program: &Path) -> String {
    // Away from any cargo project, which cross would try to prepare.
    let job = Job::new(cmd!(shell(), "{program} --version")).in_folder(Path::new("/"));
    let answer = job.run().map(|output| output.stdout).unwrap_or_default();
    answer.lines().next().unwrap_or("not installed").to_owned()
}
