//! A proposition about the final state.

use crate::explore::Candidate;

const MAX_DEPTH: usize = 200;

pub enum Condition {
    Equal(Term, Term),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Clone, Copy)]
pub enum Term {
    Constant(u64),
    /// A thread, and which of its results.
    Register(usize, usize),
    Memory(usize),
}

impl Condition {
    pub const TRUE: Self = Self::All(Vec::new());

    pub fn holds(&self, state: &Candidate) -> bool {
        let value = |term: &Term| match *term {
            Term::Constant(value) => value,
            Term::Register(thread, position) => state.traces[thread].results[position],
            Term::Memory(location) => state.memory[location],
        };
        match self {
            Self::Equal(left, right) => as_int(value(left)) == as_int(value(right)),
            Self::Not(inner) => !inner.holds(state),
            Self::All(parts) => parts.iter().all(|part| part.holds(state)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(state)),
        }
    }
}

/// Values are C `int`s unless they need more, so that a 32-bit -1 equals -1.
fn as_int(value: u64) -> u64 {
    u32::try_from(value).map_or(value, |word| word as i32 as u64)
}

/// Reads one proposition from the front of `rest`.
pub struct Parser<'a, F> {
    pub rest: &'a str,
    /// Takes a word, and whether it stands on the left of its `=`.
    pub term: F,
}

impl<'a, F: FnMut(&str, bool) -> Result<Term, String>> Parser<'a, F> {
    pub fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let is_word = |text: &str| text.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let after =
            self.rest.strip_prefix(token).filter(|after| !(is_word(token) && is_word(after)));
        after.map(|after| self.rest = after).is_some()
    }

    pub fn expected(&self, what: &str) -> String {
        let found: String =
            self.rest.trim_start().lines().next().unwrap_or("the end").chars().take(30).collect();
        format!("expected {what}, found `{found}`")
    }

    pub fn proposition(&mut self, depth: usize) -> Result<Condition, String> {
        let mut alternatives = vec![self.conjunction(depth)?];
        while self.eat("\\/") || self.eat("||") {
            alternatives.push(self.conjunction(depth)?);
        }
        let left = Condition::Any(alternatives);
        if self.eat("=>") {
            return Ok(Condition::Any(vec![
                Condition::Not(left.into()),
                self.proposition(depth + 1)?,
            ]));
        }
        Ok(left)
    }

    fn conjunction(&mut self, depth: usize) -> Result<Condition, String> {
        let mut parts = vec![self.atom(depth)?];
        while self.eat("/\\") || self.eat("&&") {
            parts.push(self.atom(depth)?);
        }
        Ok(Condition::All(parts))
    }

    fn atom(&mut self, depth: usize) -> Result<Condition, String> {
        if depth > MAX_DEPTH {
            Err(format!("the condition is nested more than {MAX_DEPTH} deep"))
        } else if self.eat("~") || self.eat("not") {
            Ok(Condition::Not(self.atom(depth + 1)?.into()))
        } else if self.eat("(") {
            let inner = self.proposition(depth + 1)?;
            if self.eat(")") { Ok(inner) } else { Err(self.expected("`)`")) }
        } else if self.eat("true") {
            Ok(Condition::TRUE)
        } else if self.eat("false") {
            Ok(Condition::Any(Vec::new()))
        } else {
            let left = self.word(true)?;
            let differs = self.eat("!=") || self.eat("<>");
            if !(differs || self.eat("==") || self.eat("=")) {
                return Err(self.expected("`=`"));
            }
            let equal = Condition::Equal(left, self.word(false)?);
            Ok(if differs { Condition::Not(equal.into()) } else { equal })
        }
    }

    fn word(&mut self, is_left: bool) -> Result<Term, String> {
        self.rest = self.rest.trim_start();
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_:[]%-&.".contains(c);
        let (word, rest) =
            self.rest.split_at(self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len()));
        if word.is_empty() {
            return Err(self.expected("a register, a location or a number"));
        }
        let term = (self.term)(word, is_left)?;
        self.rest = rest;
        Ok(term)
    }
}
