//! Hand-written listings and litmus tests, with the verdicts that the manuals give them.

mod fuzz;
mod litmus;
mod locks;
mod rules;
mod shapes;
mod snapshots;
