//! RVWMO: the RISC-V Unprivileged ISA, "RVWMO Memory Consistency Model". The numbers are those of
//! its rules for preserved program order.

use super::{Execution, Marks};

pub fn allows<const N: usize>(x: &Execution<N>) -> bool {
    let atomic = x.marked(Marks::ATOMIC | Marks::EXCLUSIVE);
    let (acquire, release) = (x.marked(Marks::ACQUIRE), x.marked(Marks::RELEASE));
    let sequential = atomic & (acquire | release);
    let rfi = x.internal(x.rf);
    let no_store_between = x.po_loc - x.po_loc.to(x.stores).then(x.po_loc);

    let preserved = x.po_loc.to(x.stores) // 1
        | no_store_between & x.fr.then(x.rf) // 2
        | rfi.from(atomic) // 3
        | x.fence // 4
        | x.po.from(acquire) // 5
        | x.po.to(release) // 6
        | x.po.from(sequential).to(sequential) // 7
        | x.rmw // 8
        | x.addr // 9
        | x.data // 10
        | x.ctrl.to(x.stores) // 11
        | (x.addr | x.data).then(rfi) // 12
        | x.addr.then(x.po).to(x.stores); // 13

    // An AMO is one operation, so what orders either of its halves orders both.
    let halves = x.rmw.from(x.marked(Marks::ATOMIC));
    let same_operation = (halves | halves.inverse()).optional();
    let preserved = same_operation.then(preserved).then(same_operation) & x.po;

    // An aligned access has one place in the global order, whatever its size.
    (preserved | x.external(x.rf) | x.co | x.fr).then(x.si).is_acyclic()
}
