//! Judges somebody else's lock.

use crate::clients::{
    self, Acquire, Argument, Effort, FenceKind, Lock, Obligation, Operation, Order, Report,
    SUBJECT, Setting, Subject, Topic, Ways,
};
use crate::explain::Verdict;
use crate::explore::Returns;
use crate::image::{Image, Opaque};
use crate::interpret::is_fatal_in_glibc;
use crate::rules::{Rules, Scan};
use crate::text::did_you_mean;
use crate::{MemoryModel, Refusal, Unsupported};

/// What to judge, by symbol. With no function, only the rules are checked, on the whole file.
#[derive(Clone)]
pub struct Check<'a> {
    /// Each way to take the lock.
    pub acquires: Vec<(&'a str, Acquire)>,
    /// Needed if there is any.
    pub release: Option<&'a str>,
    /// What takes its shared side, and what frees that.
    pub shared: Option<(&'a str, &'a str)>,
    /// The lock's value when free.
    pub free: i128,
    /// The bytes of the lock or atomic. Those around it are someone else's.
    pub size: Option<u32>,
    /// What its address is a multiple of.
    pub align: Option<u32>,
    /// Runs once on the zeroed lock.
    pub init: Option<&'a str>,
    /// The bytes that each thread has for itself.
    pub node: Option<u32>,
    /// Runs once on each of those.
    pub init_node: Option<&'a str>,
    /// How many take the lock.
    pub threads: usize,
    /// What each does, and its symbol.
    pub atomics: Vec<(Operation, &'a str)>,
    /// What they promise.
    pub order: Order,
    /// A function like `main`.
    pub program: Option<&'a str>,
    /// A fence, and what it promises.
    pub fence: Option<(&'a str, FenceKind)>,
    /// Functions that only wait, and are not followed.
    pub opaque: Vec<&'a str>,
}

impl Default for Check<'_> {
    fn default() -> Self {
        Self {
            acquires: Vec::new(),
            release: None,
            shared: None,
            free: 0,
            size: None,
            align: None,
            init: None,
            node: None,
            init_node: None,
            threads: 3,
            atomics: Vec::new(),
            order: Order::Full,
            program: None,
            fence: None,
            opaque: Vec::new(),
        }
    }
}

/// Why a check makes no sense for a file.
#[derive(Debug, thiserror::Error)]
pub enum BadCheck {
    /// Every name that is wrong, a line each.
    #[error("{}", .0.join("\n"))]
    Names(Vec<String>),
    /// With the lock's size in bytes.
    #[error("--free {0} does not fit the {1}-byte word that the lock uses")]
    FreeValue(i128, u32),
    /// With that size.
    #[error("an atomic has 1, 2, 4 or 8 bytes, and --size says {0}")]
    AtomicSize(u32),
    /// With its name.
    #[error(
        "`{0}` is weak in one member, and another overrides it only if a program takes that too; link it first"
    )]
    Override(String),
    /// There is nothing to check.
    #[error("it has no function")]
    Empty,
    /// There is nothing to start from.
    #[error("it is stripped, and nothing says where its functions are")]
    Stripped,
}

/// What the user might try.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Hint {
    #[error("not in the file: {}; link each in, or if it only waits, name it with --opaque", .0.join(", "))]
    MissingFunctions(Vec<String>),
    #[error("the lock started as {0}; if a free one is not, give --free")]
    FreeValue(i128),
    #[error(
        "the try-lock fails as an `int`, and would pass as a `bool`; if it is one, give --success {0}"
    )]
    BoolResult(bool),
}

/// The code may be beyond the checker, or the check may not suit it.
type Obligations = Result<Result<Vec<Obligation>, BadCheck>, Refusal>;

/// What an audit found.
pub struct Audit {
    /// Faults of the code itself are among these.
    pub rules: Result<Scan, Refusal>,
    /// Absent if there was no function to judge.
    pub model: Option<Verdict>,
    /// They go with the model's verdict.
    pub hints: Vec<Hint>,
}

impl Check<'_> {
    /// Runs the rules, and the model if there is a function for it.
    pub fn run(
        &self,
        image: &Image,
        rules: &Rules,
        memory_model: MemoryModel,
        effort: Effort,
    ) -> Result<Audit, BadCheck> {
        self.check_names(image)?;
        let opaque = |name: &str| match self.opaque.contains(&name) {
            true => Some(Opaque::Returns),
            // Only the language can define these, and their type says that they do not return.
            false => (name.starts_with("core::panicking::") || is_fatal_in_glibc(image, name))
                .then_some(Opaque::Aborts),
        };
        if self.symbols().is_empty() {
            return match rules.scan_all(image, &opaque) {
                Ok(scan) if scan.instructions == 0 && image.is_stripped() => {
                    Err(BadCheck::Stripped)
                }
                Ok(scan) if scan.instructions == 0 => Err(BadCheck::Empty),
                rules => Ok(Audit { rules, model: None, hints: Vec::new() }),
            };
        }
        image
            .doubtful_override(&self.symbols())
            .map_or(Ok(()), |name| Err(BadCheck::Override(name)))?;
        let subject = Subject { image, memory_model, opaque: &opaque, effort };
        let (obligations, report) = self.search(&subject)?;
        let scan = rules.scan_from(&subject, &self.symbols(), &report);
        let hints = self.hints(&subject, &report, scan.as_ref().ok())?;
        // An obligation that held vacuously shows that the lock was not understood, not that it is wrong.
        let model = Verdict::of(&subject, Some(rules), obligations, report).doubting_the_vacuous();
        Ok(Audit { rules: scan, model: Some(model), hints })
    }

    fn symbols(&self) -> Vec<&str> {
        let acquires = self.acquires.iter().map(|(symbol, _)| *symbol);
        let shared = self.shared.into_iter().flat_map(<[&str; 2]>::from);
        let others = [
            self.release,
            self.init,
            self.init_node,
            self.program,
            self.fence.map(|(symbol, _)| symbol),
        ];
        let atomics = self.atomics.iter().map(|(_, symbol)| *symbol);
        acquires.chain(shared).chain(others.into_iter().flatten()).chain(atomics).collect()
    }

    fn check_names(&self, image: &Image) -> Result<(), BadCheck> {
        let (symbols, known) = (self.symbols(), || image.names().chain(image.outside_names()));
        let bad = symbols.iter().filter_map(|name| image.entry(name).err());
        let mut lines: Vec<_> = bad.map(|why| why.to_string()).collect();
        for name in &self.opaque {
            if symbols.contains(name) {
                lines.push(format!("--opaque `{name}` names a function that is to be judged"));
            } else if !known().any(|known| known == *name) {
                let nearest = did_you_mean(name, known());
                lines.push(format!(
                    "--opaque `{name}` names nothing that the file has or calls{nearest}"
                ));
            }
        }
        lines.dedup();
        if lines.is_empty() { Ok(()) } else { Err(BadCheck::Names(lines)) }
    }

    /// Checks what the functions must guarantee, and says how many obligations that makes.
    fn search(&self, subject: &Subject) -> Result<(usize, Report), BadCheck> {
        let (mut all, setting) = (Vec::new(), self.setting());
        for part in [self.of_lock(subject, &setting), self.of_atomics(subject, &setting)] {
            match part {
                Ok(obligations) => all.extend(obligations?),
                Err(refusal) => {
                    return Ok((0, Report { refusal: Some(refusal), ..Report::default() }));
                }
            }
        }
        all.extend(
            self.fence
                .into_iter()
                .flat_map(|(symbol, kind)| clients::of_fence(symbol, symbol, kind)),
        );
        all.extend(self.program.map(clients::of_program));
        Ok((all.len(), subject.search(&all)))
    }

    fn setting(&self) -> Setting {
        let call = |symbol, second| clients::call(symbol, &[SUBJECT, second], Returns::Nothing);
        Setting {
            size: self.size,
            node: self.node,
            // Such as `pthread_mutex_init`'s attributes.
            init: self.init.map(|symbol| call(symbol, Argument::Number(0))),
            init_node: self.init_node.map(|symbol| call(symbol, Argument::Node)),
            ..Setting::default()
        }
    }

    fn elsewhere(&self, subject: &Subject, setting: &Setting) -> Vec<(String, Setting)> {
        setting.variants(self.align, if subject.image.header().is_64_bit { 8 } else { 4 })
    }

    fn of_lock(&self, subject: &Subject, setting: &Setting) -> Obligations {
        let (Some(release), Some((first, _))) = (self.release, self.acquires.first()) else {
            return Ok(Ok(Vec::new()));
        };
        // 0 is the same in any size.
        let word = if self.free == 0 { 1 } else { subject.word_bytes(first, self.node)? };
        let bytes = self.size.map_or(word, |size| word.min(1 << size.ilog2()));
        if !(-1 << (8 * bytes - 1)..1 << (8 * bytes)).contains(&self.free) {
            return Ok(Err(BadCheck::FreeValue(self.free, bytes)));
        }
        let lock = |acquire, kind, release| Lock { name: acquire, acquire, kind, release };
        let ways = Ways {
            exclusive: self
                .acquires
                .iter()
                .map(|&(acquire, kind)| lock(acquire, kind, release))
                .collect(),
            shared: self.shared.map(|(acquire, release)| lock(acquire, Acquire::Waits, release)),
        };
        let setting = Setting { initial: (self.free as u64, bytes), ..setting.clone() };
        Ok(Ok(ways.obligations(self.threads, &setting, &self.elsewhere(subject, &setting))))
    }

    fn of_atomics(&self, subject: &Subject, setting: &Setting) -> Obligations {
        let (mut all, setting) =
            (Vec::new(), Setting { init: None, init_node: None, ..setting.clone() });
        for &(operation, symbol) in &self.atomics {
            let bytes = self.size.map_or_else(|| subject.word_bytes(symbol, None), Ok)?;
            if ![1, 2, 4, 8].contains(&bytes) {
                return Ok(Err(BadCheck::AtomicSize(bytes)));
            }
            // No CPU has an atomic instruction for 8 bytes that are not aligned so.
            let elsewhere = setting.variants(self.align, 8);
            all.extend(clients::of_atomic(
                (operation, symbol),
                (bytes, self.order),
                &setting,
                &elsewhere,
            ));
        }
        Ok(Ok(all))
    }

    fn hints(
        &self,
        subject: &Subject,
        report: &Report,
        scan: Option<&Scan>,
    ) -> Result<Vec<Hint>, BadCheck> {
        if let Some(Refusal::Unsupported(Unsupported::OutsideCall(first), _)) = &report.refusal {
            let mut names = scan.map(|scan| scan.unknown_calls.clone()).unwrap_or_default();
            names.extend((!names.contains(first)).then(|| first.clone()));
            return Ok(vec![Hint::MissingFunctions(names)]);
        }
        let is_never_free =
            report.failures.iter().any(|f| f.topic == Topic::FreeLock && f.witness.is_some());
        // Bits beyond a `bool` make a success look like a failure, or like no `int` at all.
        let may_be_narrow = is_never_free
            || !report.faults.is_empty()
            || report.failures.iter().any(|f| f.witness.is_none());
        let is_zero_or_one = |(_, kind): &(_, Acquire)| matches!(kind, Acquire::Tries(0 | 1));
        if let Some(position) =
            self.acquires.iter().position(is_zero_or_one).filter(|_| may_be_narrow)
        {
            let (mut as_bool, success) =
                (self.clone(), self.acquires[position].1 == Acquire::Tries(1));
            as_bool.acquires[position].1 = Acquire::TriesBool(success);
            if as_bool.search(subject)?.1.is_clean() {
                return Ok(vec![Hint::BoolResult(success)]);
            }
        }
        Ok(Vec::from_iter(
            (is_never_free && self.init.is_none()).then_some(Hint::FreeValue(self.free)),
        ))
    }
}
