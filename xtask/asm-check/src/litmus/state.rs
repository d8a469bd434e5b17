//! Registers, locations, their types and values, and the `{ initial state }` that lists them.

use super::cursor::{Cursor, error, is_name};
use crate::SyntaxError;
use crate::isa::number;
use crate::text::did_you_mean;

/// The bits of whatever has no type: an `int`.
pub const DEFAULT_BITS: u32 = 32;
const POINTER_BITS: u32 = 64;
const MAX_ELEMENTS: u64 = 1024;

/// Signs do not show, since both sides of a comparison are cut to the same bits.
const TYPES: [(&str, u32); 15] = [
    ("char", 8),
    ("int8_t", 8),
    ("uint8_t", 8),
    ("short", 16),
    ("int16_t", 16),
    ("uint16_t", 16),
    ("int", 32),
    ("int32_t", 32),
    ("uint32_t", 32),
    ("atomic_t", 32),
    // In herd7, even on a 64-bit machine.
    ("long", 32),
    ("int64_t", 64),
    ("uint64_t", 64),
    ("intptr_t", POINTER_BITS),
    ("uintptr_t", POINTER_BITS),
];

/// Words that herd7 does not take for locations.
const RESERVED: &str =
    "NOP nop true false not and exists forall final with filter locations observed fault Fault";

#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// `1:X2` or `P1:X2`.
    Register(usize, &'a str),
    /// `%x0`, with or without a thread. The name is kept without its `%`.
    Symbolic(Option<usize>, &'a str),
    /// `x` or `[x]`.
    Memory(&'a str),
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Number(u64),
    AddressOf(&'a str),
}

/// `0:X1=x`, `%x0=x`, `x=1`, `int *p=&x` or `uint64_t 1:rax`.
pub struct Declaration<'a> {
    pub line: usize,
    pub place: Place<'a>,
    /// Those of its type, if it has one.
    pub bits: Option<u32>,
    pub value: Option<Value<'a>>,
    /// That of an array, which starts as zeros.
    pub length: Option<u64>,
}

/// Reads up to the `}`, and passes it.
pub fn initial<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<Declaration<'a>>, SyntaxError> {
    let mut declarations = Vec::new();
    while !cursor.eat("}")? {
        if !cursor.eat(";")? {
            declarations.push(declaration(cursor)?);
            if !cursor.is_at(";") && !cursor.is_at("}") {
                return Err(cursor.expected("`;` or `}`"));
            }
        }
    }
    Ok(declarations)
}

fn declaration<'a>(cursor: &mut Cursor<'a>) -> Result<Declaration<'a>, SyntaxError> {
    let line = cursor.line();
    cursor.eat("_Atomic")?;
    let bits = type_bits(cursor)?;
    if let Some((name, length)) = array(cursor)? {
        return Ok(Declaration {
            line,
            place: Place::Memory(name),
            bits,
            value: None,
            length: Some(length),
        });
    }
    let place = place(cursor)?;
    let mut given = None;
    if cursor.eat("=")? {
        let is_wrapped = cursor.eat("ATOMIC_INIT")? && cursor.eat("(")?;
        given = Some(value(cursor)?);
        if is_wrapped {
            cursor.expect(")")?;
        }
    }
    Ok(Declaration { line, place, bits, value: given, length: None })
}

/// Passes `y[64]`, if that comes next.
fn array<'a>(cursor: &mut Cursor<'a>) -> Result<Option<(&'a str, u64)>, SyntaxError> {
    let mut after = *cursor;
    let name = after.word()?;
    if !is_name(name) || !after.eat("[")? {
        return Ok(None);
    }
    let length = after.word()?.parse().ok().filter(|length| (1..=MAX_ELEMENTS).contains(length));
    let length = length.ok_or_else(|| {
        error(cursor.line(), format!("an array has 1 to {MAX_ELEMENTS} elements"))
    })?;
    after.expect("]")?;
    if after.is_at("=") {
        return Err(error(after.line(), "an array starts as zeros, and takes no values"));
    }
    *cursor = after;
    Ok(Some((name, length)))
}

/// Passes a type, if one comes next.
fn type_bits(cursor: &mut Cursor) -> Result<Option<u32>, SyntaxError> {
    let mut after = *cursor;
    let name = after.word()?;
    if (name.is_empty() || is_name(name)) && after.eat("*")? {
        *cursor = after;
        return Ok(Some(POINTER_BITS));
    }
    let known = TYPES.iter().find(|(own, _)| *own == name);
    // After any other name, a bracket opens an array's size.
    let is_before_place =
        !after.peek_word().is_empty() || after.is_at("%") || known.is_some() && after.is_at("[");
    if !is_name(name) || !is_before_place {
        return Ok(None);
    }
    let (_, bits) = known.ok_or_else(|| {
        let hint = did_you_mean(name, TYPES.map(|(name, _)| name));
        error(cursor.line(), format!("`{name}` is not a supported type{hint}"))
    })?;
    *cursor = after;
    Ok(Some(*bits))
}

/// Passes `1:` or `P1:`, if that comes next.
pub fn thread(cursor: &mut Cursor) -> Result<Option<usize>, SyntaxError> {
    let mut after = *cursor;
    let word = after.word()?;
    let Ok(thread) = word.strip_prefix('P').unwrap_or(word).parse() else { return Ok(None) };
    if !after.eat(":")? {
        return Ok(None);
    }
    *cursor = after;
    Ok(Some(thread))
}

pub fn place<'a>(cursor: &mut Cursor<'a>) -> Result<Place<'a>, SyntaxError> {
    let thread = thread(cursor)?;
    let is_symbolic = cursor.eat("%")?;
    if (is_symbolic || thread.is_some()) && !is_name(cursor.peek_word()) {
        return Err(cursor.expected("a register"));
    }
    Ok(match thread {
        _ if is_symbolic => Place::Symbolic(thread, cursor.word()?),
        Some(thread) => Place::Register(thread, cursor.word()?),
        None if cursor.eat("[")? => {
            let name = location(cursor, "a location")?;
            cursor.expect("]")?;
            Place::Memory(name)
        }
        None => Place::Memory(location(cursor, "a register or a location")?),
    })
}

pub fn value<'a>(cursor: &mut Cursor<'a>) -> Result<Value<'a>, SyntaxError> {
    if thread(&mut { *cursor })?.is_some() {
        return Err(error(cursor.line(), "the address of a label is not supported as a value"));
    }
    if let Some(number) = number(&cursor.peek_word().to_lowercase()) {
        cursor.word()?;
        return Ok(Value::Number(number as u64));
    }
    cursor.eat("&")?;
    location(cursor, "a number of up to 64 bits or a location").map(Value::AddressOf)
}

fn location<'a>(cursor: &mut Cursor<'a>, expected: &str) -> Result<&'a str, SyntaxError> {
    let (line, name) = (cursor.line(), cursor.peek_word());
    if !is_name(name) || RESERVED.split(' ').any(|word| word == name) {
        return Err(cursor.expected(expected));
    }
    cursor.word()?;
    if cursor.is_at("[") {
        return Err(error(
            line,
            format!("an element of `{name}` cannot be named; only the code can use an array"),
        ));
    }
    Ok(name)
}
