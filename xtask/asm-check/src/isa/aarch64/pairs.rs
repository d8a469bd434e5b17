//! Arm ARM (DDI 0487), "Load-Exclusive and Store-Exclusive instruction usage restrictions".

use crate::isa::PairRules;

pub const RULES: PairRules = PairRules {
    allows_refetch: false,
    allows_prefetch: false,
    allows_indirect_jump: false,
    objection: |instruction| match instruction.mnemonic() {
        "msr" => Some("a write to a system register"),
        "dc" | "ic" | "at" | "tlbi" | "sys" => Some("cache maintenance"),
        _ => None,
    },
    ..PairRules::NONE
};
