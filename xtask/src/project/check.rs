//! One check. It is the same thing as flags of `audit` and as a `[[check]]` of the manifest.

use std::num::ParseIntError;

use anyhow::{Context, Result, anyhow, ensure};
use asm_check::audit;
use asm_check::clients::{Accessors, Acquire, FenceKind, MAX_BYTES, Operation, Order};
use asm_check::image::readable_name;
use asm_check::rules::Shape;
use clap::{ArgGroup, ValueEnum, value_parser};

#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("acquire").args(["lock", "try_lock"]).multiple(true).requires("unlock")))]
#[command(group(ArgGroup::new("share").args(["read_lock", "try_read_lock"]).multiple(true).requires_all(["acquire", "read_unlock"])))]
#[command(group(ArgGroup::new("attempt").args(["try_lock", "try_read_lock"]).multiple(true).requires("success")))]
#[command(group(ArgGroup::new("object").args(["lock", "try_lock", "atomic"]).multiple(true)))]
pub struct CheckOptions {
    /// The oldest CPU, as GCC spells it, in place of the row's
    #[arg(long, value_name = "NAME")]
    pub cpu: Option<String>,
    /// The function that waits for the lock, to which its first argument points
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    lock: Option<String>,
    /// The function that tries the lock once, and returns an int or a bool
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    try_lock: Option<String>,
    /// What an attempt returns when it has the lock: a number for an int, or true or false for a bool
    #[arg(long, value_name = "N|true|false", value_parser = success, allow_negative_numbers = true, requires = "attempt")]
    success: Option<Acquire>,
    /// An attempt fails only if the lock was held
    #[arg(long, requires = "attempt")]
    strong: bool,
    /// What --try-lock must do first
    #[arg(long, value_enum, requires = "try_lock", conflicts_with_all = ["init", "init_node"])]
    pub shape: Option<Start>,
    /// The function that frees the lock
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "acquire")]
    unlock: Option<String>,
    /// The function that waits for the lock's shared side
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    read_lock: Option<String>,
    /// The function that tries that once
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    try_read_lock: Option<String>,
    /// The function that frees it
    #[arg(long, value_name = "SYMBOL", value_parser = symbol, requires = "share")]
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
    /// Those threads take it once each, and no other client runs: for a lock that takes too long
    #[arg(long, requires = "acquire", conflicts_with = "align")]
    once: bool,
    /// An atomic that returns the old value, such as fetch-add=add32; may be repeated
    #[arg(long, value_name = "KIND=SYMBOL", value_parser = atomic)]
    atomic: Vec<(Kind, String)>,
    /// What the atomic updates keep in order [default: full]
    #[arg(long, value_enum, requires = "atomic")]
    order: Option<Ordered>,
    /// The atomics return nothing
    #[arg(long, requires = "atomic")]
    no_result: bool,
    /// The bytes of the atomic's value, where something such as a lock follows it
    #[arg(long, value_name = "N", value_parser = width, requires = "atomic")]
    width: Option<u32>,
    /// A function like main, which starts threads with pthread_create; may be repeated
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    program: Vec<String>,
    /// No store-conditional fails, and no wait returns, for no reason: for a search that takes too long
    #[arg(long)]
    no_luck: bool,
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
    pub(super) opaque: Vec<String>,
    /// A function at which a thread is left, so that only the fast paths are judged; may be repeated
    #[arg(long, value_name = "SYMBOL", value_parser = symbol)]
    slow_path: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Start {
    /// Its atomic instruction
    Plain,
    /// A plain load, and then no write to a held lock
    ReadFirst,
    /// What `tas-spin` says, in the project's own file for the row
    TasSpin,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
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

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Promise {
    /// Every earlier access before every later one
    Full,
    /// Loads before loads
    Read,
    /// Stores before stores
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Update(Operation),
    Read,
    Write,
}

const KINDS: [(&str, Kind); 11] = [
    ("exchange", Kind::Update(Operation::Exchange)),
    ("compare-exchange", Kind::Update(Operation::CompareExchange)),
    ("fetch-add", Kind::Update(Operation::FetchAdd)),
    ("fetch-sub", Kind::Update(Operation::FetchSub)),
    ("fetch-and", Kind::Update(Operation::FetchAnd)),
    ("fetch-or", Kind::Update(Operation::FetchOr)),
    ("fetch-xor", Kind::Update(Operation::FetchXor)),
    ("fetch-max", Kind::Update(Operation::FetchMax)),
    ("fetch-mask-add", Kind::Update(Operation::FetchMaskAdd)),
    ("read", Kind::Read),
    ("write", Kind::Write),
];

pub fn readable(symbol: &str) -> String {
    readable_name(&symbol.replace("@@", "@"))
}

fn symbol(text: &str) -> Result<String> {
    Ok(readable(text))
}

fn atomic(text: &str) -> Result<(Kind, String)> {
    let (kind, name) = text.split_once('=').context("it is not a kind, `=` and a symbol")?;
    let names = KINDS.map(|(kind, _)| kind);
    let (_, known) = KINDS.iter().find(|(known, _)| *known == kind).with_context(|| {
        format!(
            "`{kind}` is none of {}{}",
            names.join(", "),
            asm_check::text::did_you_mean(kind, names)
        )
    })?;
    Ok((*known, readable(name)))
}

fn alignment(text: &str) -> Result<u32> {
    let bytes: u32 = text.parse()?;
    ensure!(
        bytes.is_power_of_two() && bytes <= MAX_BYTES,
        "it is not a power of two, up to {MAX_BYTES}"
    );
    Ok(bytes)
}

fn width(text: &str) -> Result<u32> {
    let bytes = text.parse()?;
    ensure!([1, 2, 4, 8].contains(&bytes), "it is not 1, 2, 4 or 8");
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

impl CheckOptions {
    /// The option at fault and why, if they cannot all hold.
    pub fn contradiction(&self) -> Option<(&'static str, &'static str)> {
        let count = |kind| self.atomic.iter().filter(|(own, _)| *own == kind).count();
        if count(Kind::Read) > 1 || count(Kind::Write) > 1 {
            Some(("atomic", "an atomic has one `read` and one `write`"))
        } else if self.order.is_some()
            && count(Kind::Read) + count(Kind::Write) == self.atomic.len()
        {
            Some(("order", "only an update's order is judged, and not a `read`'s or a `write`'s"))
        } else if self.no_result && count(Kind::Update(Operation::CompareExchange)) > 0 {
            Some(("no-result", "a compare-exchange cannot be judged without its result"))
        } else if self.width.zip(self.size).is_some_and(|(width, size)| width > size) {
            Some(("width", "the value is wider than `size`"))
        } else {
            None
        }
    }

    /// `tas_spin` is what the row's file says.
    pub fn check(&self, tas_spin: Option<Shape>) -> audit::Check<'_> {
        fn ways<'a>(
            waits: &'a Option<String>,
            tries: &'a Option<String>,
            success: Option<Acquire>,
        ) -> Vec<(&'a str, Acquire)> {
            let waits = waits.as_deref().map(|symbol| (symbol, Acquire::Waits));
            waits.into_iter().chain(tries.as_deref().zip(success)).collect()
        }
        let kind = [FenceKind::Full, FenceKind::Read, FenceKind::Write][self.fence_kind as usize];
        let atomics = || self.atomic.iter().map(|(kind, symbol)| (*kind, symbol.as_str()));
        let accessor = |wanted| atomics().find(|(kind, _)| *kind == wanted).map(|(_, it)| it);
        let update = |(kind, symbol)| match kind {
            Kind::Update(operation) => Some((operation, symbol)),
            Kind::Read | Kind::Write => None,
        };
        audit::Check {
            acquires: ways(&self.lock, &self.try_lock, self.success),
            release: self.unlock.as_deref(),
            shared_acquires: ways(&self.read_lock, &self.try_read_lock, self.success),
            shared_release: self.read_unlock.as_deref(),
            is_strong: self.strong,
            shape: self.shape.and_then(|start| match start {
                Start::Plain => Some(Shape::Plain),
                Start::ReadFirst => Some(Shape::ReadFirst),
                Start::TasSpin => tas_spin,
            }),
            free: self.free,
            size: self.size,
            align: self.align,
            init: self.init.as_deref(),
            node: self.node,
            init_node: self.init_node.as_deref(),
            threads: self.threads.into(),
            is_once: self.once,
            has_luck: !self.no_luck,
            atomics: atomics().filter_map(update).collect(),
            order: [Order::Full, Order::AcqRel, Order::Acquire, Order::Release, Order::Relaxed]
                [self.order.unwrap_or(Ordered::Full) as usize],
            has_result: !self.no_result,
            width: self.width,
            accessors: Accessors { read: accessor(Kind::Read), write: accessor(Kind::Write) },
            programs: self.program.iter().map(String::as_str).collect(),
            fence: self.fence.as_deref().map(|symbol| (symbol, kind)),
            opaque: self.opaque.iter().map(String::as_str).collect(),
            slow_paths: self.slow_path.iter().map(String::as_str).collect(),
            known: Vec::new(),
        }
    }
}
