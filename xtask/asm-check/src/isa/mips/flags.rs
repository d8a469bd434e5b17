//! What a MIPS file's `e_flags` say of its code.

use object::elf;

use crate::isa::Instruction;

/// Release 6 gave new meanings to old encodings, so objdump reads a file by its flags.
pub fn is_release_6(instruction: &Instruction) -> bool {
    let level = instruction.file_flags & elf::EF_MIPS_ARCH;
    matches!(level, elf::EF_MIPS_ARCH_32R6 | elf::EF_MIPS_ARCH_64R6)
}

/// Whether each floating-point register of o32 code has 64 bits, and not only each pair.
pub fn has_wide_floats(instruction: &Instruction) -> bool {
    instruction.file_flags & elf::EF_MIPS_FP64 != 0 || is_release_6(instruction)
}

pub fn other_abi(flags: u32) -> Option<&'static str> {
    match flags & elf::EF_MIPS_ABI {
        _ if flags & elf::EF_MIPS_ABI2 != 0 => Some("the n32 ABI"),
        0 | elf::EF_MIPS_ABI_O32 => None,
        elf::EF_MIPS_ABI_O64 => Some("the o64 ABI"),
        _ => Some("an embedded ABI"),
    }
}
