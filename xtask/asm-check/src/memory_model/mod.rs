use std::fmt;

use serde::{Deserialize, Serialize};

/// Which executions a machine allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MemoryModel {
    /// Total store order: x86, s390x and SPARC.
    Tso,
    /// AArch64.
    Armv8,
    /// PowerPC.
    Power,
    /// ARMv7 and ARMv6.
    Armv7,
    /// RISC-V.
    Rvwmo,
    /// Ordered by fences alone: MIPS.
    Weak,
}

impl fmt::Display for MemoryModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["TSO", "ARMv8", "Power", "ARMv7", "RVWMO", "fully weak"][*self as usize])
    }
}
