//! Finds the `asm!` blocks in what `rustc --emit=mir` prints. There, macros are expanded, `cfg` is
//! decided, and every function is present whether or not it is used.

use regex_lite::Regex;

use super::Unjudged;

/// One use of `asm!`.
#[derive(Clone, Debug)]
pub struct Block {
    pub(super) function: String,
    /// With its operands numbered.
    pub(super) template: String,
    pub(super) operands: Vec<Operand>,
    options: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    pub place: Place,
    pub is_output: bool,
    /// Whether it is written only once every input has been read.
    pub is_late: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Any register of this class.
    Class(String),
    Register(String),
    /// A constant, a symbol or a label.
    Other,
}

impl Block {
    pub(super) fn has(&self, option: &str) -> bool {
        self.options.iter().any(|own| own == option)
    }

    /// An input and an output may name one register.
    pub(super) fn may_change(&self, operand: usize) -> bool {
        let own = &self.operands[operand];
        let is_twin =
            |it: &Operand| matches!(it.place, Place::Register(_)) && it.place == own.place;
        own.is_output || self.operands.iter().any(|it| it.is_output && is_twin(it))
    }

    /// Whether the compiler may give a late `output` the register of `input`.
    pub(super) fn may_share(&self, output: usize, input: usize) -> bool {
        let [output, input] = [output, input].map(|index| &self.operands[index]);
        let is_chosen = |it: &Operand| matches!(it.place, Place::Class(_));
        !input.is_output && (is_chosen(output) || is_chosen(input))
    }
}

/// In the order of the text, less the copies that inlining has made.
pub fn blocks_in(mir: &str) -> Result<Vec<Block>, Unjudged> {
    let pattern = |text: &str| Regex::new(text).expect("it is fixed");
    let starts = r"in|out|lateout|inout|inlateout|const|sym_fn|sym_static|label";
    let whole = pattern(&format!(
        r#"(?s)\A(.*?)"((?:, (?:{starts})[( ][^\n]*)?), options\(([A-Z_ |]*)\)\)"#
    ));
    let operand = pattern(&format!(r#", ({starts})(?:\(("?)([^")]+)"?\))? "#));
    let mut blocks = Vec::<Block>::new();
    for item in mir.split("\nfn ").skip(1) {
        let function = item.split('(').next().unwrap_or_default();
        for text in item.split("\n        asm!(\"").skip(1) {
            let parts =
                whole.captures(text).ok_or_else(|| Unjudged::Unread(function.to_owned()))?;
            let operands = operand.captures_iter(&parts[2]).map(|it| Operand {
                place: match it.get(3).map(|name| name.as_str().to_owned()) {
                    Some(class) if it[2].is_empty() => Place::Class(class),
                    Some(register) => Place::Register(register),
                    None => Place::Other,
                },
                is_output: it[1].ends_with("out"),
                is_late: it[1].contains("late"),
            });
            let block = Block {
                function: function.to_owned(),
                template: parts[1].to_owned(),
                operands: operands.collect(),
                options: parts[3].split('|').map(|option| option.trim().to_owned()).collect(),
            };
            let is_same = |it: &Block| {
                (&it.template, &it.operands, &it.options)
                    == (&block.template, &block.operands, &block.options)
            };
            blocks.extend((!blocks.iter().any(is_same)).then_some(block));
        }
    }
    Ok(blocks)
}
