//! Writes C expressions that have no side effect, and are defined for every value.

use std::fmt;

use super::program::{ELEMENTS, Generator};

/// An integer type of `prelude.h`.
#[derive(Clone, Copy)]
pub struct Type {
    pub bits: usize,
    pub is_signed: bool,
}

pub const TYPES: [Type; 8] = {
    const fn of(bits: usize, is_signed: bool) -> Type {
        Type { bits, is_signed }
    }
    let (i, u) = (true, false);
    [of(8, i), of(8, u), of(16, i), of(16, u), of(32, i), of(32, u), of(64, i), of(64, u)]
};

impl Type {
    pub fn unsigned(self) -> Self {
        Self { is_signed: false, ..self }
    }

    /// One that holds it, is not promoted to `int`, and wraps.
    pub fn wrapping(self) -> Self {
        Self { bits: self.bits.max(32), is_signed: false }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_signed { 'i' } else { 'u' }, self.bits)
    }
}

/// Takes a type and two operands of it.
type Operator = fn(&mut Generator, Type, &str, &str) -> String;

const OPERATORS: &[Operator] = &[
    Generator::sum,
    Generator::bitwise,
    Generator::product,
    Generator::high_product,
    Generator::shift,
    Generator::shifted_operand,
    Generator::rotation,
    Generator::quotient_by_constant,
    Generator::quotient,
    Generator::truth,
    Generator::selection,
    Generator::extreme,
    Generator::field,
    Generator::single_bit,
    Generator::byte_swap,
    Generator::bit_count,
    Generator::carry,
];

impl Generator {
    /// The narrow types come less often: their arithmetic is that of 32 bits.
    pub fn any_type(&mut self) -> Type {
        let types = if self.random.one_in(2) { &TYPES[..] } else { &TYPES[4..] };
        self.random.pick(types)
    }

    pub fn constant(&mut self, kind: Type) -> String {
        let value = match self.random.below(7) {
            0 => self.random.edge(),
            1 => self.random.run_of_ones(kind.bits),
            2 => !self.random.run_of_ones(kind.bits),
            3 => (self.random.word() & 0xffff) << (16 * self.random.below(kind.bits.div_ceil(16))),
            4 => self.random.word(),
            _ => (self.random.below(300) as u64).wrapping_sub(100),
        };
        format!("({kind}){:#x}", value & u64::MAX >> (64 - kind.bits))
    }

    pub fn variable(&mut self) -> String {
        format!("v{}", self.random.below(self.variables.len()))
    }

    /// A number below `limit`.
    pub fn index(&mut self, limit: usize) -> String {
        match self.random.one_in(4) {
            true => self.random.below(limit).to_string(),
            false => format!("(u32){} % {limit}", self.variable()),
        }
    }

    /// Two that differ, so that the compiler cannot fold them. The first is no constant.
    pub fn operands(&mut self, kind: Type) -> [String; 2] {
        let count = self.variables.len();
        let first = self.random.below(count);
        let second = match self.random.below(8) {
            0 | 1 => self.constant(kind),
            2 => format!("table_{kind}[{}]", self.index(ELEMENTS)),
            _ => format!("({kind})v{}", (first + 1 + self.random.below(count - 1)) % count),
        };
        [format!("({kind})v{first}"), second]
    }

    pub fn expression(&mut self, kind: Type) -> String {
        let [mut x, y] = self.operands(kind);
        if self.random.one_in(5) {
            x = format!("({kind}){}", self.simple_expression());
        }
        self.operators_used += 1;
        let operator = OPERATORS[self.operators_used % OPERATORS.len()];
        format!("({kind})({})", operator(self, kind, &x, &y))
    }

    /// One of those that compile to an instruction or two.
    pub fn simple_expression(&mut self) -> String {
        let kind = self.any_type();
        let [x, y] = self.operands(kind);
        let operator = self.random.pick(&[Self::sum, Self::bitwise, Self::shift]);
        format!("({kind})({})", operator(self, kind, &x, &y))
    }

    pub fn condition(&mut self) -> String {
        let kind = self.any_type();
        let [x, y] = self.operands(kind);
        let (relation, wide) = (self.relation(), kind.wrapping());
        match self.random.below(9) {
            0 => format!("({x} & {y}) {} 0", self.random.pick(&["==", "!="])),
            1 => format!("({wide}){x} >> {} & 1", self.random.below(kind.bits)),
            2 => format!("({kind})({}) {relation} 0", self.sum(kind, &x, &y)),
            3 => format!("{x} {relation} 0"),
            4 => format!("{x} {relation} {y} {} ({})", self.random.pick(&["&&", "||"]), {
                self.condition()
            }),
            _ => format!("{x} {relation} {y}"),
        }
    }

    pub fn relation(&mut self) -> &'static str {
        self.random.pick(&["<", "<=", ">", ">=", "==", "!="])
    }

    fn sum(&mut self, kind: Type, x: &str, y: &str) -> String {
        let wide = kind.wrapping();
        match self.random.below(6) {
            0 | 1 => format!("({wide}){x} + {y}"),
            2 | 3 => format!("({wide}){x} - {y}"),
            4 => format!("{y} - ({wide}){x}"),
            _ => format!("-({wide}){x}"),
        }
    }

    fn bitwise(&mut self, _: Type, x: &str, y: &str) -> String {
        let [outer, inner] = [(); 2].map(|()| self.random.pick(&["", "", "~"]));
        format!("{outer}({x} {} {inner}{y})", self.random.pick(&["&", "|", "^"]))
    }

    fn product(&mut self, kind: Type, x: &str, y: &str) -> String {
        let (wide, z, narrow) = (kind.wrapping(), self.variable(), self.random.pick(&TYPES[..6]));
        let sign = self.random.pick(&["+", "-"]);
        match self.random.below(4) {
            0 => format!("({wide}){x} * {y}"),
            1 => format!("({wide}){z} {sign} ({wide}){x} * {y}"),
            2 => format!("({wide})({narrow}){x} * ({narrow}){y}"),
            _ => format!("({wide}){z} {sign} ({wide})({narrow}){x} * ({narrow}){y}"),
        }
    }

    fn high_product(&mut self, kind: Type, x: &str, y: &str) -> String {
        match kind.bits {
            64 => format!("HIGH_PRODUCT_{kind}({x}, {y})"),
            bits => format!("({}){x} * {y} >> {bits}", Type { bits: 64, ..kind }),
        }
    }

    fn count(&mut self, kind: Type) -> String {
        match self.random.one_in(2) {
            true => (1 + self.random.below(kind.bits - 1)).to_string(),
            false => format!("({} & {})", self.variable(), kind.bits - 1),
        }
    }

    fn shift(&mut self, kind: Type, x: &str, _: &str) -> String {
        match self.random.one_in(3) {
            true => format!("({}){x} << {}", kind.wrapping(), self.count(kind)),
            false => format!("{x} >> {}", self.count(kind)),
        }
    }

    /// Many instruction sets can shift or extend an operand on its way in.
    fn shifted_operand(&mut self, kind: Type, x: &str, y: &str) -> String {
        let (wide, operator) = (kind.wrapping(), self.random.pick(&["+", "-", "&", "|", "^"]));
        let operand = match self.random.one_in(2) {
            true => self.shift(kind, x, y),
            false => {
                format!("({wide})({}){x} << {}", self.random.pick(&TYPES), self.random.below(4))
            }
        };
        format!("({wide}){y} {operator} ({operand})")
    }

    fn rotation(&mut self, kind: Type, x: &str, _: &str) -> String {
        let (count, last) = (self.count(kind), kind.bits - 1);
        let (one, other) = self.random.pick(&[("<<", ">>"), (">>", "<<")]);
        let x = format!("({}){x}", kind.unsigned());
        format!("{x} {one} {count} | {x} {other} (-{count} & {last})")
    }

    fn quotient_by_constant(&mut self, kind: Type, x: &str, _: &str) -> String {
        let divisor = self.random.pick(&[2, 3, 7, 8, 10, 60, 64, 127, -2, -5, -16]);
        format!("{x} {} ({kind}){divisor}", self.random.pick(&["/", "%"]))
    }

    fn quotient(&mut self, kind: Type, x: &str, _: &str) -> String {
        let y = format!("({kind})({} >> {})", self.variable(), self.random.below(8));
        let overflows = if kind.is_signed { format!(" || {y} == -1") } else { String::new() };
        format!("{y} == 0{overflows} ? 1 : {x} {} {y}", self.random.pick(&["/", "%"]))
    }

    fn truth(&mut self, kind: Type, x: &str, _: &str) -> String {
        let (wide, condition) = (kind.wrapping(), self.condition());
        match self.random.below(4) {
            0 => format!("-({condition})"),
            1 => format!("({wide}){x} {} ({condition})", self.random.pick(&["+", "-"])),
            _ => condition,
        }
    }

    fn selection(&mut self, kind: Type, x: &str, y: &str) -> String {
        let change = self.random.pick(&["", "", "~", "-", "1 + "]);
        format!("({}) ? {change}({}){x} : {y}", self.condition(), kind.wrapping())
    }

    fn extreme(&mut self, kind: Type, x: &str, y: &str) -> String {
        let (wide, signed) = (kind.wrapping(), Type { is_signed: true, ..kind });
        match self.random.below(4) {
            0 => format!("{x} < {y} ? {x} : {y}"),
            1 => format!("{x} > {y} ? {x} : {y}"),
            2 => format!("({signed}){x} < 0 ? -({wide}){x} : ({wide}){x}"),
            _ => format!("{x} < 0 ? 0 : {x} > 255 ? 255 : {x}"),
        }
    }

    fn field(&mut self, kind: Type, x: &str, y: &str) -> String {
        let (wide, mask) = (kind.wrapping(), self.random.run_of_ones(kind.bits));
        let (start, above) = (mask.trailing_zeros(), mask.leading_zeros() + kind.bits as u32 - 64);
        let mask = format!("({wide}){mask:#x}");
        match self.random.below(4) {
            0 => format!("({x} & {mask}) >> {start}"),
            1 => format!("({kind})(({wide}){x} << {above}) >> {}", above + start),
            2 => format!("({wide}){x} << {start} & {mask}"),
            _ => format!("({y} & ~{mask}) | (({wide}){x} << {start} & {mask})"),
        }
    }

    fn single_bit(&mut self, kind: Type, x: &str, _: &str) -> String {
        let (wide, operator) = (kind.wrapping(), self.random.pick(&["|", "^", "& ~", "&"]));
        format!("{x} {operator}(({wide})1 << {})", self.count(kind))
    }

    fn byte_swap(&mut self, kind: Type, x: &str, y: &str) -> String {
        format!("__builtin_bswap{}({x} ^ {y})", kind.bits.max(16))
    }

    fn bit_count(&mut self, kind: Type, x: &str, _: &str) -> String {
        let suffix = if kind.bits == 64 { "ll" } else { "" };
        match self.random.pick(&["clz", "clz", "ctz", "ctz", "popcount", "parity", "ffs", "clrsb"])
        {
            name @ ("clz" | "ctz") => {
                format!("{x} == 0 ? {} : __builtin_{name}{suffix}({x})", kind.bits)
            }
            // The narrower one may be a call into the C library.
            "ffs" => format!("__builtin_ffsll({x})"),
            name => format!("__builtin_{name}{suffix}({x})"),
        }
    }

    fn carry(&mut self, kind: Type, x: &str, y: &str) -> String {
        let (wide, z) = (kind.wrapping(), self.variable());
        match self.random.below(3) {
            0 => format!("HIGH_SUM((u64){x}, (u64){y}, (u64){z})"),
            1 => format!("({wide}){z} + (({wide}){x} + ({wide}){y} < ({wide}){x})"),
            _ => format!("({wide}){z} - ({wide}){y} - (({wide}){x} < ({wide}){y})"),
        }
    }
}
