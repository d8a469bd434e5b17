//! One spelling for what tools spell in several ways.

/// `text` as the manuals write it, given as any binutils since 2.40 prints it.
pub fn canonical(text: String, file_format: &str) -> String {
    if text == "hwsync" {
        return "sync".to_owned();
    }
    if !file_format.contains("riscv") {
        return text;
    }
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
    let last = operands.rsplit(',').next().unwrap_or_default();
    let is_immediate = last.starts_with(|c: char| c == '-' || c.is_ascii_digit());
    match mnemonic {
        "add" | "and" | "or" | "xor" | "sll" | "srl" | "sra" | "slt" if is_immediate => {
            format!("{mnemonic}i {operands}")
        }
        "addw" | "sllw" | "srlw" | "sraw" if is_immediate => {
            format!("{}iw {operands}", &mnemonic[..3])
        }
        "sltu" if is_immediate => format!("sltiu {operands}"),
        "fence" if operands == "w,unknown" || operands == "w,0" => "pause".to_owned(),
        _ => text,
    }
}

/// Demangled, with no hash, and with no module path in front of a type.
pub fn readable_name(symbol: &str) -> String {
    let name = format!("{:#}", rustc_demangle::demangle(symbol));
    let is_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
    let shorten = |piece: &str| {
        let type_start = piece
            .match_indices("::")
            .map(|(at, _)| at + 2)
            .find(|&at| piece[at..].starts_with(char::is_uppercase));
        piece[type_start.unwrap_or(0)..].to_owned()
    };
    let short: String = name.split_inclusive(|c| !is_path(c)).map(shorten).collect();
    // `<Type>::method`, but not `<Type as Trait>::method`.
    match short.strip_prefix('<').and_then(|rest| rest.split_once(">::")) {
        Some((owner, method)) if !owner.contains(" as ") => format!("{owner}::{method}"),
        _ => short,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manglings_give_the_same_short_name() {
        for symbol in [
            "_ZN9lock_core13raw_spin_lock11RawSpinLock14lock_contended17h4c982e27fd6bd76eE",
            "_RNvMNtCseZfCL9fvjZP_9lock_core13raw_spin_lockNtB2_11RawSpinLock14lock_contended",
        ] {
            assert_eq!(readable_name(symbol), "RawSpinLock::lock_contended");
        }
        assert_eq!(readable_name("pthread_spin_lock"), "pthread_spin_lock");
    }

    #[test]
    fn old_risc_v_aliases_become_the_new_ones() {
        for (old, new) in [
            ("add sp,sp,-96", "addi sp,sp,-96"),
            ("add a0,a0,a1", "add a0,a0,a1"),
            ("sllw a0,a0,0x3", "slliw a0,a0,0x3"),
            ("fence w,unknown", "pause"),
        ] {
            assert_eq!(canonical(old.to_owned(), "elf64-littleriscv"), new);
        }
    }
}
