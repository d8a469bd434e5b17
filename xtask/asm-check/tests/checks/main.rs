//! Hand-written listings and litmus tests, with the verdicts that the manuals give them.

mod aarch64;
mod fuzz;
mod litmus;
mod locks;
mod rules;
mod shapes;
mod snapshots;
