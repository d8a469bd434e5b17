use std::num::ParseIntError;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use asm_check::audit::{self, Functions, Linked};
use asm_check::listing::readable_name;
use asm_check::obligations::{Acquire, FenceKind, Opaque, Subject, Violation};
use asm_check::rules::Rules;
use clap::ArgGroup;
use lock_targets::{Row, Stage};

use crate::elf::Objects;
use crate::results::{Results, RowResult, Verdict};
use crate::setup::{Consent, Plan, host_tools};
use crate::stages::{self, Outcome};
use crate::{checkout, files, render};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("any").args(["lock", "try_lock", "fence"]).multiple(true).required(true)))]
#[command(group(ArgGroup::new("acquire").args(["lock", "try_lock"]).multiple(true).requires("unlock")))]
pub struct Args {
    /// An ELF object, archive or shared library
    file: PathBuf,
    /// The row whose CPU and memory model apply
    #[arg(long, value_name = "ROW")]
    target: String,
    /// The function that waits for the lock, to which its first argument points
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    lock: Option<String>,
    /// The function that tries the lock once, and returns an int or a bool
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "success")]
    try_lock: Option<String>,
    /// What --try-lock returns when it has the lock
    #[arg(long, value_name = "N", value_parser = number, allow_negative_numbers = true, requires = "try_lock")]
    success: Option<u64>,
    /// The function that frees the lock
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "acquire")]
    unlock: Option<String>,
    /// The lock's value when it is free
    #[arg(long, value_name = "N", value_parser = number, allow_negative_numbers = true, default_value = "0")]
    free: u64,
    /// A function that is a fence
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    fence: Option<String>,
    /// What that fence promises
    #[arg(long, value_name = "KIND", value_enum, default_value = "full", requires = "fence")]
    fence_kind: Promise,
    /// A function that only waits and never touches the lock, and so is not followed; may be repeated
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    opaque: Vec<String>,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Report a missing objdump instead of installing it
    #[arg(long)]
    no_install: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Promise {
    /// Every earlier access before every later one
    Full,
    /// Loads before loads
    Read,
    /// Stores before stores
    Write,
}

fn symbol(text: &str) -> Result<String> {
    Ok(readable_name(&text.replace("@@", "@")))
}

fn number(text: &str) -> Result<u64, ParseIntError> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse().map(i64::cast_unsigned),
    }
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let rows = checkout::rows_anywhere()?;
        let row = &checkout::select(rows.clone(), std::slice::from_ref(&self.target))?[0];
        ensure!(
            row.memory_model.is_some() && row.instruction_set.is_some(),
            "{} has no decoder or memory model yet",
            row.name
        );
        let functions = self.functions();
        let linked = self.disassemble(row, &rows, &functions)?;

        let opaque = |name: &str| {
            let is_given = self.opaque.iter().any(|given| given == name);
            is_given.then_some(Opaque::Returns).or(audit::opaque(name))
        };
        let subject =
            Subject { opaque: &opaque, ..row.subject(&linked.listing).expect("it has a decoder") };
        let start = Instant::now();
        let rules = stages::conclude(Stage::Rules, rules(row, &subject, &functions), start);
        let start = Instant::now();
        let model = stages::conclude(Stage::Model, model(&linked, &subject, &functions), start);

        let stages = vec![rules, model];
        super::print_inert(&render::terminal::stages(&stages))?;
        let (name, engine) = (row.name.to_string(), "host".to_owned());
        let results =
            Results::new(vec![RowResult { name, engine, stages, ..RowResult::default() }]);
        if let Some(path) = &self.json {
            files::write(path, files::json(&results)?)?;
        }
        super::print(match results.verdict() {
            Verdict::Passed => "sound, within the model's bounds\n",
            Verdict::Failed => "not sound\n",
            Verdict::Unchecked => "no verdict\n",
        })?;
        Ok(results.verdict())
    }

    fn functions(&self) -> Functions<'_> {
        let waits = self.lock.as_deref().map(|symbol| (symbol, Acquire::Waits));
        let tries =
            self.try_lock.as_deref().zip(self.success.map(|value| Acquire::Tries(value as u32)));
        let kind = [FenceKind::Full, FenceKind::Read, FenceKind::Write][self.fence_kind as usize];
        Functions {
            acquires: waits.into_iter().chain(tries).collect(),
            release: self.unlock.as_deref(),
            free: self.free,
            fence: self.fence.as_deref().map(|symbol| (symbol, kind)),
        }
    }

    fn disassemble(&self, row: &Row, rows: &[Row], functions: &Functions) -> Result<Linked> {
        let objects = Objects::read(&self.file, row, rows)?;
        let mut plan = Plan::default();
        host_tools::plan_objdump(row, &mut plan);
        plan.approve_and_install_packages(Consent::unless(self.no_install))?;
        let file = || self.file.display().to_string();
        let linked = Linked::parse(&objects.disassemble(row).with_context(file)?)
            .with_context(|| format!("cannot read objdump's listing of {}", file()))?;
        for symbol in functions.symbols() {
            ensure!(
                !objects.indirect.iter().any(|name| Some(&**name) == symbol.split('@').next()),
                "`{symbol}` only chooses a function at load time (an IFUNC); name that function"
            );
            linked.listing.unique_entry(symbol).with_context(file)?;
        }
        Ok(linked)
    }
}

/// Those of the CPU and of LL/SC, and none of lock-core's own preferences.
fn rules(row: &Row, subject: &Subject, functions: &Functions) -> Result<Outcome> {
    let rules = Rules { allows_fence_in_pair: true, ..row.rules().expect("it has a decoder") };
    let scan = rules.scan_from(subject.listing, &functions.symbols(), subject.opaque)?;
    let findings: Vec<_> = scan.findings.iter().map(ToString::to_string).collect();
    Ok(stages::rules::outcome(&findings, scan.instructions, &row.cpu.oldest))
}

fn model(linked: &Linked, subject: &Subject, functions: &Functions) -> Result<Outcome> {
    let advised = |refusal: asm_check::Refusal| match refusal.to_string() {
        text if text.contains("is not in the file") => anyhow::anyhow!(
            "{text}\nlink that function in; or if it only waits, name it with --opaque"
        ),
        _ => refusal.into(),
    };
    let obligations = functions.obligations(subject).map_err(advised)?;
    let mut report = subject.check(&obligations).map_err(advised)?;
    // An obligation that held vacuously shows that the lock was not understood, not that it is wrong.
    let (shown, vacuous): (Vec<_>, Vec<_>) =
        report.violations.drain(..).partition(Violation::is_shown);
    if let ([], [first, ..]) = (&*shown, &*vacuous) {
        bail!("{first}");
    }
    let is_never_free =
        shown.iter().any(|violation| violation.obligation.ends_with("a free lock can be taken"));
    report.violations = shown;
    let assumed = Vec::from_iter(linked.assumed(&report)).join(", ");
    let mut outcome = stages::model::outcome(report, obligations.len(), subject.memory_model);
    if !assumed.is_empty() {
        outcome.detail +=
            &format!("\nnot in the file, and taken to keep their contracts: {assumed}");
    }
    if is_never_free {
        outcome.detail +=
            &format!("\nthe lock started as {}; if a free one is not, give --free", functions.free);
    }
    Ok(outcome)
}
