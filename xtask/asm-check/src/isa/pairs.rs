//! What a manual asks of a load-linked and its store-conditional, before it promises progress.
//!
//! On every architecture the two have one address and size, with no access, call, system call or
//! clearing of the reservation between them.

use super::Instruction;

/// The further conditions of one architecture.
pub struct PairRules {
    pub allows_fence: bool,
    pub allows_refetch: bool,
    pub allows_prefetch: bool,
    pub allows_indirect_jump: bool,
    /// The most bytes that the code from one to the other may span.
    pub most_bytes: Option<u64>,
    /// The most instructions that the pair and its retry may span. If there is such a limit, the
    /// retry is held to the same conditions, and only it may jump backwards.
    pub constrained_loop: Option<usize>,
    /// What else an instruction is, that may cost the reservation.
    pub objection: fn(&Instruction) -> Option<&'static str>,
    /// Why an instruction is likely to be a slip, given the load-linked that is open.
    pub suspicion: fn(&Instruction, &Instruction) -> Option<&'static str>,
}

impl PairRules {
    /// No further condition.
    pub const NONE: Self = Self {
        allows_fence: true,
        allows_refetch: true,
        allows_prefetch: true,
        allows_indirect_jump: true,
        most_bytes: None,
        constrained_loop: None,
        objection: |_| None,
        suspicion: |_, _| None,
    };
}
