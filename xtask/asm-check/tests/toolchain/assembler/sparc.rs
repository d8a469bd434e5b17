//! gas for SPARC.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::Sparc64],
    settings,
    exceptions: &[
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "(rd|wr)h?pr .*|done|retry|saved|restored|allclean|sir( .*)?|.* #ASI_(N|AIU[PS])(_L)?(,.*)?",
            reason: "only a kernel may run it",
        },
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: r"rd %asr\d+, .*|wr .*, %asr\d+|.*\] \(\d+\)(,.*)?",
            reason: "V9 leaves this register or address space to each CPU",
        },
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "(st|cas|swap|ldstub).* #ASI_[PS]NF(_L)?(,.*)?",
            reason: "only a load may use a space that does not fault",
        },
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "cb(n|[0-3]*)(,a)? .*",
            reason: "V9 dropped V8's coprocessor",
        },
        Exception {
            dispute: Dispute::GasRefuses,
            cpus: "ultrasparc",
            instruction: "(ld|st)da .* #ASI_(PST|FL|BLK).*",
            reason: "it has these spaces, whose names gas takes only for later CPUs",
        },
        Exception {
            dispute: Dispute::GasRefuses,
            cpus: "niagara3 niagara4",
            instruction: "fpcmpu(eq|ne|gt|le)8 .*",
            reason: "objdump gives the M7's name to VIS 3's `fucmp`",
        },
    ],
};

const EVERYTHING: &str = "-Av9m8";

fn settings(_: InstructionSet) -> Settings {
    let rare = "membar #StoreLoad; stbar; cas [%o0], %o1, %o2; rd %ccr, %g0; pause 128; \
        mwait 8; wr %g1, 4, %pause; rd %stick, %o0; fucmple8 %f0, %f2, %o0; cwbe %o0, 1, .; \
        stda %f0, [%o0] 0xc0; stxa %g0, [%o0] 0xe2; stxa %g0, [%o0] 0x82; lda [%o0] 4, %o0";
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
        "ultrasparc3" => "v9b",
        "niagara" | "niagara2" => "v9c",
        "niagara3" => "v9d",
        "niagara4" => "v9v",
        "niagara7" => "v9m",
        "m8" => "v9m8",
        _ => return None,
    };
    Some(Gas::options(format!("-A{level}")))
}
