//! objdump's lines, grouped by object file and not yet tied to each other.

use super::{TARGET, spelling};
use crate::SyntaxError;
use crate::text::without_bom;

#[derive(Default)]
pub struct Object<'a> {
    pub symbols: Vec<Symbol<'a>>,
    pub lines: Vec<Line<'a>>,
}

pub struct Symbol<'a> {
    pub name: &'a str,
    pub section: &'a str,
    pub address: u64,
    pub is_global: bool,
    pub is_weak: bool,
    /// From the dynamic symbol table. One that is not the default is in brackets.
    pub version: Option<&'a str>,
}

impl<'a> Symbol<'a> {
    pub fn name_and_version(&self) -> (&'a str, Option<&'a str>) {
        match self.name.split_once('@') {
            Some((name, version)) => (name, Some(version.trim_start_matches('@'))),
            None => (self.name, self.version.map(|version| version.trim_matches(['(', ')']))),
        }
    }

    pub fn has_old_version(&self) -> bool {
        self.version.is_some_and(|version| version.starts_with('('))
            || self.name.contains('@') && !self.name.contains("@@")
    }
}

pub struct Line<'a> {
    pub section: &'a str,
    /// The symbol that objdump printed above it.
    pub heading: Option<&'a str>,
    pub address: u64,
    pub text: String,
    /// The address that objdump worked out, and the name that it gave it.
    pub printed: Option<(u64, &'a str)>,
    pub relocation: Option<Relocation<'a>>,
    /// The address of the constant that an ARM instruction loads from among the code.
    pub literal_address: Option<u64>,
    /// Its value, if it is such a constant.
    pub word: Option<u64>,
}

pub struct Relocation<'a> {
    pub address: u64,
    pub kind: &'a str,
    pub symbol: &'a str,
    pub addend: i64,
}

enum Part<'a> {
    Preamble,
    Symbols,
    Code { section: &'a str, format: &'a str },
}

pub fn objects(text: &str) -> Result<Vec<Object<'_>>, SyntaxError> {
    let mut objects = Vec::<Object>::new();
    let (mut part, mut format, mut heading) = (Part::Preamble, "", None);
    for (number, line) in (1..).zip(without_bom(text).lines()) {
        let error = |what: &str| {
            let start: String = line.trim().chars().take(80).collect();
            SyntaxError { line: number, message: format!("expected {what}, found {start:?}") }
        };
        if line.trim().is_empty() || line.starts_with("In archive ") || line == "no symbols" {
            continue;
        }
        if let Some((_, name)) = line.rsplit_once(":     file format ") {
            objects.push(Object::default());
            (part, format) = (Part::Preamble, name);
            continue;
        }
        let object = objects.last_mut().ok_or_else(|| error("objdump's `file format` line"))?;
        if line.ends_with("SYMBOL TABLE:") {
            part = Part::Symbols;
        } else if let Some(section) = line.strip_prefix("Disassembly of section ") {
            part = Part::Code { section: section.trim_end_matches(':'), format };
        } else if let Part::Symbols = part {
            // SPARC also lists registers here.
            if !line.starts_with("REG_") {
                object.symbols.push(symbol(line).ok_or_else(|| error("a symbol"))?);
            }
        } else if let Part::Code { section, format } = part {
            if let Some((_, name)) = line.strip_suffix(">:").and_then(address_and_name) {
                heading = Some(name);
            } else if relocation(line).is_none() {
                // A relocation on a line of its own only refines the one before.
                let parsed =
                    instruction(line, section, format).ok_or_else(|| error("an instruction"))?;
                object.lines.push(Line { heading: heading.take(), ..parsed });
            }
        } else {
            return Err(error("a symbol table or a section"));
        }
    }
    Ok(objects)
}

fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
}

/// `00000010 g     F .text<TAB>00000004 .hidden name`
fn symbol(line: &str) -> Option<Symbol<'_>> {
    let (place, rest) = line.split_once('\t')?;
    let (address, flags_and_section) = place.split_once(' ')?;
    let (flags, section) = flags_and_section.split_at_checked(8)?;
    let mut words = rest.split_whitespace().skip(1);
    let (first, last) = (words.next().unwrap_or_default(), words.last());
    Some(Symbol {
        name: last.unwrap_or(first),
        section,
        address: hex(address)?,
        is_global: !flags.starts_with('l'),
        is_weak: flags.contains('w'),
        version: last.and(Some(first)).filter(|_| flags.contains('D')),
    })
}

/// `1c <name`
fn address_and_name(text: &str) -> Option<(u64, &str)> {
    let (address, name) = text.split_once(" <")?;
    Some((hex(address)?, name))
}

/// `1c: R_PPC_REL24<TAB>name+0x4`
fn relocation(text: &str) -> Option<Relocation<'_>> {
    let (address, rest) = text.split_once(": R_")?;
    let (kind, value) = rest.split_once('\t').unwrap_or((rest, ""));
    let split = |sign, factor: i64| {
        let (symbol, addend) = value.rsplit_once(sign)?;
        Some((symbol, (hex(addend)? as i64).wrapping_mul(factor)))
    };
    let (symbol, addend) = split("+0x", 1).or_else(|| split("-0x", -1)).unwrap_or((value, 0));
    Some(Relocation { address: hex(address)?, kind: kind.trim(), symbol, addend })
}

/// `  1c:<TAB>bne 40 <f+0x40>`, then perhaps a comment, then perhaps a relocation.
fn instruction<'a>(line: &'a str, section: &'a str, format: &str) -> Option<Line<'a>> {
    let (address, rest) = line.split_once(":\t")?;
    let relocation_start = rest.find(": R_").and_then(|at| rest[..at].rfind('\t'));
    let (rest, relocated) = rest.split_at(relocation_start.unwrap_or(rest.len()));
    let comment_start =
        ["//", "\t@ ", "\t; ", "\t! ", "# "].iter().filter_map(|mark| rest.find(mark)).min();
    let (code, comment) = rest.split_at(comment_start.unwrap_or(rest.len()));

    let mut text = code.to_owned();
    let mut printed = None;
    if let Some((before, target)) = trailing_address(code) {
        (text, printed) = (format!("{before}{TARGET}"), Some(target));
    } else if text.starts_with("jalr") || text.starts_with("jr") {
        // RISC-V's far calls give their target in a comment.
        printed = trailing_address(comment).map(|(_, target)| target);
    }
    let loads_literal =
        ["ldr\t", "ldr.w\t"].iter().any(|word| code.starts_with(word)) && code.contains("[pc");
    let literal_address = trailing_address(comment.trim_end().trim_end_matches(')'))
        .filter(|_| loads_literal)
        .map(|(_, (address, _))| address);
    // With no symbol to mark it as data, objdump tries it as an instruction.
    let word = code.strip_prefix(".word").or(comment.strip_prefix("\t@ <UNDEFINED> instruction:"));
    let text = spelling::canonical(text.split_whitespace().collect::<Vec<_>>().join(" "), format);
    Some(Line {
        section,
        heading: None,
        address: hex(address)?,
        text,
        printed,
        relocation: relocation(relocated),
        literal_address,
        word: word.filter(|_| relocated.is_empty()).and_then(hex),
    })
}

/// Splits `bne 40 <f+0x40>` after `bne `.
fn trailing_address(text: &str) -> Option<(&str, (u64, &str))> {
    let text = text.trim_end().strip_suffix('>')?;
    let digits = text[..text.find(" <")?].trim_end_matches(|c: char| c.is_ascii_hexdigit()).len();
    Some((&text[..digits], address_and_name(&text[digits..])?))
}
