//! The registers, numbered as their encodings are. Intel SDM, volume 1, chapter 3.

use crate::isa::flags::OVERFLOW;
use crate::isa::operands::{numbered, position_in};
use crate::isa::{Decoded, Expr, Reg, mask};

pub const AX: Reg = Reg(0);
pub const CX: Reg = Reg(1);
pub const DX: Reg = Reg(2);
pub const BX: Reg = Reg(3);
pub const SP: Reg = Reg(4);
pub const BP: Reg = Reg(5);
pub const SI: Reg = Reg(6);
pub const DI: Reg = Reg(7);

/// The integer at the top of the x87's stack, through which i386 moves a `u64` in one piece.
pub const FLOAT_TOP: Reg = Reg(48);

/// The opposite of PF.
pub const ODD_PARITY: Reg = Reg(49);

/// The base of `%fs` on x86-64, and of `%gs` on i386.
pub const THREAD_POINTER: Reg = Reg(50);

pub const COUNT: u8 = OVERFLOW.0 + 1;

/// The part of a general register that a name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct General {
    pub register: Reg,
    /// 8 for `%ah` and its kin.
    pub shift: u32,
    pub bits: u32,
}

impl General {
    pub const fn low(register: Reg, bits: u32) -> Self {
        Self { register, shift: 0, bits }
    }

    /// Where a product or a dividend has its upper half.
    pub const fn upper_half(bits: u32) -> Self {
        if bits == 8 { Self { register: AX, shift: 8, bits } } else { Self::low(DX, bits) }
    }

    pub fn get(self) -> Expr {
        let whole = self.register.get();
        if self.shift == 0 { whole } else { whole >> i64::from(self.shift) }.low(self.bits)
    }

    /// A write of 32 bits clears the rest, and a narrower one keeps it.
    pub fn set(self, out: &mut Decoded, value: Expr) {
        let whole = match self {
            Self { bits: 32.., .. } => value.low(self.bits),
            Self { shift: 0, .. } => self.register.get().with(mask(self.bits), value),
            _ => self.register.get().with(0xff00, value << 8),
        };
        out.set(self.register, whole);
    }

    /// With no `%`.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(number) = position_in("ah ch dh bh", name) {
            return Some(Self { register: Reg(number), shift: 8, bits: 8 });
        }
        let sizes = [
            ("rax rcx rdx rbx rsp rbp rsi rdi", "", 64),
            ("eax ecx edx ebx esp ebp esi edi", "d", 32),
            ("ax cx dx bx sp bp si di", "w", 16),
            ("al cl dl bl spl bpl sil dil", "b", 8),
        ];
        sizes.into_iter().find_map(|(names, suffix, bits)| {
            let number = position_in(names, name)
                .or_else(|| numbered(name.strip_suffix(suffix)?, "r", 16))?;
            Some(Self::low(Reg(number), bits))
        })
    }
}

/// The low and high halves of `xmm0` to `xmm15`.
pub fn vector(name: &str) -> Option<[Reg; 2]> {
    numbered(name, "xmm", 16).map(|number| [Reg(16 + 2 * number), Reg(17 + 2 * number)])
}

/// The register whose low bits have this name.
pub fn named(name: &str) -> Option<Reg> {
    let part = General::named(name.trim_start_matches('%'))?;
    (part.shift == 0).then_some(part.register)
}
