//! Each block as a function for GNU as, twice over with different registers. A register that both
//! copies use in one place is named by the template, or by the instruction itself.

use regex_lite::{Captures, Regex};

use super::Unjudged;
use super::mir::{Block, Place};
use crate::InstructionSet;
use crate::isa::{InlineAsm, Reg};

/// How a copy's operands get their registers.
#[derive(Clone, Copy)]
pub enum Choice {
    /// In turn, from this place in the pool.
    From(usize),
    /// The same from the start, but this operand gets the one that may stand for 0.
    ZeroFor(usize),
}

pub const COPIES: [Choice; 2] = [Choice::From(0), Choice::From(1)];

pub fn symbol(block: usize, choice: Choice) -> String {
    match choice {
        Choice::From(start) => format!("block_{block}_from_{start}"),
        Choice::ZeroFor(operand) => format!("block_{block}_zero_{operand}"),
    }
}

/// The operands that the compiler may give a register which can stand for 0.
pub fn may_be_zero(block: &Block, rules: &InlineAsm) -> Vec<usize> {
    let is_any =
        |&index: &usize| matches!(&block.operands[index].place, Place::Class(it) if it == "reg");
    (0..block.operands.len()).filter(is_any).filter(|_| rules.zero_as_base.is_some()).collect()
}

/// The registers of each operand.
pub fn registers(
    block: &Block,
    rules: &InlineAsm,
    copy: Choice,
) -> Result<Vec<Vec<Reg>>, Unjudged> {
    let fixed = |place: &Place| match place {
        Place::Register(name) => (rules.named)(name),
        _ => Vec::new(),
    };
    let taken = Vec::from_iter(block.operands.iter().flat_map(|operand| fixed(&operand.place)));
    let pool = rules.pool.iter().map(|&number| Reg(number)).filter(|it| !taken.contains(it));
    let start = if let Choice::From(start) = copy { start } else { 0 };
    let mut free = pool.clone().cycle().skip(start).take(pool.count());
    let too_many = || unsupported(block, "so many operands");
    let choose = |place: &Place| match place {
        Place::Class(_) => Ok(vec![free.next().ok_or_else(too_many)?]),
        _ => Ok(fixed(place)),
    };
    let places = block.operands.iter().map(|operand| &operand.place);
    let mut all: Vec<_> = places.map(choose).collect::<Result<_, Unjudged>>()?;
    if let Choice::ZeroFor(operand) = copy {
        all[operand] = Vec::from_iter(rules.zero_as_base);
    }
    Ok(all)
}

/// A file that holds them all.
pub fn assembly_of(blocks: &[Block], instruction_set: InstructionSet) -> Result<String, Unjudged> {
    let rules = &instruction_set.architecture().inline_asm;
    let placeholder = Regex::new(r"\{\{|\}\}|\{(\d+)(?::(\w))?\}|//.*").expect("it is fixed");
    let mut file = format!(".text\n{}\n", rules.prelude);
    for (index, block) in blocks.iter().enumerate() {
        if block.has("ATT_SYNTAX") {
            return Err(unsupported(block, "`att_syntax`"));
        }
        let zeros = may_be_zero(block, rules).into_iter().map(Choice::ZeroFor);
        for copy in COPIES.into_iter().chain(zeros) {
            let (name, body) = (symbol(index, copy), filled(block, rules, copy, &placeholder)?);
            // The `nop` is where a jump to the block's end lands.
            file += &format!(
                ".globl {name}\n.type {name}, STT_FUNC\n{name}:\n{body}\nnop\n.size {name}, .-{name}\n"
            );
        }
    }
    Ok(file)
}

fn filled(
    block: &Block,
    rules: &InlineAsm,
    copy: Choice,
    placeholder: &Regex,
) -> Result<String, Unjudged> {
    let (registers, mut unknown) = (registers(block, rules, copy)?, None);
    let spell = |index: usize, modifier| match &block.operands.get(index)?.place {
        Place::Class(class) => (rules.spell)(registers[index][0].0, class, modifier),
        _ => None,
    };
    let text = placeholder.replace_all(&block.template, |found: &Captures| {
        let Some(index) = found.get(1).and_then(|index| index.as_str().parse().ok()) else {
            // Half of a doubled brace, and nothing of a comment.
            return found[0][..1].replace('/', "");
        };
        let modifier = found.get(2).and_then(|letter| letter.as_str().chars().next());
        spell(index, modifier).unwrap_or_else(|| unknown.insert(found[0].to_owned()).clone())
    });
    match unknown {
        Some(it) => {
            Err(unsupported(block, &format!("an operand that is no general register, {it}")))
        }
        None => Ok(text.into_owned()),
    }
}

fn unsupported(block: &Block, what: &str) -> Unjudged {
    Unjudged::Unsupported(block.function.clone(), what.to_owned())
}
