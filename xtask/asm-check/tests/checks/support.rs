use asm_check::listing::{Listing, as_objdump};

pub fn listing(source: &str) -> Listing {
    Listing::parse(&as_objdump(source)).unwrap()
}
