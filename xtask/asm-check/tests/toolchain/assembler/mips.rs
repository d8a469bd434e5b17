//! gas for MIPS.

use std::sync::LazyLock;

use asm_check::{Instruction, InstructionSet};
use object::elf;
use regex_lite::Regex;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::Mips, InstructionSet::Mips64],
    settings,
    exceptions: &[
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "d?m[ft]h?c0 .*|tlb.*|d?eret|cache .*|wait.*|[de]i( .*)?|(rd|wr)pgpr .*|c0 .*",
            reason: "only a kernel may run it",
        },
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: r"(d?m[ft]h?|c[ft]|[ls][wd])c2 .*|bc2.*|c[12] .*|udi.*|.*\.p[slu] .*|cvt.ps.s .*",
            reason: "a CPU need not have that coprocessor, or paired singles",
        },
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "rdhwr .*",
            reason: "Linux opens only a few hardware registers",
        },
        Exception {
            dispute: Dispute::GasRefuses,
            cpus: "",
            instruction: "pause|sync.+|(jr|jalr).hb .*",
            reason: "an older CPU ignores the field that makes it special",
        },
        Exception {
            dispute: Dispute::GasRefuses,
            cpus: "",
            instruction: r"rdhwr .*,\$29",
            reason: "Linux emulates it",
        },
    ],
};

fn settings(_: InstructionSet) -> Settings {
    let rare = "sync; sync 4; sync 16; sync 17; sync 18; sync 19; pause; ehb; ssnop; \
        ll $2, 0($4); sc $2, 0($4); rdhwr $3, $29; rdhwr $3, $2; jr.hb $31; syscall; \
        wait; eret; di; seb $2, $4; wsbh $2, $4; clz $2, $4; synci 0($4); mfhc1 $2, $f2; dsbh $2, $4";
    let mode = |cpu| {
        let gas = Gas::options(format!("-march={cpu} {NO_EXTRA_SYNC}"));
        Mode::of_words(cpu, gas, rare)
    };
    let everything = |cpu, extensions: &str| {
        let mut gas = for_cpu(cpu);
        gas.options += " -mfp64";
        gas.directives.extend(extensions.split_whitespace().map(|name| format!("; .set {name}")));
        gas
    };
    let extensions = "msa dspr2 virt eva";
    Settings {
        preamble: ".set noreorder; .set noat",
        cpu: |name| Some(for_cpu(name)),
        everything: vec![
            everything("mips64r5", extensions),
            everything("mips64r6", extensions),
            everything("octeon3", ""),
        ],
        modes: vec![mode("mips64r2"), mode("mips64r6"), mode("octeon3")],
        line,
        alike: &[REGISTERS],
    }
}

const REGISTERS: &str = "at v0 v1 a0 a1 a2 a3 a4 a5 a6 a7 t0 t1 t2 t3 t4 t5 t6 t7 t8 t9 \
    s0 s1 s2 s3 s4 s5 s6 s7 s8 k0 k1 gp sp ra";

/// Debian's gas would put one before each `ll`.
const NO_EXTRA_SYNC: &str = "-mno-fix-loongson3-llsc";

/// As a directive, since an ABI's word size limits the CPUs that an option may name.
fn for_cpu(name: &str) -> Gas {
    let is_release_6 = name.ends_with("r6") || ["i6400", "i6500", "p6600"].contains(&name);
    let release = if is_release_6 { 6 } else { 2 };
    Gas {
        options: format!("-march=mips64r{release} {NO_EXTRA_SYNC}"),
        directives: format!(".set arch={name}"),
    }
}

/// objdump leaves the `$` off the general registers. A file suits only its own side of release 6, so
/// an instruction that the other side lacks comes first.
fn line(instruction: &Instruction) -> String {
    static REGISTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"([ ,(])(zero|{})\b", REGISTERS.replace(' ', "|"))).unwrap()
    });
    let is_release_6 = instruction.file_flags & elf::EF_MIPS_ARCH >= elf::EF_MIPS_ARCH_32R6;
    let first = if is_release_6 { "seleqz $1,$2,$3" } else { "mflo $1" };
    format!("{first}; {}", REGISTER.replace_all(&instruction.text, "$1$$$2"))
}
