//! Floating-point registers, and their vector-scalar kin: moves are exact, and arithmetic gives
//! any value. Power ISA book I, chapters 4 and 7.

use super::conditions::forget;
use super::memory::{Place, direction};
use super::registers::{Field, general, halves};
use crate::isa::{Decoded, Expr, Parts, Reg};

const ARITHMETIC: &str = "fadd fadds fsub fsubs fmul fmuls fdiv fdivs fsqrt fsqrts fmadd fmadds \
    fmsub fmsubs fnmadd fnmadds fnmsub fnmsubs fre fres frsqrte frsqrtes fsel frsp frin friz frip \
    frim fctiw fctiwz fctiwu fctiwuz fctid fctidz fctidu fctiduz fcfid fcfids fcfidu fcfidus mffs \
    xsadddp xssubdp xsmuldp xsdivdp xscvdpsxds xscvdpuxds xscvdpsxws xscvdpuxws xscvsxddp \
    xscvuxddp xscvdpspn xscvspdpn";

const SIGN: u64 = 1 << 63;

/// How a register's value lies in memory.
#[derive(Clone, Copy)]
enum Format {
    Unsigned(u32),
    SignedWord,
    Single,
}

/// By what follows a mnemonic's `l` or `st`.
const FORMATS: [(&str, Format); 12] = [
    ("fd", Format::Unsigned(8)),
    ("xsd", Format::Unsigned(8)),
    ("fs", Format::Single),
    ("xssp", Format::Single),
    ("fiwa", Format::SignedWord),
    ("xsiwa", Format::SignedWord),
    ("fiwz", Format::Unsigned(4)),
    ("xsiwz", Format::Unsigned(4)),
    ("fiw", Format::Unsigned(4)),
    ("xsiw", Format::Unsigned(4)),
    ("xsihz", Format::Unsigned(2)),
    ("xsibz", Format::Unsigned(1)),
];

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    if let Some((is_store, rest)) = direction(parts.mnemonic) {
        return load_or_store(parts, is_store, rest, out);
    }
    let integer = |index| general(parts.operand(index)?);
    let float = |index| Some(halves(parts.operand(index)?)?[0].get());
    let undotted = parts.mnemonic.strip_suffix('.');
    let mut set = |result: Expr| halves(parts.operand(0)?).map(|to| set_scalar(to, result, out));
    match undotted.unwrap_or(parts.mnemonic) {
        "fmr" => set(float(1)?)?,
        "fneg" => set(float(1)? ^ Expr::Const(SIGN))?,
        "fabs" => set(float(1)? & Expr::Const(!SIGN))?,
        "fnabs" => set(float(1)? | Expr::Const(SIGN))?,
        "fcpsgn" | "xscpsgndp" => set(float(2)?.with(SIGN, float(1)?))?,
        "mtfprd" | "mtvrd" | "mtvsrd" => set(integer(1)?.get())?,
        "mtfprwa" | "mtvrwa" | "mtvsrwa" => set(integer(1)?.get().signed(32))?,
        "mtfprwz" | "mtvrwz" | "mtvsrwz" => set(integer(1)?.get().low(32))?,
        name if ARITHMETIC.split_whitespace().any(|known| known == name) => set(Expr::Unknown)?,
        "mffprd" | "mfvrd" | "mfvsrd" => out.set(integer(0)?, float(1)?),
        "mffprwz" | "mfvrwz" | "mfvsrwz" => out.set(integer(0)?, float(1)?.low(32)),
        "fcmpu" | "fcmpo" | "xscmpudp" | "xscmpodp" | "mcrfs" => {
            forget(out, Field::named(parts.operand(0)?)?);
        }
        _ => return None,
    }
    if undotted.is_some() {
        forget(out, Field(1));
    }
    Some(())
}

fn set_scalar([upper, lower]: [Reg; 2], value: Expr, out: &mut Decoded) {
    out.set(upper, value);
    out.set(lower, Expr::Unknown);
}

fn load_or_store(parts: &Parts, is_store: bool, rest: &str, out: &mut Decoded) -> Option<()> {
    let (format, ending) =
        FORMATS.iter().find_map(|&(name, format)| Some((format, rest.strip_prefix(name)?)))?;
    let (data, place) = (halves(parts.operand(0)?)?, Place::of_ending(parts, ending, None, out)?);
    let access = place.access(if let Format::Unsigned(bytes) = format { bytes } else { 4 });
    let converted = |value: Expr| match format {
        Format::Unsigned(_) => value,
        Format::SignedWord => value.signed(32),
        Format::Single => Expr::Unknown,
    };
    if is_store {
        out.store(converted(data[0].get()), access);
    } else {
        let loaded = out.load(access);
        set_scalar(data, converted(loaded), out);
    }
    place.update(out);
    Some(())
}
