//! gas for AArch64.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::AArch64],
    settings,
    exceptions: &[
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "eret|drps|dcps.*|(hvc|smc|hlt|sysl?|at|tlbi) .*|dc (ivac|[ci]+sw),.*|ic iall.*",
            reason: "only a kernel or a debugger may run it",
        },
        Exception {
            dispute: Dispute::ListRefuses,
            cpus: "",
            instruction: "(mrs|msr) .*",
            reason: "gas takes every system register, and Linux lets a program use a few",
        },
        Exception {
            dispute: Dispute::GasRefuses,
            cpus: "",
            instruction: "bfc .*",
            reason: "ARMv8.2 only gave this name to a `bfm` from the zero register",
        },
    ],
};

/// System instructions and registers, and others with few free bits.
const RARE: &str = "dmb ish; dmb ishld; dsb sy; dsb ishnxs; isb; sb; ssbb; pssbb; csdb; clrex; \
    yield; wfe; wfi; sev; sevl; wfet x0; wfit x0; bti c; esb; dgh; psb csync; tsb csync; clearbhb; \
    paciasp; autibsp; paciaz; autia1716; xpaclri; xpaci x0; paciza x0; retaa; braaz x0; eret; \
    cfinv; axflag; xaflag; setf8 w0; setf16 w0; setffr; rdffr p0.b; wrffr p0.b; pfalse p0.b; \
    dc zva, x0; dc cvau, x0; dc cvac, x0; dc civac, x0; dc cvap, x0; dc cvadp, x0; dc gva, x0; \
    dc cgdvadp, x0; dc cigvac, x0; dc ivac, x0; ic ivau, x0; ic iallu; \
    mrs x0, tpidr_el0; msr tpidr_el0, x0; mrs x0, tpidrro_el0; mrs x0, nzcv; msr nzcv, x0; \
    mrs x0, fpcr; msr fpsr, x0; mrs x0, cntvct_el0; mrs x0, cntvctss_el0; mrs x0, cntfrq_el0; \
    mrs x0, ctr_el0; mrs x0, dczid_el0; mrs x0, rndr; mrs x0, rndrrs; mrs x0, dit; msr dit, #1; \
    mrs x0, ssbs; msr ssbs, #1; mrs x0, tco; msr tco, #1; ldlar w0, [x1]; stllrb w0, [x1]; \
    ldapr x0, [x1]; fjcvtzs w0, d1; pmull v0.1q, v1.1d, v2.1d; aese v0.16b, v1.16b; abs x0, x1";

fn settings(_: InstructionSet) -> Settings {
    Settings {
        preamble: "",
        cpu: |name| Some(cpu(name)),
        everything: vec![Gas::options("-march=all")],
        modes: vec![Mode::of_words("a64", Gas::options("-march=all"), RARE)],
        line: as_printed,
        alike: &[],
    }
}

fn cpu(name: &str) -> Gas {
    Gas::options(match name {
        // Binutils 2.40 knows these only by their parts, or by other names.
        "a64fx" => "-march=armv8.2-a+sve".to_owned(),
        "thunderx2t99" => "-mcpu=vulcan".to_owned(),
        "zeus" => "-mcpu=neoverse-v1".to_owned(),
        "armv8.9-a" => "-march=armv8.8-a+cssc".to_owned(),
        "armv9.4-a" => "-march=armv9.3-a+cssc".to_owned(),
        "neoverse-v2" => "-mcpu=neoverse-n2".to_owned(),
        _ if name.starts_with("armv") => format!("-march={name}"),
        _ => format!("-mcpu={name}"),
    })
}
