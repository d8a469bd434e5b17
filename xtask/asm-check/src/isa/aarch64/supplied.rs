//! Stand-ins for libgcc's outline atomics, and for the dynamic linker's TLS resolver. Both are in
//! the "System V ABI for the Arm 64-bit Architecture".

pub fn helper(name: &str) -> Option<String> {
    match name {
        "tlsdesc" => Some("ldr x0, [x0, #8]; ret".to_owned()),
        _ => outline_atomic(name),
    }
}

/// One such as `__aarch64_swp4_acq`, with both its branches.
fn outline_atomic(name: &str) -> Option<String> {
    let (operation, order) = name.strip_prefix("__aarch64_")?.split_once('_')?;
    let (operation, bytes) = operation.split_at(operation.find(|c: char| c.is_ascii_digit())?);
    let (r, size, extension) = match bytes {
        "1" => ('w', "b", ", uxtb"),
        "2" => ('w', "h", ", uxth"),
        "4" => ('w', "", ""),
        "8" => ('x', "", ""),
        _ => return None,
    };
    // The marks of the LSE instruction, of the load and of the store, and what follows the pair.
    let (marks, load, store, after) = match order {
        "relax" => ("", "", "", "nop"),
        "acq" => ("a", "a", "", "nop"),
        "rel" => ("l", "", "l", "nop"),
        "acq_rel" => ("al", "a", "l", "nop"),
        "sync" if operation == "swp" => ("a", "", "", "dmb ish"),
        "sync" => ("al", "", "l", "dmb ish"),
        _ => return None,
    };
    let combined =
        |instruction: &str| (format!("{r}0"), "x1", format!("{instruction} {r}17, {r}15, {r}0"));
    let (second, place, new) = match operation {
        "cas" => {
            (format!("{r}1"), "x2", format!("cmp {r}15, {r}0{extension}; b.ne @2; mov {r}17, {r}1"))
        }
        "swp" => (format!("{r}0"), "x1", format!("mov {r}17, {r}0")),
        "ldadd" => combined("add"),
        "ldclr" => combined("bic"),
        "ldeor" => combined("eor"),
        "ldset" => combined("orr"),
        _ => return None,
    };
    Some(format!(
        "adr x16, @__aarch64_have_lse_atomics; ldrb w16, [x16]; cbz w16, @1; \
         {operation}{marks}{size} {r}0, {second}, [{place}]; ret; \
         1: ld{load}xr{size} {r}15, [{place}]; {new}; st{store}xr{size} w16, {r}17, [{place}]; \
         cbnz w16, @1; 2: {after}; mov {r}0, {r}15; ret"
    ))
}
