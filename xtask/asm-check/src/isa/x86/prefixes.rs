//! The prefixes that objdump prints as words. Intel SDM, volume 2, section 2.1.1.

use crate::isa::Parts;
use crate::isa::operands::position_in;

pub fn is_prefix(word: &str) -> bool {
    matches!(word, "lock" | "rep" | "repz" | "repnz" | "xacquire" | "xrelease" | "bnd" | "notrack")
        || matches!(word, "data16" | "addr16" | "addr32" | "cs" | "ds" | "es" | "fs" | "gs" | "ss")
        || matches!(word, "{vex}" | "{evex}" | "rex")
        || word.starts_with("rex.")
}

pub fn has(parts: &Parts, prefix: &str) -> bool {
    parts.instruction.prefixes().any(|given| given == prefix)
}

/// Whether `lock` may stand before it. See the manual's page on that prefix.
pub fn can_lock(parts: &Parts) -> bool {
    const LOCKABLE: &str = "adc add and btc btr bts cmpxchg cmpxchg8b cmpxchg16b dec inc neg not \
        or sbb sub xadd xchg xor";
    let is_lockable = |name| position_in(LOCKABLE, name).is_some();
    let is_memory =
        |text: &&str| !text.starts_with('$') && (!text.starts_with('%') || text.contains(':'));
    let writes_memory = parts.operands.last().is_some_and(is_memory)
        || parts.mnemonic.starts_with("xchg") && parts.operands.iter().any(is_memory);
    let stem = parts.mnemonic.strip_suffix(['b', 'w', 'l', 'q']);
    writes_memory && (is_lockable(parts.mnemonic) || stem.is_some_and(is_lockable))
}

/// Whether a VEX or EVEX prefix follows one of those that it replaces, or `lock`. Section 2.3.
pub fn clash_with_vex(parts: &Parts) -> bool {
    let is_rex = |byte: &u8| parts.bits == 64 && byte & 0xf0 == 0x40;
    let clashes = |byte: &u8| matches!(byte, 0x66 | 0xf0 | 0xf2 | 0xf3);
    let is_harmless = |byte: &u8| matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x64 | 0x65 | 0x67);
    let bytes = &parts.instruction.encoding;
    let count = bytes.iter().take_while(|b| is_rex(b) || clashes(b) || is_harmless(b)).count();
    let (before, [0xc4 | 0xc5 | 0x62, next, ..]) = bytes.split_at(count) else { return false };
    // On i386 the rest are `les`, `lds` and `bound`.
    let is_vex = parts.bits == 64 || *next >= 0xc0;
    is_vex && (before.iter().any(clashes) || before.last().is_some_and(is_rex))
}

/// Whether each prefix is `lock`, or leaves the instruction as it reads. Most are printed only
/// where they are padding, as in the sequences that a linker may rewrite.
pub fn are_understood(parts: &Parts) -> bool {
    let jumps = ["j", "call", "ret", "loop"].iter().any(|start| parts.mnemonic.starts_with(start));
    let is_wide = parts.instruction.prefixes().any(|prefix| prefix.eq_ignore_ascii_case("rex.w"));
    parts.instruction.prefixes().all(|prefix| match prefix {
        "rep" | "repz" => parts.mnemonic == "ret",
        "repnz" | "fs" | "gs" => false,
        // It would cut the instruction pointer to 16 bits.
        "data16" => !jumps || is_wide,
        "addr16" | "addr32" => matches!(parts.mnemonic, "call" | "jmp") && parts.target().is_some(),
        _ => true,
    })
}
