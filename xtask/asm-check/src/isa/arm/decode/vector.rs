//! VFP and NEON, as far as they move bits about. Floating-point results may be anything. Arm ARM for
//! ARMv7-A (DDI 0406), A4.11 to A4.14.

use super::memory::{Direction, Place};
use super::operand::{MISUSED_PC, forbid_pc, source, write};
use super::system::FLAGS;
use crate::isa::arm::registers::{FLOAT_CONTROL, PC, bank_word, bank_words, core};
use crate::isa::{Access, Decoded, Expr, Parts, Reg, T, mask, number, operands};

/// Those whose only result is their first operand.
const FLOATING_POINT: &str = "vabs vadd vcvt vcvta vcvtb vcvtm vcvtn vcvtp vcvtr vcvtt vdiv vfma \
    vfms vfnma vfnms vmaxnm vminnm vmla vmls vmov vmul vneg vnmla vnmls vnmul vrinta vrintm vrintn \
    vrintp vrintr vrintx vrintz vseleq vselge vselgt vselvs vsqrt vsub";

/// FPSCR's modes and trap enables, which a function must keep. Its flags read as any value.
const CONTROL_BITS: u64 = 0x07ff_9f00;

pub(super) fn decode(name: &str, types: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    use Direction::{Load, Store};
    let first = parts.operand(0)?;
    let is_status = |index| parts.operand(index).is_some_and(|name| name == "fpscr");
    match (name, types) {
        ("vldr", "") => single(Load, parts, out),
        ("vstr", "") => single(Store, parts, out),
        ("vpop", "") => multiple(Load, "ia", "sp!", first, out),
        ("vpush", "") => multiple(Store, "db", "sp!", first, out),
        ("vldmia" | "vldmdb", "") => multiple(Load, &name[4..], first, parts.operand(1)?, out),
        ("vstmia" | "vstmdb", "") => multiple(Store, &name[4..], first, parts.operand(1)?, out),
        ("vld1", _) => elements(Load, types, parts, out),
        ("vst1", _) => elements(Store, types, parts, out),
        ("vmrs", "") if is_status(1) && first.eq_ignore_ascii_case("apsr_nzcv") => {
            FLAGS.iter().for_each(|&(flag, _)| out.set(flag, Expr::Unknown & 1));
            Some(())
        }
        ("vmrs", "") if is_status(1) => {
            write(parts, 0, Expr::Unknown.with(CONTROL_BITS, FLOAT_CONTROL.get()), out)
        }
        ("vmsr", "") if is_status(0) => {
            out.set(FLOAT_CONTROL, FLOAT_CONTROL.get().with(CONTROL_BITS, source(parts, 1)?));
            Some(())
        }
        // They change only its flags.
        ("vcmp" | "vcmpe", _) => Some(()),
        _ => {
            forbid_pc(parts, out);
            let (to, values) =
                moved(name, types, parts).or_else(|| computed(name, types, parts))?;
            assign(&to, values, out)
        }
    }
}

/// The words of a register of any kind, or of a 32-bit lane such as `d0[1]`.
fn words(name: &str) -> Option<Vec<Reg>> {
    if let Some((double, lane)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        return Some(vec![bank_word(bank_words(double)?.nth(lane.parse().ok()?)?)]);
    }
    core(name).map(|core| vec![core]).or_else(|| Some(bank_words(name)?.map(bank_word).collect()))
}

/// Those of `{d8-d11}` or `{d0, d1}`.
fn listed_words(list: &str) -> Option<Vec<Reg>> {
    let range = |item: &str| match item.split_once('-') {
        Some((from, to)) => {
            Some((bank_words(from)?.start..bank_words(to)?.end).map(bank_word).collect())
        }
        None => words(item).filter(|_| core(item).is_none()),
    };
    let items = operands::split(list.strip_prefix('{')?.strip_suffix('}')?);
    let all = items.into_iter().map(range).collect::<Option<Vec<_>>>()?.concat();
    (1..=32).contains(&all.len()).then_some(all)
}

/// Reads every value before it sets any register.
fn assign(to: &[Reg], values: Vec<Expr>, out: &mut Decoded) -> Option<()> {
    if to.len() != values.len() {
        return None;
    }
    if matches!(to, [first, second] if first == second) {
        out.illegal("both words are moved to one register, which is unpredictable");
    }
    T.into_iter().zip(values).for_each(|(scratch, value)| out.set(scratch, value.low(32)));
    to.iter().zip(T).for_each(|(&register, scratch)| out.set(register, scratch));
    Some(())
}

/// A copy between registers: the first half of the words named takes the second half.
fn moved(name: &str, types: &str, parts: &Parts) -> Option<(Vec<Reg>, Vec<Expr>)> {
    if !matches!((name, types), ("vmov", "" | "32" | "f32" | "f64")) {
        return None;
    }
    let mut to =
        parts.operands.iter().map(|name| words(name)).collect::<Option<Vec<_>>>()?.concat();
    let from = to.split_off(to.len() / 2);
    Some((to, from.into_iter().map(Reg::get).collect()))
}

fn computed(name: &str, types: &str, parts: &Parts) -> Option<(Vec<Reg>, Vec<Expr>)> {
    let to = words(parts.operand(0)?)?;
    let repeated = |value: Expr, bits: &str| {
        let bits = element_bits(bits)?;
        let double = value.low(bits) * Expr::Const(u64::MAX / mask(bits));
        Some([double.clone(), double >> 32].into_iter().cycle().take(to.len()).collect())
    };
    let bitwise = |combine: fn(Expr, Expr) -> Expr| {
        let (left, right) = (words(parts.operand(1)?)?, words(parts.operand(2)?)?);
        Some(left.iter().zip(right).map(|(left, right)| combine(left.get(), right.get())).collect())
    };
    let is_float = types.split('.').any(|kind| kind.starts_with('f'));
    let values = match (name, types) {
        ("vand", "") => bitwise(|left, right| left & right)?,
        ("vbic", "") => bitwise(|left, right| left & !right)?,
        ("vorr", "") => bitwise(|left, right| left | right)?,
        ("vorn", "") => bitwise(|left, right| left | !right)?,
        ("veor", "") => bitwise(|left, right| left ^ right)?,
        ("vdup", _) => repeated(source(parts, 1)?, types)?,
        _ if is_float && FLOATING_POINT.split(' ').any(|known| known == name) => {
            vec![Expr::Unknown; to.len()]
        }
        ("vmov", _) => repeated(parts.number(1)?.into(), types.strip_prefix('i')?)?,
        ("vmvn", _) => repeated((!parts.number(1)?).into(), types.strip_prefix('i')?)?,
        _ => return None,
    };
    Some((to, values))
}

fn element_bits(types: &str) -> Option<u32> {
    types.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))
}

fn single(direction: Direction, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let registers: Vec<_> = bank_words(parts.operand(0)?)?.map(bank_word).collect();
    let place = Place::parse(parts, parts.operands.get(1..)?)?;
    place.require_alignment(4, out);
    place.words(direction, &registers, out);
    Some(())
}

fn multiple(
    direction: Direction,
    order: &str,
    base: &str,
    list: &str,
    out: &mut Decoded,
) -> Option<()> {
    let registers = listed_words(list)?;
    let place =
        Place::block(direction, order, base, registers.len()).filter(|place| place.base != PC)?;
    place.require_alignment(4, out);
    place.words(direction, &registers, out);
    Some(())
}

/// `vld1` or `vst1`, at `[r0 :128]`. Each element is an access, or two if it is a doubleword.
fn elements(direction: Direction, types: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (list, bits) = (parts.operand(0)?, element_bits(types)?.min(32));
    let registers = listed_words(list).filter(|_| types == "32" || !list.contains('['))?;
    let (inner, after) = parts.operand(1)?.strip_prefix('[')?.split_once(']')?;
    let (base, alignment) = inner.split_once(" :").unwrap_or((inner, "8"));
    let base = core(base)?;
    let step = match (after, parts.operand(2)) {
        ("", None) => None,
        ("!", None) => Some(Expr::from(4 * registers.len() as i64)),
        ("", Some(_)) => Some(source(parts, 2)?),
        _ => return None,
    };
    if base == PC {
        out.illegal(MISUSED_PC);
    }
    let place =
        Place { base, address: base.get(), written_back: step.map(|step| base.get() + step) };
    place.require_alignment(number(alignment).filter(|&bits| bits >= 8)? / 8, out);
    place.access(direction, out, |start, out| {
        for position in (0..32 * registers.len()).step_by(bits as usize) {
            let (register, shift) = (registers[position / 32], position as i64 % 32);
            let access = Access::plain(start.clone() + position as i64 / 8, bits / 8);
            if direction == Direction::Store {
                out.store(register.get() >> shift, access);
            } else {
                let loaded = out.load(access);
                out.set(register, if shift == 0 { loaded } else { (loaded << shift) | register });
            }
        }
    });
    Some(())
}
