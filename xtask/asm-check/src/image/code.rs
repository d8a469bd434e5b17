//! An image's instructions, decoded as they are reached, and where a jump lands.

use elsa::FrozenMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::memory::Outcome;
use super::symbols::{Start, SymbolKind};
use super::{Image, Pc};
use crate::isa::{Architecture, Decoded, Effect, Expr, Instruction, Op, mask};
use crate::{Refusal, Unsupported};

/// A function that is not followed, and gives no ordering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    /// It comes back with anything in the scratch registers, and shared memory untouched.
    Returns,
    /// The thread is not followed any further.
    Leaves,
    /// It stops the program.
    Aborts,
}

/// Says which functions are not followed, by name.
pub type OpaqueCalls<'a> = &'a (dyn Fn(&str) -> Option<Opaque> + Sync);

/// Where a jump lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination<'a> {
    Code(Pc),
    Opaque(&'a str, Opaque),
    /// A function that no file defines.
    Outside(&'a str),
    /// Where there is no code.
    Nowhere,
}

/// One instruction.
pub struct Step {
    pub instruction: Instruction,
    /// Where control goes if it does not jump.
    pub next: Pc,
    pub decoded: Result<Decoded, Unsupported>,
}

impl Step {
    /// None, if it is not known what it does.
    pub fn ops(&self) -> &[Op] {
        self.decoded.as_ref().map_or(&[], |decoded| &decoded.ops)
    }
}

pub struct Code<'a> {
    pub image: &'a Image,
    pub architecture: &'static Architecture,
    /// By pointer, each with whether it is a mere label, which a jump goes to like any other.
    opaque: FxHashMap<u64, (&'a str, Opaque, bool)>,
    /// An instruction, and what to read in its place.
    patch: Option<(Pc, &'a str)>,
    steps: FrozenMap<Pc, Box<Step>, FxBuildHasher>,
}

impl<'a> Code<'a> {
    pub fn new(image: &'a Image, opaque: OpaqueCalls) -> Result<Self, Refusal> {
        let mut by_pointer = FxHashMap::default();
        for (name, entries) in &image.symbols.entries {
            let Some(opaque) = opaque(name) else { continue };
            for entry in entries {
                let value = (name.as_str(), opaque, entry.kind == SymbolKind::Label);
                by_pointer.extend([(entry.pointer, value), (entry.local_pointer, value)]);
            }
        }
        let outside = |(name, address)| Some((address, (name, opaque(name)?, false)));
        by_pointer.extend(image.outside.all().filter_map(outside));
        let architecture = image.architecture.ok_or(Refusal::NoDecoder)?;
        let steps = FrozenMap::default();
        Ok(Self { image, architecture, opaque: by_pointer, patch: None, steps })
    }

    /// The same code, if the instruction at `pc` read `text`.
    pub fn patched(&self, pc: Pc, text: &'a str) -> Self {
        Self { patch: Some((pc, text)), ..self.fork() }
    }

    /// A copy for another thread.
    pub fn fork(&self) -> Self {
        Self { opaque: self.opaque.clone(), steps: FrozenMap::default(), ..*self }
    }

    /// `None` if no code lies there.
    pub fn step(&self, pc: Pc) -> Result<Option<&Step>, Refusal> {
        if let Some(step) = self.steps.get(&pc) {
            return Ok(Some(step));
        }
        let Some(placed) = self.image.placed(pc)? else { return Ok(None) };
        let instruction = match self.patch {
            Some((patched, text)) if patched == pc => {
                placed.instruction.reworded(text, &self.architecture.spelling)
            }
            _ => placed.instruction.clone(),
        };
        let decoded = self.decode(&instruction);
        Ok(Some(self.steps.insert(pc, Box::new(Step { instruction, next: placed.next, decoded }))))
    }

    /// An instruction that has been reached already.
    pub fn reached(&self, pc: Pc) -> &Step {
        self.step(pc).ok().flatten().expect("it was read when it was reached")
    }

    fn decode(&self, instruction: &Instruction) -> Result<Decoded, Unsupported> {
        let mut decoded = self.architecture.decode(instruction).ok_or(Unsupported::Instruction)?;
        if let Some(section) = self.image.code_section(instruction.address) {
            for applied in
                self.image.relocated(section).touching(instruction.address..instruction.end())
            {
                match applied.outcome {
                    Outcome::Failed(kind) => return Err(Unsupported::Relocation(kind)),
                    Outcome::Effect(Effect::Veneer { to, destroys }) => {
                        if let Some(Op::Jump { is_call, .. }) = decoded.ops.pop() {
                            decoded.set(destroys, Expr::Unknown);
                            decoded.push(Op::Jump { to: Expr::Const(to), is_call });
                        } else {
                            return Err(Unsupported::Instruction);
                        }
                    }
                    Outcome::WeakAddress if !decoded.jumps() => {
                        return Err(Unsupported::WeakAddress);
                    }
                    _ => {}
                }
            }
        }
        Ok(decoded)
    }

    pub fn destination(&self, pointer: u64, is_call: bool) -> Result<Destination<'a>, Refusal> {
        let pointer = pointer & mask(8 * self.architecture.word_bytes);
        let pointer = self.redirected(pointer).unwrap_or(pointer);
        let address = self.image.address_of(pointer);
        // A function that is not there has no mode.
        let pointer = if self.image.is_supplied(address) { address } else { pointer };
        Ok(match self.opaque.get(&pointer) {
            Some(&(name, opaque, is_label)) if is_call || !is_label => {
                Destination::Opaque(name, opaque)
            }
            _ if self.step(Pc::at(pointer))?.is_some() => Destination::Code(Pc::at(pointer)),
            _ => self
                .image
                .outside
                .name_at(address)
                .map_or(Destination::Nowhere, Destination::Outside),
        })
    }

    /// Where the code leads that the dynamic linker or the kernel puts at `pointer`.
    fn redirected(&self, pointer: u64) -> Option<u64> {
        let image = self.image;
        let Some(section) = image.memory.section_at(pointer) else {
            return image.outside.mapped_at(pointer);
        };
        let mut touching = image.relocated(section).touching(pointer..pointer + 1);
        let jump =
            touching.find(|r| matches!(r.outcome, Outcome::Effect(Effect::JumpsToSymbol)))?;
        Some(image.symbols.all[jump.symbol?].address)
    }

    pub fn is_opaque(&self, pc: Pc) -> bool {
        self.opaque.contains_key(&pc.pointer())
    }

    /// Whether a function starts at `pc`, and not just a label.
    pub fn is_entry(&self, pc: Pc) -> bool {
        self.image.symbols.by_pointer.contains_key(&pc.pointer())
    }

    /// Whether other modules may call the function at `pc`, so that it must keep the convention.
    pub fn is_exported(&self, pc: Pc) -> bool {
        self.image.symbols.by_pointer.get(&pc.pointer()).is_some_and(|entry| entry.is_exported)
    }

    /// Whether `pc` lies in a named function of the files, and not in a stub or a helper.
    pub fn is_own(&self, pc: Pc) -> bool {
        let address = self.image.address_of(pc.pointer());
        !self.image.is_supplied(address)
            && self.image.function_at(address).is_some_and(|f| f.start == Start::Named)
    }

    pub fn refuse(&self, pc: Pc, what: Unsupported) -> Refusal {
        Refusal::Unsupported(what, self.image.quote(pc))
    }
}
