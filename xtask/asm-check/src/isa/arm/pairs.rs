//! Arm ARM (DDI 0406 and 0487), "Load-Exclusive and Store-Exclusive usage restrictions".

use crate::isa::PairRules;

pub const RULES: PairRules = PairRules {
    allows_refetch: false,
    allows_prefetch: false,
    allows_indirect_jump: false,
    ..PairRules::NONE
};
