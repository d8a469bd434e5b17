//! A `.litmus` file: a title, metadata, `{ initial state }`, columns of code, and a condition.

use std::collections::BTreeMap;

use super::Test;
use super::condition::{Condition, Parser, Term};
use super::dialect::{DIALECTS, Dialect};
use crate::SyntaxError;
use crate::decode::number;
use crate::explore::{Counters, Location, MAX_THREADS, Program, SHARED_START, Step};
use crate::listing::{Function, Instruction, Listing, TARGET, Target};
use crate::ops::Reg;
use crate::text::{did_you_mean, without_bom};

/// As herd7's default `-unroll`.
const RETRIES: u32 = 2;
const MAX_LOCATIONS: usize = 64;
const AFTER_CODE: [&str; 7] = ["locations", "filter", "exists", "~", "not ", "forall", "final"];

/// The parts of the file. All `&str`s point into `text`, which gives their line numbers.
struct Reader<'a> {
    text: &'a str,
    dialect: &'static Dialect,
    memory: Vec<Location>,
    threads: Vec<Thread<'a>>,
}

#[derive(Default)]
struct Thread<'a> {
    cells: Vec<&'a str>,
    /// The real registers that stand in for names such as `%x0`.
    symbolic: BTreeMap<String, String>,
    initial: Vec<(Reg, u64)>,
    observed: Vec<Reg>,
}

fn line_of(text: &str, part: &str) -> usize {
    let offset = part.as_ptr().addr().saturating_sub(text.as_ptr().addr()) + part.len()
        - part.trim_start().len();
    1 + text.bytes().take(offset.min(text.trim_end().len())).filter(|&byte| byte == b'\n').count()
}

fn error(text: &str, part: &str, message: impl Into<String>) -> SyntaxError {
    SyntaxError { line: line_of(text, part), message: message.into() }
}

/// Blanks out comments, quoted titles and `<< >>` blocks, keeping the line breaks.
fn without_comments(text: &str) -> Result<String, SyntaxError> {
    let (mut kept, mut rest) = (String::new(), text);
    let mut open: Vec<(&str, &str)> = Vec::new();
    while let Some(c) = rest.chars().next() {
        let closer = open.last().map(|(closer, _)| *closer);
        let opened =
            [("(*", "*)"), ("\"", "\""), ("<<", ">>")].into_iter().find(|(opener, own)| {
                rest.starts_with(opener)
                    && closer.is_none_or(|closer| closer == "*)" && *own == closer)
            });
        let length = if let Some(closer) = closer.filter(|closer| rest.starts_with(closer)) {
            open.pop();
            closer.len()
        } else if let Some((opener, closer)) = opened {
            open.push((closer, rest));
            opener.len()
        } else {
            kept.push(if open.is_empty() || c == '\n' { c } else { ' ' });
            c.len_utf8()
        };
        rest = &rest[length..];
    }
    open.first().map_or(Ok(kept), |(closer, start)| {
        Err(error(text, start, format!("this is never closed with `{closer}`")))
    })
}

pub fn test(text: &str) -> Result<Test, SyntaxError> {
    let text = &without_comments(without_bom(text))?;
    let (title, rest) = text.trim_start().split_once('\n').unwrap_or((text, &text[text.len()..]));
    let mut words = title.split_whitespace();
    let (Some(architecture), Some(name)) = (words.next(), words.next()) else {
        return Err(error(
            text,
            title,
            "expected an architecture and a name, such as `AArch64 MP`",
        ));
    };
    let dialect =
        DIALECTS.iter().find(|dialect| dialect.name == architecture).ok_or_else(|| {
            let names = DIALECTS.each_ref().map(|dialect| dialect.name);
            let message = format!(
                "`{architecture}` is none of {}{}",
                names.join(", "),
                did_you_mean(architecture, names)
            );
            error(text, title, message)
        })?;
    // A metadata line may hold a brace too, but only after its `=`.
    let opens = rest.split_inclusive('\n').find_map(|line| {
        let brace = line.find('{').filter(|&brace| !line[..brace].contains('='))?;
        Some(&text[line.as_ptr().addr() - text.as_ptr().addr() + brace + 1..])
    });
    let opens = opens
        .ok_or_else(|| error(text, &text[text.len()..], "expected `{` and the initial state"))?;
    let (initial, rest) =
        opens.split_once('}').ok_or_else(|| error(text, opens, "the initial state has no `}`"))?;

    let mut reader = Reader { text, dialect, memory: Vec::new(), threads: Vec::new() };
    let ending = reader.columns(rest.trim_start().trim_start_matches(';'))?;
    for entry in initial.split(';').filter(|entry| !entry.trim().is_empty()) {
        reader.initialise(entry).map_err(|message| error(text, entry, message))?;
    }
    let (filter, condition) = reader.conditions(ending)?;
    let (mut listing, mut lines, mut threads) = (Listing::default(), Vec::new(), Vec::new());
    for thread in 0..reader.threads.len() {
        threads.push(vec![reader.assemble(thread, &mut listing, &mut lines)?]);
    }
    // Each location has one size of access, so its byte order does not show.
    let program = Program {
        memory: reader.memory,
        is_big_endian: false,
        threads,
        retries: RETRIES,
        counters: Counters::Kept,
    };
    Ok(Test { name: name.to_owned(), dialect, listing, lines, program, filter, condition })
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
}

impl<'a> Reader<'a> {
    /// Splits the code into threads, and returns what follows it.
    fn columns(&mut self, mut rest: &'a str) -> Result<&'a str, SyntaxError> {
        loop {
            rest = rest.trim_start();
            let first_word = rest.split([' ', '|', ';', '\n']).next().unwrap_or_default();
            let has_ended = rest.is_empty()
                || !first_word.ends_with(':')
                    && AFTER_CODE.iter().any(|word| rest.starts_with(word));
            if has_ended && !self.threads.is_empty() {
                return Ok(rest);
            }
            let (row, after) = rest
                .split_once(';')
                .ok_or_else(|| error(self.text, rest, "expected a row of code that ends in `;`"))?;
            let cells: Vec<_> = row.split('|').map(str::trim).collect();
            if self.threads.is_empty() {
                if cells.len() > MAX_THREADS
                    || cells.iter().enumerate().any(|(n, cell)| *cell != format!("P{n}"))
                {
                    return Err(error(
                        self.text,
                        row,
                        format!("expected `P0 | P1 ;`, for up to {MAX_THREADS} threads"),
                    ));
                }
                self.threads.resize_with(cells.len(), Thread::default);
            } else if cells.len() != self.threads.len() {
                return Err(error(
                    self.text,
                    row,
                    format!("expected {} columns, found {}", self.threads.len(), cells.len()),
                ));
            } else {
                self.threads
                    .iter_mut()
                    .zip(cells)
                    .for_each(|(thread, cell)| thread.cells.push(cell));
            }
            rest = after;
        }
    }

    fn location(&mut self, name: &str) -> Result<usize, String> {
        let name = name.trim_start_matches(['&', '[']).trim_end_matches(']');
        if let Some(index) = self.memory.iter().position(|location| location.name == name) {
            return Ok(index);
        }
        if !is_name(name) {
            return Err(format!("`{name}` is not a plain location or a number"));
        }
        if self.memory.len() == MAX_LOCATIONS {
            return Err(format!("there are more than {MAX_LOCATIONS} locations"));
        }
        let address = SHARED_START + 0x100 * self.memory.len() as u64;
        self.memory.push(Location { name: name.to_owned(), address, bytes: 8, initial: 0 });
        Ok(self.memory.len() - 1)
    }

    /// A number, or a location's address.
    fn value(&mut self, text: &str) -> Result<u64, String> {
        match number(text) {
            Some(number) => Ok(number as u64),
            None => self.location(text).map(|index| self.memory[index].address),
        }
    }

    /// `1:X2` or `P1:X2`.
    fn register(&mut self, text: &str) -> Result<Option<(usize, Reg)>, String> {
        let Some((thread, name)) = text.split_once(':') else { return Ok(None) };
        let number =
            thread.trim_start_matches('P').parse().ok().filter(|&n: &usize| n < self.threads.len());
        let thread = number.ok_or_else(|| format!("there is no thread `{thread}`"))?;
        Ok(Some((thread, self.register_of(thread, name)?)))
    }

    fn register_of(&mut self, thread: usize, name: &str) -> Result<Reg, String> {
        let real = self.real_name(thread, name.to_lowercase())?;
        (self.dialect.instruction_set.architecture().register)(&real)
            .ok_or_else(|| format!("`{name}` is not a register"))
    }

    /// Gives a symbolic register one that its thread does not use.
    fn real_name(&mut self, thread: usize, name: String) -> Result<String, String> {
        let register = self.dialect.instruction_set.architecture().register;
        if !name.starts_with('%') || self.dialect.names_locations {
            return Ok(name);
        }
        let Thread { cells, symbolic, .. } = &mut self.threads[thread];
        if !symbolic.contains_key(&name) {
            let code = cells.join(" ").to_lowercase();
            let words = code
                .split(|c: char| !c.is_alphanumeric() && c != '%')
                .chain(symbolic.values().map(String::as_str));
            let used: Vec<_> = words.filter_map(register).collect();
            let free = self
                .dialect
                .registers()
                .rev()
                .find(|candidate| register(candidate).is_some_and(|r| !used.contains(&r)));
            symbolic.insert(
                name.clone(),
                free.ok_or_else(|| format!("no register is left for `{name}`"))?,
            );
        }
        Ok(symbolic[&name].clone())
    }

    /// `0:X1=x`, `%x0=x`, `x=1`, `int *p=&x` or `uint64_t 1:rax`.
    fn initialise(&mut self, entry: &str) -> Result<(), String> {
        let (declared, value) = entry.split_once('=').unwrap_or((entry, "0"));
        let name = declared
            .split(|c: char| c.is_whitespace() || c == '*')
            .rfind(|word| !word.is_empty())
            .unwrap_or_default();
        let value = self.value(value.trim())?;
        if let Some((thread, register)) = self.register(name)? {
            self.threads[thread].initial.push((register, value));
        } else if name.starts_with('%') {
            for thread in 0..self.threads.len() {
                if self.threads[thread].cells.iter().any(|cell| cell.contains(name)) {
                    let register = self.register_of(thread, name)?;
                    self.threads[thread].initial.push((register, value));
                }
            }
        } else {
            // A negative `int` fills only the half of the word that 32-bit accesses use.
            let is_long = declared.contains("64") || declared.contains("long");
            let location = self.location(name)?;
            self.memory[location].initial = if !is_long && i32::try_from(value as i64).is_ok() {
                value & 0xffff_ffff
            } else {
                value
            };
        }
        Ok(())
    }

    fn term(&mut self, word: &str, is_left: bool) -> Result<Term, String> {
        if let Some((thread, register)) = self.register(word)? {
            let observed = &mut self.threads[thread].observed;
            if !observed.contains(&register) {
                observed.push(register);
            }
            Ok(Term::Register(
                thread,
                observed.iter().take_while(|&&other| other != register).count(),
            ))
        } else if is_left || word.starts_with('[') {
            self.location(word).map(Term::Memory)
        } else {
            self.value(word).map(Term::Constant)
        }
    }

    /// The filter and the final condition. Either is true if absent.
    fn conditions(&mut self, mut rest: &'a str) -> Result<(Condition, Condition), SyntaxError> {
        let text = self.text;
        if let Some(list) = rest.strip_prefix("locations") {
            // It only chooses what herd7 prints.
            let inside = list
                .trim_start()
                .strip_prefix('[')
                .ok_or_else(|| error(text, list, "expected `[`"))?;
            let mut depth = 1;
            let closes = |c| {
                depth += i32::from(c == '[') - i32::from(c == ']');
                depth == 0
            };
            rest = inside
                .split_once(closes)
                .ok_or_else(|| error(text, list, "`locations` has no `]`"))?
                .1;
        }
        let mut parser = Parser { rest, term: |word: &str, is_left| self.term(word, is_left) };
        let mut read = || {
            let filter =
                if parser.eat("filter") { parser.proposition(0)? } else { Condition::TRUE };
            parser.eat(";");
            let is_negated = parser.eat("~") || parser.eat("not");
            let is_quantified = parser.eat("exists")
                || !is_negated && (parser.eat("forall") || parser.eat("final"));
            let condition = if is_quantified { parser.proposition(0)? } else { Condition::TRUE };
            parser.eat(";");
            // `with` lists what other tools are expected to find.
            if parser.rest.trim().is_empty() && (is_quantified || !is_negated)
                || is_quantified && parser.eat("with")
            {
                Ok((filter, condition))
            } else {
                Err(parser.expected(if is_quantified {
                    "the end of the test"
                } else {
                    "`exists`, `~exists` or `forall`"
                }))
            }
        };
        read().map_err(|message| error(text, parser.rest, message))
    }

    fn assemble(
        &mut self,
        thread: usize,
        listing: &mut Listing,
        lines: &mut Vec<usize>,
    ) -> Result<Step, SyntaxError> {
        let (start, mut labels, mut code) =
            (listing.instructions.len(), BTreeMap::new(), Vec::new());
        for mut cell in self.threads[thread].cells.clone() {
            if let Some((label, rest)) =
                cell.split_once(':').filter(|(label, _)| is_name(label.trim()))
            {
                if labels.insert(label.trim(), start + code.len()).is_some() {
                    return Err(error(self.text, cell, format!("the label `{label}` comes twice")));
                }
                cell = rest.trim();
            }
            code.extend((!cell.is_empty()).then_some(cell));
        }
        if code.len() > 1000 {
            return Err(error(self.text, code[1000], "a thread has more than 1000 instructions"));
        }
        for cell in code {
            let instruction = self
                .instruction(thread, cell, &labels)
                .map_err(|message| error(self.text, cell, message))?;
            listing.instructions.push(instruction);
            lines.push(line_of(self.text, cell));
        }
        let end = listing.instructions.len();
        listing.instructions.push(Instruction {
            text: "nop".to_owned(),
            is_last: true,
            ..Instruction::default()
        });
        lines.push(lines.last().copied().unwrap_or(1));
        listing.functions.push(Function { name: format!("P{thread}"), body: start..end + 1 });
        let Thread { initial, observed, .. } = std::mem::take(&mut self.threads[thread]);
        Ok(Step::Run { start, end, registers: initial, observed })
    }

    /// In objdump's spelling: lower case, with addresses for names.
    fn instruction(
        &mut self,
        thread: usize,
        cell: &str,
        labels: &BTreeMap<&str, usize>,
    ) -> Result<Instruction, String> {
        let is_part = |c: char| c.is_alphanumeric() || "_.%".contains(c);
        let (mut instruction, cell) =
            (Instruction::default(), cell.split_whitespace().collect::<Vec<_>>().join(" "));
        for piece in cell.split_inclusive(|c| !is_part(c)) {
            let (word, separator) = piece.split_at(piece.trim_end_matches(|c| !is_part(c)).len());
            let text = &mut instruction.text;
            if let Some(&target) =
                labels.get(word).filter(|_| !text.is_empty() && separator.is_empty())
            {
                instruction.target = Some(Target::Code(target));
                *text += TARGET;
            } else if self.dialect.names_locations && is_name(word) && text.ends_with(['(', '$']) {
                *text += &format!("{:#x}", self.value(word)?);
            } else {
                *text += &self.real_name(thread, word.to_lowercase())?;
            }
            *text += separator;
        }
        Ok(instruction)
    }
}
