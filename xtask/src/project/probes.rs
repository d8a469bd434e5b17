//! What a project calls its functions, which snapshot holds each, and what `mutate` asks of them.

use std::collections::BTreeMap;

use asm_check::mutate::Probe;
use lock_targets::Word;
use serde::Deserialize;
use toml::Spanned;

use super::check::readable;

/// `[probes]`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probes {
    /// What a probe's symbol has before its name. Each function that starts so must be listed.
    #[serde(default)]
    pub prefix: String,
    /// By name, the symbols of the probes that do not follow that rule.
    #[serde(default)]
    pub symbols: BTreeMap<Spanned<String>, String>,
    /// Whether a snapshot only names code that an earlier probe has shown.
    #[serde(default)]
    pub fold: bool,
    #[serde(rename = "snapshot")]
    pub groups: Vec<Group>,
}

/// The probes of one snapshot file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: Spanned<Word>,
    pub probes: Vec<Spanned<String>>,
}

/// `[mutate]`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct MutateRules {
    /// These probes, or those of these snapshots, are not weakened.
    pub skip: Vec<Spanned<String>>,
    /// These checks are not run again for each weakening.
    pub skip_checks: Vec<Spanned<String>>,
    /// On a weak machine, each barrier of these must be missed if it is taken out.
    pub no_spare: Vec<Spanned<String>>,
    /// On a weak machine, some barrier of each must be needed.
    pub must_order: Vec<Spanned<String>>,
}

impl Probes {
    pub fn names(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.groups.iter().flat_map(|group| &group.probes)
    }

    /// All but those that `skip` names, itself or by its snapshot.
    pub fn without(&self, skip: &[Spanned<String>]) -> Vec<Probe> {
        let is_kept = |name: &str| skip.iter().all(|it| it.get_ref() != name);
        let groups = self.groups.iter().filter(|group| is_kept(group.name.get_ref()));
        let names = groups.flat_map(|group| &group.probes).map(|name| name.get_ref().as_str());
        names.filter(|name| is_kept(name)).map(|name| self.probe(name)).collect()
    }

    pub fn probe(&self, name: &str) -> Probe {
        let symbol = self.symbols.get(name).cloned();
        let symbol = readable(&symbol.unwrap_or_else(|| format!("{}{name}", self.prefix)));
        Probe { name: name.to_owned(), symbol }
    }
}
