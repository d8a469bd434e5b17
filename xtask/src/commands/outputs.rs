//! Where `matrix` and `report` send a report.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::report::Report;
use crate::report::render::{html, junit, markdown, terminal};
use crate::stages::results::Verdict;

#[derive(clap::Args)]
pub struct Outputs {
    /// Write the results as one HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the results as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Outputs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.html, &self.markdown, &self.junit].into_iter().filter_map(Option::as_deref)
    }

    /// A file that cannot be written does not stop the others, or hide a failure.
    pub fn deliver(&self, report: &Report, json: Option<&Path>) -> Result<Verdict> {
        super::print_inert(&terminal::render(report))?;
        let formats: [(_, &dyn Fn() -> Result<String>); 4] = [
            (json, &|| files::json(&report.results)),
            (self.html.as_deref(), &|| html::render(report)),
            (self.markdown.as_deref(), &|| Ok(markdown::render(report))),
            (self.junit.as_deref(), &|| junit::render(report)),
        ];
        let mut verdict = report.verdict();
        for (path, render) in formats {
            let Some(path) = path else { continue };
            match render().and_then(|text| files::write(path, text)) {
                Ok(()) => eprintln!("wrote {}", path.display()),
                Err(error) => {
                    eprintln!("error: {error:#}");
                    verdict = verdict.max(Verdict::Unchecked);
                }
            }
        }
        Ok(verdict)
    }
}
