//! ARMv7: "Herding Cats" (2014), section 8.1. It is [Power](super::power) with two changes.

use super::{Execution, power};

pub fn allows<const N: usize>(x: &Execution<N>) -> bool {
    // Accesses to one location may commit out of order.
    let same_location = x.po_loc.to(0);
    // Every barrier is strong, for the pairs that it orders.
    power::axioms_hold(x, power::preserved_program_order(x, same_location), x.fence)
}
