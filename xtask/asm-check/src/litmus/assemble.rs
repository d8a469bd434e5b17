//! Turns what a test says into the image and the program that are explored.

use super::Test;
use super::columns::Thread;
use super::cursor::error;
use super::ending::Proposition;
use super::header::Syntax;
use super::parse::Source;
use super::registers::{Registers, is_in_name};
use super::scope::Scope;
use super::x86::Speller;
use crate::explore::{Program, Rounds, Step};
use crate::image::{Image, Pc, Routine, TEXT_START};
use crate::interpret::{Ground, Object};
use crate::isa::TARGET;
use crate::{Instruction, SyntaxError};

const SHARED_START: u64 = 0x10_0000;

/// Wide and not round, so that neither an offset in a test nor one of its numbers is likely to
/// give another location's address.
const SPACING: u64 = 0x3010;

pub fn address_at(location: usize) -> u64 {
    SHARED_START + SPACING * (1 + location as u64)
}

/// Instructions are numbered through all threads.
pub fn address_of_instruction(number: usize) -> u64 {
    TEXT_START + Instruction::WRITTEN_BYTES * number as u64
}

pub fn test(source: &Source) -> Result<Test, SyntaxError> {
    let header = &source.header;
    let mut scope = Scope::new(Registers::allocate(source)?, source.threads.len());
    for declared in &source.initial {
        scope.declare(declared).map_err(|message| error(declared.line, message))?;
    }
    let mut resolve = |proposition: &Proposition| {
        proposition.try_map(&mut |comparison| {
            scope.equality(comparison).map_err(|message| error(comparison.line, message))
        })
    };
    let (filter, condition) = (resolve(&source.filter)?, resolve(&source.condition)?);

    let spelling = &header.dialect.instruction_set.architecture().spelling;
    let (mut routines, mut lines, mut threads) = (Vec::new(), Vec::new(), Vec::new());
    for (number, thread) in source.threads.iter().enumerate() {
        let (start, mut instructions) = (lines.len(), Vec::new());
        let mut add = |text: &str, target| {
            let mut instruction = Instruction::written(text, spelling);
            instruction.address = address_of_instruction(start + instructions.len());
            instruction.target = target;
            instructions.push(instruction);
        };
        for cell in &thread.code {
            let (text, target) = match thread.target(cell) {
                Some((before, to)) => (
                    spell(&scope.registers, number, before) + TARGET,
                    Some(address_of_instruction(start + to)),
                ),
                None if header.syntax == Syntax::LoadStore => {
                    (spell(&scope.registers, number, &cell.text), None)
                }
                None => {
                    let Scope { registers, memory, .. } = &mut scope;
                    let mut speller =
                        Speller { syntax: header.syntax, thread: number, registers, memory };
                    let text = speller.instruction(&cell.text);
                    (text.map_err(|message| error(cell.line, message))?, None)
                }
            };
            add(&text, target);
            lines.push(cell.line);
        }
        // Something for a label after the last instruction to lead to.
        let [start, end] = [start, lines.len()].map(|at| Pc::at(address_of_instruction(at)));
        add("nop", None);
        lines.push(lines.last().copied().unwrap_or(1));
        routines.push(Routine { name: format!("P{number}"), instructions });
        let registers = scope.mentioned[number].iter();
        let registers = registers.map(|(own, variable)| (*own, variable.in_register())).collect();
        let observed = scope.observed[number].clone();
        threads.push(vec![Step::Run { start, end, registers, observed }]);
    }

    // A location is read in one size unless a test is of mixed sizes, and those are little-endian.
    let mut ground = Ground { area: SHARED_START..2 * SHARED_START, ..Ground::default() };
    for (index, (name, variable)) in scope.memory.0.into_iter().enumerate() {
        let address = address_at(index);
        ground.objects.push(Object { name, address, range: address..address + variable.bytes() });
        ground.stored.store(address, 8, variable.in_memory().into());
    }
    // herd7 bounds each loop, and the search all of a thread's loops together.
    let loops = source.threads.iter().map(Thread::loops).max().unwrap_or(0).max(1);
    let (name, dialect) = (header.name.clone(), header.dialect);
    let rounds = Rounds::Unrolled(header.unroll * loops as u32);
    let program = Program { rounds, ..Program::new(ground, threads, dialect.memory_model) };
    let image = Image::of_routines(dialect.instruction_set, false, routines);
    Ok(Test { name, dialect, image, lines, program, filter, condition })
}

/// As objdump would: in lower case, and with real registers.
fn spell(registers: &Registers, thread: usize, text: &str) -> String {
    let piece = |piece: &str| {
        let (word, separator) = piece.split_at(piece.trim_end_matches(|c| !is_in_name(c)).len());
        registers.stand_in(thread, word).unwrap_or(word).to_lowercase() + separator
    };
    text.split_inclusive(|c| !is_in_name(c)).map(piece).collect()
}
