//! Each architecture's ways to order two accesses, and their instructions.
//!
//! In the code, `{x}` is an access's location, `{a}` the number of the register with its address
//! and `{v}` of the one with its value. `{p}` is `{v}` of the access before, and `{l}` a label.
//! Register 5 is scratch, and register 6 must end as 0: a store-conditional must succeed.

use self::Word::{Between, Data, Dependency, Load, Store};

pub struct Dialect {
    pub name: &'static str,
    /// What comes before a register's number in the initial and the final state.
    pub register: &'static str,
    /// Whether addresses are in registers. If so, a store-conditional's status may be too.
    pub is_load_store: bool,
    /// What fills a `~`: words, joined by `+`. `<word` is how the access before is made, and
    /// `word>` how the one after is. Any other goes between them.
    pub links: &'static str,
    /// The plain accesses are called `plain`, and the strongest barrier `full`.
    pub words: &'static [(&'static str, Word)],
}

#[derive(Clone, Copy)]
pub enum Word {
    Load(&'static str),
    Store(&'static str),
    Between(&'static str),
    /// Only after a load.
    Dependency(&'static str),
    /// Only from a load to a store.
    Data(&'static str),
}

pub const AARCH64: Dialect = Dialect {
    name: "AArch64",
    register: "X",
    is_load_store: true,
    links: "po full dmb.ld dmb.st addr data ctrl ctrl+isb addr+isb csel \
            <acq <acqpc rel> <rel+acq> <rel+acqpc> <swpal swpa> <llsc+acq>",
    words: &[
        ("plain", Load("LDR W{v},[X{a}]")),
        ("plain", Store("STR W{v},[X{a}]")),
        ("acq", Load("LDAR W{v},[X{a}]")),
        ("acqpc", Load("LDAPR W{v},[X{a}]")),
        ("rel", Store("STLR W{v},[X{a}]")),
        ("swpa", Store("SWPA W{v},W5,[X{a}]")),
        ("swpal", Store("SWPAL W{v},W5,[X{a}]")),
        ("llsc", Store("LDXR W5,[X{a}];STXR W6,W{v},[X{a}]")),
        ("full", Between("DMB SY")),
        ("dmb.ld", Between("DMB LD")),
        ("dmb.st", Between("DMB ST")),
        ("isb", Between("ISB")),
        ("addr", Dependency("EOR W5,W{p},W{p};ADD X{a},X{a},W5,SXTW")),
        ("ctrl", Dependency("CBNZ W{p},{l};{l}:")),
        ("csel", Dependency("CMP W{p},#1;CSEL W5,WZR,WZR,EQ;ADD X{a},X{a},W5,SXTW")),
        ("data", Data("EOR W5,W{p},W{p};ADD W{v},W{v},W5")),
    ],
};

pub const ARM: Dialect = Dialect {
    name: "ARM",
    register: "R",
    is_load_store: true,
    links: "po full dsb dmb.st isb addr data ctrl ctrl+isb",
    words: &[
        ("plain", Load("LDR R{v},[R{a}]")),
        ("plain", Store("STR R{v},[R{a}]")),
        ("full", Between("DMB")),
        ("dsb", Between("DSB")),
        ("dmb.st", Between("DMB ST")),
        ("isb", Between("ISB")),
        ("addr", Dependency("EOR R5,R{p},R{p};ADD R{a},R{a},R5")),
        ("ctrl", Dependency("CMP R{p},R{p};BNE {l};{l}:")),
        ("data", Data("EOR R5,R{p},R{p};ADD R{v},R{v},R5")),
    ],
};

pub const PPC: Dialect = Dialect {
    name: "PPC",
    register: "r",
    is_load_store: true,
    links: "po full lwsync eieio isync addr data ctrl ctrl+isync <llsc+llsc>",
    words: &[
        ("plain", Load("lwz r{v},0(r{a})")),
        ("plain", Store("stw r{v},0(r{a})")),
        ("llsc", Store("lwarx r5,r0,r{a};stwcx. r{v},r0,r{a};beq {l};li r6,1;{l}:")),
        ("full", Between("sync")),
        ("lwsync", Between("lwsync")),
        ("eieio", Between("eieio")),
        ("isync", Between("isync")),
        ("addr", Dependency("xor r5,r{p},r{p};add r{a},r{a},r5")),
        ("ctrl", Dependency("cmpw r{p},r{p};beq {l};{l}:")),
        ("data", Data("xor r5,r{p},r{p};add r{v},r{v},r5")),
    ],
};

pub const RISCV: Dialect = Dialect {
    name: "RISCV",
    register: "x",
    is_load_store: true,
    links: "po full r,r r,rw rw,w w,w w,r tso addr data ctrl ctrl+fence.i \
            <aq rl> <rl+aq> <amo <lrsc",
    words: &[
        ("plain", Load("lw x{v},0(x{a})")),
        ("plain", Store("sw x{v},0(x{a})")),
        ("aq", Load("lr.w.aq x{v},0(x{a})")),
        ("aq", Store("amoswap.w.aq x5,x{v},(x{a})")),
        ("rl", Store("amoswap.w.rl x5,x{v},(x{a})")),
        ("amo", Store("amoswap.w x5,x{v},(x{a})")),
        ("lrsc", Store("lr.w x5,0(x{a});sc.w x6,x{v},0(x{a})")),
        ("full", Between("fence rw,rw")),
        ("r,r", Between("fence r,r")),
        ("r,rw", Between("fence r,rw")),
        ("rw,w", Between("fence rw,w")),
        ("w,w", Between("fence w,w")),
        ("w,r", Between("fence w,r")),
        ("tso", Between("fence.tso")),
        ("fence.i", Between("fence.i")),
        ("addr", Dependency("xor x5,x{p},x{p};add x{a},x{a},x5")),
        ("ctrl", Dependency("bne x{p},x0,{l};{l}:")),
        ("data", Data("xor x5,x{p},x{p};add x{v},x{v},x5")),
    ],
};

pub const X86_64: Dialect = Dialect {
    name: "X86_64",
    register: "r",
    is_load_store: false,
    // Not `sfence` or `lfence`: herd7 7.58 lets them order a store before a load, as no CPU must.
    links: "po full <xchg xchg>",
    words: &[
        ("plain", Load("movl ({x}),%r{v}d")),
        ("plain", Store("movl %r{v}d,({x})")),
        ("xchg", Store("xchgl %r{v}d,({x})")),
        ("full", Between("mfence")),
    ],
};
