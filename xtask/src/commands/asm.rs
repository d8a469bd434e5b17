use anyhow::{Result, bail};
use asm_check::probes;
use asm_check::text::did_you_mean;

use crate::engine::Builder;
use crate::results::Verdict;
use crate::setup::Needs;
use crate::workshop::{BuildOptions, Workshop};

#[derive(clap::Args)]
pub struct Args {
    row: String,
    /// Such as tas, unlock or wait_loop [default: all]
    probe: Option<String>,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let wanted = self.probe.as_deref().map(|name| name.trim_start_matches(probes::PREFIX));
        let names: Vec<_> =
            probes::names().filter(|name| wanted.is_none_or(|w| w == *name)).collect();
        if let (Some(wanted), []) = (wanted, &*names) {
            let all = probes::names().collect::<Vec<_>>().join(", ");
            bail!(
                "there is no probe `{wanted}`, only {all}{}",
                did_you_mean(wanted, probes::names())
            );
        }
        let workshop = Workshop::open(&[self.row], &self.build, Needs::OBJDUMP)?;
        let builder = Builder::new(&workshop, &workshop.rows[0]);
        let assembly = match builder.assembly() {
            Ok(assembly) => assembly,
            Err(error) => return Ok(super::report_error(&builder.row.name, &error)),
        };
        let parts: Vec<_> =
            names.iter().map(|name| format!("{name}:\n{}", assembly[*name])).collect();
        super::print(&parts.join("\n"))?;
        Ok(Verdict::Passed)
    }
}
