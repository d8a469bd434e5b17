//! Which objects a linker would take from an archive. The image has them all, and that makes a
//! difference only where one overrides a weak definition in another.

use std::collections::BTreeSet;

use object::elf::{STB_LOCAL, STB_WEAK};
use rustc_hash::FxHashMap;

use super::elf::{Home, Unit};
use super::names::readable_name;

#[derive(Default)]
pub struct Members {
    /// Each name that is defined, with the first member that does so.
    first: FxHashMap<String, usize>,
    /// By member, the names that it uses and does not define.
    needs: Vec<Vec<String>>,
    /// Names, each with a member that defines it weakly and one that overrides that.
    overrides: Vec<(String, usize, usize)>,
}

impl Members {
    pub fn new(units: &[Unit]) -> Self {
        let globals = || {
            let numbered = units.iter().enumerate();
            let all =
                numbered.flat_map(|(member, unit)| unit.symbols.iter().map(move |s| (member, s)));
            all.filter(|(_, symbol)| symbol.binding != STB_LOCAL)
        };
        let defined = |is_weak| {
            globals().filter(move |(_, s)| {
                s.home != Home::Undefined && (s.binding == STB_WEAK) == is_weak
            })
        };
        let strong: FxHashMap<_, _> = defined(false).map(|(member, s)| (s.name, member)).collect();
        let overridden =
            |(weak, name): (usize, &str)| Some((name.to_owned(), weak, *strong.get(name)?));
        let overrides = defined(true).map(|(member, s)| (member, s.name)).filter_map(overridden);
        let mut members = Self { overrides: overrides.collect(), ..Self::default() };
        if members.overrides.is_empty() {
            return members;
        }
        members.needs.resize(units.len(), Vec::new());
        for (member, symbol) in globals() {
            let (name, is_weak) = (readable_name(symbol.name), symbol.binding == STB_WEAK);
            match symbol.home {
                Home::Undefined if is_weak => {}
                Home::Undefined => members.needs[member].push(name),
                _ => drop(members.first.entry(name).or_insert(member)),
            }
        }
        members
    }

    /// A name whose weak definition a program that uses only `roots` would keep, and the image does not.
    pub fn in_doubt(&self, roots: &[&str]) -> Option<String> {
        let (mut taken, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(name) = pending.pop() {
            if let Some(&member) = self.first.get(name)
                && taken.insert(member)
            {
                pending.extend(self.needs[member].iter().map(String::as_str));
            }
        }
        let is_kept = |(_, weak, strong): &&(String, usize, usize)| {
            taken.contains(weak) && !taken.contains(strong)
        };
        self.overrides.iter().find(is_kept).map(|(name, ..)| readable_name(name))
    }
}
