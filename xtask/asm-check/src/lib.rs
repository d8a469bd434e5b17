//! Reads compiled locks, and checks them against a CPU's rules and memory model. It runs no process
//! and opens no file. Each layer uses only those below it:
//!
//! ```text
//! audit, rules, mutate, costs, listing, litmus, explain   ask questions, and word the answers
//! clients        the small programs that try each kind of primitive
//! explore        finds every execution that a memory model allows
//! interpret      steps one thread
//! image          loads files: memory, symbols, relocations, control flow
//! isa            all that is known of each architecture
//! memory_model   events, relations and axioms
//! ```
//!
//! This crate is a part of `lock-matrix`, and its Rust interface is not stable.

pub mod audit;
pub mod clients;
pub mod costs;
pub mod explain;
mod explore;
pub mod image;
pub mod interpret;
mod isa;
pub mod listing;
pub mod litmus;
mod memory_model;
pub mod mutate;
mod refusal;
pub mod rules;
pub mod text;

pub use explore::call;
pub use isa::{Cpu, Extension, Instruction, InstructionSet, Lack, UnknownCpu};
pub use memory_model::MemoryModel;
pub use refusal::{BadSymbol, Quote, Refusal, SyntaxError, Unsupported};
