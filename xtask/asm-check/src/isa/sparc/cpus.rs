//! What each CPU has. The SPARC Architecture Manual, version 9, appendix A; UltraSPARC Architecture
//! 2005; and Oracle SPARC Architecture 2011, 2015 and 2017, chapter 7.

use std::sync::LazyLock;

use super::memory::named_space;
use crate::isa::cpu::Mnemonics;
use crate::isa::{Cpu, Extension, Instruction};

const V9: Extension = Extension("SPARC V9");
const VIS: Extension = Extension("the UltraSPARC's VIS");
const VIS2: Extension = Extension("the UltraSPARC III's VIS 2");
const T1: Extension = Extension("an UltraSPARC T1 or later");
const T3: Extension = Extension("a SPARC T3 or later");
const T4: Extension = Extension("a SPARC T4 or later");
const M7: Extension = Extension("a SPARC M7 or later");
const M8: Extension = Extension("a SPARC M8");

const NIAGARA: &[Extension] = &[V9, VIS, VIS2, T1];

pub const CPUS: &[Cpu] = &[
    Cpu { names: "v9", has: &[&[V9]] },
    Cpu { names: "ultrasparc", has: &[&[V9, VIS]] },
    Cpu { names: "ultrasparc3", has: &[&[V9, VIS, VIS2]] },
    Cpu { names: "niagara niagara2", has: &[NIAGARA] },
    Cpu { names: "niagara3", has: &[NIAGARA, &[T3]] },
    Cpu { names: "niagara4", has: &[NIAGARA, &[T3, T4]] },
    Cpu { names: "niagara7", has: &[NIAGARA, &[T3, T4, M7]] },
    Cpu { names: "m8", has: &[NIAGARA, &[T3, T4, M7, M8]] },
];

/// Linux emulates `popc`, quads and the T1's missing part of VIS, as the architecture expects.
static MNEMONICS: LazyLock<Mnemonics> = LazyLock::new(|| {
    let integer = "{ne,e,g,le,ge,l,gu,leu,cc,cs,pos,neg,vc,vs}";
    let floating = "{u,g,ug,l,ul,lg,ne,e,ue,ge,uge,le,ule,o}";
    let conditional = format!(
        "{{b,t,mov,fmovs,fmovd,fmovq}}{integer} {{fb,mov,fmovs,fmovd,fmovq}}{floating} \
         {{b,fb,t,mov,fmovs,fmovd,fmovq}}{{a,n}}"
    );
    Mnemonics::new(&[
        (V9, &conditional),
        (
            V9,
            "b fb br{z,lez,lz,nz,gz,gez} {movr,fmovrs,fmovrd,fmovrq}{e,lez,lz,ne,gz,gez} \
             call jmp jmpl ret retl return rett save restore flushw illtrap unimp nop \
             {add,addc,sub,subc,and,andn,or,orn,xor,xnor,umul,smul,udiv,sdiv,inc,dec}{,cc} \
             t{add,sub}cc{,tv} mulscc mulx {u,s}divx popc s{ll,rl,ra}{,x} \
             sethi mov cmp tst btst neg signx clruw clr{,b,h,x} \
             ld{,ub,sb,uh,sh,uw,sw,x,d,q,tw,stub}{,a} st{,b,h,w,x,d,q,tw}{,a} swap{,a} \
             cas{,x}{,a,l} membar stbar flush prefetch{,a} iprefetch \
             f{mov,neg,abs,add,sub,mul,div,sqrt,cmp,cmpe}{s,d,q} fsmuld fdmulq \
             f{s,d,q}to{i,x} f{i,x}to{s,d,q} fsto{d,q} fdto{s,q} fqto{s,d}",
        ),
        (
            VIS,
            "alignaddr{,l} faligndata array{8,16,32} edge{8,16,32}{,l}{,cc} pdist \
             f{zero,one,src1,src2,not1,not2,or,nor,and,nand,xor,xnor}{,s,d} \
             f{or,and}not{1,2}{,s,d} fexpand fpmerge fpack{16,32,fix} fp{add,sub}{16,32}{,s} \
             fmul8x16{,al,au} fmul{,d}8{su,ul}x16 f{,p}cmp{eq,ne,gt,le}{16,32}",
        ),
        (VIS2, "bmask bshuffle edge{8,16,32}{,l}n siam"),
        (T1, "ldtxa"),
        (
            T3,
            "addxc{,cc} umulxhi xmulx{,hi} lzcnt lzd mov{dtox,stosw,stouw,wtos,xtod} \
             cmask{8,16,32} fchksm16 fmean16 pdistn fp{add,sub}s{16,32}{,s} \
             fs{ll,las,rl,ra}{16,32} f{,n}m{add,sub}{s,d} f{hadd,hsub,nadd,nhadd,nmul,lcmp}{s,d} \
             fnsmuld fucmp{eq,ne,gt,le}8 fpcmpu{eq,ne,gt,le}8",
        ),
        (T4, &format!("c{{w,x}}b{integer}")),
        (
            T4,
            "pause fpmaddx{,hi} crc32c md5 sha{1,256,512} mpmul mont{mul,sqr} \
             aes_{e,d}round{01,23}{,_l} aes_kexpand{0,1,2} camellia_{f,fl,fli} \
             des_{ip,iip,kexpand,round}",
        ),
        (
            M7,
            "mwait subxc{,cc} fp{add,sub}64 fp{add,sub}{,s,us}8 fp{add,sub}us16 fp{max,min}{,u}{8,16,32} \
             fpcmp{gt,le}8 fpcmpu{gt,le}{16,32} xmpmul xmont{mul,sqr}",
        ),
        (
            M8,
            "dictunpack fpcmp{le,gt,eq,ne,ule,ugt,de,ur}{8,16,32}shl fps{ll,ra,rl}64x \
             ldm{sh,uh,sw,uw,x,ux,fs,fd}{,a} stm{h,w,x,fs,fd}{,a} on{add,sub,mul,div} revbitsb \
             rle_{burst,length} sha3",
        ),
    ])
});

pub fn needs(instruction: &Instruction) -> Option<Vec<Extension>> {
    let (mnemonic, operands) = instruction.parts();
    let name = mnemonic.split(',').next()?;
    let operands: Vec<_> = operands.split(", ").collect();
    let own = match (name, &operands[..]) {
        ("rd", ["%tick" | "%pc", _]) => V9,
        ("rd", ["%stick", _]) => VIS2,
        ("rd", ["%cfr", _]) => T4,
        ("wr", [.., "%pause" | "%asr27"]) => T4,
        ("wr", [.., "%mwait"]) => M7,
        ("rd", [state, _]) | ("wr", [.., state]) => match *state {
            "%y" | "%ccr" | "%asi" | "%fprs" => V9,
            "%gsr" => VIS,
            "%mcdper" => M7,
            _ => return None,
        },
        ("faligndata", [_, _, _, _]) | ("ldx", [_, "%efsr"]) => M7,
        _ => MNEMONICS.get(name)?,
    };
    // The M8's misaligned accesses use those bits of the encoding otherwise.
    match named_space(instruction).filter(|_| own != M8) {
        Some(space) => Some(vec![own, of_space(space, name)?]),
        None => Some(vec![own]),
    }
}

fn of_space(space: u8, name: &str) -> Option<Extension> {
    let is_plain_store = matches!(name, "stba" | "stha" | "sta" | "stwa" | "stxa" | "sttwa");
    let only_reads = name.starts_with("ld") && name != "ldstuba" || name == "prefetcha";
    match (space, name) {
        (0x80 | 0x81 | 0x88 | 0x89, _) => Some(V9),
        // Loads that do not fault.
        (0x82 | 0x83 | 0x8a | 0x8b, _) if only_reads => Some(V9),
        // Partial stores, and blocks that are committed.
        (0xc0..=0xc5 | 0xc8..=0xcd | 0xe0 | 0xe1, "stda") => Some(VIS),
        // Bytes, halves and blocks.
        (0xd0..=0xd3 | 0xd8..=0xdb | 0xf0 | 0xf1 | 0xf8 | 0xf9, "ldda" | "stda") => Some(VIS),
        // Twin loads, and stores that start a block afresh.
        (0xe2 | 0xe3 | 0xea | 0xeb, "ldtxa" | "ldtwa") => Some(T1),
        (0xe2 | 0xe3 | 0xea | 0xeb, _) if is_plain_store => Some(T1),
        (0xf2 | 0xf3 | 0xfa | 0xfb, _) if is_plain_store => Some(T4),
        // Loads that `mwait` watches.
        (0x84 | 0x85, _) if only_reads => Some(M7),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::isa::{Instruction, InstructionSet, Spelling};

    fn oldest_with(instruction: &Instruction) -> Option<&'static str> {
        let set = InstructionSet::Sparc64;
        set.cpus().iter().find(|cpu| set.lack(cpu, instruction).is_none())?.names().next()
    }

    #[test]
    fn each_instruction_starts_with_the_cpu_that_brought_it() {
        for (cpu, texts) in [
            (Some("v9"), "casx; bne,a,pn; rd %ccr, %g0"),
            (Some("ultrasparc"), "fzerod"),
            (Some("ultrasparc3"), "rd %stick, %o0"),
            (Some("niagara3"), "lzcnt; addxc; addxccc; umulxhi"),
            (Some("niagara4"), "pause 8; wr %g1, 4, %pause; cwbe; cxbleu"),
            (Some("niagara7"), "mwait 8"),
            (None, "rdpr %pil, %g1; wr %g1, 4, %softint"),
        ] {
            for text in texts.split("; ") {
                assert_eq!(
                    oldest_with(&Instruction::written(text, &Spelling::PLAIN)),
                    cpu,
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn an_address_space_can_ask_for_a_later_cpu_or_the_kernel() {
        for (space, cpu) in [(0x88, Some("v9")), (0xe2, Some("niagara")), (0x04, None)] {
            let mut store = Instruction::written("stxa", &Spelling::PLAIN);
            store.encoding = Vec::from((0xc0f0_0000_u32 | space << 5).to_le_bytes());
            assert_eq!(oldest_with(&store), cpu, "{space:#x}");
        }
    }
}
