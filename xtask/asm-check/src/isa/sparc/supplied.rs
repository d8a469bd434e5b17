//! Stand-ins for GCC's helpers, which V9 code calls for want of instructions. See "The GCC
//! low-level runtime library" in GCC's internals manual.

use super::registers::register;

pub fn helper(name: &str) -> Option<String> {
    if let Some(to) = name.strip_prefix("__sparc_get_pc_thunk.") {
        register(&format!("%{to}"))?;
        return Some(format!("retl; add %o7, %{to}, %{to}"));
    }
    // The swaps go through the word in which the first argument may be kept.
    let swapped = |store, load| {
        format!("add %sp, 2175, %g1; {store} %o0, [ %g1 ]; retl; {load} [ %g1 ] #ASI_P_L, %o0")
    };
    let body = match name {
        "__bswapsi2" => return Some(swapped("st", "ldswa")),
        "__bswapdi2" => return Some(swapped("stx", "ldxa")),
        "__popcountdi2" => "retl; popc %o0, %o0",
        "__paritydi2" => "popc %o0, %o0; retl; and %o0, 1, %o0",
        "__clzdi2" => "retl; lzcnt %o0, %o0",
        "__ctzdi2" => "sub %o0, 1, %g1; andn %g1, %o0, %g1; retl; popc %g1, %o0",
        "__ffsdi2" => {
            "sub %o0, 1, %g1; xor %g1, %o0, %g1; popc %g1, %g1; retl; movrne %o0, %g1, %o0"
        }
        "__clrsbdi2" => "srax %o0, 63, %g1; xor %o0, %g1, %o0; lzcnt %o0, %o0; retl; dec %o0",
        _ => return None,
    };
    Some(body.to_owned())
}
