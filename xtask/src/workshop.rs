//! What the commands that build rows have in common: options, set-up, and the loop over rows.

use std::fs::File;
use std::num::NonZero;

use anyhow::Result;
use lock_targets::Row;

use crate::checkout::{self, Checkout};
use crate::engine::{Builder, Engine, EngineChoice};
use crate::parallel;
use crate::setup::{self, Consent, Needs, Toolchain};

#[derive(clap::Args)]
pub struct BuildOptions {
    /// `auto` is `cross` if Docker or Podman answers, and `host` otherwise
    #[arg(long, value_enum, default_value = "auto")]
    pub engine: EngineChoice,
    /// Report what is missing instead of installing it
    #[arg(long)]
    pub no_install: bool,
    /// How many rows to work on at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
}

#[derive(clap::Args)]
pub struct RowChoice {
    /// A row to work on; may be repeated [default: all]
    #[arg(long = "target", value_name = "ROW")]
    pub names: Vec<String>,
}

/// Rows, with everything installed that they need.
pub struct Workshop {
    pub checkout: Checkout,
    pub rows: Vec<Row>,
    pub toolchain: Toolchain,
    pub engine: Engine,
    pub jobs: NonZero<usize>,
    _claim: File,
}

impl Workshop {
    pub fn open(names: &[String], options: &BuildOptions, needs: Needs) -> Result<Self> {
        let checkout = Checkout::find()?;
        let rows = checkout::select(checkout.rows()?, names)?;
        Self::for_rows(checkout, rows, options, needs)
    }

    pub fn for_rows(
        checkout: Checkout,
        rows: Vec<Row>,
        options: &BuildOptions,
        needs: Needs,
    ) -> Result<Self> {
        let toolchain = Toolchain::locate(&checkout)?;
        let consent = Consent::unless(options.no_install);
        let (engine, _claim) =
            setup::prepare(&checkout, &toolchain, &rows, options.engine, needs, consent)?;
        let jobs = options.jobs.unwrap_or_else(parallel::cores);
        Ok(Self { checkout, rows, toolchain, engine, jobs, _claim })
    }

    /// Runs `work` on every row, in parallel. The results are in the rows' order.
    pub fn each_row<R: Send>(&self, work: impl Fn(&Builder) -> R + Sync) -> Vec<R> {
        // Rows of one triple are kept apart, or they would wait for the builds that they share.
        let mut order: Vec<_> = self.rows.iter().enumerate().collect();
        order.sort_by_key(|(index, row)| {
            self.rows[..*index].iter().filter(|r| r.triple == row.triple).count()
        });
        let mut results = parallel::map(&order, self.jobs, |&(index, row)| {
            (index, work(&Builder::new(self, row)))
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
