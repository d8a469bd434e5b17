//! gas for PowerPC.

use asm_check::InstructionSet;

use super::settings::{Architecture, Dispute, Exception, Gas, Mode, Settings, as_printed};

pub const ARCHITECTURE: Architecture = Architecture {
    sets: &[InstructionSet::PowerPc, InstructionSet::PowerPc64],
    settings,
    exceptions: EXCEPTIONS,
};

const EXCEPTIONS: &[Exception] = &[
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: concat!(
            r"attn|h?rf(i|id|ci|mci)|doze|nap|sleep|rvwinkle|slbia|tlb.*|trechkpt\.|(slb.*|",
            r"dcbi|wrteei?|msg(snd|clr)p?|.*cix|treclaim\.|hash(st|chk)p|ev(l|st)ddepx|sc|",
            r"m[ft](msrd?|srd?(in)?|dcrx?)|mfapidi) .*"
        ),
        reason: "only a kernel may run it",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: concat!(
            r"m[ft](spr|sprg|srr.|sdr1|asr|.bat.|u?amor|amr|cfar|ctrl|dar|dec|dscr|dsisr|ear|",
            r"hmee?r|ic|mmcr.|pir|pmc.?|pmr|pvr|rtc.|vtb) .*|mttb. .*"
        ),
        reason: "gas takes any special register, a kernel's or another CPU's too",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "",
        instruction: concat!(
            r"(ec[io]wx|icswx\.?|pbt\.|rfebb|mfbhrbe|clrbhrb|mtsle|[di]cb(tls|tstls|lc)e?|",
            r"bblels|bbelr)( .*)?"
        ),
        reason: "it traps unless a kernel has turned its facility on",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "970",
        instruction: r"(lq|stq|mcrxr) .*|(fres|frsqrte)\.? f\d+,f\d+,1",
        reason: "the 970 leaves these to a kernel, or has no such operand",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "power8",
        instruction: r"vabsdu. .*",
        reason: "the ISA has it from version 3.0",
    },
    Exception {
        dispute: Dispute::ListRefuses,
        cpus: "8548",
        instruction: concat!(
            r"lwarx .*,1|(mfocrf|mcrfs|mtfs.*|fsqrts?\.?|fres?\.?|frsqrtes?\.?|evfsn?m(add|",
            r"sub)|evmwl(ssf|smf).*|evmwh.*a[an].*) .*"
        ),
        reason: "gas takes it for the e500, whose manual does not have it",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "",
        instruction: r"b[a-z]+[+-].*",
        reason: "the encoding of a branch's hint has changed, and either is only a hint",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "",
        instruction: r"yield|mdoio|mdoom|miso|exser|dcbna .*|dcbt(st)?(ct|ds|t)? .*",
        reason: "a hint that an older CPU runs as a plain no-op or touch",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "",
        instruction: r"mtcrf (1|2|4|8|16|32|64|128),.*",
        reason: "gas writes `mtocrf` for one field",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "",
        instruction: r"eieio|m[ft]vrsave .*",
        reason: "Book E calls these `mbar` and USPRG0",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "power7 power8 powerpc64le",
        instruction: r"m[ft](uamr|udscr|tar|tf[hi]ar|texasru?) .*",
        reason: "gas knows these registers only by number before POWER9",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "603 603e ec603e e300c2 e300c3 604 604e 740 750 G3 7400 7450 G4",
        instruction: r"mftbu? .*",
        reason: "these CPUs ignore the bit in which `mftb` and `mfspr` differ",
    },
    Exception {
        dispute: Dispute::GasRefuses,
        cpus: "7400",
        instruction: r"dcba .*",
        reason: "the 7400's manual has it",
    },
];

const EVERYTHING: &str = "-mregnames -mpower10 -many";

const RARE: &str = "sync; lwsync; ptesync; phwsync; plwsync; stsync; isync; eieio; mbar 1; \
    lwarx 3,0,4,1; lbarx 3,0,4; lharx 3,0,4; ldarx 3,0,4; lqarx 4,0,3; stbcx. 3,0,4; stqcx. 4,0,3; \
    lwat 4,3,0; stdat 4,3,0; mftb 3; mftbu 3; .long 0x7c6c42e6; mfocrf 3,8; mtocrf 8,3; mcrxr 0; \
    yield; mdoio; miso; cctpl; db16cyc; exser; xnop; wait; pause_short; sc; scv 0; btar; mttar 3; \
    mtppr 3; mfvrsave 3; mfspr 3,128; mfspr 3,512; mfspr 3,526; dcbz 0,3; dcbzl 0,3; dcba 0,3; \
    dcbfl 0,3; dcbtt 0,3; icbt 0,0,3; tbegin. 0; tend. 0; darn 3,1; pld 3,8(4); pli 3,8; pnop";

fn settings(_: InstructionSet) -> Settings {
    Settings {
        preamble: "",
        cpu,
        everything: vec![Gas::options(EVERYTHING), Gas::options("-mregnames -me500")],
        modes: vec![Mode::of_words("power", Gas::options(EVERYTHING), RARE)],
        line: as_printed,
        alike: &["lt gt eq so"],
    }
}

fn cpu(name: &str) -> Option<Gas> {
    let option = match name {
        "powerpc" | "603" | "603e" | "ec603e" | "604" | "604e" | "740" | "750" | "G3" => "ppc",
        "e300c2" | "e300c3" => "e300",
        "G4" => "7450",
        "801" | "823" => "821",
        "8540" | "8548" => "e500",
        "powerpc64" | "rs64" | "630" | "power3" => "ppc64",
        "970" | "G5" => "power4 -maltivec",
        "power5+" => "power5",
        "power6x" => "power6",
        "powerpc64le" => "power8",
        _ => name.trim_end_matches("fp"),
    };
    Some(Gas::options(format!("-mregnames -m{option}")))
}
