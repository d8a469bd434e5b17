//! One module per command.

pub mod asm;
pub mod audit;
pub mod bench;
pub mod bless;
pub mod bundle;
pub mod clean;
pub mod costs;
pub mod doctor;
pub mod init;
pub mod lint;
pub mod litmus;
pub mod matrix;
pub mod mutate;
mod options;
mod outputs;
pub mod report;
pub mod targets;

use std::io::{self, Write};

use anyhow::Result;

use crate::build::{Build, Failure, Workshop};
use crate::report::render::{self, annotations};
use crate::stages::results::Verdict;

/// Writes to standard output. A reader that has left, such as `head`, is no error.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints what may hold a tool's output, so that neither a terminal nor a CI runner obeys it.
fn print_inert(text: &str) -> Result<()> {
    let text = render::printable(text);
    print(&if annotations::are_read() { annotations::inert(&text) } else { text })
}

fn on_each_row(
    workshop: &Workshop,
    work: impl Fn(&Build) -> Result<Verdict> + Sync,
) -> Result<Verdict> {
    let verdict =
        |build: &Build| work(build).unwrap_or_else(|error| report_error(&build.row.name, &error));
    Ok(Verdict::of_all(workshop.each_row(verdict)))
}

/// Reports a row's error, so that the other rows can go on.
fn report_error(row: &str, error: &anyhow::Error) -> Verdict {
    eprintln!("{}", render::printable(&format!("error: {row}: {error:#}")));
    if error.is::<Failure>() { Verdict::Failed } else { Verdict::Unchecked }
}
