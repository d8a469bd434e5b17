//! Judges somebody else's lock.

use crate::clients::{self, Acquire, FenceKind, Lock, Report, Subject, Topic};
use crate::explain::Verdict;
use crate::image::{Image, Opaque};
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
    /// The lock's value when free.
    pub free: i128,
    /// A fence, and what it promises.
    pub fence: Option<(&'a str, FenceKind)>,
    /// Functions that only wait, and are not followed.
    pub opaque: Vec<&'a str>,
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
    ) -> Result<Audit, BadCheck> {
        self.check_names(image)?;
        let opaque = |name: &str| match self.opaque.contains(&name) {
            true => Some(Opaque::Returns),
            // Only the language can define these, and their type says that they do not return.
            false => name.starts_with("core::panicking::").then_some(Opaque::Aborts),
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
        let subject = Subject { image, memory_model, opaque: &opaque };
        let (obligations, report) = self.search(&subject)?;
        let scan = rules.scan_from(&subject, &self.symbols(), &report);
        let hints = self.hints(&subject, &report, scan.as_ref().ok())?;
        // An obligation that held vacuously shows that the lock was not understood, not that it is wrong.
        let model = Verdict::of(&subject, obligations, report).doubting_the_vacuous();
        Ok(Audit { rules: scan, model: Some(model), hints })
    }

    fn symbols(&self) -> Vec<&str> {
        let acquires = self.acquires.iter().map(|(symbol, _)| *symbol);
        acquires.chain(self.release).chain(self.fence.map(|(symbol, _)| symbol)).collect()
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
        let mut all = Vec::new();
        if let (Some(release), Some((first, _))) = (self.release, self.acquires.first()) {
            let bytes = match clients::word_bytes(subject, first) {
                Ok(bytes) => bytes,
                // 0 is the same in any size.
                Err(_) if self.free == 0 => 4,
                Err(refusal) => {
                    return Ok((0, Report { refusal: Some(refusal), ..Report::default() }));
                }
            };
            if !(-1 << (8 * bytes - 1)..1 << (8 * bytes)).contains(&self.free) {
                return Err(BadCheck::FreeValue(self.free, bytes));
            }
            let free = (self.free as u64, bytes);
            let lock = |&(acquire, kind)| Lock { name: acquire, acquire, kind, release, free };
            let locks: Vec<_> = self.acquires.iter().map(lock).collect();
            all.extend(locks.iter().flat_map(clients::of_lock));
            all.extend(locks.windows(2).flat_map(|two| clients::of_both_ways(&two[0], &two[1])));
        }
        if let Some((symbol, kind)) = self.fence {
            all.extend(clients::of_fence(symbol, symbol, kind));
        }
        Ok((all.len(), subject.check(&all)))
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
        Ok(Vec::from_iter(is_never_free.then_some(Hint::FreeValue(self.free))))
    }
}
