//! The Arm memory model for explicit accesses: Arm ARM (DDI 0487), section B2.3, and Alglave and
//! others, "Armed Cats" (2021).

use super::{Execution, Marks};

pub fn allows<const N: usize>(x: &Execution<N>) -> bool {
    let acquire = x.loads & x.marked(Marks::ACQUIRE);
    let any_acquire = x.loads & x.marked(Marks::ACQUIRE | Marks::WEAK_ACQUIRE);
    let release = x.stores & x.marked(Marks::RELEASE);
    let no_return = x.loads & x.marked(Marks::NO_RETURN);

    let local_write_successor = x.po_loc.to(x.stores);
    let local_read_successor =
        (x.po_loc - local_write_successor.then(x.po_loc)).from(x.stores).to(x.loads);

    let dependency_ordered = x.addr
        | x.data
        | (x.ctrl | x.addr.then(x.po)).to(x.stores)
        | (x.addr | x.data).then(local_read_successor)
        | x.pick_refetch;
    let pick_ordered =
        (x.pick_addr | x.pick_data | x.pick_ctrl | x.pick_addr.then(x.po)).to(x.stores);
    let atomic_ordered = x.rmw | x.rmw.then(local_read_successor).to(any_acquire);

    let acquire_and_release = x.rmw.from(acquire & x.marked(Marks::ATOMIC)).to(release).range();
    let barrier_ordered = x.full_fence
        | x.fence.from(!no_return)
        | x.po.from(release).to(acquire)
        | x.po.from(any_acquire | acquire_and_release)
        | x.po.to(release);

    let locally_ordered = (local_write_successor.then(x.si)
        | dependency_ordered
        | pick_ordered
        | atomic_ordered
        | barrier_ordered)
        .transitive();
    let pick = x.pick_addr | x.pick_data | x.pick_ctrl | x.pick_data.then(local_read_successor);
    let pick_locally_ordered = pick.then(locally_ordered).to(x.stores);

    let hazard = x.po_loc.from(x.loads).then(x.external(x.fr));
    let observed_by = x.external(x.rf | x.co | x.fr).then(x.si);
    (observed_by | hazard | locally_ordered | pick_locally_ordered).is_acyclic()
}
