//! The weaker forms of RISC-V's fences and ordered accesses.

use crate::isa::{Instruction, renamed};

pub fn weaken(instruction: &Instruction) -> Vec<String> {
    let (mnemonic, operands) = instruction.parts();
    if let Some(plain) = mnemonic.strip_suffix(".aqrl") {
        return renamed(instruction, [format!("{plain}.rl"), format!("{plain}.aq")]);
    }
    if let Some(plain) = mnemonic.strip_suffix(".aq").or(mnemonic.strip_suffix(".rl")) {
        return renamed(instruction, [plain]);
    }
    if !["fence", "fence.tso"].contains(&mnemonic) {
        return Vec::new();
    }
    let mut weaker = vec!["nop".to_owned()];
    if mnemonic == "fence" {
        let (earlier, later) = operands.split_once(',').unwrap_or(("rw", "rw"));
        for half in ["r", "w"] {
            weaker.extend(earlier.ends_with("rw").then(|| format!("fence {half},{later}")));
            weaker.extend(later.ends_with("rw").then(|| format!("fence {earlier},{half}")));
        }
    }
    weaker
}
