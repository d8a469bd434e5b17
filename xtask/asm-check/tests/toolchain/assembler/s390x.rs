//! gas for z/Architecture.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::S390x],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "lpswe? .*|lctlg? .*|ssm .*",
        reason: "only a kernel may run it",
    }],
};

const EVERYTHING: &str = "-march=arch14";

fn settings(_: InstructionSet) -> Settings {
    let mode = Mode {
        name: "z",
        gas: Gas::options(EVERYTHING),
        piece_bytes: 6,
        openings: &[],
        rare: "bcr 14,0; bcr 15,0; laa %r1,%r2,0(%r3); niai 4,0; ppa %r1,%r0,1",
    };
    Settings {
        preamble: "",
        cpu: |name| Some(Gas::options(format!("-march={name}"))),
        everything: vec![Gas::options(EVERYTHING)],
        modes: vec![mode],
        line: as_printed,
        alike: &[],
    }
}
