use std::path::{Path, PathBuf};

use anyhow::Result;

use super::outputs::Outputs;
use crate::checkout::{self, Checkout};
use crate::render::annotations;
use crate::report::review::Review;
use crate::results::Verdict;
use crate::{files, report};

#[derive(clap::Args)]
pub struct Args {
    /// What --json wrote for matrix, and perhaps for mutate and bench
    #[arg(value_name = "FILE.json", required = true)]
    files: Vec<PathBuf>,
    /// A row that the files must hold; may be repeated [default: all]
    #[arg(long = "target", value_name = "ROW")]
    rows: Vec<String>,
    /// Open with what changed since this commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let is_output = |path: &&Path| !self.files.iter().any(|file| file == path);
        self.outputs.paths().filter(is_output).for_each(files::discard);
        let expected = checkout::select(checkout::rows_anywhere()?, &self.rows)?;
        let mut report = report::merge(&self.files, &expected);
        if let Some(base) = &self.base {
            match Checkout::find()
                .and_then(|checkout| Review::since(base, &checkout, &report.results))
            {
                Ok(review) => report.review = Some(review),
                Err(error) => report.could_not(&error),
            }
        }
        if annotations::are_read() {
            super::print(&annotations::render(&report))?;
        }
        self.outputs.deliver(&report, None)
    }
}
