//! What each `asm!` block declares, against what its instructions do.
//!
//! The compiler believes a declaration, and may build right code from a wrong one for years. So
//! each block is taken from the MIR, given registers, assembled by itself, and decoded.

mod effects;
mod mir;
mod source;

use self::effects::Effects;
pub use self::mir::{Block, blocks_in};
pub use self::source::assembly_of;
use crate::image::Image;
use crate::{InstructionSet, Refusal};

/// A declaration that one instruction breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{function}: `{instruction}` {breach}")]
pub struct Misdeclared {
    /// As the MIR names it.
    pub function: String,
    /// With registers of the checker's choice.
    pub instruction: String,
    /// What it does.
    pub breach: Breach,
}

/// How.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Breach {
    #[error("touches or orders memory, and its `asm!` block says `nomem`")]
    NoMemory,
    #[error("writes or orders memory, and its `asm!` block says `readonly`")]
    ReadOnly,
    #[error("changes the flags, and its `asm!` block says `preserves_flags`")]
    Flags,
    #[error("moves the stack pointer or stores by it, and its `asm!` block says `nostack`")]
    Stack,
    #[error("changes a register that its `asm!` block does not declare")]
    Undeclared,
    #[error("changes a register that its `asm!` block declares only as `in`")]
    Input,
    #[error("writes a late output, which may be the register of an input that is read after it")]
    LateOutput,
    #[error(
        "reads r0 as 0, and its `asm!` block lets that operand be r0: `reg` is too wide a class"
    )]
    ZeroBase,
}

/// Why a block cannot be judged.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Unjudged {
    #[error("{0}: the compiler prints its `asm!` block in a way that is not known")]
    Unread(String),
    #[error("{0}: its `asm!` block has {1}, which is not supported")]
    Unsupported(String, String),
    #[error("{0}: it is not known what `{1}` in its `asm!` block does")]
    Instruction(String, String),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// `image` is what [`assembly_of`] the same blocks assembled to.
pub fn misdeclared(
    blocks: &[Block],
    instruction_set: InstructionSet,
    image: &Image,
) -> Result<Vec<Misdeclared>, Unjudged> {
    let mut all = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let steps = Effects::of_block(index, block, instruction_set.architecture(), image)?;
        let mut seen = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            for breach in breaches(block, &steps, at) {
                if !seen.contains(&breach) {
                    seen.push(breach.clone());
                    let (function, instruction) = (block.function.clone(), step.text.clone());
                    all.push(Misdeclared { function, instruction, breach });
                }
            }
        }
    }
    Ok(all)
}

fn breaches(block: &Block, steps: &[Effects], at: usize) -> impl Iterator<Item = Breach> {
    let step = &steps[at];
    let written = || step.written.iter().map(|&operand| (operand, &block.operands[operand]));
    let is_overwritten = |output: usize| {
        let mut later = steps[Effects::first_after(steps, at)..].iter().flat_map(|it| &it.read);
        later.any(|&input| input != output && block.may_share(output, input))
    };
    [
        (Breach::NoMemory, block.has("NOMEM") && (step.reads_memory || step.writes_or_orders)),
        (Breach::ReadOnly, block.has("READONLY") && step.writes_or_orders),
        (Breach::Flags, block.has("PRESERVES_FLAGS") && step.changes_flags),
        (Breach::Stack, block.has("NOSTACK") && step.uses_stack),
        (Breach::ZeroBase, step.may_lose_base),
        (Breach::Undeclared, step.changes_others),
        (Breach::Input, written().any(|(index, _)| !block.may_change(index))),
        (Breach::LateOutput, written().any(|(index, it)| it.is_late && is_overwritten(index))),
    ]
    .into_iter()
    .filter_map(|(breach, is_so)| is_so.then_some(breach))
}
