//! Instructions as text, into [`ops`](crate::ops). One file per architecture; none of them knows a
//! memory model. They read both objdump's spelling and that of litmus tests.

mod aarch64;
mod arm;
mod flags;
mod mips;
mod operands;
mod powerpc;
mod riscv;
mod s390x;
mod sparc;
mod x86;

use serde::{Deserialize, Serialize};

use crate::listing::{Instruction, Target, without_label};
use crate::ops::{Decoded, Expr, Op, Reg};

pub(crate) use operands::number;

/// Which decoder reads a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum InstructionSet {
    X86,
    #[serde(rename = "x86-64")]
    X86_64,
    AArch64,
    Arm,
    PowerPc,
    PowerPc64,
    RiscV64,
    S390x,
    Sparc64,
    Mips,
    Mips64,
}

impl InstructionSet {
    /// What the header of an ELF file with such code has as `e_machine`.
    pub fn elf_machine(self) -> u16 {
        self.architecture().elf_machine
    }

    /// Whether a line of a snapshot is a barrier, or an access that is atomic or ordered.
    pub fn is_ordering(self, line: &str) -> bool {
        let instruction =
            Instruction { text: without_label(line).to_owned(), ..Instruction::default() };
        let orders = |op: &Op| {
            matches!(op, Op::Fence(_) | Op::Refetch | Op::Update { .. })
                || op.access().is_some_and(|access| !access.marks.is_empty())
        };
        let decoded = self.architecture().decode(&instruction);
        decoded.is_some_and(|decoded| decoded.ops.iter().any(orders))
    }

    pub(crate) fn architecture(self) -> &'static Architecture {
        match self {
            Self::X86 => &x86::X86,
            Self::X86_64 => &x86::X86_64,
            Self::AArch64 => &aarch64::AARCH64,
            Self::Arm => &arm::ARM,
            Self::PowerPc => &powerpc::POWERPC,
            Self::PowerPc64 => &powerpc::POWERPC64,
            Self::RiscV64 => &riscv::RISCV64,
            Self::S390x => &s390x::S390X,
            Self::Sparc64 => &sparc::SPARC64,
            Self::Mips => &mips::MIPS,
            Self::Mips64 => &mips::MIPS64,
        }
    }
}

/// All that the rest of the crate knows of an architecture.
pub(crate) struct Architecture {
    pub word_bytes: u32,
    /// `e_machine` in an ELF header.
    elf_machine: u16,
    /// `None` for an instruction that it does not know.
    decode: fn(&Parts, &mut Decoded) -> Option<()>,
    pub register: fn(&str) -> Option<Reg>,
    /// The same instruction with less ordering, in every way worth trying, weakest first.
    pub weaken: fn(&Instruction) -> Vec<String>,
    /// What is wrong with an instruction's registers, given the load-linked that is open.
    pub misuse: fn(&Instruction, Option<&Instruction>) -> Option<&'static str>,
    pub abi: Abi,
}

/// The C calling convention.
pub(crate) struct Abi {
    /// With none, arguments go on the stack.
    pub arguments: &'static [u8],
    pub result: Reg,
    pub stack_pointer: Reg,
    /// With none, the return address goes on the stack.
    pub link: Option<Reg>,
    /// What a call may change, besides the link and the result.
    pub is_scratch: fn(u8) -> bool,
}

/// An instruction, split up for a decoder.
struct Parts<'a> {
    text: &'a str,
    mnemonic: &'a str,
    operands: Vec<&'a str>,
    /// The word size.
    bits: u32,
    /// Whether the listing knows which function it refers to.
    refers_to_function: bool,
}

impl Parts<'_> {
    fn operand(&self, index: usize) -> Option<&str> {
        self.operands.get(index).copied()
    }

    fn number(&self, index: usize) -> Option<i64> {
        number(self.operand(index)?)
    }

    /// A bit position or count.
    fn position(&self, index: usize) -> Option<u32> {
        u32::try_from(self.number(index)?).ok().filter(|&position| position <= 64)
    }

    /// Where an indirect jump goes: a relocation knows better than the register.
    fn known_target_or(&self, indirect: impl FnOnce() -> Option<Expr>) -> Option<Expr> {
        if self.refers_to_function { Some(Expr::Target) } else { indirect() }
    }
}

impl Architecture {
    pub fn decode(&self, instruction: &Instruction) -> Option<Decoded> {
        let (mnemonic, operands) = instruction.parts();
        let parts = Parts {
            text: &instruction.text,
            mnemonic,
            operands: operands::split(operands),
            bits: 8 * self.word_bytes,
            refers_to_function: matches!(
                instruction.target,
                Some(Target::Code(_) | Target::External(_))
            ),
        };
        let mut decoded = Decoded::default();
        (self.decode)(&parts, &mut decoded)?;
        if instruction.loads_callee() {
            decoded.ops = vec![Op::Set((self.register)(parts.operand(0)?)?, Expr::Target)];
        } else if instruction.relocation.is_some() && !decoded.jumps() {
            decoded.ops.iter_mut().for_each(forget_placeholder);
        }
        for op in &mut decoded.ops {
            if let (Op::Load(register, _), Some(word)) = (&*op, instruction.literal) {
                *op = Op::Set(*register, Expr::Const(word));
            }
        }
        Some(decoded)
    }
}

/// The number in a relocated instruction is not the one that will run.
fn forget_placeholder(op: &mut Op) {
    match op {
        Op::Set(_, value) | Op::Store(value, _) if *value != Expr::Target => *value = Expr::Unknown,
        Op::Load(_, access) | Op::Update { access, .. } => access.address = Expr::Unknown,
        _ => {}
    }
}

fn no_misuse(_: &Instruction, _: Option<&Instruction>) -> Option<&'static str> {
    None
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// `instruction` under each of these other mnemonics.
fn renamed<S: AsRef<str>>(
    instruction: &Instruction,
    mnemonics: impl IntoIterator<Item = S>,
) -> Vec<String> {
    let operands = instruction.parts().1;
    mnemonics.into_iter().map(|mnemonic| format!("{} {operands}", mnemonic.as_ref())).collect()
}
