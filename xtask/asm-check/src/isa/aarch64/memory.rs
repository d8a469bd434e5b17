//! Addresses, and the loads and stores that are not half of an update. Arm ARM (DDI 0487), section
//! C3.2, and appendix K1.2 for what is unpredictable.

use super::lanes::Lanes;
use super::registers::{STACK, bits_of, general, modified, value, write};
use crate::isa::{Access, Decoded, Expr, Op, Parts, Reg, T, TARGET, operands};
use crate::memory_model::Marks;

pub const LOADS_TWICE: &str = "it loads one register twice, which is unpredictable";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Load,
    Store,
}

/// The registers that an instruction transfers, and the operands that say where.
pub fn names_and_place<'a>(parts: &'a Parts) -> Option<(&'a [&'a str], &'a [&'a str])> {
    let is_place = |operand: &&str| operand.starts_with('[') || *operand == TARGET;
    let position = parts.operands.iter().position(is_place).filter(|&position| position > 0)?;
    Some(parts.operands.split_at(position))
}

/// `[base, offset]`, `[base, offset]!`, `[base], offset` or a literal's address. It may use `T[2]`.
pub fn address(parts: &Parts, out: &mut Decoded) -> Option<Expr> {
    let (names, place) = names_and_place(parts)?;
    if place == [TARGET] {
        return parts.target();
    }
    let inner =
        operands::split(place[0].trim_end_matches('!').strip_prefix('[')?.strip_suffix(']')?);
    let (base, offset) = inner.split_first()?;
    let base = general(base).filter(|&base| base != Reg::SINK)?;
    if base == STACK {
        // Linux sets SCTLR_EL1.SA0.
        let is_aligned = STACK.get().low(4).equals_zero();
        out.push(Op::Require(is_aligned, "the stack pointer is not aligned to 16 bytes"));
    }
    let address = if offset.is_empty() { base.get() } else { base.get() + modified(offset)? };
    let written_back = match place {
        [only] if only.ends_with('!') => address.clone(),
        [_] => return Some(address),
        [_, step] => base.get() + value(step)?,
        _ => return None,
    };
    if names.iter().any(|name| general(name) == Some(base)) {
        out.illegal(
            "it writes the address back to a register that it transfers, which is unpredictable",
        );
    }
    out.set(T[2], address);
    out.set(base, written_back);
    Some(T[2].get())
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    use Direction::{Load, Store};
    /// Stems, with how many registers they take. `ldlar` and `stllr` are left out, since what they
    /// order is the kernel's choice, and so is `ldnp`, which need not respect a dependency.
    const FORMS: [(&str, Direction, usize, Marks); 16] = [
        ("ldr", Load, 1, Marks::empty()),
        ("ldur", Load, 1, Marks::empty()),
        ("ldtr", Load, 1, Marks::empty()),
        ("ldar", Load, 1, Marks::ACQUIRE),
        ("ldapr", Load, 1, Marks::WEAK_ACQUIRE),
        ("ldapur", Load, 1, Marks::WEAK_ACQUIRE),
        ("ldp", Load, 2, Marks::empty()),
        ("ld1", Load, 1, Marks::empty()),
        ("str", Store, 1, Marks::empty()),
        ("stur", Store, 1, Marks::empty()),
        ("sttr", Store, 1, Marks::empty()),
        ("stlr", Store, 1, Marks::RELEASE),
        ("stlur", Store, 1, Marks::RELEASE),
        ("stp", Store, 2, Marks::empty()),
        ("stnp", Store, 2, Marks::empty()),
        ("st1", Store, 1, Marks::empty()),
    ];
    let (stem, direction, count, marks) =
        FORMS.into_iter().find(|(stem, ..)| parts.mnemonic.starts_with(stem))?;
    let suffix = &parts.mnemonic[stem.len()..];
    let names = names_and_place(parts).map(|(names, _)| names).filter(|all| all.len() == count)?;
    // Its halves lie the other way round there.
    if parts.instruction.is_big_endian && names[0].starts_with('q') {
        return None;
    }
    let mut address = address(parts, out)?;
    if let [first, second] = names {
        if direction == Load && first == second {
            out.illegal(LOADS_TWICE);
        }
        // The first of a pair may overwrite the base.
        out.set(T[2], address);
        address = T[2].get();
    }
    let mut transfer = Transfer { direction, address, marks, offset: 0 };
    match (stem, suffix) {
        ("ld1", "r") => transfer.replicated(names[0], out),
        ("ld1" | "st1", "") => {
            Lanes::list(names[0])?.into_iter().try_for_each(|lanes| transfer.lanes(lanes, out))
        }
        _ => names.iter().try_for_each(|name| match Lanes::scalar(name) {
            Some(lanes) if suffix.is_empty() && marks.is_empty() => transfer.lanes(lanes, out),
            _ => transfer.general(name, suffix, out),
        }),
    }
}

/// Accesses to one place after another.
struct Transfer {
    direction: Direction,
    address: Expr,
    marks: Marks,
    offset: i64,
}

impl Transfer {
    fn next(&mut self, bits: u32) -> Access {
        let access = Access::marked(self.address.clone() + self.offset, bits / 8, self.marks);
        self.offset += i64::from(bits / 8);
        access
    }

    fn general(&mut self, name: &str, suffix: &str, out: &mut Decoded) -> Option<()> {
        general(name).filter(|&register| register != STACK)?;
        let bits = match (suffix, self.direction) {
            ("", _) => bits_of(name),
            ("b", _) | ("sb", Direction::Load) => 8,
            ("h", _) | ("sh", Direction::Load) => 16,
            ("sw", Direction::Load) => 32,
            _ => return None,
        };
        let access = self.next(bits);
        if self.direction == Direction::Store {
            out.store(value(name)?, access);
            return Some(());
        }
        let loaded = out.load(access);
        write(out, name, if suffix.starts_with('s') { loaded.signed(bits) } else { loaded })
    }

    /// Each lane is an access of its own, since no more is promised to be atomic.
    fn lanes(&mut self, lanes: Lanes, out: &mut Decoded) -> Option<()> {
        if self.direction == Direction::Load {
            lanes.clear_for_writing(out);
        }
        for lane in lanes.each() {
            let access = self.next(lane.bits);
            if self.direction == Direction::Store {
                out.store(lane.read().pop()?, access);
            } else {
                let loaded = out.load(access);
                lane.write(out, vec![loaded])?;
            }
        }
        Some(())
    }

    fn replicated(&mut self, list: &str, out: &mut Decoded) -> Option<()> {
        let [lanes] = Lanes::list(list)?[..] else { return None };
        let loaded = out.load(self.next(lanes.bits));
        lanes.write(out, vec![loaded; lanes.count])
    }
}
