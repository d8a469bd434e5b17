//! Stand-ins for helpers of the C library and of GCC. See the s390x sections of Drepper, "ELF
//! Handling For Thread-Local Storage", and "The GCC low-level runtime library" in GCC's internals.

use super::operands::general;

/// It takes an entry's offset from the GOT in `%r12`, and returns one from the thread pointer.
const TLS_GET_OFFSET: &str = "stg %r14,112(%r15); aghi %r15,-160; la %r2,0(%r2,%r12); \
    brasl %r14,@__tls_get_addr; ear %r1,%a0; sllg %r1,%r1,32; ear %r1,%a1; sgr %r2,%r1; \
    aghi %r15,160; lg %r14,112(%r15); br %r14";

pub fn helper(name: &str) -> Option<String> {
    if let Some(register) = name.strip_prefix("__s390_indirect_jump_") {
        general(&format!("%{register}"))?;
        return Some(format!("br %{register}"));
    }
    let body = match name {
        "__tls_get_offset" => TLS_GET_OFFSET,
        "__popcountdi2" => "popcnt %r2,%r2,8; br %r14",
        "__paritydi2" => "popcnt %r2,%r2,8; risbgz %r2,%r2,63,63,0; br %r14",
        "__clzdi2" => "flogr %r2,%r2; br %r14",
        "__ctzdi2" => "aghik %r1,%r2,-1; ncgrk %r2,%r1,%r2; popcnt %r2,%r2,8; br %r14",
        "__clrsbdi2" => "srag %r1,%r2,63; xgr %r2,%r1; flogr %r2,%r2; aghi %r2,-1; br %r14",
        _ => return None,
    };
    Some(body.to_owned())
}
