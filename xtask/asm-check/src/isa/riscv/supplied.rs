//! Stand-ins for what libgcc, libatomic and the dynamic linker give RISC-V code. Each does what its
//! interface promises, and no more. See GCC's manual on its `__atomic` and `__sync` built-ins.

pub fn supplied(name: &str) -> Option<String> {
    if name == "tlsdesc" {
        Some("ld a0,8(a0); jr t0".to_owned())
    } else if let Some(count) = name.strip_prefix("__riscv_save_") {
        let (size, stores) = frame("sd", count)?;
        Some(format!("addi sp,sp,-{size}; {stores} jr t0"))
    } else if let Some(count) = name.strip_prefix("__riscv_restore_") {
        let (size, loads) = frame("ld", count)?;
        Some(format!("{loads} addi sp,sp,{size}; ret"))
    } else {
        narrow_atomic(name)
    }
}

/// The size of a `-msave-restore` frame for ra and `count` saved registers, and an access to each
/// of its slots. One that the alignment leaves over holds the next register.
fn frame(access: &str, count: &str) -> Option<(usize, String)> {
    let count = count.parse::<usize>().ok().filter(|&count| count <= 12)?;
    let slots = (count + 1).next_multiple_of(2);
    let registers = ["ra".to_owned()].into_iter().chain((0..12).map(|number| format!("s{number}")));
    let line = |(slot, register)| format!("{access} {register},{}(sp); ", 8 * slot);
    Some((8 * slots, (0..slots).rev().zip(registers).map(line).collect()))
}

/// Before version 13, GCC calls these for an atomic of one or two bytes.
fn narrow_atomic(name: &str) -> Option<String> {
    let (name, size, spare_bits) = match name.rsplit_once('_')? {
        (name, "1") => (name, 'b', 56),
        (name, "2") => (name, 'h', 48),
        _ => return None,
    };
    let narrow = format!("slli a0,t0,{spare_bits}; srli a0,a0,{spare_bits}");
    if let Some(operation) = name.strip_prefix("__sync_") {
        let compare = format!("mv t0,a1; amocas.{size} t0,a2,(a0); {narrow}");
        let body = match operation {
            "lock_test_and_set" => {
                return Some(format!("amoswap.{size}.aq t0,a1,(a0); {narrow}; ret"));
            }
            "val_compare_and_swap" => compare,
            "bool_compare_and_swap" => {
                format!("{compare}; xor a0,a0,a1; slli a0,a0,{spare_bits}; seqz a0,a0")
            }
            _ => format!("{}; {narrow}", update(&operation.replacen("_and_", "_", 1), size, "")?),
        };
        return Some(format!("fence rw,rw; {body}; fence rw,rw; ret"));
    }
    match name.strip_prefix("__atomic_")? {
        // The library's function has no argument for weakness.
        "compare_exchange" => by_order("a3", |order| {
            Some(format!(
                "l{size} t1,0(a1); mv t0,t1; amocas.{size}{order} t0,a2,(a0); bne t0,t1,@9; \
                 li a0,1; ret"
            ))
        })
        .map(|attempts| format!("{attempts}; 9: s{size} t0,0(a1); li a0,0; ret")),
        operation => by_order("a2", |order| {
            Some(format!("{}; {narrow}; ret", update(operation, size, order)?))
        }),
    }
}

/// Leaves the function's result in t0, not yet narrowed.
fn update(function: &str, size: char, order: &str) -> Option<String> {
    let (operation, returns_new) = match function.split_once('_') {
        None if function == "exchange" => return Some(format!("amoswap.{size}{order} t0,a1,(a0)")),
        Some(("fetch", operation)) => (operation, false),
        Some((operation, "fetch")) => (operation, true),
        _ => return None,
    };
    let (before, operation) = match operation {
        "sub" => ("neg a1,a1; ", "add"),
        "add" | "and" | "or" | "xor" => ("", operation),
        _ => return None,
    };
    let after = if returns_new { format!("; {operation} t0,t0,a1") } else { String::new() };
    Some(format!("{before}amo{operation}.{size}{order} t0,a1,(a0){after}"))
}

/// Runs `body` with the marks for the C11 order in `register`.
fn by_order(register: &str, body: impl Fn(&str) -> Option<String>) -> Option<String> {
    let [relaxed, acquire, release, both] = ["", ".aq", ".rl", ".aqrl"].map(body);
    Some(format!(
        "beqz {register},@1; li t0,3; bltu {register},t0,@2; beq {register},t0,@3; \
         {}; 1: {}; 2: {}; 3: {}",
        both?, relaxed?, acquire?, release?
    ))
}
