//! `lock-matrix`, which lock-core runs as `cargo xtask`. Each layer uses only those below it:
//!
//! ```text
//! commands   parse arguments and dispatch
//! report     merges, compares and renders results
//! stages     turn one row's build into results
//! build      cargo, a C compiler, or a file that is already built
//! tools      find, install and run programs
//! project    the manifest and the rows
//! ```

mod build;
mod commands;
mod files;
mod parallel;
mod project;
mod report;
mod stages;
mod tools;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::stages::results::{self, Verdict};

/// Checks locks, atomics and fences on every architecture, with no foreign hardware.
#[derive(Parser)]
#[command(version)]
#[command(
    after_help = "Exit status: 0, every check passed; 1, a check failed; 2, it could not check."
)]
enum Command {
    /// Starts a project here: a manifest, probes, a test and a workflow
    Init(commands::init::Args),
    /// Sets up what is missing, and runs the stages on each row
    Matrix(commands::matrix::Args),
    /// Accepts today's assembly as the snapshots
    Bless(commands::bless::Args),
    /// Lists the rows
    Targets(commands::targets::Args),
    /// Prints a row's assembly
    Asm(commands::asm::Args),
    /// Runs litmus tests in herd7's format, or exports the rows' obligations as such tests
    Litmus(commands::litmus::Args),
    /// Weakens each barrier in turn, and says which are needed
    Mutate(commands::mutate::Args),
    /// Runs `rules` and `model` on anyone's compiled lock
    Audit(Box<commands::audit::Args>),
    /// Measures lock-core under contention; `bench --help` lists the experiments
    #[command(disable_help_flag = true)]
    Bench(commands::bench::Args),
    /// Builds lock-core's properties and benchmark as static programs, for real hardware
    Bundle(commands::bundle::Args),
    /// Lists the atomic instructions and barriers of lock-core's locks, beside std's
    Costs(commands::costs::Args),
    /// Merges and renders the results of separate jobs
    Report(commands::report::Args),
    /// Removes the caches, private toolchains and images that the matrix made
    Clean(commands::clean::Args),
    /// Runs clippy on lock-core for each row, and for bare metal and other systems
    Lint(commands::lint::Args),
    /// Shows each tool, its version, and what would be installed
    Doctor(commands::doctor::Args),
}

/// The search copies many small vectors, across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Command::command().bin_name(project::invocation()).try_get_matches();
    let command =
        arguments.and_then(|it| Command::from_arg_matches(&it)).unwrap_or_else(|refusal| {
            if refusal.use_stderr() {
                results::discard_named_in(env::args_os().skip(1));
            }
            refusal.exit()
        });
    if let Err(why) = env::current_dir() {
        eprintln!("error: cannot use the current folder: {why}");
        return Verdict::Unchecked.into();
    }
    let verdict = match command {
        Command::Init(args) => args.run(),
        Command::Matrix(args) => args.run(),
        Command::Bless(args) => args.run(),
        Command::Targets(args) => args.run(),
        Command::Asm(args) => args.run(),
        Command::Litmus(args) => args.run(),
        Command::Mutate(args) => args.run(),
        Command::Audit(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Bundle(args) => args.run(),
        Command::Costs(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Clean(args) => args.run(),
        Command::Lint(args) => args.run(),
        Command::Doctor(args) => args.run(),
    };
    verdict
        .unwrap_or_else(|error| {
            eprintln!("error: {error:#}");
            Verdict::Unchecked
        })
        .into()
}
