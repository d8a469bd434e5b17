//! x86 and x86-64, in AT&T syntax. Intel SDM, volume 2.
//!
//! The shared flags follow Arm, where a subtraction sets the carry when there is no borrow. So
//! here `CARRY` holds the opposite of x86's CF.

use super::flags::{self, CARRY};
use super::operands::{number, numbered, offset_and_base, position_in};
use super::{Abi, Architecture, Parts, no_misuse, owned};
use crate::listing::Instruction;
use crate::ops::{Access, Decoded, Expr, Op, Orders, Reg, T, mask};

const AX: Reg = Reg(0);
const CX: Reg = Reg(1);
const DX: Reg = Reg(2);
const BX: Reg = Reg(3);
const SP: Reg = Reg(4);
const BP: Reg = Reg(5);

pub static X86: Architecture = architecture(4, &[], |number| !(3..8).contains(&number));
pub static X86_64: Architecture =
    architecture(8, &[7, 6, 2], |number| !matches!(number, 3..=5 | 12..=15));

const fn architecture(
    word_bytes: u32,
    arguments: &'static [u8],
    is_scratch: fn(u8) -> bool,
) -> Architecture {
    let abi = Abi { arguments, result: AX, stack_pointer: SP, link: None, is_scratch };
    let register = |name: &str| Some(sized_register(name)?.0);
    let elf_machine = if word_bytes == 4 { 3 } else { 62 };
    Architecture { word_bytes, elf_machine, decode, register, weaken, misuse: no_misuse, abi }
}

fn sized_register(name: &str) -> Option<(Reg, u32)> {
    let name = name.trim_start_matches('%');
    // Only the low half, through which i686 moves a `u64` in one piece.
    if let Some(number) = numbered(name, "xmm", 16) {
        return Some((Reg(16 + number), 64));
    }
    let sizes = [
        ("rax rcx rdx rbx rsp rbp rsi rdi", "", 64),
        ("eax ecx edx ebx esp ebp esi edi", "d", 32),
        ("ax cx dx bx sp bp si di", "w", 16),
        ("al cl dl bl spl bpl sil dil", "b", 8),
    ];
    sizes.into_iter().find_map(|(names, suffix, bits)| {
        let number =
            position_in(names, name).or_else(|| numbered(name.strip_suffix(suffix)?, "r", 16))?;
        Some((Reg(number), bits))
    })
}

#[derive(Clone)]
enum Operand {
    Register(Reg, u32),
    Immediate(i64),
    Memory(Expr),
}

fn operand(text: &str) -> Option<Operand> {
    if text.starts_with('$') {
        return number(text).map(Operand::Immediate);
    }
    if text.contains("%rip") || text.starts_with("%fs:") || text.starts_with("%gs:") {
        return Some(Operand::Memory(Expr::Unknown));
    }
    if text.starts_with('%') {
        return sized_register(text).map(|(register, bits)| Operand::Register(register, bits));
    }
    let (offset, inner) = offset_and_base(text).or_else(|| Some((number(text)?, "")))?;
    let mut pieces = inner.split(',').map(str::trim);
    let mut term = || match pieces.next() {
        None | Some("" | "%eiz" | "%riz") => Some(None),
        Some(text) => Some(Some(
            sized_register(text).map(|(r, _)| r.get()).or_else(|| Some(number(text)?.into()))?,
        )),
    };
    let (base, index, scale) = (term()?, term()?, term()?);
    let indexed = index.map_or(0.into(), |index| index * scale.unwrap_or(1.into()));
    Some(Operand::Memory(base.unwrap_or(0.into()) + indexed + offset))
}

/// One instruction's operations, at its operand size.
struct Sized<'a> {
    out: &'a mut Decoded,
    bits: u32,
    is_locked: bool,
}

impl Sized<'_> {
    fn read(&mut self, operand: &Operand) -> Expr {
        match operand {
            Operand::Register(register, bits) => register.get().low(*bits),
            Operand::Immediate(number) => Expr::from(*number).low(self.bits),
            Operand::Memory(address) => {
                self.out.load(Access::plain(address.clone(), self.bits / 8))
            }
        }
    }

    fn write(&mut self, operand: &Operand, value: Expr) -> Option<()> {
        match *operand {
            Operand::Register(register, bits @ 32..) => self.out.set(register, value.low(bits)),
            Operand::Register(register, bits) => {
                self.out.set(register, register.get().with(mask(bits), value))
            }
            Operand::Memory(ref address) => {
                self.out.store(value, Access::plain(address.clone(), self.bits / 8))
            }
            Operand::Immediate(_) => return None,
        }
        Some(())
    }

    /// Replaces the operand's value, in one step if locked, and returns the old one.
    fn modify(
        &mut self,
        operand: &Operand,
        new: impl FnOnce(Expr) -> Option<Expr>,
    ) -> Option<Expr> {
        if let (Operand::Memory(address), true) = (operand, self.is_locked) {
            return self.out.update(Access::plain(address.clone(), self.bits / 8), new);
        }
        let old = self.read(operand);
        self.out.set(T[0], old);
        self.write(operand, new(T[0].get())?)?;
        Some(T[0].get())
    }

    /// Reads an operand before the instruction changes it.
    fn keep(&mut self, operand: &Operand) -> Expr {
        let value = self.read(operand);
        self.out.set(T[1], value);
        T[1].get()
    }
}

fn condition(suffix: &str) -> Option<Expr> {
    let names = [
        ("e", "eq"),
        ("z", "eq"),
        ("nz", "ne"),
        ("b", "lo"),
        ("c", "lo"),
        ("ae", "hs"),
        ("a", "hi"),
        ("be", "ls"),
        ("l", "lt"),
        ("g", "gt"),
        ("s", "mi"),
        ("ns", "pl"),
        ("o", "vs"),
        ("no", "vc"),
        ("ne", "ne"),
        ("le", "le"),
        ("ge", "ge"),
    ];
    flags::condition(names.iter().find(|(own, _)| *own == suffix)?.1)
}

fn push(out: &mut Decoded, value: Expr, bytes: u32) {
    out.store(value, Access::plain(SP.get() - i64::from(bytes), bytes));
    out.set(SP, SP.get() - i64::from(bytes));
}

fn pop(out: &mut Decoded, bytes: u32) -> Expr {
    let value = out.load(Access::plain(SP, bytes));
    out.set(SP, SP.get() + i64::from(bytes));
    value
}

fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let word_bytes = parts.bits / 8;
    let destination = |out: &mut Decoded| {
        parts.known_target_or(|| {
            let pointer = operand(parts.operand(0)?.strip_prefix('*')?)?;
            Some(Sized { out, bits: parts.bits, is_locked: false }.read(&pointer))
        })
    };
    match parts.mnemonic {
        // Under total store order, `lfence` and `sfence` add nothing.
        "pause" | "endbr32" | "endbr64" | "lfence" | "sfence" => {}
        other if other.starts_with("nop") || other.starts_with("prefetch") => {}
        "ud2" | "int3" | "hlt" => out.push(Op::Trap),
        "mfence" => out.fence(Orders::all()),
        "cltq" => out.set(AX, AX.get().signed(32)),
        "jmp" => {
            let to = destination(out)?;
            out.jump(to);
        }
        "call" => {
            let to = destination(out)?;
            push(out, Expr::ReturnAddress, word_bytes);
            out.push(Op::Jump { to, is_call: true });
        }
        "ret" if parts.operands.is_empty() => {
            let to = pop(out, word_bytes);
            out.jump(to);
        }
        "leave" => {
            out.set(SP, BP);
            let saved = pop(out, word_bytes);
            out.set(BP, saved);
        }
        other if other.starts_with('j') => out.branch(condition(&other[1..])?),
        // The address of a function, from the linker's table.
        "mov" | "lea" if parts.refers_to_function && parts.operand(0)?.contains("%rip") => {
            out.set(sized_register(parts.operand(1)?)?.0, Expr::Target);
        }
        // Brings bits 32 to 63 down.
        "pshufd" if parts.number(0)? & 3 == 1 => {
            let high = sized_register(parts.operand(1)?)?.0.get() >> 32;
            out.set(sized_register(parts.operand(2)?)?.0, Expr::Unknown.with(mask(32), high));
        }
        _ => return with_operands(parts, out),
    }
    Some(())
}

fn suffix_bits(suffix: &str) -> Option<u32> {
    position_in("b w l q", suffix).map(|position| 8 << position)
}

fn with_operands(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let operands: Vec<_> =
        parts.operands.iter().map(|text| operand(text)).collect::<Option<_>>()?;
    let register_bits = operands.iter().rev().find_map(|operand| match operand {
        Operand::Register(_, bits) => Some(*bits),
        _ => None,
    });
    let is_locked = parts.text.starts_with("lock ");
    let (stem, suffix) = parts.mnemonic.split_at_checked(parts.mnemonic.len().checked_sub(1)?)?;
    // A last letter may be a size, as in `addl`, or not, as in `shl`.
    let readings =
        [(parts.mnemonic, Some(register_bits.unwrap_or(parts.bits))), (stem, suffix_bits(suffix))];
    readings.into_iter().find_map(|(name, bits)| {
        *out = Decoded::default();
        let mut sized = Sized { out, bits: bits?, is_locked };
        copy(name, &operands, &mut sized)
            .or_else(|| exchange(name, &operands, &mut sized))
            .or_else(|| arithmetic(name, &operands, &mut sized))
    })
}

fn copy(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let (from, to) = (operands.first()?, operands.last()?);
    let value = match (name, from) {
        ("mov" | "movabs", _) => sized.read(from),
        ("movd" | "movss" | "movq" | "movsd" | "movlps", _) if operands.len() == 2 => {
            sized.bits = if name == "movd" || name == "movss" { 32 } else { 64 };
            sized.read(from).low(sized.bits)
        }
        ("lea", Operand::Memory(address)) => address.clone(),
        ("pop", _) => pop(sized.out, sized.bits / 8),
        ("push", _) => {
            let value = sized.read(from);
            push(sized.out, value, sized.bits / 8);
            return Some(());
        }
        _ if name.starts_with("set") => {
            sized.bits = 8;
            condition(&name[3..])?
        }
        _ if name.starts_with("cmov") => {
            condition(&name[4..])?.select(sized.read(from), sized.read(to))
        }
        _ => {
            let extension =
                name.strip_prefix("movz").or(name.strip_prefix("movs")).filter(|e| e.len() == 2)?;
            sized.bits = suffix_bits(extension.get(..1)?)?;
            let value = sized.read(from);
            if name.starts_with("movs") { value.signed(sized.bits) } else { value }
        }
    };
    sized.write(to, value)
}

fn exchange(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let bits = sized.bits;
    match (name, operands) {
        ("xchg", [place @ Operand::Memory(_), register] | [register, place]) => {
            sized.is_locked = true;
            let given = sized.keep(register);
            let old = sized.modify(place, |_| Some(given))?;
            sized.write(register, old)
        }
        ("xadd", [register, place]) => {
            let given = sized.keep(register);
            let old = sized.modify(place, |old| Some(old + given.clone()))?;
            add_flags(sized.out, old.clone(), given, 0.into(), bits);
            sized.write(register, old)
        }
        // A failed compare writes the old value back.
        ("cmpxchg", [register, place]) => {
            let given = sized.keep(register);
            let old = sized.modify(place, |old| {
                Some(old.clone().equals(AX.get().low(bits)).select(given, old))
            })?;
            flags::subtract(sized.out, AX.get(), old.clone(), bits);
            sized.write(&Operand::Register(AX, bits), old)
        }
        ("cmpxchg8b", [place]) => {
            let pair = |high: Reg, low: Reg| (high.get() << 32) | low.get().low(32);
            sized.bits = 64;
            let old = sized.modify(place, |old| {
                Some(old.clone().equals(pair(DX, AX)).select(pair(CX, BX), old))
            })?;
            sized.out.set(flags::ZERO, old.clone().equals(pair(DX, AX)));
            sized.out.set(DX, old.clone() >> 32);
            sized.write(&Operand::Register(AX, 32), old)
        }
        _ => None,
    }
}

fn add_flags(out: &mut Decoded, left: Expr, right: Expr, carry: Expr, bits: u32) {
    flags::add(out, left, right, carry, bits);
    out.set(CARRY, CARRY.get() ^ 1);
}

fn arithmetic(name: &str, operands: &[Operand], sized: &mut Sized) -> Option<()> {
    let (to, bits) = (operands.last()?, sized.bits);
    let given = match operands {
        // The idiom for zero, whatever the register held.
        [Operand::Register(a, _), Operand::Register(b, _)]
            if a == b && ["xor", "sub", "sbb"].contains(&name) =>
        {
            sized.write(to, 0.into())?;
            0.into()
        }
        [from, _] => sized.keep(from),
        [_] => 1.into(),
        _ => return None,
    };
    let (borrow, count) = (CARRY.get() ^ 1, given.clone() & if bits == 64 { 63 } else { 31 });
    let chosen = Expr::from(1) << (given.clone() & i64::from(bits - 1));
    let result = |old: Expr| {
        let given = given.clone();
        Some(match name {
            "add" | "inc" => old + given,
            "adc" => old + given + borrow.clone(),
            "sub" | "dec" | "cmp" => old - given,
            "sbb" => old - given - borrow.clone(),
            "neg" => Expr::from(0) - old,
            "not" => !old,
            "and" | "test" => old & given,
            "or" => old | given,
            "xor" => old ^ given,
            "shl" => old << count.clone(),
            "shr" => old >> count.clone(),
            "sar" => old.signed(bits).shr_signed(count.clone()),
            "bt" | "bts" => old | chosen.clone(),
            "btr" => old & !chosen.clone(),
            _ => return None,
        })
    };
    let old = if ["cmp", "test", "bt"].contains(&name) {
        sized.read(to)
    } else {
        sized.modify(to, result)?
    };
    let out = &mut *sized.out;
    out.set(T[2], CARRY);
    match name {
        "not" => {}
        "add" | "inc" => add_flags(out, old, given, 0.into(), bits),
        "adc" => add_flags(out, old, given, borrow, bits),
        "sub" | "dec" | "cmp" => drop(flags::subtract(out, old, given, bits)),
        "sbb" => drop(flags::add(out, old, !given, CARRY, bits)),
        "neg" => drop(flags::subtract(out, 0.into(), old, bits)),
        "bt" | "bts" | "btr" => out.set(CARRY, (old & chosen).equals_zero()),
        _ => {
            flags::of_logic(out, result(old)?, bits);
            out.set(CARRY, if name.starts_with('s') { Expr::Unknown } else { 1.into() });
        }
    }
    if name == "inc" || name == "dec" {
        out.set(CARRY, T[2]);
    }
    Some(())
}

fn weaken(instruction: &Instruction) -> Vec<String> {
    match instruction.text.strip_prefix("lock ") {
        Some(unlocked) => owned(&[unlocked]),
        None => owned(if instruction.text == "mfence" { &["nop"] } else { &[] }),
    }
}
