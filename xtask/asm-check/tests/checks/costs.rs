//! Listing the atomic instructions and barriers that a call runs.

use asm_check::InstructionSet::AArch64;
use asm_check::costs::{self, Error};
use asm_check::image::Image;

/// `take` has a barrier that only a waiter runs, and calls a function that lies before it.
const LOCK: &str = "order: dmb ishld; ret;
    take: mov w9, #0x1; 1: swpa w9, w8, [x0]; cbz w8, @order; dmb ish; b @1;
    give: ldr w8, [x0, #4]; stlr wzr, [x0]; ret;
    twice: mov w9, #0x2; 2: ldaddl w9, w8, [x0]; cbz w8, @2; ret";

fn costs(functions: &[&str]) -> Result<Vec<String>, Error> {
    let functions = Vec::from_iter(functions.iter().map(ToString::to_string));
    let costs = costs::of(&Image::from_text(AArch64, false, LOCK), &functions)?;
    Ok(costs.iter().map(|instructions| instructions.join("; ")).collect())
}

#[test]
fn only_what_runs_is_listed_as_often_as_it_runs_and_in_that_order() {
    assert_eq!(
        costs(&["take", "give", "twice"]).unwrap(),
        ["swpa; dmb ishld", "stlr", "ldaddl; ldaddl"]
    );
}

#[test]
fn a_call_that_waits_or_is_missing_has_no_cost() {
    assert!(matches!(costs(&["take", "take"]), Err(Error::NoReturn(name)) if name == "take"));
    assert!(matches!(costs(&["taken"]), Err(Error::Refused(_))));
}
