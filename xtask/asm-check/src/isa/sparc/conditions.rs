//! Condition codes. The SPARC Architecture Manual, version 9, sections 5.1.5 and A.3 to A.7.

use super::registers::FLAGS;
use crate::isa::{Decoded, Expr, Reg, T};

/// `%icc` is read from the low halves of these words, and `%xcc` from the whole of them.
#[derive(Clone, Copy)]
pub struct Flags {
    result: Reg,
    /// Each bit says whether a carry or a borrow left that position.
    carries: Reg,
    /// Each bit says whether the result overflows, if that position is taken for its sign.
    overflows: Reg,
}

impl Flags {
    /// `%ccr`.
    pub const KEPT: Self = Self { result: FLAGS[0], carries: FLAGS[1], overflows: FLAGS[2] };
    /// For a comparison that leaves `%ccr` alone.
    pub const PASSING: Self = Self { result: T[3], carries: T[4], overflows: T[5] };

    /// Like the next two, it returns the result.
    pub fn add(self, out: &mut Decoded, a: Expr, b: Expr, carry: Expr) -> Expr {
        let sum = self.result.get();
        out.set(self.result, a.clone() + b.clone() + carry);
        out.set(self.carries, (a.clone() & b.clone()) | ((a.clone() | b.clone()) & !sum.clone()));
        out.set(self.overflows, (a ^ self.result) & (b ^ self.result));
        sum
    }

    pub fn subtract(self, out: &mut Decoded, a: Expr, b: Expr, borrow: Expr) -> Expr {
        out.set(self.result, a.clone() - b.clone() - borrow);
        out.set(self.carries, (!a.clone() & b.clone()) | ((!a.clone() | b.clone()) & self.result));
        out.set(self.overflows, (a.clone() ^ b) & (a ^ self.result));
        self.result.get()
    }

    pub fn of_logic(self, out: &mut Decoded, result: Expr) -> Expr {
        out.set(self.result, result);
        out.set(self.carries, 0);
        out.set(self.overflows, 0);
        self.result.get()
    }

    /// Sets both carries to this bit.
    pub fn set_carries(self, out: &mut Decoded, bit: Expr) {
        out.set(self.carries, bit.select(-1, 0));
    }

    pub fn carry(self, bits: u32) -> Expr {
        self.carries.get().bit(bits - 1)
    }

    /// Negative, zero, overflow and carry.
    fn codes(self, bits: u32) -> [Expr; 4] {
        let (result, overflow) = (self.result.get(), self.overflows.get().bit(bits - 1));
        [result.clone().bit(bits - 1), result.low(bits).equals_zero(), overflow, self.carry(bits)]
    }

    /// As `rd %ccr` gives them.
    pub fn packed(self) -> Expr {
        let codes = self.codes(64).into_iter().chain(self.codes(32));
        codes.fold(0.into(), |packed, code| (packed << 1) | code)
    }

    pub fn meet(self, condition: &str, bits: u32) -> Option<Expr> {
        let [negative, zero, overflow, carry] = self.codes(bits);
        let opposite = |condition| Some(self.meet(condition, bits)?.equals_zero());
        match condition {
            "a" => Some(1.into()),
            "n" => Some(0.into()),
            "e" => Some(zero),
            "l" => Some(negative ^ overflow),
            "le" => Some((negative ^ overflow) | zero),
            "cs" => Some(carry),
            "leu" => Some(carry | zero),
            "neg" => Some(negative),
            "vs" => Some(overflow),
            "ne" => opposite("e"),
            "ge" => opposite("l"),
            "g" => opposite("le"),
            "cc" => opposite("cs"),
            "gu" => opposite("leu"),
            "pos" => opposite("neg"),
            "vc" => opposite("vs"),
            _ => None,
        }
    }
}

/// A condition on the codes that `first_operand` names, or on `%icc` if it names none.
pub fn on_codes(condition: &str, first_operand: &str) -> Option<Expr> {
    match first_operand {
        "%xcc" => Flags::KEPT.meet(condition, 64),
        "%fcc0" | "%fcc1" | "%fcc2" | "%fcc3" => on_floating_codes(condition),
        _ => Flags::KEPT.meet(condition, 32),
    }
}

/// Floating-point comparisons are not followed.
pub fn on_floating_codes(condition: &str) -> Option<Expr> {
    match condition {
        "a" => Some(1.into()),
        "n" => Some(0.into()),
        "u" | "g" | "ug" | "l" | "ul" | "lg" | "ne" | "e" | "ue" | "ge" | "uge" | "le" | "ule"
        | "o" => Some(Expr::Unknown.low(1)),
        _ => None,
    }
}

pub fn on_register(condition: &str, value: Expr) -> Option<Expr> {
    Some(match condition {
        "z" | "e" => value.equals_zero(),
        "nz" | "ne" => value.differs(0),
        "lz" => value.bit(63),
        "lez" => value.less(1),
        "gez" => value.bit(63).equals_zero(),
        "gz" => value.less(1).equals_zero(),
        _ => return None,
    })
}

/// That of a conditional move, given what follows `mov`, or `r` and what follows `movr`.
pub fn of_move(suffix: &str, first_operand: &str) -> Option<Expr> {
    match suffix.strip_prefix('r') {
        Some(condition) => on_register(condition, super::registers::value(first_operand)?),
        None => on_codes(suffix, first_operand),
    }
}
