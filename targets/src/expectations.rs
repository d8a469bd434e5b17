use asm_check::mutate::Survivor;
use asm_check::rules::{DebugSpill, Required, Shape};
use serde::{Deserialize, Serialize};

use crate::{Endian, Row, Word};

/// What the project that keeps a row's file expects of its own code there. It binds no other.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Expectations {
    /// Whether `asm!` is unstable here, so that the backend must be opted in to.
    #[serde(default)]
    pub unstable_asm: bool,
    /// Which backend the tests must find that they ran on.
    pub backend: Word,
    /// The shape that TAS_SPIN must have.
    pub tas_spin: Shape,
    /// What a probe must contain.
    #[serde(default)]
    pub require: Vec<Required>,
    /// A fault of the compiler's that the row reports, and does not fail on.
    pub debug_spill: Option<DebugSpill>,
    /// Weakenings that no obligation notices, each with its reason.
    #[serde(default)]
    pub survivor: Vec<Survivor>,
}

impl Expectations {
    /// What the identity test must find: backend, byte order and pointer width.
    pub fn identity(&self, row: &Row) -> String {
        let endian = if row.endian == Endian::Big { "big" } else { "little" };
        format!("{} {endian} {}", self.backend, row.pointer_width)
    }

    /// Whether the LL/SC pairs are the project's own to shape. LLVM puts a fence in its pairs.
    pub fn has_own_pairs(&self) -> bool {
        &*self.backend != "portable"
    }

    /// The crate that needs unstable features here, and the flag that opts it in.
    pub fn opt_in(&self) -> Option<(&'static str, &'static str)> {
        self.unstable_asm.then_some(("lock_core", "--cfg=lock_core_experimental_asm"))
    }
}
