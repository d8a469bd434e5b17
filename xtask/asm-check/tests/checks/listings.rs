use asm_check::listing::{Listing, as_objdump};
use asm_check::probes;

use crate::support::listing;

fn all_probes() -> String {
    let names = probes::names().filter(|name| !["wait_loop", "emulated_enter"].contains(name));
    names.map(|name| format!("probe_{name}: blr; ")).collect::<String>() + "Locked::enter: blr"
}

const WAIT_LOOP: &str =
    "_RNvMNtCseZfCL9fvjZP_9lock_core13raw_spin_lockNtB2_11RawSpinLock14lock_contended";

#[test]
fn a_snapshot_has_labels_and_names_for_addresses_and_hashes() {
    let source = format!(
        "{}; {WAIT_LOOP}: nop; 7: bl @sleep; beq @3; bl @probe_tas; b @7; 3: blr; .long 0x0",
        all_probes()
    );
    let assembly = probes::assembly(&listing(&source)).unwrap();
    assert_eq!(
        assembly["wait_loop"],
        "     nop\n  1: bl sleep\n     beq 2f\n     bl probe_tas\n     b 1b\n  2: blr\n"
    );
}

#[test]
fn a_missing_or_unlisted_probe_is_an_error() {
    let error = |source: &str| probes::assembly(&listing(source)).unwrap_err().to_string();
    assert!(error(&all_probes()).contains("`wait_loop` is missing"));
    assert!(error("probe_new: blr").contains("`probe_new` is in no snapshot"));
}

#[test]
fn a_line_that_is_not_objdumps_is_named() {
    let error = Listing::parse(&(as_objdump("it: nop") + "\t...\n")).unwrap_err();
    assert_eq!(error.to_string(), "line 9: expected an instruction, found \"...\"");
}
