//! gas for PowerPC.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::PowerPc, InstructionSet::PowerPc64],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "rfid?|m[ft]msrd? .*|tlb.*",
        reason: "only a kernel may run it",
    }],
};

const EVERYTHING: &str = "-mregnames -mpower10 -many";

fn settings(_: InstructionSet) -> Settings {
    let rare = "sync; lwsync; isync; eieio; lwarx 3,0,4,1; lbarx 3,0,4; ldarx 3,0,4; mftb 3";
    Settings {
        preamble: "",
        cpu,
        everything: vec![Gas::options(EVERYTHING)],
        modes: vec![Mode::of_words("power", Gas::options(EVERYTHING), rare)],
        line: as_printed,
        alike: &["lt gt eq so"],
    }
}

fn cpu(name: &str) -> Option<Gas> {
    let option = match name {
        "8540" | "8548" => "e500",
        "powerpc" | "750" => "ppc",
        "powerpc64" => "ppc64",
        "powerpc64le" => "power8",
        "970" => "power4 -maltivec",
        _ => name,
    };
    Some(Gas::options(format!("-mregnames -m{option}")))
}
