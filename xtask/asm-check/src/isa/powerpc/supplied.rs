//! The routines with which code built for size saves and restores registers. The linker makes the
//! 64-bit ones, and libgcc has the others. See "Register Save and Restore Functions" in each ABI.

/// `_restgpr_29_x` as `_restgpr`, 29 and `_x`.
fn split(name: &str) -> Option<(&str, i64, &str)> {
    let (stem, ending) = name.strip_suffix("_x").map_or((name, ""), |stem| (stem, "_x"));
    let (family, first) = stem.rsplit_once('_')?;
    Some((family, first.parse().ok().filter(|first| (14..32).contains(first))?, ending))
}

/// One instruction for each register from `first` on, whose slots end at `base`.
fn each(first: i64, access: &str, bytes: i64, base: &str) -> String {
    (first..32)
        .map(|number| format!("{access}{number},{}({base}); ", (number - 32) * bytes))
        .collect()
}

/// The vector registers' slots end at r0.
fn each_vector(first: i64, access: &str, scratch: &str) -> String {
    let one =
        |number| format!("li {scratch},{}; {access}{number},{scratch},r0; ", (number - 32) * 16);
    (first..32).map(one).collect()
}

/// The linker's stub has already tried the short cut that this name promises.
fn thread_address(name: &str) -> Option<String> {
    (name == "__tls_get_addr_opt").then(|| "b @__tls_get_addr".to_owned())
}

pub fn supplied32(name: &str) -> Option<String> {
    const LEAVE: &str = "lwz r0,4(r11); mtlr r0; mr r1,r11; ";
    let Some((family, first, ending)) = split(name) else { return thread_address(name) };
    let body = match (family, ending) {
        ("_savegpr", "") => each(first, "stw r", 4, "r11"),
        ("_restgpr", "") => each(first, "lwz r", 4, "r11"),
        ("_restgpr", _) => each(first, "lwz r", 4, "r11") + LEAVE,
        ("_savefpr", "") => each(first, "stfd f", 8, "r11"),
        ("_restfpr", "") => each(first, "lfd f", 8, "r11"),
        ("_restfpr", _) => each(first, "lfd f", 8, "r11") + LEAVE,
        ("_savevr", "") if first >= 20 => each_vector(first, "stvx v", "r11"),
        ("_restvr", "") if first >= 20 => each_vector(first, "lvx v", "r11"),
        _ => return None,
    };
    Some(body + "blr")
}

pub fn supplied64(name: &str) -> Option<String> {
    const SAVE_LINK: &str = "std r0,16(r1); ";
    const RESTORE_LINK: &str = "ld r0,16(r1); mtlr r0; ";
    let Some((family, first, "")) = split(name) else { return thread_address(name) };
    let body = match family {
        "_savegpr0" => each(first, "std r", 8, "r1") + SAVE_LINK,
        "_restgpr0" => each(first, "ld r", 8, "r1") + RESTORE_LINK,
        "_savegpr1" => each(first, "std r", 8, "r12"),
        "_restgpr1" => each(first, "ld r", 8, "r12"),
        "_savefpr" => each(first, "stfd f", 8, "r1") + SAVE_LINK,
        "_restfpr" => each(first, "lfd f", 8, "r1") + RESTORE_LINK,
        "_savevr" if first >= 20 => each_vector(first, "stvx v", "r12"),
        "_restvr" if first >= 20 => each_vector(first, "lvx v", "r12"),
        _ => return None,
    };
    Some(body + "blr")
}
