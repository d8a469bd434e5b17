//! A machine on which only fences order: no dependency does, and stores may reach threads at
//! different times. MIPS leaves this much open to its implementations.

use super::{Execution, power};

pub fn allows<const N: usize>(x: &Execution<N>) -> bool {
    // A store-conditional cannot succeed before its own load.
    power::axioms_hold(x, x.rmw, x.full_fence)
}
