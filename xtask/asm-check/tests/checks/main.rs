//! Code and litmus tests that are written out as text, with the verdicts that the manuals give them.

mod aarch64;
mod arm;
mod atomics;
mod attempts;
mod audit;
mod auditing;
mod counters;
mod fuzz;
mod hangs;
mod layers;
mod litmus;
mod locks;
mod mips;
mod mixed_sizes;
mod mutants;
mod neighbours;
mod nodes;
mod powerpc;
mod programs;
mod readers;
mod riscv;
mod rules;
mod shapes;
mod snapshots;
mod wording;
mod x86;
