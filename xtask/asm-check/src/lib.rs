//! Reads disassembled locks, and checks them against a CPU's rules and memory model. It runs no
//! process and opens no file.
//!
//! This crate is a part of `lock-matrix`, and its Rust interface is not stable.

mod decode;
pub mod listing;
mod memory_model;
pub mod probes;
pub mod rules;
pub mod text;

pub use decode::InstructionSet;
pub use memory_model::MemoryModel;

/// Input that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}
