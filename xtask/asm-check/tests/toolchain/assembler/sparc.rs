//! gas for SPARC.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::Sparc64],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "(rd|wr)h?pr .*|done|retry|saved|restored",
        reason: "only a kernel may run it",
    }],
};

const EVERYTHING: &str = "-Av9m8";

fn settings(_: InstructionSet) -> Settings {
    let rare = "membar #StoreLoad; stbar; cas [%o0], %o1, %o2; rd %ccr, %g0; pause 128";
    Settings {
        preamble: "",
        cpu,
        everything: vec![Gas::options(EVERYTHING)],
        modes: vec![Mode::of_words("v9", Gas::options(EVERYTHING), rare)],
        line: as_printed,
        alike: &[
            "g0 g1 g2 g3 g4 g5 g6 g7 o0 o1 o2 o3 o4 o5 o7 sp l0 l1 l2 l3 l4 l5 l6 l7 i0 i1 i2 i3 i4 i5 i7 fp",
        ],
    }
}

fn cpu(name: &str) -> Option<Gas> {
    let level = match name {
        "v9" => "v9",
        "ultrasparc" => "v9a",
        "ultrasparc3" | "niagara" | "niagara2" => "v9b",
        "niagara3" => "v9d",
        "niagara4" => "v9v",
        "niagara7" => "v9m",
        "m8" => "v9m8",
        _ => return None,
    };
    Some(Gas::options(format!("-A{level}")))
}
