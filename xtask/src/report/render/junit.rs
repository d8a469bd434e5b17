use anyhow::Result;
use minijinja::context;

use crate::report::Report;

/// One suite per row, and one case per stage. Only a pending stage or a known failure counts as
/// skipped: any other that did not run is an error, or readers of JUnit would show it green.
pub fn render(report: &Report) -> Result<String> {
    let problems: Vec<_> = report.problems.iter().map(|problem| &problem.message).collect();
    let context = context! { rows => report.results.rows, problems };
    super::fill(&[("junit", include_str!("templates/junit.xml"))], context)
}
