//! Axiomatic memory models, one per file. None of them knows an instruction set.
//!
//! Two axioms are common to all, and the search enforces them: sequential consistency per location,
//! and the atomicity of read-modify-writes.

mod armv7;
mod armv8;
mod event;
mod execution;
mod order;
mod power;
mod relation;
mod rvwmo;
mod tso;
mod weak;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use event::{Dependencies, Event, Kind};
pub(crate) use execution::Execution;
pub(crate) use order::{Marks, Orders};
pub(crate) use relation::{MAX_ACCESSES, Relation, members};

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

/// The ways in which models differ on what an instruction's events are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dependence {
    pub status: StatusSource,
    /// Whether an atomic update of a thread's own stack is a full barrier.
    pub private_update_fences: bool,
    /// Whether the model gives no meaning to an acquire or a release.
    pub ignores_marks: bool,
}

/// What the success of a store-conditional depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum StatusSource {
    #[default]
    Nothing,
    Load,
    Store,
}

impl MemoryModel {
    pub(crate) fn allows(self, execution: &Execution) -> bool {
        match self {
            Self::Tso => tso::allows(execution),
            Self::Armv8 => armv8::allows(execution),
            Self::Power => power::allows(execution),
            Self::Armv7 => armv7::allows(execution),
            Self::Rvwmo => rvwmo::allows(execution),
            Self::Weak => weak::allows(execution),
        }
    }

    pub(crate) fn dependence(self) -> Dependence {
        let status = match self {
            // The Power ISA's own lock examples rely on `stwcx.; bne; isync`.
            Self::Power => StatusSource::Load,
            Self::Rvwmo => StatusSource::Store,
            _ => StatusSource::Nothing,
        };
        let ignores_marks = matches!(self, Self::Power | Self::Armv7 | Self::Weak);
        Dependence { status, private_update_fences: self == Self::Tso, ignores_marks }
    }
}
