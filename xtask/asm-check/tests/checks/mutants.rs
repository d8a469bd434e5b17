//! Weakening each barrier in turn.

use asm_check::clients::{Acquire::Waits, Effort};
use asm_check::image::Image;
use asm_check::mutate::{Error, Mutation};
use asm_check::{InstructionSet::AArch64, MemoryModel::Armv8, Refusal};

use crate::auditing::{any_cpu, lock_check};

/// The weakenings that no obligation notices, of a lock that first passes a message and does
/// `missed` if that fails.
fn survivors(missed: &str) -> Result<Vec<String>, Error> {
    let source = format!(
        "take: mov w9, #0x1; add x1, x0, #0x8; ldar w8, [x1]; cbz w8, @1; ldr w8, [x0, #4];
         cbnz w8, @1; {missed}; 1: swpa w9, w8, [x0]; cbnz w8, @1; ret;
         give: mov w9, #0x1; add x1, x0, #0x8; str w9, [x0, #4]; stlr w9, [x1]; stlr wzr, [x0]; ret;
         deep: bl @deep; ret"
    );
    let image = Image::from_text(AArch64, false, &source);
    let (check, rules, effort) = (lock_check(Waits), &any_cpu(AArch64), Effort::default());
    let audit = check.run(&image, rules, Armv8, effort).unwrap();
    let checks = &[(&check, &audit)];
    let (image, memory_model, probes) = (&image, Armv8, &[]);
    let all = Mutation { image, memory_model, rules, checks, probes, takes_others: true, effort }
        .mutants()?;
    Ok(all.into_iter().filter(|it| it.needed_for.is_none()).map(|it| it.change).collect())
}

#[test]
fn a_mutant_whose_search_hits_a_limit_is_no_survivor() {
    let all = survivors("nop").unwrap();
    assert!(all.contains(&"ldar -> ldr".to_owned()) && !all.contains(&"swpa -> swp".to_owned()));
    let limited = survivors("bl @deep");
    assert!(matches!(limited, Err(Error::Refused(Refusal::Limit(..)))), "{limited:?}");
}
