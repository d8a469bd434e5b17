//! What MIPS computes in general registers. See "MIPS Architecture for Programmers, Volume II-A".

use super::registers::Operands;
use crate::isa::{Decoded, Expr, Instruction, Op, mask};

pub(super) fn decode(operands: &Operands, out: &mut Decoded) -> Option<()> {
    let mnemonic = mnemonic(operands.0.instruction);
    let result = match (whole(mnemonic, operands), mnemonic.strip_prefix('d')) {
        (Some(result), _) => result,
        (None, Some(name)) => sized(name, 64, operands, out)?,
        (None, None) => {
            let result = (operands.register(0)?, sized(mnemonic, 32, operands, out)?);
            operands.set_words(&[result], word_operands(mnemonic), out);
            return Some(());
        }
    };
    operands.set(0, result, out)
}

/// objdump prints `move` for `or`, `addu` and `daddu` alike, when the last operand is `zero`.
pub fn mnemonic(instruction: &Instruction) -> &str {
    match (instruction.mnemonic(), instruction.word().map(|word| word & 0x3f)) {
        ("move", Some(0x21)) => "addu",
        ("move", Some(0x2d)) => "daddu",
        (mnemonic, _) => mnemonic,
    }
}

/// Those that have one form, whatever the size of a register.
fn whole(mnemonic: &str, operands: &Operands) -> Option<Expr> {
    let parts = operands.0;
    let (old, a, b) = (|| operands.value(0), || operands.value(1), || operands.value(2));
    let (left, right) = (|| operands.compared(1), || operands.compared(2));
    let upper = |index| Some(operands.value(index)?.signed(16) << 16);
    let here = Expr::Const(parts.instruction.address);
    let field = |start| Some((start + parts.position(2)?, parts.position(3)? + 1));
    Some(match mnemonic {
        "move" | "li" => a()?,
        "lui" => upper(1)?,
        "and" | "andi" => a()? & b()?,
        "or" | "ori" => a()? | b()?,
        "xor" | "xori" => a()? ^ b()?,
        "nor" => !(a()? | b()?),
        "slt" | "slti" => left()?.less(right()?),
        "sltu" | "sltiu" => left()?.below(right()?),
        "movz" => right()?.select(old()?, a()?),
        "movn" => right()?.select(a()?, old()?),
        // The floating-point conditions are not kept.
        "movf" | "movt" => Expr::Unknown.select(a()?, old()?),
        "dsll32" => a()? << (b()? + 32),
        "dsrl32" => a()? >> (b()? + 32),
        "dsra32" => a()?.shr_signed(b()? + 32),
        "dror32" => a()?.rotate_left(Expr::from(32) - b()?, 64),
        "dsbh" => swap_in_halfwords(a()?),
        "dshd" => swap_in_halfwords(a()?.swap_bytes(64)),

        // Release 6's.
        "seleqz" => right()?.select(0, a()?),
        "selnez" => right()?.select(a()?, 0),
        "dahi" => a()? + (upper(2)? << 16),
        "dati" => a()? + (upper(2)? << 32),
        "lapc" => parts.target()?,
        "auipc" => here + upper(1)?,
        "aluipc" => (here + upper(1)?) & !0xffff,

        // Octeon's.
        "baddu" => (a()? + b()?).low(8),
        "seq" | "seqi" => left()?.equals(right()?),
        "sne" | "snei" => left()?.differs(right()?),
        "pop" => a()?.count_ones(32),
        "dpop" => a()?.count_ones(64),
        "exts" | "exts32" | "cins" | "cins32" => {
            let (start, length) = field(if mnemonic.ends_with("32") { 32 } else { 0 })?;
            match mnemonic.starts_with("exts") {
                true => (a()? >> i64::from(start)).signed(length),
                false => a()?.low(length) << i64::from(start),
            }
        }
        _ => return None,
    })
}

/// Those for words, which a `d` in front makes for doublewords. Only the low `bits` count.
fn sized(name: &str, bits: u32, operands: &Operands, out: &mut Decoded) -> Option<Expr> {
    let parts = operands.0;
    let (a, b) = (operands.value(1)?, || operands.value(2));
    let count = || Some(b()? & i64::from(bits - 1));
    let field = || {
        let (start, length) = (parts.position(2)?, parts.position(3)?);
        (length > 0 && start + length <= bits).then_some((start, length))
    };
    Some(match name {
        "addu" if parts.mnemonic == "move" => a,
        "addu" | "addiu" => a + b()?,
        "aui" => a + (b()?.signed(16) << 16),
        "subu" => a - b()?,
        "negu" => Expr::from(0) - a,
        "add" | "addi" => trapping(a.clone() + b()?, a, b()?, bits, out),
        "sub" => trapping(a.clone() - b()?, a, !b()?, bits, out),
        "neg" => trapping(Expr::from(0) - a.clone(), 0.into(), !a, bits, out),
        "lsa" => (a << operands.value(3)?) + b()?,
        "sll" | "sllv" => a << count()?,
        "srl" | "srlv" => a.low(bits) >> count()?,
        "sra" | "srav" => a.signed(bits).shr_signed(count()?),
        "ror" | "rorv" => a.rotate_left(Expr::from(0) - b()?, bits),
        "clz" => a.leading_zeros(bits),
        "clo" => (!a).leading_zeros(bits),
        "seb" => a.signed(8),
        "seh" => a.signed(16),
        "wsbh" => swap_in_halfwords(a),
        "bitswap" => a.reverse_bits(bits).swap_bytes(bits),
        "align" => {
            let shift = 8 * parts.number(3).filter(|&bytes| (0..8).contains(&bytes))?;
            (b()? << shift) | (a.low(bits) >> (i64::from(bits) - shift))
        }
        "ext" => {
            let (start, length) = field()?;
            (a >> i64::from(start)).low(length)
        }
        "ins" => {
            let (start, length) = field()?;
            operands.value(0)?.with(mask(length) << start, a << i64::from(start))
        }
        _ => return None,
    })
}

/// The operands that must hold sign-extended words.
fn word_operands(mnemonic: &str) -> &'static [usize] {
    match mnemonic {
        "sll" | "sllv" | "bitswap" | "align" => &[],
        "addu" | "subu" | "add" | "sub" | "lsa" => &[1, 2],
        // The manual names the source too, but GCC counts on only its field being read.
        "ins" => &[0],
        _ => &[1],
    }
}

/// `sum`, which overflows if its sign differs from that of both `a` and `b`.
fn trapping(sum: Expr, a: Expr, b: Expr, bits: u32, out: &mut Decoded) -> Expr {
    let overflows = ((sum.clone() ^ a) & (sum.clone() ^ b)).bit(bits - 1);
    out.push(Op::Require(overflows.equals_zero(), "it traps when it overflows"));
    sum
}

fn swap_in_halfwords(value: Expr) -> Expr {
    let low_bytes = 0x00ff_00ff_00ff_00ff;
    ((value.clone() & low_bytes) << 8) | ((value >> 8) & low_bytes)
}
