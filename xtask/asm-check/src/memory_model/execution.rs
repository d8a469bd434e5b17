//! Some accesses of an execution, as the sets and relations that the models speak of.
//!
//! Its nodes are the loads and stores. The initial values are not nodes: nothing is ordered before
//! them, so they lie on no cycle.

use super::relation::{Relation, Set};
use super::{Marks, Placed};

pub struct Execution<const N: usize> {
    pub loads: Set,
    pub stores: Set,
    marks: [Marks; N],
    /// Program order.
    pub po: Relation<N>,
    /// Program order, to the same location.
    pub po_loc: Relation<N>,
    same_thread: Relation<N>,
    /// Between the pieces of one single-copy atomic access, and from each access to itself.
    pub si: Relation<N>,
    /// From the load of an atomic update to its store.
    pub rmw: Relation<N>,
    pub addr: Relation<N>,
    pub data: Relation<N>,
    pub ctrl: Relation<N>,
    /// The three above, where a conditional select may stand in the chain.
    pub pick_addr: Relation<N>,
    pub pick_data: Relation<N>,
    pub pick_ctrl: Relation<N>,
    /// `ctrl`, with `isync` or `isb` after the branch.
    pub ctrl_refetch: Relation<N>,
    /// `pick_ctrl`, or `pick_addr` to an earlier access, and then `isb`.
    pub pick_refetch: Relation<N>,
    /// Pairs with a fence between them that orders their kinds.
    pub fence: Relation<N>,
    /// Pairs with a fence between them that orders all kinds.
    pub full_fence: Relation<N>,
    /// From a store to each load that reads it.
    pub rf: Relation<N>,
    /// The order of the stores to each location.
    pub co: Relation<N>,
    /// From a load to each store that is later than the one it read.
    pub fr: Relation<N>,
}

impl<const N: usize> Execution<N> {
    pub fn of(accesses: &[Placed]) -> Self {
        let none = Relation::empty(accesses.len());
        let mut x = Self {
            loads: 0,
            stores: 0,
            marks: [Marks::empty(); N],
            po: none,
            po_loc: none,
            same_thread: none,
            si: none.optional(),
            rmw: none,
            addr: none,
            data: none,
            ctrl: none,
            pick_addr: none,
            pick_data: none,
            pick_ctrl: none,
            ctrl_refetch: none,
            pick_refetch: none,
            fence: none,
            full_fence: none,
            rf: none,
            co: none,
            fr: none,
        };
        for (to, later) in accesses.iter().enumerate() {
            *(if later.event.is_store { &mut x.stores } else { &mut x.loads }) |= 1 << to;
            x.marks[to] = later.event.marks;
            for (from, earlier) in accesses.iter().enumerate() {
                x.relate(1 << from, earlier, to, later);
            }
        }
        x
    }

    fn relate(&mut self, from: Set, earlier: &Placed, to: usize, later: &Placed) {
        let add = |relation: &mut Relation<N>, holds: bool| {
            relation.sources[to] |= if holds { from } else { 0 };
        };
        let (a, b) = (earlier.event, later.event);
        if a.location == b.location && earlier.rank < later.rank {
            add(&mut self.rf, a.is_store && !b.is_store && earlier.rank + 1 == later.rank);
            add(&mut self.co, a.is_store && b.is_store);
            add(&mut self.fr, !a.is_store && b.is_store);
        }
        if earlier.thread != later.thread {
            return;
        }
        add(&mut self.same_thread, true);
        add(&mut self.si, a.position == b.position && a.is_piece);
        if a.position >= b.position {
            return;
        }
        add(&mut self.po, true);
        add(&mut self.po_loc, a.location == b.location);
        add(&mut self.fence, b.is_fenced_from(a));
        add(&mut self.full_fence, b.is_fully_fenced_from(a));
        add(&mut self.rmw, a.bit & b.partner != 0);
        for (on, computed, picked) in [
            (b.address, &mut self.addr, &mut self.pick_addr),
            (b.data, &mut self.data, &mut self.pick_data),
            (b.control, &mut self.ctrl, &mut self.pick_ctrl),
            (b.barriers.refetched, &mut self.ctrl_refetch, &mut self.pick_refetch),
        ] {
            add(computed, a.bit & on.computed != 0);
            add(picked, a.bit & on.picked != 0);
        }
    }

    /// The accesses with any of these marks.
    pub fn marked(&self, marks: Marks) -> Set {
        self.marks.iter().rfold(0, |all, own| all << 1 | Set::from(own.intersects(marks)))
    }

    pub fn external(&self, relation: Relation<N>) -> Relation<N> {
        relation - self.same_thread
    }

    pub fn internal(&self, relation: Relation<N>) -> Relation<N> {
        relation & self.same_thread
    }

    /// No store is the cause of a load that it must wait for. Most models say as much themselves.
    pub fn has_no_thin_air(&self) -> bool {
        let waits = self.pick_data | self.pick_ctrl | self.pick_addr.then(self.po.optional());
        let waits = waits.to(self.stores) | self.pick_addr;
        (waits | self.rf).is_acyclic()
    }
}
