//! gas for MIPS.

use asm_check::{Instruction, InstructionSet};
use regex_lite::Regex;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::Mips, InstructionSet::Mips64],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "d?m[ft]c0 .*|tlb.*|d?eret|cache .*",
        reason: "only a kernel may run it",
    }],
};

fn settings(set: InstructionSet) -> Settings {
    let bits = if set == InstructionSet::Mips { 32 } else { 64 };
    let rare = "sync; pause; ehb; ll $2, 0($4); sc $2, 0($4); rdhwr $3, $29";
    let mode = |name| Mode::of_words(name, for_cpu(&format!("mips{bits}{name}")), rare);
    let everything = |release| Gas {
        directives: format!(".set mips64{release}; .set msa; .set dspr2; .set virt; .set eva"),
        options: format!("{} -mfp64", for_cpu(&format!("mips{bits}{release}")).options),
    };
    Settings {
        preamble: ".set noreorder; .set noat",
        cpu: |name| Some(for_cpu(name)),
        everything: vec![everything("r5"), everything("r6")],
        modes: vec![mode("r2"), mode("r6")],
        line,
        alike: &[REGISTERS],
    }
}

const REGISTERS: &str = "at v0 v1 a0 a1 a2 a3 a4 a5 a6 a7 t0 t1 t2 t3 t4 t5 t6 t7 t8 t9 \
    s0 s1 s2 s3 s4 s5 s6 s7 s8 k0 k1 gp sp ra";

/// Debian's gas would put a `sync` before each `ll`.
fn for_cpu(name: &str) -> Gas {
    Gas::options(format!("-march={name} -mno-fix-loongson3-llsc"))
}

/// objdump leaves the `$` off the general registers.
fn line(instruction: &Instruction) -> String {
    static REGISTER: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(&format!(r"([ ,(])(zero|{})\b", REGISTERS.replace(' ', "|"))).unwrap()
    });
    REGISTER.replace_all(&instruction.text, "$1$$$2").into_owned()
}
