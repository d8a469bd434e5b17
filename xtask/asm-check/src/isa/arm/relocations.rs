//! Relocations, from "ELF for the Arm Architecture" (AAELF32), section 5.6. Their addends are in
//! the place itself.

use object::elf;

use crate::isa::{Effect, Fixup, Relocation, mask, sign_extend};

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

/// Where a branch that cannot change the instruction set must go.
fn within_set(fixup: &Fixup, from_thumb: bool) -> Option<u64> {
    let Relocation { symbol, is_outside, .. } = fixup.relocation();
    (is_outside || is_thumb(fixup).is_none_or(|to_thumb| to_thumb == from_thumb))
        .then_some(symbol & !1)
}

fn a32_branch(fixup: &mut Fixup) -> Option<()> {
    const BL: u64 = 0xeb;
    const BLX: u64 = 0xfa;
    let Relocation { kind, place, symbol, .. } = fixup.relocation();
    let opcode = fixup.read(place, 4)? >> 24;
    let is_blx = opcode & !1 == BLX;
    let addend = if is_blx { Field::A32_EXCHANGE } else { Field::A32_BRANCH }.addend(fixup)?;
    let to = |target: u64| target.wrapping_add(addend).wrapping_sub(place);
    let may_exchange = is_blx || opcode == BL && kind != elf::R_ARM_JUMP24;
    let (opcode, field, target) = match is_thumb(fixup) {
        Some(true) if may_exchange => (BLX, Field::A32_EXCHANGE, symbol & !1),
        Some(false) if may_exchange => (BL, Field::A32_BRANCH, symbol),
        // Linkers differ on whether it stays `blx`.
        None if is_blx => return None,
        _ => (opcode, Field::A32_BRANCH, within_set(fixup, false)?),
    };
    fixup.insert(place, 4, 0xff << 24, opcode << 24)?;
    field.write_signed(fixup, to(target))
}

fn thumb_call(fixup: &mut Fixup) -> Option<()> {
    /// Set in `bl`, and clear in `blx`.
    const STAYS: u64 = 1 << 28;
    let Relocation { place, symbol, .. } = fixup.relocation();
    let stays = is_thumb(fixup).unwrap_or(fixup.read(place, 4)? & STAYS != 0);
    let origin = if stays { place } else { place & !3 };
    let distance =
        (symbol & !1).wrapping_add(Field::THUMB_BRANCH.addend(fixup)?).wrapping_sub(origin);
    fixup.insert(place, 4, STAYS, if stays { STAYS } else { 0 })?;
    Field::THUMB_BRANCH
        .write_signed(fixup, Some(distance).filter(|distance| stays || distance % 4 == 0)?)
}

fn thumb_branch(fixup: &mut Fixup, field: Field) -> Option<()> {
    let target = within_set(fixup, true)?.wrapping_add(field.addend(fixup)?);
    field.write_signed(fixup, target.wrapping_sub(fixup.relocation().place))
}

/// Where a number's bits lie in a place. Thumb's first halfword is the lower half of a word.
#[derive(Clone, Copy)]
struct Field {
    bytes: u32,
    /// How many low bits are left out, and must be 0.
    scale: u32,
    /// The position and width of each piece, from the number's lowest bits up.
    pieces: &'static [(u32, u32)],
    /// The bits of the place that are inverted unless the number is negative.
    inverted: u64,
}

impl Field {
    const BYTE: Self = Self::new(1, 0, &[(0, 8)]);
    const HALFWORD: Self = Self::new(2, 0, &[(0, 16)]);
    const WORD: Self = Self::new(4, 0, &[(0, 32)]);
    const PREL31: Self = Self::new(4, 0, &[(0, 31)]);
    const A32_BRANCH: Self = Self::new(4, 2, &[(0, 24)]);
    const A32_EXCHANGE: Self = Self::new(4, 1, &[(24, 1), (0, 24)]);
    const A32_HALF: Self = Self::new(4, 0, &[(0, 12), (16, 4)]);
    const NARROW_BRANCH: Self = Self::new(2, 1, &[(0, 11)]);
    const NARROW_CONDITIONAL: Self = Self::new(2, 1, &[(0, 8)]);
    const THUMB_BRANCH: Self = Self {
        inverted: 1 << 27 | 1 << 29,
        ..Self::new(4, 1, &[(16, 11), (0, 10), (27, 1), (29, 1), (10, 1)])
    };
    const THUMB_CONDITIONAL: Self = Self::new(4, 1, &[(16, 11), (0, 6), (29, 1), (27, 1), (10, 1)]);
    const THUMB_HALF: Self = Self::new(4, 0, &[(16, 8), (28, 3), (10, 1), (0, 4)]);

    const fn new(bytes: u32, scale: u32, pieces: &'static [(u32, u32)]) -> Self {
        Self { bytes, scale, pieces, inverted: 0 }
    }

    fn bits(self) -> u32 {
        self.scale + self.pieces.iter().map(|(_, width)| width).sum::<u32>()
    }

    /// Turns a place's bits into plain pieces, and back. The last piece is the sign.
    fn flipped(self, bits: u64) -> u64 {
        let is_negative = self.pieces.last().is_some_and(|(position, _)| bits >> position & 1 == 1);
        if is_negative { bits } else { bits ^ self.inverted }
    }

    fn addend(self, fixup: &Fixup) -> Option<u64> {
        let Relocation { place, addend, .. } = fixup.relocation();
        let bits = self.flipped(fixup.read(place, self.bytes)?);
        let join = |number, &(position, width): &(u32, u32)| {
            number << width | bits >> position & mask(width)
        };
        let in_place = sign_extend(self.pieces.iter().rfold(0, join) << self.scale, self.bits());
        Some(addend.map_or(in_place, |addend| addend as u64))
    }

    /// Drops the bits that do not fit.
    fn write(self, fixup: &mut Fixup, number: u64) -> Option<()> {
        let (mut rest, mut field, mut bits) = (number >> self.scale, 0, 0);
        for &(position, width) in self.pieces {
            field |= mask(width) << position;
            bits |= (rest & mask(width)) << position;
            rest >>= width;
        }
        fixup.insert(fixup.relocation().place, self.bytes, field, self.flipped(bits))
    }

    fn write_signed(self, fixup: &mut Fixup, number: u64) -> Option<()> {
        let number =
            fixup.fitting(number, self.bits()).filter(|number| number & mask(self.scale) == 0)?;
        self.write(fixup, number)
    }
}
