//! The code of a function that no known path leads to: the arms of a switch, or a landing pad.

use super::{Flow, State, Survey, Walk};
use crate::image::Pc;
use crate::image::symbols::Start;
use crate::{Instruction, Refusal};

pub fn rest_of(survey: &Survey, flow: &mut Flow, entry: Pc) -> Result<(), Refusal> {
    Walk::new(survey, flow, entry, 0).sweep()
}

impl Walk<'_> {
    /// Walks the rest of the function, short of what is plainly data.
    fn sweep(&mut self) -> Result<(), Refusal> {
        let (code, image) = (self.survey.code, self.survey.code.image);
        let function = image.function_at(image.address_of(self.entry.pointer()));
        if function.is_none_or(|function| function.start == Start::Unknown) {
            return Ok(());
        }
        let body = image.body_around(self.entry);
        let mut unreached = image.sweep(body.clone())?;
        // A last call that never returns seems to reach the filler, which still ends the code.
        let ends_code = |instruction: &Instruction| {
            (image.spelling().is_filler)(&instruction.text)
                && !self.flow.reaches(Pc::at(instruction.end()))
        };
        unreached.retain(|(pc, instruction)| !self.flow.reaches(*pc) || ends_code(instruction));
        // Where the current run of them starts, while that could be a table of offsets; and its end.
        let (mut table, mut end) = (None, 0);
        for (pc, instruction) in unreached {
            table = if instruction.address == end { table } else { Some(instruction.address) };
            end = instruction.end();
            let offset = instruction.word().map(|word| i64::from(word as i32));
            table = table
                .filter(|&at| offset.is_some_and(|by| body.contains(&at.wrapping_add_signed(by))));
            if (image.spelling().is_filler)(&instruction.text) {
                break;
            }
            // A `nop` may pad literals, which it would seem to run on into.
            let is_padding =
                instruction.encoding.iter().max() == Some(&0) || instruction.text == "nop";
            let is_literal = (instruction.address..end).any(|at| self.flow.literals.contains(&at));
            if table.is_none() && !is_padding && !is_literal && !self.flow.reaches(pc) {
                self.arrive(pc, State::unknown(code.architecture));
                self.settle()?;
            }
        }
        Ok(())
    }
}
