//! Judges one check: the rules, on the code that it reaches, and the memory model.

mod check;
mod known;

use std::collections::BTreeSet;

pub use self::check::{BadCheck, BadName, Check};
pub use self::known::{Known, Misfit};
use crate::clients::{Acquire, Effort, Names, Obligation, Report, Subject, Topic};
use crate::explain::Verdict;
use crate::image::Image;
use crate::rules::{self, Rules, Scan};
use crate::{MemoryModel, Quote, Refusal, Unsupported};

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
    pub(crate) obligations: Vec<Obligation>,
    pub(crate) report: Report,
}

impl Audit {
    /// What each obligation is called.
    pub fn obligation_names(&self) -> Vec<Names> {
        self.obligations.iter().map(Obligation::names).collect()
    }

    /// The atomic instructions that some of `audits` could reach, and that none of them ran.
    pub fn unreached(image: &Image, audits: &[&Self]) -> Vec<Quote> {
        let searches = || audits.iter().flat_map(|audit| &audit.report.searches);
        let all = BTreeSet::from_iter(audits.iter().flat_map(|audit| &audit.report.unreached));
        let is_left = |pc: &_| searches().all(|search| !search.exercised.contains(pc));
        all.into_iter().copied().filter(is_left).map(|pc| image.quote(pc)).collect()
    }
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
        let (symbols, bad_names) = (self.symbols(), self.bad_names(image));
        if !bad_names.is_empty() {
            return Err(BadCheck::Names(bad_names));
        }
        let opaque = &|name: &str| self.treatment(image, name);
        let with_unfollowed = |mut scan: Scan| {
            let names = self.opaque.iter().chain(&self.slow_paths);
            scan.findings.extend(names.flat_map(|name| rules.of_unfollowed(image, name)));
            scan
        };
        if symbols.is_empty() {
            let (hints, obligations, report) = Default::default();
            return match rules.scan_all(image, opaque) {
                Ok(scan) if scan.addresses.is_empty() && image.is_stripped() => {
                    Err(BadCheck::Stripped)
                }
                Ok(scan) if scan.addresses.is_empty() => Err(BadCheck::Empty),
                scan => Ok(Audit {
                    rules: scan.map(with_unfollowed),
                    model: None,
                    hints,
                    obligations,
                    report,
                }),
            };
        }
        image.doubtful_override(&symbols).map_or(Ok(()), |name| Err(BadCheck::Override(name)))?;
        let subject = Subject { image, memory_model, opaque, effort };
        let (obligations, report) = self.search(&subject)?;
        let scan = rules.scan_from(&subject, &symbols, &report);
        let scan = scan.and_then(|scan| self.with_shape(&subject, scan)).map(with_unfollowed);
        let hints = self.hints(&subject, &report, scan.as_ref().ok())?;
        let mut verdict = Verdict::of(&subject, Some(rules), obligations.len(), &report);
        verdict.assumptions.bounds.extend(self.shortcuts());
        Ok(Audit { rules: scan, model: Some(verdict), hints, obligations, report })
    }

    /// The functions that its own can call, that are not in `image` and have no known contract.
    pub fn unknown_calls(&self, image: &Image) -> Result<Vec<String>, Refusal> {
        rules::unknown_calls(image, &|name| self.treatment(image, name), &self.symbols())
    }

    fn search(&self, subject: &Subject) -> Result<(Vec<Obligation>, Report), BadCheck> {
        match self.obligations(subject) {
            Ok(obligations) => {
                let obligations = obligations?;
                let report = subject.search(&obligations);
                Ok((obligations, report))
            }
            Err(refusal) => {
                Ok((Vec::new(), Report { refusal: Some(refusal), ..Report::default() }))
            }
        }
    }

    fn with_shape(&self, subject: &Subject, mut scan: Scan) -> Result<Scan, Refusal> {
        let attempt = self.acquires.iter().find(|(_, kind)| *kind != Acquire::Waits);
        // A forbidden instruction may be one that cannot be run, and is the better report.
        if let (Some(shape), Some((symbol, _))) = (self.shape, attempt)
            && let Ok(setting) = self.lock_setting(subject)?
        {
            match rules::of_attempt(subject, symbol, shape, &setting) {
                Ok(finding) => scan.findings.extend(finding),
                Err(refusal) if scan.findings.is_empty() => return Err(refusal),
                Err(refusal) => scan.doubt = Some(refusal),
            }
        }
        Ok(scan)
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
        let kinds = || self.acquires.iter().map(|(_, kind)| *kind);
        if let Some(int) = kinds().find(|kind| matches!(kind, Acquire::Tries(0 | 1)))
            && may_be_narrow
        {
            let (mut as_bool, success) = (self.clone(), int == Acquire::Tries(1));
            let ways = as_bool.acquires.iter_mut().chain(&mut as_bool.shared_acquires);
            ways.filter(|way| way.1 == int).for_each(|way| way.1 = Acquire::TriesBool(success));
            if as_bool.search(subject)?.1.is_clean() {
                return Ok(vec![Hint::BoolResult(success)]);
            }
        }
        Ok(Vec::from_iter(
            (is_never_free && self.init.is_none()).then_some(Hint::FreeValue(self.free)),
        ))
    }
}
