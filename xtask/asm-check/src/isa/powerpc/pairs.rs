//! Power ISA, book II, "Reservations". A processor's own touch of a cache block loses none.

use crate::isa::PairRules;

pub const RULES: PairRules = PairRules {
    objection: |instruction, open| match instruction.mnemonic() {
        // What `reg` instead of `reg_nonzero` leads to.
        "li" if open.parts().1.starts_with("r0,") => {
            Some("`addi` from r0, which is shown so and adds to 0 and not to the loaded value,")
        }
        "dcbf" | "dcbst" | "dcbi" | "dcba" => Some("cache maintenance"),
        _ => None,
    },
    ..PairRules::NONE
};
