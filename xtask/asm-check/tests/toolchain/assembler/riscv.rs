//! gas for RISC-V.

use asm_check::{Instruction, InstructionSet};

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::RiscV64],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "[ms]ret|wfi|sfence.*",
        reason: "only a kernel may run it",
    }],
};

const EVERYTHING: &str =
    "-march=rv64gqcv_zba_zbb_zbc_zbs_zfh_zicbom_zicbop_zicboz_zihintpause_zawrs";

fn settings(_: InstructionSet) -> Settings {
    let rare = "fence; fence r,rw; fence.tso; fence.i; pause; ecall; wrs.nto; lr.w.aq a0, (a1)";
    Settings {
        preamble: ".option norelax",
        cpu: |name| Some(Gas::options(format!("-march={name}"))),
        everything: vec![Gas::options(EVERYTHING)],
        modes: vec![Mode::of_words("rv64", Gas::options(EVERYTHING), rare)],
        line,
        alike: &["ra gp tp t0 t1 t2 t3 t4 t5 t6 a0 a1 a2 a3 a4 a5 a6 a7 s0 s1"],
    }
}

/// objdump prints a compressed instruction as it does the long one.
fn line(instruction: &Instruction) -> String {
    match instruction.encoding.len() {
        2 => instruction.text.clone(),
        _ => format!(".option push; .option norvc; {}; .option pop", instruction.text),
    }
}
