//! The rows of the lock-core matrix. `docs/targets.md` describes the file format.
//!
//! This crate is a part of `lock-matrix`, and its Rust interface is not stable.

mod row;
mod word;

pub use row::{Cpu, Endian, Row, Stage, Tools};
pub use word::Word;

/// A `target.toml` that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("targets/{row}/target.toml:{line}: {message}")]
pub struct RowError {
    row: String,
    line: usize,
    message: String,
}

/// The rows as they were when this crate was built, sorted by name.
pub fn built_in() -> Result<Vec<Row>, RowError> {
    let files: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));
    files.iter().map(|(name, text)| Row::parse(name, text)).collect()
}
