//! Floating point and Advanced SIMD: the moves and the integer arithmetic that compilers use in
//! integer code. Arm ARM (DDI 0487), section C3.8.

use super::lanes::Lanes;
use super::registers::{FLAGS, general, modified, value, write};
use crate::isa::{Decoded, Expr, Parts, Reg, Sign, mask};

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (to, sources) = parts.operands.split_first()?;
    let is_float = parts.mnemonic.starts_with('f') || matches!(parts.mnemonic, "scvtf" | "ucvtf");
    if matches!(parts.mnemonic, "fcmp" | "fcmpe" | "fccmp" | "fccmpe") {
        FLAGS.into_iter().for_each(|flag| out.set(flag, Expr::Unknown.low(1)));
        return Some(());
    }
    if general(to).is_some() {
        let from = Lanes::new(sources.first()?).filter(|from| from.count == 1)?;
        let result = match parts.mnemonic {
            "mov" | "umov" | "fmov" => from.read().pop()?,
            "smov" => from.read().pop()?.signed(from.bits),
            other if other.starts_with("fcvt") => Expr::Unknown,
            _ => return None,
        };
        return write(out, to, result);
    }
    let to = Lanes::new(to)?;
    let operation = Operation { mnemonic: parts.mnemonic, to, sources };
    let values = (operation.lane_by_lane())
        .or_else(|| operation.resizing())
        .or_else(|| operation.across_lanes())
        .or_else(|| operation.looked_up())
        .or_else(|| is_float.then(|| vec![Expr::Unknown; to.count]))?;
    to.write(out, values)
}

struct Operation<'a> {
    mnemonic: &'a str,
    to: Lanes,
    sources: &'a [&'a str],
}

impl Operation<'_> {
    /// A source's lanes. A general register, an immediate or an element goes to every lane.
    fn source(&self, index: usize) -> Option<Vec<Expr>> {
        let one = match Lanes::new(self.sources.get(index)?) {
            Some(lanes) if lanes.index.is_none() => return Some(lanes.read()),
            Some(element) => element.read().pop()?,
            None => modified(&self.sources[index..])?,
        };
        Some(vec![one; self.to.count])
    }

    fn sign(&self) -> Sign {
        if self.mnemonic.starts_with('s') { Sign::Signed } else { Sign::Unsigned }
    }

    fn lane_by_lane(&self) -> Option<Vec<Expr>> {
        let (old, first, second) = (self.to.read(), self.source(0)?, self.source(1));
        let lane = |index: usize| {
            let second = second.as_ref().and_then(|second| second.get(index));
            self.one_lane(&old[index], first.get(index)?, second)
        };
        (0..self.to.count).map(lane).collect()
    }

    fn one_lane(&self, old: &Expr, first: &Expr, second: Option<&Expr>) -> Option<Expr> {
        let (old, a, bits) = (old.clone(), first.clone(), self.to.bits);
        let signed = |value: &Expr| value.clone().signed(bits);
        let Some(second) = second else {
            return Some(match self.mnemonic {
                "mov" | "fmov" | "dup" | "ins" | "movi" => a,
                "mvn" | "mvni" => !a,
                "orr" => old | a,
                "bic" => old & !a,
                "neg" => Expr::from(0) - a,
                "abs" => a.clone().bit(bits - 1).select(Expr::from(0) - a.clone(), a),
                "cnt" => a.count_ones(bits),
                "clz" => a.leading_zeros(bits),
                _ => return None,
            });
        };
        let b = second.clone();
        let all_if = |is_true: Expr| Expr::from(0) - is_true;
        let is_less = signed(first).less(signed(second));
        let is_greater = signed(second).less(signed(first));
        let shifted_right = |by| match self.sign() {
            Sign::Signed => signed(first).shr_signed(by),
            Sign::Unsigned => first.clone() >> by,
        };
        Some(match self.mnemonic {
            "add" => a + b,
            "sub" => a - b,
            "mul" => a * b,
            "mla" => old + a * b,
            "mls" => old - a * b,
            "and" => a & b,
            "bic" => a & !b,
            "orr" => a | b,
            "orn" => a | !b,
            "eor" => a ^ b,
            "bsl" => (a & old.clone()) | (b & !old),
            "bit" => (a & b.clone()) | (old & !b),
            "bif" => (old & b.clone()) | (a & !b),
            "shl" => a << b,
            "sshr" | "ushr" => shifted_right(b),
            "ssra" | "usra" => old + shifted_right(b),
            "sli" => (old & !(Expr::from(-1) << b.clone())) | (a << b),
            "sri" => (old & !(Expr::Const(mask(bits)) >> b.clone())) | (a >> b),
            // The count is a signed byte.
            "sshl" | "ushl" => {
                let back = shifted_right((Expr::from(0) - b.clone()).low(8));
                b.clone().bit(7).select(back, a << b.low(8))
            }
            "cmeq" => all_if(a.equals(b)),
            "cmtst" => all_if((a & b).differs(0)),
            "cmhi" => all_if(b.below(a)),
            "cmhs" => !all_if(a.below(b)),
            "cmgt" => all_if(is_greater),
            "cmle" => !all_if(is_greater),
            "cmlt" => all_if(is_less),
            "cmge" => !all_if(is_less),
            "smax" => is_less.select(b, a),
            "smin" => is_less.select(a, b),
            "umax" => a.clone().below(b.clone()).select(b, a),
            "umin" => a.clone().below(b.clone()).select(a, b),
            _ => return None,
        })
    }

    /// Those whose result has wider or narrower lanes. A final `2` names the upper narrow ones.
    fn resizing(&self) -> Option<Vec<Expr>> {
        let is_upper = self.mnemonic.ends_with('2');
        let (stem, count) =
            (self.mnemonic.strip_suffix('2').unwrap_or(self.mnemonic), self.to.count);
        if matches!(stem, "xtn" | "shrn") {
            let by = value(self.sources.get(1).unwrap_or(&"0"))?;
            let kept = self.to.read().into_iter().take(if is_upper { count / 2 } else { 0 });
            let narrowed = self.source(0)?.into_iter().map(|lane| lane >> by.clone());
            return Some(kept.chain(narrowed).collect());
        }
        let lane = |index: usize| {
            let widened = |source| {
                let lanes = self.source(source)?;
                let first = if is_upper { lanes.len().checked_sub(count)? } else { 0 };
                Some(lanes.get(first + index)?.clone().extended(self.sign(), self.to.bits / 2))
            };
            if stem == "shll" {
                return Some(widened(0)? << value(self.sources.get(1)?)?);
            }
            let wide = || self.source(0)?.get(index).cloned();
            Some(match stem.strip_prefix(['s', 'u'])? {
                "xtl" => widened(0)?,
                "shll" => widened(0)? << value(self.sources.get(1)?)?,
                "addl" => widened(0)? + widened(1)?,
                "subl" => widened(0)? - widened(1)?,
                "addw" => wide()? + widened(1)?,
                "subw" => wide()? - widened(1)?,
                "mull" => widened(0)? * widened(1)?,
                "mlal" => self.to.read().swap_remove(index) + widened(0)? * widened(1)?,
                "mlsl" => self.to.read().swap_remove(index) - widened(0)? * widened(1)?,
                _ => return None,
            })
        };
        (0..count).map(lane).collect()
    }

    /// Sums and shuffles.
    fn across_lanes(&self) -> Option<Vec<Expr>> {
        let (count, bits) = (self.to.count, self.to.bits);
        let all = [self.source(0)?, self.source(1).unwrap_or_default()].concat();
        let sums = |from_bits| {
            let widened = |lane: &Expr| lane.clone().extended(self.sign(), from_bits);
            let groups = all.chunks(all.len().div_ceil(count));
            groups.map(|group| group.iter().map(widened).reduce(|a, b| a + b)).collect()
        };
        let picked = |from: &dyn Fn(usize) -> usize| {
            (0..count).map(|index| all.get(from(index)).cloned()).collect()
        };
        let reversed_within = |group: u32| {
            let last = (group / bits).checked_sub(1)? as usize;
            picked(&|index| index ^ last)
        };
        let second = usize::from(self.mnemonic.ends_with('2'));
        match self.mnemonic {
            "addv" | "addp" => sums(bits),
            "smaxv" | "sminv" | "umaxv" | "uminv" | "smaxp" | "sminp" | "umaxp" | "uminp" => {
                let of_two = Self { mnemonic: &self.mnemonic[..4], ..*self };
                all.chunks(all.len().div_ceil(count)).map(|group| of_two.reduced(group)).collect()
            }
            "saddlv" | "uaddlv" | "saddlp" | "uaddlp" => sums(bits / 2),
            "zip1" | "zip2" => picked(&|index| index / 2 + index % 2 * count + second * count / 2),
            "uzp1" | "uzp2" => picked(&|index| 2 * index + second),
            "trn1" | "trn2" => picked(&|index| (index & !1) + index % 2 * count + second),
            "rev16" => reversed_within(16),
            "rev32" => reversed_within(32),
            "rev64" => reversed_within(64),
            "ext" => {
                let first: u8 = self.sources.get(2)?.strip_prefix('#')?.parse().ok()?;
                picked(&|index| index + usize::from(first))
            }
            _ => None,
        }
    }

    /// By halves, since each step repeats its operands.
    fn reduced(&self, lanes: &[Expr]) -> Option<Expr> {
        if let [only] = lanes {
            return Some(only.clone());
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        self.one_lane(&Expr::Unknown, &self.reduced(low)?, Some(&self.reduced(high)?))
    }

    fn looked_up(&self) -> Option<Vec<Expr>> {
        let table = Lanes::list(self.sources.first().filter(|_| self.mnemonic == "tbl")?)?;
        let halves: Vec<_> = table.into_iter().flat_map(Lanes::halves).collect();
        // In each half that does not hold the byte, the shift is by 64 or more.
        let byte = |index: Expr| {
            let from = |(at, half): (i64, &Reg)| half.get() >> ((index.clone() - 8 * at) << 3);
            (0..).zip(&halves).map(from).reduce(|a, b| a | b)
        };
        self.source(1)?.into_iter().map(byte).collect()
    }
}
