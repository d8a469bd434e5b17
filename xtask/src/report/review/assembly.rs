//! A change to one probe, in a few words.

use asm_check::InstructionSet;
use asm_check::image::without_label;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A change of more instructions than this is not spelled out, unless they order memory.
const MOST_SPELLED_OUT: usize = 4;

pub struct Difference {
    pub what: String,
    pub is_ordering: bool,
}

pub fn difference(old: &str, new: &str, decoder: Option<InstructionSet>) -> Option<Difference> {
    if old == new {
        return None;
    }
    let [old, new] = [old, new].map(|text| text.lines().map(without_label).collect::<Vec<_>>());
    let is_ordering = |line: &&str| decoder.is_some_and(|decoder| decoder.is_ordering(line));
    let all = edits(&old, &new);
    let lines = || all.iter().flat_map(|(removed, added)| removed.iter().chain(added));
    if !all.is_empty()
        && (all.iter()).all(|(removed, added)| removed.len() == added.len())
        && lines().all(is_ordering)
        || (1..=MOST_SPELLED_OUT).contains(&lines().count())
    {
        return Some(Difference { what: spell(&all), is_ordering: lines().any(is_ordering) });
    }
    let [old, new] = [old, new].map(|lines| {
        lines.into_iter().filter(is_ordering).map(without_registers).collect::<Vec<_>>()
    });
    let ordering = edits(&old, &new);
    Some(match decoder {
        None => Difference { what: "many instructions".to_owned(), is_ordering: true },
        Some(_) if ordering.is_empty() => Difference {
            what: "other code, around the same barriers".to_owned(),
            is_ordering: false,
        },
        Some(_) => Difference { what: spell(&ordering), is_ordering: true },
    })
}

type Edit<'a> = (Vec<&'a str>, Vec<&'a str>);

fn edits<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<Edit<'a>> {
    let steps = capture_diff_slices(Algorithm::Myers, old, new);
    let changes = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    changes.map(|step| (old[step.old_range()].to_vec(), new[step.new_range()].to_vec())).collect()
}

fn spell(edits: &[Edit]) -> String {
    let side =
        |lines: &[&str]| if lines.is_empty() { "nothing".to_owned() } else { lines.join("; ") };
    let mut parts: Vec<_> =
        edits.iter().map(|(old, new)| format!("{} → {}", side(old), side(new))).collect();
    parts.sort();
    parts.dedup();
    parts.join(", ")
}

/// The compiler's choice of registers is no change of ordering. A barrier has at most two operands.
fn without_registers(line: &str) -> &str {
    let is_access = line.contains(['[', '(']) || line.matches(',').count() > 1;
    let operands = line.find([',', '[', '(']).and_then(|first| line[..first].rfind(' '));
    operands.filter(|_| is_access).map_or(line, |start| &line[..start])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(old: &str, new: &str) -> (String, bool) {
        let [old, new] = [old, new].map(|text| text.replace("; ", "\n"));
        let difference = difference(&old, &new, Some(InstructionSet::PowerPc64)).unwrap();
        (difference.what, difference.is_ordering)
    }

    #[test]
    fn a_small_change_is_spelled_out() {
        let weaker = described("sync; li r3,1; 1: sync; blr", "lwsync; li r3,1; 1: lwsync; blr");
        assert_eq!(weaker, ("sync → lwsync".to_owned(), true));
        assert_eq!(described("sync; blr", "blr"), ("sync → nothing".to_owned(), true));
        assert_eq!(described("li r3,1", "li r3,2"), ("li r3,1 → li r3,2".to_owned(), false));
    }

    #[test]
    fn a_barrier_is_found_among_new_registers() {
        let old = "li r4,1; lwarx r5,0,r3; stwcx. r4,0,r3; sync; mr r3,r5";
        let renamed = old.replace("r4", "r6").replace("r5", "r7");
        assert!(!described(old, &renamed).1);
        let weaker = described(old, &renamed.replace("sync", "lwsync"));
        assert_eq!(weaker, ("sync → lwsync".to_owned(), true));
    }
}
