//! A candidate execution, as the sets and relations that the models speak of.
//!
//! Its nodes are the loads and stores. The initial values are not nodes: nothing is ordered before
//! them, so they lie on no cycle.

use super::relation::{MAX_ACCESSES, Relation, Set, members};
use super::{Event, Kind, Marks, Orders};

#[derive(Clone)]
pub struct Execution {
    pub loads: Set,
    pub stores: Set,
    marks: [Marks; MAX_ACCESSES],
    /// Program order.
    pub po: Relation,
    /// Program order, to the same location.
    pub po_loc: Relation,
    same_thread: Relation,
    /// From the load of an atomic update to its store.
    pub rmw: Relation,
    pub addr: Relation,
    pub data: Relation,
    pub ctrl: Relation,
    /// The three above, where a conditional select may stand in the chain.
    pub pick_addr: Relation,
    pub pick_data: Relation,
    pub pick_ctrl: Relation,
    /// `ctrl`, with `isync` or `isb` after the branch.
    pub ctrl_refetch: Relation,
    /// `pick_ctrl`, or `pick_addr` to an earlier access, and then `isb`.
    pub pick_refetch: Relation,
    /// Pairs with a fence between them that orders their kinds.
    pub fence: Relation,
    /// Pairs with a fence between them that orders all kinds.
    pub full_fence: Relation,
    /// From a store to each load that reads it.
    pub rf: Relation,
    /// The order of the stores to each location.
    pub co: Relation,
    /// From a load to each store that is later than the one it read.
    pub fr: Relation,
}

impl Execution {
    /// Each node's thread, and its position among that thread's events.
    pub fn accesses(threads: &[&[Event]]) -> Vec<(usize, usize)> {
        let of_thread = |(thread, events): (usize, &&[Event])| {
            let accesses = events.iter().enumerate().filter(|(_, event)| event.is_access());
            accesses.map(|(position, _)| (thread, position)).collect::<Vec<_>>()
        };
        threads.iter().enumerate().flat_map(of_thread).collect()
    }

    /// All that does not depend on what each load reads.
    pub fn of(threads: &[&[Event]]) -> Self {
        let none = Relation::empty(Self::accesses(threads).len());
        let mut execution = Self {
            loads: 0,
            stores: 0,
            marks: [Marks::empty(); MAX_ACCESSES],
            po: none,
            po_loc: none,
            same_thread: none,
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
        threads.iter().for_each(|events| execution.add_thread(events));
        execution
    }

    fn add_thread(&mut self, events: &[Event]) {
        // This thread's nodes so far, and the node of each of its events.
        let mut earlier: Set = 0;
        let mut nodes: Vec<Set> = Vec::new();
        // What the fences so far put before a later load, and before a later store.
        let mut fenced: [Set; 2] = [0; 2];
        let (mut fully_fenced, mut addressing, mut ctrl_refetched, mut pick_refetched) =
            (0, 0, 0, 0);
        for event in events {
            let as_nodes =
                |events: u64| members(events).fold(0, |all, position| all | nodes[position]);
            let mut own = 0;
            match event.kind {
                Kind::Fence(orders) => {
                    for (later_is_store, fenced) in [false, true].into_iter().zip(&mut fenced) {
                        for (is_store, kind) in [(false, self.loads), (true, self.stores)] {
                            if orders.contains(Orders::between(is_store, later_is_store)) {
                                *fenced |= earlier & kind;
                            }
                        }
                    }
                    if orders.is_all() {
                        fully_fenced = earlier;
                    }
                }
                Kind::Refetch => {
                    ctrl_refetched |= as_nodes(event.control.computed);
                    pick_refetched |= as_nodes(event.control.picked) | addressing;
                }
                Kind::FailedStore => {}
                Kind::Load | Kind::Store => {
                    let node = (self.loads | self.stores).count_ones() as usize;
                    own = 1 << node;
                    *(if event.is_load() { &mut self.loads } else { &mut self.stores }) |= own;
                    self.marks[node] = event.marks;
                    let same_place =
                        events.iter().zip(&nodes).filter(|(e, _)| e.location == event.location);
                    self.po.sources[node] = earlier;
                    self.po_loc.sources[node] = same_place.fold(0, |all, (_, node)| all | node);
                    self.rmw.sources[node] =
                        event.partner.filter(|_| event.is_store()).map_or(0, |load| nodes[load]);
                    self.addr.sources[node] = as_nodes(event.address.computed);
                    self.data.sources[node] = as_nodes(event.data.computed);
                    self.ctrl.sources[node] = as_nodes(event.control.computed);
                    self.pick_addr.sources[node] = as_nodes(event.address.picked);
                    self.pick_data.sources[node] = as_nodes(event.data.picked);
                    self.pick_ctrl.sources[node] = as_nodes(event.control.picked);
                    self.ctrl_refetch.sources[node] = ctrl_refetched;
                    self.pick_refetch.sources[node] = pick_refetched;
                    self.fence.sources[node] = fenced[usize::from(event.is_store())];
                    self.full_fence.sources[node] = fully_fenced;
                    addressing |= self.pick_addr.sources[node];
                }
            }
            earlier |= own;
            nodes.push(own);
        }
        members(earlier).for_each(|node| self.same_thread.sources[node] = earlier);
    }

    /// Adds one location's order, in which each load follows the store that it reads.
    pub fn connect(&mut self, order: &[u8]) {
        let (mut earlier, mut last_store): (Set, Set) = (0, 0);
        for node in order.iter().map(|&node| usize::from(node)) {
            if self.loads >> node & 1 == 1 {
                self.rf.sources[node] = last_store;
            } else {
                self.co.sources[node] = earlier & self.stores;
                self.fr.sources[node] = earlier & self.loads;
                last_store = 1 << node;
            }
            earlier |= 1 << node;
        }
    }

    /// Puts a full fence just before `node`.
    pub fn add_fence_before(&mut self, node: usize) {
        let before = self.po.sources[node];
        let fenced = self.po.from(before).to(self.same_thread.sources[node] & !before);
        (self.fence, self.full_fence) = (self.fence | fenced, self.full_fence | fenced);
    }

    /// The accesses with any of these marks.
    pub fn marked(&self, marks: Marks) -> Set {
        members(self.loads | self.stores)
            .fold(0, |all, node| all | Set::from(self.marks[node].intersects(marks)) << node)
    }

    pub fn external(&self, relation: Relation) -> Relation {
        relation - self.same_thread
    }

    pub fn internal(&self, relation: Relation) -> Relation {
        relation & self.same_thread
    }
}
