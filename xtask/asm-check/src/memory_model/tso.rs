//! Total store order: Owens, Sarkar and Sewell, "A Better x86 Memory Model: x86-TSO" (2009), in
//! its axiomatic form. Only a store followed by a load may be seen out of order.

use super::{Execution, Marks};

pub fn allows(x: &Execution) -> bool {
    let preserved = x.po - x.po.from(x.stores).to(x.loads);
    // A locked instruction drains the store buffer, whether or not it stores.
    let atomic = x.marked(Marks::ATOMIC);
    let implied = x.po.from(atomic) | x.po.to(atomic);

    let happens_before = preserved | implied | x.fence | x.external(x.rf) | x.co | x.fr;
    happens_before.is_acyclic()
}
