//! gas for x86.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::X86, InstructionSet::X86_64],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "hlt|cli|sti|(rd|wr)msr|(wb)?invd",
        reason: "only a kernel may run it",
    }],
};

/// The escapes and prefixes behind which most opcodes lie.
const OPENINGS: &[&[u8]] = &[
    b"",
    b"",
    b"\x0f",
    b"\x0f",
    b"\x66\x0f",
    b"\xf2\x0f",
    b"\xf3\x0f",
    b"\x0f\x38",
    b"\x66\x0f\x38",
    b"\x66\x0f\x3a",
    b"\x48\x0f",
    b"\xc5",
    b"\xc4\xe2",
    b"\xc4\xe3",
    b"\x62\xf1",
    b"\x62\xf2",
];

fn settings(_: InstructionSet) -> Settings {
    let mode = Mode {
        name: "x86",
        gas: Gas::options(""),
        piece_bytes: 6,
        openings: OPENINGS,
        rare: "pause; mfence; lfence; sfence; rdtsc; rdtscp; serialize; endbr64; xend; tpause %ecx",
    };
    Settings {
        preamble: "",
        cpu,
        everything: vec![Gas::options("")],
        modes: vec![mode],
        line: as_printed,
        alike: &[
            "al bl cl dl ah bh ch dh sil dil bpl spl r8b r9b r10b r11b r12b r13b r14b r15b",
            "ax bx cx dx si di bp sp r8w r9w r10w r11w r12w r13w r14w r15w",
            "eax ebx ecx edx esi edi ebp esp r8d r9d r10d r11d r12d r13d r14d r15d",
            "rax rbx rcx rdx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15",
            "cs ds es fs gs ss",
        ],
    }
}

fn cpu(name: &str) -> Option<Gas> {
    let processor = match name {
        "x86-64" => "generic64",
        "x86-64-v2" => "generic64+sse4.2+popcnt+cx16",
        "pentium3" => "pentiumiii",
        _ => name,
    };
    Some(Gas::options(format!("-march={processor}")))
}
