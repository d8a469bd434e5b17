use std::num::ParseIntError;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use asm_check::audit::{Audit, Check};
use asm_check::clients::{Acquire, Effort, FenceKind, MAX_BYTES, Operation, Order, Progress};
use asm_check::image::readable_name;
use asm_check::rules::Rules;
use clap::{ArgGroup, ValueEnum, value_parser};
use indicatif::ProgressBar;
use lock_targets::Stage;

use crate::results::{Results, RowResult, StageResult, Verdict};
use crate::setup::{Consent, Plan, host_tools};
use crate::stages::Outcome;
use crate::{checkout, elf, files, parallel, render, stages};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("acquire").args(["lock", "try_lock"]).multiple(true).requires("unlock")))]
#[command(group(ArgGroup::new("object").args(["lock", "try_lock", "atomic"]).multiple(true)))]
pub struct Args {
    /// An ELF object, archive, shared library or executable
    file: PathBuf,
    /// The row whose CPU and memory model apply
    #[arg(long, value_name = "ROW")]
    target: String,
    /// The oldest CPU, as GCC spells it, in place of the row's
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// The function that waits for the lock, to which its first argument points
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    lock: Option<String>,
    /// The function that tries the lock once, and returns an int or a bool
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "success")]
    try_lock: Option<String>,
    /// What --try-lock returns when it has the lock: a number for an int, or true or false for a bool
    #[arg(long, value_name = "N|true|false", value_parser = success, allow_negative_numbers = true, requires = "try_lock")]
    success: Option<Acquire>,
    /// The function that frees the lock
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "acquire")]
    unlock: Option<String>,
    /// The function that waits for the lock's shared side
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires_all = ["acquire", "read_unlock"])]
    read_lock: Option<String>,
    /// The function that frees that
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "read_lock")]
    read_unlock: Option<String>,
    /// The bytes of the lock or atomic; those around it are someone else's
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_BYTES)), requires = "object")]
    size: Option<u32>,
    /// What its address is a multiple of; it is tried at each such offset in 16 bytes
    #[arg(long, value_name = "N", value_parser = alignment, requires = "object")]
    align: Option<u32>,
    /// A function that runs once on the zeroed lock, before any thread
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "acquire")]
    init: Option<String>,
    /// The second argument of each function points at so many zeroed bytes of the thread's own
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_BYTES)), requires = "acquire")]
    node: Option<u32>,
    /// A function that runs once for each thread, on the lock and its node
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "node")]
    init_node: Option<String>,
    /// How many threads take the lock
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(2..=7), default_value = "3", requires = "acquire")]
    threads: u8,
    /// An atomic that returns the old value, such as fetch-add=add32; may be repeated
    #[arg(long, value_name = "KIND=SYMBOL", value_parser = atomic)]
    atomic: Vec<(Operation, String)>,
    /// What the atomics keep in order
    #[arg(long, value_enum, default_value = "full", requires = "atomic")]
    order: Ordered,
    /// A function like main, which starts threads with pthread_create
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    program: Option<String>,
    /// The lock's value when it is free
    #[arg(long, value_name = "N", value_parser = word, allow_negative_numbers = true, default_value = "0")]
    free: i128,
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

#[derive(Clone, Copy, ValueEnum)]
enum Ordered {
    /// Every earlier access before it, and every later one after it
    Full,
    /// Both acquire and release
    AcqRel,
    /// Its load before every later access
    Acquire,
    /// Its store after every earlier access
    Release,
    /// Nothing
    Relaxed,
}

const OPERATIONS: [(&str, Operation); 9] = [
    ("exchange", Operation::Exchange),
    ("compare-exchange", Operation::CompareExchange),
    ("fetch-add", Operation::FetchAdd),
    ("fetch-sub", Operation::FetchSub),
    ("fetch-and", Operation::FetchAnd),
    ("fetch-or", Operation::FetchOr),
    ("fetch-xor", Operation::FetchXor),
    ("fetch-max", Operation::FetchMax),
    ("fetch-mask-add", Operation::FetchMaskAdd),
];

#[derive(Clone, Copy, ValueEnum)]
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

fn atomic(text: &str) -> Result<(Operation, String)> {
    let (kind, name) = text.split_once('=').context("it is not a kind, `=` and a symbol")?;
    let kinds = || OPERATIONS.map(|(kind, _)| kind).join(", ");
    let known = OPERATIONS.iter().find(|(known, _)| *known == kind);
    let (_, operation) = known.with_context(|| format!("`{kind}` is none of {}", kinds()))?;
    Ok((*operation, symbol(name)?))
}

fn alignment(text: &str) -> Result<u32> {
    let bytes: u32 = text.parse()?;
    ensure!(
        bytes.is_power_of_two() && bytes <= MAX_BYTES,
        "it is not a power of two, up to {MAX_BYTES}"
    );
    Ok(bytes)
}

fn number(text: &str) -> Result<i128, ParseIntError> {
    match text.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).map(|n| n.try_into().unwrap_or(i128::MAX)),
        None => text.parse(),
    }
}

fn word(text: &str) -> Result<i128> {
    let value = number(text)?;
    ensure!((i64::MIN.into()..=u64::MAX.into()).contains(&value), "it does not fit 64 bits");
    Ok(value)
}

fn success(text: &str) -> Result<Acquire> {
    if let Ok(value) = text.parse() {
        return Ok(Acquire::TriesBool(value));
    }
    let value = number(text).map_err(|_| anyhow!("it is not a number, `true` or `false`"))?;
    ensure!((i32::MIN.into()..=u32::MAX.into()).contains(&value), "it does not fit an int");
    Ok(Acquire::Tries(value as u32))
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        if let Some(json) = &self.json {
            let is_input = json
                .canonicalize()
                .is_ok_and(|json| self.file.canonicalize().is_ok_and(|file| file == json));
            ensure!(!is_input, "--json would overwrite the file to audit");
            files::discard(json);
        }
        let rows = checkout::rows_anywhere()?;
        let row = &checkout::select(rows.clone(), std::slice::from_ref(&self.target))?[0];
        let (rules, memory_model) = (row.rules().zip(row.memory_model))
            .with_context(|| format!("{} has no decoder or memory model yet", row.name))?;
        let rules = self.rules(rules)?;
        let mut plan = Plan::default();
        host_tools::plan_objdump(row, &mut plan);
        plan.approve_and_install_packages(Consent::unless(self.no_install))?;

        let start = Instant::now();
        let image = elf::load(&self.file, row, &rows)?;
        let spinner = ProgressBar::new_spinner();
        let show = &|Progress { executions, .. }| {
            spinner.set_message(format!("searching: {executions} executions"));
        };
        let effort = Effort { cores: parallel::cores().get(), show, ..Effort::default() };
        let audit = self.check().run(&image, &rules, memory_model, effort);
        spinner.finish_and_clear();
        let Audit { rules: scan, model, hints } =
            audit.with_context(|| self.file.display().to_string())?;
        let caveat = match model.is_none() && image.is_stripped() {
            true => {
                "; the file is stripped, so code that no symbol or unwind table leads to went unread"
            }
            false => "",
        };
        let scanned = scan.map(|scan| {
            let findings: Vec<_> = scan.findings.iter().map(ToString::to_string).collect();
            stages::rules::outcome(&findings, scan.instructions, &rules, caveat)
        });
        let mut stages = vec![stages::conclude(Stage::Rules, scanned.map_err(Into::into), start)];
        let is_whole = model.is_some();
        stages.extend(model.map(|verdict| {
            let executions = verdict.progress.executions;
            let mut outcome = stages::model::outcome(verdict, memory_model);
            if let Ok(Outcome { summary, violations, .. }) = &mut outcome
                && violations.is_empty()
            {
                *summary += &format!(", in {executions} executions");
                if self.unlock.is_some() {
                    *summary += &format!(" of up to {} threads", self.threads);
                }
            }
            let model = stages::conclude(Stage::Model, outcome, start);
            let lines = model
                .detail
                .lines()
                .map(str::to_owned)
                .chain(hints.iter().map(ToString::to_string));
            StageResult { detail: Vec::from_iter(lines).join("\n"), ..model }
        }));

        super::print_inert(&render::terminal::stages(&stages))?;
        let (name, engine) = (row.name.to_string(), "host".to_owned());
        let results =
            Results::new(vec![RowResult { name, engine, stages, ..RowResult::default() }]);
        if let Some(path) = &self.json {
            files::write(path, files::json(&results)?)?;
        }
        super::print(match results.verdict() {
            Verdict::Passed if is_whole => "sound, within the model's bounds\n",
            Verdict::Passed => {
                "no rule is broken; no lock or fence was named, so none was judged\n"
            }
            Verdict::Failed => "not sound\n",
            Verdict::Unchecked => "no verdict\n",
        })?;
        Ok(results.verdict())
    }

    /// Those of the CPU and of LL/SC, and none of lock-core's own preferences.
    fn rules<'a>(&'a self, own: Rules<'a>) -> Result<Rules<'a>> {
        let mut rules = Rules { is_lenient: true, ..own };
        if let Some(name) = &self.cpu {
            let cpu = rules.instruction_set.cpu(name)?;
            // The row's errata are those of its own CPU.
            if !own.cpu.is_some_and(|own| std::ptr::eq(own, cpu)) {
                rules = Rules { oldest_cpu: name, cpu: Some(cpu), forbidden: &[], ..rules };
            }
        }
        Ok(rules)
    }

    fn check(&self) -> Check<'_> {
        let waits = self.lock.as_deref().map(|symbol| (symbol, Acquire::Waits));
        let tries = self.try_lock.as_deref().zip(self.success);
        let kind = [FenceKind::Full, FenceKind::Read, FenceKind::Write][self.fence_kind as usize];
        Check {
            acquires: waits.into_iter().chain(tries).collect(),
            release: self.unlock.as_deref(),
            shared: self.read_lock.as_deref().zip(self.read_unlock.as_deref()),
            free: self.free,
            size: self.size,
            align: self.align,
            init: self.init.as_deref(),
            node: self.node,
            init_node: self.init_node.as_deref(),
            threads: self.threads.into(),
            atomics: self.atomic.iter().map(|(kind, symbol)| (*kind, symbol.as_str())).collect(),
            order: [Order::Full, Order::AcqRel, Order::Acquire, Order::Release, Order::Relaxed]
                [self.order as usize],
            program: self.program.as_deref(),
            fence: self.fence.as_deref().map(|symbol| (symbol, kind)),
            opaque: self.opaque.iter().map(String::as_str).collect(),
        }
    }
}
