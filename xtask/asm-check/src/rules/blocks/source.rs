//! Each block as a function for GNU as, twice over with different registers. A register that both
//! copies use in one place is named by the template, or by the instruction itself.

use regex_lite::{Captures, Regex};

use super::Unjudged;
use super::mir::{Block, Place};
use crate::InstructionSet;
use crate::isa::{InlineAsm, Reg};

pub const COPIES: [usize; 2] = [0, 1];

pub fn symbol(block: usize, copy: usize) -> String {
    format!("block_{block}_{copy}")
}

/// The registers of each operand.
pub fn registers(block: &Block, rules: &InlineAsm, copy: usize) -> Result<Vec<Vec<Reg>>, Unjudged> {
    let fixed = |place: &Place| match place {
        Place::Register(name) => (rules.named)(name),
        _ => Vec::new(),
    };
    let taken = Vec::from_iter(block.operands.iter().flat_map(|operand| fixed(&operand.place)));
    let pool = rules.pool.iter().map(|&number| Reg(number)).filter(|it| !taken.contains(it));
    let mut free = pool.clone().cycle().skip(copy).take(pool.count());
    let too_many = || unsupported(block, "so many operands");
    let choose = |place: &Place| match place {
        Place::Class(_) => Ok(vec![free.next().ok_or_else(too_many)?]),
        _ => Ok(fixed(place)),
    };
    block.operands.iter().map(|operand| &operand.place).map(choose).collect()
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
        for copy in COPIES {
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
    copy: usize,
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
