//! What running code under QEMU cannot show of RISC-V: the helpers' stand-ins, and the CPUs' levels.

use asm_check::InstructionSet::RiscV64;
use asm_check::image::Image;

fn image(source: &str) -> Image {
    Image::from_text(RiscV64, false, &format!("it: {source}; ret"))
}

fn run(source: &str, arguments: &[u64]) -> Result<u64, String> {
    asm_check::call(&image(source), "it", arguments).map_err(|stop| stop.to_string())
}

fn has(cpu: &str, text: &str) -> bool {
    let image = image(text);
    RiscV64.lack(RiscV64.cpu(cpu).unwrap(), image.instructions_of("it").unwrap()[0]).is_none()
}

#[test]
fn a_narrow_sync_helper_changes_only_its_own_bytes() {
    for (function, given, result, word) in [
        ("fetch_and_add_1", 0x7f, 0xbb, 0xaa3a_ccdd),
        ("sub_and_fetch_2", 0xaabc, 0xffff, 0xffff_ccdd),
        ("nand_and_fetch_1", 0x0f, 0xf4, 0xaaf4_ccdd),
        ("val_compare_and_swap_1", 0xbb, 0xbb, 0xaa07_ccdd),
        ("val_compare_and_swap_1", 0xbc, 0xbb, 0xaabb_ccdd),
        ("bool_compare_and_swap_2", 0xaabb, 1, 0x0007_ccdd),
        ("bool_compare_and_swap_2", 0x00bb, 0, 0xaabb_ccdd),
    ] {
        let source = format!(
            "addi sp,sp,-16; sd ra,8(sp); sw a0,0(sp); addi a0,sp,2; jal @__sync_{function}; \
             lwu a1,0(sp); slli a0,a0,32; or a0,a0,a1; ld ra,8(sp); addi sp,sp,16"
        );
        assert_eq!(run(&source, &[0xaabb_ccdd, given, 7]), Ok(result << 32 | word), "{function}");
    }
}

#[test]
fn a_function_keeps_the_saved_registers_of_both_kinds() {
    let keeps = |source: &str| run(&format!("{source}; li a0,0"), &[]).is_ok();
    for register in ["gp", "tp", "s0", "s1", "s2", "s11"] {
        assert!(!keeps(&format!("li {register},1")), "{register}");
    }
    for register in ["fs0", "fs1", "fs2", "fs11"] {
        assert!(!keeps(&format!("fmv.d.x {register},zero")), "{register}");
    }
    assert!(keeps(
        "li t2,0; li a7,0; li t3,0; fmv.d.x ft7,zero; fmv.d.x fa0,zero; fmv.d.x ft8,zero"
    ));
}

#[test]
fn each_instruction_comes_with_its_extension() {
    for (lacking, having, mnemonics) in [
        ("rv64imc", "rv64imac", "lr.w.aq sc.d amoswap.w.aqrl"),
        ("rv64imac", "sifive-u74", "fld fadd.s fence.i"),
        ("rv64gc", "rv64gc_zba", "sh1add sh2add.uw sh3add"),
        ("rv64gc", "rv64gc_zba_zbb", "andn orn xnor min maxu clz ctzw cpop rev8"),
        ("rv64gc", "rv64gc_zacas", "amocas.w amocas.d.aqrl"),
        ("rv64gc", "rv64gc_zabha", "amoswap.b amoadd.h.aq"),
        ("rv64gc_zabha", "rv64gc_zabha_zacas", "amocas.b"),
        ("rv64gc_zacas", "rv64gc_zabha_zacas", "amocas.h"),
        ("rv64gc", "rv64gc_zalasr", "lw.aq lb.aqrl sd.rl sh.aqrl"),
        ("rv64gc", "rva23u64", "wrs.nto wrs.sto czero.eqz czero.nez"),
    ] {
        for mnemonic in mnemonics.split(' ') {
            assert!(!has(lacking, mnemonic) && has(having, mnemonic), "{mnemonic}");
        }
    }
    assert!(has("rv64i", "pause") && has("rv64i", "prefetch.w 0(a0)"));
    for text in ["wfi", "csrr a0,mhartid", "csrw cycle,a0", "cbo.inval (a0)"] {
        assert!(!has("rva23u64", text), "{text}");
    }
}
