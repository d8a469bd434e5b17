//! Runs a function with no other thread, so that the interpreter can be compared with a real CPU.

use super::{Assumption, Claim, Halt, Machine, Moved, Origin, Stop, Thread, Touch, Value, World};
use crate::image::{Code, Image, Pc};
use crate::memory_model::{Dependence, Kind};
use crate::{Refusal, Unsupported};

const MAX_INSTRUCTIONS: usize = 20_000_000;

/// It shares nothing, and allows no guess.
struct Alone<'a>(&'a Code<'a>);

impl World for Alone<'_> {
    fn choose(&mut self, _: usize) -> usize {
        unreachable!("nothing is shared")
    }

    fn is_present(&mut self, _: u64) -> bool {
        false
    }

    fn note_guess(&mut self, site: Pc) -> Result<(), Halt> {
        Err(self.0.refuse(site, Unsupported::UnknownBranch).into())
    }

    fn assume(&mut self, _: Assumption) {}

    fn claim(&self, _: u64, _: u32) -> Result<Claim, Halt> {
        Ok(Claim::None)
    }

    fn write_global(&mut self, _: u64, _: u32) -> Result<(), Halt> {
        Ok(())
    }

    fn write_unknown(&mut self, _: u64) -> Result<(), Halt> {
        Ok(())
    }

    fn load(&mut self, _: Origin, _: Touch) -> Result<(u64, usize), Halt> {
        unreachable!("nothing is shared")
    }

    fn store(&mut self, _: Origin, _: Touch, _: Value, _: Option<usize>) -> Result<usize, Halt> {
        unreachable!("nothing is shared")
    }

    fn record(&mut self, _: Origin, _: Kind) -> Result<(), Halt> {
        Ok(())
    }
}

/// What `symbol` returns, as a word, when each global starts as the file has it.
pub fn call(image: &Image, symbol: &str, arguments: &[u64]) -> Result<u64, Stop> {
    let (code, entry) = (Code::new(image, &|_| None)?, image.entries(&[symbol])?[0]);
    let machine = Machine { code, dependence: Dependence::default(), feature_flags: Vec::new() };
    let mut thread = Thread::new(&machine, 0);
    thread.call(&machine, entry, arguments);
    for _ in 0..MAX_INSTRUCTIONS {
        match thread.step(&machine, &mut Alone(&machine.code)) {
            Ok(Moved::Returned(site)) => {
                let result = thread.get(machine.code.architecture.abi.result);
                let unknown = || machine.code.refuse(site, Unsupported::UnknownResult).into();
                return result.known(machine.word_bits()).ok_or_else(unknown);
            }
            Ok(_) => {}
            Err(Halt::Fault(fault, site)) => return Err(Stop::Fault(fault, image.quote(site))),
            Err(Halt::Refused(refusal)) => return Err(refusal.into()),
            Err(Halt::Left) => {
                let site = thread.next.unwrap_or(entry);
                return Err(Stop::Fault(super::Fault::RunsOff, image.quote(site)));
            }
        }
    }
    Err(Refusal::Limit(MAX_INSTRUCTIONS, "instructions for one thread").into())
}
