//! The RISC-V manual, "Eventual Success of Store-Conditional Instructions": constrained loops.

use crate::isa::PairRules;

/// The base integer set as objdump spells it, less loads, stores, fences and system instructions.
const BASE: &str = "add addi addiw addw and andi auipc li lui mv neg negw nop not or ori seqz \
    sext.w sgtz sll slli slliw sllw slt slti sltiu sltu sltz snez sra srai sraiw sraw srl srli \
    srliw srlw sub subw xor xori zext.b beq beqz bge bgeu bgez bgt bgtu bgtz ble bleu blez blt \
    bltu bltz bne bnez j jal";

pub const RULES: PairRules = PairRules {
    allows_fence: false,
    allows_refetch: false,
    allows_indirect_jump: false,
    constrained_loop: Some(16),
    objection: |instruction| {
        let is_base = BASE.split_whitespace().any(|name| name == instruction.mnemonic());
        let is_prefetch = instruction.mnemonic().starts_with("prefetch.");
        (!is_base && !is_prefetch).then_some("an instruction from outside the base integer set")
    },
    ..PairRules::NONE
};
