//! The code: a row of threads' names, then rows with one cell for each thread.

use std::collections::BTreeMap;

use super::cursor::{Cursor, error, is_name};
use crate::SyntaxError;
use crate::memory_model::MAX_THREADS;

const MAX_INSTRUCTIONS: usize = 1000;
const AFTER_CODE: [&str; 8] =
    ["locations", "filter", "exists", "not", "forall", "final", "observed", "Observed"];

#[derive(Default)]
pub struct Thread {
    pub code: Vec<Cell>,
    /// Where in `code` each leads. That may be its end.
    pub labels: BTreeMap<String, usize>,
}

pub struct Cell {
    pub line: usize,
    /// With single spaces.
    pub text: String,
}

/// Reads up to the final condition.
pub fn read(cursor: &mut Cursor) -> Result<Vec<Thread>, SyntaxError> {
    cursor.eat(";")?;
    let (line, names) = (cursor.line(), row(cursor)?);
    let is_in_order = names.iter().enumerate().all(|(n, cell)| cell.text == format!("P{n}"));
    if names.len() > MAX_THREADS || !is_in_order {
        return Err(error(line, format!("expected `P0 | P1 ;`, for up to {MAX_THREADS} threads")));
    }
    let mut threads: Vec<_> = names.iter().map(|_| Thread::default()).collect();
    while !has_ended(*cursor)? {
        let (line, cells) = (cursor.line(), row(cursor)?);
        if cells.len() != threads.len() {
            let message = format!("expected {} columns, found {}", threads.len(), cells.len());
            return Err(error(line, message));
        }
        threads.iter_mut().zip(cells).try_for_each(|(thread, cell)| thread.add(cell))?;
    }
    Ok(threads)
}

fn has_ended(mut cursor: Cursor) -> Result<bool, SyntaxError> {
    Ok(cursor.is_at_end()
        || cursor.is_at("~")
        || cursor.is_at("<<")
        || AFTER_CODE.contains(&cursor.word()?) && !cursor.is_at(":"))
}

fn row(cursor: &mut Cursor) -> Result<Vec<Cell>, SyntaxError> {
    let (start, mut cells) = (*cursor, Vec::new());
    loop {
        let (line, mut words) = (cursor.line(), Vec::new());
        while !cursor.is_at("|") && !cursor.is_at(";") {
            if cursor.is_at_end() {
                return Err(start.expected("`exists`, or a row of code that ends in `;`"));
            }
            let word = cursor.take_until(|c| c.is_whitespace() || "|;".contains(c))?;
            words.push(word);
            // x86's prefix may have a semicolon of its own, which does not end the row.
            if word.rsplit(':').next().is_some_and(|word| word.eq_ignore_ascii_case("lock")) {
                let is_operand = words.len() > 1 && !words[words.len() - 2].ends_with(':');
                if !is_operand {
                    cursor.eat(";")?;
                }
            }
        }
        cells.push(Cell { line, text: words.join(" ") });
        if !cursor.eat("|")? {
            cursor.expect(";")?;
            return Ok(cells);
        }
    }
}

impl Thread {
    fn add(&mut self, Cell { line, text }: Cell) -> Result<(), SyntaxError> {
        let mut rest = text.as_str();
        while let Some((label, after)) = rest.split_once(':')
            && is_name(label.trim())
        {
            if self.labels.insert(label.trim().to_owned(), self.code.len()).is_some() {
                return Err(error(line, format!("the label `{label}` comes twice")));
            }
            rest = after.trim();
        }
        self.code.extend((!rest.is_empty()).then(|| Cell { line, text: rest.to_owned() }));
        if self.code.len() > MAX_INSTRUCTIONS {
            let message = format!("a thread has more than {MAX_INSTRUCTIONS} instructions");
            return Err(error(line, message));
        }
        Ok(())
    }

    /// The place that an instruction's last operand labels, and the text before that operand.
    pub fn target<'a>(&self, cell: &'a Cell) -> Option<(&'a str, usize)> {
        let (before, label) = cell.text.split_at(cell.text.rfind([' ', ','])? + 1);
        Some((before, *self.labels.get(label)?))
    }

    /// How many instructions jump back.
    pub fn loops(&self) -> usize {
        let jumps_back =
            |(own, cell): &(usize, &Cell)| self.target(cell).is_some_and(|(_, to)| to <= *own);
        self.code.iter().enumerate().filter(jumps_back).count()
    }
}
