//! How Arm's unified syntax is put together. Arm ARM for ARMv7-A (DDI 0406), A8.2.

use crate::isa::{Instruction, flags};

/// One way to read a mnemonic such as `vaddeq.f32`.
#[derive(Clone, Copy)]
pub struct Mnemonic<'a> {
    /// With any `s` that makes it set the flags.
    pub name: &'a str,
    pub condition: Option<&'a str>,
    /// What follows the first dot, unless that only gives the encoding's width.
    pub types: &'a str,
}

/// The ways to read `text`, of which the first with a known name is right: `bics` is no `bi` if
/// `cs`, and `bls` is `b` if `ls`.
pub fn readings(text: &str) -> impl Iterator<Item = Mnemonic<'_>> {
    let (name, types) = match text.split_once('.') {
        Some((name, "w" | "n")) => (name, ""),
        Some(split) => split,
        None => (text, ""),
    };
    let conditional = match name.split_at_checked(name.len().saturating_sub(2)) {
        Some((name, condition)) if condition == "al" || flags::condition(condition).is_some() => {
            Some(Mnemonic { name, condition: Some(condition), types })
        }
        _ => None,
    };
    [Mnemonic { name, condition: None, types }].into_iter().chain(conditional)
}

/// `it` governs one instruction, and one more for each `t` or `e` after it.
pub fn governs(instruction: &Instruction) -> usize {
    match instruction.mnemonic().strip_prefix("it") {
        Some(more) if more.len() <= 3 && more.chars().all(|c| "te".contains(c)) => 1 + more.len(),
        _ => 0,
    }
}

/// The registers, numbers and keywords among some operands.
pub fn words(operands: &str) -> impl Iterator<Item = &str> {
    operands.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether objdump printed an instruction for bits that are none. Of a shift in A32 that has bits
/// 4 and 7 set, it says so only in a comment.
pub fn is_misprinted(instruction: &Instruction, name: &str) -> bool {
    const SHIFTING: &str = "adc add and asr bic cmn cmp eor lsl lsr mov mvn orr ror rrx rsb rsc \
                            sbc sub teq tst";
    let word = instruction.word().filter(|_| !instruction.is_second_set);
    let has_bad_shift = word.is_some_and(|word| word & 0x0e00_0090 == 0x90)
        && SHIFTING.split(' ').any(|shifting| name.starts_with(shifting));
    has_bad_shift || instruction.text.trim_end_matches("<>").contains(['<', '(', '?'])
}

/// ARMv6's `dmb`, as its manual writes it.
pub const CP15_BARRIER: &str = "mcr p15, 0, r0, c7, c10, 5";

pub fn canonical(text: String) -> String {
    if text == CP15_BARRIER { "mcr 15, 0, r0, cr7, cr10, {5}".to_owned() } else { text }
}

/// What a program may ask of the system control coprocessor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SystemControl {
    /// ARMv6's form of `dmb`.
    Barrier,
    /// Its form of `dsb`.
    Complete,
    /// Its form of `isb`.
    Refetch,
    ReadThreadPointer,
    /// TPIDRURW, which is the program's own.
    ThreadWord,
    /// The generic timer's virtual count, or its frequency.
    ReadTimer,
    /// Only if the kernel was changed to allow it.
    ReadCycles,
}

impl SystemControl {
    pub fn of(name: &str, operands: &[&str]) -> Option<Self> {
        Some(match (name, operands) {
            ("mcr", ["15", "0", _, "cr7", "cr10", "{5}"]) => Self::Barrier,
            ("mcr", ["15", "0", _, "cr7", "cr10", "{4}"]) => Self::Complete,
            ("mcr", ["15", "0", _, "cr7", "cr5", "{4}"]) => Self::Refetch,
            ("mrc", ["15", "0", _, "cr13", "cr0", "{3}"]) => Self::ReadThreadPointer,
            ("mrc" | "mcr", ["15", "0", _, "cr13", "cr0", "{2}"]) => Self::ThreadWord,
            ("mrc", ["15", "0", _, "cr14", "cr0", "{0}"]) | ("mrrc", ["15", "1", _, _, "cr14"]) => {
                Self::ReadTimer
            }
            (
                "mrc",
                ["15", "0", _, "cr9", "cr13", "{0}"] | ["15", "0", _, "cr15", "cr12", "{1}"],
            )
            | ("mrrc", ["15", "0", _, _, "cr9" | "cr14"]) => Self::ReadCycles,
            _ => return None,
        })
    }
}

/// The letters after `CPSR_` in an operand of `msr`; none for the whole register, as `mrs` has it.
pub fn status_fields(operand: &str) -> Option<&str> {
    let (register, fields) = operand.split_once('_').unwrap_or((operand, ""));
    register.eq_ignore_ascii_case("cpsr").then_some(fields)
}
