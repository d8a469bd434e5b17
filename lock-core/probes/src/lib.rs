//! One exported function around each primitive. Nothing calls them: the `snapshot`, `rules` and
//! `model` stages read their machine code.

#![no_std]

mod atomics;
mod clients;
mod fences;
mod instantiations;
mod lw_lock;
mod spinlock;
