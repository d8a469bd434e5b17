//! Functions as the text that snapshots hold.

use asm_check::InstructionSet::PowerPc64;
use asm_check::image::Image;
use asm_check::listing::Listing;

const MANGLED: &str =
    "_RNvMNtCseZfCL9fvjZP_9some_lock13raw_spin_lockNtB2_11TicketQueue14wait_your_turn";

#[test]
fn a_snapshot_has_labels_and_names_for_addresses_and_hashes() {
    let source = format!(
        "take: blr; {MANGLED}: nop; 7: bl @sleep; beq @3; bl @take; b @7; 3: blr; .long 0x0"
    );
    let image = Image::from_text(PowerPc64, true, &source);
    let listings = Listing::of_symbols(&image, &["TicketQueue::wait_your_turn"]).unwrap();
    assert_eq!(
        listings[0].text,
        "     nop\n  1: bl sleep\n     beq 2f\n     bl take\n     b 1b\n  2: blr\n"
    );
}

#[test]
fn a_function_brings_those_that_it_calls_and_no_other() {
    let source = "take: b @helper; unused: blr; helper: b @inner; inner: blr";
    let reach = Listing::reached_from(&Image::from_text(PowerPc64, true, source), &["take"]);
    let names = Vec::from_iter(reach.unwrap().listings.into_iter().map(|listing| listing.name));
    assert_eq!(names, ["helper", "inner", "take"]);
}
