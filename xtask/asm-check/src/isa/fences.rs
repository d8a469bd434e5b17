//! Chooses the barrier to propose where an ordering is missing.

use super::{Instruction, InstructionSet, Op};
use crate::memory_model::Orders;

impl InstructionSet {
    /// The first of its [barriers](super::Architecture::fences) that gives `orders` and is allowed.
    pub(crate) fn cheapest_fence(
        self,
        orders: Orders,
        is_allowed: &dyn Fn(&Instruction) -> bool,
    ) -> Option<&'static str> {
        let architecture = self.architecture();
        let suffices = |op: &Op| match op {
            Op::Fence(given) => given.contains(orders),
            // Only x86 lists one, and there it is a full barrier.
            Op::Update { .. } => true,
            _ => false,
        };
        architecture.fences.iter().copied().find(|&text| {
            let spelling = &architecture.spelling;
            let fence = Instruction::written(&(spelling.canonical)(text.to_owned()), spelling);
            architecture.decode(&fence).is_some_and(|decoded| decoded.ops.iter().any(suffices))
                && is_allowed(&fence)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::InstructionSet::*;
    use super::*;
    use crate::isa::ARCHITECTURES;

    #[test]
    fn the_cheapest_fence_that_the_cpu_has_is_chosen() {
        let release = Orders::LOAD_STORE | Orders::STORE_STORE;
        for (set, cpu, orders, expected) in [
            (AArch64, "armv8-a", Orders::LOAD_STORE, "dmb ishld"),
            (AArch64, "armv8-a", Orders::STORE_STORE, "dmb ishst"),
            (AArch64, "armv8-a", release, "dmb ish"),
            (Arm, "armv7-a", Orders::STORE_STORE, "dmb ishst"),
            (Arm, "armv7-a", Orders::LOAD_LOAD, "dmb ish"),
            (Arm, "armv6", Orders::STORE_STORE, "mcr p15, 0, r0, c7, c10, 5"),
            (PowerPc64, "power8", Orders::STORE_STORE, "eieio"),
            (PowerPc64, "power8", release, "lwsync"),
            (PowerPc64, "power8", Orders::STORE_LOAD, "sync"),
            (RiscV64, "rv64gc", Orders::AFTER_LOADS, "fence r,rw"),
            (RiscV64, "rv64gc", release, "fence rw,w"),
            (RiscV64, "rv64gc", Orders::all(), "fence rw,rw"),
            (X86, "pentium4", Orders::STORE_LOAD, "mfence"),
            (X86, "i486", Orders::STORE_LOAD, "lock addl $0,(%esp)"),
            (X86_64, "x86-64", Orders::STORE_LOAD, "mfence"),
            (S390x, "z196", Orders::STORE_LOAD, "bcr 14,0"),
            (S390x, "z900", Orders::STORE_LOAD, "bcr 15,0"),
            (Sparc64, "v9", Orders::STORE_LOAD, "membar #StoreLoad"),
            (Mips, "mips32r2", Orders::LOAD_LOAD, "sync"),
        ] {
            let has = |fence: &Instruction| set.lack(set.cpu(cpu).unwrap(), fence).is_none();
            assert_eq!(set.cheapest_fence(orders, &has), Some(expected), "{cpu}");
        }
    }

    #[test]
    fn every_listed_fence_decodes_and_one_is_full() {
        for (set, architecture) in ARCHITECTURES {
            let offered = Cell::new(0);
            let refuse = |_: &Instruction| {
                offered.set(offered.get() + 1);
                false
            };
            assert_eq!(set.cheapest_fence(Orders::empty(), &refuse), None);
            assert_eq!(offered.get(), architecture.fences.len(), "{set:?}");
            assert!(set.cheapest_fence(Orders::all(), &|_| true).is_some(), "{set:?}");
        }
    }
}
