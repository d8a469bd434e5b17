//! What RISC-V computes in general registers. See the manual's chapters on RV64I, M, B and Zicond.
//!
//! Under RVWMO a result depends on every source register, so nothing here uses [`Expr::select`].

use super::registers::value;
use crate::isa::{Expr, Parts, Sign};

/// What goes to the first operand.
pub(super) fn result(parts: &Parts) -> Option<Expr> {
    match (parts.mnemonic, &parts.operands[..]) {
        ("auipc", [_, upper]) => {
            Some((value(upper)? << 12).signed(32) + Expr::Const(parts.instruction.address))
        }
        (name, [_, a]) => unary(name, value(a)?),
        (name, [_, a, b]) => binary(name, value(a)?, value(b)?),
        _ => None,
    }
}

fn unary(name: &str, a: Expr) -> Option<Expr> {
    Some(match name {
        "li" | "mv" => a,
        "lui" => (a << 12).signed(32),
        "not" => !a,
        "neg" => negated(a),
        "negw" => negated(a).signed(32),
        "seqz" => a.equals_zero(),
        "snez" => a.differs(0),
        "sltz" => a.less(0),
        "sgtz" => Expr::from(0).less(a),
        "sext.b" => a.signed(8),
        "sext.h" => a.signed(16),
        "sext.w" => a.signed(32),
        "zext.b" => a.low(8),
        "zext.h" => a.low(16),
        "zext.w" => a.low(32),
        "clz" => a.leading_zeros(64),
        "clzw" => a.leading_zeros(32),
        "ctz" => a.trailing_zeros(64),
        "ctzw" => a.trailing_zeros(32),
        "cpop" => a.count_ones(64),
        "cpopw" => a.count_ones(32),
        "rev8" => a.swap_bytes(64),
        "orc.b" => {
            let low_bits = Expr::Const(u64::from_ne_bytes([0x7f; 8]));
            let carried = ((a.clone() & low_bits.clone()) + low_bits.clone()) | a;
            ((carried & !low_bits) >> 7) * 0xff
        }
        _ => return None,
    })
}

fn binary(name: &str, a: Expr, b: Expr) -> Option<Expr> {
    let bit = |position: Expr| Expr::from(1) << (position & 63);
    Some(match name {
        "and" | "andi" => a & b,
        "or" | "ori" => a | b,
        "xor" | "xori" => a ^ b,
        "andn" => a & !b,
        "orn" => a | !b,
        "xnor" => !(a ^ b),
        "slt" | "slti" => a.less(b),
        "sltu" | "sltiu" => a.below(b),
        "mulh" => a.multiply_high(b, Sign::Signed, 64),
        "mulhu" => a.multiply_high(b, Sign::Unsigned, 64),
        "mulhsu" => a.clone().multiply_high(b.clone(), Sign::Unsigned, 64) - (a.shr_signed(63) & b),
        "min" => blend(a.clone().less(b.clone()), a, b),
        "minu" => blend(a.clone().below(b.clone()), a, b),
        "max" => blend(a.clone().less(b.clone()), b, a),
        "maxu" => blend(a.clone().below(b.clone()), b, a),
        "czero.eqz" => a & negated(b.differs(0)),
        "czero.nez" => a & negated(b.equals_zero()),
        "sh1add" => (a << 1) + b,
        "sh2add" => (a << 2) + b,
        "sh3add" => (a << 3) + b,
        "add.uw" => a.low(32) + b,
        "sh1add.uw" => (a.low(32) << 1) + b,
        "sh2add.uw" => (a.low(32) << 2) + b,
        "sh3add.uw" => (a.low(32) << 3) + b,
        "slli.uw" => a.low(32) << b,
        "bclr" | "bclri" => a & !bit(b),
        "bset" | "bseti" => a | bit(b),
        "binv" | "binvi" => a ^ bit(b),
        "bext" | "bexti" => (a >> (b & 63)) & 1,
        _ => match name.strip_suffix('w') {
            Some(name) => sized(name, a, b, 32)?.signed(32),
            None => sized(name, a, b, 64)?,
        },
    })
}

/// Those that have a form for words. Only the low `bits` of the result count.
fn sized(name: &str, a: Expr, b: Expr, bits: u32) -> Option<Expr> {
    let count = |by: Expr| by & i64::from(bits - 1);
    Some(match name {
        "add" | "addi" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "sll" | "slli" => a << count(b),
        "srl" | "srli" => a.low(bits) >> count(b),
        "sra" | "srai" => a.signed(bits).shr_signed(count(b)),
        "rol" => a.rotate_left(b, bits),
        "ror" | "rori" => a.rotate_left(negated(b), bits),
        "div" => quotient(a, b, Sign::Signed, bits),
        "divu" => quotient(a, b, Sign::Unsigned, bits),
        "rem" => a.clone() - quotient(a, b.clone(), Sign::Signed, bits) * b,
        "remu" => a.clone() - quotient(a, b.clone(), Sign::Unsigned, bits) * b,
        _ => return None,
    })
}

/// A division by 0 gives all ones.
fn quotient(a: Expr, b: Expr, sign: Sign, bits: u32) -> Expr {
    let is_by_zero = b.clone().low(bits).equals_zero();
    a.divide(b | is_by_zero.clone(), sign, bits) | negated(is_by_zero)
}

fn negated(value: Expr) -> Expr {
    Expr::from(0) - value
}

/// `condition` is 1 or 0.
fn blend(condition: Expr, if_met: Expr, if_not: Expr) -> Expr {
    (if_met & negated(condition.clone())) | (if_not & (condition - 1))
}
