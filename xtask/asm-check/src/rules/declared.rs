//! The rules that a row declares in its `target.toml`.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::{Finding, Intruder, Rule};
use crate::Instruction;
use crate::image::Image;

/// An instruction that the row's oldest CPU must not be given, such as one with an erratum.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Forbidden {
    /// What it looks like.
    pub instruction: Pattern,
    /// What would happen.
    pub reason: String,
}

/// An instruction that a probe must contain.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Required {
    /// The probe's name, as in the snapshots.
    pub probe: String,
    /// What it looks like.
    pub instruction: Pattern,
    /// What it is for.
    pub reason: String,
}

/// Functions of the compiler's own that spill inside an LL/SC pair in a debug build.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DebugSpill {
    /// What their names start with, after `core::`.
    pub function: String,
    /// Why the row lives with it.
    pub reason: String,
}

impl DebugSpill {
    /// Whether it describes `finding`. Nothing in a project's own functions is ever covered.
    pub fn covers(&self, finding: &Finding, image: &Image) -> bool {
        // A method of `<core::Type as Trait>` may be anyone's.
        let path = image.path_at(finding.address).filter(|path| !path.contains(" as "));
        let name =
            path.as_ref().and_then(|path| path.trim_start_matches('<').strip_prefix("core::"));
        name.is_some_and(|name| name.starts_with(&self.function))
            && finding.rule == Rule::InsidePair(Intruder::Access)
    }
}

/// What an attempt to take a lock does first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// A plain load first, and no write to a held lock.
    ReadFirst,
    /// Its atomic instruction.
    Plain,
}

/// A regular expression for a whole mnemonic, or for a whole instruction with its operands.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    source: String,
    whole: Regex,
}

impl Pattern {
    /// Whether it describes `instruction`.
    pub fn matches(&self, instruction: &Instruction) -> bool {
        self.whole.is_match(instruction.mnemonic()) || self.whole.is_match(&instruction.text)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // A rule that can match nothing would pass in silence. objdump prints lower-case ASCII.
        let is_plain = source.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
        let has_word = source.contains(|c: char| c.is_ascii_lowercase());
        if !is_plain || !has_word || source.trim() != source || source.contains("  ") {
            return Err(format!(
                "{source:?} is not spelled as in the snapshots: lower-case ASCII, with single spaces"
            ));
        }
        // Alone first, so that a stray bracket cannot pair up with the added ones.
        match Regex::new(&source).and_then(|_| Regex::new(&format!("^(?:{source})$"))) {
            Ok(whole) => Ok(Self { source, whole }),
            Err(why) => Err(format!("{source:?} is not a regular expression: {why}")),
        }
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.source
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.source.fmt(f)
    }
}
