//! What may stand where in an IT block.

use super::target;
use crate::tools::Bench;

#[test]
#[ignore = "needs the cross tools"]
fn only_the_last_instruction_of_an_it_block_may_jump() {
    let Some(target) = target("armv7") else { return };
    let bench = Bench::new("arm-blocks", &target, "");
    let run = |code: &str| {
        let start = ".syntax unified; .thumb; .globl it; .type it, %function; it: cmp r0, #0";
        bench.write("it.s", format!("{start}; {code}; nop; nop; 1: bx lr; .size it, . - it\n"));
        bench.run("as", "-march=armv7-a it.s -o it.o").unwrap();
        asm_check::call(&bench.load(&["it.o"]).unwrap(), "it", &[0])
            .map_err(|stop| stop.to_string())
    };
    for code in [
        "itt eq; moveq r1, #1; beq 1f",
        "ite eq; moveq r1, #1; bne.w 1f; bne.n 1f; bne.w 1f; cbnz r0, 1f; it eq; bxeq lr",
        "itete ne; movne r1, #1; nopeq; addne.w r1, #1; moveq r1, r0; beq 1f",
    ] {
        assert_eq!(run(code), Ok(0), "{code}");
    }
    // The assembler refuses these, unless it cannot see the `it`.
    let (it_eq, itt_eq, itt_ne) = (0xbf08, 0xbf04, 0xbf1c);
    for (it, code, expected) in [
        (itt_eq, "b.n 1f", "before the end"),
        (itt_ne, "bx lr", "before the end"),
        (itt_eq, "mov pc, lr", "before the end"),
        (it_eq, "cbz r0, 1f", "inside an IT block"),
        (it_eq, "beq.n 1f", "inside an IT block"),
        (it_eq, "beq.w 1f", "inside an IT block"),
        (it_eq, ".inst.n 0xbf08", "inside an IT block"),
    ] {
        let outcome = run(&format!(".inst.n {it}; {code}"));
        assert!(outcome.as_ref().is_err_and(|stop| stop.contains(expected)), "{code}: {outcome:?}");
    }
}
