//! A `.litmus` file as it is written, with no name looked up yet.

use super::columns::{self, Thread};
use super::cursor::Cursor;
use super::ending::{self, Operand, Proposition};
use super::header::{self, Header};
use super::state::{self, Declaration, Place};
use crate::SyntaxError;
use crate::text::without_bom;

pub struct Source<'a> {
    pub header: Header,
    pub initial: Vec<Declaration<'a>>,
    pub threads: Vec<Thread>,
    pub filter: Proposition<'a>,
    pub condition: Proposition<'a>,
}

impl<'a> Source<'a> {
    pub fn read(text: &'a str) -> Result<Self, SyntaxError> {
        let cursor = &mut Cursor::new(without_bom(text))?;
        let header = header::read(cursor)?;
        let initial = state::initial(cursor)?;
        let threads = columns::read(cursor)?;
        let [filter, condition] = ending::read(cursor)?;
        Ok(Self { header, initial, threads, filter, condition })
    }

    /// Everything that the initial state sets, or a condition reads.
    pub fn places(&self) -> Vec<Place<'a>> {
        let mut places: Vec<_> = self.initial.iter().map(|declared| declared.place).collect();
        for comparison in [&self.filter, &self.condition].into_iter().flat_map(|c| c.comparisons())
        {
            places.push(comparison.left);
            if let Operand::ContentOf(place) = comparison.right {
                places.push(place);
            }
        }
        places
    }
}
