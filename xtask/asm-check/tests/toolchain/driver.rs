//! Makes the same calls under QEMU and in the interpreter.

use std::collections::BTreeSet;
use std::fmt;

use asm_check::image::Image;
use asm_check::interpret::Stop;
use asm_check::{Refusal, Unsupported};

use crate::failures::Failures;
use crate::tools::Bench;

/// A call of a C function that takes and returns `unsigned long`.
#[derive(Clone)]
pub struct Call {
    pub function: String,
    pub arguments: [u64; 3],
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c] = self.arguments;
        write!(f, "{}({a:#x}, {b:#x}, {c:#x})", self.function)
    }
}

/// `driver.o`, which makes some calls of whatever it is linked with.
pub struct Driver<'a> {
    bench: &'a Bench<'a>,
    calls: Vec<Call>,
}

/// A call to which the interpreter gave another result than QEMU.
pub struct Difference<'a> {
    pub call: &'a Call,
    expected: u64,
    found: u64,
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} gives {:#x}, and {:#x} under QEMU", self.call, self.found, self.expected)
    }
}

/// How the calls went, in the functions that the interpreter did not stop in.
#[derive(Default)]
pub struct Outcome<'a> {
    pub right: BTreeSet<&'a str>,
    /// The first of each function.
    pub wrong: Vec<Difference<'a>>,
}

impl<'a> Driver<'a> {
    /// Cuts the arguments to the row's word.
    pub fn compile(bench: &'a Bench<'a>, calls: &[Call]) -> Result<Self, String> {
        let word = u64::MAX >> (64 - bench.target.row.pointer_width);
        let (mut calls, mut list) = (calls.to_vec(), String::new());
        for Call { function, arguments } in &mut calls {
            *arguments = arguments.map(|argument| argument & word);
            let [a, b, c] = arguments;
            list += &format!("CALL({function}, {a:#x}, {b:#x}, {c:#x})\n");
        }
        bench.write("calls.h", list);
        bench.write("driver.c", include_str!("driver.c"));
        bench.gcc("-fPIE -c driver.c")?;
        Ok(Self { bench, calls })
    }

    /// Runs `program` under QEMU and `image` in the interpreter, whose stops are failures.
    pub fn compare(
        &self,
        program: &str,
        image: &Image,
        build: &str,
        failures: &mut Failures,
    ) -> Result<Outcome<'_>, String> {
        let results: Vec<_> = self.calls.iter().zip(self.emulated(program)?).collect();
        let mut outcome = Outcome::default();
        for of_function in results.chunk_by(|(one, _), (next, _)| one.function == next.function) {
            let first_failure = of_function.iter().find_map(|&(call, expected)| {
                let found = asm_check::call(image, &call.function, &call.arguments);
                (found.as_ref().ok() != Some(&expected)).then_some((call, expected, found))
            });
            match first_failure {
                None => _ = outcome.right.insert(&of_function[0].0.function),
                Some((call, expected, Ok(found))) => {
                    outcome.wrong.push(Difference { call, expected, found });
                }
                Some((call, _, Err(stop))) => failures.add(
                    format!("{}: stops: {}", self.bench.target.name, kind_of(&stop)),
                    format!("{build}: {call}: {stop}"),
                ),
            }
        }
        Ok(outcome)
    }

    fn emulated(&self, program: &str) -> Result<Vec<u64>, String> {
        let printed = self.bench.emulate(program)?;
        let result = |line: &str| u64::from_str_radix(line.split_once(' ')?.1, 16).ok();
        let results: Option<Vec<_>> = printed.lines().map(result).collect();
        let results = results.filter(|results| results.len() == self.calls.len());
        results.ok_or_else(|| format!("{program} did not print one result for each call"))
    }
}

/// What like stops have in common: their cause, and the mnemonic if that is at fault.
fn kind_of(stop: &Stop) -> String {
    match stop {
        Stop::Refused(Refusal::Unsupported(why @ Unsupported::Instruction, quote)) => {
            format!("{why} {}", quote.instruction.split(' ').next().unwrap_or(""))
        }
        Stop::Refused(Refusal::Unsupported(why, _)) => why.to_string(),
        Stop::Refused(refusal) => refusal.to_string(),
        // Its fields are addresses and the like, which differ each time.
        Stop::Fault(fault, _) => format!("{fault:?}").split('(').take(1).collect(),
    }
}
