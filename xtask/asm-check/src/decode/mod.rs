use serde::{Deserialize, Serialize};

/// Which decoder reads a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum InstructionSet {
    X86,
    #[serde(rename = "x86-64")]
    X86_64,
    AArch64,
    Arm,
    PowerPc,
    PowerPc64,
    RiscV64,
    S390x,
    Sparc64,
    Mips,
    Mips64,
}
