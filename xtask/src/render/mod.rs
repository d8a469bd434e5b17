//! Turns results into text.

pub mod markdown;
pub mod terminal;
