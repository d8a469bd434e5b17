//! Signed return addresses. Arm ARM (DDI 0487), "Pointer authentication".
//!
//! A signature here tells only the key and the kind of modifier. It is added to the link, which
//! so stays an offset from the return address. Other pointers are never signed.

use super::registers::LINK;
use crate::isa::{Decoded, Expr, Op, Parts};

/// A signature lies above these.
const ADDRESS_BITS: u32 = 48;

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    match (parts.mnemonic.split_at_checked(3)?, parts.operands.as_slice()) {
        (("pac" | "aut", "ia1716" | "ib1716"), []) => {}
        (("pac", kind), []) => out.set(LINK, LINK.get() + signature(kind)?),
        (("aut", kind), []) => {
            let address = authenticated(kind, out)?;
            out.set(LINK, address);
        }
        (("ret", key @ ("aa" | "ab")), []) => {
            let address = authenticated(if key == "aa" { "iasp" } else { "ibsp" }, out)?;
            out.jump(address);
        }
        (("ret", ""), []) => {
            let reason = "its return address is still signed, or is no address";
            out.push(Op::Require(signature_of_link().equals_zero(), reason));
            out.jump(LINK);
        }
        _ if parts.mnemonic == "xpaclri" => out.set(LINK, LINK.get().low(ADDRESS_BITS)),
        _ => return None,
    }
    Some(())
}

/// They are far enough apart that signing twice gives none of them.
fn signature(kind: &str) -> Option<i64> {
    let position = ["iasp", "ibsp", "iaz", "ibz"].iter().position(|&known| known == kind)?;
    Some(1 << ADDRESS_BITS << (2 * position))
}

fn signature_of_link() -> Expr {
    LINK.get() & (-1 << ADDRESS_BITS)
}

fn authenticated(kind: &str, out: &mut Decoded) -> Option<Expr> {
    let signature = signature(kind)?;
    let reason = "it authenticates a return address that was not signed that way";
    out.push(Op::Require(signature_of_link().equals(signature), reason));
    Some(LINK.get() - signature)
}
