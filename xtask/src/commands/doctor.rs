use std::collections::BTreeSet;

use anyhow::Result;
use lock_targets::Stage;

use crate::checkout::{self, Checkout};
use crate::engine::EngineChoice;
use crate::process::{Job, isolated};
use crate::render::terminal;
use crate::results::Verdict;
use crate::setup::{self, Consent, Needs, Toolchain, cross_tool, host_tools};
use crate::workshop::RowChoice;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: RowChoice,
    /// The engine whose needs to list
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineChoice,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let checkout = Checkout::find()?;
        let rows = checkout::select(checkout.rows()?, &self.rows.names)?;
        let toolchain = Toolchain::locate(&checkout)?;

        let mut programs = BTreeSet::from(["docker", "podman"].map(str::to_owned));
        for row in &rows {
            let (gnu_triple, qemu) = (&row.tools.gnu_triple, &row.tools.qemu);
            programs.extend([
                format!("{gnu_triple}-gcc"),
                format!("qemu-{qemu}"),
                host_tools::objdump(row),
            ]);
        }
        let mut lines = vec![
            vec!["rustc".to_owned(), format!("{} for {}", toolchain.version, toolchain.host)],
            vec!["cross".to_owned(), version(cross_tool::program()?)],
        ];
        lines.extend(programs.into_iter().map(|program| vec![program.clone(), version(program)]));
        super::print(&terminal::table(&lines))?;

        let (_, plan) = setup::survey(&toolchain, &rows, self.engine, Needs::of(&Stage::ALL))?;
        if plan.is_empty() {
            super::print("\nNothing is missing.\n")?;
        } else {
            super::print(&format!(
                "\n`cargo xtask matrix` would install:\n{}",
                plan.describe(Consent::Refused)
            ))?;
        }
        Ok(Verdict::Passed)
    }
}

fn version(program: impl AsRef<std::ffi::OsStr>) -> String {
    let mut command = isolated(program);
    // Away from any cargo project, which cross would try to prepare.
    command.current_dir("/").arg("--version");
    let answer = Job::new(command).run().map(|output| output.stdout).unwrap_or_default();
    answer.lines().next().unwrap_or("not installed").to_owned()
}
