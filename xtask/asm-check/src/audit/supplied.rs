//! Stand-ins for helpers that compiled locks call and their files do not hold. Each does what its
//! interface promises, and no more.

use std::collections::BTreeSet;

use crate::listing::as_objdump;

/// Linux's `kuser_memory_barrier` and `kuser_cmpxchg`, which code built for ARMv5 calls by
/// address. See "Kernel-provided User Helpers" in the kernel's documentation.
const ARM_KERNEL: &str = "0xffff0fa0: dmb ish; bx lr; \
    0xffff0fc0: dmb ish; 1: ldrex ip, [r2]; cmp ip, r0; bne @2; strex r3, r1, [r2]; cmp r3, #0; \
    bne @1; dmb ish; subs r0, r0, r0; bx lr; 2: mov r0, #1; cmp r0, #2; bx lr";

/// As a listing, those that the listing `text` may need.
pub fn helpers(text: &str) -> String {
    let is_arm =
        text.lines().take(3).any(|line| line.contains("file format") && line.ends_with("arm"));
    let undefined = text.lines().filter(|line| line.contains("*UND*"));
    let names: BTreeSet<_> = undefined.filter_map(|line| line.split_whitespace().last()).collect();
    let sources = names.into_iter().filter_map(outline_atomic);
    sources.chain(is_arm.then(|| ARM_KERNEL.to_owned())).map(|source| as_objdump(&source)).collect()
}

/// An AArch64 outline atomic, such as `__aarch64_swp4_acq`, with both its branches.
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
        "{name}: adrp x16, 0; ldrb w16, [x16]; cbz w16, @1; \
         {operation}{marks}{size} {r}0, {second}, [{place}]; ret; \
         1: ld{load}xr{size} {r}15, [{place}]; {new}; st{store}xr{size} w16, {r}17, [{place}]; \
         cbnz w16, @1; 2: {after}; mov {r}0, {r}15; ret"
    ))
}
