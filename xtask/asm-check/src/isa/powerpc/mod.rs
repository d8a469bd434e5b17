//! PowerPC, 32- and 64-bit. Power ISA 3.1, books I and II.

mod abi;
mod branches;
mod conditions;
mod cpus;
mod decode;
mod floats;
mod inline;
mod integers;
mod memory;
mod mnemonics;
mod pairs;
mod registers;
mod relocations;
mod supplied;
mod vectors;

use super::{Alignment, Architecture, Instruction, Spelling, owned};

pub static POWERPC: Architecture = POWERPC32;

pub static POWERPC64: Architecture = Architecture {
    word_bytes: 8,
    abi: abi::ABI64,
    kernel: abi::KERNEL64,
    linking: relocations::LINKING64,
    cpus: cpus::CPUS64,
    ..POWERPC32
};

const POWERPC32: Architecture = Architecture {
    word_bytes: 4,
    registers: registers::COUNT_OF_ALL,
    register: registers::general,
    decode: decode::decode,
    weaken,
    fences: &["eieio", "lwsync", "sync"],
    alignment: Alignment::Ordered,
    spelling: Spelling {
        canonical: |text| if text == "hwsync" { "sync".to_owned() } else { text },
        // 64-bit functions end with a traceback table.
        is_filler: |text| text == ".long 0x0",
        ..Spelling::PLAIN
    },
    abi: abi::ABI32,
    kernel: abi::KERNEL32,
    linking: relocations::LINKING32,
    pairs: pairs::RULES,
    inline_asm: inline::ASM,
    cpus: cpus::CPUS,
    needs: mnemonics::needs,
};

fn weaken(instruction: &Instruction) -> Vec<String> {
    match instruction.mnemonic() {
        "sync" | "hwsync" | "msync" => owned(&["nop", "isync", "eieio", "lwsync"]),
        "lwsync" => owned(&["nop", "isync", "eieio"]),
        "isync" | "eieio" => owned(&["nop"]),
        _ => Vec::new(),
    }
}
