//! Integer arithmetic and logic. Principles of Operation, chapter 7.
//!
//! An update of memory, such as `asi` or `oi`, is a load and then a store. Later CPUs interlock the
//! two, and the z10 does not.

use super::conditions::of_sign;
use super::operands::Source::{Immediate, Signed, Unsigned};
use super::operands::{
    BYTE, CODE, Field, HALF, HIGH, Source, WHOLE, WORD, general_at, joined, pair_at,
};
use crate::isa::{Decoded, Expr, Op, Parts, Reg, Sign, T};

#[derive(Clone, Copy)]
pub enum Operation {
    Add(Sign),
    Subtract(Sign),
    AddWithCarry,
    SubtractWithBorrow,
    /// It leaves the condition code alone.
    Multiply,
    MultiplyAndTest,
    Logic(fn(Expr, Expr) -> Expr),
}

pub const AND: Operation = Operation::Logic(|a, b| a & b);
pub const OR: Operation = Operation::Logic(|a, b| a | b);
pub const XOR: Operation = Operation::Logic(|a, b| a ^ b);

impl Operation {
    /// The result, without a carry from the condition code.
    pub fn result(self, a: Expr, b: Expr) -> Expr {
        match self {
            Self::Add(_) | Self::AddWithCarry => a + b,
            Self::Subtract(_) | Self::SubtractWithBorrow => a - b,
            Self::Multiply | Self::MultiplyAndTest => a * b,
            Self::Logic(combine) => combine(a, b),
        }
    }

    /// Sets the condition code, and returns the result.
    pub fn apply(self, left: Expr, right: Expr, bits: u32, out: &mut Decoded) -> Expr {
        out.set(T[3], left.low(bits));
        out.set(T[4], right.low(bits));
        let (a, b, result) = (|| T[3].get(), || T[4].get(), || T[5].get());
        let carry = match self {
            Self::AddWithCarry => CODE.get().bit(1),
            Self::SubtractWithBorrow => CODE.get().bit(1) - 1,
            _ => 0.into(),
        };
        out.set(T[5], (self.result(a(), b()) + carry).low(bits));
        let signed = |overflows: Expr| overflows.select(3, of_sign(result(), bits));
        let logical = |carries: Expr| (carries.bit(bits - 1) << 1) | result().differs(0);
        let code = match self {
            Self::Add(Sign::Signed) => signed(((a() ^ result()) & (b() ^ result())).bit(bits - 1)),
            Self::Subtract(Sign::Signed) => signed(((a() ^ b()) & (a() ^ result())).bit(bits - 1)),
            Self::Add(_) | Self::AddWithCarry => logical((a() & b()) | ((a() | b()) & !result())),
            Self::Subtract(_) | Self::SubtractWithBorrow => {
                logical((a() & !b()) | ((a() | !b()) & !result()))
            }
            Self::Multiply => return result(),
            Self::MultiplyAndTest => {
                let sign = result().signed(bits).shr_signed(63);
                signed(a().multiply_high(b(), Sign::Signed, bits).differs(sign))
            }
            Self::Logic(_) => result().differs(0),
        };
        out.set(CODE, code);
        result()
    }
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let name = parts.mnemonic;
    let Some((operation, field, second)) = sum(name).or(product(name)).or(logic(name)) else {
        return change_sign(parts, out).or_else(|| in_pair(parts, out));
    };
    // With three operands, the first only takes the result.
    let left_at = parts.operands.len().checked_sub(2)?;
    let (left, right) = (field.read(parts, left_at, out)?, second.read(parts, left_at + 1, out)?);
    let result = operation.apply(left, right, field.bits, out);
    field.write(parts, 0, result, out)
}

/// What is done, to which part of the first operand, and how the second is read.
type Form = (Operation, Field, Source);

fn sum(name: &str) -> Option<Form> {
    let with_carry = |rest| match rest {
        "" | "r" => Some(WORD),
        "g" | "gr" => Some(WHOLE),
        _ => None,
    };
    let (operation, rest) = match name.split_at_checked(3) {
        Some(("alc", rest)) => return with_carry(rest).map(alike(Operation::AddWithCarry)),
        Some(("slb", rest)) => return with_carry(rest).map(alike(Operation::SubtractWithBorrow)),
        _ => name.split_at_checked(1)?,
    };
    let (sign, rest) = rest.strip_prefix('l').map_or((Sign::Signed, rest), |r| (Sign::Unsigned, r));
    let operation = match operation {
        "a" => Operation::Add(sign),
        "s" => Operation::Subtract(sign),
        _ => return None,
    };
    let extended = if sign == Sign::Signed { Signed } else { Unsigned };
    let (field, second) = match rest {
        "" | "y" | "r" | "rk" => (WORD, Unsigned(WORD)),
        "h" | "hy" => (WORD, Signed(HALF)),
        "hi" | "hik" | "hsik" | "fi" | "si" => (WORD, Immediate),
        "g" | "gr" | "grk" => (WHOLE, Unsigned(WHOLE)),
        "gf" | "gfr" => (WHOLE, extended(WORD)),
        "gh" => (WHOLE, Signed(HALF)),
        "ghi" | "ghik" | "ghsik" | "gfi" | "gsi" => (WHOLE, Immediate),
        "hhhr" => (HIGH, Unsigned(HIGH)),
        "hhlr" => (HIGH, Unsigned(WORD)),
        "ih" | "sih" => (HIGH, Immediate),
        _ => return None,
    };
    Some((operation, field, second))
}

/// The form in which both operands have the same size.
fn alike(operation: Operation) -> impl Fn(Field) -> Form {
    move |field| (operation, field, Unsigned(field))
}

fn product(name: &str) -> Option<Form> {
    let (field, second) = match name {
        "msc" | "msrkc" => return Some(alike(Operation::MultiplyAndTest)(WORD)),
        "msgc" | "msgrkc" => return Some(alike(Operation::MultiplyAndTest)(WHOLE)),
        "ms" | "msy" | "msr" => (WORD, Unsigned(WORD)),
        "mh" | "mhy" => (WORD, Signed(HALF)),
        "mhi" | "msfi" => (WORD, Immediate),
        "msg" | "msgr" => (WHOLE, Unsigned(WHOLE)),
        "msgf" | "msgfr" => (WHOLE, Signed(WORD)),
        "mgh" => (WHOLE, Signed(HALF)),
        "mghi" | "msgfi" => (WHOLE, Immediate),
        _ => return None,
    };
    Some((Operation::Multiply, field, second))
}

fn logic(name: &str) -> Option<Form> {
    let inverting = name.strip_suffix("grk").map(|kind| (kind, WHOLE));
    let inverting = inverting.or_else(|| Some((name.strip_suffix("rk")?, WORD)));
    let (operation, field) = match inverting {
        Some(("nc", field)) => (Operation::Logic(|a, b| a & !b), field),
        Some(("oc", field)) => (Operation::Logic(|a, b| a | !b), field),
        Some(("nn", field)) => (Operation::Logic(|a, b| !(a & b)), field),
        Some(("no", field)) => (Operation::Logic(|a, b| !(a | b)), field),
        Some(("nx", field)) => (Operation::Logic(|a, b| !(a ^ b)), field),
        _ => return plain_logic(name),
    };
    Some(alike(operation)(field))
}

fn plain_logic(name: &str) -> Option<Form> {
    let (operation, rest) = match name.split_at_checked(1)? {
        ("n", rest) => (AND, rest),
        ("o", rest) => (OR, rest),
        ("x", rest) => (XOR, rest),
        _ => return None,
    };
    Some(match rest {
        "" | "y" | "r" | "rk" => alike(operation)(WORD),
        "g" | "gr" | "grk" => alike(operation)(WHOLE),
        "i" | "iy" => (operation, BYTE, Immediate),
        _ => (operation, Field::named(rest.strip_prefix('i')?)?, Immediate),
    })
}

/// Load complement, positive and negative.
fn change_sign(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (kind, rest) = parts.mnemonic.split_at_checked(2)?;
    let (to, from) = match rest {
        "r" => (WORD, WORD),
        "gr" => (WHOLE, WHOLE),
        "gfr" => (WHOLE, WORD),
        _ => return None,
    };
    let value = from.of(general_at(parts, 1)?).signed(from.bits);
    let is_negated = match kind {
        "lc" => 1.into(),
        "lp" => value.clone().bit(63),
        "ln" => value.clone().bit(63).equals_zero(),
        _ => return None,
    };
    let (left, right) = (is_negated.clone().select(0, value.clone()), is_negated.select(value, 0));
    let result = Operation::Subtract(Sign::Signed).apply(left, right, to.bits, out);
    to.write(parts, 0, result, out)
}

/// Multiplications and divisions whose results take a pair of registers.
fn in_pair(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (field, sign, second) = match parts.mnemonic {
        "m" | "mr" | "mfy" | "d" | "dr" => (WORD, Sign::Signed, Signed(WORD)),
        "ml" | "mlr" | "dl" | "dlr" => (WORD, Sign::Unsigned, Unsigned(WORD)),
        "mg" | "mgrk" | "dsg" | "dsgr" => (WHOLE, Sign::Signed, Signed(WHOLE)),
        "dsgf" | "dsgfr" => (WHOLE, Sign::Signed, Signed(WORD)),
        "mlg" | "mlgr" | "dlg" | "dlgr" => (WHOLE, Sign::Unsigned, Unsigned(WHOLE)),
        _ => return None,
    };
    let pair @ [even, odd] = pair_at(parts, 0, out)?;
    let right = second.read(parts, 1, out)?;
    let (for_even, for_odd) = if parts.mnemonic.starts_with('m') {
        let left = general_at(parts, 2).unwrap_or(odd).get();
        (left.clone().multiply_high(right.clone(), sign, field.bits), left * right)
    } else {
        divide(pair, right, field, sign, out)
    };
    out.set(T[3], for_even);
    out.set(T[4], for_odd);
    field.set(out, even, T[3].get());
    field.set(out, odd, T[4].get());
    Some(())
}

/// The remainder and the quotient.
fn divide(
    pair @ [even, odd]: [Reg; 2],
    divisor: Expr,
    field: Field,
    sign: Sign,
    out: &mut Decoded,
) -> (Expr, Expr) {
    let dividend = if field == WORD { joined(pair) } else { odd.get() };
    out.push(Op::Require(divisor.clone(), "a division by zero"));
    out.set(T[5], dividend.clone().divide(divisor.clone(), sign, 64));
    let (remainder, quotient) = (dividend.clone() - T[5].get() * divisor.clone(), T[5].get());
    let is_wide = field == WHOLE && sign == Sign::Unsigned;
    let fits = match field {
        WORD => quotient.clone().extended(sign, 32).equals(T[5]),
        _ if is_wide => even.get().below(divisor),
        _ => dividend.differs(i64::MIN) | divisor.differs(-1),
    };
    out.push(Op::Require(fits, "a quotient that does not fit"));
    // A dividend of more than 64 bits is not followed.
    let exact = |value| if is_wide { even.get().select(Expr::Unknown, value) } else { value };
    (exact(remainder), exact(quotient))
}
