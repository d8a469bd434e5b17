//! Total store order: Owens, Sarkar and Sewell, "A Better x86 Memory Model: x86-TSO" (2009), in
//! its axiomatic form. Only a store followed by a load may be seen out of order. Mixed sizes are as
//! in Alglave and others, "Armed Cats" (2021).

use super::{Execution, Marks};

pub fn allows<const N: usize>(x: &Execution<N>) -> bool {
    let preserved = x.po - x.po.from(x.stores).to(x.loads);
    // A locked instruction drains the store buffer, whether or not it stores.
    let atomic = x.marked(Marks::ATOMIC);
    let implied = x.po.from(atomic) | x.po.to(atomic);

    let observed_by = x.external(x.rf | x.co | x.fr).then(x.si);
    let happens_before = preserved | implied | x.fence | observed_by;
    happens_before.is_acyclic()
}
