use asm_check::image::Image;
use asm_check::{InstructionSet, probes};

fn image(source: &str) -> Image {
    Image::from_text(InstructionSet::PowerPc64, true, source)
}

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
    let assembly = probes::assembly(&image(&source)).unwrap();
    assert_eq!(
        assembly["wait_loop"],
        "     nop\n  1: bl sleep\n     beq 2f\n     bl probe_tas\n     b 1b\n  2: blr\n"
    );
}

#[test]
fn a_missing_or_unlisted_probe_is_an_error() {
    let error = |source: &str| probes::check(&image(source)).unwrap_err().to_string();
    assert!(error(&all_probes()).contains("`wait_loop` is missing"));
    assert!(error("probe_new: blr").contains("`probe_new` is in no snapshot"));
}
