//! `cargo xtask`: the matrix, and the commands around it.

mod cache;
mod checkout;
mod commands;
mod elf;
mod engine;
mod files;
mod mutation;
mod parallel;
mod process;
mod render;
mod report;
mod results;
mod setup;
mod stages;
mod workshop;

use std::env;
use std::process::ExitCode;

use clap::Parser;

use crate::results::Verdict;

/// Checks lock-core on every architecture, with no foreign hardware.
#[derive(Parser)]
#[command(name = "cargo xtask", version)]
#[command(
    after_help = "Exit status: 0, every check passed; 1, a check failed; 2, it could not check."
)]
enum Command {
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
    /// Measures contention; `bench --help` lists the experiments
    #[command(disable_help_flag = true)]
    Bench(commands::bench::Args),
    /// Builds the properties and the benchmark as static programs, for real hardware
    Bundle(commands::bundle::Args),
    /// Merges and renders the results of separate jobs
    Report(commands::report::Args),
    /// Removes the caches, private toolchains and images that the matrix made
    Clean(commands::clean::Args),
    /// Runs clippy on each row's backend, and on bare-metal and other systems' targets
    Lint(commands::lint::Args),
    /// Shows each tool, its version, and what would be installed
    Doctor(commands::doctor::Args),
}

/// The search copies many small vectors, across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|refusal| {
        if refusal.use_stderr() {
            results::discard_named_in(env::args_os().skip(1));
        }
        refusal.exit()
    });
    let verdict = match command {
        Command::Matrix(args) => args.run(),
        Command::Bless(args) => args.run(),
        Command::Targets(args) => args.run(),
        Command::Asm(args) => args.run(),
        Command::Litmus(args) => args.run(),
        Command::Mutate(args) => args.run(),
        Command::Audit(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Bundle(args) => args.run(),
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
