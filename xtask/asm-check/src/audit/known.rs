//! How a project names a failure that it knows of.

use std::collections::BTreeSet;

use crate::clients::Names;

/// Whole words of what an obligation or a rule is called, perhaps after its function and a colon.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a>(pub &'a str);

/// Why a [`Known`] excuses nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    /// It describes no failure.
    #[error("no longer fails; remove it")]
    Stale,
    /// It describes no failure, and no obligation either.
    #[error("no longer fails, or never named an obligation or a rule; remove or correct it")]
    Unknown,
    /// With what it describes.
    #[error("names several failures; name each of \"{}\"", .0.join("\", \""))]
    Several(Vec<String>),
    /// With one that holds and one that fails. The first could start to fail unnoticed.
    #[error("also names \"{0}\", which holds; name the function too, as in \"{1}\"")]
    TooWide(String, String),
}

fn parts(name: &str) -> (Option<&str>, &str) {
    name.split_once(": ").map_or((None, name), |(function, title)| (Some(function), title))
}

fn has_words(text: &str, words: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || "-_".contains(c);
    words.contains(char::is_alphanumeric)
        && text.match_indices(words).any(|(at, _)| {
            !text[..at].ends_with(is_in_word) && !text[at + words.len()..].starts_with(is_in_word)
        })
}

impl Known<'_> {
    /// Whether it can be read as meaning this obligation or finding.
    pub fn describes(self, Names { own, family }: &Names) -> bool {
        [own, family].into_iter().map(|name| parts(name)).any(|(function, title)| {
            let (given, words) = parts(self.0);
            has_words(title, self.0) || given == function && has_words(title, words)
        })
    }

    /// Which of `failures` it excuses, by position. `all` are the check's obligations.
    pub fn excuses(self, failures: &[Names], all: &[Names]) -> Result<Vec<usize>, Misfit> {
        // One title may be part of another.
        let is_exact = |Names { own, family }: &Names| {
            [own, family].iter().any(|name| *name == self.0 || parts(name).1 == self.0)
        };
        let needs_exact = failures.iter().chain(all).any(is_exact);
        let is_meant = |it: &Names| if needs_exact { is_exact(it) } else { self.describes(it) };
        let meant = Vec::from_iter((0..failures.len()).filter(|&at| is_meant(&failures[at])));
        let families = BTreeSet::from_iter(meant.iter().map(|&at| &failures[at].family));
        let first = families.first().ok_or(Misfit::Stale)?;
        let is_alike = |family: &str| parts(family).1 == parts(first).1;
        if !families.iter().all(|family| is_alike(family)) {
            return Err(Misfit::Several(families.into_iter().cloned().collect()));
        }
        let holds = |it: &&Names| {
            is_meant(it) && is_alike(&it.family) && failures.iter().all(|f| f.family != it.family)
        };
        match all.iter().find(holds) {
            Some(other) => Err(Misfit::TooWide(other.family.clone(), (*first).clone())),
            None => Ok(meant),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [(&str, &str); 6] = [
        ("add: orders store-load", "add: orders store-load"),
        ("add, of nothing: orders store-load", "add: orders store-load"),
        ("add: orders store-store", "add: orders store-store"),
        ("or: orders store-load", "or: orders store-load"),
        ("add: atomic", "add: atomic"),
        ("add: atomic against a write", "add: atomic against a write"),
    ];

    fn excused(phrase: &str, failing: &[usize]) -> Result<Vec<usize>, Misfit> {
        let all = ALL.map(|(own, family)| Names { own: own.into(), family: family.into() });
        let failures = Vec::from_iter(failing.iter().map(|&at| all[at].clone()));
        let positions = Known(phrase).excuses(&failures, &all)?;
        Ok(positions.into_iter().map(|at| failing[at]).collect())
    }

    #[test]
    fn a_phrase_excuses_one_obligation_in_all_its_cases() {
        assert_eq!(excused("store-load", &[0, 1, 2, 3]), Ok(vec![0, 1, 3]));
        assert_eq!(excused("add: store-load", &[0, 1, 3]), Ok(vec![0, 1]));
        assert_eq!(excused("add, of nothing: orders store-load", &[0, 1]), Ok(vec![1]));
        assert_eq!(excused("atomic", &[4, 5]), Ok(vec![4]));
    }

    #[test]
    fn a_phrase_that_could_hide_another_failure_excuses_none() {
        for phrase in ["", " ", "add", "add: ", "store", "load", "or: store-load", "atomic"] {
            assert_eq!(excused(phrase, &[0, 5]), Err(Misfit::Stale), "{phrase:?}");
        }
        assert!(matches!(excused("orders", &[0, 2]), Err(Misfit::Several(_))));
        assert!(matches!(excused("store-load", &[0]), Err(Misfit::TooWide(..))));
    }
}
