//! A place in a test's text, and the words that every part of it shares.

use crate::SyntaxError;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a str,
    line: usize,
}

pub fn error(line: usize, message: impl Into<String>) -> SyntaxError {
    SyntaxError { line, message: message.into() }
}

/// Whether a word names a location, a label or a type.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || "_.".contains(c))
        && word.chars().all(is_in_word)
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_./-".contains(c)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Result<Self, SyntaxError> {
        // Trimmed, so that an error at the end is on the last line that has text.
        let mut cursor = Self { rest: text.trim_end(), line: 1 };
        cursor.skip_blanks()?;
        Ok(cursor)
    }

    pub fn line(&self) -> usize {
        self.line
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }

    /// White space and comments, which nest.
    fn skip_blanks(&mut self) -> Result<(), SyntaxError> {
        let (mut depth, mut opened) = (0usize, self.line);
        while let Some(c) = self.rest.chars().next() {
            if self.is_at("(*") {
                opened = if depth == 0 { self.line } else { opened };
                depth += 1;
                self.advance(2);
            } else if depth > 0 && self.is_at("*)") {
                depth -= 1;
                self.advance(2);
            } else if depth > 0 || c.is_whitespace() {
                self.advance(c.len_utf8());
            } else {
                break;
            }
        }
        if depth > 0 { Err(error(opened, "this is never closed with `*)`")) } else { Ok(()) }
    }

    /// So many bytes. The cursor then rests on the next text that is no comment.
    fn take(&mut self, length: usize) -> Result<&'a str, SyntaxError> {
        let taken = self.advance(length);
        self.skip_blanks()?;
        Ok(taken)
    }

    /// The text before the first of `ends`, or before a comment.
    pub fn take_until(&mut self, ends: impl Fn(char) -> bool) -> Result<&'a str, SyntaxError> {
        let stops = |&(at, c): &(usize, char)| ends(c) || self.rest[at..].starts_with("(*");
        self.take(self.rest.char_indices().find(stops).map_or(self.rest.len(), |(at, _)| at))
    }

    /// The rest of the line, whatever it holds.
    pub fn take_line(&mut self) -> Result<&'a str, SyntaxError> {
        self.take(self.rest.find('\n').unwrap_or(self.rest.len()))
    }

    /// Passes the text in quotes that starts here.
    pub fn skip_quoted(&mut self) -> Result<(), SyntaxError> {
        let inside = self.rest[1..].find('"');
        let inside = inside.ok_or_else(|| error(self.line, "this is never closed with `\"`"))?;
        self.take(inside + 2).map(drop)
    }

    /// The name or number that comes next. It is empty if something else does.
    pub fn peek_word(&self) -> &'a str {
        let word = self.rest.split(|c| !is_in_word(c)).next().unwrap_or_default();
        let is_before_and = word.ends_with('/') && self.rest[word.len()..].starts_with('\\');
        &word[..word.len() - usize::from(is_before_and)]
    }

    pub fn word(&mut self) -> Result<&'a str, SyntaxError> {
        self.take(self.peek_word().len())
    }

    /// Passes `token` if it comes next. A keyword must be a whole word.
    pub fn eat(&mut self, token: &str) -> Result<bool, SyntaxError> {
        let is_next = if is_name(token) { self.peek_word() == token } else { self.is_at(token) };
        if is_next {
            self.take(token.len())?;
        }
        Ok(is_next)
    }

    pub fn expect(&mut self, token: &str) -> Result<(), SyntaxError> {
        if self.eat(token)? { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expected(&self, what: &str) -> SyntaxError {
        let found = self.rest.lines().next().map_or("the end".to_owned(), |line| {
            format!("`{}`", line.trim_end().chars().take(30).collect::<String>())
        });
        error(self.line, format!("expected {what}, found {found}"))
    }
}
