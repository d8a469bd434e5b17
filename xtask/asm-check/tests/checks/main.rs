//! Code and litmus tests that are written out as text, with the verdicts that the manuals give them.

mod aarch64;
mod arm;
mod audit;
mod auditing;
mod fuzz;
mod layers;
mod litmus;
mod locks;
mod mips;
mod powerpc;
mod riscv;
mod rules;
mod shapes;
mod snapshots;
mod x86;
