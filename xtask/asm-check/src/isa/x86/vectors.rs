//! SSE's moves, shuffles and integer arithmetic, and their 128-bit AVX forms. Intel SDM, volume 2.
//!
//! An access of 16 bytes is two of 8, since no CPU before AVX promises that it is atomic.

use super::operands::{Operand, Sized};
use crate::isa::operands::position_in;
use crate::isa::{Access, Decoded, Expr, Op, Parts, T};

/// The low and high halves.
type Vector = [Expr; 2];

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let operands = Operand::all(parts)?;
    let name = parts.mnemonic.strip_prefix('v').unwrap_or(parts.mnemonic);
    if name == "zeroupper" {
        return Some(());
    }
    operands.iter().find(|operand| matches!(operand, Operand::Vector(_)))?;
    let (immediate, operands) = match operands.as_slice() {
        [Operand::Immediate(number), rest @ ..] => (Some(*number as u8), rest),
        all => (None, all),
    };
    // AVX names its first source apart from the destination.
    let (second, first, to) = match operands {
        [to] => (to, to, to),
        [second, to] => (second, to, to),
        [second, first, to] => (second, first, to),
        _ => return None,
    };
    if partial(name, immediate, [second, first, to], &mut Sized::new(parts, out)).is_some() {
        return Some(());
    }

    *out = Decoded::default();
    let is_legacy = name == parts.mnemonic;
    let must_align = match name {
        "movups" | "movupd" | "movdqu" | "lddqu" => false,
        "movaps" | "movapd" | "movdqa" => true,
        _ => is_legacy,
    };
    for operand in operands {
        if let (Operand::Memory(address), true) = (operand, must_align) {
            let is_aligned = address.clone().low(4).equals_zero();
            out.push(Op::Require(is_aligned, "its operand needs 16-byte alignment"));
        }
    }
    let source = read(second, out)?;
    let result = match (name, immediate) {
        ("movups" | "movupd" | "movdqu" | "lddqu" | "movaps" | "movapd" | "movdqa", None) => source,
        // The result is the same, whatever the register held.
        ("pxor" | "xorps" | "xorpd", None) if second == first => [0.into(), 0.into()],
        ("pcmpeqb" | "pcmpeqw" | "pcmpeqd" | "pcmpeqq", None) if second == first => {
            [(-1).into(), (-1).into()]
        }
        (_, None) => combined(name, &halves(first)?, &source)?,
        (_, Some(control)) => controlled(name, control, &halves(first)?, &source)?,
    };
    write(to, result, out)
}

fn halves(operand: &Operand) -> Option<Vector> {
    if let Operand::Vector(halves) = operand { Some(halves.map(Expr::from)) } else { None }
}

fn read(operand: &Operand, out: &mut Decoded) -> Option<Vector> {
    let Operand::Memory(address) = operand else { return halves(operand) };
    out.push(Op::Load(T[0], Access::plain(address.clone(), 8)));
    out.push(Op::Load(T[1], Access::plain(address.clone() + 8, 8)));
    Some([T[0].get(), T[1].get()])
}

fn write(operand: &Operand, [low, high]: Vector, out: &mut Decoded) -> Option<()> {
    match operand {
        Operand::Vector([low_to, high_to]) => {
            out.set(T[2], low);
            out.set(*high_to, high);
            out.set(*low_to, T[2]);
        }
        Operand::Memory(address) => {
            out.store(low, Access::plain(address.clone(), 8));
            out.store(high, Access::plain(address.clone() + 8, 8));
        }
        _ => return None,
    }
    Some(())
}

fn elements(vector: &Vector, bits: u32) -> Vec<Expr> {
    let element = |at: u32| (vector[at as usize / 64].clone() >> i64::from(at % 64)).low(bits);
    (0..128).step_by(bits as usize).map(element).collect()
}

fn joined(elements: impl IntoIterator<Item = Expr>, bits: u32) -> Vector {
    let mut vector = [Expr::from(0), Expr::from(0)];
    for (at, element) in (0..128).step_by(bits as usize).zip(elements) {
        let half = &mut vector[at as usize / 64];
        *half = half.clone() | (element.low(bits) << (at % 64));
    }
    vector
}

/// Splits off a last `b`, `w`, `d` or `q`, as a number of bits.
fn stem_and_bits(name: &str) -> Option<(&str, u32)> {
    let (stem, letter) = name.split_at_checked(name.len().checked_sub(1)?)?;
    Some((stem, 8 << position_in("b w d q", letter)?))
}

/// Moves of one element.
fn partial(
    name: &str,
    immediate: Option<u8>,
    [from, first, to]: [&Operand; 3],
    sized: &mut Sized,
) -> Option<()> {
    let is_between_vectors = halves(from).is_some();
    let (bits, index, keeps_rest) = match (name, immediate) {
        ("movd", None) => (32, 0, false),
        ("movq" | "movddup", None) => (64, 0, false),
        ("movss", None) => (32, 0, is_between_vectors),
        ("movsd", None) => (64, 0, is_between_vectors),
        ("movlps" | "movlpd", None) => (64, 0, true),
        ("movhps" | "movhpd" | "movlhps", None) => (64, 1, true),
        (_, Some(index)) => match stem_and_bits(name)? {
            ("pinsr" | "pextr", bits) => (bits, usize::from(index) % (128 / bits as usize), true),
            _ => return None,
        },
        _ => return None,
    };
    sized.bits = bits;
    if halves(to).is_none() {
        return sized.write(to, elements(&halves(from)?, bits).swap_remove(index));
    }
    let value = sized.read(from).low(bits);
    let result = match (name, keeps_rest) {
        ("movddup", _) => [value.clone(), value],
        (_, false) => [value, 0.into()],
        (_, true) => {
            let mut all = elements(&halves(first)?, bits);
            all[index] = value;
            joined(all, bits)
        }
    };
    write(to, result, sized.out)
}

/// Operations on two vectors.
fn combined(name: &str, first: &Vector, second: &Vector) -> Option<Vector> {
    let pairs = |bits| elements(first, bits).into_iter().zip(elements(second, bits));
    let each = |bits, operation: &dyn Fn(Expr, Expr) -> Expr| {
        joined(pairs(bits).map(|(a, b)| operation(a, b)), bits)
    };
    let interleaved = |bits: u32, is_high: bool| {
        let skipped = if is_high { 64 / bits as usize } else { 0 };
        joined(pairs(bits).skip(skipped).flat_map(|(a, b)| [a, b]), bits)
    };
    Some(match name {
        "pand" | "andps" | "andpd" => each(64, &|a, b| a & b),
        "pandn" | "andnps" | "andnpd" => each(64, &|a, b| !a & b),
        "por" | "orps" | "orpd" => each(64, &|a, b| a | b),
        "pxor" | "xorps" | "xorpd" => each(64, &|a, b| a ^ b),
        "pmullw" => each(16, &|a, b| a * b),
        "pmulld" => each(32, &|a, b| a * b),
        "pmuludq" => each(64, &|a, b| a.low(32) * b.low(32)),
        "movhlps" => [second[1].clone(), first[1].clone()],
        "punpcklbw" => interleaved(8, false),
        "punpckhbw" => interleaved(8, true),
        "punpcklwd" => interleaved(16, false),
        "punpckhwd" => interleaved(16, true),
        "punpckldq" | "unpcklps" => interleaved(32, false),
        "punpckhdq" | "unpckhps" => interleaved(32, true),
        "punpcklqdq" | "unpcklpd" => interleaved(64, false),
        "punpckhqdq" | "unpckhpd" => interleaved(64, true),
        _ => match stem_and_bits(name)? {
            ("padd", bits) => each(bits, &|a, b| a + b),
            ("psub", bits) => each(bits, &|a, b| a - b),
            ("pcmpeq", bits) => each(bits, &|a, b| a.equals(b) * -1),
            ("pcmpgt", bits) => each(bits, &|a, b| b.signed(bits).less(a.signed(bits)) * -1),
            _ => return None,
        },
    })
}

/// Shuffles and shifts that an immediate controls.
fn controlled(name: &str, control: u8, first: &Vector, second: &Vector) -> Option<Vector> {
    let (count, control) = (i64::from(control), usize::from(control));
    let pick = |from: &[Expr], slot: usize| from[control >> (2 * slot) & 3].clone();
    let each = |bits, operation: &dyn Fn(Expr) -> Expr| {
        joined(elements(second, bits).into_iter().map(operation), bits)
    };
    let shuffled_words = |half: usize| {
        let (words, mut result) = (elements(second, 16), second.clone());
        let [shuffled, _] = joined((0..4).map(|slot| pick(&words[4 * half..], slot)), 16);
        result[half] = shuffled;
        result
    };
    Some(match name {
        "pshufd" => joined((0..4).map(|slot| pick(&elements(second, 32), slot)), 32),
        "pshuflw" => shuffled_words(0),
        "pshufhw" => shuffled_words(1),
        "shufps" => {
            let sources = [first, first, second, second];
            joined((0..4).map(|slot| pick(&elements(sources[slot], 32), slot)), 32)
        }
        "shufpd" => [first[control & 1].clone(), second[control >> 1 & 1].clone()],
        "psrldq" => joined(elements(second, 8).into_iter().skip(control), 8),
        "pslldq" => joined(std::iter::repeat_n(0.into(), control).chain(elements(second, 8)), 8),
        _ => match stem_and_bits(name)? {
            ("psll", bits) => each(bits, &|value| value << count),
            ("psrl", bits) => each(bits, &|value| value >> count),
            ("psra", bits) => each(bits, &|value| value.signed(bits).shr_signed(count)),
            _ => return None,
        },
    })
}
