//! What follows the code: `locations`, `filter`, and the final condition.

use super::condition::Condition;
use super::cursor::{Cursor, error};
use super::state::{self, Place, Value};
use crate::SyntaxError;

const MAX_DEPTH: usize = 200;

pub type Proposition<'a> = Condition<Comparison<'a>>;

pub struct Comparison<'a> {
    pub line: usize,
    pub left: Place<'a>,
    pub right: Operand<'a>,
}

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Value(Value<'a>),
    ContentOf(Place<'a>),
}

/// The filter and the final condition. Either is true if absent.
pub fn read<'a>(cursor: &mut Cursor<'a>) -> Result<[Proposition<'a>; 2], SyntaxError> {
    if cursor.eat("locations")? {
        skip_locations(cursor)?;
    }
    let filter = if cursor.eat("filter")? { disjunction(cursor, 0)? } else { Condition::TRUE };
    cursor.eat(";")?;
    // What follows `<<` is for the tools that draw executions.
    let has_ended = |cursor: &Cursor| cursor.is_at_end() || cursor.is_at("<<");
    let condition = if has_ended(cursor) { Condition::TRUE } else { quantified(cursor)? };
    cursor.eat(";")?;
    // `with` lists what other tools are expected to find.
    if has_ended(cursor) || cursor.eat("with")? {
        Ok([filter, condition])
    } else {
        Err(cursor.expected("the end of the test"))
    }
}

/// They only choose what herd7 prints. Even a type here changes no comparison.
fn skip_locations(cursor: &mut Cursor) -> Result<(), SyntaxError> {
    cursor.expect("[")?;
    while !cursor.eat("]")? {
        state::place(cursor)?;
        cursor.word()?;
        cursor.eat("*")?;
        if !cursor.is_at("]") {
            cursor.expect(";")?;
        }
    }
    Ok(())
}

fn quantified<'a>(cursor: &mut Cursor<'a>) -> Result<Proposition<'a>, SyntaxError> {
    if cursor.eat("observed")? || cursor.eat("Observed")? {
        return observed(cursor);
    }
    if cursor.eat("~")? || cursor.eat("not")? {
        cursor.expect("exists")?;
    } else if !(cursor.is_at("(")
        || cursor.eat("exists")?
        || cursor.eat("forall")?
        || cursor.eat("final")?)
    {
        return Err(cursor.expected("`exists`, `~exists` or `forall`"));
    }
    disjunction(cursor, 0)
}

/// `x=1; y=1; and x=2; y=2;` is met by either state.
fn observed<'a>(cursor: &mut Cursor<'a>) -> Result<Proposition<'a>, SyntaxError> {
    let (mut states, mut facts) = (Vec::new(), Vec::new());
    while !cursor.is_at_end() && !cursor.is_at("<<") {
        if cursor.eat("and")? {
            states.push(Condition::All(std::mem::take(&mut facts)));
        } else {
            facts.push(comparison(cursor)?);
            cursor.expect(";")?;
        }
    }
    states.push(Condition::All(facts));
    Ok(Condition::Any(states))
}

fn disjunction<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Result<Proposition<'a>, SyntaxError> {
    let mut parts = vec![conjunction(cursor, depth)?];
    while cursor.eat("\\/")? || cursor.eat("||")? {
        parts.push(conjunction(cursor, depth)?);
    }
    Ok(Condition::Any(parts))
}

fn conjunction<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Result<Proposition<'a>, SyntaxError> {
    let mut parts = vec![implication(cursor, depth)?];
    while cursor.eat("/\\")? || cursor.eat("&&")? {
        parts.push(implication(cursor, depth)?);
    }
    Ok(Condition::All(parts))
}

/// In herd7, unlike in most logics, `=>` binds more tightly than `/\` and `\/`.
fn implication<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Result<Proposition<'a>, SyntaxError> {
    let left = atom(cursor, depth)?;
    if !cursor.eat("=>")? {
        return Ok(left);
    }
    Ok(Condition::Any(vec![Condition::Not(left.into()), implication(cursor, depth + 1)?]))
}

fn atom<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Result<Proposition<'a>, SyntaxError> {
    if depth > MAX_DEPTH {
        Err(error(cursor.line(), format!("the condition is nested more than {MAX_DEPTH} deep")))
    } else if cursor.eat("~")? || cursor.eat("not")? {
        Ok(Condition::Not(atom(cursor, depth + 1)?.into()))
    } else if cursor.eat("(")? {
        let inner = disjunction(cursor, depth + 1)?;
        cursor.expect(")")?;
        Ok(inner)
    } else if cursor.eat("true")? {
        Ok(Condition::TRUE)
    } else if cursor.eat("false")? {
        Ok(Condition::FALSE)
    } else {
        comparison(cursor)
    }
}

fn comparison<'a>(cursor: &mut Cursor<'a>) -> Result<Proposition<'a>, SyntaxError> {
    let (line, left) = (cursor.line(), state::place(cursor)?);
    let differs = cursor.eat("!=")? || cursor.eat("<>")?;
    if !differs && !cursor.eat("==")? {
        cursor.expect("=")?;
    }
    // A bare name on the right is an address.
    let is_place = cursor.eat("*")?
        || cursor.is_at("[")
        || cursor.is_at("%")
        || state::thread(&mut { *cursor })?.is_some();
    let right = if is_place {
        Operand::ContentOf(state::place(cursor)?)
    } else {
        Operand::Value(state::value(cursor)?)
    };
    let equal = Condition::Equal(Comparison { line, left, right });
    Ok(if differs { Condition::Not(equal.into()) } else { equal })
}
