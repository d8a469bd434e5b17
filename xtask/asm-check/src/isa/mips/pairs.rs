//! The MIPS instruction set manual, on what may make `sc` fail.

use crate::isa::PairRules;

pub const RULES: PairRules = PairRules {
    allows_prefetch: false,
    most_bytes: Some(2048),
    objection: |instruction| {
        ["cache", "synci"].contains(&instruction.mnemonic()).then_some("cache maintenance")
    },
    ..PairRules::NONE
};
