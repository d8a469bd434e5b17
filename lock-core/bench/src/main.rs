//! The contention benchmark. `docs/performance.md` gives the method.

mod contend;
mod experiments;
mod locks;
mod long_holds;
mod machine;
mod programs;
mod render;
mod results;
mod ring;
mod sample;
mod sweep;
mod workloads;

use std::fs;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::experiments::{Experiment, Name};
use crate::machine::Machine;
use crate::results::{Run, SCHEMA};
use crate::sample::LostUpdate;
use crate::sweep::Sweep;

/// Measures lock-core under contention, beside its peers.
#[derive(Parser)]
#[command(after_help = "Exit status: 0, measured; 1, a lock lost an update; 2, it could not run.")]
struct Args {
    /// [default: the two of programs; with --compare, the saved run's; with --check, all]
    #[arg(value_name = "EXPERIMENT")]
    experiments: Vec<Name>,
    /// Run every experiment
    #[arg(long, conflicts_with = "experiments")]
    all: bool,
    /// Thread counts [default: 1, 2, and 1, 4 and 16 for each core]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=8192))]
    threads: Vec<u16>,
    /// How long a sample takes; longer in proportion beyond four threads a core
    #[arg(long, value_name = "N", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    millis: u32,
    /// Samples of each cell
    #[arg(long, value_name = "N", default_value = "5")]
    repeats: NonZero<usize>,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the results as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Also draw the scaling curves
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Compare with a run that --json saved
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    /// Only check each contender's counter, and show no timing; for emulators
    #[arg(long, conflicts_with_all = ["json", "csv", "svg", "compare", "threads", "millis", "repeats"])]
    check: bool,
}

impl Args {
    fn chosen(&self, saved: Option<&Run>) -> Vec<Experiment> {
        let is_chosen = |name: &&Name| match saved {
            _ if !self.experiments.is_empty() => self.experiments.contains(name),
            _ if self.all || self.check => true,
            Some(saved) => saved.experiments.iter().any(|it| it.name == name.as_text()),
            None => Name::DEFAULT.contains(name),
        };
        Name::value_variants().iter().filter(is_chosen).map(|name| name.experiment()).collect()
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<LostUpdate>() { 1 } else { 2 })
}

fn run(args: Args) -> Result<()> {
    let machine = Machine::describe();
    if args.check {
        let (length, cores) = (Duration::from_millis(2), machine.cores);
        let sweep = Sweep { threads: vec![3], length, repeats: 1, cores, keeps_scales: false };
        let checked = sweep.run(&args.chosen(None))?;
        let cells: usize = checked.iter().map(|experiment| experiment.cells.len()).sum();
        println!("{cells} cells kept their counters, on the {} backend", machine.backend);
        return Ok(());
    }
    ensure!(
        !machine::is_emulated(),
        "this is an emulator, whose timings mean nothing; use --check"
    );
    ensure!(!cfg!(debug_assertions), "this is a debug build; use --release, or --check");
    let saved = args.compare.as_deref().map(Run::read).transpose()?;
    for path in [&args.json, &args.csv, &args.svg].into_iter().flatten() {
        // Found out now, and not after minutes of measuring.
        let opened = fs::File::options().append(true).create(true).open(path);
        opened.with_context(|| format!("cannot write {}", path.display()))?;
    }

    let cores = machine.cores;
    let mut threads: Vec<_> = args.threads.iter().map(|&count| count.into()).collect();
    if threads.is_empty() {
        threads = vec![1, 2, cores, 4 * cores, 16 * cores];
    }
    threads.sort_unstable();
    threads.dedup();
    let (millis, repeats) = (args.millis, args.repeats.get());
    let length = Duration::from_millis(millis.into());
    let sweep = Sweep { threads, length, repeats, cores, keeps_scales: true };
    let experiments = sweep.run(&args.chosen(saved.as_ref()))?;
    let mut run =
        Run { schema: SCHEMA, machine, millis, repeats, experiments, plot: String::new() };
    run.plot = render::svg(&run);

    write(args.json.as_deref(), &(serde_json::to_string_pretty(&run)? + "\n"))?;
    write(args.csv.as_deref(), &render::csv(&run))?;
    write(args.svg.as_deref(), &run.plot)?;
    // A reader that has left, such as `head`, is no error.
    let _ = io::stdout().write_all(render::tables(&run).as_bytes());
    if let Some(saved) = saved {
        let _ = io::stdout().write_all(render::comparison(&saved, &run)?.as_bytes());
    }
    Ok(())
}

fn write(path: Option<&Path>, text: &str) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Measured;

    #[test]
    fn the_programs_run_unless_something_else_is_asked_for() {
        let chosen = |arguments: &[&str], saved| -> Vec<_> {
            let args = Args::parse_from([&["bench"], arguments].concat());
            args.chosen(saved).into_iter().map(|experiment| experiment.name).collect()
        };
        let experiments = vec![Measured { name: "mask-add".to_owned(), cells: Vec::new() }];
        let (machine, plot) = Default::default();
        let saved = Run { schema: SCHEMA, machine, millis: 1, repeats: 1, experiments, plot };
        assert_eq!(chosen(&[], None), ["spinlock-programs", "lwlock-programs"]);
        assert_eq!(chosen(&[], Some(&saved)), ["mask-add"]);
        assert_eq!(chosen(&["lwlock"], Some(&saved)), ["lwlock"]);
        for flag in ["--all", "--check"] {
            assert_eq!(chosen(&[flag], None).len(), Name::value_variants().len());
        }
    }
}
