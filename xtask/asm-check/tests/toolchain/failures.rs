//! Gathers what went wrong, so that one run shows each kind of failure, and each only once.

use std::collections::BTreeMap;
use std::fs;

use crate::{random, tools};

const SHOWN_KINDS: usize = 150;
const SHOWN_CASES: usize = 3;

/// The cases of each kind.
#[derive(Default)]
pub struct Failures(BTreeMap<String, Vec<String>>);

impl Failures {
    pub fn add(&mut self, kind: String, case: String) {
        self.0.entry(kind).or_default().push(case);
    }

    /// Those that `check` adds, and its error if it cannot finish.
    pub fn of(subject: &str, check: impl FnOnce(&mut Self) -> Result<(), String>) -> Self {
        let mut failures = Self::default();
        if let Err(error) = check(&mut failures) {
            failures.add(format!("{subject}: could not compare"), error);
        }
        failures
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails the test, unless there are none.
    pub fn assert_none(&self, test: &str) {
        if self.is_empty() {
            return;
        }
        let path = tools::folder_of(test).join("failures.txt");
        fs::create_dir_all(tools::folder_of(test)).unwrap();
        fs::write(&path, self.listed(usize::MAX, usize::MAX)).unwrap();
        panic!(
            "\n{}\n{} kinds of failure with SEED={}. All are in {}, beside what was built.",
            self.listed(SHOWN_KINDS, SHOWN_CASES),
            self.0.len(),
            random::seed(),
            path.display()
        );
    }

    fn listed(&self, most_kinds: usize, most_cases: usize) -> String {
        let mut text = String::new();
        for (kind, cases) in self.0.iter().take(most_kinds) {
            text += &format!("{kind} ({})\n", cases.len());
            for line in cases.iter().take(most_cases).flat_map(|case| case.lines()) {
                text += &format!("    {line}\n");
            }
        }
        text
    }
}

impl FromIterator<Self> for Failures {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for (kind, cases) in parts.into_iter().flat_map(|part| part.0) {
            all.0.entry(kind).or_default().extend(cases);
        }
        all
    }
}
