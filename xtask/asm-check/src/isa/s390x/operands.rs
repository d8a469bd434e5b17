//! Registers and operands. Principles of Operation, chapters 2 and 5.

use crate::isa::operands::{number, numbered, offset_and_base};
use crate::isa::{Access, Decoded, Expr, Parts, Reg, Sign, TARGET, mask};

pub const LINK: Reg = Reg(14);
/// The condition code, 0 to 3.
pub const CODE: Reg = Reg(16);
/// Access registers 0 and 1, which hold its upper and lower halves.
pub const THREAD: Reg = Reg(17);
/// `svc` may hold the number itself, and then leaves `%r1` alone.
pub const CALL_NUMBER: Reg = Reg(18);
/// The floating-point registers, which are the left halves of the first 16 vector registers. The
/// other left halves follow, and then the right ones.
pub const FIRST_FLOATING: u8 = 19;
pub const VECTORS: u8 = 32;
pub const COUNT: u8 = FIRST_FLOATING + 2 * VECTORS;

/// Part of a register, or as many bits of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub bits: u32,
    pub shift: u32,
}

pub const BYTE: Field = Field { bits: 8, shift: 0 };
pub const HALF: Field = Field { bits: 16, shift: 0 };
pub const WORD: Field = Field { bits: 32, shift: 0 };
pub const HIGH: Field = Field { bits: 32, shift: 32 };
pub const WHOLE: Field = Field { bits: 64, shift: 0 };

impl Field {
    /// The one that the end of a name such as `nihl` stands for.
    pub fn named(letters: &str) -> Option<Self> {
        let shift = match letters {
            "hf" => return Some(HIGH),
            "lf" => return Some(WORD),
            "hh" => 48,
            "hl" => 32,
            "lh" => 16,
            "ll" => 0,
            _ => return None,
        };
        Some(Self { bits: 16, shift })
    }

    pub fn bytes(self) -> u32 {
        self.bits / 8
    }

    /// Zero-extended.
    pub fn of(self, register: Reg) -> Expr {
        let whole = register.get();
        if self.shift == 0 { whole } else { whole >> i64::from(self.shift) }.low(self.bits)
    }

    pub fn set(self, out: &mut Decoded, register: Reg, value: Expr) {
        let placed = if self.shift == 0 { value } else { value << i64::from(self.shift) };
        let field = mask(self.bits) << self.shift;
        out.set(register, if self == WHOLE { placed } else { register.get().with(field, placed) });
    }

    /// From the register or the memory that an operand names.
    pub fn read(self, parts: &Parts, index: usize, out: &mut Decoded) -> Option<Expr> {
        if let Some(register) = general_at(parts, index) {
            return Some(self.of(register));
        }
        let access = self.access(parts, index, out)?;
        Some(out.load(access))
    }

    pub fn write(self, parts: &Parts, index: usize, value: Expr, out: &mut Decoded) -> Option<()> {
        if let Some(register) = general_at(parts, index) {
            self.set(out, register, value);
        } else {
            let access = self.access(parts, index, out)?;
            out.store(value, access);
        }
        Some(())
    }

    pub fn access(self, parts: &Parts, index: usize, out: &mut Decoded) -> Option<Access> {
        let is_misaligned = |target: u64| !target.is_multiple_of(self.bytes().into());
        if parts.operand(index)? == TARGET && is_misaligned(parts.instruction.target?) {
            out.illegal("an operand that is addressed relatively must be aligned");
        }
        Some(Access::plain(address_at(parts, index)?, self.bytes()))
    }
}

/// How an operand is read. The name must say, as a bare number can also be an address.
#[derive(Clone, Copy)]
pub enum Source {
    /// objdump has already extended it.
    Immediate,
    Signed(Field),
    Unsigned(Field),
}

impl Source {
    pub fn read(self, parts: &Parts, index: usize, out: &mut Decoded) -> Option<Expr> {
        match self {
            Self::Immediate => parts.number(index).map(Expr::from),
            Self::Signed(field) => {
                Some(field.read(parts, index, out)?.extended(Sign::Signed, field.bits))
            }
            Self::Unsigned(field) => field.read(parts, index, out),
        }
    }
}

pub fn general(name: &str) -> Option<Reg> {
    numbered(name, "%r", 16).map(Reg)
}

pub fn general_at(parts: &Parts, index: usize) -> Option<Reg> {
    general(parts.operand(index)?)
}

/// The even register that an operand must name, and the next.
pub fn pair_at(parts: &Parts, index: usize, out: &mut Decoded) -> Option<[Reg; 2]> {
    let Reg(number) = general_at(parts, index)?;
    if !number.is_multiple_of(2) {
        out.illegal("a pair of registers must start with an even one");
    }
    Some([Reg(number & !1), Reg(number | 1)])
}

/// The low halves of a pair, as one number.
pub fn joined([even, odd]: [Reg; 2]) -> Expr {
    (even.get() << 32) | WORD.of(odd)
}

/// `value` must not read the pair.
pub fn set_joined(out: &mut Decoded, [even, odd]: [Reg; 2], value: Expr) {
    WORD.set(out, even, value.clone() >> 32);
    WORD.set(out, odd, value);
}

/// `%r0` in an address means no register.
pub fn indexed<'a>(offset: i64, registers: impl IntoIterator<Item = &'a str>) -> Option<Expr> {
    let mut names = registers.into_iter().filter(|name| !["", "0", "%r0"].contains(name));
    names.try_fold(Expr::from(offset), |sum, name| Some(sum + general(name)?))
}

/// `8(%r1,%r2)`, a bare number, or one that is relative to the instruction.
pub fn address_at(parts: &Parts, index: usize) -> Option<Expr> {
    let operand = parts.operand(index)?;
    if operand == TARGET {
        return parts.target();
    }
    let (offset, registers) = offset_and_base(operand).or_else(|| Some((number(operand)?, "")))?;
    indexed(offset, registers.split(','))
}
