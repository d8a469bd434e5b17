//! Power: Alglave, Maranget and Tautschnig, "Herding Cats" (2014), sections 4 and 6.

use super::{Execution, Marks, Relation};

pub fn allows<const N: usize>(x: &Execution<N>) -> bool {
    // `sync` is strong; `lwsync` and `eieio` are light.
    axioms_hold(x, preserved_program_order(x, x.po_loc), x.full_fence)
}

/// Each access is first initiated (`i`) and then committed (`c`). `same_location` is the order in
/// which accesses to one location must commit.
pub fn preserved_program_order<const N: usize>(
    x: &Execution<N>,
    same_location: Relation<N>,
) -> Relation<N> {
    let rfe = x.external(x.rf);
    let dependency = x.addr | x.data;
    let read_different_writes = x.po_loc & x.external(x.fr).then(rfe);
    let detour = x.po_loc & x.external(x.co).then(rfe);

    let mut ii = dependency | read_different_writes | x.internal(x.rf);
    let mut ci = x.ctrl_refetch | detour;
    let mut cc = dependency | same_location | x.ctrl | x.addr.then(x.po);
    let mut ic = ii | cc;
    loop {
        let before = (ii, ic, ci, cc);
        ci = ci | ci.then(ii) | cc.then(ci);
        ii = ii | ci | ic.then(ci) | ii.then(ii);
        cc = cc | ci | ci.then(ic) | cc.then(cc);
        ic = ic | ii | cc | ic.then(cc) | ii.then(ic);
        if before == (ii, ic, ci, cc) {
            return (ii.to(x.loads) | ic.to(x.stores)).from(x.loads);
        }
    }
}

/// The paper's generic model, in which stores may reach threads at different times.
pub fn axioms_hold<const N: usize>(
    x: &Execution<N>,
    preserved: Relation<N>,
    strong_fence: Relation<N>,
) -> bool {
    // The paper has one size of access. A wider store is taken to reach each thread in one piece.
    let (rf, fr, co) = match x.has_pieces {
        true => (x.si.then(x.rf), x.fr.then(x.si), x.si.then(x.co).then(x.si)),
        false => (x.rf, x.fr, x.co),
    };
    let (rfe, fre, coe) = (x.external(rf), x.external(fr), x.external(co));
    let happens_before = preserved | x.fence | rfe;
    let no_thin_air = happens_before.is_acyclic();

    let onwards = happens_before.repeated();
    let base = rfe.optional().then(x.fence).then(onwards);
    let communication = rfe | (fre | coe).then(rfe.optional());
    let propagates = base.from(x.stores).to(x.stores)
        | communication.optional().then(base.repeated()).then(strong_fence).then(onwards);
    let propagation = (co | propagates).is_acyclic();
    let observation = fre.then(propagates).then(onwards).is_irreflexive();

    let exclusive = x.marked(Marks::EXCLUSIVE);
    let exclusives_in_order = (x.co | x.po.from(exclusive).to(exclusive)).is_acyclic();

    // With it comes all that it overwrote, in part or whole.
    let is_untorn = || {
        let no_earlier = x.si | x.si.then(onwards & x.po).then(x.si);
        co.repeated().then(rfe).then(no_earlier).then(fre).is_irreflexive()
            && rf.then(x.si).then(fr).is_irreflexive()
    };

    no_thin_air
        && propagation
        && observation
        && exclusives_in_order
        && (!x.has_pieces || is_untorn())
}
