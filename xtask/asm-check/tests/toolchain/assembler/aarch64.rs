//! gas for AArch64.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::AArch64],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "eret|drps|hvc .*|smc .*",
        reason: "only a kernel may run it",
    }],
};

fn settings(_: InstructionSet) -> Settings {
    let rare = "dmb ish; dmb ishld; dsb sy; isb; sb; clrex; yield; wfe; sev; sevl; wfet x0; bti c; paciasp";
    Settings {
        preamble: "",
        cpu: |name| {
            let option = if name.starts_with("armv") { "arch" } else { "cpu" };
            Some(Gas::options(format!("-m{option}={name}")))
        },
        everything: vec![Gas::options("-march=all")],
        modes: vec![Mode::of_words("a64", Gas::options("-march=all"), rare)],
        line: as_printed,
        alike: &[],
    }
}
