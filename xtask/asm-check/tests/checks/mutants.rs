//! Weakening each barrier in turn.

use asm_check::clients::{Acquire, Effort, Lock, Subject, of_lock};
use asm_check::explain::Verdict;
use asm_check::image::Image;
use asm_check::mutate::{Error, Mutant, mutants};
use asm_check::{InstructionSet::AArch64, MemoryModel::Armv8, Refusal};

use crate::auditing::any_cpu;

/// The acquire is needed. The barrier and the release each make the other needless.
const SOURCE: &str = "
    take: mov w9, #0x1; 1: swpa w9, w8, [x0]; cbnz w8, @1; ret; give: dmb ish; stlr wzr, [x0]; ret";

#[test]
fn a_mutant_whose_search_hits_a_limit_is_no_survivor() {
    let image = Image::from_text(AArch64, false, SOURCE);
    let lock = Lock { name: "it", acquire: "take", kind: Acquire::Waits, release: "give" };
    let (mut obligations, rules) = (of_lock(&lock), any_cpu(AArch64));
    // Up to the hand-over through a third thread, so that the longest search is an extra one.
    obligations.truncate(8);
    let within = |most_steps| Subject {
        effort: Effort { most_steps, ..Effort::default() },
        ..Subject::new(&image, Armv8, &|_| None)
    };
    let survivors = |all: Vec<Mutant>| {
        Vec::from_iter(all.into_iter().filter(|it| it.needed_for.is_none()).map(|it| it.change))
    };
    let all = survivors(mutants(&within(u64::MAX), &obligations, &rules).unwrap());
    assert!(all.contains(&"stlr -> str".to_owned()) && !all.contains(&"swpa -> swp".to_owned()));

    // The least that the code as it is can be judged in leaves an extra obligation unfinished.
    let verdict = |steps| {
        let subject = within(steps);
        Verdict::of(&subject, None, obligations.len(), subject.check(&obligations))
    };
    let least =
        Vec::from_iter(0..1 << 14).partition_point(|&it| verdict(it).violations.is_err()) as u64;
    assert!(!verdict(least).assumptions.unfinished.is_empty());
    let limited = mutants(&within(least), &obligations, &rules).map(survivors);
    assert!(matches!(limited, Err(Error::Refused(Refusal::Steps(_)))), "{limited:?}");
}
