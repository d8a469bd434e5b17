//! gas for x86. It knows few of GCC's names for CPUs, so GCC says which extensions each has.

use std::process::Command;

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::X86, InstructionSet::X86_64],
    settings,
    exceptions: EXCEPTIONS,
};

const EXCEPTIONS: &[Exception] = &[
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "",
        instruction: r"(\S+ )*tzcnt .*",
        reason: "an older CPU runs it as `bsf`",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "",
        instruction: r"(\S+ )*(endbr..|rdssp.|cldemote|prefetchit.|bnd(c[lnu]|ldx|mk|mov|stx))( .*)?",
        reason: "an older CPU runs it as a long no-op",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "x86-64-v2 x86-64-v3 x86-64-v4 core2 nehalem corei7 westmere sandybridge corei7-avx \
            ivybridge core-avx-i haswell core-avx2 bonnell atom",
        instruction: r"(\S+ )*prefetchw? .*",
        reason: "Intel's CPUs since the Core 2 run it, at first as a no-op",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "",
        instruction: r"(\S+ )*ffreep .*",
        reason: "every x87 since the 80287 has it, and GCC emits it",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: r"(\S+ )*(in|out|ins.|outs.|cli|sti|clts|rsm|(wb)?invd|invlpg|(rd|wr)msr|rdpmc|swapgs)( .*)?",
        reason: "only a kernel may run it",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: r"(\S+ )*([ls]([gil]dt.?|tr|msw)|sys(enter|exit.?|ret.?))( .*)?|.*%[cd][rb]\d.*",
        reason: "it is the kernel's, which may forbid even a read",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "x86-64",
        instruction: r"(\S+ )*[ls]ahf",
        reason: "the first x86-64 CPUs lack it in 64-bit mode",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: r"(\S+ )*rex\S*|.*\(bad\).*",
        reason: "it is no instruction, but gas takes it as a prefix or a symbol",
    },
];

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
    b"\xc4\xe2\x79",
    b"\xc4\xe2\x7d",
    b"\xc4\xe3\x79",
    b"\xc4\xe3\x7d",
    b"\x8f\xe8\x78",
    b"\x8f\xe9\x78",
    b"\x62\xf1",
    b"\x62\xf2\x7d\x48",
    b"\x62\xf2\xfd\x28",
    b"\x62\xf3\x7d\x48",
    b"\x62\xf5\x7c\x48",
    b"\x62\xf6\x7d\x48",
];

const RARE: &str = "pause; mfence; lfence; sfence; rdtsc; rdtscp; cpuid; serialize; endbr32; xend
    tpause %ecx; xgetbv; rdpkru; clzero; mwaitx; rdrand %eax; rdseed %eax; femms; emms; fcomi
    pfadd %mm0,%mm1; pswapd %mm0,%mm1; clwb (%eax); clflushopt (%eax); prefetchw (%eax)
    cmpxchg8b (%eax); xsavec (%eax); xsaveopt (%eax); adcx %eax,%ecx; andn %eax,%ecx,%edx
    mulx %eax,%ecx,%edx; blcs %eax,%ecx; bextr $1,%eax,%ecx; vbroadcastss %xmm0,%ymm0
    vbroadcastss (%eax),%ymm0; pextrw $1,%xmm0,(%eax); {store} pextrw $1,%xmm0,%eax";

/// GCC's switches that gas has too, with gas's name after a colon where that differs.
const SWITCHES: &str = "mmx 3dnow 3dnowa fxsr sse sse2 sse3 ssse3 sse4.1 sse4.2 sse4a cx16 popcnt
    lzcnt movbe aes pclmul sha gfni xsave xsaveopt xsavec fsgsbase rdrnd rdseed rdpid bmi bmi2 tbm
    adx prfchw clflushopt clwb clzero pku:ospke mwaitx waitpkg serialize movdiri movdir64b avx avx2
    f16c fma fma4 xop vaes vpclmulqdq avxvnni:avx_vnni amx-tile:amx_tile amx-int8:amx_int8
    amx-bf16:amx_bf16 avx512f avx512cd avx512bw avx512dq avx512vl avx512ifma avx512vbmi
    avx512vbmi2:avx512_vbmi2 avx512vnni:avx512_vnni avx512bitalg:avx512_bitalg
    avx512vpopcntdq:avx512_vpopcntdq avx512vp2intersect:avx512_vp2intersect
    avx512bf16:avx512_bf16 avx512fp16:avx512_fp16";

const ZEN4: &str = "+avx512cd+avx512bw+avx512dq+avx512vl+avx512ifma+avx512vbmi+avx512_vbmi2\
    +avx512_vnni+avx512_bitalg+avx512_vpopcntdq+avx512_bf16+gfni";

fn settings(set: InstructionSet) -> Settings {
    let mode =
        Mode { name: "x86", gas: Gas::options(""), piece_bytes: 6, openings: OPENINGS, rare: RARE };
    Settings {
        preamble: "",
        cpu: match set {
            InstructionSet::X86 => |name| cpu(name, "pentium4", "prescott"),
            _ => |name| cpu(name, "generic64", "nocona"),
        },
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

/// It is given gas's names for the first CPUs that have SSE2 and SSE3 in this mode.
fn cpu(name: &str, with_sse2: &str, with_sse3: &str) -> Option<Gas> {
    // GCC 12 has not heard of these.
    let (name, more): (_, &[&str]) = match name {
        "raptorlake" | "meteorlake" | "gracemont" => ("alderlake", &[]),
        "emeraldrapids" | "graniterapids" => ("sapphirerapids", &[]),
        "znver4" => ("znver3", &[ZEN4]),
        "znver5" => ("znver3", &[ZEN4, "+avx512_vp2intersect+avx_vnni+movdiri+movdir64b"]),
        _ => (name, &[]),
    };
    let has = switches_of(name)?;
    // What GCC has no switch for.
    let mut march = match name {
        "i386" | "i486" => format!("{name}+387"),
        "lakemont" => "iamcu".to_owned(),
        "geode" | "c3-2" | "nehemiah" => "i686".to_owned(),
        "c7" | "esther" => "prescott+nonop".to_owned(),
        "i686" | "pentiumpro" | "pentium2" | "athlon" | "athlon-tbird" => "pentiumpro".to_owned(),
        _ if !has("sse") => "i586".to_owned(),
        _ if !has("sse2") => "pentiumpro".to_owned(),
        _ if has("popcnt") && !name.starts_with("x86-64") => format!("{with_sse3}+rdtscp"),
        _ if has("sse3") => with_sse3.to_owned(),
        _ => with_sse2.to_owned(),
    };
    for switch in SWITCHES.split_whitespace() {
        let (in_gcc, in_gas) = switch.split_once(':').unwrap_or((switch, switch));
        if has(in_gcc) {
            march += &format!("+{in_gas}");
        }
    }
    Some(Gas::options(format!("-march={march}{}", more.concat())))
}

/// Whether GCC turns a switch on for this CPU.
fn switches_of(name: &str) -> Option<impl Fn(&str) -> bool> {
    let mut gcc = Command::new("i686-linux-gnu-gcc");
    gcc.arg(format!("-march={name}")).args(["-Q", "--help=target"]).env("LC_ALL", "C");
    let output = gcc.output().ok().filter(|output| output.status.success())?;
    let text = String::from_utf8(output.stdout).ok()?;
    Some(move |switch: &str| {
        text.lines().any(|line| line.split_whitespace().eq([&*format!("-m{switch}"), "[enabled]"]))
    })
}
