use anyhow::Result;

use crate::engine::Builder;
use crate::results::Verdict;
use crate::setup::Needs;
use crate::stages::snapshot;
use crate::workshop::{BuildOptions, RowChoice, Workshop};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: RowChoice,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let workshop = Workshop::open(&self.rows.names, &self.build, Needs::OBJDUMP)?;
        Ok(Verdict::of_all(workshop.each_row(|builder| {
            bless(builder).unwrap_or_else(|error| super::report_error(&builder.row.name, &error))
        })))
    }
}

/// Builds afresh: a `.snap.new` may be left from code that has changed since.
fn bless(builder: &Builder) -> Result<Verdict> {
    let fresh = snapshot::render(builder.assembly()?);
    let touched = snapshot::bless(&builder.workshop.checkout.row_folder(builder.row), &fresh)?;
    let what = if touched.is_empty() { "unchanged".to_owned() } else { touched.join(", ") };
    super::print(&format!("{}: {what}\n", builder.row.name))?;
    Ok(Verdict::Passed)
}
