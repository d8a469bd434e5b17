//! Exclusive pairs and the LSE atomics. Arm ARM (DDI 0487), section C3.2, and appendix K1.2 for
//! what is unpredictable.

use super::memory::{LOADS_TWICE, address, names_and_place};
use super::registers::{bits_of, general, value, write};
use crate::isa::{Access, Decoded, Expr, Parts, Reg};
use crate::memory_model::Marks;

/// An LSE mnemonic on one register, in its pieces.
pub struct Lse<'a> {
    pub operation: &'static str,
    /// `a`, `l`, both or neither.
    pub ordering: &'a str,
    /// `b`, `h` or neither.
    pub size: &'a str,
}

impl<'a> Lse<'a> {
    pub fn new(mnemonic: &'a str) -> Option<Self> {
        let operations = "swp cas ldadd ldclr ldeor ldset ldsmax ldsmin ldumax ldumin \
                          stadd stclr steor stset stsmax stsmin stumax stumin";
        let operation = operations.split(' ').find(|operation| mnemonic.starts_with(operation))?;
        let rest = &mnemonic[operation.len()..];
        let (ordering, size) = rest.split_at(rest.strip_suffix(['b', 'h']).unwrap_or(rest).len());
        ["", "a", "l", "al"].contains(&ordering).then_some(Self { operation, ordering, size })
    }
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let (names, _) = names_and_place(parts)?;
    // A pair lies the other way round there.
    if parts.instruction.is_big_endian && (parts.mnemonic.ends_with("xp") || names.len() == 4) {
        return None;
    }
    if let Some(ordering) = parts.mnemonic.strip_prefix("casp") {
        let [expected @ .., _, _] = names else { return None };
        let marks = update_marks(ordering, names[0]).filter(|_| expected.len() == 2)?;
        let access = Access::marked(address(parts, out)?, bytes(expected, "")?, marks);
        let old = out.compare_and_swap(access, joined(expected)?, joined(&names[2..])?);
        return write_all(out, expected, old);
    }
    match Lse::new(parts.mnemonic) {
        Some(lse) => update(parts, &lse, names, out),
        None => exclusive(parts, names, out),
    }
}

/// Whether an exclusive or ordered access has a 0 in a register field that it does not use.
/// objdump does not show that.
pub fn lacks_ones(encoding: &[u8]) -> bool {
    const STATUS: u32 = 0x1f << 16;
    const SECOND: u32 = 0x1f << 10;
    let Ok(word) = encoding.try_into().map(u32::from_le_bytes) else { return false };
    let unused = match word & 0x3fe0_0000 {
        // `stxr`
        0x0800_0000 => SECOND,
        // `ldxr`, `stlr` and `ldar`
        0x0840_0000 | 0x0880_0000 | 0x08c0_0000 => STATUS | SECOND,
        // `ldxp`, and not `casp`
        0x0860_0000 if word >> 31 == 1 => STATUS,
        _ => 0,
    };
    word & unused != unused
}

fn exclusive(parts: &Parts, names: &[&str], out: &mut Decoded) -> Option<()> {
    let (stem, form) = parts.mnemonic.split_once('x')?;
    let marks = Marks::EXCLUSIVE
        | match stem {
            "ld" | "st" => Marks::empty(),
            "lda" => Marks::ACQUIRE,
            "stl" => Marks::RELEASE,
            _ => return None,
        };
    let (status, names) = names.split_at(usize::from(stem.starts_with("st")));
    let size = match (form, names) {
        ("p", [_, _]) => "",
        (_, [_]) => form.strip_prefix('r')?,
        _ => return None,
    };
    let access = Access::marked(address(parts, out)?, bytes(names, size)?, marks);
    let [status] = status else {
        if matches!(names, [first, second] if first == second) {
            out.illegal(LOADS_TWICE);
        }
        let loaded = out.load(access);
        return write_all(out, names, loaded);
    };
    let register = general(status)?;
    if access.address.reads(register) || names.iter().any(|name| general(name) == Some(register)) {
        out.illegal("the status register is also the value or the address, which is unpredictable");
    }
    let failed = out.store_conditional(joined(names)?, access);
    write(out, status, failed)
}

fn update(parts: &Parts, lse: &Lse, names: &[&str], out: &mut Decoded) -> Option<()> {
    let to = match (lse.operation, names) {
        ("cas", [to, _]) => to,
        (operation, [_]) if operation.starts_with("st") => "xzr",
        (_, [_, to]) => to,
        _ => return None,
    };
    let (bytes, marks) = (bytes(&names[..1], lse.size)?, update_marks(lse.ordering, to)?);
    let access = Access::marked(address(parts, out)?, bytes, marks);
    let (bits, given) = (8 * bytes, value(names[0])?.low(8 * bytes));
    let old = match lse.operation {
        "cas" => out.compare_and_swap(access, given, value(names[1])?),
        "swp" => out.update(access, |_| Some(given))?,
        operation => out.update(access, |old| {
            let is_less = old.clone().signed(bits).less(given.clone().signed(bits));
            let is_below = old.clone().below(given.clone());
            Some(match &operation[2..] {
                "add" => old + given,
                "clr" => old & !given,
                "eor" => old ^ given,
                "set" => old | given,
                "smax" => is_less.select(given, old),
                "smin" => is_less.select(old, given),
                "umax" => is_below.select(given, old),
                "umin" => is_below.select(old, given),
                _ => return None,
            })
        })?,
    };
    write(out, to, old)
}

/// An update whose result goes to the zero register does not acquire, whatever it is called.
fn update_marks(ordering: &str, to: &str) -> Option<Marks> {
    let marks = match ordering {
        "" => Marks::empty(),
        "a" => Marks::ACQUIRE,
        "l" => Marks::RELEASE,
        "al" => Marks::ACQUIRE | Marks::RELEASE,
        _ => return None,
    };
    Some(if general(to)? == Reg::SINK {
        (marks - Marks::ACQUIRE) | Marks::NO_RETURN
    } else {
        marks
    })
}

/// Of the one access that transfers these registers.
fn bytes(names: &[&str], size: &str) -> Option<u32> {
    match size {
        "" => Some(names.iter().map(|name| bits_of(name) / 8).sum()),
        "b" => Some(1),
        "h" => Some(2),
        _ => None,
    }
}

/// One register, or a pair as it lies in memory. No value holds 16 bytes.
fn joined(names: &[&str]) -> Option<Expr> {
    match *names {
        [only] => value(only),
        [low, high] if bits_of(low) == 32 => Some(value(low)? | (value(high)? << 32)),
        [_, _] => Some(Expr::Unknown),
        _ => None,
    }
}

/// The reverse of [`joined`].
fn write_all(out: &mut Decoded, names: &[&str], all: Expr) -> Option<()> {
    let values = match *names {
        [low, _] if bits_of(low) == 64 => [Expr::Unknown, Expr::Unknown],
        _ => [all.clone(), all >> 32],
    };
    names.iter().zip(values).try_for_each(|(name, value)| write(out, name, value))
}

#[cfg(test)]
mod tests {
    use crate::isa::aarch64::AARCH64;
    use crate::isa::{Expr, Instruction, Op};

    fn is_illegal(text: &str, word: u32) -> bool {
        let mut instruction = Instruction::written(text, &AARCH64.spelling);
        instruction.encoding = word.to_le_bytes().to_vec();
        matches!(AARCH64.decode(&instruction).unwrap().ops[0], Op::Require(Expr::Const(0), _))
    }

    #[test]
    fn an_unused_register_field_must_be_all_ones() {
        for (text, word, bit) in [
            ("ldaxr w1, [x0]", 0x885f_fc01, 16),
            ("ldaxr w1, [x0]", 0x885f_fc01, 10),
            ("stxr w1, w2, [x0]", 0x8801_7c02, 14),
            ("stlr wzr, [x0]", 0x889f_fc1f, 20),
            ("ldarb w1, [x0]", 0x08df_fc01, 10),
            ("ldxp w1, w2, [x0]", 0x887f_0801, 16),
        ] {
            assert!(!is_illegal(text, word) && is_illegal(text, word ^ (1 << bit)), "{text}");
        }
        assert!(!is_illegal("caspa w2, w3, w4, w5, [x0]", 0x0862_7c04));
    }
}
