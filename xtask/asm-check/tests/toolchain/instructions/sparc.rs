//! For SPARC. `%o0` to `%o3`, `%y`, `%f0`, `%f1` and the 24 bytes at `%l0` count.

use asm_check::InstructionSet;

use super::Snippets;

pub const SNIPPETS: Snippets = Snippets {
    set: InstructionSet::Sparc64,
    option: "-Av9m8",
    before: "save %sp, -256, %sp; add %sp, 2047 + 176, %l0; stx %i0, [%l0]; stx %i1, [%l0 + 8]; \
        stx %i2, [%l0 + 16]; mov %i0, %o0; mov %i1, %o1; mov %i2, %o2; xor %i0, %i2, %o3; \
        ldd [%l0], %f0; ldd [%l0 + 8], %f2; wr %i2, %y; addcc %i1, %i2, %g0",
    after: "ba,a digest",
    shared: "digest: stx %o0, [%l0 + 24]; stx %o1, [%l0 + 32]; stx %o2, [%l0 + 40]; \
        stx %o3, [%l0 + 48]; std %f0, [%l0 + 56]; rd %y, %g1; stx %g1, [%l0 + 64]; \
        rd %ccr, %i0; mov 64, %l1; \
        1: mulx %i0, 4093, %i0; srlx %i0, 29, %g1; xor %i0, %g1, %i0; ldx [%l0 + %l1], %g1; \
        add %i0, %g1, %i0; brnz %l1, 1b; sub %l1, 8, %l1; ret; restore; \
        .globl reset; reset: retl; nop",
    compared: "
        {add,addc,sub,subc,and,andn,or,orn,xor,xnor,umul,smul}{,cc} %o0, {%o1,-1}, %o2
        {sll,srl,sra}{,x} %o0, {%o1,31}, %o2
        or %o1, 1, %o1; andn %o1, 2, %o1; {mulx,udivx,sdivx,udiv,sdiv} %o0, %o1, %o2
        wr %g0, %y; or %o1, 1, %o1; {udiv,sdiv} %o0, %o1, %o2
        {cmp,btst,neg,not,signx,clruw,popc,mov} %o0, %o1
        {tst,inc,dec,inccc,deccc,neg,signx,clruw,clr} %o0
        sethi %hi(0xfffffc00), %o0
        wr %o0, %o1, %y
        mov{a,n,ne,e,g,le,ge,l,gu,leu,cc,cs,pos,neg,vc,vs} {%icc,%xcc}, -7, %o0
        movr{z,lez,lz,nz,gz,gez} %o1, -7, %o0
        b{a,n,e,l,gu} 1f; inc %o0; inc %o1; 1:
        b{a,n,e,l,gu},a 1f; inc %o0; inc %o1; 1:
        b{a,n,e,l,gu} %xcc, 1f; inc %o0; inc %o1; 1:
        b{a,n,e,l,gu},a %xcc, 1f; inc %o0; inc %o1; 1:
        fb{a,n} 1f; inc %o0; inc %o1; 1:
        fb{a,n},a 1f; inc %o0; inc %o1; 1:
        br{z,lez,lz,nz,gz,gez} %o2, 1f; inc %o0; inc %o1; 1:
        br{z,lez,lz,nz,gz,gez},a %o2, 1f; inc %o0; inc %o1; 1:
        1: call 2f; inc %o0; inc %o1; 2: rd %pc, %o2; sub %o2, %o7, %o2
        rd %pc, %g1; jmpl %g1 + 16, %o2; inc %o0; inc %o1; sub %o2, %g1, %o2
        call 1f; nop; ba,a 2f; 1: save %sp, -176, %sp; add %i0, %i1, %i2; return %i7 + 8; inc %o2; 2:
        call 1f; nop; ba,a 2f; 1: save %sp, -176, %sp; call 3f; restore %i0, 5, %o1; 3: retl; inc %o1; 2:
        {ldub,ldsb,lduh,ldsh,ld,ldsw,ldx,ldtw,ldstub,swap} [%l0 + 8], %o2
        {ldub,ldsb,lduh,ldsh,ld,ldsw,ldx,ldtw,ldstub,swap}a [%l0] {0x80,0x88}, %o2
        {stb,sth,st,stx,sttw} %o2, [%l0 + 8]
        {stb,sth,st,stx,sttw}a %o2, [%l0] {0x80,0x88}
        {clrb,clrh,clr,clrx} [%l0 + 8]
        {cas,casx,casl,casxl} [%l0], %o1, %o2
        ld [%l0], %o1; cas [%l0], %o1, %o2
        lda [%l0] 0x88, %o1; casl [%l0], %o1, %o2
        membar #StoreLoad; stbar; flushw; prefetch [%g0], 0; rd %ccr, %g0; tn 5
        mov 245, %g1; ta 0x6d; movcs %xcc, 1, %o1; tst %o0
        mov 245, %g1; cmp %o0, %o1; te %xcc, 0x6d; tst %o0
        {ld,ldd} [%l0 + 16], %f0
        {st,std} %f2, [%l0 + 16]
        {fmov,fneg,fabs}{s,d} %f2, %f0
        f{zero,one}{,s} %f0
        f{src1,src2,not1,not2}{,s} %f2, %f0
        f{and,nand,andnot1,andnot2,or,nor,ornot1,ornot2,xor,xnor}{,s} %f0, %f2, %f0
        fpadd{16,32}{,s} %f0, %f2, %f0
        fmov{s,d}{l,cs} %xcc, %f2, %f0
        fmovr{s,d}lz %o2, %f2, %f0
    ",
    equivalent: &[
        (
            "cwb{ne,e,g,le,ge,l,gu,leu,cc,cs,pos,neg,vc,vs} %o0, %o1, 1f; inc %o2; 1: tst %o0",
            "cmp %o0, %o1; b{ne,e,g,le,ge,l,gu,leu,cc,cs,pos,neg,vc,vs} 1f; nop; inc %o2; 1: tst %o0",
        ),
        (
            "cxb{e,l,gu} %o0, -1, 1f; inc %o2; 1: tst %o0",
            "cmp %o0, -1; b{e,l,gu} %xcc, 1f; nop; inc %o2; 1: tst %o0",
        ),
        // QEMU 7.2 subtracts these the other way round.
        ("fpsub{16,32} %f0, %f2, %f0", "fnot1 %f0, %f0; fpadd{16,32} %f0, %f2, %f0; fnot1 %f0, %f0"),
        ("fpsub{16,32}s %f0, %f2, %f0", "fnot1s %f0, %f0; fpadd{16,32}s %f0, %f2, %f0; fnot1s %f0, %f0"),
        ("ta 3", "flushw"),
        ("cwbe %o0, %o1, 1f; nop; 1: pause 8", "nop"),
        (
            "{add,sub}xc %o0, %o1, %o2",
            "clr %o2; movcs %xcc, 1, %o2; add %o1, %o2, %o2; {add,sub} %o0, %o2, %o2",
        ),
        ("mov 256, %g1; umulxhi %o0, %g1, %o2", "srlx %o0, 56, %o2"),
        (
            "lzcnt %o0, %o2",
            "mov %o0, %g1; mov 64, %o2; 1: brz %g1, 2f; srlx %g1, 1, %g1; ba 1b; dec %o2; 2:",
        ),
        ("mov{dtox,stouw,stosw} %f2, %o2", "{ldx,ld,ldsw} [%l0 + 8], %o2"),
        ("movxtod %o2, %f0", "ldd [%l0 + 16], %f0"),
        ("movwtos %o2, %f0", "ld [%l0 + 20], %f0"),
    ],
    stopping: &[
        ("{ta 5,ta 1,illtrap 0}", "stops the program"),
        ("cmp %o0, %o1; tl %xcc, 5", "stops the program"),
        ("{lduh,ld,ldx,swap} [%l0 + 1], %o0", "aligned"),
        ("stx %o0, [%l0 + 4]", "aligned"),
        ("lda [%l0] 0x04, %o0", "only the kernel"),
        ("mov %l0, %o0; save %sp, -176, %sp; ld [%o0], %o0", "never set"),
        ("ldtw [%l0], %o1", "even"),
        ("{udivx,sdiv} %o0, %g0, %o0", "division by zero"),
        // These two are refused: `%asi` could name any space, and this trap sets a context.
        ("lda [%l0] %asi, %o0", "%asi"),
        ("ta 0x6f", "0x6f"),
    ],
};
