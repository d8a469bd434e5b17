//! Each probe's code across the rows, with its barriers marked.

use asm_check::image::without_label;
use asm_check::mutate::Mutant;
use serde::Serialize;

use crate::stages::results::{Results, RowResult};

#[derive(Serialize)]
pub struct Group<'a> {
    name: &'a str,
    probes: Vec<Probe<'a>>,
}

#[derive(Serialize)]
struct Probe<'a> {
    name: &'a str,
    variants: Vec<Variant<'a>>,
}

/// Code that one or more rows have.
#[derive(Serialize)]
struct Variant<'a> {
    rows: Vec<&'a str>,
    lines: Vec<Line<'a>>,
}

#[derive(PartialEq, Serialize)]
struct Line<'a> {
    text: &'a str,
    mark: Option<Mark>,
    /// What came of each weakening.
    notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    /// It orders memory or is atomic, and no weakening was tried.
    Ordering,
    /// Every weakening breaks an obligation.
    Needed,
    /// Something is needed here, but less would do.
    Weaker,
    /// No obligation misses it.
    Spare,
}

pub fn groups(results: &Results) -> Vec<Group<'_>> {
    let mut groups = Vec::<Group>::new();
    for row in &results.rows {
        let listed =
            row.groups.iter().flat_map(|it| it.functions.iter().map(|name| (&*it.name, name)));
        // The first release stored no groups.
        let unlisted = row.assembly.keys().filter(|_| row.groups.is_empty()).map(|name| ("", name));
        for (group, name) in listed.chain(unlisted) {
            let Some(lines) = lines(row, name) else { continue };
            let new = Group { name: group, probes: Vec::new() };
            let probes = &mut find_or_push(&mut groups, |it| it.name == group, new).probes;
            let new = Probe { name, variants: Vec::new() };
            let variants = &mut find_or_push(probes, |it| it.name == name, new).variants;
            match variants.iter_mut().find(|variant| variant.lines == lines) {
                Some(variant) => variant.rows.push(&row.name),
                None => variants.push(Variant { rows: vec![&row.name], lines }),
            }
        }
    }
    groups
}

fn find_or_push<T>(all: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: T) -> &mut T {
    match all.iter().position(is_it) {
        Some(at) => &mut all[at],
        None => all.push_mut(new),
    }
}

fn lines<'a>(row: &'a RowResult, probe: &str) -> Option<Vec<Line<'a>>> {
    let line = |(text, number)| {
        let is_here = |mutant: &&Mutant| mutant.probe == probe && mutant.line == number;
        let mutants: Vec<_> = row.mutants.iter().filter(is_here).collect();
        let mark = match mutants.iter().filter(|mutant| mutant.needed_for.is_some()).count() {
            _ if mutants.is_empty() => row
                .instruction_set
                .filter(|decoder| decoder.is_ordering(without_label(text)))
                .map(|_| Mark::Ordering),
            0 => Some(Mark::Spare),
            needed if needed == mutants.len() => Some(Mark::Needed),
            _ => Some(Mark::Weaker),
        };
        let notes = mutants.iter().map(|mutant| format!("{}: {}", mutant.change, mutant.verdict()));
        Line { text, mark, notes: notes.collect() }
    };
    Some(row.assembly.get(probe)?.lines().zip(1..).map(line).collect())
}
