//! herd7's two x86 dialects, into the AT&T spelling that objdump prints.

use super::cursor::is_name;
use super::header::Syntax;
use super::registers::Registers;
use super::scope::Memory;
use crate::isa::number;

const INTEL_REGISTERS: [&str; 8] = ["eax", "ebx", "ecx", "edx", "esi", "edi", "ebp", "esp"];
/// What may follow `lock`, without a size.
const LOCKABLE: &str =
    "add adc and btc btr bts cmpxchg cmpxchg8b dec inc neg not or sbb sub xadd xchg xor";

pub fn is_intel_register(name: &str) -> bool {
    INTEL_REGISTERS.iter().any(|own| own.eq_ignore_ascii_case(name))
}

/// For a name that is known to be a register's.
pub fn register_bits(name: &str) -> u32 {
    match name.as_bytes() {
        [b'r', b'0'..=b'9', .., b'd'] | [b'e', ..] => 32,
        [b'r', .., b'w'] => 16,
        [b'r', .., b'b'] | [.., b'l' | b'h'] => 8,
        [b'r' | b'x', ..] => 64,
        _ => 16,
    }
}

enum Operand {
    Register(String),
    Immediate(String),
    Memory(String),
}

/// Spells one thread's instructions.
pub struct Speller<'a> {
    pub syntax: Syntax,
    pub thread: usize,
    pub registers: &'a Registers<'a>,
    pub memory: &'a mut Memory,
}

impl Speller<'_> {
    /// Any instruction that has no label for an operand.
    pub fn instruction(&mut self, text: &str) -> Result<String, String> {
        let (is_locked, rest) = match first_word(text) {
            (prefix, rest) if prefix == "lock" => (true, rest),
            _ => (false, text),
        };
        let (mut mnemonic, operands) = first_word(rest);
        let mut operands = split(operands);
        if self.syntax == Syntax::Intel {
            mnemonic = att_mnemonic(&mnemonic, operands.len())
                .ok_or_else(|| format!("unknown instruction: `{text}`"))?;
            operands.reverse();
        }
        let operands = operands.into_iter().map(|operand| self.operand(operand, &mnemonic));
        let operands: Vec<_> = operands.collect::<Result<_, _>>()?;

        let in_memory = |operand: &&Operand| matches!(operand, Operand::Memory(_));
        if operands.iter().filter(in_memory).count() > 1 {
            return Err(format!("`{text}` has two operands in memory"));
        }
        let is = |name| {
            [Some(&*mnemonic), mnemonic.strip_suffix(['b', 'w', 'l', 'q'])].contains(&Some(name))
        };
        let changes_memory = operands.last().filter(in_memory).is_some()
            || is("xchg") && operands.first().filter(in_memory).is_some();
        if is_locked && !(changes_memory && LOCKABLE.split(' ').any(is)) {
            return Err(format!("`{text}` locks what is not an update of memory"));
        }
        let texts: Vec<_> = operands
            .into_iter()
            .map(|(Operand::Register(text) | Operand::Immediate(text) | Operand::Memory(text))| {
                text
            })
            .collect();
        let prefix = if is_locked { "lock " } else { "" };
        Ok(format!("{prefix}{mnemonic} {}", texts.join(",")).trim_end().to_owned())
    }

    /// In both dialects a bare number is an immediate, and either kind of bracket means memory.
    fn operand(&mut self, text: &str, mnemonic: &str) -> Result<Operand, String> {
        if let Some(register) = self.register(text) {
            let is_stand_in = self.registers.stand_in(self.thread, text).is_some();
            let size = match mnemonic.chars().last().filter(|_| is_stand_in) {
                Some('l') => "d",
                Some('w') => "w",
                Some('b') => "b",
                _ => "",
            };
            return Ok(Operand::Register(format!("%{register}{size}")));
        }
        if number(&text.to_lowercase()).is_some() {
            let digits = text.trim_start_matches(['$', '#']).to_lowercase();
            return Ok(Operand::Immediate(format!("${digits}")));
        }
        if let Some(name) = text.strip_prefix('$').filter(|name| is_name(name)) {
            return Ok(Operand::Immediate(format!("${:#x}", self.memory.address(name)?)));
        }
        let unknown = || format!("`{text}` is not a register, a number, a label or an address");
        let inside = |open, close| text.strip_suffix(close)?.split_once(open);
        let (offset, inner) = inside('(', ')').or(inside('[', ']')).ok_or_else(unknown)?;
        let (offset, inner) = (offset.trim().to_lowercase(), inner.trim());
        if is_name(inner) && offset.is_empty() && self.register(inner).is_none() {
            return Ok(Operand::Memory(format!("{:#x}", self.memory.address(inner)?)));
        }
        // A base, an index and a scale. Nothing lies at an address that is only a number.
        let part = |(position, part): (usize, &str)| match position {
            2 => Some(part.to_owned()),
            _ if part.is_empty() && inner.contains(',') => Some(String::new()),
            _ => self.register(part).map(|name| format!("%{}", whole(name))),
        };
        let parts: Option<Vec<_>> = inner.split(',').map(str::trim).enumerate().map(part).collect();
        Ok(Operand::Memory(format!("{offset}({})", parts.ok_or_else(unknown)?.join(","))))
    }

    /// Without its `%`, which herd7 lets a test leave out.
    fn register(&self, text: &str) -> Option<String> {
        let name = text.strip_prefix('%').unwrap_or(text);
        let real = || self.registers.is_real(name).then(|| name.to_lowercase());
        self.registers.stand_in(self.thread, text).map(str::to_owned).or_else(real)
    }
}

/// The 64-bit register that holds a 32-bit one: addresses are small, and objdump names those.
fn whole(name: String) -> String {
    name.strip_prefix('e').map_or(name.clone(), |rest| format!("r{rest}"))
}

/// In lower case, and what follows it.
fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_at(text.find([' ', '[', '(', '$', '%']).unwrap_or(text.len()));
    (word.to_lowercase(), rest.trim())
}

/// At the commas that are outside brackets.
fn split(operands: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c == ',' && depth == 0
    };
    if operands.is_empty() {
        Vec::new()
    } else {
        operands.split(separates).map(str::trim).collect()
    }
}

/// herd7 also reads `MOVB`, `MOVW`, `MOVQ`, `CMOVC` and `SETNB`, but gives them a meaning that is
/// not the machine's: it ignores the size, and sets no carry. So those have no verdict to match.
fn att_mnemonic(intel: &str, operands: usize) -> Option<String> {
    match (intel, operands) {
        ("mfence" | "lfence" | "sfence" | "nop" | "pause", 0) | ("movl", 2) => {
            Some(intel.to_owned())
        }
        ("inc" | "dec" | "neg" | "not", 1)
        | ("mov" | "add" | "sub" | "and" | "or" | "xor" | "cmp" | "test", 2)
        | ("xchg" | "xadd" | "cmpxchg", 2) => Some(format!("{intel}l")),
        _ => None,
    }
}
