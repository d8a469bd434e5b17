//! What an instruction needs of the CPU, which its encoding and operands decide with its mnemonic.
//! Intel SDM, volume 2, chapter 2.

use std::sync::LazyLock;

use super::extensions::*;
use crate::isa::cpu::Mnemonics;
use crate::isa::{Extension, Instruction};

static GENERAL_NAMES: LazyLock<Mnemonics> = LazyLock::new(|| Mnemonics::new(GENERAL));
static PACKED_NAMES: LazyLock<Mnemonics> = LazyLock::new(|| Mnemonics::new(PACKED));
static VEX_NAMES: LazyLock<Mnemonics> = LazyLock::new(|| Mnemonics::new(VEX));
static EVEX_NAMES: LazyLock<Mnemonics> = LazyLock::new(|| Mnemonics::new(EVEX));

pub fn on_i386(instruction: &Instruction) -> Option<Vec<Extension>> {
    match instruction.mnemonic() {
        "syscall" | "rdfsbase" | "rdgsbase" | "wrfsbase" | "wrgsbase" => None,
        // EVEX took its opcode.
        "bound" => Some(vec![I386]),
        _ => in_either_mode(instruction),
    }
}

pub fn on_x86_64(instruction: &Instruction) -> Option<Vec<Extension>> {
    match (instruction.mnemonic(), opcode(instruction)) {
        ("lahf" | "sahf", _) => Some(vec![LAHF]),
        // APX's REX2 prefix.
        (_, [0xd5, ..]) => None,
        _ => in_either_mode(instruction),
    }
}

/// Its encoding, from after the legacy prefixes.
fn opcode(instruction: &Instruction) -> &[u8] {
    let is_prefix =
        |byte: &&u8| matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x64..=0x67 | 0xf0 | 0xf2 | 0xf3);
    &instruction.encoding[instruction.encoding.iter().take_while(is_prefix).count()..]
}

fn in_either_mode(instruction: &Instruction) -> Option<Vec<Extension>> {
    let (mnemonic, operands) = instruction.parts();
    let mnemonic = mnemonic.trim_end_matches(",pt").trim_end_matches(",pn");
    let mentions = |texts: &[&str]| texts.iter().any(|text| operands.contains(text));
    if mentions(&["(bad)", "bad}", "?", "%cr", "%db", "%dr", "%tr"]) {
        return None;
    }
    let opcode = opcode(instruction);
    if opcode.first() == Some(&0x62) || mnemonic.starts_with('v') && mentions(&["%zmm", "%k", "{"])
    {
        let own = EVEX_NAMES.get(mnemonic).map(|own| vec![own]);
        return Some([vec![AVX512], own.or_else(|| with_vex(mnemonic, operands))?].concat());
    }
    let own = match (mnemonic, GENERAL_NAMES.get(mnemonic)) {
        ("nop", _) if !operands.is_empty() => LONG_NOP,
        ("bextr", _) if operands.starts_with('$') => TBM,
        (_, Some(own)) if mnemonic.starts_with('f') && own != X87 => return Some(vec![own, X87]),
        (_, Some(own)) => own,
        _ if mnemonic.starts_with('v') => return with_vex(mnemonic, operands),
        _ => return packed(mnemonic, operands, opcode).map(|own| vec![own]),
    };
    // `movq` is also a plain move of 64 bits.
    let is_packed = own == I386 && mentions(&["%mm", "%xmm"]);
    Some(vec![if is_packed { packed(mnemonic, operands, opcode)? } else { own }])
}

fn packed(mnemonic: &str, operands: &str, opcode: &[u8]) -> Option<Extension> {
    let in_later_map = matches!(opcode, [0x0f, 0x3a, ..] | [0x40..=0x4f, 0x0f, 0x3a, ..]);
    Some(match PACKED_NAMES.get(mnemonic)? {
        _ if mnemonic == "pextrw" && (in_later_map || operands.ends_with(')')) => SSE4_1,
        MMX | MMX_EXTENDED if operands.contains("%xmm") => SSE2,
        own => own,
    })
}

fn with_vex(mnemonic: &str, operands: &str) -> Option<Vec<Extension>> {
    if let Some(own) = VEX_NAMES.get(mnemonic) {
        let from_register = mnemonic.starts_with("vbroadcast") && operands.starts_with("%xmm");
        return Some(vec![if from_register { AVX2 } else { own }]);
    }
    let name = mnemonic.strip_prefix('v')?;
    let is_wide = operands.contains("%ymm") || operands.contains("%zmm");
    // AVX widened only the floating-point instructions.
    let is_integer =
        name.starts_with('p') && name != "ptest" || matches!(name, "movntdqa" | "mpsadbw");
    Some(match (PACKED_NAMES.get(name)?, is_wide) {
        (AES, true) => vec![VAES],
        (PCLMUL, true) => vec![VPCLMUL],
        (own @ (AES | PCLMUL | GFNI), _) => vec![AVX, own],
        (_, true) if is_integer => vec![AVX2],
        _ => vec![AVX],
    })
}
