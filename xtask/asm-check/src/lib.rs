//! Reads disassembled locks, and checks them against a CPU's rules and memory model. It runs no
//! process and opens no file.
//!
//! ```text
//! listing -> decode -> ops -> explore -> memory_model
//!               |                |
//!             rules      obligations, litmus, mutate
//! ```
//!
//! This crate is a part of `lock-matrix`, and its Rust interface is not stable.

pub mod audit;
mod counterexample;
mod decode;
mod explore;
pub mod listing;
pub mod litmus;
mod memory_model;
pub mod mutate;
pub mod obligations;
mod ops;
pub mod probes;
pub mod rules;
pub mod text;

pub use counterexample::{Counterexample, Edge, EdgeKind, Node};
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

/// Why code cannot be judged either way.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// Something that is not modelled, and where it is.
    #[error("{what}: `{instruction}` in {function}")]
    Unsupported {
        /// Such as "unknown instruction".
        what: String,
        /// Its text.
        instruction: String,
        /// The function that holds it.
        function: String,
        /// Its place in the listing.
        index: usize,
    },
    /// One access covers several of the modelled words.
    #[error("an access is wider than a modelled word, or not aligned")]
    TooWide,
    /// Words are modelled whole.
    #[error("`{0}` is changed in parts, by accesses of different sizes or offsets")]
    MixedSizes(String),
    /// The search would be too large.
    #[error("beyond the limit of {0} {1}")]
    Limit(usize, &'static str),
    /// A function is not in the listing, or not once.
    #[error("{0}")]
    Symbol(String),
}
