//! One exported function around each primitive. Nothing calls them: the `snapshot`, `rules` and
//! `model` stages read their machine code.

#![no_std]

mod fences;
mod instantiations;
mod spinlock;
