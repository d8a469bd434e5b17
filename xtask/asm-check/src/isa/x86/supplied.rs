//! Stand-ins for the helpers that libgcc, the C library's start files and the dynamic linker give.

pub fn for_x86_64(name: &str) -> Option<String> {
    let text = match name {
        "tlsdesc" => "mov 0x8(%rax),%rax; ret",
        "__popcountdi2" => "popcnt %rdi,%rax; ret",
        _ => return None,
    };
    Some(text.to_owned())
}

pub fn for_i386(name: &str) -> Option<String> {
    let text = match name {
        "tlsdesc" => "mov 0x4(%eax),%eax; ret",
        // GNU's variant takes its argument in %eax.
        "___tls_get_addr" => "sub $0x8,%esp; push %eax; call @__tls_get_addr; add $0xc,%esp; ret",
        "__stack_chk_fail_local" => "jmp @__stack_chk_fail",
        "__x86.get_pc_thunk.bx" => "mov (%esp),%ebx; ret",
        "__popcountsi2" => "popcnt 0x4(%esp),%eax; ret",
        "__popcountdi2" => "popcnt 0x4(%esp),%eax; popcnt 0x8(%esp),%edx; add %edx,%eax; ret",
        "__udivdi3" => return Some(division("xor %edx,%edx; div", "%rax")),
        "__umoddi3" => return Some(division("xor %edx,%edx; div", "%rdx")),
        "__divdi3" => return Some(division("cqto; idiv", "%rax")),
        "__moddi3" => return Some(division("cqto; idiv", "%rdx")),
        _ => return None,
    };
    Some(text.to_owned())
}

/// No CPU runs a stand-in, so this borrows x86-64's registers to divide in one step.
fn division(divide: &str, result: &str) -> String {
    let argument = |low: u32, to: &str| {
        let high = low + 4;
        format!("mov {high}(%esp),%e{to}; shl $32,%r{to}; mov {low}(%esp),%edx; or %rdx,%r{to}")
    };
    let (dividend, divisor) = (argument(4, "ax"), argument(12, "cx"));
    format!(
        "{dividend}; {divisor}; {divide} %rcx; mov {result},%rdx; mov %edx,%eax; shr $32,%rdx; ret"
    )
}
