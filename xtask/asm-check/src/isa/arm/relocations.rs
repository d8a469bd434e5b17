//! Relocations, from "ELF for the Arm Architecture" (AAELF32), section 5.6. Their addends are in
//! the place itself.

use object::elf;

use super::field::Field;
use super::registers::VENEER_SCRATCH;
use crate::isa::{Effect, Fixup, Relocation, mask};

/// `mov r0, r0`, and twice `mov r8, r8`: every CPU has these.
const A32_NOTHING: u64 = 0xe1a0_0000;
const THUMB_NOTHING: u64 = 0x46c0_46c0;

pub fn other_abi(flags: u32) -> Option<&'static str> {
    (flags & elf::EF_ARM_EABIMASK == elf::EF_ARM_EABI_UNKNOWN)
        .then_some("it is for the ABI that came before the EABI")
}

pub fn relocate(fixup: &mut Fixup) -> Option<()> {
    let Relocation { kind, place, symbol, .. } = fixup.relocation();
    match kind {
        elf::R_ARM_NONE | elf::R_ARM_V4BX => Some(()),
        elf::R_ARM_COPY => {
            fixup.effect = Some(Effect::CopiesSymbol);
            Some(())
        }
        elf::R_ARM_CALL | elf::R_ARM_JUMP24 | elf::R_ARM_PC24 | elf::R_ARM_PLT32 => {
            a32_branch(fixup)
        }
        elf::R_ARM_THM_PC22 => thumb_call(fixup),
        elf::R_ARM_THM_JUMP24 => thumb_branch(fixup, Field::THUMB_BRANCH),
        elf::R_ARM_THM_JUMP19 => thumb_branch(fixup, Field::THUMB_CONDITIONAL),
        elf::R_ARM_THM_PC11 => thumb_branch(fixup, Field::NARROW_BRANCH),
        elf::R_ARM_THM_PC9 => thumb_branch(fixup, Field::NARROW_CONDITIONAL),
        elf::R_ARM_MOVW_ABS_NC => half(fixup, Field::A32_HALF, 0, 0),
        elf::R_ARM_MOVT_ABS => half(fixup, Field::A32_HALF, 0, 16),
        elf::R_ARM_MOVW_PREL_NC => half(fixup, Field::A32_HALF, place, 0),
        elf::R_ARM_MOVT_PREL => half(fixup, Field::A32_HALF, place, 16),
        elf::R_ARM_THM_MOVW_ABS_NC => half(fixup, Field::THUMB_HALF, 0, 0),
        elf::R_ARM_THM_MOVT_ABS => half(fixup, Field::THUMB_HALF, 0, 16),
        elf::R_ARM_THM_MOVW_PREL_NC => half(fixup, Field::THUMB_HALF, place, 0),
        elf::R_ARM_THM_MOVT_PREL => half(fixup, Field::THUMB_HALF, place, 16),
        elf::R_ARM_ABS8 => narrow(fixup, Field::BYTE),
        elf::R_ARM_ABS16 => narrow(fixup, Field::HALFWORD),
        elf::R_ARM_PREL31 => {
            let distance = pointer(fixup, Field::PREL31.addend(fixup)?).wrapping_sub(place);
            Field::PREL31.write_signed(fixup, distance)
        }
        // As a linker relaxes them in a program: the literal is the offset, and nothing is called.
        elf::R_ARM_TLS_GOTDESC => fixup.write(4, symbol),
        elf::R_ARM_TLS_CALL => fixup.write(4, A32_NOTHING),
        elf::R_ARM_THM_TLS_CALL => fixup.write(4, THUMB_NOTHING),
        elf::R_ARM_TLS_DESC => descriptor(fixup),
        _ => {
            let value = word(fixup, Field::WORD.addend(fixup)?)?;
            fixup.write(4, value)
        }
    }
}

/// The specification's `(S + A) | T`.
fn pointer(fixup: &Fixup, addend: u64) -> u64 {
    let Relocation { symbol, is_function, .. } = fixup.relocation();
    let thumb = symbol & u64::from(is_function);
    (symbol - thumb).wrapping_add(addend) | thumb
}

/// A thread-local variable's offset from the thread pointer, less its addend.
fn thread_offset(fixup: &Fixup) -> u64 {
    let Relocation { symbol, has_symbol, .. } = fixup.relocation();
    if has_symbol { symbol } else { fixup.image.thread_start() }
}

/// The value of a relocation that fills a word.
fn word(fixup: &Fixup, addend: u64) -> Option<u64> {
    let (Relocation { kind, place, symbol, .. }, image) = (fixup.relocation(), fixup.image);
    let from = |origin: u64, address: u64| address.wrapping_add(addend).wrapping_sub(origin);
    Some(match kind {
        elf::R_ARM_ABS32 | elf::R_ARM_TARGET1 => pointer(fixup, addend),
        elf::R_ARM_REL32 => pointer(fixup, addend).wrapping_sub(place),
        elf::R_ARM_GOTOFF => pointer(fixup, addend).wrapping_sub(image.table()),
        elf::R_ARM_GOTPC => from(place, image.table()),
        elf::R_ARM_GOT32 => from(image.table(), image.slot(&[symbol])),
        elf::R_ARM_GOT_PREL | elf::R_ARM_TARGET2 | elf::R_ARM_TLS_IE32 => {
            from(place, image.slot(&[symbol]))
        }
        elf::R_ARM_TLS_GD32 => {
            from(place, image.slot(&[image.module(), symbol.wrapping_sub(image.module())]))
        }
        elf::R_ARM_TLS_LDM32 => from(place, image.slot(&[image.module(), 0])),
        elf::R_ARM_TLS_LDO32 | elf::R_ARM_TLS_DTPOFF32 => {
            from(image.module(), thread_offset(fixup))
        }
        elf::R_ARM_TLS_LE32 | elf::R_ARM_TLS_TPOFF32 => from(0, thread_offset(fixup)),
        elf::R_ARM_TLS_DTPMOD32 => image.module(),
        elf::R_ARM_GLOB_DAT | elf::R_ARM_JUMP_SLOT => symbol,
        elf::R_ARM_RELATIVE => from(0, image.bias()),
        _ => return None,
    })
}

/// A descriptor's argument comes first. It holds an addend only where there is no symbol.
fn descriptor(fixup: &mut Fixup) -> Option<()> {
    let Relocation { place, has_symbol, .. } = fixup.relocation();
    let addend = if has_symbol { 0 } else { Field::WORD.addend(fixup)? };
    fixup.write(4, thread_offset(fixup).wrapping_add(addend))?;
    fixup.insert(place.wrapping_add(4), 4, mask(32), fixup.image.descriptor_resolver()?)
}

/// Data of less than a word, which may be signed or not.
fn narrow(fixup: &mut Fixup, field: Field) -> Option<()> {
    let value = fixup.relocation().symbol.wrapping_add(field.addend(fixup)?);
    match value & mask(32) <= mask(field.bits()) {
        true => field.write(fixup, value),
        false => field.write_signed(fixup, value),
    }
}

/// `movw` or `movt`: sixteen bits of an address that counts from `origin`.
fn half(fixup: &mut Fixup, field: Field, origin: u64, shift: u32) -> Option<()> {
    let value = pointer(fixup, field.addend(fixup)?).wrapping_sub(origin);
    field.write(fixup, value >> shift)
}

/// Whether a branch's symbol is in Thumb. Only a function's says; to reach a label, a linker
/// leaves the instruction as it is.
fn is_thumb(fixup: &Fixup) -> Option<bool> {
    let Relocation { symbol, is_function, .. } = fixup.relocation();
    is_function.then_some(symbol & 1 == 1)
}

/// Writes a branch to the symbol, by its distance from `origin`. The field's addend takes off how
/// far `pc` is ahead.
fn branch(
    fixup: &mut Fixup,
    field: Field,
    addend: u64,
    origin: u64,
    enters_thumb: bool,
) -> Option<()> {
    let Relocation { kind, symbol, is_outside, .. } = fixup.relocation();
    let target = (symbol & !1).wrapping_add(addend);
    let is_reached = field.write_signed(fixup, target.wrapping_sub(origin)).is_some();
    match is_thumb(fixup) {
        // A function that is in no file has no instruction set.
        Some(is_thumb) if !is_reached || is_thumb != enters_thumb && !is_outside => {
            let ahead = match kind {
                elf::R_ARM_THM_PC22 | elf::R_ARM_THM_JUMP24 | elf::R_ARM_THM_JUMP19 => 4,
                elf::R_ARM_THM_PC11 | elf::R_ARM_THM_PC9 => return None,
                _ => 8,
            };
            let to = target.wrapping_add(ahead) | u64::from(is_thumb);
            fixup.effect = Some(Effect::Veneer { to, destroys: VENEER_SCRATCH });
            Some(())
        }
        _ => is_reached.then_some(()),
    }
}

fn a32_branch(fixup: &mut Fixup) -> Option<()> {
    const BL: u64 = 0xeb;
    const BLX: u64 = 0xfa;
    let Relocation { kind, place, .. } = fixup.relocation();
    let opcode = fixup.read(place, 4)? >> 24;
    let is_blx = opcode & !1 == BLX;
    let addend = if is_blx { Field::A32_EXCHANGE } else { Field::A32_BRANCH }.addend(fixup)?;
    let may_exchange = is_blx || opcode == BL && kind != elf::R_ARM_JUMP24;
    let (opcode, field) = match is_thumb(fixup) {
        Some(true) if may_exchange => (BLX, Field::A32_EXCHANGE),
        Some(false) if may_exchange => (BL, Field::A32_BRANCH),
        // Linkers differ on whether it stays `blx`.
        None if is_blx => return None,
        _ => (opcode, Field::A32_BRANCH),
    };
    fixup.insert(place, 4, 0xff << 24, opcode << 24)?;
    branch(fixup, field, addend, place, opcode == BLX)
}

fn thumb_call(fixup: &mut Fixup) -> Option<()> {
    /// Set in `bl`, and clear in `blx`.
    const STAYS: u64 = 1 << 28;
    let Relocation { place, symbol, .. } = fixup.relocation();
    let stays = is_thumb(fixup).unwrap_or(fixup.read(place, 4)? & STAYS != 0);
    let addend = Field::THUMB_BRANCH.addend(fixup)?;
    if !stays && symbol.wrapping_add(addend) % 4 != 0 {
        return None;
    }
    fixup.insert(place, 4, STAYS, if stays { STAYS } else { 0 })?;
    branch(fixup, Field::THUMB_BRANCH, addend, if stays { place } else { place & !3 }, stays)
}

fn thumb_branch(fixup: &mut Fixup, field: Field) -> Option<()> {
    branch(fixup, field, field.addend(fixup)?, fixup.relocation().place, true)
}
