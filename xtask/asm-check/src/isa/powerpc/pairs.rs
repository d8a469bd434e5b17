//! Power ISA, book II, "Reservations". A processor's own touch of a cache block loses none.

use crate::isa::PairRules;

pub const RULES: PairRules = PairRules {
    objection: |instruction| {
        ["dcbf", "dcbst", "dcbi", "dcba"]
            .contains(&instruction.mnemonic())
            .then_some("cache maintenance")
    },
    // What `reg` instead of `reg_nonzero` leads to.
    suspicion: |instruction, open| {
        (instruction.mnemonic() == "li" && open.parts().1.starts_with("r0,")).then_some(
            "this is how `addi` from r0 is shown, and it adds to 0, not to the loaded value",
        )
    },
    ..PairRules::NONE
};
