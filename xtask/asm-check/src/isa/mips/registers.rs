//! MIPS's registers, and the operands that name them.

use super::flags::has_wide_floats;
use crate::isa::operands::{number, numbered, offset_and_base, position_in};
use crate::isa::{Decoded, Expr, Op, Parts, Reg, T};

/// `k0` and `k1`, which any interrupt overwrites.
pub const KERNELS: [Reg; 2] = [Reg(26), Reg(27)];
pub const GLOBAL_POINTER: Reg = Reg(28);
pub const LINK: Reg = Reg(31);
/// The halves of the even floating-point registers start here, and those of the odd ones follow.
const FIRST_FLOATING: u8 = 32;
pub const HI: Reg = Reg(96);
pub const LO: Reg = Reg(97);
/// UserLocal, which `rdhwr` reads.
pub const THREAD_POINTER: Reg = Reg(98);
pub const COUNT: u8 = 99;

const O32: &str = "zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 \
                   s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp s8 ra";
const N64: &str = "zero at v0 v1 a0 a1 a2 a3 a4 a5 a6 a7 t0 t1 t2 t3 \
                   s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp s8 ra";

/// As the ABI with words of so many bits names it.
pub fn general(name: &str, bits: u32) -> Option<Reg> {
    let number = position_in(if bits == 32 { O32 } else { N64 }, name)?;
    Some(if number == 0 { Reg::SINK } else { Reg(number) })
}

/// A floating-point register, as two of 32 bits.
#[derive(Clone, Copy)]
pub struct Floating {
    pub low: Reg,
    /// Where registers are paired, an odd one is itself the high half of the one before.
    pub high: Option<Reg>,
}

/// An instruction's operands, by their position.
pub(super) struct Operands<'a>(pub &'a Parts<'a>);

impl Operands<'_> {
    pub fn register(&self, index: usize) -> Option<Reg> {
        general(self.0.operand(index)?, self.0.bits)
    }

    fn named(&self, operand: &str) -> Option<Expr> {
        match general(operand, self.0.bits) {
            Some(Reg::SINK) => Some(0.into()),
            Some(register) => Some(register.get()),
            None if operand.starts_with('$') => None,
            None => number(operand).map(Expr::from),
        }
    }

    /// A general register's, or an immediate. Only a word's bits count.
    pub fn value(&self, index: usize) -> Option<Expr> {
        self.named(self.0.operand(index)?)
    }

    /// The same, sign-extended from a word, which keeps both its signed and its unsigned order.
    pub fn compared(&self, index: usize) -> Option<Expr> {
        Some(self.value(index)?.signed(self.0.bits))
    }

    /// `8(a0)`, `(a0)` or `a1(a0)`.
    pub fn address(&self, index: usize) -> Option<Expr> {
        let operand = self.0.operand(index)?;
        if let Some((offset, base)) = offset_and_base(operand) {
            return Some(self.named(base)? + offset);
        }
        let (offset, base) = operand.strip_suffix(')')?.split_once('(')?;
        Some(self.named(base)? + self.named(offset)?)
    }

    /// Writes a general register.
    pub fn set(&self, index: usize, value: Expr, out: &mut Decoded) -> Option<()> {
        let value = value.sign_extension_of(self.0.bits).unwrap_or(&value).clone();
        out.set(self.register(index)?, value.low(self.0.bits));
        Some(())
    }

    pub fn pairs_floats(&self) -> bool {
        self.0.bits == 32 && !has_wide_floats(self.0.instruction)
    }

    pub fn floating(&self, index: usize) -> Option<Floating> {
        let number = numbered(self.0.operand(index)?, "$f", 32)?;
        let low = match number % 2 {
            0 => FIRST_FLOATING + number,
            _ if self.pairs_floats() => {
                return Some(Floating { low: Reg(FIRST_FLOATING + number), high: None });
            }
            _ => FIRST_FLOATING + 32 + number - 1,
        };
        Some(Floating { low: Reg(low), high: Some(Reg(low + 1)) })
    }

    /// Leaves a word in each of these registers. Unless every operand among `sources` holds a
    /// sign-extended word, a 64-bit CPU may leave anything there.
    pub fn set_words(&self, results: &[(Reg, Expr)], sources: &[usize], out: &mut Decoded) {
        let is_wide = |register: &Reg| self.0.bits == 64 && *register != Reg::SINK;
        let is_word = |register: Reg| register.get().signed(32).equals(register);
        let sources = sources.iter().filter_map(|&index| self.register(index)).filter(is_wide);
        let are_words = sources.map(is_word).reduce(|a, b| a & b).map(|are_words| {
            out.set(T[3], are_words);
            T[3].get()
        });
        for (register, word) in results.iter().cloned() {
            out.set(register, if self.0.bits == 64 { word.signed(32) } else { word.low(32) });
            out.ops
                .extend(are_words.clone().map(|condition| Op::UnknownUnless(condition, register)));
        }
    }
}
