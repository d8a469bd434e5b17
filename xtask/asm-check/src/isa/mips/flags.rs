//! What a MIPS file's `e_flags` say of its code.

use object::elf;

use crate::isa::Instruction;

/// The bits that name a vendor's CPU, and their values for the Octeons.
const MACHINE: u32 = 0x00ff_0000;
const OCTEONS: [u32; 3] = [0x008b_0000, 0x008d_0000, OCTEON_3];
const OCTEON_3: u32 = 0x008e_0000;

fn say_release_6(flags: u32) -> bool {
    matches!(flags & elf::EF_MIPS_ARCH, elf::EF_MIPS_ARCH_32R6 | elf::EF_MIPS_ARCH_64R6)
}

/// Release 6 gave new meanings to old encodings, so objdump reads a file by its flags.
pub fn is_release_6(instruction: &Instruction) -> bool {
    say_release_6(instruction.file_flags)
}

/// Those of the latest CPU that reads the file alike. `.set mips32r2` does not raise a file's own.
pub fn widest(flags: u32) -> u32 {
    let level = if say_release_6(flags) { elf::EF_MIPS_ARCH_64R6 } else { elf::EF_MIPS_ARCH_64R2 };
    let machine = if OCTEONS.contains(&(flags & MACHINE)) { OCTEON_3 } else { 0 };
    flags & !(elf::EF_MIPS_ARCH | MACHINE) | level | machine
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
