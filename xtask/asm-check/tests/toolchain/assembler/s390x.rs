//! gas for z/Architecture.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::S390x],
    settings,
    exceptions: &[
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: CONTROL,
            reason: "it is privileged, or needs what Linux does not set up",
        },
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "bnor %r0",
            reason: "it runs, but is no barrier before the z196",
        },
        Exception {
            dispute: Dispute::GasRefuses,
            cpus: "z13 arch11",
            instruction: "(prno|[vw]fl(ls|rd)) .*",
            reason: "objdump gives the z14's name to an instruction of the z13",
        },
    ],
};

/// Those of chapters 10 and 14 of the Principles of Operation, and of the counter facilities.
const CONTROL: &str = "(bakr|bsa|bsg|csch|csp|cspg|diag|ecctr|ecpga|epair|epar|epctr|ereg|eregg|esair|\
    esar|esea|esta|hsch|iac|idte|ipk|ipte|iske|ivsk|lasp|lcctl|lctl|lctlg|lpctl|lpp|\
    lpsw|lpswe|lptea|lra|lrag|lray|lsctl|lura|lurag|msch|msta|mvcdk|mvck|mvcos|mvcp|\
    mvcs|mvcsk|mvpg|palb|pc|pfmf|pgin|pgout|pr|pt|ptf|pti|ptlb|qctri|qsi|rchp|rp|\
    rrbe|rsch|sac|sacf|sal|scctr|schm|sck|sckc|sckpf|sie|siga|sigp|spctr|spka|spt|\
    spx|ssair|ssar|ssch|sske|ssm|stap|stckc|stcps|stcrw|stctg|stctl|stfl|stidp|stnsm|\
    stosm|stpt|stpx|strag|stsch|stsi|stura|sturg|tar|tb|tpi|tprot|trace|tracg|trap2|\
    trap4|tsch|xsch)( .*)?";

const EVERYTHING: &str = "-march=arch14";

fn settings(_: InstructionSet) -> Settings {
    let mode = Mode {
        name: "z",
        gas: Gas::options(EVERYTHING),
        piece_bytes: 6,
        openings: &[],
        rare: "bcr 14,0; bcr 15,0; laa %r1,%r2,0(%r3); niai 4,0; ppa %r1,%r0,1; \
            prno %r2,%r4; wflls %v0,%v1; popcnt %r1,%r2,8; troo %r2,%r4,1; ts 0(%r2); \
            cdsg %r2,%r4,0(%r1); lg %r1,-8(%r2); ldgr %f0,%r1; stckf 0(%r1)",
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
