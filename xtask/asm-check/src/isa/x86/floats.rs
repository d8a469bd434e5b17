//! Floating point, whose accesses are exact and whose results are unknown. Intel SDM, volume 2.

use super::operands::{Operand, Sized};
use super::registers::{AX, FLOAT_TOP, General};
use super::status;
use crate::isa::{Access, Decoded, Expr, Parts, mask};

/// SSE's instructions on one number, and their AVX forms.
pub fn scalar(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let operands = Operand::all(parts)?;
    let ([from, first @ to] | [from, first, to]) = operands.as_slice() else { return None };
    let name = parts.mnemonic.strip_prefix('v').unwrap_or(parts.mnemonic);
    // With no size of result, it sets the flags.
    let (from_bits, to_bits) = match name {
        "addss" | "subss" | "mulss" | "divss" | "minss" | "maxss" | "sqrtss" => (32, Some(32)),
        "addsd" | "subsd" | "mulsd" | "divsd" | "minsd" | "maxsd" | "sqrtsd" => (64, Some(64)),
        "cvtsi2ss" | "cvtsi2ssl" | "cvtss2si" | "cvttss2si" => (32, Some(32)),
        "cvtsi2sd" | "cvtsi2sdl" | "cvtss2sd" => (32, Some(64)),
        "cvtsi2ssq" | "cvtsd2ss" => (64, Some(32)),
        "cvtsi2sdq" | "cvtsd2si" | "cvttsd2si" => (64, Some(64)),
        "comiss" | "ucomiss" => (32, None),
        "comisd" | "ucomisd" => (64, None),
        _ => return None,
    };
    Sized { bits: from_bits, ..Sized::new(parts, out) }.read(from);
    match (first, to, to_bits) {
        (_, _, None) => status::leave_undefined(out, &status::ALL),
        (_, Operand::Register(to), _) => to.set(out, Expr::Unknown),
        (Operand::Vector([low, high]), Operand::Vector([low_to, high_to]), Some(bits)) => {
            out.set(*low_to, low.get().with(mask(bits), Expr::Unknown));
            out.set(*high_to, *high);
        }
        _ => return None,
    }
    Some(())
}

/// All that is kept of the x87 is a 64-bit integer that is loaded and then stored at once.
pub fn x87(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let name = parts.mnemonic;
    let is_stacked = parts.operands.iter().all(|operand| operand.starts_with("%st"));
    let mut top = Expr::Unknown;
    match name {
        "fcomi" | "fcomip" | "fucomi" | "fucomip" => status::leave_undefined(out, &status::ALL),
        "fnstsw" if parts.operands == ["%ax"] => General::low(AX, 16).set(out, Expr::Unknown),
        "fld" | "fld1" | "fldz" | "fst" | "fstp" | "fxch" | "fabs" | "fchs" | "fsqrt"
        | "frndint" | "fadd" | "faddp" | "fmul" | "fmulp" | "fsub" | "fsubp" | "fsubr"
        | "fsubrp" | "fdiv" | "fdivp" | "fdivr" | "fdivrp" | "fcom" | "fcomp" | "fcompp"
        | "fucom" | "fucomp" | "fucompp" | "fcmovb" | "fcmovbe" | "fcmove" | "fcmovu"
        | "fcmovnb" | "fcmovnbe" | "fcmovne" | "fcmovnu" | "fwait"
            if is_stacked => {}
        _ => {
            let (sizes, is_store) = x87_access(name)?;
            let Operand::Memory(address) = Operand::parse(parts.operand(0)?, parts)? else {
                return None;
            };
            for (offset, &bytes) in [0, 8].into_iter().zip(sizes) {
                let access = Access::plain(address.clone() + offset, bytes);
                match (name, is_store) {
                    ("fildll", _) => top = out.load(access),
                    ("fistpll" | "fisttpll", _) => out.store(FLOAT_TOP, access),
                    (_, true) => out.store(Expr::Unknown, access),
                    (_, false) => drop(out.load(access)),
                }
            }
        }
    }
    out.set(FLOAT_TOP, top);
    Some(())
}

/// The bytes of each piece of its operand, and whether it stores them.
fn x87_access(name: &str) -> Option<(&'static [u32], bool)> {
    Some(match name {
        "filds" | "fldcw" => (&[2], false),
        "flds" | "fadds" | "fmuls" | "fsubs" | "fsubrs" | "fdivs" | "fdivrs" | "fcoms"
        | "fcomps" | "fildl" | "fiaddl" | "fimull" | "fisubl" | "fisubrl" | "fidivl"
        | "fidivrl" => (&[4], false),
        "fldl" | "faddl" | "fmull" | "fsubl" | "fsubrl" | "fdivl" | "fdivrl" | "fcoml"
        | "fcompl" | "fildll" => (&[8], false),
        "fldt" => (&[8, 2], false),
        "fists" | "fistps" | "fisttps" | "fnstcw" | "fnstsw" => (&[2], true),
        "fsts" | "fstps" | "fistl" | "fistpl" | "fisttpl" => (&[4], true),
        "fstl" | "fstpl" | "fistpll" | "fisttpll" => (&[8], true),
        "fstpt" => (&[8, 2], true),
        _ => return None,
    })
}
