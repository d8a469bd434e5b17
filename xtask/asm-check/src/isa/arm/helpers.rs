//! Stand-ins for what the kernel and libgcc give to a lock. See "Kernel-provided User Helpers" in
//! Linux's documentation, the "Run-time ABI for the Arm Architecture", and GCC's manual on `__sync`.

pub const KERNEL: &[(u64, &str)] = &[
    (0xffff_0f60, "__kuser_cmpxchg64"),
    (0xffff_0fa0, "__kuser_memory_barrier"),
    (0xffff_0fc0, "__kuser_cmpxchg"),
    (0xffff_0fe0, "__kuser_get_tls"),
];

/// Returns from an ordinary function, with any value left in the scratch registers that hold no
/// result: that is what the floating-point status reads as.
const RETURN_TWO_WORDS: &str =
    "vmrs r2, fpscr; vmrs r3, fpscr; vmrs ip, fpscr; vmrs apsr_nzcv, fpscr; bx lr";

fn return_one_word() -> String {
    format!("vmrs r1, fpscr; {RETURN_TWO_WORDS}")
}

pub fn supplied(name: &str) -> Option<String> {
    let fixed = match name {
        "__kuser_get_tls" | "__aeabi_read_tp" => "mrc 15, 0, r0, cr13, cr0, {3}; bx lr",
        "__kuser_memory_barrier" => "dmb ish; bx lr",
        // Both return 0, and set the carry, only if they stored.
        "__kuser_cmpxchg" => {
            "dmb ish; 1: ldrex ip, [r2]; subs r3, ip, r0; bne @2; strex r3, r1, [r2]; cmp r3, #0; \
             bne @1; dmb ish; 2: rsbs r0, r3, #0; bx lr"
        }
        "__kuser_cmpxchg64" => {
            "push {r4, r5, r6, r7}; ldrd r4, r5, [r0]; ldrd r6, r7, [r1]; dmb ish; \
             1: ldrexd r0, r1, [r2]; eor r0, r0, r4; eor r1, r1, r5; orrs r3, r0, r1; bne @2; \
             strexd r3, r6, r7, [r2]; cmp r3, #0; bne @1; dmb ish; \
             2: rsbs r0, r3, #0; pop {r4, r5, r6, r7}; bx lr"
        }
        // Here the descriptor's first word is its argument.
        "tlsdesc" => "ldr r0, [r0]; bx lr",
        "__aeabi_memcpy" | "__aeabi_memcpy4" | "__aeabi_memcpy8" => "b @memcpy",
        "__aeabi_memmove" | "__aeabi_memmove4" | "__aeabi_memmove8" => "b @memmove",
        "__aeabi_memclr" | "__aeabi_memclr4" | "__aeabi_memclr8" => {
            "mov r2, r1; mov r1, #0; b @memset"
        }
        "__aeabi_memset" | "__aeabi_memset4" | "__aeabi_memset8" => {
            "mov r3, r1; mov r1, r2; mov r2, r3; b @memset"
        }
        _ => return division(name).or_else(|| switch(name)).or_else(|| atomic(name)),
    };
    Some(fixed.to_owned())
}

/// A division by 0 raises `SIGFPE`.
fn division(name: &str) -> Option<String> {
    let (one_word, two_words) = (return_one_word(), RETURN_TWO_WORDS.to_owned());
    let (divide, result, ending) = match name {
        "__aeabi_idiv" | "__divsi3" => ("sdiv", "r2", one_word),
        "__aeabi_uidiv" | "__udivsi3" => ("udiv", "r2", one_word),
        "__modsi3" => ("sdiv", "r1", one_word),
        "__umodsi3" => ("udiv", "r1", one_word),
        "__aeabi_idivmod" => ("sdiv", "r2", two_words),
        "__aeabi_uidivmod" => ("udiv", "r2", two_words),
        _ => return None,
    };
    Some(format!(
        "cmp r1, #0; beq @1; {divide} r2, r0, r1; mls r1, r2, r1, r0; mov r0, {result}; {ending}; \
         1: udf #0"
    ))
}

/// Thumb-1 has no `tbb`. GCC calls these, with a table of distances after the call.
fn switch(name: &str) -> Option<String> {
    let (load, scale) = match name.strip_prefix("__gnu_thumb1_case_")? {
        "uqi" => ("ldrb", 0),
        "sqi" => ("ldrsb", 0),
        "uhi" => ("ldrh", 1),
        "shi" => ("ldrsh", 1),
        _ => return None,
    };
    Some(format!(
        "push {{r1}}; bic r1, lr, #1; add r1, r1, r0, lsl #{scale}; {load} r1, [r1]; \
         add lr, lr, r1, lsl #1; pop {{r1}}; bx lr"
    ))
}

/// How the `__sync` functions of one size spell what they share.
struct Size {
    /// What ends a load's or a store's name.
    suffix: &'static str,
    /// Where the old value is loaded, and where the new one is made.
    old: &'static str,
    new: &'static str,
    /// Compares the old value with the first argument.
    compare: &'static str,
    /// Takes the second argument as the new value.
    replace: &'static str,
    /// Moves a word to the result, as libgcc extends it.
    extend: &'static str,
}

impl Size {
    fn of(bytes: &str) -> Option<Self> {
        let narrow = |suffix, compare, extend| Self {
            suffix,
            old: "r4",
            new: "r6",
            compare,
            replace: "mov r6, r2",
            extend,
        };
        Some(match bytes {
            "1" => narrow("b", "eor ip, r4, r1; lsls ip, ip, #24", "sxtb"),
            "2" => narrow("h", "eor ip, r4, r1; lsls ip, ip, #16", "sxth"),
            "4" => narrow("", "cmp r4, r1", "mov"),
            "8" => Self {
                suffix: "d",
                old: "r4, r5",
                new: "r6, r7",
                compare: "eor ip, r4, r2; eor r1, r5, r3; orrs ip, ip, r1",
                replace: "ldrd r6, r7, [sp, #16]",
                extend: "mov",
            },
            _ => return None,
        })
    }

    fn is_double(&self) -> bool {
        self.suffix == "d"
    }

    /// Makes the new value from the old one and the first argument.
    fn combine(&self, operation: &str) -> Option<String> {
        let word = |[new, old, argument]: [&str; 3], add: &str, subtract: &str| {
            Some(match operation {
                "add" => format!("{add} {new}, {old}, {argument}"),
                "sub" => format!("{subtract} {new}, {old}, {argument}"),
                "and" => format!("and {new}, {old}, {argument}"),
                "or" => format!("orr {new}, {old}, {argument}"),
                "xor" => format!("eor {new}, {old}, {argument}"),
                "nand" => format!("and {new}, {old}, {argument}; mvn {new}, {new}"),
                "lock_test_and_set" => format!("mov {new}, {argument}"),
                _ => return None,
            })
        };
        if !self.is_double() {
            return word(["r6", "r4", "r1"], "add", "sub");
        }
        let low = word(["r6", "r4", "r2"], "adds", "subs")?;
        Some(format!("{low}; {}", word(["r7", "r5", "r3"], "adc", "sbc")?))
    }

    /// Runs `between` inside a pair, and has a barrier on each side, as the kernel's helper does.
    fn update(&self, between: &str) -> String {
        let Self { suffix, old, new, .. } = self;
        format!(
            "dmb ish; 1: ldrex{suffix} {old}, [r0]; {between}; strex{suffix} ip, {new}, [r0]; \
             cmp ip, #0; bne @1; dmb ish"
        )
    }
}

/// libgcc's atomics, for CPUs whose own instructions the compiler cannot count on.
fn atomic(name: &str) -> Option<String> {
    const SAVED: &str = "{r4, r5, r6, r7}";
    let one_word = return_one_word();
    if name == "__sync_synchronize" {
        return Some(format!("dmb ish; {one_word}"));
    }
    let (operation, bytes) = name.strip_prefix("__sync_")?.rsplit_once('_')?;
    let size = Size::of(bytes)?;
    let Size { suffix, old, new, compare, replace, extend } = size;
    let returning = |registers: &str| match registers.split_once(", ") {
        Some((low, high)) => {
            format!("mov r0, {low}; mov r1, {high}; pop {SAVED}; {RETURN_TWO_WORDS}")
        }
        None => format!("{extend} r0, {registers}; pop {SAVED}; {one_word}"),
    };
    let swap = size.update(&format!("{compare}; bne @2"));
    // libgcc gives up with no barrier, if a plain load shows another value.
    let look_and_swap = format!("{replace}; ldr{suffix} {old}, [r0]; {compare}; bne @2; {swap}");
    let outcome = format!("mov r0, #0; moveq r0, #1; pop {SAVED}; {one_word}");
    let body = match operation {
        "lock_release" if !size.is_double() => {
            return Some(format!("dmb ish; mov r1, #0; str{suffix} r1, [r0]; {one_word}"));
        }
        "lock_release" => format!("{}; {}", size.update("mov r6, #0; mov r7, #0"), returning(old)),
        "val_compare_and_swap" => format!("{look_and_swap}; 2: {}", returning(old)),
        "bool_compare_and_swap" if ["1", "2"].contains(&bytes) => {
            format!("{look_and_swap}; 2: {compare}; {outcome}")
        }
        "bool_compare_and_swap" => format!("{replace}; {swap}; 2: dmb ish; {compare}; {outcome}"),
        _ => {
            let (operation, result) = match operation {
                "lock_test_and_set" => (operation, old),
                _ => match operation.strip_prefix("fetch_and_") {
                    Some(operation) => (operation, old),
                    None => (operation.strip_suffix("_and_fetch")?, new),
                },
            };
            format!("{}; {}", size.update(&size.combine(operation)?), returning(result))
        }
    };
    Some(format!("push {SAVED}; {body}"))
}
