//! What running code cannot show of MIPS: register names, barriers and the CPUs' levels.

use asm_check::InstructionSet::{self, Mips, Mips64};
use asm_check::MemoryModel;
use asm_check::clients::{FenceKind, Subject, of_fence};
use asm_check::explain::Verdict;
use asm_check::image::Image;

fn image(set: InstructionSet, source: &str) -> Image {
    Image::from_text(set, true, &format!("it: {source}; jr ra; nop"))
}

fn run(set: InstructionSet, source: &str, arguments: &[u64]) -> Result<u64, String> {
    asm_check::call(&image(set, source), "it", arguments).map_err(|stop| stop.to_string())
}

fn has(cpu: &str, text: &str) -> bool {
    let image = image(Mips64, text);
    Mips64.lack(Mips64.cpu(cpu).unwrap(), image.instructions_of("it").unwrap()[0]).is_none()
}

#[test]
fn each_abi_has_its_own_names_and_arguments() {
    let arguments = [1, 2, 3, 4, 5];
    assert_eq!(run(Mips64, "li t0,9; move v0,a4", &arguments), Ok(5));
    assert_eq!(run(Mips, "lw v0,16(sp)", &arguments), Ok(5));
    assert!(run(Mips, "move v0,a4", &arguments).is_err());
}

#[test]
fn each_abi_keeps_its_own_registers_and_frame() {
    for (source, suits_o32, suits_n64) in [
        ("li gp,1", true, false),
        ("move s8,zero", false, false),
        ("mtc1 zero,$f20", false, true),
        ("mtc1 zero,$f25", false, false),
        ("mtc1 zero,$f19", true, true),
        ("sw zero,12(sp)", true, false),
        ("sw zero,16(sp)", false, false),
    ] {
        let suits = |set| run(set, &format!("{source}; li v0,0"), &[]).is_ok();
        assert_eq!((suits(Mips), suits(Mips64)), (suits_o32, suits_n64), "{source}");
    }
}

#[test]
fn a_system_call_has_its_abis_number_and_destroys_the_temporaries() {
    for (set, sched_yield) in [(Mips, 4162), (Mips64, 5023)] {
        let call = format!("li t8,1; li a3,1; li v0,{sched_yield}; syscall");
        assert_eq!(run(set, &format!("{call}; or v0,a3,a0"), &[6]), Ok(6));
        assert!(run(set, &format!("{call}; move v0,t8"), &[]).is_err());
    }
    assert!(run(Mips64, "li v0,4162; syscall", &[]).is_err());
}

#[test]
fn a_lighter_sync_orders_only_what_its_type_says() {
    for (text, expected) in [
        ("sync", [true, true, true]),
        ("sync_mb", [true, true, true]),
        ("sync_acquire", [false, true, false]),
        ("sync_rmb", [false, true, false]),
        ("sync_release", [false, false, true]),
        ("sync_wmb", [false, false, true]),
        ("syncw", [false, false, true]),
        ("sync 0x2", [false, false, false]),
    ] {
        let image = &image(Mips, text);
        let subject = Subject::new(image, MemoryModel::Weak, &|_| None);
        let holds = |kind| {
            let obligations = of_fence("it", "it", kind);
            let verdict =
                Verdict::of(&subject, None, obligations.len(), &subject.search(&obligations));
            verdict.violations.is_ok_and(|violations| violations.is_empty())
        };
        assert_eq!(
            [FenceKind::Full, FenceKind::Read, FenceKind::Write].map(holds),
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_32_bit_cpu_has_no_doublewords() {
    for mnemonic in
        "lld scd ld sd dadd daddi daddiu daddu dsub dsubu dsll dsll32 dsllv dsrl dsra32".split(' ')
    {
        assert!(has("mips64r2", mnemonic) && !has("mips32r2", mnemonic), "{mnemonic}");
    }
}

#[test]
fn release_2_has_nothing_of_release_6() {
    for mnemonic in
        "llwp scwp lldp scdp beqc bnec beqzc bnezc bc balc jic jialc seleqz selnez".split(' ')
    {
        assert!(!has("mips64r2", mnemonic) && !has("mips32r2", mnemonic), "{mnemonic}");
    }
}

#[test]
fn each_instruction_comes_with_its_level() {
    for (text, lacking, having) in [
        ("movn v0,a0,a1", "mips3", "mips4"),
        ("pref 0x0,0(a0)", "mips2", "mips32"),
        ("bc1t $fcc1,@it", "mips2", "mips32"),
        ("clz v0,a0", "mips4", "mips64"),
        ("seb v0,a0", "mips32", "mips32r2"),
        ("rdhwr v0,hwr_cc", "mips64", "mips64r2"),
        ("dext v0,a0,0x0,0x20", "mips64", "mips64r2"),
        ("saa v0,(a0)", "octeon", "octeon+"),
        ("laa v0,(a0),a1", "octeon+", "octeon2"),
    ] {
        assert!(!has(lacking, text) && has(having, text), "{text}");
    }
    for text in ["pause", "sync_acquire", "rdhwr v1,$29"] {
        assert!(has("mips2", text), "{text}");
    }
    for text in ["wait", "mfc0 v0,c0_count", "mflo v0,$ac1", "jalx @it"] {
        assert!(!has("mips64r2", text), "{text}");
    }
}

#[test]
fn the_kernels_registers_keep_nothing() {
    for set in [Mips, Mips64] {
        let through = |name| run(set, &format!("move {name},sp; sw a0,-8({name}); li v0,0"), &[1]);
        for name in ["k0", "k1"] {
            assert!(through(name).unwrap_err().contains("never set"), "{name}");
            assert!(run(set, &format!("li {name},1; move v0,{name}"), &[]).is_err(), "{name}");
        }
        assert_eq!(run(set, "li k0,1; li t9,2; move v0,t9", &[]), Ok(2));
    }
}
