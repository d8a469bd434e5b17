//! gas for 32-bit Arm.

use asm_check::{Instruction, InstructionSet};

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::Arm],
    settings,
    exceptions: &[Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: "(srs|rfe|cps|smc|hvc|eret).*",
        reason: "only a kernel may run it",
    }],
};

const NEWEST: &str = "-march=armv8.6-a+crypto+fp16+i8mm";

fn settings(_: InstructionSet) -> Settings {
    let rare = "dmb ish; dmb ishld; dsb sy; isb; clrex; yield; wfe; sev; sevl; ldrexb r0, [r1]; lda r0, [r1]";
    let mode = |name| {
        let gas = Gas { options: NEWEST.to_owned(), ..Gas::directives(format!(".{name}")) };
        Mode::of_words(name, gas, rare)
    };
    Settings {
        preamble: ".syntax unified",
        cpu: |name| {
            let option = if name.starts_with("armv") { "arch" } else { "cpu" };
            Some(Gas::options(format!("-m{option}={name}")))
        },
        // ARMv8 dropped some.
        everything: vec![Gas::options(NEWEST), Gas::options("-march=armv7ve -mfpu=neon-vfpv4")],
        modes: vec![mode("arm"), mode("thumb")],
        line,
        alike: &["r0 r1 r2 r3 r4 r5 r6 r7", "r8 r9 sl fp ip lr"],
    }
}

/// Each line stands alone, so it closes the `it` block that it opens, or opens the one that it needs.
fn line(instruction: &Instruction) -> String {
    let (text, (mnemonic, operands)) = (&instruction.text, instruction.parts());
    if !instruction.is_second_set {
        return format!(".arm; {text}");
    }
    let conditions = "eq ne cs cc mi pl vs vc hi ls ge lt gt le";
    let conditions: Vec<_> = conditions.split(' ').collect();
    if let Some(rest) = mnemonic.strip_prefix("it") {
        let Some(first) = conditions.iter().position(|&condition| condition == operands) else {
            return String::new();
        };
        let turns = std::iter::once('t').chain(rest.chars());
        let governed = turns.map(|turn| conditions[first ^ usize::from(turn == 'e')]);
        let moves: Vec<_> = governed.map(|condition| format!("mov{condition} r0, r8")).collect();
        return format!(".thumb; {text}; {}", moves.join("; "));
    }
    let stem = mnemonic.split('.').next().unwrap_or(mnemonic);
    let only_seems_so = "teq svc movs lsls muls bics adcs sbcs mls smmls vmls vnmls vceq vcge vcgt vcle \
        vclt vcls vacge vacgt vseleq vselge vselgt vselvs hvc hlt";
    let is_governed = stem.len() > 3 && !only_seems_so.split(' ').any(|known| known == stem);
    match conditions.iter().find(|&condition| is_governed && stem.ends_with(condition)) {
        Some(condition) => format!(".thumb; it {condition}; {text}"),
        None => format!(".thumb; {text}"),
    }
}
