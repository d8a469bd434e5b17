//! How the registers are numbered, and how operands name them. Power ISA book I, section 1.5.

use crate::isa::operands::{numbered, position_in};
use crate::isa::{Expr, Reg, number};

/// The condition register's 32 bits follow the general registers, each as a register of its own.
pub const CONDITIONS: u8 = 32;
pub const LINK: Reg = Reg(64);
pub const COUNT: Reg = Reg(65);
pub const BRANCH_TARGET: Reg = Reg(66);
/// Two of XER's bits. The others are always unknown.
pub const CARRY: Reg = Reg(67);
pub const SUMMARY_OVERFLOW: Reg = Reg(68);
/// The upper doublewords of the 64 vector-scalar registers. The first 32 are the floating-point
/// registers, and the others belong to AltiVec's.
pub const UPPER_HALVES: u8 = 69;
pub const LOWER_HALVES: u8 = UPPER_HALVES + 64;
pub const COUNT_OF_ALL: u8 = LOWER_HALVES + 64;

pub fn general(name: &str) -> Option<Reg> {
    numbered(name, "r", 32).map(Reg)
}

/// A general register's, or a number's.
pub fn value(operand: &str) -> Option<Expr> {
    general(operand).map(Reg::get).or_else(|| number(operand).map(Expr::from))
}

/// As a base, or the source of `addi`, r0 means 0.
pub fn base(operand: &str) -> Option<Expr> {
    if operand == "r0" { Some(0.into()) } else { value(operand) }
}

/// `f1`, `v1` or `vs1`, as its upper and lower doubleword.
pub fn halves(name: &str) -> Option<[Reg; 2]> {
    let number = numbered(name, "f", 32)
        .or_else(|| numbered(name, "vs", 64))
        .or_else(|| Some(32 + numbered(name, "v", 32)?))?;
    Some([Reg(UPPER_HALVES + number), Reg(LOWER_HALVES + number)])
}

/// One of the condition register's eight fields.
#[derive(Clone, Copy)]
pub struct Field(pub u8);

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        numbered(name, "cr", 8).map(Self)
    }

    /// A leading `cr7`, or else field 0, and the other operands.
    pub fn leading<'a>(operands: &'a [&'a str]) -> (Self, &'a [&'a str]) {
        match operands.first().and_then(|first| Self::named(first)) {
            Some(field) => (field, &operands[1..]),
            None => (Self(0), operands),
        }
    }

    /// Less, greater, equal and summary overflow.
    pub const fn bits(self) -> [Reg; 4] {
        let first = CONDITIONS + 4 * self.0;
        [Reg(first), Reg(first + 1), Reg(first + 2), Reg(first + 3)]
    }
}

/// `eq`, or `4*cr7+eq`.
pub fn condition_bit(operand: &str) -> Option<Reg> {
    let (field, bit) = operand.split_once('+').unwrap_or(("4*cr0", operand));
    Some(Reg(CONDITIONS + 4 * numbered(field, "4*cr", 8)? + position_in("lt gt eq so", bit)?))
}
