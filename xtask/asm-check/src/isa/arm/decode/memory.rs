//! Loads and stores of core registers, and their addresses. Arm ARM for ARMv7-A (DDI 0406), A3.2,
//! A4.6 and A4.7; and for acquires and releases, that for ARMv8 (DDI 0487), F5.

use super::operand::{MISUSED_PC, flexible, forbid_pc, interworking, literal_base, register};
use super::system::ONLY_FOR_KERNELS;
use crate::isa::arm::registers::{PC, core};
use crate::isa::{Access, Decoded, Expr, Op, Parts, Reg, Sign, T, operands};
use crate::memory_model::Marks;

const WRITES_BACK_TWICE: &str =
    "the base is written back and also transferred, which is unpredictable";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Load,
    Store,
}

pub(super) fn decode(name: &str, parts: &Parts, out: &mut Decoded) -> Option<()> {
    use Direction::{Load, Store};
    match name {
        "push" => return multiple(Store, "db", "sp!", parts.operand(0)?, out),
        "pop" => return multiple(Load, "ia", "sp!", parts.operand(0)?, out),
        "swp" => return swap(4, parts, out),
        "swpb" => return swap(1, parts, out),
        _ => {}
    }
    match name.split_at_checked(3)? {
        ("ldm", order) => multiple(Load, order, parts.operand(0)?, parts.operand(1)?, out),
        ("stm", order) => multiple(Store, order, parts.operand(0)?, parts.operand(1)?, out),
        ("ldr", suffix) => single(Load, Marks::empty(), suffix, parts, out),
        ("str", suffix) => single(Store, Marks::empty(), suffix, parts, out),
        ("lda", suffix) => single(Load, Marks::ACQUIRE, suffix, parts, out),
        ("stl", suffix) => single(Store, Marks::RELEASE, suffix, parts, out),
        _ => None,
    }
}

/// Where a transfer starts, and what becomes of its base register.
pub(super) struct Place {
    pub base: Reg,
    pub address: Expr,
    pub written_back: Option<Expr>,
}

impl Place {
    /// `[base, offset]`, `[base, offset]!` or `[base], offset`.
    pub fn parse(parts: &Parts, operands: &[&str]) -> Option<Self> {
        let (first, step) = operands.split_first()?;
        let inner = first.trim_end_matches('!');
        // Old litmus tests leave the brackets out.
        let inner = inner.strip_prefix('[').map_or(Some(inner), |rest| rest.strip_suffix(']'))?;
        let inner = operands::split(inner);
        let (base, offset) = inner.split_first()?;
        let base = core(base)?;
        let start = || if base == PC { literal_base(parts) } else { base.get() };
        let moved = |by: &[&str]| {
            let Some((first, shift)) = by.split_first() else { return Some(start()) };
            Some(match first.strip_prefix('-') {
                Some(first) => start() - flexible(parts, &[&[first], shift].concat())?.value,
                None => start() + flexible(parts, by)?.value,
            })
        };
        let address = moved(offset)?;
        let written_back = match step {
            [] => first.ends_with('!').then(|| address.clone()),
            _ => Some(moved(step)?),
        };
        Some(Self { base, address, written_back })
    }

    /// So many consecutive words next to `base` or `base!`, in the order that ends `ldm`'s name.
    pub fn block(direction: Direction, order: &str, base: &str, words: usize) -> Option<Self> {
        let size = 4 * words as i64;
        let (start, step) = match (order, direction) {
            ("" | "ia", _) | ("fd", Direction::Load) => (0, size),
            ("db", _) | ("fd", Direction::Store) => (-size, -size),
            ("ib", _) => (4, size),
            ("da", _) => (4 - size, -size),
            _ => return None,
        };
        let (writes_back, base) = (base.ends_with('!'), core(base.trim_end_matches('!'))?);
        let written_back = writes_back.then(|| base.get() + step);
        Some(Self { base, address: base.get() + start, written_back })
    }

    pub fn require_alignment(&self, bytes: i64, out: &mut Decoded) {
        let is_aligned = (self.address.clone() & (bytes - 1)).equals_zero();
        out.push(Op::Require(is_aligned, "the address is not aligned as this instruction needs"));
    }

    /// Has `transfer` use the address, which no load changes. The base moves before a store and
    /// after a load, so that nothing is ever kept below the stack pointer.
    pub fn access(
        self,
        direction: Direction,
        out: &mut Decoded,
        transfer: impl FnOnce(Expr, &mut Decoded),
    ) {
        out.set(T[2], self.address);
        let Some(written_back) = self.written_back else { return transfer(T[2].get(), out) };
        if self.base == PC {
            out.illegal(MISUSED_PC);
        }
        out.set(T[3], written_back.low(32));
        if direction == Direction::Store {
            out.set(self.base, T[3]);
        }
        transfer(T[2].get(), out);
        if direction == Direction::Load {
            out.set(self.base, T[3]);
        }
    }

    /// A word for each register: accesses of their own, which another thread can come between.
    pub fn words(self, direction: Direction, registers: &[Reg], out: &mut Decoded) {
        self.access(direction, out, |start, out| {
            for (index, &register) in (0..).zip(registers) {
                let access = Access::plain(start.clone() + 4 * index, 4);
                match (direction, register) {
                    (Direction::Load, PC) => out.push(Op::Load(T[4], access)),
                    (Direction::Load, _) => out.push(Op::Load(register, access)),
                    // Before ARMv7, each CPU chose how far ahead a stored `pc` is.
                    (Direction::Store, PC) => out.store(Expr::Unknown, access),
                    (Direction::Store, _) => out.store(register, access),
                }
            }
        });
        if direction == Direction::Load && registers.contains(&PC) {
            let to = interworking(T[4].get(), out);
            out.jump(to);
        }
    }
}

fn multiple(
    direction: Direction,
    order: &str,
    base: &str,
    list: &str,
    out: &mut Decoded,
) -> Option<()> {
    let names = list.trim_end_matches('^').strip_prefix('{')?.strip_suffix('}')?;
    let mut registers: Vec<_> =
        operands::split(names).into_iter().map(core).collect::<Option<_>>()?;
    registers.sort();
    let place = Place::block(direction, order, base, registers.len())?;
    let moves_listed_base = place.written_back.is_some() && registers.contains(&place.base);
    if list.ends_with('^') {
        out.illegal(ONLY_FOR_KERNELS);
    } else if registers.is_empty() {
        out.illegal("an empty list of registers is unpredictable");
    } else if place.base == PC {
        out.illegal(MISUSED_PC);
    } else if moves_listed_base && direction == Direction::Load {
        out.illegal(WRITES_BACK_TWICE);
    } else if moves_listed_base {
        // What is stored for the base is its old value if it comes first, and otherwise undefined.
        let is_first = registers[0] == place.base;
        out.set(T[5], if is_first { place.base.get() } else { Expr::Unknown });
        registers.iter_mut().filter(|listed| **listed == place.base).for_each(|base| *base = T[5]);
    }
    place.require_alignment(4, out);
    place.words(direction, &registers, out);
    Some(())
}

fn single(
    direction: Direction,
    mut marks: Marks,
    suffix: &str,
    parts: &Parts,
    out: &mut Decoded,
) -> Option<()> {
    let size = suffix.strip_prefix("ex").inspect(|_| marks |= Marks::EXCLUSIVE).unwrap_or(suffix);
    let (is_plain, is_exclusive) = (marks.is_empty(), marks.contains(Marks::EXCLUSIVE));
    let extends = is_plain && direction == Direction::Load;
    // In a user's program, the unprivileged forms are ordinary.
    let (bytes, sign) = match size.strip_suffix('t').filter(|_| is_plain).unwrap_or(size) {
        "b" => (1, Sign::Unsigned),
        "h" => (2, Sign::Unsigned),
        "" => (4, Sign::Unsigned),
        "d" if size == "d" && (is_plain || is_exclusive) => (8, Sign::Unsigned),
        "sb" if extends => (1, Sign::Signed),
        "sh" if extends => (2, Sign::Signed),
        _ => return None,
    };
    let has_status = is_exclusive && direction == Direction::Store;
    let bracket = parts.operands.iter().position(|operand| operand.starts_with('['));
    let (names, place) = parts.operands.split_at_checked(bracket.unwrap_or(1))?;
    let registers = transferred(names.get(usize::from(has_status)..)?, bytes, parts, out)?;
    let place = Place::parse(parts, place)?;
    if place.written_back.is_some() && registers.contains(&place.base) {
        out.illegal(WRITES_BACK_TWICE);
    }
    if direction == Direction::Load && registers.first() == registers.get(1) {
        out.illegal("both words are loaded into one register, which is unpredictable");
    }
    if !is_plain {
        forbid_pc(parts, out);
        let status = if has_status { Some(register(parts, 0)?) } else { None };
        return marked(direction, status, &registers, place, (bytes, marks), out);
    }
    if bytes != 4 && registers.contains(&PC) {
        out.illegal(MISUSED_PC);
    }
    if bytes == 8 || direction == Direction::Load && registers == [PC] {
        place.require_alignment(4, out);
    }
    match (bytes, direction) {
        (4.., _) => place.words(direction, &registers, out),
        (_, Direction::Load) => place.access(direction, out, |address, out| {
            let loaded = out.load(Access::plain(address, bytes));
            out.set(registers[0], loaded.extended(sign, 8 * bytes).low(32));
        }),
        (_, Direction::Store) => place.access(direction, out, |address, out| {
            out.store(registers[0], Access::plain(address, bytes));
        }),
    }
    Some(())
}

/// One register, or two for a doubleword. In A32 the second follows from the first.
fn transferred(names: &[&str], bytes: u32, parts: &Parts, out: &mut Decoded) -> Option<Vec<Reg>> {
    let first = core(names.first()?)?;
    let second = match (names, bytes) {
        ([_], ..8) => return Some(vec![first]),
        ([_], 8) => Reg((first.0 + 1) % 16),
        ([_, second], 8) => core(second)?,
        _ => return None,
    };
    let is_a32 = !parts.instruction.is_second_set && parts.instruction.word().is_some();
    if is_a32 && (first.0 % 2 == 1 || second == PC) {
        out.illegal("a pair must start at an even register below lr, or is unpredictable");
    }
    Some(vec![first, second])
}

/// An exclusive access, an acquire or a release: one access, even of two registers.
fn marked(
    direction: Direction,
    status: Option<Reg>,
    registers: &[Reg],
    place: Place,
    (bytes, marks): (u32, Marks),
    out: &mut Decoded,
) -> Option<()> {
    if place.written_back.is_some() {
        return None;
    }
    let access = Access::marked(place.address, bytes, marks);
    if direction == Direction::Load {
        let loaded = out.load(access);
        for (index, &register) in (0..).zip(registers) {
            out.set(register, (loaded.clone() >> (32 * index)).low(32));
        }
        return Some(());
    }
    let value = match *registers {
        [low, high] => low.get().low(32) | (high.get() << 32),
        _ => registers.first()?.get(),
    };
    let Some(status) = status else {
        out.store(value, access);
        return Some(());
    };
    if status == place.base || registers.contains(&status) {
        out.illegal("the status register is also the value or the address, which is unpredictable");
    }
    let failed = out.store_conditional(value, access);
    out.set(status, failed);
    Some(())
}

/// It is atomic, and orders nothing.
fn swap(bytes: u32, parts: &Parts, out: &mut Decoded) -> Option<()> {
    forbid_pc(parts, out);
    let (to, new) = (register(parts, 0)?, register(parts, 1)?);
    let place = Place::parse(parts, parts.operands.get(2..)?)?;
    if [to, new].contains(&place.base) {
        out.illegal("the address register is also swapped, which is unpredictable");
    }
    let old = out.update(Access::plain(place.address, bytes), |_| Some(new.get()))?;
    out.set(to, old);
    Some(())
}
