//! Registers, and the values that an instruction computes from them.

use std::ops;

/// A register. Each architecture numbers its own from 0, below [`Reg::SINK`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(pub u8);

impl Reg {
    /// Takes what is written to a zero register.
    pub const SINK: Self = Self(245);
    /// After an update that compares: 1 if the values differed, and 0 if it stored.
    pub const MISMATCH: Self = Self(246);

    /// Its place in a list of all registers, which starts with the sink and the scratch ones.
    pub fn slot(self) -> usize {
        self.0.wrapping_sub(Self::SINK.0).into()
    }
}

/// Scratch registers, which live for one instruction.
pub const T: [Reg; 9] =
    [Reg(247), Reg(248), Reg(249), Reg(250), Reg(251), Reg(252), Reg(253), Reg(254), Reg(255)];

/// A 64-bit value. Narrower arithmetic is written with [`Expr::low`] and [`Expr::signed`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Const(u64),
    Reg(Reg),
    /// Any value, such as a clock's, or a flag that the manual leaves undefined.
    Unknown,
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// A condition, then the values if it is and is not met.
    Select(Box<[Expr; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    LeadingZeros,
    CountOnes,
    ReverseBits,
    SwapBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    MulHigh,
    MulHighSigned,
    Div,
    DivSigned,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    ShrSigned,
    Equal,
    Below,
}

impl Unary {
    pub fn apply(self, value: u64) -> u64 {
        match self {
            Self::LeadingZeros => value.leading_zeros().into(),
            Self::CountOnes => value.count_ones().into(),
            Self::ReverseBits => value.reverse_bits(),
            Self::SwapBytes => value.swap_bytes(),
        }
    }
}

impl Binary {
    /// `None` for a division by 0.
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let (signed_left, signed_right) = (i128::from(left as i64), i128::from(right as i64));
        let count = right.min(64) as u32;
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::MulHigh => ((u128::from(left) * u128::from(right)) >> 64) as u64,
            Self::MulHighSigned => ((signed_left * signed_right) >> 64) as u64,
            Self::Div => left.checked_div(right)?,
            Self::DivSigned => signed_left.checked_div(signed_right)? as u64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::Shl => left.unbounded_shl(count),
            Self::Shr => left.unbounded_shr(count),
            Self::ShrSigned => (left as i64).unbounded_shr(count) as u64,
            Self::Equal => (left == right).into(),
            Self::Below => (left < right).into(),
        })
    }
}

impl From<Reg> for Expr {
    fn from(register: Reg) -> Self {
        Self::Reg(register)
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::Const(value as u64)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operator:ident),*) => {$(
        impl<R: Into<Expr>> ops::$trait<R> for Expr {
            type Output = Expr;
            fn $method(self, right: R) -> Expr {
                Expr::Binary(Binary::$operator, Box::new([self, right.into()]))
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

impl ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

pub fn mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64u32.saturating_sub(bits)).unwrap_or(0)
}

impl Reg {
    pub fn get(self) -> Expr {
        self.into()
    }
}

impl Expr {
    fn binary(self, operator: Binary, right: impl Into<Self>) -> Self {
        Self::Binary(operator, Box::new([self, right.into()]))
    }

    /// The low bits, zero-extended.
    pub fn low(self, bits: u32) -> Self {
        if bits >= 64 { self } else { self & Self::Const(mask(bits)) }
    }

    /// The low bits, sign-extended.
    pub fn signed(self, bits: u32) -> Self {
        let spare = 64 - i64::from(bits);
        if spare <= 0 { self } else { (self << spare).shr_signed(spare) }
    }

    pub fn shr_signed(self, by: impl Into<Self>) -> Self {
        self.binary(Binary::ShrSigned, by)
    }

    /// Shifts by 64 or more give 0, which makes a rotation by 0 come out right.
    pub fn rotate_left(self, by: impl Into<Self>, bits: u32) -> Self {
        let (value, by) = (self.low(bits), by.into() & i64::from(bits - 1));
        ((value.clone() << by.clone()) | (value >> (Self::Const(bits.into()) - by))).low(bits)
    }

    fn unary(self, operator: Unary) -> Self {
        Self::Unary(operator, Box::new(self))
    }

    pub fn leading_zeros(self, bits: u32) -> Self {
        self.low(bits).unary(Unary::LeadingZeros) - i64::from(64 - bits)
    }

    pub fn trailing_zeros(self, bits: u32) -> Self {
        self.reverse_bits(bits).leading_zeros(bits)
    }

    pub fn count_ones(self, bits: u32) -> Self {
        self.low(bits).unary(Unary::CountOnes)
    }

    pub fn reverse_bits(self, bits: u32) -> Self {
        self.unary(Unary::ReverseBits) >> i64::from(64 - bits)
    }

    pub fn swap_bytes(self, bits: u32) -> Self {
        self.unary(Unary::SwapBytes) >> i64::from(64 - bits)
    }

    /// The upper half of the product of two values of `bits` bits.
    pub fn multiply_high(self, other: Self, sign: Sign, bits: u32) -> Self {
        let (left, right) = (self.extended(sign, bits), other.extended(sign, bits));
        match (bits, sign) {
            (64, Sign::Signed) => left.binary(Binary::MulHighSigned, right),
            (64, Sign::Unsigned) => left.binary(Binary::MulHigh, right),
            _ => ((left * right) >> i64::from(bits)).extended(sign, bits),
        }
    }

    /// Rounds towards zero. A division by 0 gives any value.
    pub fn divide(self, other: Self, sign: Sign, bits: u32) -> Self {
        let operator = if sign == Sign::Signed { Binary::DivSigned } else { Binary::Div };
        self.extended(sign, bits).binary(operator, other.extended(sign, bits))
    }

    pub fn remainder(self, other: Self, sign: Sign, bits: u32) -> Self {
        (self.clone() - self.divide(other.clone(), sign, bits) * other).extended(sign, bits)
    }

    pub fn extended(self, sign: Sign, bits: u32) -> Self {
        if sign == Sign::Signed { self.signed(bits) } else { self.low(bits) }
    }

    pub fn bit(self, position: u32) -> Self {
        (self >> i64::from(position)) & 1
    }

    /// `self`, with the bits of `field` taken from `new`.
    pub fn with(self, field: u64, new: Self) -> Self {
        (self & Self::Const(!field)) | (new & Self::Const(field))
    }

    /// 1 or 0, as are the other comparisons.
    pub fn equals(self, other: impl Into<Self>) -> Self {
        self.binary(Binary::Equal, other)
    }

    pub fn equals_zero(self) -> Self {
        self.equals(0)
    }

    pub fn differs(self, other: impl Into<Self>) -> Self {
        self.equals(other).equals_zero()
    }

    /// Unsigned.
    pub fn below(self, other: impl Into<Self>) -> Self {
        self.binary(Binary::Below, other)
    }

    /// Signed.
    pub fn less(self, other: impl Into<Self>) -> Self {
        (self ^ i64::MIN).below(other.into() ^ i64::MIN)
    }

    pub fn select(self, if_met: impl Into<Self>, if_not: impl Into<Self>) -> Self {
        Self::Select(Box::new([self, if_met.into(), if_not.into()]))
    }

    /// `inner`, if this is `inner.signed(bits)`.
    pub fn sign_extension_of(&self, bits: u32) -> Option<&Self> {
        let spare = Self::Const((64 - bits).into());
        let Self::Binary(Binary::ShrSigned, outer) = self else { return None };
        let Self::Binary(Binary::Shl, inner) = &outer[0] else { return None };
        (outer[1] == spare && inner[1] == spare).then_some(&inner[0])
    }

    /// Its value, if `known` has that of every register that matters.
    pub fn constant(&self, known: &impl Fn(Reg) -> Option<u64>) -> Option<u64> {
        match self {
            Self::Const(value) => Some(*value),
            Self::Reg(register) => known(*register),
            Self::Unknown => None,
            Self::Unary(operator, operand) => Some(operator.apply(operand.constant(known)?)),
            Self::Binary(operator, operands) => {
                operator.apply(operands[0].constant(known)?, operands[1].constant(known)?)
            }
            Self::Select(operands) => {
                operands[if operands[0].constant(known)? == 0 { 2 } else { 1 }].constant(known)
            }
        }
    }

    pub fn each_register(&self, visit: &mut impl FnMut(Reg)) {
        match self {
            Self::Reg(register) => visit(*register),
            Self::Unary(_, operand) => operand.each_register(visit),
            Self::Binary(_, operands) => operands.iter().for_each(|o| o.each_register(visit)),
            Self::Select(operands) => operands.iter().for_each(|o| o.each_register(visit)),
            Self::Const(_) | Self::Unknown => {}
        }
    }

    pub fn reads(&self, register: Reg) -> bool {
        let mut is_read = false;
        self.each_register(&mut |read| is_read |= read == register);
        is_read
    }
}
