//! MIPS. $4 to $6 hold the arguments, and $12 and $13 the low words of the first two. There are 16
//! bytes at $sp, and $2 is the result, which starts as the low word of the third.

use asm_check::InstructionSet;

use super::{OtherCpu, Snippets, TEST};
use crate::rows;
use crate::tools::{Bench, Target};

pub const SNIPPETS: [Snippets; 4] = [
    Snippets { stopping: STOPPING, ..O32 },
    Snippets { compared: PAIRED_FLOATS, option: "-mips32r2 -mfp32", ..O32 },
    Snippets { stopping: STOPPING, ..N64 },
    Snippets { compared: DOUBLEWORDS, stopping: NOT_WORDS, ..N64 },
];

const R6: &str = "-mips32r6";
const WIDE_R6: &str = "-mips64r6";

pub const ON_OTHER_CPUS: [OtherCpu; 4] = [
    OtherCpu {
        snippets: Snippets { option: R6, compared: RELEASE_6, stopping: FORBIDDEN, ..O32 },
        emulated: "mips32r6-generic",
        driver: DRIVER,
    },
    OtherCpu {
        snippets: Snippets { option: WIDE_R6, compared: RELEASE_6, ..N64 },
        emulated: "I6400",
        driver: DRIVER,
    },
    OtherCpu {
        snippets: Snippets { option: WIDE_R6, compared: WIDE_RELEASE_6, ..N64 },
        emulated: "I6400",
        driver: DRIVER,
    },
    OtherCpu {
        snippets: Snippets {
            option: "-march=octeon2",
            compared: OCTEON,
            equivalent: OCTEON_ATOMICS,
            ..N64
        },
        emulated: "Octeon68XX",
        driver: DRIVER,
    },
];

const DRIVER: &str = include_str!("mips.c");

const O32: Snippets = Snippets {
    set: InstructionSet::Mips,
    option: "-mips32r2",
    before: ".set noreorder; .set noat; addiu $sp,$sp,-16; move $24,$31; \
             sw $6,0($sp); sw $4,4($sp); sw $5,8($sp); sw $6,12($sp); \
             move $12,$4; move $13,$5; move $2,$6",
    after: ".irp at,0,4,8,12; lw $8,\\at($sp); ror $2,$2,5; addu $2,$2,$8; .endr; \
            jr $24; addiu $sp,$sp,16",
    shared: ".globl reset; reset: jr $31; nop",
    compared: WORDS,
    equivalent: &[],
    stopping: &[],
};

const N64: Snippets = Snippets {
    set: InstructionSet::Mips64,
    option: "-mips64r2",
    before: ".set noreorder; .set noat; daddiu $sp,$sp,-16; move $24,$31; \
             sd $6,0($sp); sd $5,8($sp); sll $12,$4,0; sll $13,$5,0; sll $2,$6,0",
    after: ".irp at,0,8; ld $8,\\at($sp); dror $2,$2,5; daddu $2,$2,$8; .endr; \
            jr $24; daddiu $sp,$sp,16",
    ..O32
};

const WORDS: &str = "
    {addu,subu,mul,sllv,srlv,srav,rorv} $2,$12,$13
    {and,or,xor,nor,slt,sltu,movz,movn} $2,$4,$5
    sra $12,$12,1; sra $13,$13,1; {add,sub} $2,$12,$13
    sra $12,$12,1; addi $2,$12,-7; neg $2,$2
    {addiu,slti,sltiu} $2,$12,{-32768,5}
    {andi,ori,xori} $2,$4,0x8001
    lui $2,{1,0x8000}
    {sll,srl,sra,ror} $2,$12,{0,1,31}
    {negu,clz,clo,seb,seh,wsbh} $2,$12
    addu $2,$12,$0
    {ext,ins} $2,$12,{0,7},{1,25}
    {ext,ins} $2,$12,0,32
    mthi $2; mtlo $12; {mult,multu,madd,maddu,msub,msubu} $12,$13; mf{hi,lo} $2
    ori $13,$13,1; div{,u} $0,$12,$13; mf{hi,lo} $2
    l{b,bu,h,hu,w} $2,4($sp)
    s{b,h,w} $5,4($sp)
    {lwl,swl,swr} $2,{4,5,6,7}($sp)
    lwr $2,{4,5,6,7}($sp); sll $2,$2,0
    ulw $3,{1,2,3,4}($sp); move $2,$3
    1: ll $2,4($sp); move $8,$13; sc $8,4($sp); beqz $8,1b; nop; addu $2,$2,$8
    b{eq,ne}{,l} $4,$5,1f; addiu $2,$2,1; addiu $2,$2,2; 1:
    b{eq,ne,lt,le,gt,ge}z{,l} $4,1f; addiu $2,$2,1; addiu $2,$2,2; 1:
    b{lt,ge}zal{,l} $4,1f; addiu $2,$2,1; addiu $2,$2,2; 1: sll $8,$31,0; bal 2f; nop; 2: sll $9,$31,0; subu $8,$9,$8; addu $2,$2,$8
    bltzal $0,1f; sll $8,$31,0; 1: bal 2f; sll $9,$31,0; 2: subu $2,$9,$8
    t{eqi,gei,geiu} $0,1; t{ne,lt,ltu} $4,$4
    mtc1 $12,$f2; mthc1 $13,$f2; mov.d $f4,$f2; sdc1 $f4,0($sp); mfhc1 $2,$f4
    ldc1 $f2,0($sp); swc1 $f2,8($sp); mfc1 $2,$f2
    lwc1 $f2,4($sp); mov.s $f4,$f2; mfc1 $2,$f4
    sync; sync 4; sync 16; pause; ehb; ssnop; pref 0,0($sp)
";

const PAIRED_FLOATS: &str = "
    mtc1 $13,$f3; mtc1 $12,$f2; sdc1 $f2,0($sp)
    ldc1 $f2,0($sp); mfc1 $2,$f{2,3}
    li $8,8; ldxc1 $f2,$8($sp); swxc1 $f3,$0($sp)
";

const DOUBLEWORDS: &str = "
    d{addu,subu,sllv,srlv,srav,rorv} $2,$4,$5
    dsra $4,$4,1; dsra $5,$5,1; d{add,sub} $2,$4,$5
    daddiu $2,$4,-32768
    d{sll,srl,sra,ror}{,32} $2,$4,{0,1,31}
    sllv $2,$4,$5; sll $3,$4,3; xor $2,$2,$3
    d{negu,clz,clo,sbh,shd} $2,$4
    d{ext,ins} $2,$4,{0,7,32},{1,32}
    d{ext,ins} $2,$4,{0,7},57
    dmult{,u} $4,$5; mf{hi,lo} $2
    ori $5,$5,1; ddiv{,u} $0,$4,$5; mf{hi,lo} $2
    lwu $2,4($sp)
    move $2,$4; {ldl,ldr,sdl,sdr} $2,{0,1,4,7}($sp)
    1: lld $2,8($sp); move $8,$4; scd $8,8($sp); beqz $8,1b; nop
    dmtc1 $4,$f3; dmtc1 $5,$f2; mthc1 $13,$f3; dmfc1 $2,$f{2,3}
";

const RELEASE_6: &str = "
    {mul,mulu,muh,muhu} $2,$12,$13
    ori $13,$13,1; {div,divu,mod,modu} $2,$12,$13
    sel{eq,ne}z $2,$4,$5
    lsa $2,$12,$13,{1,4}
    align $2,$12,$13,{0,1,3}
    {bitswap,clz,clo} $2,$12
    aui $2,$12,{1,0x8001}
    auipc $8,0; auipc $9,0x8001; sll $8,$8,0; sll $9,$9,0; subu $2,$9,$8
    aluipc $2,1; andi $2,$2,0xffff
    lwpc $2,1f; bc 2f; 1: .word 0x87654321; 2:
    lapc $8,1f; {jic,jialc} $8,4; 1: addiu $2,$2,1; addiu $2,$2,2
    lapc $8,1f; j{r,alr}c $8; addiu $2,$2,1; 1: addiu $2,$2,2
    balc 1f; 2: addiu $2,$2,1; 1: lapc $8,2b; xor $8,$8,$31; addu $2,$2,$8
    nal; nop; 1: lapc $8,1b; xor $2,$8,$31
    b{eq,ne,lt,ge,ltu,geu}c $4,$5,1f; addiu $2,$2,1; 1:
    b{ov,nv}c $12,$13,1f; addiu $2,$2,1; 1:
    b{eq,ne,lt,le,gt,ge}z{,al}c $4,1f; addiu $2,$2,1; 1:
    mtc1 $12,$f1; bc1{eq,ne}z $f1,1f; addiu $2,$2,1; addiu $2,$2,2; 1:
    li $8,1; {bc,balc} 1f; 2: .pushsection .text.far,\"ax\"; 1: bnezc $8,2b; nop; .popsection
    lwpc $2,1f; .pushsection .text.far,\"ax\"; 1: .word 0x87654321; .popsection
    auipc $8,%pcrel_hi(1f); lw $2,%pcrel_lo(1f+4)($8); .pushsection .data; .skip 0x7ff0; 1: .word 77; .popsection
    lw $2,1($sp); sw $4,7($sp)
    1: ll $2,4($sp); move $8,$13; sc $8,4($sp); beqzc $8,1b; nop
";

const WIDE_RELEASE_6: &str = "
    d{mul,mulu,muh,muhu} $2,$4,$5
    ori $5,$5,1; d{div,divu,mod,modu} $2,$4,$5
    dlsa $2,$4,$5,{1,4}
    dalign $2,$4,$5,{0,1,7}
    dbitswap $2,$4
    daui $2,$4,0x8001
    d{ahi,ati} $2,$2,0x8001
    b{ov,nv}c $4,$5,1f; addiu $2,$2,1; 1:
    {lwupc,ldpc} $2,1f; bc 2f; .balign 8; 1: .dword 0x8765432187654321; 2:
";

const OCTEON: &str = "
    {baddu,dmul,seq,sne} $2,$4,$5
    s{eq,ne}i $2,$4,{-1,1}
    {pop,dpop} $2,$4
    {exts,cins}{,32} $2,$4,{0,7},{0,12}
    bbit{0,1}{,32} $4,{0,31},1f; addiu $2,$2,1; addiu $2,$2,2; 1:
";

const OCTEON_ATOMICS: &[(&str, &str)] = &[
    ("saa $13,($sp)", "lw $8,0($sp); addu $8,$8,$13; sw $8,0($sp)"),
    ("laad $2,($sp),$5", "ld $2,0($sp); daddu $8,$2,$5; sd $8,0($sp)"),
    ("law $2,($sp),$5", "lw $2,0($sp); sw $5,0($sp)"),
    ("la{i,d} $2,($sp)", "lw $2,0($sp); addiu $8,$2,{1,-1}; sw $8,0($sp)"),
    ("la{s,c}d $2,($sp)", "ld $2,0($sp); li $8,{-1,0}; sd $8,0($sp)"),
];

/// The arguments are 1, 2 and 3.
const STOPPING: &[(&str, &str)] = &[
    ("break", "stops the program"),
    ("t{ne,lt,ltu} $4,$5", "stops the program"),
    ("t{eqi,gei,geiu} $4,1", "stops the program"),
    ("lui $8,0x4000; add $2,$8,$8", "overflows"),
    ("{lw,sw,ll} $2,2($sp)", "aligned"),
    ("mul $3,$12,$13; mflo $2", "not known"),
    ("rdhwr $2,$2", "not known"),
    ("b 1f; b 1f; 1:", "delay slot"),
    // jalr $31,$31 and bgezal $31, which gas refuses.
    (".word {0x03e0f809,0x07f10001}; nop", "unpredictable"),
];

const NOT_WORDS: &[(&str, &str)] = &[
    ("dsll32 $4,$4,0; {addu,srav,mul} $2,$4,$5", "not known"),
    // objdump prints this as `move`.
    ("dsll32 $4,$4,0; addu $2,$4,$0", "not known"),
];

// The second is `bc`, which gas would part from the first.
const FORBIDDEN: &[(&str, &str)] = &[("beqzc $4,1f; .word 0xc8000000; 1:", "forbidden slot")];

#[test]
#[ignore = "needs the cross tools"]
fn a_cpu_must_have_the_encoding_and_not_only_the_name() {
    let row = rows::all().into_iter().find(|row| row.instruction_set == Some(O32.set));
    let target = Target::plain(row.unwrap());
    let bench = Bench::new(TEST, &target, "encodings");
    for (level, mode, source, cpu, expected) in [
        ("mips32r6", "", "addu $2,$4,$5", "mips32r2", Some("needs release 6")),
        ("mips32r6", "", "ll $2,0($4)", "mips32r6", None),
        ("mips32r2", "", "addu $2,$4,$5", "mips64r6", Some("before release 6")),
        ("mips32r2", ".set mips32r6", "ll $2,0($4)", "mips32r2", Some("not among")),
        ("mips32r2", ".set mips32r6", "bc .", "mips32r2", Some("not among")),
        ("mips32r2", ".set mips64", "daddu $2,$4,$0", "mips32r2", Some("64-bit")),
        ("mips32r2", ".set mips16", "move $2,$4", "mips32r2", Some("MIPS16")),
        ("mips32r2", ".set micromips", "move $2,$4", "mips32r2", Some("microMIPS")),
        ("mips1", ".set mips2", "ll $2,0($4)", "mips2", None),
        ("mips2", ".set mips32r2", "rdhwr $3,$29", "mips2", None),
        ("mips2", ".set mips32r2", "seb $2,$4", "mips2", Some("needs release 2")),
    ] {
        let function = format!(".globl f; .ent f; f: {source}; nop; nop; .end f");
        bench.write("f.s", format!("{mode}; {function}\n"));
        bench.run("as", &format!("-march={level} -mno-fix-loongson3-llsc f.s -o f.o")).unwrap();
        let image = bench.load(&["f.o"]).unwrap();
        let lack = O32.set.lack(O32.set.cpu(cpu).unwrap(), image.instructions_of("f").unwrap()[0]);
        let said = lack.map(|lack| lack.to_string());
        let is_right = match (&said, expected) {
            (Some(said), Some(expected)) => said.contains(expected),
            (said, expected) => said.is_none() && expected.is_none(),
        };
        assert!(is_right, "{mode}; {source} in a {level} file, on {cpu}: {said:?}");
    }
}
